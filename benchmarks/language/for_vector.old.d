// `for_vector.d` in the spelling of Dino 0.97.
fun total (numbers) {
  var sum = 0;
  for (var i = 0; i < #numbers; i++) sum = sum * 3 + numbers[i] & 0xffff;
  sum;
}
val numbers = [];
for (var i = 0; i < 1000; i++) ins (numbers, i * i % 97);
var all = 0;
for (var round = 0; round < 100000; round++) all += total (numbers);
putln (all);
