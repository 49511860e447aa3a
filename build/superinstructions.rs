//! Writes a handler for each line of `superinstructions.txt`, which does what those that it names do, one after another.

use crate::handlers::Special;
use crate::templates::Instruction;

/// A handler, and a bit for each of its inputs that is the result of the part before.
type Part<'a> = (&'a Special<'a>, usize);

pub fn to_c(list: &str, instructions: &[Instruction], specials: &[Special]) -> String {
    let part = |word: &str| {
        let (name, forwarded) = word.split_once('/').unwrap_or((word, "0"));
        assert_ne!(name, "do_loop", "native code takes a loop over by replacing its handler");
        let special = specials.iter().find(|special| special.name == name);
        (special.unwrap_or_else(|| panic!("no handler is called {name}")), forwarded.parse().expect("a mask"))
    };
    let (mut handlers, mut rows) = (String::new(), String::new());
    let lines: Vec<&str> = list.lines().filter(|line| !line.starts_with('#')).collect();
    for line in &lines {
        let (start, _) = line.rsplit_once(' ').expect("a line names several handlers");
        assert!(!start.contains(' ') || lines.contains(&start), "`{line}` needs a line for `{start}`");
        let parts: Vec<Part> = line.split(' ').map(part).collect();
        let [name, start] = [line, start].map(|words| words.replace(' ', "__").replace('/', ""));
        let bodies: String = (0..parts.len()).map(|index| body(&parts, index)).collect();
        let (first, (last, forwarded)) = (parts[0].0, parts[parts.len() - 1]);
        handlers += &format!("HANDLER({name}) {{\n{bodies}}}\n");
        rows += &format!("{{{name}, {}, {start}, {}, {forwarded}}},\n", first.name, last.name);
    }
    let names: String = specials.iter().map(|special| format!("{{{0}, {0:?}}},\n", special.name)).collect();
    format!(
        "{handlers}const Superinstruction dino_superinstructions[] = {{\n{rows}{{0, 0, 0, 0, 0}}}};\n{}\
         #ifdef COUNTING\nconst struct HandlerName handler_names[] = {{\n{names}{{0, 0}}}};\n#endif\n",
        forwarded_inputs(instructions),
    )
}

fn body(parts: &[Part], index: usize) -> String {
    let (special, forwarded) = parts[index];
    let mut code = special.body(forwarded, &format!("result{}", index.saturating_sub(1)));
    let mut start = String::new();
    if index > 0 {
        // The instruction may have gone over to another case, which its own handler has.
        code = code.replace("goto fail", "DISPATCH()");
        start += &format!("part{index}: ip++;\n");
    }
    if let Some(&(_, wanted)) = parts.get(index + 1) {
        code = code.replace("NEXT()", &format!("goto part{}", index + 1));
        if wanted != 0 {
            code = code.replace("SET(", &format!("SET_AND_KEEP(result{index}, "));
            start += &format!("Value result{index};\n");
        }
    }
    format!("{start}{{\n{}}}\n", code.replace("goto fail", &special.give_up()))
}

/// The function that gives those bits for the instruction after `previous`.
fn forwarded_inputs(instructions: &[Instruction]) -> String {
    let has_result = |it: &&Instruction| it.operand_of_kind("OUT").or(it.operand_of_kind("NEW_SCOPE")).is_some();
    let writers: String = instructions
        .iter()
        .filter(has_result)
        .map(|instruction| format!("case OPCODE_{}: ", instruction.name))
        .collect();
    let reader = |instruction: &Instruction| {
        let bit = |(bit, place)| format!(" | (previous[1].operands[{place}] == previous->operands[0]) << {bit}");
        let bits: String = instruction.inputs().map(|input| input.place).enumerate().map(bit).collect();
        format!("case OPCODE_{}: return 0{bits};\n", instruction.name)
    };
    format!(
        "i64 dino_forwarded_inputs(const Code *previous) {{\nswitch (previous->opcode) {{ {writers}break; default: return 0; }}\n\
         switch (previous[1].opcode) {{\n{}default: return 0;\n}}\n}}\n",
        instructions.iter().map(reader).collect::<String>(),
    )
}
