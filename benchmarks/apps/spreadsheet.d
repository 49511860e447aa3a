// A spreadsheet that recalculates what an edit affects: three levels of classes, a mixin, listeners and exceptions.
val rows = 60, columns = 40, edits = 3000;
var seed = 17, evaluations = 0;

fun below (n) {
  seed = seed * 48271 % 2147483647;
  return seed % n;
}

class bad_cell (msg) { use error former msg; }

class observable () {
  var listeners;
  fun listen (f) { ins (listeners, f); }
  fun announce (value) { for (var i = 0; i < #listeners; i++) listeners[i] (value); }
}

class cell () {
  var value, stale, dependents;
  fun compute () { return value; }
  fun get () {
    if (stale) {
      evaluations++;
      value = compute ();
      stale = 0;
    }
    return value;
  }
  fun invalidate () {
    if (stale) return;
    stale = 1;
    for (var i = 0; i < #dependents; i++) dependents[i].invalidate ();
  }
}

class input (value) {
  use cell former value;
  stale = 0;
  dependents = [];
  fun set (n) {
    invalidate ();
    value = n;
  }
}

class formula (sources) {
  use cell later compute;
  fun combine (a, b) { return a; }
  fun compute () {
    var result = sources[0].get ();
    for (var i = 1; i < #sources; i++) result = combine (result, sources[i].get ());
    return result;
  }
}

class sum (sources) {
  use formula former sources later combine;
  stale = 1;
  dependents = [];
  fun combine (a, b) { return (a + b) % 1000; }
}

class spread (sources) {
  use formula former sources later combine;
  stale = 1;
  dependents = [];
  fun combine (a, b) { return a > b ? a - b : b - a; }
}

class share (sources) {
  use formula former sources later compute;
  stale = 1;
  dependents = [];
  fun divide (a, b) {
    if (b == 0) throw bad_cell ("division by zero");
    return a / b;
  }
  fun compute () {
    val a = sources[0].get (), b = sources[1].get ();
    try {
      return divide (a, b % 40);
    } catch (bad_cell) {
      return 1;
    }
  }
}

class gauge (sources) {
  use observable;
  use formula former sources later combine;
  stale = 1;
  dependents = [];
  listeners = [];
  fun combine (a, b) {
    if (b > 900) announce (b);
    return a > b ? a : b;
  }
}

fun main () {
  val kinds = [sum, sum, sum, spread, spread, share, gauge], sheet = [[]];
  var alarms = 0, check = 0;
  for (var c = 0; c < columns; c++) ins (sheet[0], input (below (1000)));
  for (var r = 1; r < rows; r++) {
    ins (sheet, []);
    for (c = 0; c < columns; c++) {
      val sources = [sheet[r - 1][c]];
      for (var n = 1 + below (3); n > 0; n--) ins (sources, sheet[below (r)][(c + below (3)) % columns]);
      val made = kinds[below (#kinds)] (sources);
      for (n = 0; n < #sources; n++) ins (sources[n].dependents, made);
      if (isa (made, observable)) made.listen (fun (level) { alarms += level - 900; });
      ins (sheet[r], made);
    }
  }
  for (var edit = 0; edit < edits; edit++) {
    val target = sheet[0][below (columns)];
    target.set (below (1000));
    for (c = 0; c < columns; c++) check = (check * 31 + sheet[rows - 1][c].get ()) % 1000000007;
  }
  putln (evaluations, " ", alarms, " ", check);
}

main ();
