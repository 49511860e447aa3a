// Messages say what to write instead.
class known (key, length) {}
val v = [1], t = tab ["key" : 1];
try { v.length; } catch (accessop) { putln (e.msg); }
// expect: `.length` needs an object, not the vector [1]; the length of `v` is `#v`
try { t.key; } catch (accessop) { putln (e.msg); }
// expect: `.key` needs an object, not the table tab ["key":1]; an entry of a table is written `t["key"]`
try { putf ("%f", 1); } catch (partype) { putln (e.msg); }
// expect: `%f` needs a float (`float (x)` makes one), not the int 1
try { isa (nil, known); } catch (partype) { putln (e.msg); }
// expect: argument 1 of `isa` is nil; write `x != nil && isa (x, c)`
