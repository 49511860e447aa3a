//! Dino's regular expressions are those of Oniguruma 5. This respells one for the later version in use.

/// Letters that have since got a meaning after a backslash.
const ONCE_PLAIN: &str = "KNORXYouy";

/// The error tells what is wrong with `source`.
pub fn respelled(source: &str) -> Result<String, &'static str> {
    let (mut out, mut rest, mut open_classes) = (String::new(), source, 0usize);
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        match character {
            '\\' => {
                rest = escape(rest, &mut out)?;
                continue;
            }
            '[' => open_classes += 1,
            ']' => open_classes = open_classes.saturating_sub(1),
            '{' if open_classes == 0 && is_reversed_bound(rest) => {
                return Err("a bound's maximum is below its minimum");
            }
            _ => {}
        }
        out.push(character);
    }
    Ok(out)
}

/// Oniguruma tries a pattern whose first character is that of `.*` only at the starts of lines, even if an assertion
/// comes before it. This puts something there that could take a character, and never does.
pub fn without_false_anchor(respelled: &str) -> String {
    let (mut out, mut characters) = (String::new(), respelled.chars());
    let (mut open_classes, mut has_asserted) = (0usize, false);
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        match character {
            '\\' => {
                has_asserted |= rest.starts_with(['b', 'B', 'G', 'z', 'Z']);
                out.push(character);
                out.extend(characters.next());
                continue;
            }
            '[' => open_classes += 1,
            ']' => open_classes = open_classes.saturating_sub(1),
            '$' => has_asserted = true,
            '(' => has_asserted |= ["?=", "?!", "?<=", "?<!"].iter().any(|kind| rest.starts_with(kind)),
            '.' if has_asserted && open_classes == 0 && rest.starts_with(['*', '+', '{']) && is_unbounded(rest) => {
                out.push_str(r"[^\s\S]?");
            }
            _ => {}
        }
        out.push(character);
    }
    out
}

fn is_unbounded(quantifier: &str) -> bool {
    quantifier
        .strip_prefix('{')
        .is_none_or(|rest| rest.trim_start_matches(|next: char| next.is_ascii_digit()).starts_with(",}"))
}

fn is_reversed_bound(text: &str) -> bool {
    let end = text.find(|next: char| !next.is_ascii_digit() && next != ',').filter(|&end| text[end..].starts_with('}'));
    let numbers = end.and_then(|end| text[..end].split_once(','));
    numbers.is_some_and(
        |(least, most)| matches!((least.parse::<u32>(), most.parse::<u32>()), (Ok(least), Ok(most)) if least > most),
    )
}

/// Adds the escape whose backslash came just before `text`, and gives what follows it.
fn escape<'a>(text: &'a str, out: &mut String) -> Result<&'a str, &'static str> {
    // In UTF-8, `\xe9` and `\351` would be bytes rather than characters.
    let code = text.get(..3).and_then(|escape| match escape.as_bytes() {
        [b'x', first, _] if first.is_ascii_hexdigit() => u32::from_str_radix(&escape[1..], 16).ok(),
        [b'2' | b'3', ..] => u32::from_str_radix(escape, 8).ok(),
        _ => None,
    });
    if let Some(code) = code {
        out.push_str(&format!("\\x{{{code:x}}}"));
        return Ok(&text[3..]);
    }
    if let Some(property) = text.strip_prefix(['p', 'P']).and_then(|rest| rest.strip_prefix('{')) {
        let name = property.strip_prefix('^').unwrap_or(property);
        if !name.starts_with(|first: char| first.is_ascii_uppercase()) {
            return Err("the name of a character property starts with a capital letter");
        }
        let prefix = if name.starts_with("Punct}") { "Posix" } else { "" };
        out.extend(["\\", &text[..text.len() - name.len()], prefix]);
        return Ok(name);
    }
    let (escaped, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
    let is_hexadecimal = escaped == "u" && rest.bytes().take(4).filter(u8::is_ascii_hexdigit).count() == 4;
    let is_plain = !escaped.is_empty() && ONCE_PLAIN.contains(escaped) && !is_hexadecimal;
    out.extend([if is_plain { "" } else { "\\" }, escaped]);
    Ok(rest)
}
