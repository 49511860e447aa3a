// Extern variables are read and assigned from both sides; only the C code's own symbols are found.
extern level, label, spare, count (), absent, absent_function (), time (), small;
try { count (); } catch (sys.noextern) { putln ("not loaded yet"); } // expect: not loaded yet
%<
val_t level, label, spare;
int small;
static long step(long n) { return n + 1; }
%>
%{
#include "d_api.h"
/* The C library has an `atoi` too. */
__attribute__((noinline)) int atoi(const char *text) { return 0; }
val_t count(int n, val_t *args) { return level = dino_int(step(dino_to_int(level)) + atoi("5")); }
%}
try { putln (spare); } catch (accessop) { putln (e.msg); } // expect: `spare` has no value yet
level = 40;
count ();
level++;
putln (level); // expect: 42

fun run () !jit { for (var i = 0; i < 1000; i++) { level += 2; count (); } level; }
putln (run ()); // expect: 3042
label = ["kept" @ 1];
gc ();
putln (label[0]); // expect: kept1

obj c { extern level, count (); }
c.level = 5;
putln (c.count (), " ", c.level, " ", level); // expect: 6 6 6

fun missing (use_it) { try { use_it (); } catch (sys.noextern) { put ("+"); } }
missing (fun () { putln (absent); });
missing (fun () { absent = 1; });
missing (absent_function);
missing (time);
missing (fun () { small = 1; });
missing (fun () { extern label (); label (); });
missing (fun () { extern count; count = 1; });
putln (); // expect: +++++++
