// The space `path`.
include "included/raised";
println (path.join ("a", "b/", "c"), path.join ("a", "/b"), path.split ("a"), path.split ("/"), path.split ("a/b/"), path.parts ("/a//b"));
// expect: "a/b/c""/b"[".", "a"]["/", ""]["a", "b"]["/", "a", "b"]
println (map (path.normalize, ["", "./a/.", "a/..", "../../a", "/../a", "a/b/../../../c"])); // expect: [".", "a", ".", "../../a", "/a", "../c"]
println (path.stem ("d/a.tar.gz"), path.extension (".profile"), path.relative ("a/b", "a/c"), path.relative (getcwd ()));
// expect: "a.tar""""../b""."

path.make_folders ("tree/b/deep");
path.make_folders ("tree/b");
path.write ("tree/a.txt", "\ufeffé");
path.write ("tree/b/deep/c.txt", "\xff", "RAW");
path.write ("tree/.hidden.txt", "");
path.make_link ("..", "tree/b/up");
path.make_link ("nowhere", "tree/broken");
putln (path.exists ("tree/broken"), path.is_link ("tree/broken"), path.is_folder ("tree/b/up"), path.is_file ("tree/a.txt/x")); // expect: 0110
putln (path.read ("tree/a.txt"), " ", path.resolve ("tree/b/up/a.txt") == path.resolve ("tree") @ "/a.txt"); // expect: é 1
putln (message (fun { path.read ("tree/b/deep/c.txt"); }));
// expect: "tree/b/deep/c.txt" is not in the encoding UTF-8: it has the byte 0xff at offset 0
putln (raised (fun { path.write ("tree/a.txt", "я", "ASCII"); }), " ", path.read ("tree/a.txt")); // expect: invencoding é

fun listing (folder) {
  val walk = path.walk (folder), found = [];
  for (val name of walk) ins (found, path.relative (name, folder) @ ":" @ walk.kind);
  text.join (found, " ");
}
putln (listing ("tree")); // expect: .hidden.txt:f a.txt:f b:d b/deep:d b/deep/c.txt:f b/up:L broken:L
println (path.glob ("tree/**/*.txt"), path.glob ("tree/.*"), path.glob ("tree/*/"), path.glob ("none/*"), path.glob ("tree/[!b]????"));
// expect: ["tree/a.txt", "tree/b/deep/c.txt"]["tree/.hidden.txt"]["tree/b"][]["tree/a.txt"]
putln (path.matches ("*.d", "a.d"), path.matches ("*.d", "x/a.d"), path.matches ("**/*.d", "x/y/a.d")); // expect: 101

path.copy ("tree", "copies/one");
putln (listing ("copies/one") == listing ("tree"), " ", path.read_link ("copies/one/b/up")); // expect: 1 ..
putln (message (fun { path.copy ("tree/a.txt", "tree/b/up/a.txt"); }));
// expect: cannot copy "tree/a.txt" to "tree/b/up/a.txt": they are one file
putln (message (fun { path.copy ("tree", "tree/b/new"); }));
// expect: cannot copy "tree" to "tree/b/new": a folder cannot be copied into itself

// Replacing keeps the link and the rights, and leaves nothing else behind.
chumod ("tree/a.txt", "rwx");
path.make_link ("tree/a.txt", "shortcut");
path.replace ("shortcut", "new");
println (path.is_link ("shortcut"), path.read ("tree/a.txt"), fumode ("tree/a.txt"), listing ("copies/one") == listing ("tree"));
// expect: 1"new""rwx"1

path.make_link ("tree", "door");
path.remove_tree ("door/");
path.remove_tree ("copies");
putln (path.is_link ("door"), path.exists ("copies"), path.exists ("tree/a.txt")); // expect: 001
putln (raised (fun { path.remove_tree ("copies"); }, fun { path.remove_tree ("tree/b/.."); }, fun { path.walk ("tree/a.txt"); },
               fun { path.read ("tree"); }, fun { path.replace ("none/file", ""); }, fun { path.glob ("[a"); }));
// expect: enoent parvalue enotdir eisdir enoent parvalue

val scratch = path.temp_file (".txt"), room = path.temp_folder ();
println (path.extension (scratch), fsize (scratch), fgmode (scratch), path.is_folder (room), fomode (room)); // expect: ".txt"0""1""
path.remove_tree (scratch);
path.remove_tree (room);
