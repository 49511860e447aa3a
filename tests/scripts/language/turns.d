// A fiber's first turns last 700 loop rounds and tests, as in Dino 0.97.
var trail = "", finished = 0;
fiber mark (letter) {
  for (var i = 0; i < 1000; i++)
    if (i % 100 == 0) trail @= letter;
  finished++;
}
mark ('a');
mark ('b');
wait (finished == 2) putln (trail, " ", type (mark) == fiber); // expect: aaaabbbbaaabbbaaabbb 1
