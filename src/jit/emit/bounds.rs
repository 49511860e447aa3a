//! Bounds checks that a counted loop makes once, at its start.
//!
//! The loop ends in a `step`, and is left in no other way. So an index that is its counter, and that every round
//! reaches, takes each value up to the limit: if the test at the start fails, the loop was going to throw.

use super::loops::Location;
use super::values::{Form, Val};
use super::{Emitter, Label};
use crate::bytecode::{Instruction, Opcode, Source};
use crate::jit::outline::Loop;
use crate::runtime::layout::*;

/// What a counter runs up to, in terms that hold from one pass over the function to the next.
#[derive(Clone, PartialEq)]
pub enum Limit {
    Constant(String),
    Value(Location),
    LengthOf(Location),
}

/// The shape of a counted loop.
#[derive(Clone, Copy)]
pub struct Count {
    pub register: u32,
    includes_limit: bool,
    /// Every round runs the instructions up to this one.
    pub last_certain: u32,
}

impl Count {
    pub fn of(code: &[Instruction], extent: Loop) -> Option<Self> {
        let (step, body) = code[extent.head as usize..=extent.last as usize].split_last()?;
        let register = step.operands[0];
        let is_step = matches!(step.opcode, Opcode::StepLess | Opcode::StepLessEqual)
            && step.target() == Some(extent.head)
            && step.operands[1] == Source::Register(register).encode();
        let stays = |instruction: &Instruction| {
            let goes_on = instruction.opcode.info().falls_through || instruction.opcode == Opcode::Jump;
            let is_inside = |target| target > extent.head && target <= extent.last;
            goes_on && instruction.target().is_none_or(is_inside) && instruction.destination() != Some(register)
        };
        let straight = body.iter().take_while(|instruction| instruction.target().is_none()).count() as u32;
        let includes_limit = step.opcode == Opcode::StepLessEqual;
        (is_step && body.iter().all(stays)).then_some(Self {
            register,
            includes_limit,
            last_certain: extent.head + straight,
        })
    }
}

impl Emitter<'_> {
    /// The limit `value`, if it is made of what stays the same through the loop: `place_of` tells where that is.
    pub(super) fn as_limit(&self, value: Val, place_of: impl Fn(Val) -> Option<Location>) -> Option<Limit> {
        match (self.form(value), self.lengths.get(&value)) {
            (Form::Constant(TAG_INT, text), _) => Some(Limit::Constant(text.clone())),
            (_, Some(&vector)) if place_of(value).is_none() => place_of(vector).map(Limit::LengthOf),
            _ => place_of(value).map(Limit::Value),
        }
    }

    pub(super) fn limit_c(&self, limit: &Limit, value_at: impl Fn(&Location) -> Option<Val>) -> Option<String> {
        match limit {
            Limit::Constant(text) => Some(text.clone()),
            Limit::Value(place) => {
                value_at(place).filter(|&value| self.tag(value) == Some(TAG_INT)).map(|value| self.peek(value, TAG_INT))
            }
            Limit::LengthOf(place) => value_at(place)
                .filter(|vector| self.state.views.contains_key(vector))
                .map(|vector| self.length_c(vector)),
        }
    }

    /// Goes to `fail` unless `vector`, which has a view, has every index from `counter` to the limit.
    pub(super) fn test_bounds(&mut self, vector: Val, (counter, count): (Val, Count), limit: &str, fail: Label) {
        let (beyond, counter) = (if count.includes_limit { ">=" } else { ">" }, self.peek(counter, TAG_INT));
        self.bail_if(&format!("(u64){counter} >= (u64){vector}_length || {limit} {beyond} {vector}_length"), fail);
    }
}
