// A `throw` whose clause is known is a jump, and its exception is not made.
// absent: slow.throw
// removes: allocate_instance
class odd (value) { use except; }
var sum = 0;
for (var i = 0; i < 20000; i++)
  try {
    if (i % 2) throw odd (2);
  } catch (eof) {
    sum = 0;
  } catch (odd) {
    sum += e.value;
  }
putln (sum); // expect: 20000
