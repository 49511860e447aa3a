// The classes of the space `binary`.

// Computes `sha256` in pieces: `add (bytes)` takes the next, and `digest ()` gives the digest of all so far.
final class sha256_hasher () {
  priv val state = builtin.sha256_start ();
  fun add (bytes) { builtin.sha256_add (state, bytes); }
  fun digest { builtin.sha256_digest (state); }
}
