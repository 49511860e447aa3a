//! The little that the build needs to know of C as text.

pub fn without_comments(text: &str) -> String {
    let mut pieces = text.split("/*");
    let first = pieces.next().unwrap_or_default();
    pieces.fold(first.to_owned(), |kept, piece| kept + piece.split_once("*/").expect("a comment ends").1)
}

/// Splits text that starts with a bracket into what the brackets hold and what follows them.
pub fn bracketed(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let mut depth = 0;
    for (index, character) in text.char_indices() {
        match character {
            '(' | '{' => depth += 1,
            ')' | '}' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return (text[1..index].trim(), &text[index + 1..]);
        }
    }
    panic!("unbalanced brackets in {text:?}");
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || character == '$'
}

/// Splits off the leading identifier.
pub fn word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find(|character| !is_word_character(character)).unwrap_or(text.len()))
}

pub fn list(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// Rewrites each identifier that is not a field's name. `rewrite` may consume text that follows it.
pub fn rewrite_words<'a>(mut text: &'a str, mut rewrite: impl FnMut(&'a str, &mut &'a str) -> String) -> String {
    let mut result = String::new();
    while let Some(start) = text.find(is_word_character) {
        result += &text[..start];
        let (name, rest) = word(&text[start..]);
        text = rest;
        let is_field = result.ends_with('.') || result.ends_with("->");
        result += &if is_field { name.to_owned() } else { rewrite(name, &mut text) };
    }
    result + text
}

/// Takes the parenthesized text at the start of `rest`.
pub fn take_arguments<'a>(rest: &mut &'a str) -> &'a str {
    let (inside, after) = bracketed(rest);
    *rest = after;
    inside
}

/// `RT(name)` becomes `rt_name`, a macro of the runtime table.
pub fn bind_runtime_calls(text: &str) -> String {
    rewrite_words(text, |name, rest| if name == "RT" { format!("rt_{}", take_arguments(rest)) } else { name.into() })
}

/// The macros and functions of a header, each with its name.
pub fn definitions(header: &str) -> Vec<(String, String)> {
    let header = bind_runtime_calls(&without_comments(header));
    let mut found = Vec::new();
    let mut lines = header.lines().filter(|line| !line.trim().is_empty());
    while let Some(line) = lines.next() {
        if let Some(rest) = line.strip_prefix("#define") {
            found.push((word(rest).0.to_owned(), line.to_owned()));
        } else {
            let head = line.rsplit_once('(').unwrap_or_default().0;
            let name = head.rsplit([' ', '*']).next().unwrap_or_default();
            let body: Vec<&str> = lines.by_ref().take_while(|&line| line != "}").collect();
            found.push((name.to_owned(), format!("{line}\n{}\n}}", body.join("\n"))));
        }
    }
    found
}

/// Splits a declaration such as `const Value *items` into its name and its type in Rust.
pub fn declaration_in_rust(declaration: &str) -> (&str, String) {
    let split = declaration.rfind([' ', '*']).expect("a declaration has a type") + 1;
    let (c_type, name) = declaration.split_at(split);
    let c_type = c_type.trim().trim_start_matches("struct ");
    let plain = |base: &str| match base.trim() {
        "void" => "std::ffi::c_void".to_owned(),
        "double" => "f64".to_owned(),
        "volatile i64" => "std::sync::atomic::AtomicI64".to_owned(),
        other => other.to_owned(),
    };
    let rust_type = match c_type.strip_suffix('*') {
        Some("Vm ") => "&mut Vm".to_owned(),
        Some(base) => match base.strip_prefix("const ") {
            Some(base) => format!("*const {}", plain(base)),
            None => format!("*mut {}", plain(base)),
        },
        None if c_type == "void" => "()".to_owned(),
        None => plain(c_type),
    };
    match name.trim_end_matches(']').split_once('[') {
        Some((name, length)) => (name, format!("[{rust_type}; {length:0>1}]")),
        None => (name, rust_type),
    }
}
