// An object also offers the members of the objects around its class.
class house (street) {
  priv var key = 1;
  class room (name) { class shelf {} }
}
val home = house ("Elm"), shelf = home.room ("hall").shelf ();
shelf.street = "Oak";
putln (shelf.name, " ", home.street, " ", try (shelf.key + 0, accessop)); // expect: hall Oak 0
obj town { var mayor = "Rex"; class citizen {} }
putln (town.citizen ().mayor); // expect: Rex
fun build (pub plan) { class hut {} hut (); }
putln (try (build (1).plan + 0, accessop), " ", re.gsub (`\(\d+\)`, sprint (build (1)), ""));
// expect: 0 instance build.hut
// Only a context that is an object tells objects apart.
putln (build (1) == build (2), house (1).room (0) == house (1).room (0)); // expect: 10
var found;
{ var secret = 1; fun spy {} found = spy; }
putln (try (context (found).secret = 2, accessop)); // expect: 0
val some = home;
putln (try (for (some.room in tab []);, accessop)); // expect: 0
fun destroy { putln ("the end"); } // expect: the end
