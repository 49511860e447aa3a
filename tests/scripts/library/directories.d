// Directories, and the attributes of files.
include "included/raised";
val start = getcwd ();
mkdir ("нора");
chdir ("нора");
val f = open ("egg", "w");
fput (f, "12345");
flush (f);
putln (getcwd () == start @ "/нора", ftype ("."), ftype ("egg"), ftype (f), " ", fsize (f)); // expect: 1dff 5
close (f);
rename ("egg", "chick");
println (sort (readdir ("."), cmpv)); // expect: [".", "..", "chick"]
chumod ("chick", "rx"); chgmod ("chick", "w"); chomod ("chick", "");
println (fumode ("chick"), fgmode ("chick"), fomode ("chick")); // expect: "rx""w"""
println (fuidn ("chick") == sys.geteun (), #fgrpn ("chick") > 0); // expect: 11
println (map (fun (time) { time > 1e9 && time <= sys.time () + 5; }, [fatime ("chick"), fmtime ("chick"), fctime ("chick")]));
// expect: [1, 1, 1]
putln (raised (fun { mkdir ("chick"); }, fun { chdir ("chick"); }, fun { readdir ("egg"); }, fun { fsize (nil); }));
// expect: eexist enotdir enoent partype
chdir ("..");
putln (raised (fun { rmdir ("нора"); }, fun { rename ("a", "b"); }, fun { remove ("a"); }, fun { chumod ("a", ""); }));
// expect: enotempty enoent enoent enoent
remove ("нора/chick");
rmdir ("нора");
putln (raised (fun { ftype ("нора"); })); // expect: enoent
