// The end of a file is not for ever.
val writer = open ("journal", "w"), reader = open ("journal", "r");
fun next (read) { try { return read (reader); } catch (eof) { return "(eof)"; } }
for (val read of [fgetln, fscanln, fgetf]) {
  fput (writer, "12", read == fgetf ? "" : "\n");
  flush (writer);
  put (next (read), next (read));
}
putln (); // expect: 12(eof)12(eof)12(eof)

// What was printed comes before what a command prints.
putln ("one"); // expect: one
sys.system ("echo two"); // expect: two
val pipe = popen ("cat", "w");
putln ("three"); // expect: three
fputln (pipe, "four"); // expect: four
pclose (pipe);

// A name that is not in the encoding opens its file, and is passed on as it is.
sys.system ("mkdir box && echo inside > \"box/$(printf 'men\\372\\303\\251')\"");
val name = filter (fun (name) { name[0] != '.'; }, readdir ("box"))[0];
putln (fgetln (open ("box/" @ name, "r")), " ", #name); // expect: inside 5
sys.system ("cat box/" @ name); // expect: inside

// Collecting a pipe does not wait for its command, which here ends only after the collection.
fun launch { fgetln (popen ("echo started; until [ -e collected ]; do sleep 0.05; done; rm collected", "r")); }
putln (launch ()); // expect: started
gc ();
close (open ("collected", "w"));
while (path.exists ("collected")) sys.sleep (0.01);
