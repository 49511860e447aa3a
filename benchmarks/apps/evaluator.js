// A small functional language: tokenizer, recursive-descent parser and tree-walking evaluator.
const rounds = 60;

const isDigit = (c) => c >= "0" && c <= "9";
const isLetter = (c) => c >= "a" && c <= "z";

function tokenize(text) {
  const tokens = [];
  for (let i = 0; i < text.length;) {
    const c = text[i], start = i++;
    if (isDigit(c)) {
      while (i < text.length && isDigit(text[i])) i++;
      tokens.push({ kind: "number", text: text.slice(start, i) });
    } else if (isLetter(c)) {
      while (i < text.length && isLetter(text[i])) i++;
      tokens.push({ kind: "word", text: text.slice(start, i) });
    } else if (c !== " ") {
      tokens.push({ kind: "symbol", text: c });
    }
  }
  tokens.push({ kind: "end", text: "$" });
  return tokens;
}

const precedence = new Map([["<", 1], ["=", 1], ["+", 2], ["-", 2], ["*", 3], ["/", 3], ["%", 3]]);

function parse(tokens) {
  let at = 0;
  const next = () => tokens[at++];
  function expect(text) { if (next().text !== text) throw new Error(`expected ${text}`); }
  function until(text) { const tree = expression(1); expect(text); return tree; }
  function primary() {
    const { kind, text } = next();
    if (kind === "number") return { type: "number", value: Number(text) };
    if (text === "(") return until(")");
    if (text === "if") return { type: "branch", test: until("then"), yes: until("else"), no: expression(1) };
    if (text === "let") {
      const name = next().text;
      expect("=");
      return { type: "binding", name, value: until("in"), body: expression(1) };
    }
    if (text === "fn") return { type: "lambda", param: next().text, body: expression(1) };
    if (kind === "word") return { type: "variable", name: text };
    throw new Error(`unexpected ${text}`);
  }
  function expression(level) {
    let left = primary();
    while (tokens[at].text === "(") { at++; left = { type: "apply", callee: left, arg: until(")") }; }
    for (;;) {
      const op = tokens[at].text;
      if (!precedence.has(op) || precedence.get(op) < level) return left;
      at++;
      left = { type: "binary", op, left, right: expression(precedence.get(op) + 1) };
    }
  }
  return until("$");
}

function evaluate(tree, names) {
  switch (tree.type) {
    case "number": return tree.value;
    case "variable":
      for (let s = names; s !== null; s = s.outer)
        if (s.name === tree.name) return s.value;
      throw new Error(`unbound ${tree.name}`);
    case "binary": {
      const a = evaluate(tree.left, names), b = evaluate(tree.right, names);
      switch (tree.op) {
        case "+": return a + b;
        case "-": return a - b;
        case "*": return a * b;
        case "/": return Math.floor(a / b);
        case "%": return a % b;
        case "<": return a < b ? 1 : 0;
        default: return a === b ? 1 : 0;
      }
    }
    case "branch": return evaluate(evaluate(tree.test, names) ? tree.yes : tree.no, names);
    case "apply": {
      const f = evaluate(tree.callee, names);
      return evaluate(f.body, { name: f.param, value: evaluate(tree.arg, names), outer: f.scope });
    }
    case "lambda": return { param: tree.param, body: tree.body, scope: names };
    case "binding": {
      const inner = { name: tree.name, value: null, outer: names };
      inner.value = evaluate(tree.value, inner);
      return evaluate(tree.body, inner);
    }
  }
}

const library = "let fib = fn n if n < 2 then n else fib(n - 1) + fib(n - 2) in "
  + "let gcd = fn a fn b if b = 0 then a else gcd(b)(a % b) in "
  + "let steps = fn n if n = 1 then 0 else 1 + steps(if n % 2 then 3 * n + 1 else n / 2) in "
  + "let sum = fn f fn n if n = 0 then 0 else f(n) + sum(f)(n - 1) in ";

let total = 0;
for (let round = 1; round <= rounds; round++) {
  let source = `${library}fib(${14 + round % 5}) + sum(steps)(${60 + round % 40})`;
  for (let k = 1; k <= 40; k++) source += ` + sum(gcd(${round * k + 360}))(20) * ${k}`;
  const result = evaluate(parse(tokenize(source)), null);
  total = (total * 31 + result) % 1000000007;
  if (round <= 3) console.log(`${round}: ${result}`);
}
console.log(String(total));
