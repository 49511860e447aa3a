// Parsing resumes after each broken statement.
putln (1, 2; // error: syntax.d:2:12: error: syntax error: expected `,` or `)`, found `;`
var class = 1; // error: syntax.d:3:5: error: syntax error: expected a name, found the keyword `class`
if (1 = 2) {} // error: `==` compares
fun f { 1 + ; } // error: syntax.d:5:13: error: syntax error: expected an expression
var price = 5 $; // error: stray character `$`
pmatch (1) { 2; } // error: expected `case` or `}`
extern g (int); // error: expected `:` and the result type
pub friend f; // error: expected `var`, `val`, `fun`, `fiber`, `class`, `obj` or `extern`
putln ("open);
// error: syntax.d:10:8: error: the closing " is missing from this line
{ // error: syntax.d:12:1: note: the block opens here
