// Draws the Mandelbrot set. Give it more rounds, and watch the JIT take over:
//   dino -s -p examples/mandelbrot.d 1000000

val rounds = #argv > 0 ? int (argv[0]) : 100;
val shades = " .:-=+*%";

// How many rounds the point takes to escape.
fun escape_time (cx: float, cy: float): int {
  var x = 0.0, y = 0.0, round = 0;
  while (round < rounds && x * x + y * y <= 4.0) {
    [x, y] = [x * x - y * y + cx, 2.0 * x * y + cy];
    round++;
  }
  round;
}

for (var row = -6; row <= 6; row++) {
  for (var column = -32; column <= 10; column++) {
    val time = escape_time (column / 16.0, row / 6.0);
    put (time == rounds ? '#' : shades[math.min (time / 2, #shades - 1)]);
  }
  putln ("|");
}

// expect:      .................::::::-=*%#::::......|
// expect:    ...............::::::::-=%%#%%-:::::....|
// expect:   .............::::::-*%+=%%%%#%%%%=--%::..|
// expect:   .........::::::::--=*%##############=-::.|
// expect:  ...:::::::-%+=++===+%#################%-::|
// expect:  ::::::::-==%#######%##################-:::|
// expect: #####################################+--:::|
// expect:  ::::::::-==%#######%##################-:::|
// expect:  ...:::::::-%+=++===+%#################%-::|
// expect:   .........::::::::--=*%##############=-::.|
// expect:   .............::::::-*%+=%%%%#%%%%=--%::..|
// expect:    ...............::::::::-=%%#%%-:::::....|
// expect:      .................::::::-=*%#::::......|
