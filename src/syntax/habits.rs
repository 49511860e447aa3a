//! Dino's spelling of what other languages write differently.

/// For a word that the program has not declared.
pub fn habit_hint(word: &str) -> Option<&'static str> {
    Some(match word {
        "elif" | "elsif" | "elseif" => "Dino writes `else if`",
        "let" | "const" | "local" => "Dino writes `var` for a variable, and `val` for one that is not assigned again",
        "function" | "def" | "func" | "fn" | "lambda" => "Dino writes `fun name (parameters) { … }`",
        "null" | "None" | "NULL" | "undefined" => "did you mean `nil`?",
        "True" | "False" => "Dino writes `true` and `false`",
        "and" | "or" | "not" => "Dino writes `&&`, `||` and `!`",
        "switch" | "match" => "Dino writes `pmatch (value) { case pattern: … }`",
        "foreach" => "Dino writes `for (val x of source)`",
        "raise" => "Dino writes `throw error (message)`",
        "extends" => "a class takes the members of another with `use base;` in its body",
        "self" => "a method names the members of its object directly; `val self = this;` in the class keeps the object",
        "len" => "the length of `v` is `#v`",
        _ => return None,
    })
}

/// For `.name` on a vector or a table.
pub fn member_hint(name: &str) -> Option<&'static str> {
    Some(match name {
        "length" | "size" | "len" => "the length of `v` is `#v`",
        "push" | "append" => "`ins (v, x)` adds an element to `v`",
        _ => return None,
    })
}
