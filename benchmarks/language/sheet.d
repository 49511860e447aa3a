// `large/sheet.d` with annotations on its parameters, fields and results.
// A spreadsheet engine: formulas, incremental recalculation, number formats, undo and CSV export.
// It builds order books, edits them at random, and undoes the edits again.

val BOOKS = 10, ORDERS = 40, EDITS = 160, MAX_COLS = 32, MAX_NUMBER = 1e9;

// ---- Utilities
class random (priv seed: int) {
  fun below (n: int): int { seed = (seed * 1021 + 12347) % 1000003; seed % n; }
  fun between (low: int, high: int): int { low + below (high - low + 1); }
  fun chance (percent: int): int { below (100) < percent; }
  fun pick (items: vec) { items[below (#items)]; }
}

fun hash_text (hash: int, s: str): int {
  for (var i = 0; i < #s; i++) hash = (hash * 131 + s[i]) % 1000003;
  hash;
}

fun is_digit (c: char): int { c >= '0' && c <= '9'; }
fun is_letter (c: char): int { c >= 'A' && c <= 'Z' || c >= 'a' && c <= 'z'; }
fun pad_left (s: str, width: int, fill: str): str { #s >= width ? s : text.repeat (fill, width - #s) @ s; }
fun quote (s: str): str { "\"" @ text.replace (s, "\"", "\"\"") @ "\""; }

val stats = tab ["parsed" : 0, "rejected" : 0, "evaluated" : 0, "skipped" : 0, "cyclic" : 0, "rewritten" : 0,
                 "undone" : 0, "redone" : 0, "exported" : 0];

// ---- Values: nil is a blank, and numbers are floats
class logical (truth: int) {}
class fault (code: str) {}
class area (rows: vec) {}
class syntax_error (msg, position: int) { use error former msg; }
class eval_error (reason: fault) { use except; }

val TRUE = logical (1), FALSE = logical (0);
val DIV0 = fault ("#DIV/0!"), VALUE = fault ("#VALUE!"), REF = fault ("#REF!"), NAME = fault ("#NAME?"),
    NUM = fault ("#NUM!"), NA = fault ("#N/A"), CYCLE = fault ("#CYCLE!");

fun boolean (test: int): logical { test ? TRUE : FALSE; }
fun is_number (v): int { type (v) == float; }
fun is_text (v): int { type (v) == vec; }
fun is_fault (v): int { type (v) == obj && isa (v, fault); }
fun is_area (v): int { type (v) == obj && isa (v, area); }
fun fail (reason: fault) { throw eval_error (reason); }
fun same_value (a, b): int { type (a) == type (b) && a == b; }
fun parse_number (s: str): float? { re.match (`^-?\d{1,9}(\.\d+)?$`, s) != nil ? float (s) : nil; }

// ---- Number formats
fun power_of_ten (n: int): int {
  var result = 1;
  for (var i = 0; i < n; i++) result *= 10;
  result;
}

fun split_decimal (x: float, places: int): vec {
  val scale = power_of_ten (places), size = math.abs (x), whole = math.floor (size);
  val fraction = math.floor ((size - whole) * scale + 0.5);
  fraction == scale ? [whole + 1, 0] : [whole, fraction];
}

fun group_thousands (digits: str): str {
  var result = "";
  for (var i = 0; i < #digits; i++) {
    if (i > 0 && (#digits - i) % 3 == 0) result @= ",";
    result @= digits[i];
  }
  result;
}

fun format_general (x: float): str {
  val [whole, fraction] = split_decimal (x, 4);
  val sign = x < 0 && whole + fraction > 0 ? "-" : "";
  if (fraction == 0) return sign @ whole;
  val digits = pad_left (vec (fraction), 4, "0");
  var end = #digits;
  for (; digits[end - 1] == '0';) end--;
  sign @ whole @ "." @ subv (digits, 0, end);
}

fun parse_format (pattern: str): tab {
  val parts = re.groups (`^([^#0]*)([#0,]+)(?:\.(0+))?(.*)$`, pattern);
  if (parts == nil) fail (VALUE);
  tab ["prefix" : parts[1], "suffix" : parts[4], "grouped" : text.find (parts[2], ",") >= 0,
       "digits" : #text.split (parts[2], "0") - 1, "places" : parts[3] == nil ? 0 : #parts[3],
       "percent" : text.find (parts[4], "%") >= 0];
}

val format_cache = tab [];

fun format_number (x: float, pattern: str): str {
  if (!(pattern in format_cache)) format_cache[pattern] = parse_format (pattern);
  val format = format_cache[pattern];
  if (format["percent"]) x *= 100;
  if (math.abs (x) >= MAX_NUMBER) return "####";
  val [whole, fraction] = split_decimal (x, format["places"]);
  var digits = pad_left (vec (whole), format["digits"], "0");
  if (format["grouped"]) digits = group_thousands (digits);
  if (format["places"] > 0) digits @= "." @ pad_left (vec (fraction), format["places"], "0");
  (x < 0 ? "-" : "") @ format["prefix"] @ digits @ format["suffix"];
}

// ---- Coercions
fun to_number (v): float {
  if (is_number (v)) return v;
  if (v == nil) return 0.0;
  if (is_text (v)) {
    val x = parse_number (v);
    return x != nil ? x : fail (VALUE);
  }
  pmatch (v) {
    case logical (truth): return float (truth);
    case fault (_): fail (v);
  }
  fail (VALUE);
}

fun to_text (v): str {
  if (is_text (v)) return v;
  if (v == nil) return "";
  if (is_number (v)) return format_general (v);
  pmatch (v) {
    case logical (truth): return truth ? "TRUE" : "FALSE";
    case fault (_): fail (v);
  }
  fail (VALUE);
}

fun to_int (v): int { math.floor (to_number (v)); }
fun to_truth (v: logical): int { to_number (v) != 0; }
fun to_rows (v): vec { is_area (v) ? v.rows : fail (is_fault (v) ? v : VALUE); }
fun checked (x: float): float { math.abs (x) < MAX_NUMBER ? x : fail (NUM); }
fun rank_of (v): int { is_text (v) ? 1 : v === TRUE || v === FALSE ? 2 : 0; }

fun compare_values (a, b): int {
  val left = rank_of (a), right = rank_of (b);
  if (left != right) return left - right;
  if (left == 1) return cmpv (tolower (a), tolower (b));
  val x = to_number (a), y = to_number (b);
  x < y ? -1 : x > y ? 1 : 0;
}

// ---- Syntax trees and addresses
class literal (value) {}
class reference (row: int, col: int, fixed_row: int, fixed_col: int) {}
class range (first: reference, last: reference) {}
class negation (operand) {}
class percentage (operand) {}
class binary (op: str, left, right) {}
class call (name: str, arguments: vec) {}

fun key_of (row: int, col: int): int { row * MAX_COLS + col; }
fun row_of (key: int): int { key / MAX_COLS; }
fun col_of (key: int): int { key % MAX_COLS; }
fun column_name (col: int): str { (col >= 26 ? column_name (col / 26 - 1) : "") @ char ('A' + col % 26); }
fun address (row: int, col: int): str { column_name (col) @ row + 1; }

fun column_index (name: str): int {
  var index = 0;
  for (var i = 0; i < #name; i++) index = index * 26 + (name[i] - 'A' + 1);
  index - 1;
}

fun parse_reference (word: str): reference? {
  val parts = re.groups (`^(\$?)([A-Z]{1,2})(\$?)([1-9]\d*)$`, word);
  if (parts == nil) return nil;
  reference (int (parts[4]) - 1, column_index (parts[2]), parts[3] == "$", parts[1] == "$");
}

// ---- Tokenizer
fun tokenize (source: str): vec {
  val tokens = [];
  var pos = 0;
  fun emit (kind: str, lexeme: str, start: int): vec { ins (tokens, tab ["kind" : kind, "text" : lexeme, "position" : start]); }
  fun take_while (test: fun): str {
    val start = pos;
    for (; pos < #source && test (source[pos]);) pos++;
    subv (source, start, pos - start);
  }
  fun take_string: str {
    var result = "";
    for (;;) {
      pos++;
      result @= take_while (fun (c) { c != '"'; });
      if (pos == #source) throw syntax_error ("unterminated string", pos);
      pos++;
      if (pos == #source || source[pos] != '"') return result;
      result @= "\"";
    }
  }
  fun take_operator: str {
    val pair = subv (source, pos, 2);
    val op = pair == "<=" || pair == ">=" || pair == "<>" ? pair : subv (source, pos, 1);
    if (text.find ("+-*/^&%(),:<=>=<>", op) < 0) throw syntax_error ("unexpected " @ op, pos);
    pos += #op;
    op;
  }
  for (; pos < #source;) {
    val c = source[pos], start = pos;
    if (c == ' ') pos++;
    else if (is_digit (c)) emit ("number", take_while (fun (c) { is_digit (c) || c == '.'; }), start);
    else if (is_letter (c) || c == '$')
      emit ("word", toupper (take_while (fun (c) { is_letter (c) || is_digit (c) || c == '$'; })), start);
    else if (c == '"') emit ("string", take_string (), start);
    else if (c == '#') emit ("fault", take_while (fun (c) { is_letter (c) || c == '#' || c == '!'; }), start);
    else emit ("operator", take_operator (), start);
  }
  emit ("end", "", pos);
  tokens;
}

// ---- Pratt parser
val BINDING = tab ["=" : 1, "<>" : 1, "<" : 1, "<=" : 1, ">" : 1, ">=" : 1, "&" : 2, "+" : 3, "-" : 3,
                   "*" : 4, "/" : 4, "^" : 5, "%" : 7];
val PREFIX_BINDING = 6;

class parser (priv tokens: vec) {
  priv var pos = 0;
  fun expression;
  fun peek: tab { tokens[pos]; }
  fun advance: tab { pos++; tokens[pos - 1]; }
  fun reject (message: str) { throw syntax_error (message, peek ()["position"]); }
  fun accept (op: str): int {
    if (peek ()["kind"] != "operator" || peek ()["text"] != op) return 0;
    pos++;
    1;
  }
  fun expect (op: str) { if (!accept (op)) reject ("expected " @ op); }
  fun argument_list: vec {
    val list = [];
    if (accept (")")) return list;
    for (ins (list, expression (0)); accept (",");) ins (list, expression (0));
    expect (")");
    list;
  }
  fun cell_reference (word: str): reference {
    val ref = parse_reference (word);
    if (ref == nil || ref.col >= MAX_COLS) reject ("unknown name " @ word);
    ref;
  }
  fun after_word (word: str) {
    if (accept ("(")) return call (word, argument_list ());
    if (word == "TRUE" || word == "FALSE") return literal (boolean (word == "TRUE"));
    val first = cell_reference (word);
    if (!accept (":")) return first;
    if (peek ()["kind"] != "word") reject ("expected a cell");
    range (first, cell_reference (advance ()["text"]));
  }
  fun prefix {
    if (accept ("-")) return negation (expression (PREFIX_BINDING));
    if (accept ("(")) {
      val inner = expression (0);
      expect (")");
      return inner;
    }
    pmatch (peek ()["kind"]) {
      case "number":
        val x = parse_number (advance ()["text"]);
        return x != nil ? literal (x) : reject ("malformed number");
      case "string": return literal (advance ()["text"]);
      case "word": return after_word (advance ()["text"]);
      case "fault": return literal (advance ()["text"] == REF.code ? REF : NAME);
    }
    reject ("expected a value");
  }
  fun expression (floor: int) {
    var left = prefix ();
    for (;;) {
      val token = peek (), op = token["text"];
      if (token["kind"] != "operator" || !(op in BINDING) || BINDING[op] <= floor) return left;
      advance ();
      left = op == "%" ? percentage (left) : binary (op, left, expression (BINDING[op]));
    }
  }
  fun formula {
    val tree = expression (0);
    if (peek ()["kind"] != "end") reject ("unexpected " @ peek ()["text"]);
    tree;
  }
}

fun parse_formula (source: str) {
  stats["parsed"]++;
  parser (tokenize (source)).formula ();
}

// ---- Printing and rewriting formulas
fun show_literal (v): str { is_text (v) ? quote (v) : is_fault (v) ? v.code : to_text (v); }

fun unparse (tree, floor: int = 0): str {
  pmatch (tree) {
    case literal (v): return show_literal (v);
    case reference (row, col, fixed_row, fixed_col):
      return (fixed_col ? "$" : "") @ column_name (col) @ (fixed_row ? "$" : "") @ row + 1;
    case range (first, last): return unparse (first) @ ":" @ unparse (last);
    case negation (operand):
      val shown = "-" @ unparse (operand, PREFIX_BINDING);
      return floor > PREFIX_BINDING ? "(" @ shown @ ")" : shown;
    case percentage (operand): return unparse (operand, BINDING["%"]) @ "%";
    case binary (op, left, right):
      val power = BINDING[op], shown = unparse (left, power) @ op @ unparse (right, power + 1);
      return power < floor ? "(" @ shown @ ")" : shown;
    case call (name, arguments): return name @ "(" @ text.join (map (unparse, arguments), ",") @ ")";
  }
}

// Gives a copy of the tree in which `change` has replaced each reference and range.
fun rewrite (tree, change: fun) {
  pmatch (tree) {
    case literal (_): return tree;
    case negation (operand): return negation (rewrite (operand, change));
    case percentage (operand): return percentage (rewrite (operand, change));
    case binary (op, left, right): return binary (op, rewrite (left, change), rewrite (right, change));
    case call (name, arguments): return call (name, map (fun (a) { rewrite (a, change); }, arguments));
  }
  change (tree);
}

fun each_reference (tree, visit: fun) {
  pmatch (tree) {
    case reference (...): visit (tree);
    case range (...): visit (tree);
    case negation (operand): each_reference (operand, visit);
    case percentage (operand): each_reference (operand, visit);
    case binary (_, left, right): each_reference (left, visit); each_reference (right, visit);
    case call (_, arguments): for (var i = 0; i < #arguments; i++) each_reference (arguments[i], visit);
  }
}

fun at_row (ref: reference, row: int): reference { reference (row, ref.col, ref.fixed_row, ref.fixed_col); }
fun make_range (first: reference, last: reference) { first.row < 0 || first.row > last.row ? literal (REF) : range (first, last); }

fun copied_down (distance: int): fun {
  fun move (ref: reference): reference { ref.fixed_row ? ref : at_row (ref, ref.row + distance); }
  fun (node) { isa (node, range) ? make_range (move (node.first), move (node.last)) : move (node); };
}

fun after_insertion (row: int): fun {
  fun move (ref: reference): reference { ref.row >= row ? at_row (ref, ref.row + 1) : ref; }
  fun (node) { isa (node, range) ? range (move (node.first), move (node.last)) : move (node); };
}

fun after_deletion (row: int): fun {
  fun move (ref: reference, from: int): reference { ref.row >= from ? at_row (ref, ref.row - 1) : ref; }
  fun (node) {
    if (isa (node, range)) return make_range (move (node.first, row + 1), move (node.last, row));
    node.row == row ? literal (REF) : move (node, row);
  };
}

// ---- Worksheet functions
fun flatten (operands: vec): vec {
  val result = [];
  for (var i = 0; i < #operands; i++) {
    if (!is_area (operands[i])) ins (result, operands[i]);
    else for (var r = 0; r < #operands[i].rows; r++) insv (result, operands[i].rows[r]);
  }
  result;
}

fun numbers_in (operands: vec): vec { filter (fun (v) { is_fault (v) ? fail (v) : is_number (v); }, flatten (operands)); }
fun some_numbers (operands: vec): vec { val xs = numbers_in (operands); #xs > 0 ? xs : fail (NUM); }
fun total (xs: vec): float { fold (fun (sum, x) { sum + x; }, xs, 0.0); }
fun divide (x: float, y): float { y == 0 ? fail (DIV0) : checked (x / y); }
fun mean (xs: vec): float { divide (total (xs), #xs); }
fun ascending (xs: vec): vec { sort (xs, fun (x, y) { x < y ? -1 : x > y; }); }
fun element (items: vec, position: int) { position >= 1 && position <= #items ? items[position - 1] : fail (REF); }
fun count_of (n: int): int { n >= 0 ? n : fail (VALUE); }

fun median (xs: vec): float {
  val sorted = ascending (xs), middle = #xs / 2;
  #xs % 2 == 1 ? sorted[middle] : (sorted[middle - 1] + sorted[middle]) / 2;
}

fun deviation (xs: vec): float {
  val centre = mean (xs);
  math.sqrt (total (map (fun (x) { (x - centre) * (x - centre); }, xs)) / #xs);
}

fun round_to (x: float, places: int): float {
  val [whole, fraction] = split_decimal (x, places);
  val size = whole + float (fraction) / power_of_ten (places);
  x < 0 ? -size : size;
}

fun raise (x: float, n: int): float {
  if (n < 0 || n > 16) fail (NUM);
  var result = 1.0;
  for (var i = 0; i < n; i++) result *= x;
  checked (result);
}

fun proper (s: str): str {
  text.join (map (fun (word) { toupper (subv (word, 0, 1)) @ tolower (subv (word, 1)); }, text.split (s, " ")), " ");
}

val COMPARISONS = tab ["=" : fun (c) { c == 0; }, "<>" : fun (c) { c != 0; }, "<" : fun (c) { c < 0; },
                       "<=" : fun (c) { c <= 0; }, ">" : fun (c) { c > 0; }, ">=" : fun (c) { c >= 0; }];

fun criterion (spec: str): fun {
  val [_, op, operand] = re.groups (`^(<=|>=|<>|<|>|=)?(.*)$`, to_text (spec));
  val holds = COMPARISONS[op == nil ? "=" : op], number = parse_number (operand);
  val wanted = number != nil ? number : operand;
  fun (v) { type (v) == type (wanted) && holds (compare_values (v, wanted)); };
}

fun sum_if (tested: area, spec: str, summed: area): float {
  val test = criterion (spec), conditions = flatten ([tested]), amounts = flatten ([summed]);
  var sum = 0.0;
  for (var i = 0; i < #conditions && i < #amounts; i++)
    if (test (conditions[i]) && is_number (amounts[i])) sum += amounts[i];
  checked (sum);
}

fun sum_product (left: area, right: area): float {
  val xs = flatten ([left]), ys = flatten ([right]);
  if (#xs != #ys) fail (VALUE);
  var sum = 0.0;
  for (var i = 0; i < #xs; i++) if (is_number (xs[i]) && is_number (ys[i])) sum += xs[i] * ys[i];
  checked (sum);
}

// The position of `wanted`, or unless `exact` of the last item of a sorted list that is not above it.
fun locate (wanted, items: vec, exact: int): int {
  if (is_fault (wanted)) fail (wanted);
  var best = 0;
  for (var i = 0; i < #items; i++) {
    if (type (items[i]) != type (wanted) || is_fault (items[i])) continue;
    val order = compare_values (items[i], wanted);
    if (order == 0) return i + 1;
    if (!exact && order < 0) best = i + 1;
  }
  best > 0 ? best : fail (NA);
}

fun vertical_lookup (wanted, rows: vec, column: int, exact: int): float {
  element (rows[locate (wanted, map (fun (row) { row[0]; }, rows), exact) - 1], column);
}

val functions = tab [];
fun define (name: str, least: int, most: int, body: fun) { functions[name] = tab ["least" : least, "most" : most, "body" : body]; }

define ("SUM", 1, 30, fun (a) { checked (total (numbers_in (a))); });
define ("AVERAGE", 1, 30, fun (a) { mean (numbers_in (a)); });
define ("MIN", 1, 30, fun (a) { fold (fun (x, y) { math.min (x, y); }, some_numbers (a), MAX_NUMBER); });
define ("MAX", 1, 30, fun (a) { fold (fun (x, y) { math.max (x, y); }, some_numbers (a), -MAX_NUMBER); });
define ("MEDIAN", 1, 30, fun (a) { median (some_numbers (a)); });
define ("STDEVP", 1, 30, fun (a) { deviation (some_numbers (a)); });
define ("SMALL", 2, 2, fun (a) { element (ascending (numbers_in ([a[0]])), to_int (a[1])); });
define ("COUNT", 1, 30, fun (a) { float (#filter (is_number, flatten (a))); });
define ("COUNTIF", 2, 2, fun (a) { float (#filter (criterion (a[1]), flatten ([a[0]]))); });
define ("SUMIF", 3, 3, fun (a) { sum_if (a[0], a[1], a[2]); });
define ("SUMPRODUCT", 2, 2, fun (a) { sum_product (a[0], a[1]); });
define ("ABS", 1, 1, fun (a) { math.abs (to_number (a[0])); });
define ("INT", 1, 1, fun (a) { float (to_int (a[0])); });
define ("ROUND", 2, 2, fun (a) { round_to (to_number (a[0]), math.min (count_of (to_int (a[1])), 6)); });
define ("SQRT", 1, 1, fun (a) { val x = to_number (a[0]); x < 0 ? fail (NUM) : math.sqrt (x); });
define ("MOD", 2, 2, fun (a) { val x = to_number (a[0]), y = to_number (a[1]); x - y * math.floor (divide (x, y)); });
define ("AND", 1, 30, fun (a) { boolean (#filter (to_truth, a) == #a); });
define ("OR", 1, 30, fun (a) { boolean (#filter (to_truth, a) > 0); });
define ("NOT", 1, 1, fun (a) { boolean (!to_truth (a[0])); });
define ("ISNUMBER", 1, 1, fun (a) { boolean (is_number (a[0])); });
define ("LEN", 1, 1, fun (a) { float (#to_text (a[0])); });
define ("UPPER", 1, 1, fun (a) { toupper (to_text (a[0])); });
define ("LOWER", 1, 1, fun (a) { tolower (to_text (a[0])); });
define ("PROPER", 1, 1, fun (a) { proper (to_text (a[0])); });
define ("TRIM", 1, 1, fun (a) { text.trim (to_text (a[0])); });
define ("LEFT", 2, 2, fun (a) { subv (to_text (a[0]), 0, count_of (to_int (a[1]))); });
define ("RIGHT", 2, 2, fun (a) { val s = to_text (a[0]); subv (s, math.max (#s - count_of (to_int (a[1])), 0)); });
define ("MID", 3, 3, fun (a) { subv (to_text (a[0]), count_of (to_int (a[1]) - 1), count_of (to_int (a[2]))); });
define ("FIND", 2, 2, fun (a) { val part = to_text (a[0]); float (count_of (text.find (to_text (a[1]), part)) + 1); });
define ("SUBSTITUTE", 3, 3, fun (a) { text.replace (to_text (a[0]), to_text (a[1]), to_text (a[2])); });
define ("CONCAT", 1, 30, fun (a) { text.join (map (to_text, flatten (a)), ""); });
define ("TEXT", 2, 2, fun (a) { format_number (to_number (a[0]), to_text (a[1])); });
define ("VALUE", 1, 1, fun (a) { to_number (a[0]); });
define ("VLOOKUP", 4, 4, fun (a) { vertical_lookup (a[0], to_rows (a[1]), to_int (a[2]), !to_truth (a[3])); });
define ("MATCH", 3, 3, fun (a) { float (locate (a[0], flatten ([a[1]]), to_int (a[2]) == 0)); });
define ("INDEX", 3, 3, fun (a) { element (element (to_rows (a[0]), to_int (a[1])), to_int (a[2])); });
define ("CHOOSE", 2, 30, fun (a) { element (subv (a, 1), to_int (a[0])); });

// ---- Evaluation
fun apply_operator (op: str, a, b) {
  pmatch (op) {
    case "+": return checked (to_number (a) + to_number (b));
    case "-": return checked (to_number (a) - to_number (b));
    case "*": return checked (to_number (a) * to_number (b));
    case "/": return divide (to_number (a), to_number (b));
    case "^": return raise (to_number (a), to_int (b));
    case "&": return to_text (a) @ to_text (b);
  }
  boolean (COMPARISONS[op] (compare_values (a, b)));
}

fun call_function (name: str, operands: vec) {
  if (!(name in functions)) fail (NAME);
  val entry = functions[name];
  if (#operands < entry["least"] || #operands > entry["most"]) fail (NA);
  entry["body"] (operands);
}

fun evaluate_guarded;

fun evaluate (tree, book: worksheet) {
  pmatch (tree) {
    case literal (v): return v;
    case reference (row, col, ...): return book.value_at (row, col);
    case range (first, last): return book.area_of (first, last);
    case binary (op, left, right): return apply_operator (op, evaluate (left, book), evaluate (right, book));
    case negation (operand): return -to_number (evaluate (operand, book));
    case percentage (operand): return to_number (evaluate (operand, book)) / 100;
    case call ("IF", [test, yes, no]): return evaluate (to_truth (evaluate (test, book)) ? yes : no, book);
    case call ("IFERROR", [attempt, fallback]):
      val v = evaluate_guarded (attempt, book);
      return is_fault (v) ? evaluate (fallback, book) : v;
    case call (name, arguments): return call_function (name, map (fun (a) { evaluate (a, book); }, arguments));
  }
}

fun evaluate_guarded (tree, book: worksheet) {
  try {
    val v = evaluate (tree, book);
    return is_area (v) ? VALUE : v;
  } catch (eval_error) {
    return e.reason;
  }
}

// ---- The dependency graph
class dependency_graph {
  priv val readers = tab [], watchers = tab [], sources = tab [];
  priv fun entry (index: tab, key: int): tab {
    if (!(key in index)) index[key] = tab [];
    index[key];
  }
  priv fun watch (key: int, first: reference, last: reference) {
    for (var col = first.col; col <= last.col; col++) {
      val spans = entry (watchers, col);
      if (!(key in spans)) spans[key] = [];
      ins (spans[key], [first.row, last.row]);
    }
  }
  fun link (key: int, tree) {
    val nodes = [];
    each_reference (tree, fun (node) {
      ins (nodes, node);
      if (isa (node, range)) watch (key, node.first, node.last);
      else entry (readers, key_of (node.row, node.col))[key] = 1;
    });
    sources[key] = nodes;
  }
  fun unlink (key: int) {
    if (!(key in sources)) return;
    val nodes = sources[key];
    for (var i = 0; i < #nodes; i++)
      pmatch (nodes[i]) {
        case reference (row, col, ...): del (readers[key_of (row, col)], key);
        case range (first, last): for (var col = first.col; col <= last.col; col++) del (watchers[col], key);
      }
    del (sources, key);
  }
  fun dependents (key: int): vec {
    val result = key in readers ? keys (readers[key]) : [], row = row_of (key);
    val spans = entry (watchers, col_of (key));
    for (var watcher in spans)
      for (var i = 0; i < #spans[watcher]; i++) {
        val [top, bottom] = spans[watcher][i];
        if (row >= top && row <= bottom) ins (result, watcher);
      }
    result;
  }
  // Everything that the seeds reach, each with its dependents and its number of inputs among them.
  fun affected (seeds: tab): tab {
    val nodes = tab [], queue = [];
    fun reach (key: int): tab {
      if (!(key in nodes)) {
        nodes[key] = tab ["next" : dependents (key), "waiting" : 0, "stale" : key in seeds];
        ins (queue, key);
      }
      nodes[key];
    }
    for (var key in seeds) reach (key);
    for (var i = 0; i < #queue; i++) {
      val next = nodes[queue[i]]["next"];
      for (var j = 0; j < #next; j++) reach (next[j])["waiting"]++;
    }
    nodes;
  }
}

// ---- The worksheet
class cell (input: str, tree, value, format: str?) {}

fun parse_input (input: str, format: str?): cell {
  if (text.starts_with (input, "=")) {
    val tree = parse_formula (subv (input, 1));
    return cell ("=" @ unparse (tree), tree, nil, format);
  }
  val number = parse_number (input);
  cell (input, nil, number != nil ? number : input == "" ? nil : input, format);
}

fun display (c: cell): str {
  if (is_fault (c.value)) return c.value.code;
  is_number (c.value) && c.format != nil ? format_number (c.value, c.format) : to_text (c.value);
}

class worksheet {
  priv val self = this;
  priv var cells = tab [], graph = dependency_graph (), dirty = tab [];
  fun cell_at (row: int, col: int): cell? { val key = key_of (row, col); key in cells ? cells[key] : nil; }
  fun value_at (row: int, col: int) { val c = cell_at (row, col); c == nil ? nil : c.value; }
  fun input_at (row: int, col: int): str { val c = cell_at (row, col); c == nil ? "" : c.input; }
  fun format_at (row: int, col: int): str? { val c = cell_at (row, col); c == nil ? nil : c.format; }
  fun area_of (first: reference, last: reference): area {
    val rows = [];
    for (var row = first.row; row <= last.row; row++) {
      val line = [];
      for (var col = first.col; col <= last.col; col++) ins (line, value_at (row, col));
      ins (rows, line);
    }
    area (rows);
  }
  priv fun store (key: int, c: cell) {
    graph.unlink (key);
    if (c.input == "" && c.format == nil) del (cells, key);
    else cells[key] = c;
    if (c.tree != nil) graph.link (key, c.tree);
    dirty[key] = 1;
  }
  fun set_input (row: int, col: int, input: str) { store (key_of (row, col), parse_input (input, format_at (row, col))); }
  fun set_format (row: int, col: int, format: str?) { store (key_of (row, col), parse_input (input_at (row, col), format)); }
  priv fun refresh (key: int): int {
    if (!(key in cells) || cells[key].tree == nil) return 1;
    val c = cells[key], old = c.value;
    stats["evaluated"]++;
    c.value = evaluate_guarded (c.tree, self);
    key in dirty || !same_value (old, c.value);
  }
  // Evaluates in topological order. What never becomes ready is on a cycle, or depends on one.
  fun recalculate: int {
    val nodes = graph.affected (dirty);
    val ready = filter (fun (key) { nodes[key]["waiting"] == 0; }, keys (nodes));
    for (var i = 0; i < #ready; i++) {
      val node = nodes[ready[i]], changed = node["stale"] && refresh (ready[i]);
      if (!node["stale"]) stats["skipped"]++;
      for (var j = 0; j < #node["next"]; j++) {
        val key = node["next"][j], follower = nodes[key];
        if (changed || cells[key].value === CYCLE) follower["stale"] = 1;
        follower["waiting"]--;
        if (follower["waiting"] == 0) ins (ready, key);
      }
    }
    for (var key in nodes)
      if (nodes[key]["waiting"] > 0) {
        cells[key].value = CYCLE;
        stats["cyclic"]++;
      }
    dirty = tab [];
    #ready == #nodes;
  }
  // Moves every cell to the row that `place` gives, or drops it for -1, and rewrites the formulas.
  priv fun restructure (place: fun, change: fun) {
    val old = cells;
    cells = tab [];
    graph = dependency_graph ();
    dirty = tab [];
    for (var key in old) {
      val row = place (row_of (key)), c = old[key];
      if (row < 0) continue;
      if (c.tree != nil) {
        c.tree = rewrite (c.tree, change);
        val input = "=" @ unparse (c.tree);
        if (input != c.input) stats["rewritten"]++;
        c.input = input;
      }
      store (key_of (row, col_of (key)), c);
    }
  }
  fun insert_row (at: int) { restructure (fun (row) { row >= at ? row + 1 : row; }, after_insertion (at)); }
  fun delete_row (at: int) { restructure (fun (row) { row == at ? -1 : row > at ? row - 1 : row; }, after_deletion (at)); }
  fun extent: vec {
    var rows = 0, cols = 0;
    for (var key in cells) {
      rows = math.max (rows, row_of (key) + 1);
      cols = math.max (cols, col_of (key) + 1);
    }
    [rows, cols];
  }
}

fun csv_field (s: str): str { re.match (`[",\n]`, s) != nil ? quote (s) : s; }

fun export_csv (book: worksheet, show: fun): str {
  val [rows, cols] = book.extent (), lines = [];
  for (var row = 0; row < rows; row++) {
    val fields = [];
    for (var col = 0; col < cols; col++) {
      val c = book.cell_at (row, col);
      ins (fields, c == nil ? "" : csv_field (show (c)));
    }
    ins (lines, text.join (fields, ","));
  }
  val result = text.join (lines, "\n");
  stats["exported"] += #result;
  result;
}

// ---- Commands
class command {
  fun apply;
  fun revert;
}

class edit_command (row: int, col: int, input: str) {
  use command later apply, revert;
  priv var before = nil;
  fun apply (book: worksheet) { before = book.input_at (row, col); book.set_input (row, col, input); }
  fun revert (book: worksheet) { book.set_input (row, col, before); }
}

class format_command (row: int, col: int, format: str) {
  use command later apply, revert;
  priv var before = nil;
  fun apply (book: worksheet) { before = book.format_at (row, col); book.set_format (row, col, format); }
  fun revert (book: worksheet) { book.set_format (row, col, before); }
}

class insert_command (row: int) {
  use command later apply, revert;
  fun apply (book: worksheet) { book.insert_row (row); }
  fun revert (book: worksheet) { book.delete_row (row); }
}

class batch_command (steps: vec) {
  use command later apply, revert;
  fun apply (book: worksheet) { for (var i = 0; i < #steps; i++) steps[i].apply (book); }
  fun revert (book: worksheet) { for (var i = #steps - 1; i >= 0; i--) steps[i].revert (book); }
}

fun fill_down (book: worksheet, row: int, col: int, count: int): batch_command {
  val source = book.cell_at (row, col), steps = [];
  for (var i = 1; i <= count && source != nil; i++) {
    val input = source.tree == nil ? source.input : "=" @ unparse (rewrite (source.tree, copied_down (i)));
    ins (steps, edit_command (row + i, col, input));
  }
  batch_command (steps);
}

class history (priv book: worksheet) {
  priv var done = [], undone = [];
  priv fun transfer (from: vec, to: vec) {
    val last = from[#from - 1];
    del (from, #from - 1);
    ins (to, last);
    last;
  }
  // A command that makes a circular reference is taken back.
  fun perform (action) {
    action.apply (book);
    if (book.recalculate ()) {
      ins (done, action);
      undone = [];
    } else {
      action.revert (book);
      book.recalculate ();
    }
  }
  fun undo: int {
    if (#done == 0) return 0;
    transfer (done, undone).revert (book);
    book.recalculate ();
    stats["undone"]++;
    1;
  }
  fun redo: int {
    if (#undone == 0) return 0;
    transfer (undone, done).apply (book);
    book.recalculate ();
    stats["redone"]++;
    1;
  }
}

// ---- The workload
val PRODUCTS = ["anvil", "brass bolt", "cable", "drill bit", "epoxy", "file, flat", "glue gun", "hinge"];
val CUSTOMERS = ["ada byron", " Bo Chen", "CY DIAZ ", "dee \"dot\" evans", "eli fox", "Fay, Gil & Co", "hal ito"];
val FORMATS = ["0", "0.00", "#,##0", "$#,##0.00", "0.0%", "0000", "#,##0.000 kg"];
val ORDER_FORMULAS = [
  "=VLOOKUP(B2,$L$2:$M$9,2,FALSE)", "=ROUND(C2*D2*(1-VLOOKUP(C2,$N$2:$O$5,2,TRUE)%),2)",
  `=IF(AND(E2>500,NOT(C2<10)),"bulk",IF(OR(C2<3,E2<40),"small","normal"))`,
  `=PROPER(TRIM(A2))&": "&UPPER(LEFT(B2,3))&"-"&TEXT(C2,"000")`, "=IFERROR(E2/C2-D2,0)"];
val SUMMARIES = [
  "=SUM(E2:E~)", "=AVERAGE(C2:C~)", "=MAX(E2:E~)-MIN(E2:E~)", "=MEDIAN(E2:E~)", `=COUNTIF(F2:F~,"bulk")`,
  `=SUMIF(C2:C~,">=20",E2:E~)`, "=SUMPRODUCT(C2:C~,D2:D~)", "=INDEX(A2:B~,MATCH(MAX(C2:C~),C2:C~,0),2)",
  `=TEXT(Q2/Q8,"0.00%")&" of list"`, "=COUNT(I2:J~)"];
val NUMBER_SHAPES = [
  "n+n", "n-n", "n*n", "(n+n)/n", "-n", "ABS(n-n)", "ROUND(n,1)", "INT(n)", "MOD(n,7)", "SQRT(n)", "(n)^2", "n*15%",
  "LEN(t)", "IF(n>n,n,n)", "IFERROR(n/n,0)", "SUM(r)", "AVERAGE(r,n)", "STDEVP(r)", "SMALL(r,2)", "MIN(r,n)",
  "CHOOSE(1+MOD(INT(n),2),n,n)", `FIND(" ",t&" ")`, "IF(ISNUMBER(t),1,n)", `VALUE(TEXT(n,"000.0"))`];
val TEXT_SHAPES = [
  `t&"/"&t`, "LOWER(t)", "PROPER(t)", "LEFT(t,4)", "RIGHT(t,5)", "MID(t,2,6)", `SUBSTITUTE(t," ","_")`,
  `CONCAT(t,"=",n)`, `TEXT(n,"$#,##0.00")`, "IF(t<t,t,t)"];

class generator (priv rng: random) {
  fun order_row: int { rng.between (1, ORDERS); }
  fun price: str { rng.between (1, 90) @ "." @ rng.between (10, 99); }
  fun some_range: str {
    val top = order_row (), col = rng.pick ([2, 3, 4, 7]);
    address (top, col) @ ":" @ address (top + rng.between (2, 6), col);
  }
  fun leaf (kind: char): str {
    if (kind == 't') return address (order_row (), rng.pick ([0, 1, 5, 6, 9]));
    rng.chance (25) ? vec (rng.between (1, 50)) : address (order_row (), rng.pick ([2, 3, 4, 7, 8]));
  }
  fun formula (kind: char, depth: int): str {
    if (kind == 'r') return some_range ();
    if (depth == 0) return leaf (kind);
    val shape = rng.pick (kind == 'n' ? NUMBER_SHAPES : TEXT_SHAPES);
    var result = "";
    for (var i = 0; i < #shape; i++) {
      val c = shape[i];
      result @= c == 'n' || c == 't' || c == 'r' ? formula (c, rng.below (depth)) : c;
    }
    result;
  }
  fun input_for (col: int): str {
    pmatch (col) {
      case 0: return rng.pick (CUSTOMERS);
      case 1: return rng.pick (PRODUCTS);
      case 2: return vec (rng.between (1, 40));
    }
    "=" @ formula (col == 8 ? 'n' : 't', 3);
  }
  fun new_order (book: worksheet): batch_command {
    val row = rng.between (2, ORDERS), steps = [insert_command (row)];
    for (var col = 0; col < 3; col++) ins (steps, edit_command (row, col, input_for (col)));
    for (var col = 3; col < 8; col++) ins (steps, fill_down (book, row - 1, col, 1));
    batch_command (steps);
  }
  fun next_command (book: worksheet) {
    val roll = rng.below (100), row = order_row (), col = rng.pick ([8, 9]);
    if (roll < 30) return edit_command (row, roll % 3, input_for (roll % 3));
    if (roll < 70) return edit_command (row, col, input_for (col));
    if (roll < 75) return edit_command (row, col, input_for (col) @ rng.pick ([")", "+", "\"", " ?", "*total"]));
    if (roll < 85) return format_command (row, rng.pick ([2, 3, 4, 7, 8]), rng.pick (FORMATS));
    if (roll < 94) return fill_down (book, row, col, rng.between (2, 6));
    if (roll < 98) return edit_command (rng.between (1, 8), 12, price ());
    new_order (book);
  }
}

fun build_book (source: generator): worksheet {
  val book = worksheet ();
  val titles = text.split ("Customer Product Units Price Net Class Label Rebate Figure Note", " ");
  for (var col = 0; col < #titles; col++) book.set_input (0, col, titles[col]);
  for (var i = 0; i < #PRODUCTS; i++) {
    book.set_input (i + 1, 11, PRODUCTS[i]);
    book.set_input (i + 1, 12, source.price ());
  }
  for (var i = 0; i < 4; i++) {
    book.set_input (i + 1, 13, vec (i * 10));
    book.set_input (i + 1, 14, vec (i * 4));
  }
  for (var row = 1; row <= ORDERS; row++) {
    for (var col = 0; col < 3; col++) book.set_input (row, col, source.input_for (col));
    book.set_format (row, 4, "$#,##0.00");
  }
  for (var i = 0; i < #ORDER_FORMULAS; i++) {
    book.set_input (1, 3 + i, ORDER_FORMULAS[i]);
    fill_down (book, 1, 3 + i, ORDERS - 1).apply (book);
  }
  for (var i = 0; i < #SUMMARIES; i++) book.set_input (i + 1, 16, text.replace (SUMMARIES[i], "~", vec (ORDERS + 1)));
  book.recalculate ();
  book;
}

fun run_session (seed: int, sums: tab) {
  val rng = random (seed), source = generator (rng), book = build_book (source), log = history (book);
  val original = export_csv (book, display);
  for (var step = 1; step <= EDITS; step++) {
    try {
      if (rng.chance (6)) {
        for (var n = rng.between (1, 4); n > 0; n--) log.undo ();
        for (var n = rng.between (0, 3); n > 0; n--) log.redo ();
      } else log.perform (source.next_command (book));
    } catch (syntax_error) {
      stats["rejected"]++;
      sums["errors"] = hash_text (sums["errors"], e.msg @ " at " @ e.position);
    }
    if (step % 20 == 0) sums["values"] = hash_text (sums["values"], export_csv (book, display));
  }
  sums["formulas"] = hash_text (sums["formulas"], export_csv (book, fun (c) { c.input; }));
  for (; log.undo (););
  if (export_csv (book, display) == original) sums["restored"]++;
}

fun report (counts: tab) { putln (text.join (map (fun (name) { name @ " " @ counts[name]; }, keys (counts)), ", ")); }

val sums = tab ["values" : 0, "formulas" : 0, "errors" : 0, "restored" : 0];
for (var i = 0; i < BOOKS; i++) run_session (1000 + 7919 * i, sums);
report (stats);
report (sums);
