// A file is inserted once in each block, unless `include +` asks again.
var count = 0;
include "included/count";
include "included/../included/count";
put (count);
include + "included/count";
put (count);
{
  include "included/count";
}
putln (count); // expect: 123
include "included/outer";
putln (twice (count)); // expect: 6
