// Nested documents written as JSON text and read back by a hand-written parser.
const rounds = 160;
let seed = 11;

function below(n) {
  seed = seed * 48271 % 2147483647;
  return seed % n;
}

const names = ["id", "name", "tags", "owner", "items", "price", "note", "parent", "size", "links"];
const phrases = ["plain", "two words", 'a "quoted" part', "back\\slash", "line\nbreak", "a rather longer piece of text"];

function generate(depth) {
  const kind = depth === 0 ? below(3) : depth > 4 ? 3 + below(2) : below(5);
  if (kind === 0) return below(200000) - 100000;
  if (kind === 1) return phrases[below(phrases.length)] + below(100);
  if (kind === 2) return null;
  if (kind === 3) {
    const list = [];
    for (let n = 2 + below(6); n > 0; n--) list.push(generate(depth - 1));
    return list;
  }
  const record = new Map(), first = below(4);
  for (let k = first + 1 + below(6); k >= first; k--) record.set(names[k], generate(depth - 1));
  return record;
}

function write(out, value) {
  if (value === null) {
    out.push("null");
  } else if (typeof value === "number") {
    out.push(String(value));
  } else if (typeof value === "string") {
    let text = '"';
    for (let i = 0; i < value.length; i++) {
      const c = value[i];
      if (c === '"' || c === "\\" || c === "\n") text += "\\";
      text += c === "\n" ? "n" : c;
    }
    out.push(text + '"');
  } else if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) {
      out.push(i === 0 ? "[" : ",");
      write(out, value[i]);
    }
    out.push("]");
  } else {
    let separator = "{";
    for (const [key, member] of value) {
      out.push(separator);
      write(out, key);
      out.push(": ");
      write(out, member);
      separator = ",";
    }
    out.push("}");
  }
  return out;
}

class Parser {
  constructor(text) { this.text = text; this.at = 0; }
  peek() {
    while (this.text[this.at] === " ") this.at++;
    return this.text[this.at];
  }
  accept(c) {
    if (this.peek() !== c) return false;
    this.at++;
    return true;
  }
  expect(c) { if (!this.accept(c)) throw new Error(`expected ${c} at ${this.at}`); }
  string() {
    let result = "";
    this.expect('"');
    for (; this.text[this.at] !== '"'; this.at++) {
      let c = this.text[this.at];
      if (c === "\\") {
        this.at++;
        c = this.text[this.at] === "n" ? "\n" : this.text[this.at];
      }
      result += c;
    }
    this.at++;
    return result;
  }
  number() {
    const sign = this.accept("-") ? -1 : 1;
    let n = 0;
    for (let c; (c = this.text.charCodeAt(this.at)) >= 48 && c <= 57; this.at++) n = n * 10 + (c - 48);
    return sign * n;
  }
  value() {
    if (this.accept("[")) {
      const list = [this.value()];
      while (this.accept(",")) list.push(this.value());
      this.expect("]");
      return list;
    }
    if (this.accept("{")) {
      const record = new Map();
      do {
        const key = this.string();
        this.expect(":");
        record.set(key, this.value());
      } while (this.accept(","));
      this.expect("}");
      return record;
    }
    if (this.peek() === '"') return this.string();
    if (!this.text.startsWith("null", this.at)) return this.number();
    this.at += 4;
    return null;
  }
}

function weigh(value) {
  if (value === null) return 1;
  if (typeof value === "number") return value;
  if (typeof value === "string") return value.length;
  let sum = 0;
  if (Array.isArray(value)) for (let i = 0; i < value.length; i++) sum += weigh(value[i]) + i;
  else for (const [key, member] of value) sum += weigh(member) + key.length;
  return sum;
}

let length = 0, weight = 0;
for (let round = 0; round < rounds; round++) {
  const text = write([], generate(7)).join("");
  length += text.length;
  weight += weigh(new Parser(text).value());
}
console.log(`${length} ${weight}`);
