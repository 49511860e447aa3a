// Pauses: each frame makes short-lived objects and replaces part of a live set of about 50 MB.
// The worst frame, in seconds, goes to standard error.
const frames = 2000, population = 230000, replaced = 500, particles = 5000;
let seed = 1;

function below(n) {
  seed = seed * 48271 % 2147483647;
  return seed % n;
}

class Point {
  constructor(x, y) { this.x = x; this.y = y; }
}
class Entity {
  constructor(name, position, trail) { this.name = name; this.position = position; this.trail = trail; }
}

const spawn = (id) => new Entity("entity" + id, new Point(below(1000), below(1000)), [id, id + 1]);

function frame(world, number) {
  const sparks = [];
  let sum = 0;
  for (let i = 0; i < particles; i++) {
    const origin = world[below(population)].position;
    sparks.push(new Point(origin.x + i, origin.y - i));
  }
  for (let i = 0; i < particles; i++) sum += sparks[i].x + sparks[i].y;
  for (let i = 0; i < replaced; i++) {
    const at = below(population);
    sum += world[at].name.length + world[at].trail[1];
    world[at] = spawn(number * replaced + i);
  }
  return sum;
}

const world = [];
let check = 0, worst = 0;
for (let id = 0; id < population; id++) world.push(spawn(id));
for (let number = 0; number < frames; number++) {
  const start = performance.now();
  check = (check * 31 + frame(world, number)) % 1000000007;
  worst = Math.max(worst, (performance.now() - start) / 1000);
}
console.log(String(check));
console.error(String(worst));
