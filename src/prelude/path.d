// The classes of the space `path`.

// Goes through all that is in `folder`, at any depth, for `for … of`. It reads each folder when it gets there.
final class walk (priv folder, priv on_error = nil) {
  priv val state = builtin.walk_start (folder);
  var kind = nil;

  fun next {
    for (;;) {
      var found;
      try {
        found = builtin.walk_next (state);
      } catch (sys.syserror) {
        if (on_error === nil) throw e;
        on_error (e);
        continue;
      }
      if (found === nil) throw eof ($"there is nothing more in {folder}");
      kind = builtin.walk_kind (state);
      return found;
    }
  }

  fun skip { builtin.walk_skip (state); }
}
