// Nested documents written as JSON text and read back by a hand-written parser.
val rounds = 160;
var seed = 11;

fun below (n) {
  seed = seed * 48271 % 2147483647;
  return seed % n;
}

val names = ["id", "name", "tags", "owner", "items", "price", "note", "parent", "size", "links"];
val phrases = ["plain", "two words", "a \"quoted\" part", "back\\slash", "line\nbreak", "a rather longer piece of text"];

fun generate (depth) {
  val kind = depth == 0 ? below (3) : depth > 4 ? 3 + below (2) : below (5);
  if (kind == 0) return below (200000) - 100000;
  if (kind == 1) return phrases[below (#phrases)] @ below (100);
  if (kind == 2) return nil;
  if (kind == 3) {
    val list = [];
    for (var n = 2 + below (6); n > 0; n--) ins (list, generate (depth - 1));
    return list;
  }
  val record = tab [], first = below (4);
  for (var k = first + 1 + below (6); k >= first; k--) record[names[k]] = generate (depth - 1);
  return record;
}

fun is_text (value) { type (value) == vec && eltype (value) == char; }

fun write (out, value) {
  if (value == nil)
    insv (out, "null");
  else if (type (value) == int)
    insv (out, "" @ value);
  else if (is_text (value)) {
    ins (out, '"');
    for (var i = 0; i < #value; i++) {
      val c = value[i];
      if (c == '"' || c == '\\' || c == '\n') ins (out, '\\');
      ins (out, c == '\n' ? 'n' : c);
    }
    ins (out, '"');
  } else if (type (value) == vec) {
    for (var i = 0; i < #value; i++) write (ins (out, i == 0 ? '[' : ','), value[i]);
    ins (out, ']');
  } else {
    var key, separator = '{';
    for (key in value) {
      write (ins (out, separator), key);
      write (insv (out, ": "), value[key]);
      separator = ',';
    }
    ins (out, '}');
  }
  return out;
}

class parser (text) {
  var at = 0;
  fun peek () {
    for (; text[at] == ' ';) at++;
    return text[at];
  }
  fun accept (c) {
    if (peek () != c) return 0;
    at++;
    return 1;
  }
  fun expect (c) { if (!accept (c)) throw error ("expected " @ c @ " at " @ at); }
  fun string () {
    val result = new "";
    expect ('"');
    for (; text[at] != '"'; at++) {
      var c = text[at];
      if (c == '\\') {
        at++;
        c = text[at] == 'n' ? '\n' : text[at];
      }
      ins (result, c);
    }
    at++;
    return result;
  }
  fun number () {
    val sign = accept ('-') ? -1 : 1;
    var n = 0;
    for (; text[at] >= '0' && text[at] <= '9'; at++) n = n * 10 + (text[at] - '0');
    return sign * n;
  }
  fun value () {
    if (accept ('[')) {
      val list = [value ()];
      for (; accept (',');) ins (list, value ());
      expect (']');
      return list;
    }
    if (accept ('{')) {
      val record = tab [];
      for (;;) {
        val key = string ();
        expect (':');
        record[key] = value ();
        if (!accept (',')) break;
      }
      expect ('}');
      return record;
    }
    if (peek () == '"') return string ();
    if (subv (text, at, 4) != "null") return number ();
    at += 4;
    return nil;
  }
}

fun weigh (value) {
  if (value == nil) return 1;
  if (type (value) == int) return value;
  if (is_text (value)) return #value;
  var key, sum = 0;
  if (type (value) == vec)
    for (var i = 0; i < #value; i++) sum += weigh (value[i]) + i;
  else
    for (key in value) sum += weigh (value[key]) + #key;
  return sum;
}

var length = 0, weight = 0;
for (var round = 0; round < rounds; round++) {
  val text = write (new "", generate (7));
  length += #text;
  weight += weigh (parser (text).value ());
}
putln (length, " ", weight);
