// The space `process`.

// What a command has left: its exit `status`, its standard output `out` and its error output `err`.
final class result (status, out, err) {}

// Raised, under the option "check", for a command whose status is not 0. `result` tells more.
class failed (msg, result) { use error former msg; }

// Raised for a command that was stopped at its "timeout". `result` has its output until then.
class timeout (msg, result) { use error former msg; }

priv fun outcome (state) {
  val [status, out, err, _] = builtin.process_outcome (state);
  result (status, out, err);
}

priv fun reach (state, goal, name) {
  var verdict = 0;
  while (verdict == 0) verdict = builtin.process_advance (state, goal);
  if (verdict == 2) throw timeout ($"{sprint (name)} took too long, and was stopped", outcome (state));
}

priv fun conclude (state, name) {
  try {
    reach (state, 'e', name);
  } catch (except) {
    builtin.process_stop (state);
    throw e;
  }
  val [status, out, err, is_checked] = builtin.process_outcome (state), ending = result (status, out, err);
  if (!is_checked || status == 0) return ending;
  val complaints = text.lines (text.trim (err)), reason = #complaints > 0 ? ": " @ last (complaints) : "";
  throw failed ($"{sprint (name)} ended with the status {status}{reason}", ending);
}

// Runs a command, given as a vector of its name and its arguments, with no shell. Gives its `result`.
fun run (arguments, options = nil) { conclude (builtin.process_start (arguments, options), arguments[0]); }

// Starts a command as `run` does, and gives an object that streams to and from it.
final class start (priv arguments, priv options = nil) {
  priv val state = builtin.process_start (arguments, options, true), name = arguments[0];
  val pid = builtin.process_id (state);

  fun write (string) {
    builtin.process_send (state, string @ "");
    reach (state, 's', name);
    builtin.process_check_sent (state);
  }

  fun close_input {
    builtin.process_send (state);
    reach (state, 's', name);
  }

  fun next {
    reach (state, 'l', name);
    builtin.process_take (state);
  }

  fun read (count) {
    reach (state, int (count), name);
    builtin.process_take (state, count);
  }

  fun is_running { builtin.process_is_running (state); }
  fun kill (signal = 15) { builtin.process_signal (state, signal); }
  fun finish { conclude (state, name); }
}
