use super::*;
use crate::bytecode::{Constant, Opcode};
use crate::prelude::{LibraryKind, Signature};

/// Uses every kind of line, operand and constant, as `print` spells them but for the spaces.
const SAMPLE: &str = r#"dino bytecode 2

file 0 "a b.d"
file 1 "é\".d"
run @main
library "lang.point" fun @point
extern &level "level" at 0:1:8 variable
extern &hypot "hypot" at 0:1:15 typed 0 (float, float) -> float

c_unit 0 file 0
    .fragment 2
    "val_t level; /* \"; */\n"

block %top
    .slot 0 "count"
    .pub "count" var 0
    .pub "level" extern &level

block %point in %top of @point destroy @destroy
    .slot 0 "x"
    .priv "x" val 0
    .trusts @point, @destroy

main @main "" in %top at 0:1:1
    .registers 8
    .handler L1 L3 -> L4
    move r2, -7 at 2:3
  L1:
    move r6, 1.0
    call r3, @point, (r4, 1) at 1:5:6
  L3:
    jump L5
  L4:
    catch r3
  L5:
    loop
    step_less r2, r2, 10, L5
    new_string r4, "a\n\u{0};\u{d800}'"
    add r5, '\'', -12345678901234567890L
    add r5, nan.fff8000000000000, -inf
    equal r5, type.vec, $sys.enoent
    call_builtin r5, $io.putln, (r2, 3)
    get_library r5, $io.stdout
    load_c 0
    call_extern r5, &hypot, (r2, 2)
    get_member r5, r3, "x"
    set_global 0, nil ; count
    return unassigned

class @point "point" in %top at 1:1:7 !jit
    .parameters 1 required 1
    .registers 5
    .uses $lang.except
    .scope r3 %point
    new_instance r3, %point, r1, 1
    closure r4, @destroy, r3, 0
    get_slot r4, r3, 1, 0 ; count
    return r3

fun @destroy "destroy" in %point at 1:2:7 library abstract
    .parameters 2 required 0 variadic
    .registers 4

end
"#;

fn read_text(text: &str) -> Result<Program, Refusal> {
    let signature =
        Signature { least: 0, most: 9, gives_result: false, keeps_arguments: false, mutates: false, suspends: false };
    read(text.as_bytes(), &|name| match name {
        "io.putln" => Some(LibraryKind::Function(signature)),
        "io.stdout" => Some(LibraryKind::Variable { assignable: false }),
        _ => None,
    })
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

#[test]
fn what_is_read_prints_the_same() {
    let program = read_text(SAMPLE).unwrap();
    assert_eq!(words(&print(&program)), words(SAMPLE));
    let main = &program.functions[0];
    assert_eq!(main.constants[..2], [Constant::Int(-7), Constant::Float(1.0)]);
    assert_eq!((main.code[3].position.file, main.code[3].position.line), (1, 5));
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let saved = format!("\u{feff}{}", SAMPLE.trim_end().replace('\n', "\r\n").replace("    ", "\t"));
    assert_eq!(print(&read_text(&saved).unwrap()), print(&read_text(SAMPLE).unwrap()));
}

#[test]
fn proven_types_are_shown_but_not_believed() {
    let mut program = read_text(SAMPLE).unwrap();
    program.functions[0].code.iter_mut().find(|i| i.opcode == Opcode::Add).unwrap().typed = Some(0);
    let text = print(&program);
    assert!(text.contains("add.int_int r5"));
    assert!(read_text(&text).unwrap().functions[0].code.iter().all(|instruction| instruction.typed.is_none()));
}

#[test]
fn no_instruction_is_spelled_like_a_section() {
    for word in ["file", "run", "library", "c_unit", "block", "extern", "fun", "class", "fiber", "main", "end"] {
        assert_eq!(Opcode::from_name(word), None);
    }
}

#[test]
fn each_broken_rule_is_refused_on_its_line() {
    // The text to replace, its replacement, the message, and how many lines further down the refusal points.
    let edits = [
        ("bytecode 2", "bytecode 99", "format 99", 0),
        ("dino bytecode 2", "putln (1);", "not a bytecode file", 0),
        ("\nend\n", "\n", "cut short", -1),
        ("run @main", "run @point", "not of kind `main`", 0),
        ("\"hypot\" at", "\"f(); g\" at", "not an identifier", 0),
        ("(float, float)", "(tab)", "found `tab`", 0),
        ("typed 0", "typed 1", "no C unit 1", 0),
        ("var 0", "var 1", "slot 1 is outside", 0),
        ("extern &level\n", "extern &hypot\n", "not a variable", 0),
        ("%point in %top", "%point in %point", "parent that comes before", 0),
        ("destroy @destroy", "destroy @point", "another block", 0),
        ("L1 L3 -> L4", "L1 L3 -> L5", "start with `catch`", 0),
        ("L1 L3 -> L4", "L3 L1 -> L4", "ends before it starts", 0),
        ("move r2, -7", "mov r2, -7", "no instruction `mov`", 0),
        ("move r2, -7", "move r0, -7", "r0 belongs", 0),
        ("move r2, -7", "move r1, -7", "may not write", 0),
        ("move r2, -7", "move r8, -7", "outside the frame", 0),
        ("move r2, -7", "move r2, 9223372036854775808", "expected a register or a constant", 0),
        ("move r2, -7", "move r2, @destroy", "another block", 0),
        ("move r2, -7", "move r2, @main", "not a value", 0),
        ("move r2, -7", "move r2, '\\u{80000000}'", "not a character", 0),
        ("move r2, -7", "negate r2, unassigned", "only `move` and `return`", 0),
        ("move r6, 1.0", "move r7, 1.0", "r6 may be read before", 1),
        ("(r4, 1) at 1:5:6", "(r4, 1) at 2:5:6", "no file 2", 0),
        ("(r4, 1)", "(r4, 4294967295)", "outside the frame", 0),
        ("(r4, 1)", "(r1, 0)", "window starts", 0),
        ("(r4, 1)", "(r2, 0)", "destroys r2", 0),
        ("call r3, @point", "tail_call @point", "under a handler", 0),
        ("jump L5", "jump L4", "only an exception", 0),
        ("jump L5", "jump L1", "must go to a `loop`", 0),
        ("jump L5", "jump L9", "expected a label", 0),
        ("jump L5", "tick", "runs on into a `catch`", 0),
        ("r2, r2, 10", "r2, r2, r2", "another register", 0),
        ("new_string r4,", "new_string r4, 5 ;", "string constant", 0),
        ("$sys.enoent", "$sys.nothing", "no `sys.nothing`", 0),
        ("$io.putln", "$io.stdout", "not a builtin", 0),
        ("get_library r5, $io.stdout", "set_library $io.stdout, 1", "cannot be assigned", 0),
        ("load_c 0", "slice r5, r2, (r2, 2)", "three bounds", 0),
        ("r5, &hypot", "r5, &level", "not a function", 0),
        ("return unassigned", "tick", "off the end", 0),
        ("return unassigned", "raise $io.file, 1", "not an exception class", 0),
        (".scope r3", ".scope r2", "cannot be a scope", -4),
        ("1 required 1", "1 required 2", "fewer parameters", -1),
        ("%point, r1, 1", "%point, r1, 2", "at most 1", 0),
        ("%point, r1, 1", "%point, r3, 1", "parent", 0),
        ("new_instance r3, %point, r1, 1", "as_scope r3, %top, r2", "another block", 0),
        ("@destroy, r3, 0", "@destroy, r3, 1", "another block", 0),
        ("r4, r3, 1, 0", "r4, r3, 2, 0", "above the top level", 0),
        ("r4, r3, 1, 0", "r4, r2, 0, 0", "not a scope register", 0),
        ("library abstract", "library", "abstract or has code", 0),
    ];
    for (old, new, message, offset) in edits {
        let line = SAMPLE[..SAMPLE.find(old).unwrap()].matches('\n').count() as i32 + 1;
        let refusal = read_text(&SAMPLE.replacen(old, new, 1)).expect_err(new);
        assert!(refusal.message.contains(message), "{new}: {refusal}");
        assert_eq!(refusal.line as i32, line + offset, "{new}: {refusal}");
    }
}

#[test]
fn no_cut_or_deletion_panics() {
    let cuts = || SAMPLE.char_indices().map(|(at, c)| (&SAMPLE[..at], &SAMPLE[at + c.len_utf8()..]));
    assert_eq!(cuts().filter(|(before, _)| read_text(before).is_ok()).count(), 1);
    for (before, after) in cuts() {
        if let Ok(program) = read_text(&format!("{before}{after}")) {
            assert!(read_text(&print(&program)).is_ok());
        }
    }
}
