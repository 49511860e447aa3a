// Its own includes are looked up beside it.
include "count";
fun twice (n) { 2 * n; }
