// Prints each group of identical files under a folder, one path a line, with an empty line after it:
//   dino examples/duplicates.d FOLDER
// It holds one piece of one file at a time. A path with a line break in it is printed in quotes.
val options = script.options ("Finds identical files.", [["FOLDER", "Where to look"]]);
var status = 0;

fun complain (fault) {
  fputln (stderr, script.name, ": ", fault.msg);
  status = 1;
}

fun digest (name) {
  val input = open (name, "r"), hasher = binary.sha256_hasher ();
  while (try (hasher.add (binary.read (input, 65536)), eof)) {}
  close (input);
  hasher.digest ();
}

// The groups of two or more files that have the same `key (name)`.
fun groups (names, key) {
  val by_key = tab [];
  for (val name of names)
    try {
      val found = key (name);
      if (found in by_key) ins (by_key[found], name);
      else by_key[found] = [name];
    } catch (sys.syserror) { complain (e); }
  filter (fun (group) { #group > 1; }, values (by_key));
}

if (!path.is_folder (options["folder"])) script.fail ($"{options["folder"]} is not a folder");
val walk = path.walk (options["folder"], complain), files = [];
for (val name of walk)
  if (walk.kind == 'f') ins (files, name);
for (val same_size of groups (files, fsize))
  for (val group of groups (same_size, digest)) {
    for (val name of group) putln (text.find (name, "\n") < 0 ? name : sprint (name));
    putln ();
  }
exit (status);

// args: .
// exit: 0
