//! The values that the emitter tracks, and how each is spelled in C.

use super::Emitter;
use crate::bytecode::{Element, FunctionId, Source};
use crate::runtime::image::FIRST_PROGRAM_BLOCK;
use crate::runtime::layout::*;

/// One value, assigned at one place in the C (or, at a join, on each way in).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Val(pub u32);

/// The instance of the top-level block.
pub const GLOBALS: Val = Val(0);
pub const GLOBALS_TAG: u64 = instance_tag(FIRST_PROGRAM_BLOCK);

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// A `Value` variable.
    Boxed,
    /// A variable for the payload of this tag.
    Unboxed(u64),
    /// A tag and the C for its payload.
    Constant(u64, String),
    /// A function, by run-time id, and its context.
    Bound(u32, Val),
}

pub const fn instance_tag(block: u32) -> u64 {
    TAG_OBJ | (block as u64) << 32
}

pub const fn function_tag(id: u32) -> u64 {
    TAG_FUN | (id as u64) << 32
}

pub const fn kind(tag: u64) -> u64 {
    tag & 0xff
}

/// The block or function that a tag names.
pub const fn detail(tag: u64) -> u32 {
    (tag >> 32) as u32
}

pub const fn has_payload(tag: u64) -> bool {
    tag != TAG_NIL && tag != TAG_UNDEF
}

/// The one tag that a mask of kinds stands for, if it tells a whole tag.
pub fn only_tag(kinds: u16) -> Option<u64> {
    let tag = u64::from(kinds.trailing_zeros());
    (kinds.is_power_of_two() && ![TAG_OBJ, TAG_FUN, TAG_SLICE].contains(&tag)).then_some(tag)
}

pub fn tag_text(tag: u64) -> String {
    const NAMES: [&str; 15] = [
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
        "",
        "",
        "THREAD",
        "HIDEBLOCK",
    ];
    match (kind(tag), NAMES.get(tag as usize)) {
        (TAG_OBJ, _) => format!("instance_tag({})", detail(tag)),
        (TAG_FUN, _) => format!("function_tag({})", detail(tag)),
        (_, Some(name)) => format!("TAG_{name}"),
        (_, None) => format!("{tag}ull"),
    }
}

/// The C type of a payload, ready to be followed by a name.
pub fn c_type(tag: Option<u64>) -> &'static str {
    match tag.map(kind) {
        None => "Value ",
        Some(TAG_FLOAT) => "double ",
        Some(TAG_VEC) => "RawVector *",
        Some(TAG_OBJ | TAG_FUN) => "RawInstance *",
        Some(TAG_TAB) => "void *",
        Some(_) => "i64 ",
    }
}

/// The payload of the `Value` expression `boxed`, which has `tag`.
pub fn unbox(boxed: &str, tag: u64) -> String {
    match kind(tag) {
        TAG_FLOAT => format!("bits_float({boxed}.bits)"),
        TAG_VEC => format!("as_vector({boxed}.bits)"),
        TAG_OBJ | TAG_FUN => format!("as_instance({boxed}.bits)"),
        TAG_TAB => format!("((void *){boxed}.bits)"),
        _ => format!("{boxed}.bits"),
    }
}

/// An element kind's constant and C type.
pub fn element_text(element: Element) -> (&'static str, &'static str) {
    match element {
        Element::Byte => ("ELEMENT_BYTE", "u8"),
        Element::Char => ("ELEMENT_CHAR", "u32"),
        Element::Int => ("ELEMENT_INT", "i64"),
        Element::Float => ("ELEMENT_FLOAT", "double"),
        Element::Bool => ("ELEMENT_BOOL", "u8"),
        Element::Value => ("ELEMENT_VALUE", "Value"),
    }
}

impl std::fmt::Display for Val {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "v{}", self.0)
    }
}

impl Emitter<'_> {
    pub(super) fn add_value(&mut self, form: Form) -> Val {
        let is_shared = matches!(form, Form::Constant(..) | Form::Bound(..));
        let known = if is_shared { self.forms.iter().position(|known| *known == form) } else { None };
        Val(known.unwrap_or_else(|| {
            self.forms.push(form);
            self.forms.len() - 1
        }) as u32)
    }

    pub(super) fn form(&self, value: Val) -> &Form {
        &self.forms[value.0 as usize]
    }

    /// A value that has yet to be assigned.
    pub(super) fn variable(&mut self, tag: Option<u64>) -> Val {
        match tag {
            Some(GLOBALS_TAG) => GLOBALS,
            Some(tag) if !has_payload(tag) => self.add_value(Form::Constant(tag, "0".into())),
            _ => self.add_value(tag.map_or(Form::Boxed, Form::Unboxed)),
        }
    }

    /// A new value, given by C of the type that goes with `tag`.
    pub(super) fn define(&mut self, tag: Option<u64>, c: &str) -> Val {
        let value = self.variable(tag);
        if self.is_variable(value) {
            emit!(self, "{value} = {c};");
        }
        value
    }

    pub(super) fn is_variable(&self, value: Val) -> bool {
        matches!(self.form(value), Form::Boxed | Form::Unboxed(_))
    }

    /// Whether it is a constant int above zero.
    pub(super) fn is_positive(&self, value: Val) -> bool {
        matches!(self.form(value), Form::Constant(TAG_INT, text) if text.starts_with(|digit| ('1'..='9').contains(&digit)))
    }

    pub(super) fn int(&mut self, tag: u64, int: i64) -> Val {
        let text = match int {
            i64::MIN => "(-9223372036854775807ll - 1)".to_owned(),
            _ if int < 0 => format!("({int}ll)"),
            _ => format!("{int}ll"),
        };
        self.add_value(Form::Constant(tag, text))
    }

    pub(super) fn constant(&mut self, function: FunctionId, index: u32) -> Val {
        let index = self.image.functions[function as usize].first_constant + index;
        let value = self.image.constants[index as usize];
        let form = match (value.as_float(), value.as_closure()) {
            _ if !has_payload(value.tag) => return self.variable(Some(value.tag)),
            (Some(float), _) if float.is_finite() && float.is_sign_positive() => format!("{float:?}"),
            (Some(float), _) if float.is_finite() => format!("({float:?})"),
            (Some(_), _) => format!("bits_float({:#x}ll)", value.bits),
            (_, Some(closure)) if self.image.is_top_level(closure.context) => {
                return self.add_value(Form::Bound(closure.function, GLOBALS));
            }
            _ if value.tag & 8 == 0 => return self.int(value.tag, value.bits),
            _ => unbox(&format!("vm->constants[{index}]"), value.tag),
        };
        let constant = self.add_value(Form::Constant(value.tag, form));
        self.strings.extend(value.as_vector().map(|string| (constant, string)));
        constant
    }

    pub(super) fn source(&mut self, operand: u32) -> Val {
        match Source::decode(operand) {
            Source::Register(register) => self.register(register),
            Source::Constant(index) => self.constant(self.function_id(), index),
        }
    }

    /// Its tag, if that is known here.
    pub(super) fn tag(&self, value: Val) -> Option<u64> {
        self.tag_in(&self.state, value)
    }

    pub(super) fn tag_in(&self, state: &super::State, value: Val) -> Option<u64> {
        match *self.form(value) {
            Form::Boxed => state.tags.get(&value).copied(),
            Form::Unboxed(tag) | Form::Constant(tag, _) => Some(tag),
            Form::Bound(function, _) => Some(function_tag(function)),
        }
    }

    pub(super) fn tag_c(&self, value: Val) -> String {
        self.tag(value).map_or_else(|| format!("{value}.tag"), tag_text)
    }

    /// Its payload as the C type that goes with `tag`, which it has. An instance must have been allocated.
    pub(super) fn peek(&self, value: Val, tag: u64) -> String {
        match self.form(value) {
            Form::Boxed => unbox(&value.to_string(), tag),
            Form::Unboxed(_) => value.to_string(),
            Form::Constant(_, text) => text.clone(),
            Form::Bound(_, context) => self.peek(*context, TAG_OBJ),
        }
    }

    /// As [`Self::peek`], allocating it first if it is an instance that has not been.
    pub(super) fn payload(&mut self, value: Val, tag: u64) -> String {
        self.materialize(value);
        self.peek(value, tag)
    }

    /// It as a `Value`.
    pub(super) fn boxed(&mut self, value: Val) -> String {
        match self.tag(value) {
            None => value.to_string(),
            Some(TAG_FLOAT) => format!("box_float({})", self.peek(value, TAG_FLOAT)),
            Some(tag) if !has_payload(tag) => format!("box({}, 0)", tag_text(tag)),
            Some(tag) => format!("box({}, {})", tag_text(tag), self.payload(value, tag)),
        }
    }

    /// It as a variable of `tag` would hold it.
    pub(super) fn converted(&mut self, value: Val, tag: Option<u64>) -> String {
        match tag {
            Some(tag) => self.payload(value, tag),
            None => self.boxed(value),
        }
    }

    /// The arguments `pointer, count` for a run of values.
    pub(super) fn array(&mut self, values: &[Val]) -> String {
        self.array_items += values.len();
        let items: Vec<String> = values.iter().map(|&value| self.boxed(value)).collect();
        if items.is_empty() { "0, 0".into() } else { format!("(Value[]){{{}}}, {}", items.join(", "), items.len()) }
    }
}
