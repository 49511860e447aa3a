// Workers run closures over objects, keep the order of results, and pass exceptions back.
class point (x, y) { fun norm2 { x * x + y * y; } }
class negative (msg) { use error former msg; }
val offset = 1;
fun measure (p) { if (p.x < 0) throw negative ("x is " @ p.x); point (p.norm2 () + offset, 0); }
println (map (fun (p) { p.x; }, parallel.map (measure, [point (1, 2), point (3, 4), point (0, 0)])));
try { parallel.map (measure, [point (1, 2), point (-3, 4)]); } catch (negative) { putln (e.msg); }
// expect: [6, 26, 1]
// expect: x is -3
