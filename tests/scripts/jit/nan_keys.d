// All NaNs are one key, whatever sign or payload the code that computed them gave them.
fun probe (t, x, y) {
  t[x / y] = 1;
  t[-(x / y)] = 2;
  t[(x / y) * -1.0] = 3;
  t[-(x / y) * (x / y)] = 4;
  sputf ("%d %d %d", #t, t[0.0 - x / y], #del (t, -(x / y)));
}
var zero = 0.0;
putln (probe (tab [], zero, zero)); // expect: 1 4 0
putln (probe (tab ([20 : 0]), zero, zero)); // expect: 21 4 20
