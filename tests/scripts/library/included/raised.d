// The names of the exception classes that the given functions raise.
fun raised (...) {
  var names = "";
  for (var i = 0; i < #args; i++) {
    var name = "nothing";
    try { args[i] (); } catch (except) { name = re.sub (`class (.*\.)?`, sprint (closure (e)), ""); }
    names @= (i > 0 ? " " : "") @ name;
  }
  names;
}

// The message of the exception that `action` raises.
fun message (action) {
  try { action (); } catch (error) { return e.msg; }
  "nothing";
}
