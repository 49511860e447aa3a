// Random operations on vectors, strings, tables and sorts, against models made of linked cells and plain loops.
// An argument is the number of seeds to try.
class cell (key, value, next) {}

// A vector as a chain, which shares nothing with the real thing.
class chain () {
  val head = cell (nil, nil, nil);
  var size = 0;
  fun before (index) { var at = head; for (var i = 0; i < index; i++) at = at.next; at; }
  fun add (index, value, key = nil) { val at = before (index); at.next = cell (key, value, at.next); size++; }
  fun drop (index) { val at = before (index); at.next = at.next.next; size--; }
  fun add_all (index, other) { val copy = other.part (0, other.size); for (var at = copy.head.next; at != nil; at = at.next) { add (index, at.value); index++; } }
  fun part (from, count) {
    val copy = chain ();
    var last = copy.head;
    for (var at = before (from).next; copy.size < count; at = at.next) {
      last.next = cell (at.key, at.value, nil);
      last = last.next;
      copy.size++;
    }
    copy;
  }
  fun find (key) { var i = 0; for (var at = head.next; at != nil; at = at.next) { if (at.key == key && type (at.key) == type (key)) return i; i++; } -1; }
}

var seed;
fun check (truth, what) { if (!truth) throw error ($"{what} differs for seed {seed}"); }
fun below (n) { random_int (0, n - 1); }
fun element (kind) {
  pmatch (below (40) ? kind : below (6)) {
    case 0: return char (97 + below (3));
    case 1: return char (0x416 + below (3));
    case 2: return below (9);
    case 3: return below (9) + 0.5;
    case 4: return below (2) ? true : false;
    case _: return below (2) ? nil : [below (9)];
  }
}

fun vectors () {
  val real = [[], new "", []], models = [chain (), chain (), chain ()], kind = below (6);
  for (var step = 0; step < 120; step++) {
    val a = below (3), b = below (3), v = real[a], m = models[a], at = below (m.size + 1), x = element (kind);
    pmatch (m.size > 400 ? 1 : below (9)) {
      case 0: ins (v, x, at); m.add (at, x);
      case 1: val n = below (m.size - at + 1); if (n) del (v, at, n); for (var i = 0; i < n; i++) m.drop (at);
      case 2: if (at < m.size) { v[at] = x; m.before (at + 1).value = x; }
      case 3: insv (v, real[b], at); m.add_all (at, models[b]);
      case 4: val joined = m.part (0, m.size); joined.add_all (m.size, models[b]); real[b] = v @ real[b]; models[b] = joined;
      case 5: val n = below (m.size - at + 1); if (at < m.size) { real[b] = subv (v, at, n); models[b] = m.part (at, n); }
      case 6: val n = 1 + below (300), copy = m.part (0, m.size); for (var i = 0; i < n; i++) copy.add (m.size, x); real[b] = v @ [n : x]; models[b] = copy;
      case 7: val copy = chain (); for (var c = m.head.next; c != nil; c = c.next) copy.add (0, c.value); real[b] = rev (v); models[b] = copy;
      case _: val copy = m.part (0, m.size); copy.add (m.size, x); real[b] = v @ [x]; models[b] = copy;
    }
    for (var k = 0; k < 3; k++) {
      var i = 0;
      check (#real[k] == models[k].size, "a length");
      for (var c = models[k].head.next; c != nil; c = c.next) { check (real[k][i] === c.value, "an element"); i++; }
    }
  }
}

fun tables () {
  var t = tab [];
  val m = chain (), spread = 1 + below (90), kinds = 1 + below (5);
  for (var step = 0; step < 300; step++) {
    val n = below (spread), key = [n, "k" @ n, n << 33, n + 0.5, [n]][below (kinds)], at = m.find (key);
    check ((key in t) == (at >= 0), "`in`");
    if (below (50) == 0) t = new t;
    if (below (10) < (step / 75 % 2 ? 8 : 2)) { del (t, key); if (at >= 0) m.drop (at); }
    else { t[key] = step; if (at >= 0) m.before (at + 1).value = step; else m.add (m.size, step, key); }
    var c = m.head.next;
    for (val k, v of t) { check (k == c.key && v == c.value && t[k] == v, "an entry"); c = c.next; }
    check (c == nil && #t == m.size, "a table's size");
  }
}

fun strings () {
  fun word (most) { val w = new ""; for (var n = below (most); n > 0; n--) ins (w, below (20) ? char (97 + below (2)) : 'Ж'); w; }
  for (var step = 0; step < 30; step++) {
    val s = word (70), t = word (4) @ "a";
    var replaced = "", first = -1, count = 0, order = #s < #t ? -1 : #s > #t;
    for (var i = 0; i < #s;) {
      var j = 0;
      while (j < #t && i + j < #s && s[i + j] == t[j]) j++;
      if (j < #t) { replaced @= s[i]; i++; continue; }
      if (first < 0) first = i;
      replaced @= "-";
      count++;
      i += j;
    }
    for (var i = math.min (#s, #t) - 1; i >= 0; i--) if (s[i] != t[i]) order = s[i] < t[i] ? -1 : 1;
    check (text.replace (s, t, "-") == replaced && (count == 0 || re.gsub (t, s, "-") == replaced), "a replacement");
    check (#text.split (s, t) == count + 1 && text.join (text.split (s, t), t) == s, "a split");
    check ((first < 0 ? re.match (t, s) == nil : re.match (t, s)[0] == first) && cmpv (s, t) == order, "a search");
  }
}

fun sorts () {
  val v = [], spread = 1 + below (200), scale = below (2) ? 1 : 0.001, drift = below (3) - 1;
  for (var n = below (150); n > 0; n--) ins (v, (below (spread) + drift * n * 9) * scale);
  val places = [], expected = [];
  for (var i = 0; i < #v; i++) {
    var at = #expected;
    while (at > 0 && v[expected[at - 1]] > v[i]) at--;
    ins (expected, i, at);
    ins (places, i);
  }
  check (sort (places, fun (a, b) { v[a] - v[b]; }) == expected, "a stable sort");
  check (#v == 0 || sort (v) == map (fun (i) { v[i]; }, expected), "a sort");
}

for (seed = 1; seed <= (#argv ? int (argv[0]) : 6); seed++) { math.srand (seed); vectors (); tables (); strings (); sorts (); }
putln ("all agree"); // expect: all agree
