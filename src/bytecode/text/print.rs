//! Writes a program as text.

use std::fmt::Write;

use foldhash::{HashMap, HashSet};

use super::token::{quoted, quoted_text};
use super::{FORMAT_VERSION, FUNCTION_KINDS, HINTS};
use crate::bytecode::*;

/// The column of an instruction's position.
const POSITION_COLUMN: usize = 48;
/// How much of a source line is quoted.
const QUOTED_CHARACTERS: usize = 100;

macro_rules! put {
    ($out:expr, $($format:tt)*) => { write!($out, $($format)*).unwrap_or_default() };
}

pub fn print(program: &Program) -> String {
    fn or<'a>(name: &'a str, otherwise: &'a str) -> &'a str {
        if name.is_empty() { otherwise } else { name }
    }
    let function_name = |id: usize| {
        let function = &program.functions[id];
        or(&function.name, if function.kind == FunctionKind::Main { "main" } else { "anonymous" })
    };
    let block_name = |(id, block): (usize, &Block)| match block.function {
        Some(function) => function_name(function as usize),
        None if id == TOP_LEVEL as usize => "top",
        None => "block",
    };
    let printer = Printer {
        program,
        functions: symbols('@', (0..program.functions.len()).map(function_name)),
        blocks: symbols('%', program.blocks.iter().enumerate().map(block_name)),
        externs: symbols('&', program.externs.iter().map(|external| external.name.as_str())),
        sources: program.files.iter().map(|file| file.text.as_deref().unwrap_or("").lines().collect()).collect(),
    };
    let mut out = String::new();
    printer.declarations(&mut out);
    (0..program.blocks.len()).for_each(|id| printer.block(&mut out, id));
    (0..program.functions.len()).for_each(|id| printer.function(&mut out, id));
    out + "\nend\n"
}

/// A distinct symbol for each name: `@f`, `@f.2`, and so on.
fn symbols<'a>(sigil: char, names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut uses = HashMap::default();
    let symbol = |name: &str| {
        let plain = name.replace(|c: char| !c.is_alphanumeric(), "_");
        match *uses.entry(plain.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => format!("{sigil}{plain}"),
            count => format!("{sigil}{plain}.{count}"),
        }
    };
    names.map(symbol).collect()
}

struct Printer<'a> {
    program: &'a Program,
    functions: Vec<String>,
    blocks: Vec<String>,
    externs: Vec<String>,
    /// The lines of each file, where they are at hand.
    sources: Vec<Vec<&'a str>>,
}

impl Printer<'_> {
    fn name(&self, name: NameId) -> &str {
        &self.program.names[name as usize]
    }

    fn declarations(&self, out: &mut String) {
        let program = self.program;
        put!(out, "dino bytecode {FORMAT_VERSION}\n\n");
        for (index, file) in program.files.iter().enumerate() {
            put!(out, "file {index} {}\n", quoted_text(&file.name));
        }
        put!(out, "run {}\n", self.functions[program.main as usize]);
        for (name, member) in &program.library {
            put!(out, "library {} {}\n", quoted_text(name), self.member(*member));
        }
        for (external, symbol) in program.externs.iter().zip(&self.externs) {
            put!(out, "extern {symbol} {} {} ", quoted_text(&external.name), position(external.position, None));
            put!(out, "{}\n", super::externs::print(external, &self.externs, &self.blocks));
        }
        for (index, unit) in program.c_units.iter().enumerate() {
            put!(out, "\nc_unit {index} file {}\n", unit.file);
            for (line, text) in &unit.fragments {
                put!(out, "    .fragment {line}\n");
                text.split_inclusive('\n').for_each(|line| put!(out, "    {}\n", quoted_text(line)));
            }
        }
    }

    fn member(&self, member: Member) -> String {
        match member {
            Member::Variable(slot) => format!("var {slot}"),
            Member::Value(slot) => format!("val {slot}"),
            Member::Function(function) => format!("fun {}", self.functions[function as usize]),
            Member::Extern(index) => format!("extern {}", self.externs[index as usize]),
        }
    }

    fn block(&self, out: &mut String, id: usize) {
        let block = &self.program.blocks[id];
        put!(out, "\nblock {}", self.blocks[id]);
        if let Some(parent) = block.parent {
            put!(out, " in {}", self.blocks[parent as usize]);
        }
        for (word, function) in [("of", block.function), ("destroy", block.destroy)] {
            if let Some(function) = function {
                put!(out, " {word} {}", self.functions[function as usize]);
            }
        }
        out.push_str(if block.is_singleton { " singleton\n" } else { "\n" });
        for (slot, &name) in block.slots.iter().enumerate() {
            put!(out, "    .slot {slot} {}\n", quoted_text(self.name(name)));
        }
        for &Declaration { name, public, member } in &block.members {
            let access = if public { "pub" } else { "priv" };
            put!(out, "    .{access} {} {}\n", quoted_text(self.name(name)), self.member(member));
        }
        for functions in block.trusted.chunks(8) {
            let symbols: Vec<_> = functions.iter().map(|&id| self.functions[id as usize].as_str()).collect();
            put!(out, "    .trusts {}\n", symbols.join(", "));
        }
    }

    fn header(&self, out: &mut String, id: usize) {
        let function = &self.program.functions[id];
        let kind = FUNCTION_KINDS.iter().find(|kind| kind.1 == function.kind).map_or("", |kind| kind.0);
        put!(out, "\n{kind} {} {}", self.functions[id], quoted_text(&function.name));
        put!(out, " in {} {}", self.blocks[function.context as usize], position(function.position, None));
        let flags = [("library", function.in_library), ("abstract", function.is_abstract)];
        for (word, _) in
            flags.into_iter().chain(HINTS.map(|(word, hint)| (word, hint == function.hint))).filter(|f| f.1)
        {
            put!(out, " {word}");
        }
        if function.parameters > 0 {
            put!(out, "\n    .parameters {} required {}", function.parameters, function.required);
            out.push_str(if function.variadic { " variadic" } else { "" });
        }
        put!(out, "\n    .registers {}\n", function.registers);
        for base in &function.bases {
            match *base {
                Base::Function(id) => put!(out, "    .uses {}\n", self.functions[id as usize]),
                Base::Library(name) => put!(out, "    .uses ${}\n", self.name(name)),
            }
        }
        for &(register, block) in &function.scopes {
            put!(out, "    .scope r{register} {}\n", self.blocks[block as usize]);
        }
        for Handler { start, end, target } in &function.handlers {
            put!(out, "    .handler L{start} L{end} -> L{target}\n");
        }
    }

    fn function(&self, out: &mut String, id: usize) {
        self.header(out, id);
        let function = &self.program.functions[id];
        let guarded = function.handlers.iter().flat_map(|handler| [handler.start, handler.end, handler.target]);
        let labels: HashSet<u32> = function.code.iter().filter_map(Instruction::target).chain(guarded).collect();
        let label = |out: &mut String, pc: usize| {
            if labels.contains(&(pc as u32)) {
                put!(out, "  L{pc}:\n");
            }
        };
        let mut previous = function.position;
        for (pc, instruction) in function.code.iter().enumerate() {
            let here = instruction.position;
            label(out, pc);
            if pc == 0 || (here.file, here.line) != (previous.file, previous.line) {
                self.source_line(out, here);
            }
            let (mut line, slot_name) = self.instruction(function, instruction);
            if let Some(class) = instruction.if_missing {
                put!(line, " else {}", class.info().name);
            }
            if here != previous {
                line = format!("{line:POSITION_COLUMN$} {}", position(here, Some(previous.file)));
            }
            match slot_name {
                Some(name) => put!(out, "    {line:POSITION_COLUMN$} ; {}\n", name.escape_debug()),
                None => put!(out, "    {line}\n"),
            }
            previous = here;
        }
        label(out, function.code.len());
    }

    fn source_line(&self, out: &mut String, position: Position) {
        let lines = self.sources.get(usize::from(position.file));
        if let Some(line) = lines.and_then(|lines| lines.get((position.line as usize).checked_sub(1)?)) {
            let shown = line.trim().chars().take(QUOTED_CHARACTERS).map(|c| if c.is_control() { ' ' } else { c });
            put!(out, "    ; {}\n", shown.collect::<String>());
        }
    }

    /// The instruction, and the name of the slot that it uses.
    fn instruction(&self, function: &Function, instruction: &Instruction) -> (String, Option<&str>) {
        let info = instruction.opcode.info();
        let mut line = info.name.to_owned();
        if let Some(case) = instruction.typed {
            put!(line, ".{}", info.cases[usize::from(case)].name);
        }
        let blocks = &self.program.blocks;
        let mut home = Some(TOP_LEVEL);
        let mut slot_name = None;
        for operand in info.operands {
            line.push_str(if operand.place == 0 { " " } else { ", " });
            let value = instruction.operands[operand.place];
            match operand.kind {
                OperandKind::Out | OperandKind::NewScope => put!(line, "r{value}"),
                OperandKind::In | OperandKind::String => match Source::decode(value) {
                    Source::Register(register) => put!(line, "r{register}"),
                    Source::Constant(index) => line += &self.constant(&function.constants[index as usize]),
                },
                OperandKind::Target => put!(line, "L{value}"),
                OperandKind::Range | OperandKind::Window => {
                    put!(line, "(r{value}, {})", instruction.operands[operand.place + 1]);
                }
                OperandKind::Scope => {
                    home = function.scope_block(value);
                    put!(line, "r{value}");
                }
                OperandKind::Hops => {
                    home = (0..value).fold(home, |block, _| blocks[block? as usize].parent);
                    put!(line, "{value}");
                }
                OperandKind::Slot | OperandKind::Global => {
                    slot_name = home.and_then(|block| blocks[block as usize].slots.get(value as usize));
                    put!(line, "{value}");
                }
                OperandKind::Count | OperandKind::CUnit => put!(line, "{value}"),
                OperandKind::Name => line += &quoted_text(self.name(value)),
                OperandKind::Library => put!(line, "${}", self.name(value)),
                OperandKind::Function => line += &self.functions[value as usize],
                OperandKind::Block => line += &self.blocks[value as usize],
                OperandKind::Extern => line += &self.externs[value as usize],
            }
        }
        (line, slot_name.map(|&name| self.name(name)))
    }

    fn constant(&self, constant: &Constant) -> String {
        match constant {
            Constant::Unassigned => "unassigned".to_owned(),
            Constant::Nil => "nil".to_owned(),
            Constant::Bool(truth) => truth.to_string(),
            Constant::Int(value) => value.to_string(),
            Constant::Float(value) if value.is_nan() => format!("nan.{:x}", value.to_bits()),
            Constant::Float(value) => format!("{value:?}"),
            Constant::Char(code) => quoted('\'', [*code]),
            Constant::Long(digits) => format!("{digits}L"),
            Constant::Type(name) => format!("type.{}", name.keyword()),
            Constant::String(codes) => quoted('"', codes.iter().copied()),
            Constant::Function(id) => self.functions[*id as usize].clone(),
            Constant::Library(name) => format!("${}", self.name(*name)),
        }
    }
}

fn position(Position { file, line, column }: Position, current_file: Option<u16>) -> String {
    if current_file == Some(file) { format!("at {line}:{column}") } else { format!("at {file}:{line}:{column}") }
}
