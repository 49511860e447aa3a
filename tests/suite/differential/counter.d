// The module that the generated programs import.
var last = 0;
pub fun next (step) {
  last = last * 3 + step & 1023;
  last;
}
