// An unclosed block is reported at the end of the file, with the place where it opens.
fun broken { return this;
var later_one = 1;
// error: expected `}`, found the end of the input
// error: the block opens here
