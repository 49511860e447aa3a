// What Dino 0.97 runs, though its manual does not promise it.
fun nothing () {}
fun ignore (value) { "called"; }
fun consume (value) { value + 1; }
class box (content) {}
putln (ignore (nothing ()), " ", #[nothing (), 1], " ", try (box (nothing ()))); // expect: called 2 1
putln (try (consume (nothing ()), optype), try (box (nothing ()).content, accessop)); // expect: 00

// A returned slice is a slice to the operators that have no use for a vector.
fun tail (v) { v[1:]; }
fun doubled (m) { if (#m == 0) return 0; return m[:][:] * 2; }
println (tail ([1, 2, 3]) + 1, -tail ([1, 2]), .+ tail ([1, 2, 3]), tail ([1, 2, 3]) * tail ([4, 5, 6]) * 0.5);
// expect: [3, 4][-2]5[5, 9]
println (doubled ([[1], [2]]) + 1, doubled ([]) + 1, #tail ([1, 2, 3])); // expect: [[3], [5]]12

putln (try (return 10), try (return 1 / 0), try (if (1) return)); // expect: 101

// What `destroy` throws comes out of `gc ()`.
class fragile () { fun destroy { throw error ("broken"); } }
class unfinished () { fun destroy; }
fun make (class_of) { class_of (); 0; }
try { make (fragile); gc (); } catch (error) { putln (e.msg); } // expect: broken
make (unfinished);
putln (try (gc (), abstrcall)); // expect: 0
