// `for … of` tests for an element, and needs no other check of its bounds.
// removes: check_bounds
// leaves loops: poll else
var sum = 0;
for (val element of [20000 : 2]) sum += element;
putln (sum); // expect: 40000
