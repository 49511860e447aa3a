// Functions keep the block instances that they were made in.
fun counter (step = 1) {
  var count = 0;
  fun { count += step; count; };
}
var a = counter (), b = counter (10);
putln (a (), a (), " ", b (), " ", a (), " ", a == b, a === b, a == a); // expect: 12 10 3 011

var made = [];
for (var i = 0; i < 3; i++) {
  var own = i;
  ins (made, fun { own @ i; }, -1);
}
putln (made[0] (), " ", made[2] ()); // expect: 03 23

fun outer (p) {
  fun middle (q) {
    { var r = 3; fun inner () { p += 1; p + q + r; } return inner; }
  }
  val f = middle (20);
  f ();
  [f (), p];
}
println (outer (100)); // expect: [125, 102]

fun visible (pub shown) { var hidden = 2; this; }
var instance = visible (1);
instance.shown += 4;
putln (instance.shown, try (instance.hidden + 0, accessop)); // expect: 50
