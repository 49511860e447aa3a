// A spreadsheet that recalculates what an edit affects: three levels of classes, a mixin, listeners and exceptions.
const rows = 60, columns = 40, edits = 3000;
let seed = 17, evaluations = 0;

function below(n) {
  seed = seed * 48271 % 2147483647;
  return seed % n;
}

class BadCell {
  constructor(message) { this.message = message; }
}

const Observable = (Base) => class extends Base {
  listeners = [];
  listen(f) { this.listeners.push(f); }
  announce(value) { for (const listener of this.listeners) listener(value); }
};

class Cell {
  constructor(value, stale) { this.value = value; this.stale = stale; this.dependents = []; }
  compute() { return this.value; }
  get() {
    if (this.stale) {
      evaluations++;
      this.value = this.compute();
      this.stale = false;
    }
    return this.value;
  }
  invalidate() {
    if (this.stale) return;
    this.stale = true;
    for (const dependent of this.dependents) dependent.invalidate();
  }
}

class Input extends Cell {
  constructor(value) { super(value, false); }
  set(n) {
    this.invalidate();
    this.value = n;
  }
}

class Formula extends Cell {
  constructor(sources) { super(0, true); this.sources = sources; }
  combine(a, b) { return a; }
  compute() {
    let result = this.sources[0].get();
    for (let i = 1; i < this.sources.length; i++) result = this.combine(result, this.sources[i].get());
    return result;
  }
}

class Sum extends Formula {
  combine(a, b) { return (a + b) % 1000; }
}

class Spread extends Formula {
  combine(a, b) { return a > b ? a - b : b - a; }
}

class Share extends Formula {
  divide(a, b) {
    if (b === 0) throw new BadCell("division by zero");
    return Math.floor(a / b);
  }
  compute() {
    const a = this.sources[0].get(), b = this.sources[1].get();
    try {
      return this.divide(a, b % 40);
    } catch (e) {
      if (!(e instanceof BadCell)) throw e;
      return 1;
    }
  }
}

class Gauge extends Observable(Formula) {
  combine(a, b) {
    if (b > 900) this.announce(b);
    return a > b ? a : b;
  }
}

function main() {
  const kinds = [Sum, Sum, Sum, Spread, Spread, Share, Gauge], sheet = [[]];
  let alarms = 0, check = 0;
  const alarm = (level) => { alarms += level - 900; };
  for (let c = 0; c < columns; c++) sheet[0].push(new Input(below(1000)));
  for (let r = 1; r < rows; r++) {
    sheet.push([]);
    for (let c = 0; c < columns; c++) {
      const sources = [sheet[r - 1][c]];
      for (let n = 1 + below(3); n > 0; n--) sources.push(sheet[below(r)][(c + below(3)) % columns]);
      const made = new kinds[below(kinds.length)](sources);
      for (const source of sources) source.dependents.push(made);
      if (made instanceof Gauge) made.listen(alarm);
      sheet[r].push(made);
    }
  }
  for (let edit = 0; edit < edits; edit++) {
    sheet[0][below(columns)].set(below(1000));
    for (const cell of sheet[rows - 1]) check = (check * 31 + cell.get()) % 1000000007;
  }
  console.log(`${evaluations} ${alarms} ${check}`);
}

main();
