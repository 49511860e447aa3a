// Each of these takes time in proportion to its size. `dino growth.d NAME SIZE` runs one, and `dino growth.d` lists them.

class node (next) {}
class mortal (id) { fun destroy {} }

var go = 0, finished = 0;
fiber waiter { wait (go) finished++; }
fiber brief { finished++; }
fiber busy { for (var i = 0; i < 2500; i++); finished++; }
fiber sleeper { sys.sleep (0.001); finished++; }

fiber dozer { sys.sleep (1000); }
var token = 0;
fiber other_waiter { wait (finished) finished++; }
fiber partner (n) { for (var i = 0; i < n; i++) wait (token == 1) token = 0; }

// The keys that `make` gives are all different, and must not be made to collide.
fun keys_from (make) { fun (n) { val t = tab []; for (var i = 0; i < n; i++) t[make (i)] = i; #t; }; }
fun bits (one, zero) { fun (i) { val v = [24 : zero]; for (var b = 0; b < 24; b++) if (i >> b & 1) v[b] = one; v; }; }
fun with_lines (read) {
  fun (n) {
    var file = open ("lines", "w");
    for (var i = 0; i < n; i++) fputln (file, i);
    close (file);
    read (open ("lines", "r"));
  };
}
fun depth (n, allocates) { n == 0 ? 0 : depth (n - 1, allocates) + #[allocates : 1] / allocates; }

val cases = tab [
  "append" : fun (n) { val v = []; for (var i = 0; i < n; i++) ins (v, [i]); #v; },
  "prepend" : fun (n) { val v = []; for (var i = 0; i < n; i++) ins (v, [i], 0); #v; },
  "append_vectors" : fun (n) { val v = []; for (var i = 0; i < n; i++) insv (v, [i], i % 2 - 1); #v; },
  "concatenate" : fun (n) { var s = ""; for (var i = 0; i < n; i++) s = s @ 'x'; #s; },
  "concatenate_wide" : fun (n) { var s = "\u0416"; for (var i = 1; i < n; i++) s @= "x"; #s; },
  "concatenate_values" : fun (n) { var v = []; for (var i = 0; i < n; i++) v @= [[i]]; #v; },
  "concatenate_member" : fun (n) { val o = node (""); for (var i = 0; i < n; i++) o.next @= "x"; #o.next; },
  "concatenate_twice" : fun (n) { var s = ""; for (var i = 0; i < n; i += 2) s = s @ "x" @ i % 10; #s; },
  "concatenate_then_cut" : fun (n) { var s = ""; for (var i = 0; i < n; i++) { s @= "abcdefghijklmnop,"; del (s, #s - 1); } #s / 16; },
  "concatenate_then_change" : fun (n) { var v = []; for (var i = 0; i < n; i++) { v @= [nil, nil]; v[#v - 1] = [i]; } #v / 2; },
  "concatenate_then_append" : fun (n) { var v = []; for (var i = 0; i < n; i++) { v @= [i]; ins (v, i); } #v / 2; },
  "concatenate_then_shift" : fun (n) { var v = [n : 0]; for (var i = 0; i < n; i++) { v @= [i]; del (v, 0); } #v; },
  "delete_front" : fun (n) { val v = [n : nil]; for (var i = 0; #v > 0; i++) del (v, 0); i; },
  "delete_back" : fun (n) { val v = [n : nil]; for (var i = 0; #v > 0; i++) del (v, #v - 1); i; },
  "queue" : fun (n) { val v = [n : nil]; for (var i = 0; i < 3 * n; i++) { ins (v, [i]); del (v, 0); } #v; },
  "queue_backward" : fun (n) { val v = [n : 1]; for (var i = 0; i < 3 * n; i++) { ins (v, i, 0); del (v, n); } #v; },
  "mixed_stores" : fun (n) { val v = [n : 1]; for (var i = 0; i < n; i++) { v[i] = 0.5; v[i] = 1; } #v; },
  "length_of_unpacked" : fun (n) { val v = [n : 'a']; v[0] = 1; v[0] = 'a'; for (var i = 0; i < #v; i++) v == nil; i; },
  "table_churn" : fun (n) { val t = tab []; for (var i = 0; i < 3 * n; i++) { t[i * 7] = i; del (t, (i - n) * 7); } #t; },
  "table_as_queue" : fun (n) {
    val t = tab ([n : 0]);
    for (var i = 0; #t > 0; i++) for (var k in t) { del (t, k); break; }
    i;
  },
  "table_one_in_one_out" : fun (n) {
    val t = tab ([n : 0]);
    for (var i = 0; i < n; i++) { t["k"] = 1; del (t, "k"); del (t, i); t[i] = 0; }
    #t;
  },
  "table_nearly_emptied" : fun (n) {
    val t = tab ([n : 0]);
    for (var i = 1; i < n - 1; i++) del (t, i);
    var seen = 0;
    for (i = 0; i < n / 2; i++) for (var k in t) seen++;
    seen;
  },
  "table_shrunk_and_copied" : fun (n) {
    val t = tab ([n : 0]);
    for (var i = 1; i < n - 1; i++) del (t, i);
    for (i = 0; i < n; i++) if (#new t + #keys (t) != 4 || t != new t) break;
    i;
  },
  "table_renamed_in_loop" : fun (n) {
    val t = tab ([n : 0]);
    for (var k in t) if (k < 3 * n) { t[k + n] = 0; del (t, k); }
    #t;
  },
  "keys_high_bits" : keys_from (fun (i) { i << 40; }),
  "keys_floats" : keys_from (fun (i) { float (i); }),
  "keys_longs" : keys_from (fun (i) { i * 18446744073709551616l; }),
  "keys_strings" : keys_from (fun (i) { "a common start " @ i @ " and a common end"; }),
  "keys_ints_or_chars" : keys_from (bits (97, 'a')),
  "keys_signs" : keys_from (bits (1l, -1l)),
  "keys_with_nan" : keys_from (fun (i) { [0.0 / 0.0, 1]; }),
  "keys_closures" : keys_from (fun (i) { fun { i; }; }),
  "keys_tables" : keys_from (fun (i) { tab [i : 0, i + 1 : 0]; }),
  "read_lines" : with_lines (fun (file) { for (var i = 0; try (fgetln (file), eof); i++); i; }),
  "read_all_lines" : with_lines (fun (file) { #fgetf (file, 1); }),
  "scan" : with_lines (fun (file) { for (var i = 0; try (fscan (file), eof); i++); i; }),
  "regex_split" : fun (n) { #re.split (text.repeat ("\u0416 ", n - 1) @ "x"); },
  "regex_replace" : fun (n) { #re.gsub ("a", [n : 'a'], "\u0416"); },
  "regex_all" : fun (n) { #re.gmatch ("\u0416", [n : '\u0416']) / 2; },
  "regex_failing" : fun (n) { re.match (`[A-Za-z_]\w*=`, [n * 5 : 'a']) == nil ? n : 0; },
  "regex_failing_wide" : fun (n) { re.match (`\b(\w+)*=`, [n : '\u0416'] @ " a=")[0] - 1; },
  "find" : fun (n) { n - 1 - text.find ([n : 'a'] @ "\u0416", [n / 2 : 'a'] @ "b"); },
  "sort_equal" : fun (n) { #sort ([n : 1]) + #sort ([n : 1], fun (a, b) { 0; }) - n; },
  "long_list" : fun (n) { var list = nil; for (var i = 0; i < n; i++) list = node (list); i; },
  "mortals" : fun (n) { val v = []; for (var i = 0; i < n; i++) { ins (v, mortal (i)); mortal (0); } #v; },
  "deep_allocation" : fun (n) { depth (n / 4, 200) * 4; },
  "allocation_under_deep_stack" : fun (n) {
    fun down (left) { if (left > 0) return down (left - 1) + 1; for (var i = 0; i < n * 20; i++) [200 : i]; 0; }
    down (n * 9) / 9;
  },
  "fibers_waiting" : fun (n) { for (var i = 0; i < n; i++) waiter (); go = 1; wait (finished == n); n; },
  "fibers_brief" : fun (n) { for (var i = 0; i < n; i++) brief (); wait (finished == n); n; },
  "fibers_busy" : fun (n) { for (var i = 0; i < n / 100; i++) busy (); wait (finished == n / 100); n; },
  "fibers_asleep" : fun (n) { for (var i = 0; i < n / 10; i++) sleeper (); wait (finished == n / 10); n; },
  "fibers_beside_handovers" : fun (n) {
    for (var i = 0; i < n / 2; i++) if (i % 2) waiter (); else other_waiter ();
    for (i = 0; i < 1000; i++) dozer ();
    partner (n);
    for (i = 0; i < n; i++) wait (token == 0) token = 1;
    go = 1;
    wait (finished == n / 2);
    putln (n);
    exit (0);
  },
  "fibers_beside_work" : fun (n) {
    for (var i = 0; i < n / 10; i++) waiter ();
    for (i = 0; i < n * 10; i++) node (i);
    go = 1;
    n;
  }
];

if (#argv == 0) for (var name in cases) putln (name);
else putln (cases[argv[0]] (int (argv[1])));
