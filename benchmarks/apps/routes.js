// Shortest routes on a road map with a binary heap, then a round trip by dynamic programming.
// The state is in top-level variables.
const side = 220;
const stops = 15;
const towns = side * side, far = 1000000000, roads = [], heap = [];
let seed = 7, distance, settled = 0;

function below(n) {
  seed = seed * 48271 % 2147483647;
  return seed % n;
}

function connect(a, b, length) {
  roads[a].push({ to: b, length });
  roads[b].push({ to: a, length });
}

function push(item) {
  let at = heap.length;
  heap.push(item);
  for (; at > 0 && heap[(at - 1) >> 1][0] > item[0]; at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
  heap[at] = item;
}

function pop() {
  const top = heap[0], item = heap.pop();
  if (heap.length === 0) return top;
  let at = 0;
  for (let child = 1; child < heap.length; child = 2 * at + 1) {
    if (child + 1 < heap.length && heap[child + 1][0] < heap[child][0]) child++;
    if (heap[child][0] >= item[0]) break;
    heap[at] = heap[child];
    at = child;
  }
  heap[at] = item;
  return top;
}

function explore(start) {
  distance = new Array(towns).fill(far);
  distance[start] = 0;
  push([0, start]);
  while (heap.length > 0) {
    const [soFar, town] = pop();
    if (soFar > distance[town]) continue;
    settled++;
    for (const r of roads[town]) {
      if (soFar + r.length < distance[r.to]) {
        distance[r.to] = soFar + r.length;
        push([distance[r.to], r.to]);
      }
    }
  }
}

for (let i = 0; i < towns; i++) roads.push([]);
for (let i = 0; i < towns; i++) {
  if (i % side + 1 < side) connect(i, i + 1, 10 + below(90));
  if (i + side < towns) connect(i, i + side, 10 + below(90));
  if (below(200) === 0) connect(i, below(towns), 500 + below(2000));
}

const places = Array.from({ length: stops }, () => below(towns)), between = [];
for (const place of places) {
  explore(place);
  between.push(places.map((other) => distance[other]));
}

// best[visited][last]: the shortest way from stop 0 through the set `visited`, ending at `last`.
const sets = 1 << stops, best = [];
for (let i = 0; i < sets; i++) best.push(new Array(stops).fill(far));
best[1][0] = 0;
for (let i = 1; i < sets; i += 2) {
  for (let j = 0; j < stops; j++) {
    if (best[i][j] === far) continue;
    for (let k = 0; k < stops; k++)
      if (((i >> k) & 1) === 0 && best[i][j] + between[j][k] < best[i | (1 << k)][k])
        best[i | (1 << k)][k] = best[i][j] + between[j][k];
  }
}

let shortest = far;
for (let j = 1; j < stops; j++) shortest = Math.min(shortest, best[sets - 1][j] + between[j][0]);
console.log(`settled ${settled}`);
console.log(`round trip ${shortest}`);
