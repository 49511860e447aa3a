//! A graph as text, for `--print-ir` and for tests.

use std::fmt::Write;

use super::{BlockId, Cfg, Const, End, FrameState, Graph, Op, Place, Shape, Type, Val};
use crate::bytecode::Constant;
use crate::jit::snapshot::{Reader, Symbol};

const KINDS: [&str; 20] = [
    "unassigned",
    "nil",
    "int",
    "float",
    "char",
    "type",
    "hide",
    "bool",
    "long",
    "vec",
    "tab",
    "obj",
    "fun",
    "thread",
    "hideblock",
    "slice",
    "throw",
    "unwind",
    "word",
    "data",
];

/// The nodes of a loop are indented further than those around it.
pub fn print(graph: &Graph, reader: &Reader) -> String {
    let (printer, cfg, mut text) = (Printer { graph, reader }, Cfg::of(graph), String::new());
    for id in graph.block_ids().filter(|&block| cfg.is_reached(block)) {
        let margin = "| ".repeat(cfg.loops.iter().filter(|found| found.contains(id)).count());
        let parameters: Vec<String> = graph[id].params.iter().map(|&value| printer.typed(value)).collect();
        // Writing to a string cannot fail.
        let _ = writeln!(text, "{margin}b{}({}):", id.0, parameters.join(", "));
        let nodes = graph[id].nodes.iter().map(|&node| printer.node(node));
        nodes.chain([printer.end(&graph[id].end)]).for_each(|line| _ = writeln!(text, "{margin}    {line}"));
    }
    text
}

struct Printer<'a> {
    graph: &'a Graph,
    reader: &'a Reader<'a>,
}

/// `CheckBounds` as `check_bounds`.
fn words(name: impl std::fmt::Debug) -> String {
    let letter =
        |letter: char| if letter.is_uppercase() { format!("_{}", letter.to_lowercase()) } else { letter.into() };
    format!("{name:?}").chars().map(letter).collect::<String>().trim_start_matches('_').to_owned()
}

impl Printer<'_> {
    fn type_name(&self, ty: Type) -> String {
        let named = ty.block().map(Symbol::Block).or(ty.function().map(Symbol::Function));
        let kinds = |ty: Type| -> Vec<&str> {
            KINDS.iter().enumerate().filter(|(bit, _)| ty.kinds() >> bit & 1 == 1).map(|kind| *kind.1).collect()
        };
        match [(Type::ANY, "any"), (Type::ASSIGNED, "assigned")].iter().find(|wide| wide.0.is_within(ty)) {
            Some(&(wide, name)) => [vec![name], kinds(ty.without(wide))].concat().join("|"),
            None => {
                kinds(ty).join("|") + &named.map(|symbol| format!(" {}", self.reader.label(symbol))).unwrap_or_default()
            }
        }
    }

    fn value(&self, value: Val) -> String {
        let ty = self.graph[value].ty;
        match self.graph.as_const(value) {
            None => {
                format!("{}{}", self.graph[value].name.as_ref().map_or("v".into(), |name| format!("{name}_")), value.0)
            }
            Some(Const::Bits(bits)) if ty == Type::FLOAT => format!("{:?}", f64::from_bits(bits as u64)),
            Some(Const::Bits(bits)) if ty == Type::INT || ty == Type::WORD => bits.to_string(),
            Some(Const::Bits(bits)) if bits != 0 => format!("{} {bits}", self.type_name(ty)),
            Some(Const::Pooled { function, index } | Const::Text { function, index }) => {
                match &self.reader.glance(function).0.constants[index as usize] {
                    Constant::String(codes) => {
                        format!("{:?}", codes.iter().filter_map(|&code| char::from_u32(code)).collect::<String>())
                    }
                    _ => format!("<{}>", self.type_name(ty)),
                }
            }
            Some(Const::Tag(tag)) => format!("<tag of {}>", self.type_name(Type::of(tag))),
            Some(Const::Symbol(symbol)) => format!("@{}", self.reader.label(symbol)),
            Some(Const::Subclasses(class)) => format!("<subclasses of {}>", self.reader.label(Symbol::Function(class))),
            Some(Const::Operand { pc, .. } | Const::Code { pc, .. }) => format!("<at {pc}>"),
            Some(Const::Virtual(number)) => format!("object{number}"),
            Some(Const::Bits(_) | Const::TopLevel) => self.type_name(ty),
        }
    }

    fn typed(&self, value: Val) -> String {
        format!("{}: {}", self.value(value), self.type_name(self.graph[value].ty))
    }

    fn list(&self, values: &[Val]) -> String {
        values.iter().map(|&value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    fn place(&self, place: Place) -> String {
        match place {
            Place::Slot { block, slot } => format!(".{}", self.reader.slot_label(block, slot).unwrap_or("msg")),
            Place::Global(_) => String::new(),
        }
    }

    fn shape(&self, shape: Shape) -> &'static str {
        match shape {
            Shape::Instance(_) => "instance",
            Shape::Vector(_) => "vector",
            Shape::Record => "record",
            Shape::Closure(_) => "closure",
        }
    }

    fn node(&self, value: Val) -> String {
        let node = &self.graph[value];
        let operation = match node.op {
            Op::Checkpoint(ref state) => return format!("v{} = {}", value.0, self.checkpoint(state, &node.args)),
            Op::Check(_) => "check".to_owned(),
            Op::Is(ty) => format!("is {},", self.type_name(ty)),
            Op::Expect(truth) => format!("expect_{truth}"),
            Op::CheckElements { element, writable } => {
                format!("check_elements.{}{}", if writable { "mut_" } else { "" }, words(element))
            }
            Op::Length(_) => "length".to_owned(),
            Op::Data(_) => "data".to_owned(),
            Op::Find(_) => "find".to_owned(),
            Op::Case(opcode, index) => {
                format!("{}.{}", opcode.info().name, opcode.info().cases[usize::from(index)].name)
            }
            Op::Slow(opcode) => format!("slow.{}", opcode.info().name),
            Op::Load(place) => format!("load{}", self.place(place)),
            Op::Store(place) => format!("store{}", self.place(place)),
            Op::StorePayload(place) => format!("store_payload{}", self.place(place)),
            Op::New(Shape::Closure(_)) => "bind".to_owned(),
            Op::New(shape) => format!("allocate_{}", self.shape(shape)),
            Op::Member { kind, .. } => format!("member_table.{}", words(kind)),
            Op::Primitive(primitive) => words(primitive),
            Op::Join(join) => format!("join{}", if join.is_inline { ".inline" } else { "" }),
            Op::Const(_) | Op::Parameter | Op::Narrow | Op::Taken | Op::Pick | Op::CallUnboxed | Op::Fail => {
                words(&node.op)
            }
        };
        let result = if node.ty == Type::NEVER { String::new() } else { format!("{} = ", self.typed(value)) };
        let exit = node.exit.map(|exit| format!(" else v{}", exit.0)).unwrap_or_default();
        format!("{}{exit}", format!("{result}{operation} {}", self.list(&node.args)).trim_end())
    }

    fn checkpoint(&self, state: &FrameState, operands: &[Val]) -> String {
        let count = state.frames.iter().map(|frame| frame.registers.len()).chain(state.objects.iter().map(|it| it.1));
        let (outcome, mut rest) = operands.split_at(operands.len() - count.sum::<usize>());
        let mut text = format!("checkpoint {} {}", words(state.reason), self.list(outcome)).trim_end().to_owned();
        for frame in &state.frames {
            let values = frame.registers.iter().zip(rest.split_off(..frame.registers.len()).unwrap_or_default());
            let registers: Vec<_> =
                values.map(|(register, &value)| format!("r{register} = {}", self.value(value))).collect();
            let function = &self.reader.glance(frame.function).0.name;
            text += &format!(" {function}@{} {{{}}}", frame.pc, registers.join(", "));
        }
        for (number, &(shape, count)) in state.objects.iter().enumerate() {
            let fields = self.list(rest.split_off(..count).unwrap_or_default());
            text += &format!(" object{number} = {} [{fields}]", self.shape(shape));
        }
        text
    }

    fn end(&self, end: &End) -> String {
        let name = |block: &BlockId| format!("b{}", block.0);
        match end {
            End::Open => "unreachable".to_owned(),
            End::Jump(target, args) => format!("jump {}({})", name(target), self.list(args)),
            End::Branch { test, then, otherwise, likely } => {
                let hint = likely.map_or("", |truth| if truth { "likely " } else { "unlikely " });
                format!("branch {hint}{} ? {} : {}", self.value(*test), name(then), name(otherwise))
            }
            End::Try { passed, failed, .. } => format!("passed ? {} : {}", name(passed), name(failed)),
            End::Switch(value, targets) => {
                let targets: Vec<_> =
                    targets.iter().map(|(number, block)| format!("{number}: {}", name(block))).collect();
                format!("switch {} {{{}}}", self.value(*value), targets.join(", "))
            }
            End::Return(value) => format!("return {}", self.value(*value)),
            End::Leave(checkpoint) => format!("leave v{}", checkpoint.0),
        }
    }
}
