// A random number generator, for `modules.d` to import and `modules.old.d` to include.
pub val modulus = 1000003;
var seed = 1;
pub var draws = 0;
pub fun below (n) {
  seed = (seed * 1021 + 12347) % modulus;
  draws++;
  seed % n;
}
