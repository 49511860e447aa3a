// What the generated programs share.

class oops (msg) { use error former msg; }

fun blame (h, e) { h * 31 ^ .+e.msg[:] * 4 + isa (e, optype) + 2 * isa (e, accessop); }

// Some int that depends on any value.
fun weigh (x) {
  val kind = type (x);
  if (kind == int || kind == char) return x + 0;
  if (kind == float) return int (x * 64);
  if (kind == vec || kind == tab) return #x + 7;
  if (kind == long) return int (x % 65521);
  x == nil ? 3 : 5;
}

// Values may share their parts many times over, so only their first levels are shown.
fun show (x, depth = 2) {
  if (type (x) == obj) {
    put ("<");
    if (depth > 0) try ({ show (x.x, depth - 1); show (x.y, depth - 1); show (x.next, depth - 1); });
    put (">");
  } else if (type (x) == tab) {
    put ("tab");
    show (vec (x), depth);
  } else if (type (x) != vec) {
    print (type (x) == fun ? 0 : x);
    put (type (x) == float ? "f " : " ");
  } else if (eltype (x) == char || eltype (x) == int || eltype (x) == float) {
    print (x);
  } else {
    put ("[");
    for (var i = 0; i < #x && depth > 0; i++) show (x[i], depth - 1);
    put ("]");
  }
}

class shape (x, y, next) { fun get (a) { a; } fun set (a) {} }

fun quote (number, text) { $"<{number}{text}>"; }
fun describe (letter, number, any) { $"{letter}{number:%.3g}/{any}!!!"; }

class countdown (n) {
  fun next {
    if (n <= 0) throw eof ("");
    n--;
    n;
  }
}

fun halve (n: float): int { int (n / 2); }
fun total (numbers: vec[int]): int { .+numbers[:] + numbers[0]; }
class typed (x: int, y: float, next: typed?) {
  fun weight: int { x * 3 + halve (y) + (next == nil ? 0 : next.x); }
}

import counter;
