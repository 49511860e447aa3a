// The members of a module.
import "lib/generator";
var all = 0;
for (var n = 0; n < 20000000; n++) {
  all = (all + generator.below (100)) % generator.modulus;
  generator.draws %= 1000;
}
putln (all);
