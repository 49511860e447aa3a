// Parameters, hints, forward declarations and friends.
fun a (x = 1, y) {} // error: headers.d:2:8: error: parameters with default values must come last
fun b (x = 1, ...) {} // error: cannot have both default values and `...`
class c !pure {} // error: only a `fun` can have the hints
fiber d !jit {} // error: a fiber cannot have the hint `!jit`
fun e;
class e {} // error: disagree on whether it is a `fun`, a `class` or a `fiber`
fun f;
pub fun f {} // error: disagree on whether it is public
final class g;
class g {} // error: disagree on whether it is `final`
var v;
class h { friend v, nobody; } // error: the friend `v` is not a function or a class
// error: the friend `nobody` is not declared
