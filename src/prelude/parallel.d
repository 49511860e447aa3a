// Workers: threads with a heap each.

// A call that a worker is making.
final class job (priv val state) {
  // Waits for the call to end, and gives a copy of its result or raises its exception.
  fun result { builtin.job_result (state); }

  fun is_done { builtin.job_is_done (state); }

  // Stops the worker at once. `result` then raises `sync.cancelled`.
  fun cancel { builtin.job_cancel (state); }
}

// Starts `f (args...)` in a worker, on a copy of all that it can reach.
fun spawn (f, ...) { job (builtin.job_spawn (f, args)); }

priv fun serve (f) {
  for (var items = builtin.job_exchange (nil); items != nil; items = builtin.job_exchange (items))
    for (var index = 0; index < #items; index++) items[index] = f (items[index]);
}

// Like `map (f, vector)`, with the calls spread over so many `workers`, by default one for each core.
fun map (f, vector, workers = nil) {
  val state = builtin.job_map (serve, f, vector, workers);
  try {
    return builtin.job_result (state);
  } finally {
    builtin.job_cancel (state);
  }
}
