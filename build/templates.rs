//! Reads the preprocessed instruction templates. `c_templates/README.md` describes their notation.

use crate::c_text::{bind_runtime_calls, bracketed, list, rewrite_words, take_arguments, word};

pub struct Operand {
    pub name: String,
    pub kind: String,
    pub place: usize,
}

impl Operand {
    pub fn is_input(&self) -> bool {
        self.kind == "IN" || self.kind == "STRING"
    }

    pub fn is_run(&self) -> bool {
        self.kind == "RANGE" || self.kind == "WINDOW"
    }
}

pub struct Case {
    pub result: Option<String>,
    pub inputs: Vec<String>,
    /// Each `IN_BOUNDS` or `DIVISOR` that it starts with, and the inputs that this names.
    pub preconditions: Vec<(String, Vec<String>)>,
    /// With `$name` for operands, `$name_data` and `$name_length` for a vector's parts, `$table_at_key_entry`,
    /// the labels `$fail` and `$throw`, and the variable `$taken`.
    pub body: String,
    pub freezes: bool,
    pub widens: bool,
    pub subsumes: bool,
}

impl Case {
    fn new(result: Option<String>, inputs: Vec<String>, mut code: &str, operands: &[Operand]) -> Self {
        let mut preconditions = Vec::new();
        while let (kind @ ("IN_BOUNDS" | "DIVISOR"), mut rest) = word(code) {
            preconditions.push((kind.to_owned(), list(take_arguments(&mut rest)).map(str::to_owned).collect()));
            code = rest.trim_start_matches([';', ' ']);
        }
        let mut body = mark_operands(code, operands);
        let [freezes, widens, subsumes] = [" FREEZES;", " AS_FLOATS;", " SUBSUMES;"].map(|marker| {
            let unmarked = body.replace(marker, "");
            std::mem::replace(&mut body, unmarked) != body
        });
        Self { result, inputs, preconditions, body, freezes, widens, subsumes }
    }

    pub fn gives_up(&self) -> bool {
        self.body.contains("$fail") || self.body.contains("$throw")
    }

    /// With the preconditions, as the interpreter runs it.
    pub fn whole_body(&self) -> String {
        let test = |(kind, inputs): &(String, Vec<String>)| match kind.as_str() {
            "IN_BOUNDS" => format!("is_index(${}, ${}_length)", inputs[1], inputs[0]),
            _ => format!("is_divisor(${})", inputs[0]),
        };
        self.preconditions.iter().map(|it| format!("if (UNLIKELY(!{})) goto $fail; ", test(it))).collect::<String>()
            + &self.body
    }
}

#[derive(Default)]
pub struct Instruction {
    pub name: String,
    pub operands: Vec<Operand>,
    pub cases: Vec<Case>,
    /// The name of its entry in the runtime table, without `slow_`.
    pub slow: Option<String>,
    pub builtin: Option<String>,
    pub interpret: Option<String>,
    /// A slow path that its `INTERPRET` code calls, and how many values that takes.
    pub slow_entry: Option<(String, usize)>,
    pub flags: Vec<String>,
}

impl Instruction {
    pub fn is(&self, flag: &str) -> bool {
        self.flags.iter().any(|given| given == flag)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Operand> {
        self.operands.iter().filter(|operand| operand.is_input())
    }

    pub fn operand_of_kind(&self, kind: &str) -> Option<&Operand> {
        self.operands.iter().find(|operand| operand.kind == kind)
    }

    /// What its slow path is given.
    pub fn slow_operands(&self) -> impl Iterator<Item = &Operand> {
        self.operands.iter().filter(|operand| operand.kind != "OUT" && operand.kind != "TARGET")
    }

    /// The name of its variant of `Opcode`.
    pub fn variant(&self) -> String {
        camel_case(&self.name)
    }
}

/// The names of the table and the key, if `word` stands for an `ENTRY`.
pub fn entry_of(word: &str) -> Option<(&str, &str)> {
    word.strip_suffix("_entry")?.split_once("_at_")
}

pub fn camel_case(name: &str) -> String {
    name.split('_').map(|part| part[..1].to_uppercase() + &part[1..].to_lowercase()).collect()
}

pub fn parse(text: &str) -> Vec<Instruction> {
    let text = bind_runtime_calls(&text.split_whitespace().collect::<Vec<_>>().join(" "));
    let mut rest = text.as_str();
    let mut instructions = Vec::new();
    while !rest.trim().is_empty() {
        let (keyword, after) = word(rest);
        assert_eq!(keyword, "OP", "expected an instruction at {rest:.60}");
        rest = after;
        let head = take_arguments(&mut rest);
        instructions.push(parse_instruction(head, take_arguments(&mut rest)));
    }
    instructions
}

fn parse_instruction(head: &str, mut body: &str) -> Instruction {
    let mut head = list(head);
    let mut instruction = Instruction { name: head.next().expect("a name").to_owned(), ..Instruction::default() };
    let mut place = 0;
    for declaration in head {
        let (kind, name) = word(declaration);
        let operand = Operand { name: bracketed(name).0.to_owned(), kind: kind.to_owned(), place };
        place += 1 + usize::from(operand.is_run());
        instruction.operands.push(operand);
    }
    assert!(place <= 4, "{} has too many operands", instruction.name);

    while !body.is_empty() {
        let (item, rest) = word(body);
        body = rest;
        let arguments = take_arguments(&mut body);
        match item {
            "IS" => instruction.flags.extend(list(arguments).map(str::to_owned)),
            "SLOW" => instruction.slow = Some(arguments.to_owned()),
            "BUILTIN" => {
                instruction.builtin = Some(arguments.trim_matches('"').to_owned());
                instruction.slow = Some(instruction.name.clone());
            }
            "SLOW_ENTRY" => {
                let (name, count) = arguments.split_once(", ").expect("a name and a count");
                instruction.slow_entry = Some((name.to_owned(), count.parse().expect("a count")));
            }
            "INTERPRET" => instruction.interpret = Some(arguments.to_owned()),
            "CASE" => {
                let mut types = list(arguments).map(str::to_owned);
                let result = instruction.operand_of_kind("OUT").and_then(|_| types.next());
                let inputs: Vec<String> = types.collect();
                assert_eq!(inputs.len(), instruction.inputs().count(), "a case of {}", instruction.name);
                instruction.cases.push(Case::new(result, inputs, take_arguments(&mut body), &instruction.operands));
            }
            other => panic!("{}: unknown item {other:?}", instruction.name),
        }
        body = body.trim_start_matches([';', ' ']);
    }
    assert!(instruction.cases.len() < 16, "{} has more cases than `Code.seen` has bits", instruction.name);
    instruction
}

fn mark_operands(code: &str, operands: &[Operand]) -> String {
    rewrite_words(code, |name, rest| match name {
        "REQUIRE" => format!("if (UNLIKELY(!({}))) goto $fail", mark_operands(take_arguments(rest), operands)),
        "JUMP_IF" => format!("$taken = {}", mark_operands(take_arguments(rest), operands)),
        "TRY" => format!("if (UNLIKELY({}.tag == TAG_THROW)) goto $throw", take_arguments(rest)),
        "ENTRY" => format!("${}_entry", list(take_arguments(rest)).collect::<Vec<_>>().join("_at_")),
        "DATA" => format!("${}_data", take_arguments(rest)),
        "LEN" => format!("${}_length", take_arguments(rest)),
        _ if operands.iter().any(|operand| operand.name == name) => format!("${name}"),
        _ => name.to_owned(),
    })
}
