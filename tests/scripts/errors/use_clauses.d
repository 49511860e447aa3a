// The rules of `use`.
class base { var size; fun run {} }
var v;
final class sealed {}
class ahead;
class c1 { use v; } // error: cannot use `v`: it is not a class
class c2 { use sealed; } // error: cannot use `sealed`: it is `final`
class c3 { use ahead; } // error: cannot use `ahead`: so far it is only declared ahead
class c4 { use c4; } // error: cannot use `c4`: this is inside its own body
class c5 (size) { use base; } // error: this `use` brings in `size`, which is already declared
// error: add `former size`
class c6 { use base; fun run {} } // error: `run` is already declared here, through `use`
// error: use_clauses.d:12:16: note: and this `use` brings it in
class c7 { use base former size; } // error: `size` is listed as `former`, but is not declared before
class c8 { use base later run; } // error: `run` is listed as `later`, but is not declared after
class c9 (size) { use base former size, size; } // error: `size` is listed twice
class c10 (sise) { use base former sise; } // error: `base` does not declare `sise`
class c11 { use base later run; var run; } // error: a function cannot be replaced by a variable
class c12 { use base later run; priv fun run {} } // error: one is public and the other private
class c13 { use base.inner; } // error: `base` is not an `obj`
