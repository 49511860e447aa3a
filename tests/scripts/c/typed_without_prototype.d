// A typed extern needs no fragment if the header of the interface declares it, and is refused if nothing does.
extern cbrt (float): float, getpid (): int;
putln (cbrt (8));
// error: typed_without_prototype.d:3:13: run time error - compile: the typed extern `getpid` has no prototype
// error: typed_without_prototype.d:2:
