// The classes of the space `yaep`. The parser itself is `src/earley`.

// What a parser reads. `code` is that of a terminal of the grammar.
class token (code) {}

// The builtin that makes trees relies on these being the only slots.
class anode (name, transl) {}

// The translation of a rule that has none.
val nil_anode = anode (final "$nil", nil);
// The translation of the terminal `error`.
val error_anode = anode (final "$error", nil);

// An Earley parser: give it a grammar with `set_grammar (text, strict)`, then call `parse (tokens, on_error)`.
final class parser () {
  var ambiguous_p = 0;
  priv var grammar = nil;
  priv val settings = tab [
    "set_lookahead" : 1, "set_one_parse" : 1, "set_cost" : 0, "set_recovery" : 1, "set_recovery_match" : 3,
    "set_debug" : 0
  ];

  priv fun set (setter, value) {
    val earlier = settings[setter];
    settings[setter] = builtin.yaep_setting (setter, value);
    return earlier;
  }

  fun set_lookahead (flag) { set ("set_lookahead", flag) != 0; }
  fun set_one_parse (flag) { set ("set_one_parse", flag); }
  fun set_cost (flag) { set ("set_cost", flag); }
  fun set_recovery (flag) { set ("set_recovery", flag); }
  fun set_recovery_match (n_toks) { set ("set_recovery_match", n_toks); }
  fun set_debug (level) { set ("set_debug", level); }

  fun set_grammar (descr, strict_p) { grammar = builtin.yaep_grammar (descr, strict_p); }

  fun parse (tokens, error_func) {
    if (type (error_func) != fun)
      throw partype ($"argument 2 of `parse` must be a function, not of the type {sprint (type (error_func))}");
    val outcome = builtin.yaep_parse (grammar, tokens, token, nil_anode, error_anode, settings["set_lookahead"],
        settings["set_one_parse"], settings["set_cost"], settings["set_recovery"], settings["set_recovery_match"],
        settings["set_debug"]);
    ambiguous_p = outcome[1];
    for (val report of outcome[2:]) error_func (report[0], report[1], report[2], report[3], report[4], report[5]);
    return outcome[0];
  }
}
