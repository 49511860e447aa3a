// The function of the space `re` that calls back into the program.

// A copy with every match, or the first `count`, replaced by a template or by what `replacement (groups)` gives.
fun replace (regex, string, replacement, count = -1) {
  if (type (replacement) != fun) return builtin.re_replace (regex, string, replacement, count);
  val pieces = builtin.re_cut (regex, string, count);
  for (var i = 1; i < #pieces; i += 2) {
    val piece = replacement (pieces[i]), kind = type (piece);
    if (!builtin.is_text (piece) && kind != char && kind != int && kind != long && kind != float)
      throw invresult ($"the function given to `replace` must return a string, not a value of type {sprint (kind)}");
    pieces[i] = piece;
  }
  text.join (pieces, "");
}
