// Shortest routes on a road map with a binary heap, then a round trip by dynamic programming.
// The state is in top-level variables.
var side = 220;
var stops = 15;
var towns = side * side, far = 1000000000, seed = 7;
var roads = [], heap = [], distance, settled = 0;
var i, j, k;

fun below (n) {
  seed = seed * 48271 % 2147483647;
  return seed % n;
}

class road (to, length) {}

fun connect (a, b, length) {
  ins (roads[a], road (b, length));
  ins (roads[b], road (a, length));
}

fun push (item) {
  var at = #heap;
  ins (heap, item);
  for (; at > 0 && heap[(at - 1) / 2][0] > item[0]; at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = item;
}

fun pop () {
  var top = heap[0], item = heap[#heap - 1], at = 0, child;
  del (heap, #heap - 1);
  if (#heap == 0) return top;
  for (child = 1; child < #heap; child = 2 * at + 1) {
    if (child + 1 < #heap && heap[child + 1][0] < heap[child][0]) child++;
    if (heap[child][0] >= item[0]) break;
    heap[at] = heap[child];
    at = child;
  }
  heap[at] = item;
  return top;
}

fun explore (start) {
  distance = [towns : far];
  distance[start] = 0;
  push ([0, start]);
  for (; #heap > 0;) {
    var [so_far, town] = pop ();
    if (so_far > distance[town]) continue;
    settled++;
    for (var n = 0; n < #roads[town]; n++) {
      var r = roads[town][n];
      if (so_far + r.length < distance[r.to]) {
        distance[r.to] = so_far + r.length;
        push ([distance[r.to], r.to]);
      }
    }
  }
}

for (i = 0; i < towns; i++) ins (roads, []);
for (i = 0; i < towns; i++) {
  if (i % side + 1 < side) connect (i, i + 1, 10 + below (90));
  if (i + side < towns) connect (i, i + side, 10 + below (90));
  if (below (200) == 0) {
    j = below (towns);
    connect (i, j, 500 + below (2000));
  }
}

var places = [], between = [];
for (i = 0; i < stops; i++) ins (places, below (towns));
for (i = 0; i < stops; i++) {
  explore (places[i]);
  ins (between, [stops : 0]);
  for (j = 0; j < stops; j++) between[i][j] = distance[places[j]];
}

// best[visited][last]: the shortest way from stop 0 through the set `visited`, ending at `last`.
var sets = 1 << stops, best = [];
for (i = 0; i < sets; i++) ins (best, [stops : far]);
best[1][0] = 0;
for (i = 1; i < sets; i += 2)
  for (j = 0; j < stops; j++) {
    if (best[i][j] == far) continue;
    for (k = 0; k < stops; k++)
      if (((i >> k) & 1) == 0 && best[i][j] + between[j][k] < best[i | (1 << k)][k])
        best[i | (1 << k)][k] = best[i][j] + between[j][k];
  }

var shortest = far;
for (j = 1; j < stops; j++)
  if (best[sets - 1][j] + between[j][0] < shortest) shortest = best[sets - 1][j] + between[j][0];
putln ("settled ", settled);
putln ("round trip ", shortest);
