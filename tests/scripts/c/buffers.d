// Bytes and packed numbers, `out` parameters, and results with a length.
include "../library/included/raised";
%{
#include <stdlib.h>
static long address(const void *data) { return (long)data; }
static void halve(float *values, int count) { for (int i = 0; i < count; i++) values[i] /= 2; }
static long total(const short *values, int count) { return count ? values[0] + total(values + 1, count - 1) : 0; }
static void negate(long *values, int count) { for (int i = 0; i < count; i++) values[i] = -values[i]; }
static void small(signed char *a, unsigned short *b, int *c, float *d) { *a = -1; *b = 65535; *c = -3; *d = 0.5; }
static const char *blob(int which, size_t *size) { *size = 3; return which ? "\xff\0a" : NULL; }
static const void *piece(int count) { return "ab\0d"; }
static int piece_size(int count) { return count - 1; }
static const char *latin(void) { return "caf\xe9"; }
static int sloppy(char *text) { return *text; }
%}
extern strlen (bytes): int, memset (var bytes, int, int): nil, strcat (var bytes, bytes): nil, address (bytes): int;
extern halve (var vec[float], int): nil, total (vec[int], int): int, negate (var vec[int], int): nil;
extern small (out int, out int, out int, out float): nil, frexp (float, out int): float, strtol (vec, out vec, int): int;
extern blob (int, out int): bytes[parameter 2], piece (int): bytes[piece_size], latin (): bytes, sloppy (vec): int;

// A `char *` ends in a zero, whatever the string's length and history.
var faults = 0;
for (val length of range (70)) {
  val made = text.repeat ("\xff", length), cut = text.repeat ("x", length + 5), long_one = text.repeat ("y", 300) @ "";
  del (cut, length, 5);
  val shared = long_one @ made, longer = shared @ "tail";
  faults += strlen (made) != length || strlen (cut) != length || strlen (shared) != 300 + length || last (longer) != 'l';
}
val large = [1 << 20 : 'a'];
putln (faults, address (large) == address (large), address (nil)); // expect: 010

val buffer = new "abcd", other = buffer @ "", widened = new "abcя";
widened[3] = 'd';
memset (buffer, 255, 2);
memset (widened, 'x', 1);
putln (binary.hex (buffer), " ", other, " ", widened); // expect: ffff6364 abcd xbcd
val floats = [1, 2.5], ints = [1, true];
halve (floats, 2);
negate (ints, 2);
println (floats, eltype (floats), ints, total ([1, -2, 4], 3), total ([], 0)); // expect: [0.5, 1.25]float[-1, -1]30
println (small (), frexp (0.1)[1], strtol ("12 kg", 10)); // expect: [nil, -1, 65535, -3, 0.5]-3[12, " kg"]
putln (binary.hex (blob (1)[0]), " ", blob (0)[0] == nil, " ", #piece (5), " ", latin ()); // expect: ff0061 1 4 café
putln (raised (fun { strlen ("€"); }, fun { memset ("literal", 0, 1); }, fun { total ([0.5], 1); }, fun { piece (0); }, fun { frexp (1, 2); }));
// expect: partype immutable partype invresult parnumber

// A loop sees what C has written.
fun fill () !jit {
  val cell = [1 : 7];
  var sum = 0;
  for (var i = 0; i < 30001; i++) {
    negate (cell, 1);
    sum += cell[0];
  }
  sum;
}
putln (fill ()); // expect: -7

// Neither direction loses data in silence.
extern strcpy (vec, vec): nil, getenv (vec): vec, setenv (vec, bytes, int): int;
putln (sloppy ("a"), " ", text.ends_with (message (fun { strcpy ("......", "lost"); }), "declare it `var bytes`")); // expect: 97 1
setenv ("LATIN", "caf\xe9", 1);
putln (raised (fun { getenv ("LATIN"); })); // expect: invencoding
