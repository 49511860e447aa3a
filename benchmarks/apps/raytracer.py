# A ray tracer with shadows and reflections: floating point on small, short-lived objects.
from __future__ import annotations

from dataclasses import dataclass
from math import sqrt

SIZE = 400


@dataclass
class Vector:
    x: float
    y: float
    z: float

    def plus(self, o: Vector) -> Vector:
        return Vector(self.x + o.x, self.y + o.y, self.z + o.z)

    def minus(self, o: Vector) -> Vector:
        return Vector(self.x - o.x, self.y - o.y, self.z - o.z)

    def scale(self, k: float) -> Vector:
        return Vector(self.x * k, self.y * k, self.z * k)

    def dot(self, o: Vector) -> float:
        return self.x * o.x + self.y * o.y + self.z * o.z

    def unit(self) -> Vector:
        return self.scale(1.0 / sqrt(self.dot(self)))


UP, SKY = Vector(0.0, 1.0, 0.0), Vector(0.2, 0.3, 0.5)
DARK, LIGHT = Vector(0.1, 0.1, 0.1), Vector(0.9, 0.9, 0.9)


@dataclass
class Ray:
    origin: Vector
    direction: Vector


@dataclass
class Hit:
    shape: Sphere | Checkerboard
    distance: float


@dataclass
class Sphere:
    center: Vector
    radius: float
    color: Vector
    shine: float

    def intersect(self, r: Ray) -> float:
        offset = self.center.minus(r.origin)
        along = offset.dot(r.direction)
        square = self.radius * self.radius - offset.dot(offset) + along * along
        return -1.0 if square < 0.0 else along - sqrt(square)

    def normal(self, point: Vector) -> Vector:
        return point.minus(self.center).unit()

    def color_at(self, point: Vector) -> Vector:
        return self.color


@dataclass
class Checkerboard:
    height: float
    shine: float

    def intersect(self, r: Ray) -> float:
        return -1.0 if r.direction.y > -0.001 else (self.height - r.origin.y) / r.direction.y

    def normal(self, point: Vector) -> Vector:
        return UP

    def color_at(self, point: Vector) -> Vector:
        return DARK if (int(point.x + 10000.0) + int(point.z + 10000.0)) % 2 == 0 else LIGHT


@dataclass
class Scene:
    shapes: list[Sphere | Checkerboard]
    lights: list[Vector]

    def nearest(self, r: Ray) -> Hit | None:
        best = None
        for shape in self.shapes:
            distance = shape.intersect(r)
            if distance > 0.0001 and (best is None or distance < best.distance):
                best = Hit(shape, distance)
        return best

    def trace(self, r: Ray, depth: int) -> Vector:
        found = self.nearest(r)
        if found is None:
            return SKY
        shape, point = found.shape, r.origin.plus(r.direction.scale(found.distance))
        normal, brightness = shape.normal(point), 0.1
        for light in self.lights:
            toward = light.minus(point).unit()
            facing = normal.dot(toward)
            if facing > 0.0 and self.nearest(Ray(point, toward)) is None:
                brightness += facing * 0.5
        color = shape.color_at(point).scale(brightness * (1.0 - shape.shine))
        if depth == 0:
            return color
        bounce = r.direction.minus(normal.scale(2.0 * normal.dot(r.direction)))
        return color.plus(self.trace(Ray(point, bounce), depth - 1).scale(shape.shine))


def make_scene() -> Scene:
    shapes: list[Sphere | Checkerboard] = [Checkerboard(-1.0, 0.25)]
    for i in range(12):
        center = Vector(i % 4 * 2.0 - 3.0, i % 3 * 0.5, 5.0 + i // 4 * 2.5)
        shapes.append(Sphere(center, 0.6 + i % 3 * 0.15, Vector(i / 12, 0.5, 1.0 - i / 12), 0.4))
    return Scene(shapes, [Vector(-6.0, 8.0, 0.0), Vector(5.0, 6.0, 2.0)])


def render(world: Scene) -> None:
    eye = Vector(0.0, 1.5, -1.0)
    red = green = blue = 0
    for row in range(SIZE):
        for column in range(SIZE):
            direction = Vector((column + 0.5) / SIZE - 0.5, 0.3 - (row + 0.5) / SIZE, 0.9).unit()
            color = world.trace(Ray(eye, direction), 4)
            red += int(color.x * 255.0)
            green += int(color.y * 255.0)
            blue += int(color.z * 255.0)
    print(red, green, blue)


render(make_scene())
