// A small functional language: tokenizer, recursive-descent parser and tree-walking evaluator.
val rounds = 60;

class token (kind, text) {}
class number (value) {}
class variable (name) {}
class binary (op, left, right) {}
class branch (test, yes, no) {}
class binding (name, value, body) {}
class lambda (param, body) {}
class apply (callee, arg) {}
class scope (name, value, outer) {}
class procedure (param, body, scope) {}

fun is_digit (c) { c >= '0' && c <= '9'; }
fun is_letter (c) { c >= 'a' && c <= 'z'; }

fun tokenize (text) {
  val tokens = [];
  for (var i = 0; i < #text;) {
    val c = text[i], start = i;
    i++;
    if (is_digit (c)) {
      for (; i < #text && is_digit (text[i]);) i++;
      ins (tokens, token ("number", subv (text, start, i - start)));
    } else if (is_letter (c)) {
      for (; i < #text && is_letter (text[i]);) i++;
      ins (tokens, token ("word", subv (text, start, i - start)));
    } else if (c != ' ')
      ins (tokens, token ("symbol", subv (text, start, 1)));
  }
  return ins (tokens, token ("end", "$"));
}

val precedence = tab ["<" : 1, "=" : 1, "+" : 2, "-" : 2, "*" : 3, "/" : 3, "%" : 3];

fun parse (tokens) {
  var at = 0;
  fun next () { at++; return tokens[at - 1]; }
  fun expect (text) { if (next ().text != text) throw error ("expected " @ text); }
  fun expression;
  fun until (text) { val tree = expression (1); expect (text); return tree; }
  fun primary () {
    pmatch (next ()) {
      case token ("number", digits): return number (int (digits));
      case token ("symbol", "("): return until (")");
      case token ("word", "if"):
        val test = until ("then"), yes = until ("else");
        return branch (test, yes, expression (1));
      case token ("word", "let"):
        val name = next ().text;
        expect ("=");
        val value = until ("in");
        return binding (name, value, expression (1));
      case token ("word", "fn"):
        val param = next ().text;
        return lambda (param, expression (1));
      case token ("word", name): return variable (name);
      case token (_, text): throw error ("unexpected " @ text);
    }
  }
  fun expression (level) {
    var left = primary ();
    for (; tokens[at].text == "(";) { at++; left = apply (left, until (")")); }
    for (;;) {
      val op = tokens[at].text;
      if (!(op in precedence) || precedence[op] < level) return left;
      at++;
      left = binary (op[0], left, expression (precedence[op] + 1));
    }
  }
  return until ("$");
}

fun evaluate (tree, names) {
  pmatch (tree) {
    case number (value): return value;
    case variable (name):
      for (var s = names; s != nil; s = s.outer)
        if (s.name == name) return s.value;
      throw error ("unbound " @ name);
    case binary (op, left, right):
      val a = evaluate (left, names), b = evaluate (right, names);
      pmatch (op) {
        case '+': return a + b;
        case '-': return a - b;
        case '*': return a * b;
        case '/': return a / b;
        case '%': return a % b;
        case '<': return a < b;
        case _: return a == b;
      }
    case branch (test, yes, no): return evaluate (evaluate (test, names) ? yes : no, names);
    case apply (callee, arg):
      val f = evaluate (callee, names);
      return evaluate (f.body, scope (f.param, evaluate (arg, names), f.scope));
    case lambda (param, body): return procedure (param, body, names);
    case binding (name, value, body):
      val inner = scope (name, nil, names);
      inner.value = evaluate (value, inner);
      return evaluate (body, inner);
  }
}

val library = "let fib = fn n if n < 2 then n else fib(n - 1) + fib(n - 2) in "
  @ "let gcd = fn a fn b if b = 0 then a else gcd(b)(a % b) in "
  @ "let steps = fn n if n = 1 then 0 else 1 + steps(if n % 2 then 3 * n + 1 else n / 2) in "
  @ "let sum = fn f fn n if n = 0 then 0 else f(n) + sum(f)(n - 1) in ";

var total = 0;
for (var round = 1; round <= rounds; round++) {
  var source = library @ "fib(" @ 14 + round % 5 @ ") + sum(steps)(" @ 60 + round % 40 @ ")";
  for (var k = 1; k <= 40; k++) source @= " + sum(gcd(" @ round * k + 360 @ "))(20) * " @ k;
  val result = evaluate (parse (tokenize (source)), nil);
  total = (total * 31 + result) % 1000000007;
  if (round <= 3) putln (round, ": ", result);
}
putln (total);
