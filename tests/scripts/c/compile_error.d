// The compiler's errors point into this file, and each fragment that is reached raises.
try {
  %{ static int fine (void) { return 1; } %}
} catch (sys.compile) { putln ("first"); } // expect: first
%{
static int broken (void) { return undeclared_name; }
%}
// error: compile_error.d:5:1: run time error - compile: the C code does not compile
// error: compile_error.d:6:35: error:
