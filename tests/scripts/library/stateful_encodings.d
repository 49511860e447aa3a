// An encoding with a state loses no character, and a file has one byte-order mark.
fun opened (mode, encoding) { val file = open ("text", mode); set_file_encoding (file, encoding); file; }
fun contents { binary.hex (binary.read (open ("text", "r"), 100)); }
fun by_character (file) { var read = ""; for (; try (read @= fget (file), eof);); read; }
for (val [encoding, line] of [["CP1258", "Viet"], ["CP1255", "\u05d0\u05d1"], ["UTF-7", "caf\u00e9"], ["EUC-JISX0213", "\u304b"],
                              ["ISO-2022-JP", "a\u304b"]]) {
  val file = opened ("w", encoding);
  fput (file, line);
  flush (file);
  put (fgetf (opened ("r", encoding)) == line, fgetln (opened ("r", encoding)) == line, by_character (opened ("r", encoding)) == line);
}
putln (); // expect: 111111111111111

for (val mode of ["w", "a", "a+"]) { val file = opened (mode, "UTF-16"); fput (file, "a"); flush (file); fput (file, "b"); close (file); }
putln (contents ()); // expect: fffe610062006100620061006200
var file = opened ("w+", "UTF-16");
fput (file, "abc");
seek (file, 4, "s");
fput (file, "X");
seek (file, 0, "s");
put (fget (file), tell (file));
seek (file, 0, "s");
putln (fgetf (file), " ", contents ()); // expect: a4aXc fffe610058006300

// A file in the other order of bytes stays in it.
file = open ("text", "w");
binary.write (file, "\xfe\xff\0a");
close (file);
file = opened ("a+", "UTF-16");
fput (file, "b");
seek (file, 4, "s");
putln (fgetf (file), " ", contents ()); // expect: b feff00610062
