// Vectors made by `@` may share their elements, and never show it.
var long_one = [300 : 'a'] @ "";
long_one @= "b";
val first = long_one;
long_one @= "cd";
val second = long_one;
long_one @= "ef";
long_one[#long_one - 1] = 'F';
del (long_one, #long_one - 3, 3);
ins (long_one, 'X');
del (second, 0, 299);
ins (second, 'Y', 0);
first[300] = 'B';
putln (subv (first, 299), " ", second, " ", subv (long_one, 299)); // expect: aB Yabcd abcX
