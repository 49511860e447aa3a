// Typed externs call ordinary C functions through their prototypes.
%{
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
static float third(float x) { return x / 3; }
static unsigned char low(unsigned char byte) { return byte; }
static char last(const char *text) { return text[strlen(text) - 1]; }
static int minus_one(void) { return -1; }
static long eight(char a, short b, int c, long d, float e, double f, const char *g, void *h) {
    return a + b + c + d + e + f + strlen(g) + !h;
}
static void shout(const char *text) { *(char *)text = 'X'; }
int undefined_anywhere(int);
%}
extern hypot (float, float): float, third (float): float, low (int): int, abs (int): int;
extern getenv (vec): vec, strstr (vec, vec): vec, strlen (vec): int, printf (vec, int, float, vec): nil;
extern malloc (int): hide, free (hide): nil, strcpy (hide, vec): vec, fopen (vec, vec): hide;
extern toupper (char): char, isdigit (char): int, last (vec): char, minus_one (): char;
extern eight (char, int, int, int, float, float, vec, hide): int, undefined_anywhere (int): int;
extern shout (vec): nil;

putln (hypot (3.0, 4), " ", hypot (5l, 12), " ", third (1.5), " ", low (257), " ", abs ('a')); // expect: 5 13 0.5 1 97
putln (getenv ("DINO_NO_SUCH_VARIABLE") == nil, " ", strstr ("один два", "дв"), " ", strlen ("é")); // expect: 1 два 2
printf ("%ld %.1f %s\n", 1 << 40, 2, "three"); // expect: 1099511627776 2.0 three
val memory = malloc (8);
putln (strcpy (memory, "copied"), " ", free (memory) == nil, " ", fopen ("no/such", "r") == nil); // expect: copied 1 1
putln (toupper ('q'), isdigit ('7') != 0, " ", int (last ("é"))); // expect: Q1 169
putln (eight ('\1', 2, 3, 4, 5, 6, "1234567", nil)); // expect: 29
putln (map (abs, [-1, -2])[1]); // expect: 2

// C gets a whole copy of a string of any length, wherever its first character beyond ASCII is.
var faults = 0;
for (var length = 0; length < 1100; length += length < 40 || length > 1000 ? 1 : 60) {
  val text = new "";
  for (var n = 0; n < length; n++) ins (text, char ('a' + n % 26));
  shout (text);
  faults += strstr (text, "") != text || length > 0 && text[0] != 'a';
  for (n = 0; n < length; n += length < 40 ? 1 : 341) {
    val accented = new text;
    accented[n] = 'é';
    faults += strlen (accented) != length + 1;
  }
}
putln (faults); // expect: 0

try { hypot ("3", 4); } catch (partype) { put ("a"); }
try { abs (1.5); } catch (partype) { put ("b"); }
try { abs (100000000000000000000l); } catch (partype) { put ("c"); }
try { strlen (nil); } catch (partype) { put ("d"); }
try { strlen ([1]); } catch (partype) { put ("e"); }
try { free (8); } catch (partype) { put ("f"); }
try { toupper (97); } catch (partype) { put ("g"); }
try { hypot (1); } catch (parnumber) { put ("h"); }
try { minus_one (); } catch (invresult) { put ("i"); }
try { undefined_anywhere (1); } catch (sys.noextern) { put ("j"); }
putln (); // expect: abcdefghij

fun run (items) !jit {
  var sum = 0;
  for (var i = 0; i < 30000; i++)
    try { sum += hypot (items[i % 3], 0) + #strstr ("abc", "b"); } catch (partype) { sum++; }
  sum;
}
putln (run ([1, 0.5, nil])); // expect: 65000
