// Inherited code still reaches the object that its class was written in.
obj plain { priv var made = 0; class part { fun count { made++; made; } } }
class user { use plain.part; }
putln (user ().count (), user ().count ()); // expect: 12

fun local (start) {
  obj held { priv var made = start; class part { fun count { made++; made; } } }
  class user { use held.part; }
  user ().count () + user ().count ();
}
putln (local (10)); // expect: 23

class first { fun name { "first"; } fun say { name (); } }
class second { use first later name; fun name { "second"; } }
class third { use second later name; fun name { "third"; } }
putln (third ().say ()); // expect: third
