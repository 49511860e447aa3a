// Classes. A class is a function whose variables outlive its call, and `use` composes one class from others.

class shape (name: str) {
  fun area (): float; // Each shape defines its own.
  fun describe (): str { $"{name} of area {area ():%.2f}"; }
}

class circle (radius: float) {
  val name = "circle";
  use shape former name later area;
  fun area () { 3.14159265 * radius * radius; }
}

class rectangle (width: float, height: float) {
  val name = width == height ? "square" : "rectangle";
  use shape former name later area;
  fun area () { width * height; }
}

val shapes = [circle (1), rectangle (2, 3), rectangle (2, 2)];
for (val each of shapes) putln (each.describe ());
// expect: circle of area 3.14
// expect: rectangle of area 6.00
// expect: square of area 4.00

putln (isa (shapes[0], shape), " ", isa (shapes[0], rectangle)); // expect: 1 0

val boxes = filter (fun (s) { isa (s, rectangle); }, shapes);
putln (fold (fun (sum, s) { sum + s.area (); }, boxes, 0)); // expect: 10
