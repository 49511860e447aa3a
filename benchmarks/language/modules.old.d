// `modules.d` in the spelling of Dino 0.97.
include "lib/generator";
var all = 0;
for (var n = 0; n < 20000000; n++) {
  all = (all + below (100)) % modulus;
  draws %= 1000;
}
putln (all);
