// `find`, `starts_with` and `ends_with` have instructions of their own. They agree with plain loops.
fun index_of (string, character) {
  for (val index, found of string) if (found == character) return index;
  -1;
}
val sample = "the quick\0brown fox jumps over";
var wrong = 0;
for (var round = 0; round < 3; round++)
  for (var length = 0; length <= #sample; length++) {
    val string = subv (sample, 0, length);
    for (val character of sample @ "z€\xff") {
      wrong += text.find (string, character) != index_of (string, character);
      wrong += text.find (string, "" @ character) != index_of (string, character);
    }
    for (var start = 0; start <= #sample; start++)
      for (val size of [0, 1, 3, 9, 17]) {
        val part = subv (sample, start, size), fits = #part <= length;
        wrong += text.starts_with (string, part) != (fits && subv (string, 0, #part) == part);
        wrong += text.ends_with (string, part) != (fits && subv (string, length - #part) == part);
      }
  }
putln (wrong, " ", text.find ("banana", "na"), " ", text.find ("ab", "")); // expect: 0 2 0
