//! The ways out of native code, each a call of `leave` with a site: see [`crate::runtime::site`].

use std::collections::BTreeMap;

use super::state::{Frame, State};
use super::values::{Form, GLOBALS, Val, detail, has_payload, only_tag, tag_text, unbox};
use super::{Emitter, Label};
use crate::bytecode::Opcode;
use crate::runtime::layout::*;
use crate::runtime::site::{Origin, Reason};

/// For how many instructions guards share one exit.
const SHARED_FOR: u32 = 10;

/// An exit, which is written out only if something goes to it.
pub struct Exit {
    pub label: Label,
    reason: Reason,
    state: State,
    /// For [`Reason::Result`].
    outcome: Option<Val>,
}

/// How an operation may end, besides with a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Surely,
    MayThrow,
    MayUnwind,
}

/// Numbers the words and objects of one site.
#[derive(Default)]
struct Packer {
    integers: Vec<String>,
    doubles: Vec<String>,
    words: BTreeMap<Val, u32>,
    objects: Vec<Val>,
}

impl Emitter<'_> {
    fn add_exit(&mut self, reason: Reason, state: State, outcome: Option<Val>) -> Label {
        let label = self.new_label("leave");
        self.exits.push(Exit { label, reason, state, outcome });
        label
    }

    /// The state with only what an exit needs: in the innermost frame that remains, the registers that are live
    /// before its instruction, or else during it.
    pub(super) fn snapshot(&mut self, is_before: bool) -> State {
        let live = if is_before { self.live_before(self.pc()) } else { self.live_during(self.pc()) };
        let (frames, tags, virtuals) =
            (self.state.frames.clone(), self.state.tags.clone(), self.state.virtuals.clone());
        let mut state = State { frames, tags, virtuals, ..State::default() };
        state.keep_live(&live);
        state.frames[0].registers.retain(|register, _| !self.unchanged.contains(register));
        state.frames.retain(|frame| !frame.is_gone);
        state
    }

    /// An exit after which the interpreter runs the present instruction.
    pub(super) fn exit_here(&mut self, reason: Reason) -> Label {
        if let Some(fusion) = self.fusion {
            return fusion.exit;
        }
        let state = self.snapshot(true);
        self.add_exit(reason, state, None)
    }

    /// Where a failed guard of the present instruction goes.
    pub(super) fn guard(&mut self) -> Label {
        if let Some(fusion) = self.fusion {
            return fusion.exit;
        }
        let checkpoint = self.state.checkpoint.unwrap_or_else(|| (self.exit_here(Reason::Guard), SHARED_FOR));
        self.state.checkpoint.insert(checkpoint).0
    }

    /// Goes on in the interpreter at `pc` of the innermost frame.
    pub(super) fn leave_at(&mut self, pc: u32, reason: Reason) {
        self.state.top().pc = pc;
        if reason == Reason::Handover && self.root.head.is_some() {
            if self.state.frames.len() == 1 {
                return self.hand_back();
            }
            self.hand_back_from_wait();
        }
        let exit = self.exit_here(reason);
        self.go_to(exit);
    }

    /// An exit for a frame that was offered at the loop `head` and is left as it is.
    pub(super) fn decline(&mut self, head: u32) -> Label {
        let frame = Frame { function: self.root.function, pc: head, registers: BTreeMap::new(), is_gone: false };
        self.add_exit(Reason::Hoisted, State { frames: vec![frame], ..State::default() }, None)
    }

    /// Code made without feedback leaves, once it has run for a while, to get some.
    pub(super) fn burn_fuel(&mut self) {
        if self.fuel.is_some() {
            let exit = self.exit_here(Reason::Profile);
            self.bail_if("--fuel < 0", exit);
        }
    }

    /// The depth of the frame that would catch an exception now, and its handler.
    fn handler(&self) -> Option<(usize, u32)> {
        let frames = self.state.frames.iter().enumerate().rev().filter(|frame| !frame.1.is_gone);
        frames.into_iter().find_map(|(depth, frame)| {
            Some((depth, self.image.program.functions[frame.function as usize].handler_at(frame.pc)?))
        })
    }

    /// The same, if that handler is part of this native code.
    fn native_handler(&self) -> Option<(usize, u32)> {
        self.handler().filter(|&(depth, target)| {
            let has_run = self.image.record(self.state.frames[depth].function, target).runs > 0;
            (has_run || self.is_generic) && (depth > 0 || self.extent.contains(&target))
        })
    }

    /// The frames from `depth` on, with no values.
    fn places(&self, depth: usize) -> State {
        let bare = |frame: &Frame| Frame { registers: BTreeMap::new(), ..*frame };
        State {
            frames: self.state.frames[depth..].iter().filter(|frame| !frame.is_gone).map(bare).collect(),
            ..State::default()
        }
    }

    /// Continues after an exception has been thrown by the present instruction.
    pub(super) fn throw(&mut self) {
        if let Some(fusion) = self.fusion {
            self.go_to(fusion.exit);
        } else if let Some((depth, target)) = self.native_handler() {
            let (site, _) = self.write_site(Reason::Poll, &self.places(depth), None);
            emit!(self, "rt_caught(vm, {site});");
            let before = self.state.clone();
            self.state.frames.truncate(depth + 1);
            self.state.checkpoint = None;
            let edge = self.edge();
            self.activations[depth].pending.entry(target).or_default().push(edge);
            self.state = before;
        } else {
            let state = if self.handler().is_some() { self.snapshot(false) } else { self.places(0) };
            let thrown = self.add_value(Form::Constant(TAG_THROW, "0".into()));
            let exit = self.add_exit(Reason::Result, state, Some(thrown));
            self.go_to(exit);
        }
    }

    /// The tag that the results of an instruction have always had.
    pub(super) fn usual_result(&self, frame: &Frame) -> Option<u64> {
        only_tag(self.image.record(frame.function, frame.pc).results).filter(|_| !self.is_generic)
    }

    /// Checks what an operation has given, once it cannot be repeated. The innermost frame that remains is at the
    /// instruction that takes the result.
    pub(super) fn accept(&mut self, outcome: Val, ending: Ending) -> Val {
        let Some(frame) = self.state.frames.iter().rfind(|frame| !frame.is_gone) else { return outcome };
        let instruction = self.image.program.functions[frame.function as usize].code[frame.pc as usize];
        let must_be_defined = instruction.opcode == Opcode::Call;
        let usual = self.usual_result(frame).filter(|&tag| tag != TAG_UNDEF || !must_be_defined);
        let usual = usual.filter(|_| instruction.destination().is_some() && self.tag(outcome).is_none());

        let catches = ending != Ending::Surely && self.native_handler().is_some();
        let leaves_anyway = usual.is_some() || ending == Ending::MayUnwind;
        if catches || ending == Ending::MayThrow && !leaves_anyway {
            self.when(&format!("UNLIKELY({outcome}.tag == TAG_THROW)"), Self::throw);
        }
        let tag = self.tag_c(outcome);
        let test = match usual {
            Some(usual) => format!("{tag} != {}", tag_text(usual)),
            None if ending == Ending::MayUnwind && must_be_defined => format!("(u8)({tag} - 1) >= TAG_SLICE"),
            None if ending == Ending::MayUnwind => format!("is_status({outcome})"),
            None if must_be_defined && self.tag(outcome).is_none_or(|tag| tag == TAG_UNDEF) => {
                format!("{tag} == TAG_UNDEF")
            }
            None => return outcome,
        };
        let state = self.snapshot(false);
        let exit = self.add_exit(Reason::Result, state, Some(outcome));
        self.bail_if(&test, exit);
        usual.map_or(outcome, |tag| self.define(Some(tag), &unbox(&outcome.to_string(), tag)))
    }

    /// Checks what an instruction without effects has loaded, or computed into a `Value`.
    pub(super) fn expect(&mut self, found: Val, must_be_defined: bool) -> Val {
        let usual = self.state.frames.last().and_then(|frame| self.usual_result(frame));
        match (self.tag(found), usual) {
            (None, Some(tag)) if tag != TAG_UNDEF || !must_be_defined => {
                let fail = self.guard();
                self.require_tag(found, tag, fail);
            }
            (None | Some(TAG_UNDEF), _) if must_be_defined => {
                let fail = self.guard();
                self.bail_if(&format!("{} == TAG_UNDEF", self.tag_c(found)), fail);
            }
            _ => {}
        }
        found
    }

    /// Writes out the exits that are used.
    pub(super) fn write_exits(&mut self) {
        self.output.switch_to_tail();
        for Exit { label, reason, state, outcome } in std::mem::take(&mut self.exits) {
            if self.is_used(label) {
                let (site, words) = self.write_site(reason, &state, outcome);
                self.place(label);
                emit!(self, "return rt_leave(vm, {site}{words}); /* {reason:?} */");
            }
        }
    }

    /// Declares a site, and gives its name and the further arguments of `leave`.
    fn write_site(&mut self, reason: Reason, state: &State, outcome: Option<Val>) -> (String, String) {
        let mut packer = Packer::default();
        if let Some(outcome) = outcome {
            packer.integers = match self.tag_in(state, outcome) {
                None => vec![format!("{outcome}.tag"), format!("{outcome}.bits")],
                // Only a result that is missing, or a throw, leaves with its tag known.
                Some(tag) => {
                    vec![format!("(u64){}", if tag == TAG_THROW { "TAG_THROW" } else { "TAG_UNDEF" }), "0ll".into()]
                }
            };
        }
        // Doubles are numbered after the integers, so a first round counts those.
        self.pack(state, &mut packer, 0);
        let integers = packer.integers.len() as u32;
        let mut numbers =
            vec![integers as i32, packer.doubles.len() as i32, reason as i32, self.root.function as i32, self.unit];
        numbers.extend(self.pack(state, &mut packer, integers));

        let name = format!("site{}", self.sites.len());
        let numbers: Vec<String> = numbers.iter().map(i32::to_string).collect();
        self.sites.push(format!("static const i32 {name}[] = {{{}}};", numbers.join(", ")));
        (name, packer.integers.iter().chain(&packer.doubles).map(|word| format!(", {word}")).collect())
    }

    /// The objects and frames of a site.
    fn pack(&self, state: &State, packer: &mut Packer, first_double: u32) -> Vec<i32> {
        let mut frames = vec![state.frames.len() as i32];
        for frame in &state.frames {
            frames.extend([frame.function as i32, frame.pc as i32, frame.registers.len() as i32]);
            for (&register, &value) in &frame.registers {
                frames.push(register as i32);
                frames.extend(self.origin(state, packer, first_double, value).encode());
            }
        }
        let mut objects = vec![0];
        while let Some(&object) = packer.objects.get(objects[0] as usize) {
            let instance = &state.virtuals[&object];
            objects[0] += 1;
            objects.push(detail(self.tag_in(state, object).unwrap_or_default()) as i32);
            objects.extend(self.origin(state, packer, first_double, instance.context).encode());
            objects.push(instance.slots.len() as i32);
            objects.extend(
                instance.slots.iter().flat_map(|&slot| self.origin(state, packer, first_double, slot).encode()),
            );
        }
        [objects, frames].concat()
    }

    fn origin(&self, state: &State, packer: &mut Packer, first_double: u32, value: Val) -> Origin {
        let (tag, holder) =
            (self.tag_in(state, value), if let Form::Bound(_, context) = *self.form(value) { context } else { value });
        let Packer { integers, doubles, words, objects } = packer;
        let mut word = |list: &mut Vec<String>, parts: &[String]| {
            *words.entry(holder).or_insert_with(|| {
                list.extend_from_slice(parts);
                (list.len() - parts.len()) as u32
            })
        };
        match (tag, self.tag_in(state, holder)) {
            (Some(tag), _) if !has_payload(tag) || holder == GLOBALS => Origin::Bare { tag },
            (Some(tag), _) if state.virtuals.contains_key(&holder) => {
                let object = objects.iter().position(|&known| known == holder).unwrap_or_else(|| {
                    objects.push(holder);
                    objects.len() - 1
                });
                Origin::Object { tag, object: object as u32 }
            }
            (Some(TAG_FLOAT), _) => {
                Origin::Payload { tag: TAG_FLOAT, word: first_double + word(doubles, &[self.peek(value, TAG_FLOAT)]) }
            }
            (Some(tag), Some(_)) if *self.form(holder) == Form::Boxed => {
                Origin::Payload { tag, word: word(integers, &[format!("{holder}.bits")]) }
            }
            (Some(tag), Some(_)) if tag & 8 == 0 => {
                Origin::Payload { tag, word: word(integers, &[self.peek(value, tag)]) }
            }
            (Some(tag), Some(_)) => {
                Origin::Payload { tag, word: word(integers, &[format!("(i64){}", self.peek(value, tag))]) }
            }
            (tag, _) => {
                let word = word(integers, &[format!("{holder}.tag"), format!("{holder}.bits")]);
                tag.map_or(Origin::Boxed { word }, |tag| Origin::Payload { tag, word: word + 1 })
            }
        }
    }
}
