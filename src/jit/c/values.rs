//! How types and values are spelled.

use super::function::Printer;
use super::identifier;
use crate::bytecode::{Element, FunctionId};
use crate::jit::ir::{Const, Op, Primitive, Shape, Type, Val};
use crate::jit::manifest::{Link, SymbolIndex};
use crate::jit::snapshot::Symbol;
use crate::runtime::layout::*;

const KINDS: [&str; 16] = [
    "UNDEF",
    "NIL",
    "INT",
    "FLOAT",
    "CHAR",
    "TYPE",
    "HIDE",
    "BOOL",
    "LONG",
    "VEC",
    "TAB",
    "OBJ",
    "FUN",
    "THREAD",
    "HIDEBLOCK",
    "SLICE",
];

fn is_boxed(ty: Type) -> bool {
    !ty.is_exact() && ty != Type::WORD && ty != Type::DATA
}

/// Whether a value of this type needs a C variable.
pub fn takes_variable(ty: Type) -> bool {
    ty != Type::NEVER && !ty.is_bare()
}

/// Ready to be followed by a name.
pub fn c_type(ty: Type) -> &'static str {
    match ty.only_kind() {
        _ if ty == Type::DATA => "void *",
        _ if is_boxed(ty) => "Value ",
        Some(TAG_FLOAT) => "double ",
        Some(TAG_VEC) => "RawVector *",
        Some(TAG_OBJ | TAG_FUN) => "RawInstance *",
        Some(TAG_TAB) => "RawTable *",
        _ => "i64 ",
    }
}

/// An element kind's constant and C type.
pub fn element_text(element: Element) -> (&'static str, &'static str) {
    match element {
        Element::Byte => ("ELEMENT_BYTE", "u8"),
        Element::Char => ("ELEMENT_CHAR", "u32"),
        Element::Int => ("ELEMENT_INT", "i64"),
        Element::Float => ("ELEMENT_FLOAT", "double"),
        Element::Value => ("ELEMENT_VALUE", "Value"),
        Element::Bool => ("ELEMENT_BOOL", "u8"),
    }
}

/// The block or function that a type names.
pub fn named_by(ty: Type) -> Option<Symbol> {
    ty.block().map(Symbol::Block).or(ty.function().map(Symbol::Function))
}

fn number(bits: i64, ty: Type) -> String {
    let float = f64::from_bits(bits as u64);
    match (ty, bits) {
        (Type::FLOAT, _) if !float.is_finite() => format!("bits_float({bits:#x}ll)"),
        (Type::FLOAT, 0..) => format!("{float:?}"),
        (Type::FLOAT, _) => format!("({float:?})"),
        (_, i64::MIN) => "(-9223372036854775807ll - 1)".to_owned(),
        (_, ..0) => format!("({bits}ll)"),
        (Type::WORD, _) => bits.to_string(),
        _ => format!("{bits}ll"),
    }
}

/// A C string of these bytes.
pub fn quoted(codes: &[u32]) -> String {
    let spell = |&code: &u32| match code as u8 {
        byte if byte.is_ascii_alphanumeric() || byte == b' ' => char::from(byte).to_string(),
        byte => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", codes.iter().map(spell).collect::<String>())
}

impl Printer<'_, '_> {
    /// The value whose variable holds `value` too, if there is one.
    pub(super) fn holder(&self, value: Val) -> Val {
        let node = &self.graph[value];
        let is_copy = node.op.is_refinement()
            || matches!(node.op, Op::New(Shape::Closure(_)) | Op::Primitive(Primitive::ContextOfClosure));
        let is_alike = |&source: &Val| c_type(self.graph[source].ty) == c_type(node.ty);
        node.args.first().copied().filter(|_| is_copy).filter(is_alike).map_or(value, |source| self.holder(source))
    }

    pub(super) fn variable(&self, value: Val) -> String {
        let name = self.graph[value].name.as_deref().map(identifier).filter(|name| !name.is_empty());
        format!("{}{}", name.map_or("v".to_owned(), |name| name + "_"), value.0)
    }

    pub(super) fn function_index(&mut self, function: FunctionId) -> SymbolIndex {
        self.output.links.index(Symbol::Function(self.output.reader.function_id(function)))
    }

    pub(super) fn link(
        &mut self,
        symbol: Symbol,
        link: fn(SymbolIndex) -> Link,
        c_type: &'static str,
        role: &str,
    ) -> String {
        let index = self.output.links.index(symbol);
        self.output.links.read(link(index), c_type, self.output.reader.label(symbol), role)
    }

    fn constant(&mut self, constant: Const, ty: Type) -> String {
        let reader = self.output.reader;
        let (link, c_type, label, role) = match constant {
            Const::Bits(bits) => return number(bits, ty),
            Const::TopLevel => return "vm->globals".to_owned(),
            Const::Tag(tag) => return self.tag_of_type(Type::of(tag)),
            Const::Symbol(symbol @ Symbol::Function(_)) => {
                return self.link(symbol, Link::Symbol, "Callable *", "function");
            }
            Const::Symbol(symbol @ Symbol::Block(_)) => return self.link(symbol, Link::Symbol, "i64 ", "block"),
            Const::Symbol(symbol @ Symbol::Global(_)) => return self.link(symbol, Link::Symbol, "Value *", "global"),
            Const::Subclasses(class) => return self.link(Symbol::Function(class), Link::Class, "Callable *", "class"),
            Const::Text { .. } => {
                return format!("PADDED({})", quoted(constant.string(reader).map_or(&[], |string| string.1)));
            }
            Const::Virtual(_) => unreachable!("only a checkpoint names a virtual object"),
            Const::Pooled { function, index } => {
                let text = constant.string(reader).map_or(&[][..], |string| string.1).iter().take(24);
                let label = text.filter_map(|&code| char::from_u32(code)).collect();
                (Link::Constant { function: self.function_index(function), index }, c_type(ty), label, "constant")
            }
            Const::Operand { function, pc, place } => {
                let label = reader.operand_label(function, pc, place.into()).to_owned();
                (Link::Operand { function: self.function_index(function), pc, place }, "i64 ", label, "operand")
            }
            Const::Code { function, pc } => {
                (Link::Code { function: self.function_index(function), pc }, "Code *", String::new(), "instruction")
            }
        };
        self.output.links.read(link, c_type, &label, role)
    }

    /// `value` in its own C type.
    fn plain(&mut self, value: Val) -> String {
        let value = self.holder(value);
        match self.graph.as_const(value) {
            Some(constant) => self.constant(constant, self.graph[value].ty),
            None if takes_variable(self.graph[value].ty) => self.variable(value),
            None => "0".to_owned(),
        }
    }

    /// The payload of a value that is known to be of `kind`.
    pub(super) fn payload_of(&mut self, value: Val, kind: Option<u64>) -> String {
        let plain = self.plain(value);
        match kind {
            _ if !is_boxed(self.graph[value].ty) => plain,
            Some(TAG_FLOAT) => format!("bits_float({plain}.bits)"),
            Some(TAG_VEC) => format!("as_vector({plain}.bits)"),
            Some(TAG_OBJ | TAG_FUN) => format!("as_instance({plain}.bits)"),
            Some(TAG_TAB) => format!("as_table({plain}.bits)"),
            _ => format!("{plain}.bits"),
        }
    }

    pub(super) fn payload(&mut self, value: Val) -> String {
        self.payload_of(value, self.graph[value].ty.only_kind())
    }

    /// The payload as an `i64`.
    pub(super) fn bits(&mut self, value: Val) -> String {
        let payload = self.payload_of(value, None);
        match c_type(self.graph[value].ty) {
            "double " => format!("float_bits({payload})"),
            "i64 " | "Value " => payload,
            _ => format!("(i64){payload}"),
        }
    }

    pub(super) fn tag_of_type(&mut self, ty: Type) -> String {
        match named_by(ty) {
            Some(symbol) => self.link(symbol, Link::Tag, "u64 ", "tag"),
            None => format!("TAG_{}", ty.only_kind().map_or("THROW", |kind| KINDS[kind as usize])),
        }
    }

    pub(super) fn tag(&mut self, value: Val) -> String {
        match self.graph[value].ty {
            ty if ty.is_exact() => self.tag_of_type(ty),
            _ => format!("{}.tag", self.plain(value)),
        }
    }

    pub(super) fn boxed(&mut self, value: Val) -> String {
        match self.graph[value].ty {
            Type::FLOAT => format!("box_float({})", self.plain(value)),
            ty if ty.is_exact() => format!("box({}, {})", self.tag(value), self.plain(value)),
            _ => self.plain(value),
        }
    }

    /// `value` as a variable of the type `ty` would hold it.
    pub(super) fn converted(&mut self, value: Val, ty: Type) -> String {
        if is_boxed(ty) { self.boxed(value) } else { self.payload_of(value, ty.only_kind()) }
    }

    /// Whether `value` has the type `wanted`, by the least test that its own type allows.
    pub(super) fn type_test(&mut self, value: Val, wanted: Type) -> String {
        let (tag, refused) = (self.tag(value), self.graph[value].ty.without(wanted));
        match wanted.only_kind() {
            _ if wanted.is_exact() => format!("{tag} == {}", self.tag_of_type(wanted)),
            Some(kind) => format!("(u8){tag} == TAG_{}", KINDS[kind as usize]),
            None if refused.is_bare() || refused == Type::THROW => format!("{tag} != {}", self.tag_of_type(refused)),
            None if wanted == Type::ANY => format!("!is_status({})", self.plain(value)),
            None if wanted == Type::ASSIGNED => format!("is_result({})", self.plain(value)),
            None if wanted == Type::NUMBER => format!("is_number({})", self.plain(value)),
            None => unreachable!("the builder never checks for {wanted:?}"),
        }
    }
}
