// A table whose keys are close ints keeps them, and their order, as they move on or come and go at its ends.
val window = tab [];
var wrong = 0;
for (var i = 0; i < 20000; i++) {
  window[2 * i] = i;
  del (window, 2 * i - 100);
  wrong += (2 * i - 100) in window || (2 * i - 1) in window || i >= 49 && window[2 * i - 98] != i - 49;
}
putln (wrong, " ", #window, " ", keys (window)[0]); // expect: 0 50 39900

val middle = tab [];
for (var i = 0; i < 1000; i++) middle[i * 7 % 1000] = i;
for (var i = 1; i <= 3000; i++) {
  val far = i % 2 ? 1000 + 3 * i : -3 * i;
  middle[far] = i;
  wrong += middle[far] != i || middle[7] != 1;
  del (middle, far);
}
putln (wrong, " ", #middle, " ", keys (middle)[1]); // expect: 0 1000 7

// `true` is the key 1, and neither a character nor a float with its number is.
putln (middle[true], " ", char (1) in middle, 1.0 in middle, "1" in middle); // expect: 143 000

// A loop sees the keys that are added under it, however the table is rebuilt.
val growing = tab [];
for (var i = 20; i > 0; i--) growing[i] = 0;
var rounds = 0;
for (var key in growing) {
  rounds++;
  del (growing, key);
  if (key < 3000) growing[key + 20] = 0;
}
putln (rounds, " ", #growing); // expect: 3019 0
