// Pauses: each frame makes short-lived objects and replaces part of a live set of about 50 MB.
// The worst frame, in seconds, goes to standard error.
val frames = 2000, population = 230000, replaced = 500, particles = 5000;
var seed = 1;

fun below (n) {
  seed = seed * 48271 % 2147483647;
  return seed % n;
}

class point (x, y) {}
class entity (name, position, trail) {}

fun spawn (id) { entity ("entity" @ id, point (below (1000), below (1000)), [id, id + 1]); }

fun frame (world, number) {
  val sparks = [];
  var sum = 0;
  for (var i = 0; i < particles; i++) {
    val origin = world[below (population)].position;
    ins (sparks, point (origin.x + i, origin.y - i));
  }
  for (i = 0; i < particles; i++) sum += sparks[i].x + sparks[i].y;
  for (i = 0; i < replaced; i++) {
    val at = below (population);
    sum += #world[at].name + world[at].trail[1];
    world[at] = spawn (number * replaced + i);
  }
  return sum;
}

val world = [];
var check = 0, worst = 0.0;
for (var id = 0; id < population; id++) ins (world, spawn (id));
for (var number = 0; number < frames; number++) {
  val start = sys.clock ();
  check = (check * 31 + frame (world, number)) % 1000000007;
  worst = math.max (worst, sys.clock () - start);
}
putln (check);
fputln (stderr, worst);
