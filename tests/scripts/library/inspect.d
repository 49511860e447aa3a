// `inspect` and `fields` show an object's public variables.
class node (value, next) { priv var secret = 1; var unset; fun method {} }
val list = node ("é", node ([1], nil));
putln (inspect (list)); // expect: node (value = "é", next = node (value = [1], next = nil))
list.next.next = list;
inspect ([list, error ("x")]); // expect: [node (value = "é", next = node (value = [1], next = node (...))), error (msg = "x")]
println (keys (fields (list)), fields (eof ("end"))); // expect: ["value", "next"]tab ["msg":"end"]
