// Only public members of objects can be exposed.
obj o { priv var secret; val fixed = 1; }
var v;
expose o.secret; // error: expose_clauses.d:4:10: error: `secret` is private to `o`
expose o.missing; // error: `o` has no member `missing`
expose v.*; // error: `v` is not an `obj`
expose o.fixed;
fixed = 2; // error: cannot assign to `fixed`
