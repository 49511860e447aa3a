// The classes of the space `csv`.

priv class reader (source, options, has_header) {
  val is_path = type (source) == vec;
  var input = is_path ? open (source, "r") : source;
  val name = builtin.file_name (input), state = builtin.csv_start (name, options, has_header);
  if (lookup (options, "encoding") !== nil) set_file_encoding (input, options["encoding"]);

  fun row (names) {
    var found = builtin.csv_row (state, names);
    while (found === nil && input !== nil) {
      try {
        found = builtin.csv_row (state, names, fgetln (input));
      } catch (eof) {
        if (is_path) close (input);
        input = nil;
      }
    }
    if (found === nil) found = builtin.csv_row (state, names, nil);
    if (found === nil) throw eof ($"there are no more rows in {name}");
    found;
  }

  fun line { builtin.csv_line (state); }
  fun reject (reason) { throw invinput ($"bad CSV in {name} at line {line ()}: {reason}"); }
}

// The key of each column: its title, or the one of `wanted` that differs from that only in case. Others get nil.
priv fun keys_of (input, titles, wanted) {
  val spellings = tab [], found = tab [], names = [];
  if (wanted !== nil)
    for (val column of wanted) spellings[text.casefold (column)] = final new column;
  for (val field of titles) {
    val title = final text.trim (field);
    val key = wanted !== nil ? lookup (spellings, text.casefold (title)) : #title > 0 ? title : nil;
    if (key !== nil && key in found) input.reject ($`two columns are named "{key}"`);
    found[key] = true;
    ins (names, key);
  }
  for (val column of spellings)
    if (!(column in found))
      input.reject ($`the first row must name the columns, but "{column}" is not among: {text.join (titles, ", ")}`);
  names;
}

// Goes through the rows of a CSV file, each a vector of strings, for `for … of`. `source` is a path or an open file.
final class rows (priv source, priv options = tab []) {
  priv val input = reader (source, options, false);
  fun next { input.row (nil); }
  fun line { input.line (); }
  fun reject (reason) { input.reject (reason); }
}

// Like `rows`, but the first row names the columns, and each of the others is a table by those names.
final class records (priv source, priv options = tab []) {
  priv val input = reader (source, options, true);
  priv var titles;
  if (!try (titles = input.row (nil), eof)) throw invinput ($"bad CSV in {input.name}: the file is empty");
  priv val names = keys_of (input, titles, lookup (options, "columns"));
  val columns = [];
  for (val name of names)
    if (name !== nil) ins (columns, name);

  fun next { input.row (names); }
  fun line { input.line (); }
  fun reject (reason) { input.reject (reason); }
}
