//! What is known at one point of the C.

use std::collections::{BTreeMap, BTreeSet};

use super::values::{Form, GLOBALS, Val, element_text, tag_text};
use super::{Emitter, Label};
use crate::bytecode::{Element, FunctionId, RegisterSet};
use crate::runtime::layout::*;

/// In the place of a slot: an instance's or a function's context, which never changes.
pub const CONTEXT: u32 = u32::MAX;

/// The frame of the function being compiled, or of one inlined into it.
#[derive(Clone)]
pub struct Frame {
    pub function: FunctionId,
    pub pc: u32,
    pub registers: BTreeMap<u32, Val>,
    /// It has made a tail call, so the interpreter would no longer have it.
    pub is_gone: bool,
}

/// A vector's kind has been tested, and the variables `vN_data` and `vN_length` hold its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub element: Element,
    pub writable: bool,
}

/// An instance that has not been allocated, since nothing has needed its address.
#[derive(Clone, PartialEq)]
pub struct Virtual {
    pub context: Val,
    pub slots: Vec<Val>,
}

/// Something that a test or a load has established, which a loop may prefer to establish at its start.
#[derive(Clone, Copy)]
pub enum Fact {
    Tag(u64),
    View(View),
    Thawed,
    /// The vector was indexed with `key` by the instruction `pc` of the function being compiled.
    Indexed {
        key: Val,
        pc: u32,
    },
    /// The value, which has `tag`, was asked for a slot.
    Field {
        tag: u64,
        slot: u32,
        found: Val,
    },
}

/// How much of what is known an operation may undo. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    None,
    Freezes,
    Reshapes,
    /// It may assign any slot.
    Anything,
}

#[derive(Clone, Default)]
pub struct State {
    /// Outermost first.
    pub frames: Vec<Frame>,
    /// Of boxed values that have been tested.
    pub tags: BTreeMap<Val, u64>,
    pub views: BTreeMap<Val, View>,
    /// Vectors whose bounds were tested at a loop's start, each with its counter, while their lengths stay the same.
    pub in_bounds: BTreeSet<(Val, Val)>,
    /// What the slots of instances hold.
    pub fields: BTreeMap<(Val, u32), Val>,
    pub virtuals: BTreeMap<Val, Virtual>,
    /// Instances that are not frozen.
    pub thawed: BTreeSet<Val>,
    /// Instances allocated here. No collection happens under native code, so they need no barrier.
    pub young: BTreeSet<Val>,
    /// An exit that is still good, since nothing has been changed after it; and for how many more instructions
    /// guards share it. Sharing saves the compiler's time, and sharing for long would keep old values in registers.
    pub checkpoint: Option<(Label, u32)>,
}

impl State {
    pub fn top(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("there is always the outermost frame")
    }

    pub fn keep_live(&mut self, live: &RegisterSet) {
        self.top().registers.retain(|&register, _| live.contains(register));
    }

    pub fn suffer(&mut self, harm: Harm) {
        if harm >= Harm::Freezes {
            self.thawed.clear();
            self.views.values_mut().for_each(|view| view.writable = false);
        }
        if harm >= Harm::Reshapes {
            self.views.clear();
            self.in_bounds.clear();
        }
        if harm >= Harm::Anything {
            self.fields.retain(|&(_, slot), _| slot == CONTEXT);
        }
    }
}

impl Emitter<'_> {
    pub(super) fn register(&mut self, register: u32) -> Val {
        let known = self.state.top().registers.get(&register).copied();
        known.unwrap_or_else(|| self.variable(Some(TAG_UNDEF)))
    }

    pub(super) fn registers(&mut self, first: u32, count: u32) -> Vec<Val> {
        (first..first + count).map(|register| self.register(register)).collect()
    }

    pub(super) fn set_register(&mut self, register: u32, value: Val) {
        self.state.top().registers.insert(register, value);
    }

    /// Something has been changed, so no earlier exit can be taken.
    pub(super) fn effect(&mut self, harm: Harm) {
        self.state.checkpoint = None;
        self.state.suffer(harm);
    }

    pub(super) fn note(&mut self, value: Val, fact: Fact) {
        // What holds in only one arm of a choice would be a bad guess for a whole loop.
        if self.choices == 0 {
            self.facts.push((value, fact));
        }
    }

    /// Goes to `fail` unless `value` has `tag`.
    pub(super) fn require_tag(&mut self, value: Val, tag: u64, fail: Label) {
        match self.tag(value) {
            Some(known) if known == tag => {}
            Some(_) => self.bail_if("1", fail),
            None => {
                self.bail_if(&format!("{value}.tag != {}", tag_text(tag)), fail);
                self.state.tags.insert(value, tag);
                self.note(value, Fact::Tag(tag));
            }
        }
    }

    pub(super) fn known_element(&self, value: Val) -> Option<Element> {
        let constant = self.strings.get(&value).map(|string| string.kind());
        constant.or(self.state.views.get(&value).map(|view| view.element))
    }

    pub(super) fn has_view(&self, value: Val, wanted: View) -> bool {
        let is_constant =
            !wanted.writable && self.strings.get(&value).is_some_and(|string| string.kind() == wanted.element);
        let known = self.state.views.get(&value);
        is_constant || known.is_some_and(|view| view.element == wanted.element && view.writable >= wanted.writable)
    }

    /// Goes to `fail` unless `value` is such a vector.
    pub(super) fn require_view(&mut self, value: Val, wanted: View, fail: Label) {
        self.require_tag(value, TAG_VEC, fail);
        if !self.has_view(value, wanted) {
            let had_parts = self.state.views.contains_key(&value);
            self.test_view(value, wanted, fail, !had_parts);
            self.state.views.insert(value, wanted);
            self.note(value, Fact::View(wanted));
        }
    }

    pub(super) fn test_view(&mut self, value: Val, view: View, fail: Label, load_parts: bool) {
        let (vector, test) = (self.peek(value, TAG_VEC), if view.writable { "can_write" } else { "can_read" });
        self.bail_if(&format!("!{test}({vector}, {})", element_text(view.element).0), fail);
        if load_parts {
            self.viewed.insert(value);
            emit!(self, "{value}_data = {vector}->data, {value}_length = {vector}->length;");
        }
    }

    /// The C for the elements of a vector that has a view, or is a constant.
    pub(super) fn data_c(&self, value: Val, element: Element) -> String {
        match self.strings.contains_key(&value) {
            true => format!("(({} *)({} + 1))", element_text(element).1, self.peek(value, TAG_VEC)),
            false => format!("(({} *){value}_data)", element_text(element).1),
        }
    }

    pub(super) fn length_c(&self, value: Val) -> String {
        match self.strings.get(&value) {
            Some(string) => format!("{}ll", string.len()),
            None if self.state.views.contains_key(&value) => format!("{value}_length"),
            None => format!("(i64){}->length", self.peek(value, TAG_VEC)),
        }
    }

    /// The values that `state` can still reach through registers, functions and unallocated instances.
    pub(super) fn reachable(&self, state: &State) -> BTreeSet<Val> {
        let mut found = BTreeSet::from([GLOBALS]);
        let mut pending: Vec<Val> = state.frames.iter().flat_map(|frame| frame.registers.values().copied()).collect();
        while let Some(value) = pending.pop() {
            if found.insert(value) {
                if let Form::Bound(_, context) = *self.form(value) {
                    pending.push(context);
                } else if let Some(instance) = state.virtuals.get(&value) {
                    pending.extend(instance.slots.iter().chain([&instance.context]));
                }
            }
        }
        found
    }
}
