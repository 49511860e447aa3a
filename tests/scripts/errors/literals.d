// Malformed literals, hints and versions.
9223372036854775808; // error: literals.d:2:1: error: this number is too large for an int
1e999; // error: too large for a float
1e-999; // error: too small for a float
09; // error: is octal
0x1.5; // error: a float must be written in decimal
0x; // error: must be followed by hexadecimal digits
1e+; // error: the exponent has no digits
1.5l; // error: cannot have the suffix
'ab'; // error: holds exactly one character
"a\x4"; // error: literals.d:11:3: error: bad escape
fun f !fast {} // error: unknown hint `fast`
require 9.5; // error: requires language version 9.5; this is 0.5
// error: a comment has no closing
/*
