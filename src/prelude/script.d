// The space `script`.

// A table of the program's arguments, read as `declarations` say. It answers `--help` and mistakes by itself.
fun options (about, declarations, arguments = argv) {
  val outcome = builtin.read_options (about, declarations, arguments);
  if (type (outcome) == tab) return outcome;
  val [message, status] = outcome;
  fput (status == 0 ? stdout : stderr, message);
  exit (status);
}

// Writes the program's name and `message` to the standard error output, and exits with `status`.
fun fail (message, status = 1) {
  fputln (stderr, script.name, ": ", message);
  exit (status);
}

// A progress bar for `total` steps, or a counter if that is nil. It shows only if `stderr` is a terminal.
final class progress (total = nil, label = "") {
  var done = 0;
  priv var bar = builtin.progress_start ();

  fun finish {
    if (bar !== nil) builtin.progress_draw (bar, label, done, total, true);
    bar = nil;
  }

  fun step (count = 1) {
    done += count;
    if (bar === nil) return;
    if (total !== nil && done >= total) finish ();
    else builtin.progress_draw (bar, label, done, total);
  }

  step (0);
}
