// Pattern matching on objects: differentiates an expression tree, and simplifies the result.

class number (value) {}
class variable (name) {}
class sum (left, right) {}
class product (left, right) {}

fun add (a, b) {
  pmatch ([a, b]) {
    case [number (0), other], [other, number (0)]: return other;
    case [number (m), number (n)]: return number (m + n);
  }
  sum (a, b);
}

fun multiply (a, b) {
  pmatch ([a, b]) {
    case [number (0), _], [_, number (0)]: return number (0);
    case [number (1), other], [other, number (1)]: return other;
  }
  product (a, b);
}

fun derive (tree, x) {
  pmatch (tree) {
    case number (_): return number (0);
    case variable (name): return number (name == x);
    case sum (f, g): return add (derive (f, x), derive (g, x));
    case product (f, g): return add (multiply (derive (f, x), g), multiply (f, derive (g, x)));
  }
}

fun show (tree) {
  pmatch (tree) {
    case number (value): return $"{value}";
    case variable (name): return name;
    case sum (f, g): return $"({show (f)} + {show (g)})";
    case product (f, g): return $"{show (f)} * {show (g)}";
  }
}

val x = variable ("x"), y = variable ("y");
val f = sum (product (x, x), product (number (3), product (x, y)));
putln (show (f));               // expect: (x * x + 3 * x * y)
putln (show (derive (f, "x"))); // expect: ((x + x) + 3 * y)
putln (show (derive (f, "y"))); // expect: 3 * x
