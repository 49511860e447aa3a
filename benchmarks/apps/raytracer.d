// A ray tracer with shadows and reflections: floating point on small, short-lived objects.
val size = 400;

class vector (x, y, z) {
  fun plus (o) { vector (x + o.x, y + o.y, z + o.z); }
  fun minus (o) { vector (x - o.x, y - o.y, z - o.z); }
  fun scale (k) { vector (x * k, y * k, z * k); }
  fun dot (o) { x * o.x + y * o.y + z * o.z; }
  fun unit () { scale (1.0 / math.sqrt (x * x + y * y + z * z)); }
}

class ray (origin, direction) {}
class hit (shape, distance) {}

class sphere (center, radius, color, shine) {
  fun intersect (r) {
    val offset = center.minus (r.origin), along = offset.dot (r.direction);
    val square = radius * radius - offset.dot (offset) + along * along;
    return square < 0.0 ? -1.0 : along - math.sqrt (square);
  }
  fun normal (point) { point.minus (center).unit (); }
  fun color_at (point) { color; }
}

class checkerboard (height, shine) {
  val up = vector (0.0, 1.0, 0.0), dark = vector (0.1, 0.1, 0.1), light = vector (0.9, 0.9, 0.9);
  fun intersect (r) { r.direction.y > -0.001 ? -1.0 : (height - r.origin.y) / r.direction.y; }
  fun normal (point) { up; }
  fun color_at (point) { (int (point.x + 10000.0) + int (point.z + 10000.0)) % 2 == 0 ? dark : light; }
}

class scene (shapes, lights) {
  val sky = vector (0.2, 0.3, 0.5);

  fun nearest (r) {
    var best = nil;
    for (var i = 0; i < #shapes; i++) {
      val distance = shapes[i].intersect (r);
      if (distance > 0.0001 && (best == nil || distance < best.distance)) best = hit (shapes[i], distance);
    }
    return best;
  }

  fun trace (r, depth) {
    val found = nearest (r);
    if (found == nil) return sky;
    val shape = found.shape, point = r.origin.plus (r.direction.scale (found.distance));
    val normal = shape.normal (point);
    var brightness = 0.1;
    for (var i = 0; i < #lights; i++) {
      val toward = lights[i].minus (point).unit (), facing = normal.dot (toward);
      if (facing > 0.0 && nearest (ray (point, toward)) == nil) brightness += facing * 0.5;
    }
    val color = shape.color_at (point).scale (brightness * (1.0 - shape.shine));
    if (depth == 0) return color;
    val bounce = r.direction.minus (normal.scale (2.0 * normal.dot (r.direction)));
    return color.plus (trace (ray (point, bounce), depth - 1).scale (shape.shine));
  }
}

fun make_scene () {
  val shapes = [checkerboard (-1.0, 0.25)];
  for (var i = 0; i < 12; i++) {
    val center = vector (i % 4 * 2.0 - 3.0, i % 3 * 0.5, 5.0 + i / 4 * 2.5);
    ins (shapes, sphere (center, 0.6 + i % 3 * 0.15, vector (i / 12.0, 0.5, 1.0 - i / 12.0), 0.4));
  }
  return scene (shapes, [vector (-6.0, 8.0, 0.0), vector (5.0, 6.0, 2.0)]);
}

fun render (world) {
  val eye = vector (0.0, 1.5, -1.0);
  var red = 0, green = 0, blue = 0;
  for (var row = 0; row < size; row++)
    for (var column = 0; column < size; column++) {
      val direction = vector ((column + 0.5) / size - 0.5, 0.3 - (row + 0.5) / size, 0.9).unit ();
      val color = world.trace (ray (eye, direction), 4);
      red += int (color.x * 255.0);
      green += int (color.y * 255.0);
      blue += int (color.z * 255.0);
    }
  putln (red, " ", green, " ", blue);
}

render (make_scene ());
