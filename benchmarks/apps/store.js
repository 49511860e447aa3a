// A key-value store: an AVL tree of records behind a least-recently-used cache. The live heap is large.
const records = 120000, requests = 300000;
let seed = 3;

function below(n) {
  seed = seed * 48271 % 2147483647;
  return seed % n;
}

class Account {
  constructor(owner, balance, history) { this.owner = owner; this.balance = balance; this.history = history; }
}
class TreeNode {
  constructor(key, value) { this.key = key; this.value = value; this.left = null; this.right = null; this.height = 1; }
}

const heightOf = (t) => t === null ? 0 : t.height;
function measure(t) {
  t.height = 1 + Math.max(heightOf(t.left), heightOf(t.right));
  return t;
}
function rotateRight(t) {
  const top = t.left;
  t.left = top.right;
  top.right = measure(t);
  return measure(top);
}
function rotateLeft(t) {
  const top = t.right;
  t.right = top.left;
  top.left = measure(t);
  return measure(top);
}
function balance(t) {
  const lean = heightOf(t.left) - heightOf(t.right);
  if (lean > 1) {
    if (heightOf(t.left.left) < heightOf(t.left.right)) t.left = rotateLeft(t.left);
    return rotateRight(t);
  }
  if (lean < -1) {
    if (heightOf(t.right.right) < heightOf(t.right.left)) t.right = rotateRight(t.right);
    return rotateLeft(t);
  }
  return measure(t);
}
function insert(t, key, value) {
  if (t === null) return new TreeNode(key, value);
  if (key < t.key) t.left = insert(t.left, key, value);
  else if (key > t.key) t.right = insert(t.right, key, value);
  else t.value = value;
  return balance(t);
}
function find(t, key) {
  for (; t !== null; t = key < t.key ? t.left : t.right)
    if (key === t.key) return t.value;
  return null;
}
function visit(t, low, high, action) {
  if (t === null) return;
  if (low < t.key) visit(t.left, low, high, action);
  if (low <= t.key && t.key <= high) action(t.value);
  if (t.key < high) visit(t.right, low, high, action);
}

class Link {
  constructor(key, value) { this.key = key; this.value = value; this.older = this; this.newer = this; }
  detach() {
    this.older.newer = this.newer;
    this.newer.older = this.older;
  }
}

class Cache {
  constructor(capacity, load) {
    this.capacity = capacity;
    this.load = load;
    this.links = new Map();
    this.ring = new Link(-1, null);
    this.hits = 0;
  }
  forget(key) {
    const l = this.links.get(key);
    if (l === undefined) return;
    l.detach();
    this.links.delete(key);
  }
  fetch(key) {
    const ring = this.ring;
    let l = this.links.get(key);
    if (l !== undefined) {
      this.hits++;
      l.detach();
    } else {
      if (this.links.size === this.capacity) this.forget(ring.newer.key);
      l = new Link(key, this.load(key));
      this.links.set(key, l);
    }
    l.older = ring.older;
    l.newer = ring;
    ring.older.newer = l;
    ring.older = l;
    return l.value;
  }
}

function main() {
  let root = null, total = 0;
  const range = 2 * records, recent = new Cache(20000, (key) => find(root, key));
  function openAccount(key) {
    root = insert(root, key, new Account("user" + key, below(1000), [key % 7, key % 11]));
    recent.forget(key);
  }
  for (let i = 0; i < records; i++) openAccount(below(range));
  for (let i = 0; i < requests; i++) {
    const kind = below(100), key = below(below(below(range) + 1) + 1);
    if (kind < 15) {
      openAccount(below(range));
    } else if (kind < 17) {
      visit(root, key, key + 60, (a) => { total += a.balance + a.history.length; });
    } else {
      const found = recent.fetch(key);
      if (found === null) continue;
      total += found.owner.length;
      if (kind < 40) {
        found.balance += kind;
        found.history.push(kind);
      }
    }
  }
  console.log(`${root.height} ${recent.hits} ${total}`);
}

main();
