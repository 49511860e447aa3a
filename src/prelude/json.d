// The classes of the space `json`.

// Goes through a file of JSON Lines, a value on each line, for `for … of`. `source` is a path or an open file.
final class records (priv source) {
  priv val is_path = type (source) == vec;
  priv var input = is_path ? open (source, "r") : source, count = 0;
  priv val name = builtin.file_name (input);

  fun next {
    while (input !== nil) {
      var string;
      try {
        string = fgetln (input);
      } catch (eof) {
        if (is_path) close (input);
        input = nil;
        break;
      }
      count++;
      if (#string > 0 && (string[0] == '{' || #text.trim (string) > 0)) return builtin.json_line (string, name, count);
    }
    throw eof ($"there are no more values in {name}");
  }

  fun line { count; }
  fun reject (reason) { throw invinput ($"bad JSON in {name} at line {count}: {reason}"); }
}
