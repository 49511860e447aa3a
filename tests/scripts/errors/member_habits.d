val v = [1], t = tab ["key" : 1];
putln (v.size); // error: note: the length of `v` is `#v`
putln (t.key); // error: note: an entry of a table is written `t["key"]`
