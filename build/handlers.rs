//! Writes the interpreter's handlers.
//!
//! Each instruction has a general handler, which accepts any operands and records what it sees. Once warm, it gives
//! way to a special one, made for one case and for which of the inputs are constants (a bit each in a "mask").

use crate::c_text::rewrite_words;
use crate::templates::{Case, Instruction, Operand, entry_of};

/// A handler that records nothing more.
pub struct Special<'a> {
    pub name: String,
    instruction: &'a Instruction,
    mask: usize,
    code: String,
}

impl Special<'_> {
    /// Its C, with `goto fail` where its case does not apply. The inputs in the mask `forwarded` are not read from
    /// their registers, but from the C variable `previous`.
    pub fn body(&self, forwarded: usize, previous: &str) -> String {
        let source = |bit: usize, operand: &str| match (forwarded >> bit & 1, self.mask >> bit & 1) {
            (1, _) => format!("&{previous}"),
            (_, 1) => format!("CONSTANT({operand})"),
            _ => format!("REGISTER({operand})"),
        };
        bind_operands(self.instruction, source) + &self.code
    }

    /// Goes to its instruction's general handler.
    pub fn give_up(&self) -> String {
        format!("GO(op_{})", self.instruction.name)
    }
}

#[derive(Default)]
pub struct Handlers<'a> {
    pub specials: Vec<Special<'a>>,
    generals: String,
    /// The cases of `dino_typed_handler`.
    typed: String,
}

impl<'a> Handlers<'a> {
    pub fn of(instructions: &'a [Instruction]) -> Self {
        let mut handlers = Self::default();
        for instruction in instructions {
            let general = match &instruction.interpret {
                Some(code) => handlers.for_frames(instruction, code),
                None => handlers.for_cases(instruction),
            };
            handlers.generals += &format!("HANDLER(op_{}) {{\n{general}}}\n", instruction.name);
        }
        handlers
    }

    pub fn to_c(&self, instructions: &[Instruction]) -> String {
        let names = || instructions.iter().map(|instruction| &instruction.name);
        let define = |it: &Special| {
            format!("HANDLER({}) {{\n{}}}\n", it.name, it.body(0, "").replace("goto fail", &it.give_up()))
        };
        format!(
            "{}{}{}Handler *const dino_general_handlers[] = {{ {}}};\n\
             Handler *dino_typed_handler(int opcode, int case_index, int mask) {{\n\
             switch (opcode << 8 | case_index << 4 | mask) {{\n{}default: return 0;\n}}\n}}\n",
            names().map(|name| format!("HANDLER(op_{name});\n")).collect::<String>(),
            self.specials.iter().map(define).collect::<String>(),
            self.generals,
            names().map(|name| format!("op_{name}, ")).collect::<String>(),
            self.typed,
        )
    }

    /// `stem` is the start of its name, which ends in an `r` for each input in a register and a `k` for each constant.
    fn add(&mut self, instruction: &'a Instruction, stem: &str, mask: usize, code: String) -> String {
        let letter = |bit: usize| if mask >> bit & 1 == 1 { 'k' } else { 'r' };
        let letters: String = (0..instruction.inputs().count()).map(letter).collect();
        let name = [stem, &letters].join("_").trim_end_matches('_').to_owned();
        self.specials.push(Special { name: name.clone(), instruction, mask, code });
        name
    }

    /// These two add an instruction's special handlers, and give the body of its general one.
    fn for_frames(&mut self, instruction: &'a Instruction, code: &str) -> String {
        let name = &instruction.name;
        let target = instruction.operand_of_kind("TARGET").map(|target| target.name.as_str());
        let code = rewrite_words(&code.replace("; ", ";\n"), |word, _| {
            if Some(word) == target { format!("{name}_{word}") } else { word.into() }
        });
        let load: String = instruction.inputs().map(|input| format!("Value {0} = *at_{0};\n", input.name)).collect();
        let body = |recording| format!("const int recording = {recording}; (void)recording;\n{load}{code}\n");
        let special = |mask| (mask, self.add(instruction, &format!("do_{name}"), mask, body(0)));
        let specials: Vec<_> = (0..1 << instruction.inputs().count()).map(special).collect();
        specialize(instruction, &specials) + &bind_any_operands(instruction) + &body(1)
    }

    fn for_cases(&mut self, instruction: &'a Instruction) -> String {
        let (name, mut general) = (&instruction.name, bind_any_operands(instruction));
        for (index, case) in instruction.cases.iter().enumerate() {
            let observe =
                if case.result.as_deref() == Some("Any") && name != "move" { "OBSERVE(result_);" } else { "" };
            let twins = instruction.cases[..index].iter().filter(|earlier| earlier.inputs == case.inputs).count();
            let number = if twins > 0 { (twins + 1).to_string() } else { String::new() };
            let stem = [std::slice::from_ref(name), &case.inputs].concat().join("_").to_lowercase() + &number;
            let is_scalar = |input: &String| input == "Int" || input == "Float";
            let mut specials = Vec::new();
            for mask in masks_of(case) {
                let code = |trusted| case_code(instruction, case, trusted, "fail", observe);
                specials.push((mask, self.add(instruction, &format!("do_{stem}"), mask, code(mask))));
                if !case.inputs.is_empty() && case.inputs.iter().all(is_scalar) {
                    let typed = self.add(instruction, &format!("typed_{stem}"), mask, code(usize::MAX));
                    self.typed += &format!("case OPCODE_{name} << 8 | {index} << 4 | {mask}: return {typed};\n");
                }
            }
            let (choice, fail) = (specialize(instruction, &specials), format!("fail{index}"));
            let count = if instruction.operand_of_kind("TARGET").is_some() { "COUNT_WAY(taken);" } else { "" };
            let record = format!("ip->seen |= 1 << {index}; {observe} {count} {choice}");
            let body = case_code(instruction, case, 0, &fail, &record);
            general += &body;
            if body.contains(&format!("goto {fail}")) {
                general += &format!("{fail}:;\n");
            }
        }
        general + &slow_code(instruction)
    }
}

/// How C holds a value of one of the case types.
struct Shape {
    c_type: &'static str,
    tag: &'static str,
    /// For a vector by element: the test, the element kind and the element's C type.
    elements: Option<(&'static str, &'static str, &'static str)>,
}

fn shape(name: &str) -> Shape {
    let plain = |c_type, tag| Shape { c_type, tag, elements: None };
    let access = if name.starts_with("Mut") { "can_write" } else { "can_read" };
    let vector = |kind, c_type| Shape { elements: Some((access, kind, c_type)), ..plain("RawVector *", "TAG_VEC") };
    match name.trim_start_matches("Mut") {
        "Any" => plain("Value", ""),
        "Nil" => plain("i64", "TAG_NIL"),
        "Int" => plain("i64", "TAG_INT"),
        "Bool" => plain("i64", "TAG_BOOL"),
        "Char" => plain("i64", "TAG_CHAR"),
        "Type" => plain("i64", "TAG_TYPE"),
        "Float" => plain("double", "TAG_FLOAT"),
        "Tab" => plain("RawTable *", "TAG_TAB"),
        "Obj" => plain("RawInstance *", "TAG_OBJ"),
        "Vec" | "Literal" => plain("RawVector *", "TAG_VEC"),
        "Bytes" => vector("ELEMENT_BYTE", "u8"),
        "Chars" => vector("ELEMENT_CHAR", "u32"),
        "Ints" => vector("ELEMENT_INT", "i64"),
        "Bools" => vector("ELEMENT_BOOL", "u8"),
        "Floats" => vector("ELEMENT_FLOAT", "double"),
        "Values" => vector("ELEMENT_VALUE", "Value"),
        other => panic!("unknown case type {other}"),
    }
}

/// Binds each operand to a C variable of its name; an input is a pointer, `at_name`, which `source` makes of its
/// number and its operand.
fn bind_operands(instruction: &Instruction, source: impl Fn(usize, &str) -> String) -> String {
    let mut input = 0;
    let mut bind = |operand: &Operand| {
        let (name, raw) = (&operand.name, format!("ip->operands[{}]", operand.place));
        let bound = if operand.is_input() {
            input += 1;
            return format!("const Value *at_{name} = {}; (void)at_{name};\n", source(input - 1, &raw));
        } else if operand.is_run() {
            format!("Value *{name} = REGISTER({raw}); i64 {name}_count = ip->operands[{}];", operand.place + 1)
        } else if operand.kind == "SCOPE" {
            format!("RawInstance *{name} = as_instance(REGISTER({raw})->bits);")
        } else if operand.kind == "OUT" && instruction.interpret.is_none() || operand.kind == "TARGET" {
            // Read at the last moment, to spare a register.
            return format!("#define {}_{name} {raw}\n", instruction.name);
        } else {
            format!("i64 {name} = {raw};")
        };
        format!("{bound} (void){name};\n")
    };
    instruction.operands.iter().map(&mut bind).collect()
}

fn bind_any_operands(instruction: &Instruction) -> String {
    bind_operands(instruction, |_, operand| format!("EITHER({operand})"))
}

/// The C that picks one of the `specials`, by its mask.
fn specialize(instruction: &Instruction, specials: &[(usize, String)]) -> String {
    let bits = instruction.inputs().enumerate();
    let mask: String = bits.map(|(bit, input)| format!(" | (ip->operands[{}] & 1) << {bit}", input.place)).collect();
    let cases: String =
        specials.iter().map(|(mask, name)| format!("case {mask}: ip->handler = {name}; break; ")).collect();
    format!("if (ip->heat < vm->warm_up) ip->heat++; else switch (0{mask}) {{ {cases}default: break; }}\n")
}

/// The masks worth a handler: those whose constants can exist, and that leave something to compute.
fn masks_of(case: &Case) -> Vec<usize> {
    let constant_types = ["Any", "Nil", "Int", "Bool", "Float", "Char", "Type", "Bytes", "Vec"];
    let count = case.inputs.len();
    let possible = |mask: &usize| {
        let mut inputs = case.inputs.iter().enumerate();
        let foldable = count > 1 && mask + 1 == 1 << count;
        let fits = |(bit, input): (usize, &String)| match mask >> bit & 1 {
            0 => input != "Literal",
            _ => input == "Literal" || constant_types.contains(&input.as_str()),
        };
        !foldable && inputs.all(fits)
    };
    (0..1 << count).filter(possible).collect()
}

/// One case, from its type tests to the dispatch. The tags of the inputs in the mask `trusted` need no test.
fn case_code(instruction: &Instruction, case: &Case, trusted: usize, fail: &str, record: &str) -> String {
    let mut c = String::from("{\n");
    for (bit, (input, case_type)) in instruction.inputs().zip(&case.inputs).enumerate() {
        let (name, Shape { c_type, tag, elements }) = (&input.name, shape(case_type));
        if case_type == "Literal" && trusted >> bit & 1 == 0 {
            c += &format!("if (!(ip->operands[{}] & 1)) goto {fail};\n", input.place);
        }
        if !tag.is_empty() && trusted >> bit & 1 == 0 {
            let width = if tag == "TAG_OBJ" { "(u8)" } else { "" };
            c += &format!("if (UNLIKELY({width}at_{name}->tag != {tag})) goto {fail};\n");
        }
        c += &match c_type {
            "Value" => format!("Value {name}; copy_value(&{name}, at_{name});"),
            "double" => format!("double {name} = bits_float(at_{name}->bits);"),
            _ => format!("{c_type} {name} = ({c_type})at_{name}->bits;"),
        };
        c += &format!(" (void){name};\n");
        if let Some((access, kind, element_type)) = elements {
            c += &format!("if (UNLIKELY(!{access}({name}, {kind}))) goto {fail};\n");
            c += &format!("{element_type} *{name}_data = {name}->data; (void){name}_data;\n");
        }
    }
    let output = instruction.operand_of_kind("OUT").zip(case.result.as_deref().map(shape));
    let target = instruction.operand_of_kind("TARGET");
    if let Some((output, shape)) = &output {
        c += &format!("{} {};\n", shape.c_type, output.name);
    }
    if target.is_some() {
        c += "int taken;\n";
    }
    let body = case.whole_body().replace("goto $throw", "YIELD(EVENT_THROW)").replace("; ", ";\n");
    c += &rewrite_words(&body, |word, _| match word.strip_prefix('$') {
        Some("fail") => fail.to_owned(),
        Some(name) => match (entry_of(name), name.strip_suffix("_length")) {
            (Some((table, key)), _) => search(instruction, case, table, key),
            (_, Some(vector)) => format!("(i64){vector}->length"),
            _ => name.to_owned(),
        },
        None => word.to_owned(),
    });
    if let Some((Operand { name, .. }, shape)) = &output {
        let boxed = match shape.c_type {
            "Value" => name.clone(),
            "double" => format!("box_float({name})"),
            _ => format!("box({}, {name})", shape.tag),
        };
        c += &format!("\nValue result_ = {boxed}; SET({}_{name}, result_);", instruction.name);
    }
    c += &format!("\n{record}");
    if let Some(target) = target {
        c += &format!("if (taken) JUMP({}_{});\n", instruction.name, target.name);
    }
    c + "NEXT();\n}\n"
}

/// The instruction's last operand place is its inline cache.
fn search(instruction: &Instruction, case: &Case, table: &str, key: &str) -> String {
    let key_type = instruction.inputs().zip(&case.inputs).find(|input| input.0.name == key).expect("an input").1;
    match key_type.as_str() {
        "Int" => format!("find_number(vm, {table}, {key})"),
        "Literal" => format!("find_field(vm, {table}, {key}, &ip->operands[3])"),
        _ => format!("rt_find(vm, {table}, {key})"),
    }
}

fn slow_code(instruction: &Instruction) -> String {
    let (name, Some(slow)) = (&instruction.name, &instruction.slow) else {
        return "__builtin_unreachable();\n".to_owned();
    };
    let argument = |operand: &Operand| match &operand.name {
        name if operand.is_input() => format!(", *at_{name}"),
        name if operand.is_run() => format!(", {name}, {name}_count"),
        name => format!(", {name}"),
    };
    let arguments: String = instruction.slow_operands().map(argument).collect();
    let finish = match (instruction.operand_of_kind("OUT"), instruction.operand_of_kind("TARGET")) {
        (Some(output), _) => format!("OBSERVE(result_); SET({name}_{}, result_);", output.name),
        (None, Some(target)) => format!("if (result_.bits) JUMP({name}_{});", target.name),
        (None, None) => String::new(),
    };
    // Slow paths allocate, and code without jumps must reach a safepoint too.
    format!(
        "ip->seen |= SEEN_SLOW; ip->heat |= 1;\nValue result_ = rt_slow_{slow}(vm{arguments});\n\
         CHECK(result_); {finish} NEXT_OR_POLL();\n"
    )
}
