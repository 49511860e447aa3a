// No word is reserved: a program's own `while` and `of` keep their meaning.
fun while (x) { put (x); fun (y) { put (y); }; }
var of = 1;
while (of);
while (2) (3);
while (of < 3) { of++; }
for (val of of [of]) putln (of); // expect: 1233
