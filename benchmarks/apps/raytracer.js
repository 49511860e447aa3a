// A ray tracer with shadows and reflections: floating point on small, short-lived objects.
const size = 400;

class Vector {
  constructor(x, y, z) { this.x = x; this.y = y; this.z = z; }
  plus(o) { return new Vector(this.x + o.x, this.y + o.y, this.z + o.z); }
  minus(o) { return new Vector(this.x - o.x, this.y - o.y, this.z - o.z); }
  scale(k) { return new Vector(this.x * k, this.y * k, this.z * k); }
  dot(o) { return this.x * o.x + this.y * o.y + this.z * o.z; }
  unit() { return this.scale(1 / Math.sqrt(this.dot(this))); }
}

class Sphere {
  constructor(center, radius, color, shine) {
    this.center = center;
    this.radius = radius;
    this.color = color;
    this.shine = shine;
  }
  intersect(r) {
    const offset = this.center.minus(r.origin), along = offset.dot(r.direction);
    const square = this.radius * this.radius - offset.dot(offset) + along * along;
    return square < 0 ? -1 : along - Math.sqrt(square);
  }
  normal(point) { return point.minus(this.center).unit(); }
  colorAt(point) { return this.color; }
}

class Checkerboard {
  constructor(height, shine) {
    this.height = height;
    this.shine = shine;
    this.up = new Vector(0, 1, 0);
    this.dark = new Vector(0.1, 0.1, 0.1);
    this.light = new Vector(0.9, 0.9, 0.9);
  }
  intersect(r) { return r.direction.y > -0.001 ? -1 : (this.height - r.origin.y) / r.direction.y; }
  normal(point) { return this.up; }
  colorAt(point) {
    return (Math.trunc(point.x + 10000) + Math.trunc(point.z + 10000)) % 2 === 0 ? this.dark : this.light;
  }
}

class Scene {
  constructor(shapes, lights) {
    this.shapes = shapes;
    this.lights = lights;
    this.sky = new Vector(0.2, 0.3, 0.5);
  }

  nearest(r) {
    let best = null;
    for (const shape of this.shapes) {
      const distance = shape.intersect(r);
      if (distance > 0.0001 && (best === null || distance < best.distance)) best = { shape, distance };
    }
    return best;
  }

  trace(r, depth) {
    const found = this.nearest(r);
    if (found === null) return this.sky;
    const shape = found.shape, point = r.origin.plus(r.direction.scale(found.distance));
    const normal = shape.normal(point);
    let brightness = 0.1;
    for (const light of this.lights) {
      const toward = light.minus(point).unit(), facing = normal.dot(toward);
      if (facing > 0 && this.nearest({ origin: point, direction: toward }) === null) brightness += facing * 0.5;
    }
    const color = shape.colorAt(point).scale(brightness * (1 - shape.shine));
    if (depth === 0) return color;
    const bounce = r.direction.minus(normal.scale(2 * normal.dot(r.direction)));
    return color.plus(this.trace({ origin: point, direction: bounce }, depth - 1).scale(shape.shine));
  }
}

function makeScene() {
  const shapes = [new Checkerboard(-1, 0.25)];
  for (let i = 0; i < 12; i++) {
    const center = new Vector(i % 4 * 2 - 3, i % 3 * 0.5, 5 + Math.floor(i / 4) * 2.5);
    shapes.push(new Sphere(center, 0.6 + i % 3 * 0.15, new Vector(i / 12, 0.5, 1 - i / 12), 0.4));
  }
  return new Scene(shapes, [new Vector(-6, 8, 0), new Vector(5, 6, 2)]);
}

function render(world) {
  const eye = new Vector(0, 1.5, -1);
  let red = 0, green = 0, blue = 0;
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < size; column++) {
      const direction = new Vector((column + 0.5) / size - 0.5, 0.3 - (row + 0.5) / size, 0.9).unit();
      const color = world.trace({ origin: eye, direction }, 4);
      red += Math.trunc(color.x * 255);
      green += Math.trunc(color.y * 255);
      blue += Math.trunc(color.z * 255);
    }
  }
  console.log(`${red} ${green} ${blue}`);
}

render(makeScene());
