// Uses most instructions, and nothing outside the process: its bytecode is what the mutation test damages.
class shape (name) { fun area; fun show () { name @ ":" @ area (); } }
class square (side) { var name = "square"; use shape former name later area; fun area () { side * side; } }
class failure (code) { use except; }
class mortal () { fun destroy () { put ("gone "); } }
obj registry { var count = 0; priv val step = 2; fun add () { count += step; } }

fun counter (start = 10) { fun () { start++; start; }; }
fun total (first, ...) { first + .+ args[:]; }
fun fib (n) !pure { n < 2 ? n : fib (n - 1) + fib (n - 2); }
fun count_down (n, sum) { if (n == 0) return sum; return count_down (n - 1, sum + n); }
fun describe (value) {
  pmatch (value) {
    case square (side): return "side " @ side;
    case [a, b, ...]: return a + b;
    case tab ["k" : v]: return v;
    case _: return type (value);
  }
}
fun numbers (n) {
  var v = [n : 0], x = 0.5, big = 1l;
  for (var i = 0; i < n; i++) {
    v[i] = i * i % 7 - (i >> 1 ^ 3);
    x = x * 1.5 / 2 + math.sqrt (i);
    big *= 1000;
  }
  v[1:4] += v[0:3] * 2;
  ins (v, -n, -1);
  [v[::2], x, big, v[:] < 2, !n, ~n, char (n + 60), int (x), vec (n), new v];
}

var turn = 0, log = "";
fiber worker (id) { for (var i = 0; i < 2; i++) wait (turn % 2 == id) { log @= id; turn++; } }
worker (0);
worker (1);
wait (turn >= 4);

val next = counter (), t = tab ["k" : 1, 2 : [3], 'c' : 4.5];
var key;
for (key in t) put (key, " ");
t[next ()] = next ();
mortal ();
gc ();
try { throw failure (7); } catch (indexvalue) { put ("no"); } catch (failure) { put (e.code, " "); }
try { t[nil]; } catch (keyvalue) { registry.add (); }
putln (square (3).show (), " ", total (1, 2, 3), " ", fib (20), " ", count_down (50, 0), " ", registry.count, " ", log);
println (describe (square (2)), describe ([1, 2, 3]), describe (t), describe (nil), 10 in t, #t);
println (numbers (6), map (fun (x) { x + 1; }, [1, 2]));
