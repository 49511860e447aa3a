// Constants, `errno`, and structs by value, by pointer and as `out`.
include "../library/included/raised";
%{
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
enum { BELOW = -2 };
#define GREETING "hé"
struct point { float x; short y; };
struct shape { struct point at; char name[4]; int sides[2]; unsigned flag : 1; const char *note; long secret; struct shape *self; };
static struct point flipped(struct point p) { return (struct point){p.y, p.x}; }
static void start(struct shape *s) { s->secret = 42; s->self = s; s->at.y++; s->note = "started"; }
static void spoil(struct shape *s) { s->secret = 0; }
static int is_in_place(struct shape *s) { return s->self == s; }
static long summary(const struct shape *s) { return s ? s->secret + s->sides[1] + s->flag + strnlen(s->name, 4) : -1; }
%}
extern val ENOENT: int, BELOW: int, M_PI: float, GREETING: vec, stdout: hide, errno: int;
extern class point "struct point" (x: float, y: int);
extern class shape "struct shape" (at: point, name: vec, sides: vec[int], flag: int, note: vec);
extern class status "struct stat" (st_size: int, st_mtime: int);
extern class date "struct tm" (tm_year: int, tm_yday: int);
extern flipped (point): point, start (var shape): nil, spoil (var shape): nil, is_in_place (var shape): int;
extern summary (shape): int, stat (vec, out status): int, gmtime (vec[int]): date, fputs (vec, hide): int;
extern WEXITSTATUS (int): int, getpid (): int;

fputs (GREETING, stdout);
putln (" ", BELOW, " ", M_PI == math.pi, " ", WEXITSTATUS (768)); // expect: hé -2 1 3
putln (inspect (flipped (point (1.5, 2))), isa (flipped (point ()), point)); // expect: point (x = 2, y = 1)1
path.write ("five", "12345");
val [outcome, found] = stat ("five");
putln (outcome, found.st_size, found.st_mtime == fmtime ("five"), " ", gmtime ([86400 * 400]).tm_yday); // expect: 051 35

// `errno` is that of this fiber's last call.
var has_run = false;
fiber other { getpid (); has_run = true; }
stat ("none");
other ();
wait (has_run);
try (open ("/", "w"));
putln (errno == ENOENT); // expect: 1
getpid ();
putln (errno); // expect: 0

// Undeclared fields, and the struct's address, last from call to call; a copy has its own.
val square = shape (point (0, 1), "four", [3, 4], 1);
start (square);
val copy = new square;
gc ();
putln (json.write (square), is_in_place (square));
// expect: {"at":{"x":0.0,"y":2},"name":"four","sides":[3,4],"flag":1,"note":"started"}1
spoil (square);
putln (summary (square), " ", summary (copy), " ", summary (nil)); // expect: 9 51 -1
putln (message (fun { flipped (point ("x")); })); // expect: the field `x` of `point` must be a number, not the string "x"
putln (raised (fun { flipped (square); }, fun { flipped (nil); }, fun { summary (shape (nil, "fives")); }, fun { start (final shape ()); }));
// expect: partype partype parvalue immutable

fun turn () !jit {
  var p = point (1, 2), sum = 0;
  for (var i = 0; i < 10000; i++) {
    p = flipped (p);
    sum += p.y + stat ("")[0];
  }
  sum;
}
putln (turn ()); // expect: 5000
