// Parses generated programs in a C-like language, and writes the seconds that each `parse` takes to standard error.
// Usage: dino c_like.d [right]
// With `right`, the lists of the grammar are right-recursive.
expose yaep.*;

val right = #argv > 0;

fun list (name, element) {
  val more = right ? element @ " " @ name @ " # cons (0 1)" : name @ " " @ element @ " # cons (1 0)";
  return name @ " : # - | " @ more @ ";";
}

val words = ["ID", "NUM", "STR", "INT", "CHAR", "VOID", "IF", "ELSE", "WHILE", "FOR", "RETURN",
             "OR", "AND", "EQ", "NE", "SHL", "INC", "ARROW", "ADDTO"];
val codes = tab [];
var grammar = "TERM";
for (var i = 0; i < #words; i++) {
  codes[words[i]] = 256 + i;
  grammar @= " " @ words[i] @ " = " @ (256 + i);
}
grammar @= ";" @ list ("unit", "definition") @ list ("items", "item")
  @ "definition : declaration # 0 | kind declarator block # function (0 1 2);"
  @ "declaration : kind inits ';' # declare (0 1);"
  @ "kind : INT # 0 | CHAR # 0 | VOID # 0;"
  @ "inits : init # 0 | inits ',' init # cons (2 0);"
  @ "init : declarator # 0 | declarator '=' assign # init (0 2);"
  @ "declarator : direct # 0 | '*' declarator # pointer (1);"
  @ "direct : ID # 0 | direct '[' NUM ']' # array (0 2) | direct '(' params ')' # params (0 2);"
  @ "params : kind declarator # param (0 1 -) | params ',' kind declarator # param (2 3 0);"
  @ "block : '{' items '}' # block (1);"
  @ "item : declaration # 0 | stmt # 0;"
  @ "stmt : block # 0 | expr ';' # 0 | RETURN expr ';' # return (1) | error ';' # 0"
  @ "  | IF '(' expr ')' stmt # if (2 4 -) | IF '(' expr ')' stmt ELSE stmt # if (2 4 6)"
  @ "  | WHILE '(' expr ')' stmt # while (2 4) | FOR '(' expr ';' expr ';' expr ')' stmt # for (2 4 6 8);"
  @ "expr : assign # 0 | expr ',' assign # comma (0 2);"
  @ "assign : choice # 0 | unary '=' assign # set (0 2) | unary ADDTO assign # add_to (0 2);"
  @ "choice : or # 0 | or '?' expr ':' choice # choice (0 2 4);"
  @ "or : and # 0 | or OR and # or (0 2);"
  @ "and : bits # 0 | and AND bits # and (0 2);"
  @ "bits : equal # 0 | bits '&' equal # mask (0 2);"
  @ "equal : order # 0 | equal EQ order # eq (0 2) | equal NE order # ne (0 2);"
  @ "order : shift # 0 | order '<' shift # lt (0 2) | order '>' shift # gt (0 2);"
  @ "shift : sum # 0 | shift SHL sum # shl (0 2);"
  @ "sum : term # 0 | sum '+' term # add (0 2) | sum '-' term # sub (0 2);"
  @ "term : unary # 0 | term '*' unary # mul (0 2) | term '/' unary # div (0 2);"
  @ "unary : postfix # 0 | '-' unary # neg (1) | '!' unary # not (1) | '*' unary # load (1);"
  @ "postfix : primary # 0 | postfix '[' expr ']' # index (0 2) | postfix '(' arguments ')' # call (0 2)"
  @ "  | postfix ARROW ID # member (0 2) | postfix INC # inc (0);"
  @ "arguments : assign # 0 | arguments ',' assign # cons (2 0);"
  @ "primary : ID # 0 | NUM # 0 | STR # 0 | '(' expr ')' # 1;";

var seed = 1;
fun random (bound) {
  seed = (seed * 1103515245 + 12345) % 2147483648;
  return (seed >> 8) % bound;
}

val tokens = [], pieces = tab [];
fun emit (text) {
  if (!(text in pieces))
    pieces[text] = map (fun (word) { word in codes ? codes[word] : word[0] + 0; }, re.split (text));
  val piece = pieces[text];
  for (var i = 0; i < #piece; i++) ins (tokens, token (piece[i]));
}

val operators = ["+", "+", "-", "*", "/", "<", ">", "EQ", "NE", "AND", "OR", "&", "SHL"];
val operands = ["ID", "ID", "ID", "NUM", "NUM", "STR", "* ID", "- ID", "! ID", "ID ARROW ID", "ID INC"];
fun expression (depth) {
  val form = depth > 2 ? 0 : random (12);
  if (form < 5) emit (operands[random (#operands)]);
  else if (form < 9) { expression (depth + 1); emit (operators[random (#operators)]); expression (depth + 1); }
  else if (form == 9) { emit ("("); expression (depth + 1); emit (")"); }
  else if (form == 10) { emit ("ID ["); expression (depth + 1); emit ("]"); }
  else { emit ("ID ("); expression (depth + 1); emit (","); expression (depth + 1); emit (")"); }
}

fun block (depth) {
  emit ("{");
  for (var count = 1 + random (6); count > 0; count--) {
    val form = random (depth > 2 ? 6 : 10);
    if (form < 6) { emit (["ID =", "ID =", "ID =", "ID ADDTO", "INT ID =", "RETURN"][form]); expression (0); emit (";"); }
    else if (form == 6) { emit ("FOR ( ID = NUM ; ID < ID ; ID INC )"); block (depth + 1); }
    else {
      emit (form == 7 ? "WHILE (" : "IF ("); expression (1); emit (")"); block (depth + 1);
      if (form == 9) { emit ("ELSE"); block (depth + 1); }
    }
  }
  emit ("}");
}

fun measure (wanted) {
  for (; #tokens < wanted;) {
    emit ("CHAR * ID [ NUM ] ; INT ID ( INT ID , CHAR * ID )");
    block (0);
  }

  val p = parser ();
  p.set_grammar (grammar, 1);
  val start = sys.clock ();
  val tree = p.parse (tokens, fun (at, bad, from, from_token, upto, upto_token) { putln ("error at ", at); });
  val seconds = sys.clock () - start;

  var nodes = 0;
  for (var stack = [tree], top = 1; top > 0; nodes++) {
    top--;
    val node = stack[top];
    if (type (node.transl) == vec)
      for (var i = 0; i < #node.transl; i++) {
        if (top == #stack) ins (stack, nil);
        stack[top] = node.transl[i];
        top++;
      }
  }
  putln (#tokens, " tokens, ", nodes, " nodes");
  fputf (stderr, "%d %.6f\n", wanted, seconds);
}

measure (100000);
measure (1000000);
