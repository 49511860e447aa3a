//! Writes a case as the data that the JIT works from: see `src/bytecode/template.rs`.

use crate::c_text::word;
use crate::templates::{Case, Instruction, entry_of};

/// What a template may call and still be pure.
const PURE_HELPERS: [&str; 10] =
    ["UNLIKELY", "LIKELY", "if", "box", "int_div", "int_mod", "float_to_int", "is_finite", "instance_tag", "box_float"];

const COPY: [&str; 4] = ["Piece::Result", "Piece::Text(\" = \")", "Piece::Part(0)", "Piece::Text(\";\")"];

pub fn to_rust(instruction: &Instruction, case: &Case) -> String {
    let input = |name: &str| instruction.inputs().position(|input| input.name == name).expect("an input");
    let precondition = |(kind, operands): &(String, Vec<String>)| match kind.as_str() {
        "IN_BOUNDS" => {
            format!("Precondition::InBounds {{ vector: {}, index: {} }}", input(&operands[0]), input(&operands[1]))
        }
        _ => format!("Precondition::Divisor({})", input(&operands[0])),
    };
    let (parts, template) = split(instruction, &case.body);
    format!(
        "\n  Case {{ name: {:?}, result: {}, inputs: &[{}], preconditions: &[{}], parts: &[{}], template: &[{}], total: {}, \
         gives_up: {}, throws: {}, freezes: {}, is_pure: {}, is_copy: {}, widens: {}, subsumes: {} }},",
        case.inputs.join("_").to_lowercase(),
        case.result.as_ref().map_or("None".to_owned(), |result| format!("Some({})", case_type(result))),
        case.inputs.iter().map(|input| case_type(input)).collect::<Vec<_>>().join(", "),
        case.preconditions.iter().map(precondition).collect::<Vec<_>>().join(", "),
        parts.join(", "),
        template.join(", "),
        !case.gives_up() && case.preconditions.is_empty(),
        case.gives_up(),
        case.body.contains("$throw"),
        case.freezes,
        is_pure(&case.body),
        matches!(&template[..], [result, equals, part, end, _] if [result, equals, part, end] == COPY),
        case.widens,
        case.subsumes,
    )
}

fn is_pure(body: &str) -> bool {
    let callee = |before: &str| {
        before.trim_end().rsplit(|it: char| !it.is_ascii_alphanumeric() && it != '_').next().map(str::to_owned)
    };
    let calls = body.match_indices('(').filter_map(|(index, _)| callee(&body[..index])).filter(|name| !name.is_empty());
    let is_plain = |name: String| name.starts_with("__builtin_") || PURE_HELPERS.contains(&name.as_str());
    !body.contains("->") && calls.into_iter().all(is_plain)
}

/// The parts that `body` reads, and its pieces.
fn split(instruction: &Instruction, body: &str) -> (Vec<String>, Vec<String>) {
    let (mut parts, mut pieces) = (Vec::new(), Vec::new());
    for statement in body.split_inclusive("; ").map(str::trim) {
        let mut fragments = statement.split('$');
        let text = |text: &str| (!text.is_empty()).then(|| format!("Piece::Text({text:?})"));
        pieces.extend(fragments.next().and_then(text));
        for fragment in fragments {
            let (name, mut rest) = word(fragment);
            let input = |name: &str| instruction.inputs().position(|input| input.name == name);
            let vector = |suffix: &str| name.strip_suffix(suffix).and_then(input);
            let operand = instruction.operands.iter().find(|operand| operand.name == name);
            let entry = entry_of(name).and_then(|(table, key)| input(table).zip(input(key)));
            let entry = entry.map(|(table, key)| format!("Part::Entry {{ table: {table}, key: {key} }}"));
            let part = match (name, input(name), operand) {
                ("taken", ..) => Err("Taken"),
                ("fail" | "throw", ..) => Err("Fail"),
                _ if entry.is_some() => Ok(entry.unwrap_or_default()),
                (_, Some(input), _) if rest.starts_with(".tag") => {
                    rest = &rest[".tag".len()..];
                    Ok(format!("Part::Tag({input})"))
                }
                (_, Some(input), _) => Ok(format!("Part::Input({input})")),
                (_, _, Some(operand)) if operand.kind == "OUT" => Err("Result"),
                (_, _, Some(operand)) => Ok(format!("Part::Operand({})", operand.place)),
                _ => Ok(vector("_data").map_or_else(
                    || format!("Part::Length({})", vector("_length").expect("a vector's part")),
                    |input| format!("Part::Data({input})"),
                )),
            };
            pieces.push(part.map_or_else(
                |piece| format!("Piece::{piece}"),
                |part| {
                    parts.extend(Some(part.clone()).filter(|part| !parts.contains(part)));
                    format!("Piece::Part({})", parts.iter().take_while(|known| **known != part).count())
                },
            ));
            pieces.extend(text(rest));
        }
        pieces.push("Piece::End".to_owned());
    }
    (parts, pieces)
}

fn case_type(name: &str) -> String {
    match (name.strip_suffix('s'), name.starts_with("Mut")) {
        (Some(element), true) => format!("CaseType::Writable(Element::{})", &element[3..]),
        (Some(element), false) => format!("CaseType::Readable(Element::{element})"),
        (None, _) => format!("CaseType::{name}"),
    }
}
