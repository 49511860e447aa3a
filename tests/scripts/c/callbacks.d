// Arguments, kept values and extern variables survive the collections that callbacks make.
%{
val_t last;
static dino_ref_t handler;

val_t transform(int count, val_t *args) {
    dino_ref_t results = dino_keep(dino_vector(NULL, 0));
    for (size_t i = 0; i < dino_length(args[1]) && !dino_failed(); i++) {
        val_t item = dino_at(args[1], i);
        last = dino_call(args[0], 1, &item);
        dino_push(dino_kept(results), last);
    }
    val_t all = dino_kept(results);
    dino_release(results);
    return all;
}
val_t listen(int count, val_t *args) {
    dino_release(handler);
    handler = dino_keep(args[0]);
    last = dino_string("listening");
    return dino_nil();
}
val_t fire(int count, val_t *args) { return dino_call(dino_kept(handler), count, args); }
%}
extern transform (), listen (), fire (), last;

fun greeter (word) { fun (name) { word @ ", " @ name; }; }
listen (greeter ("hel" @ "lo"));
gc ();
putln (last); // expect: listening
putln (fire ("world")); // expect: hello, world

println (transform (fun (s) { gc (); s @ "!"; }, ["a" @ 1, "b" @ 2])); // expect: ["a1!", "b2!"]
println (transform (fun (row) { transform (fun (x) { gc (); [x]; }, row); }, [[1], [2, 3]])); // expect: [[[1]], [[2], [3]]]
println (transform (toupper, ["x"]), last); // expect: ["X"]"X"
try { transform (fun (x) { 6 / x; }, [3, 0, 1]); } catch (sys.sigfpe) { putln ("passed through C"); }
// expect: passed through C

// A loop that is hot sees what its callback does to a variable and to a vector.
var total = 0;
val seen = [];
listen (fun (i) { total += i; ins (seen, [i]); });
fun run () !jit { var sum = 0; for (var i = 0; i < 3000; i++) { fire (i); sum += total - seen[i][0]; } sum; }
putln (run ()); // expect: 4495501000

fun deep (n) { n == 0 ? 0 : 1 + deep (n - 1); }
listen (deep);
putln (fire (100000)); // expect: 100000
listen (fun (n) { n == 0 ? 0 : 1 + fire (n - 1); });
putln (fire (200)); // expect: 200
listen (fun () { exit (3); });
fire (); // exit: 3
putln ("not reached");
