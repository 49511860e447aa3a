// C code raises, catches and passes on exceptions, and the first one wins.
%{
#include <string.h>
val_t fail(int count, val_t *args) { return dino_raise(dino_to_string(args[0]), "code %d", 7); }
val_t twice(int count, val_t *args) {
    long number = dino_to_int(args[0]);
    dino_at(args[0], 0);
    return dino_int(2 * number);
}
val_t at(int count, val_t *args) { return dino_get(args[0], args[1]); }
val_t put_at(int count, val_t *args) { dino_set(args[0], args[1], args[2]); return dino_nil(); }
val_t field(int count, val_t *args) { return dino_field(args[0], dino_to_string(args[1])); }
val_t throw_new(int count, val_t *args) { return dino_throw(dino_call(args[0], 1, &args[1])); }
val_t attempt(int count, val_t *args) {
    val_t result = dino_call(args[0], 0, NULL);
    return dino_failed() ? dino_catch() : result;
}
val_t garbage(int count, val_t *args) { val_t v; memset(&v, 0x55, sizeof v); return v; }
val_t nothing(int count, val_t *args) { val_t v = {0}; return v; }
%}
extern fail (), twice (), at (), put_at (), field (), throw_new (), attempt (), garbage (), nothing ();

try { fail ("sys.enoent"); } catch (sys.enoent) { putln (e.msg); } // expect: code 7
try { fail ("parvalue"); } catch (parvalue) { putln ("parvalue"); } // expect: parvalue
try { fail ("io.parvalue"); } catch (sys.invextern) { putln (e.msg); }
// expect: code 7 (there is no exception class `io.parvalue`)
try { twice ("x"); } catch (partype) { putln ("partype"); } // expect: partype
try { twice (); } catch (partype) { putln ("none"); } // expect: none
try { twice (1); } catch (indexop) { putln ("indexop"); } // expect: indexop
try { at ([1], 1); } catch (indexvalue) { putln ("indexvalue"); } // expect: indexvalue
try { at (tab [], 1); } catch (keyvalue) { putln ("keyvalue"); } // expect: keyvalue
try { put_at ("abc", 0, 'x'); } catch (immutable) { putln ("immutable"); } // expect: immutable
class safe () { priv var secret = 1; }
try { field (safe (), "secret"); } catch (accessop) { putln ("private"); } // expect: private

class trouble (reason) { use except; }
try { throw_new (trouble, "mine"); } catch (trouble) { putln (e.reason); } // expect: mine
try { throw_new (fun (x) { x; }, 5); } catch (optype) { putln ("optype"); } // expect: optype
putln (attempt (fun () { throw trouble ("caught in C"); }).reason); // expect: caught in C
putln (attempt (fun () { 3; }), attempt (fun () {}) == nil, isa (attempt (4), callop)); // expect: 311
try { garbage (); } catch (invresult) { putln ("invresult"); } // expect: invresult
nothing ();
try { putln (nothing ()); } catch (partype) { putln ("no result"); } // expect: no result
fail ("opvalue"); // error: exceptions.d:44:6: run time error - opvalue: code 7
