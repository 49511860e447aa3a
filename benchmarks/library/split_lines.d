// Reads a million lines from a file, and splits each. The file repeats a thousand lines.
val path = ("TMPDIR" in env ? env["TMPDIR"] : "/tmp") @ "/dino-lines-" @ sys.getpid ();
var block = "";
for (var i = 0; i < 1000; i++) block @= sputf ("10.0.%d.%d GET /pages/%d 200 %d agent-%d\n", i % 7, i % 250, i, i * 37, i % 5);
val output = open (path, "w");
for (var i = 0; i < 1000; i++) fput (output, block);
close (output);

val input = open (path, "r");
remove (path);
var line, lines = 0, total = 0;
for (; try (line = fgetln (input), eof); lines++) {
  val fields = text.split (line, " ");
  total += #fields + #fields[2];
}
putln (lines, " ", total);
