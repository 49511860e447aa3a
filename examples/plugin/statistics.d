// Uses the plugin statistics.c; its first lines say how to build it.
extern mean (), record;

record = 0;
putln ("mean length: ", mean (["one", "three", "eleven", "twelve"], fun (word) { #word; }));
putln ("longest: ", record);
try { mean ([], fun (x) { x; }); } catch (parvalue) { putln (e.msg); }
