// A factory floor simulated tick by tick: a class hierarchy with polymorphic calls.
const ticks = 300000;

class Random {
  constructor(seed) { this.seed = seed; }
  below(n) {
    this.seed = this.seed * 48271 % 2147483647;
    return this.seed % n;
  }
}

class Part {
  constructor(born, weight) {
    this.born = born;
    this.weight = weight;
    this.defects = 0;
    this.next = null;
  }
}

class Queue {
  constructor() { this.head = null; this.tail = null; this.size = 0; }
  push(p) {
    p.next = null;
    if (this.tail === null) this.head = p; else this.tail.next = p;
    this.tail = p;
    this.size++;
  }
  pop() {
    const p = this.head;
    this.head = p.next;
    if (this.head === null) this.tail = null;
    this.size--;
    return p;
  }
}

class Station {
  constructor(name, output) {
    this.name = name;
    this.output = output;
    this.waiting = new Queue();
    this.current = null;
    this.remaining = 0;
    this.handled = 0;
  }
  duration(p) { return 1; }
  finish(p, now) { this.output.accept(p); }
  accept(p) { this.waiting.push(p); }
  load() { return this.waiting.size + (this.current === null ? 0 : 1); }
  step(now) {
    if (this.current === null) {
      if (this.waiting.size === 0) return;
      this.current = this.waiting.pop();
      this.remaining = this.duration(this.current);
    }
    this.remaining--;
    if (this.remaining === 0) {
      const p = this.current;
      this.current = null;
      this.handled++;
      this.finish(p, now);
    }
  }
}

class Supplier extends Station {
  constructor(name, output, dice) { super(name, output); this.dice = dice; }
  step(now) {
    if (this.dice.below(100) < 45) {
      this.handled++;
      this.output.accept(new Part(now, 10 + this.dice.below(40)));
    }
  }
}

class Lathe extends Station {
  constructor(name, output, dice) { super(name, output); this.dice = dice; }
  duration(p) { return 1 + Math.floor(p.weight / 10); }
  finish(p, now) {
    p.weight -= Math.floor(p.weight / 8);
    if (this.dice.below(10) === 0) p.defects++;
    this.output.accept(p);
  }
}

class Dispatcher extends Station {
  constructor(name, targets) { super(name, null); this.targets = targets; }
  finish(p, now) {
    let best = this.targets[0];
    for (let i = 1; i < this.targets.length; i++)
      if (this.targets[i].load() < best.load()) best = this.targets[i];
    best.accept(p);
  }
}

class Inspector extends Station {
  constructor(name, output) { super(name, output); this.rework = null; }
  duration(p) { return 1 + p.defects; }
  finish(p, now) {
    if (p.defects > 0) {
      p.defects--;
      this.rework.accept(p);
    } else {
      this.output.accept(p);
    }
  }
}

class Warehouse extends Station {
  constructor(name) { super(name, null); this.weight = 0; this.delay = 0; }
  finish(p, now) {
    this.weight += p.weight;
    this.delay += now - p.born;
  }
}

function addLine(floor, name, store, dice) {
  const check = new Inspector(`${name}-inspector`, store), lathes = [];
  for (let i = 0; i < 3; i++) lathes.push(new Lathe(`${name}-lathe${i}`, check, dice));
  const router = new Dispatcher(`${name}-dispatcher`, lathes);
  check.rework = router;
  floor.push(new Supplier(`${name}-supplier`, router, dice), router, ...lathes, check, store);
}

function main() {
  const dice = new Random(2024), floor = [], stores = [];
  for (let i = 0; i < 6; i++) {
    stores.push(new Warehouse(`store${i}`));
    addLine(floor, `line${i}`, stores[i], dice);
  }
  for (let now = 0; now < ticks; now++)
    for (let i = 0; i < floor.length; i++) floor[i].step(now);
  for (const s of floor.slice(0, 7)) console.log(`${s.name} ${s.handled}`);
  for (const s of stores) console.log(`${s.name} ${s.weight} ${s.delay}`);
}

main();
