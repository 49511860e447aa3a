//! The statements of one node.

use super::function::Printer;
use super::values::{c_type, element_text, takes_variable};
use crate::bytecode::{CaseType, Element, Opcode, OperandKind, Part, Piece};
use crate::jit::ir::{Key, MemberUse, Op, Place, Primitive, Shape, Type, Val};
use crate::jit::manifest::Link;
use crate::jit::snapshot::Symbol;
use crate::runtime::layout::TAG_CHAR;

impl Printer<'_, '_> {
    /// `failure` is the label that it goes to if it fails.
    pub(super) fn node(&mut self, value: Val, failure: &str) {
        let node = &self.graph[value];
        let first = node.args.first().copied().unwrap_or(value);
        match node.op {
            Op::Const(_) | Op::Parameter | Op::Checkpoint(_) | Op::Fail | Op::Narrow | Op::New(Shape::Closure(_)) => {}
            Op::Check(wanted) => {
                let test = self.type_test(first, wanted);
                // One of several arms is not unlikely to be passed over.
                let is_rare = node.exit.is_some() || self.graph[first].ty.overlaps(Type::THROW);
                self.require(&test, is_rare, failure);
            }
            Op::CheckElements { element, writable } => {
                let test = format!(
                    "can_{}({}, {})",
                    if writable { "write" } else { "read" },
                    self.payload(first),
                    element_text(element).0
                );
                self.require(&test, node.exit.is_some(), failure);
            }
            Op::Expect(truth) => {
                let test = format!("{}{}", if truth { "" } else { "!" }, self.payload(first));
                self.require(&test, true, failure);
            }
            Op::Is(ty) => self.define(value, |this| this.type_test(first, ty)),
            Op::Length(_) => self.define(value, |this| format!("{}->length", this.payload(first))),
            Op::Data(_) => self.define(value, |this| format!("{}->data", this.payload(first))),
            Op::Find(kind) => self.define(value, |this| this.search(value, kind, first, node.args[1])),
            Op::Taken => self.define(value, |_| "taken".to_owned()),
            Op::Load(place) => self.define(value, |this| this.place(place, first)),
            Op::Store(place) => {
                let statement = format!("store_value(&{}, {});", self.place(place, first), self.boxed(node.args[1]));
                self.line(statement);
            }
            Op::StorePayload(place) => {
                let statement = format!("{}.bits = {};", self.place(place, first), self.bits(node.args[1]));
                self.line(statement);
            }
            Op::Case(..) => self.case(value, failure),
            Op::Slow(opcode) => self.define(value, |this| this.slow_path(opcode, &node.args)),
            Op::New(shape) => self.allocation(value, shape),
            Op::Pick => self.define(value, |this| this.pick(first, &node.args[1..], node.ty)),
            Op::CallUnboxed => self.call_unboxed(value, first, node.args[1], &node.args[2..]),
            Op::Join(join) => self.join(value, join, failure),
            Op::Member { function, pc, kind } => self.member(value, (function, pc), kind, failure),
            Op::Primitive(primitive) => self.primitive(value, primitive, failure),
        }
        if node.op.is_refinement() && self.has_variable(value) {
            self.define(value, |this| this.converted(first, node.ty));
        }
    }

    fn require(&mut self, test: &str, is_rare: bool, failure: &str) {
        self.line(if is_rare {
            format!("CHECK({test}, {failure});")
        } else {
            format!("if (!({test})) goto {failure};")
        });
    }

    fn define(&mut self, value: Val, c: impl FnOnce(&mut Self) -> String) {
        let c = c(self);
        let statement =
            if self.has_variable(value) { format!("{} = {c};", self.variable(value)) } else { format!("{c};") };
        self.line(statement);
    }

    fn place(&mut self, place: Place, base: Val) -> String {
        match place {
            Place::Slot { slot, .. } => format!("{}->slots[{slot}]", self.payload(base)),
            Place::Global(_) => format!("{}[0]", self.payload(base)),
        }
    }

    pub(super) fn array(&mut self, values: &[Val]) -> String {
        self.array_items += values.len();
        let items: Vec<String> = values.iter().map(|&value| self.boxed(value)).collect();
        if items.is_empty() { "0".to_owned() } else { format!("VALUES({})", items.join(", ")) }
    }

    fn search(&mut self, value: Val, kind: Key, table: Val, key: Val) -> String {
        let table = self.payload(table);
        match kind {
            Key::Literal => {
                self.hints.insert(value);
                format!("find_field(vm, {table}, {}, &hint{})", self.payload(key), value.0)
            }
            _ if self.graph[key].ty == Type::INT => {
                let function = if self.graph.is_hot { "find_number" } else { "rt_find_int" };
                format!("{function}(vm, {table}, {})", self.payload(key))
            }
            _ if self.graph[key].ty == Type::VECTOR => format!("rt_find_string(vm, {table}, {})", self.payload(key)),
            _ if self.graph[key].ty == Type::kind(TAG_CHAR) => {
                format!("rt_find_char(vm, {table}, {})", self.payload(key))
            }
            _ => format!("rt_find(vm, {table}, {})", self.boxed(key)),
        }
    }

    fn pick(&mut self, index: Val, items: &[Val], ty: Type) -> String {
        self.array_items += items.len();
        let items: Vec<String> = items.iter().map(|&item| self.converted(item, ty)).collect();
        format!("(({}[]){{{}}})[{}]", c_type(ty).trim_end(), items.join(", "), self.payload(index))
    }

    fn call_unboxed(&mut self, value: Val, index: Val, function: Val, args: &[Val]) {
        let spelled = |value: &Val| match self.graph[*value].ty {
            Type::NEVER => "void",
            ty => c_type(ty).trim_end(),
        };
        let parameters =
            if args.is_empty() { "void".to_owned() } else { args.iter().map(spelled).collect::<Vec<_>>().join(", ") };
        let (result, index, function) = (spelled(&value), self.payload(index), self.payload(function));
        let args: Vec<String> = args.iter().map(|&argument| self.payload(argument)).collect();
        self.line(format!("vm->extern_running = {index} + 1;"));
        self.define(value, |_| format!("(({result} (*)({parameters})){function})({})", args.join(", ")));
        self.line("vm->extern_running = 0;".to_owned());
    }

    fn case(&mut self, value: Val, failure: &str) {
        let node = &self.graph[value];
        let Some(case) = node.op.case() else { return };
        let is_block = case.template.iter().filter(|piece| matches!(piece, Piece::End)).count() > 1;
        let (result, mut statement) = (self.variable(value), String::new());
        self.open_block_if(is_block);
        for piece in case.template {
            match *piece {
                Piece::Text(text) => statement += text,
                Piece::Result => statement += &result,
                Piece::Taken => statement += if case.result.is_some() { "taken" } else { &result },
                Piece::Fail => statement += failure,
                Piece::Part(index) => {
                    let (argument, type_of) =
                        (node.args[usize::from(index)], |input: u8| case.inputs[usize::from(input)]);
                    statement += &match case.parts[usize::from(index)] {
                        Part::Input(input) if type_of(input) == CaseType::Any => self.boxed(argument),
                        Part::Input(input) => self.payload_of(argument, Type::of_case(type_of(input)).only_kind()),
                        Part::Data(input) => {
                            let element = type_of(input).element().unwrap_or(Element::Value);
                            format!("(({} *){})", element_text(element).1, self.payload(argument))
                        }
                        Part::Tag(_) => format!("(u64){}", self.payload(argument)),
                        _ => self.payload(argument),
                    };
                }
                Piece::End => self.line(std::mem::take(&mut statement)),
            }
        }
        self.close_block_if(is_block);
    }

    fn slow_path(&mut self, opcode: Opcode, mut args: &[Val]) -> String {
        let info = opcode.info();
        let operands = || info.operands.iter().filter(|it| !matches!(it.kind, OperandKind::Out | OperandKind::Target));
        let run = args.len() + 1 - operands().count();
        let mut call = format!("{}(vm", info.slow.unwrap_or_default());
        for operand in operands() {
            let taken = args.split_off(..if operand.kind == OperandKind::Range { run } else { 1 }).unwrap_or_default();
            call += &match operand.kind {
                OperandKind::Range => format!(", {}, {run}", self.array(taken)),
                OperandKind::In | OperandKind::String => format!(", {}", self.boxed(taken[0])),
                _ => format!(", {}", self.payload(taken[0])),
            };
        }
        call + ")"
    }

    fn allocation(&mut self, value: Val, shape: Shape) {
        let (args, name) = (&self.graph[value].args, self.variable(value));
        let (start, fields) = match shape {
            Shape::Instance(block) => {
                let header = self.link(Symbol::Block(block), Link::Header, "u64 ", "header");
                (format!("start_instance(vm, {header}, {}, {})", args.len() - 1, self.payload(args[0])), &args[1..])
            }
            Shape::Vector(Some(element)) => {
                let (kind, c_type) = element_text(element);
                (format!("start_vector(vm, {kind}, {}, sizeof({c_type}))", args.len()), &args[..])
            }
            Shape::Vector(None) => (format!("rt_short_vector(vm, {}, {})", self.array(args), args.len()), &[][..]),
            _ => (format!("start_record(vm, {})", args.len() / 2), &args[..]),
        };
        self.line(format!("{name} = {start};"));
        for (index, &field) in fields.iter().enumerate() {
            let place = match shape {
                Shape::Vector(Some(element)) => format!("(({} *)({name} + 1))[{index}]", element_text(element).1),
                Shape::Record => format!("((Value *)({name} + 1))[{index}]"),
                _ => format!("{name}->slots[{index}]"),
            };
            let statement = match shape {
                Shape::Vector(element) if element != Some(Element::Value) => {
                    format!("{place} = {};", self.payload(field))
                }
                Shape::Instance(_) if self.graph[field].ty == Type::UNASSIGNED => format!("{place}.tag = TAG_UNDEF;"),
                _ => format!("store_value(&{place}, {});", self.boxed(field)),
            };
            self.line(statement);
        }
    }

    fn member(&mut self, value: Val, (function, pc): (u32, u32), kind: MemberUse, failure: &str) {
        let (args, label) = (&self.graph[value].args, self.output.reader.operand_label(function, pc, 2));
        let link = Link::Members { function: self.function_index(function), pc };
        let table = self.output.links.read(link, "const i32 *", label, "members");
        let object = self.boxed(args[0]);
        self.line(format!("member = {table}[{object}.tag >> 32];"));
        let (test, access) = match kind {
            MemberUse::Slot | MemberUse::Store => ("is_slot", "slot_of"),
            MemberUse::Method => ("is_method", "method_of"),
            MemberUse::Either => ("is_member", "member_of"),
        };
        self.require(&format!("{test}(member)"), true, failure);
        if let Some(&stored) = args.get(1) {
            let test = format!("set_slot_of(vm, as_instance({object}.bits), member, {})", self.boxed(stored));
            return self.require(&test, true, failure);
        }
        self.define(value, |_| format!("{access}({object}, member)"));
    }

    fn primitive(&mut self, value: Val, primitive: Primitive, failure: &str) {
        let (info, args) = (primitive.info(), &self.graph[value].args);
        if self.holder(value) != value && !info.can_fail {
            return;
        }
        let mut call = String::new();
        let mut letters = info.call.chars().peekable();
        while let Some(letter) = letters.next() {
            let operand = letters.next_if(|next| "$#&*@".contains(letter) && next.is_ascii_digit());
            call += &match (letter, operand.and_then(|digit| digit.to_digit(10)).map(|index| index as usize)) {
                ('$', Some(index)) => self.payload(args[index]),
                ('#', Some(index)) => self.boxed(args[index]),
                ('&', Some(index)) => self.array(&args[index..]),
                ('*', Some(index)) => (args.len() - index).to_string(),
                (_, Some(index)) => self.site(args[index]).0.to_string(),
                (_, None) => letter.to_string(),
            };
        }
        if primitive == Primitive::CallSelf {
            let types = self.unboxed.iter().zip(&args[1..]).filter(|it| takes_variable(*it.0));
            let values: String = types.map(|(&ty, &argument)| format!(", {}", self.converted(argument, ty))).collect();
            let depth = self.payload(args[0]);
            call = format!("unboxed_{}(budget - {depth}{values})", self.output.name);
        }
        // The test for two ints chooses between arms.
        let is_rare = primitive != Primitive::CheckBothInts;
        match (info.can_fail, info.refines || !self.has_variable(value)) {
            (true, true) => self.require(&call, is_rare, failure),
            (true, false) => self.require(&format!("{} = {call}", self.variable(value)), true, failure),
            (false, _) => self.define(value, |_| call),
        }
    }
}
