val x = 1;
putln ($"{x:.2f}"); // error: interpolation.d:2:12: error: syntax error: expected `:%` and a format
putln ($"a } b"); // error: interpolation.d:3:12: error: a brace in this string is written twice
putln ($"{x:%d %d}"); // error: interpolation.d:4:13: error: a format here has one conversion
putln ($"{}"); // error: interpolation.d:5:11: error: syntax error: expected an expression, found `}`
putln ($"{x"); // error: interpolation.d:6:8: error: a closing " or } is missing from this line
