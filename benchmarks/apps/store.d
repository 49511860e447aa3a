// A key-value store: an AVL tree of records behind a least-recently-used cache. The live heap is large.
val records = 120000, requests = 300000;
var seed = 3;

fun below (n) {
  seed = seed * 48271 % 2147483647;
  return seed % n;
}

class account (owner, balance, history) {}
class node (key, value) {
  var left = nil, right = nil, height = 1;
}

fun height_of (t) { t == nil ? 0 : t.height; }
fun measure (t) {
  val l = height_of (t.left), r = height_of (t.right);
  t.height = 1 + (l > r ? l : r);
  return t;
}
fun rotate_right (t) {
  val top = t.left;
  t.left = top.right;
  top.right = measure (t);
  return measure (top);
}
fun rotate_left (t) {
  val top = t.right;
  t.right = top.left;
  top.left = measure (t);
  return measure (top);
}
fun balance (t) {
  val lean = height_of (t.left) - height_of (t.right);
  if (lean > 1) {
    if (height_of (t.left.left) < height_of (t.left.right)) t.left = rotate_left (t.left);
    return rotate_right (t);
  }
  if (lean < -1) {
    if (height_of (t.right.right) < height_of (t.right.left)) t.right = rotate_right (t.right);
    return rotate_left (t);
  }
  return measure (t);
}
fun insert (t, key, value) {
  if (t == nil) return node (key, value);
  if (key < t.key) t.left = insert (t.left, key, value);
  else if (key > t.key) t.right = insert (t.right, key, value);
  else t.value = value;
  return balance (t);
}
fun find (t, key) {
  for (; t != nil; t = key < t.key ? t.left : t.right)
    if (key == t.key) return t.value;
  return nil;
}
fun visit (t, low, high, action) {
  if (t == nil) return;
  if (low < t.key) visit (t.left, low, high, action);
  if (low <= t.key && t.key <= high) action (t.value);
  if (t.key < high) visit (t.right, low, high, action);
}

class link (key, value) {
  var older = nil, newer = nil;
}

class cache (capacity, load) {
  val links = tab [], ring = link (nil, nil);
  var hits = 0;
  ring.older = ring;
  ring.newer = ring;
  fun detach (l) {
    l.older.newer = l.newer;
    l.newer.older = l.older;
  }
  fun forget (key) {
    if (!(key in links)) return;
    detach (links[key]);
    del (links, key);
  }
  fun fetch (key) {
    var l;
    if (key in links) {
      hits++;
      l = links[key];
      detach (l);
    } else {
      if (#links == capacity) forget (ring.newer.key);
      l = link (key, load (key));
      links[key] = l;
    }
    l.older = ring.older;
    l.newer = ring;
    ring.older.newer = l;
    ring.older = l;
    return l.value;
  }
}

fun main () {
  var root = nil, total = 0;
  val range = 2 * records, recent = cache (20000, fun (key) { find (root, key); });
  fun open_account (key) {
    root = insert (root, key, account ("user" @ key, below (1000), [key % 7, key % 11]));
    recent.forget (key);
  }
  for (var i = 0; i < records; i++) open_account (below (range));
  for (i = 0; i < requests; i++) {
    val kind = below (100), key = below (below (below (range) + 1) + 1);
    if (kind < 15)
      open_account (below (range));
    else if (kind < 17)
      visit (root, key, key + 60, fun (a) { total += a.balance + #a.history; });
    else {
      val found = recent.fetch (key);
      if (found == nil) continue;
      total += #found.owner;
      if (kind < 40) {
        found.balance += kind;
        ins (found.history, kind);
      }
    }
  }
  putln (root.height, " ", recent.hits, " ", total);
}

main ();
