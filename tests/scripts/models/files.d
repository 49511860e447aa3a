// Random reads, writes and seeks against a string, and texts through encodings in random pieces.
// An argument is the number of seeds to try.
var seed;
fun check (truth, what) { if (!truth) throw error ($"{what} differs for seed {seed}"); }
fun below (n) { random_int (0, n - 1); }
fun text_of (alphabet, most) { val s = new ""; for (var n = below (most); n > 0; n--) ins (s, alphabet[below (#alphabet)]); s; }

fun seeks () {
  val file = open ("data", "w+"), model = new "";
  var at = 0;
  for (var step = 0; step < 80; step++) {
    pmatch (below (6)) {
      case 0:
        val s = text_of ("ab\n", below (8) ? 20 : 20000);
        fput (file, s);
        for (val c of s) { if (at < #model) model[at] = c; else ins (model, c); at++; }
      case 1: at = below (#model + 1); seek (file, at, "s");
      case 2: val to = below (#model + 1); if (below (2)) seek (file, to - at, "c"); else seek (file, to - #model, "e"); at = to;
      case 3: if (at < #model) { check (fget (file) == model[at], "a character"); at++; } else check (!try (fget (file), eof), "the end");
      case 4:
        var end = at;
        while (end < #model && model[end] != '\n') end++;
        if (at < #model) check (fgetln (file) == subv (model, at, end - at), "a line");
        at = math.min (end + 1, #model);
      case _: flush (file); check (#model == 0 || fgetf (open ("data", "r")) == model, "the file");
    }
    check (tell (file) == at, "the position");
  }
  close (file);
}

val ALPHABETS = tab ["UTF-8" : "aé\nЖ日\U0001f600", "UTF-16" : "aé\nЖ\U0001f600", "UTF-32" : "a\n日", "UTF-16BE" : "a\n\u0a0a",
                     "KOI8-R" : "a\nЖя", "ISO-2022-JP" : "a\n日本", "SHIFT_JIS" : "a\n日本", "UTF-7" : "a+\né日", "GB18030" : "a\né日"];

fun encodings () {
  for (val encoding, alphabet of ALPHABETS) {
    var model = "", read = "";
    for (val mode of ["w", "a"]) {
      val file = open ("text", mode);
      set_file_encoding (file, encoding);
      for (var n = 1 + below (6); n > 0; n--) {
        val s = text_of (alphabet, below (30) ? 12 : 5000);
        fput (file, s);
        model @= s;
        if (below (3) == 0) flush (file);
      }
      close (file);
    }
    val file = open ("text", "r");
    set_file_encoding (file, encoding);
    if (!text.ends_with (model, "\n") || below (2)) for (var n = below (#model + 1); n > 0; n--) read @= fget (file);
    else while (#read < #model) read @= fgetln (file) @ "\n";
    check ((#read < #model ? read @ fgetf (file) : read) == model && !try (fget (file), eof), encoding);
    close (file);
  }
}

for (seed = 1; seed <= (#argv ? int (argv[0]) : 6); seed++) { math.srand (seed); seeks (); encodings (); }
putln ("all agree"); // expect: all agree
