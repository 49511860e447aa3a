// `micro/nbody.d` with annotations.
class body (x: float, y: float, z: float, vx: float, vy: float, vz: float, mass: float) {}

fun make_system (): vec[body] {
  var bodies = [body (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0)];
  for (var i = 1; i <= 4; i++) {
    val radius = 0.5 * i * i + 0.5, speed = math.sqrt (1.0 / radius);
    val side = i % 2 == 0 ? 1.0 : -1.0;
    ins (bodies, body (side * radius, 0.0, 0.02 * i, 0.0, side * speed, 0.01, 0.0001 * i));
  }
  return bodies;
}

fun energy (bodies: vec[body]): float {
  var total = 0.0;
  for (var i = 0; i < #bodies; i++) {
    val a = bodies[i];
    total += 0.5 * a.mass * (a.vx * a.vx + a.vy * a.vy + a.vz * a.vz);
    for (var j = i + 1; j < #bodies; j++) {
      val b = bodies[j], dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
      total -= a.mass * b.mass / math.sqrt (dx * dx + dy * dy + dz * dz);
    }
  }
  return total;
}

fun step (bodies: vec[body], dt: float) {
  val n = #bodies;
  var i, j, a, b, dx, dy, dz, d2, pull, on_a, on_b;
  for (i = 0; i < n; i++) {
    a = bodies[i];
    for (j = i + 1; j < n; j++) {
      b = bodies[j];
      dx = a.x - b.x; dy = a.y - b.y; dz = a.z - b.z;
      d2 = dx * dx + dy * dy + dz * dz;
      pull = dt / (d2 * math.sqrt (d2));
      on_a = b.mass * pull; on_b = a.mass * pull;
      a.vx -= dx * on_a; a.vy -= dy * on_a; a.vz -= dz * on_a;
      b.vx += dx * on_b; b.vy += dy * on_b; b.vz += dz * on_b;
    }
  }
  for (i = 0; i < n; i++) {
    a = bodies[i];
    a.x += dt * a.vx; a.y += dt * a.vy; a.z += dt * a.vz;
  }
}

val system = make_system ();
putf ("%.12f\n", energy (system));
for (var s = 0; s < 1000000; s++) step (system, 0.001);
putf ("%.12f\n", energy (system));
putf ("%.6f %.6f %.6f\n", system[1].x, system[1].y, system[1].z);
