//! Checks, and the checkpoints from which the interpreter goes on when one fails.

use std::rc::Rc;

use super::Builder;
use super::frames::{Frame, Path};
use crate::bytecode::Opcode;
use crate::jit::ir::{BlockId, End, FrameState, Op, Primitive, StateFrame, Type, Val};
use crate::runtime::feedback::Observed;
use crate::runtime::site::Reason;

/// Where a failed check goes.
pub enum Fallback {
    /// To the interpreter, which runs the present instruction.
    Guard,
    Exit(Val),
    /// To these blocks, which the caller goes on from.
    Blocks(Vec<BlockId>),
}

impl Builder<'_> {
    /// `frames` are not gone, and hold only what is live.
    pub(super) fn checkpoint_of(&mut self, reason: Reason, frames: &[Frame], outcome: Option<Val>) -> Val {
        let values = frames.iter().flat_map(|frame| frame.registers.values().copied());
        let operands: Vec<Val> = outcome.into_iter().chain(values).collect();
        let describe = |frame: &Frame| StateFrame {
            function: frame.function,
            pc: frame.pc,
            registers: frame.registers.keys().copied().collect(),
        };
        let state = FrameState { reason, frames: frames.iter().map(describe).collect(), objects: Vec::new() };
        self.emit(Op::Checkpoint(Rc::new(state)), &operands, Type::NEVER)
    }

    /// The frames as the interpreter needs them, before the innermost one's instruction or else during it.
    pub(super) fn live_frames(&self, is_before: bool) -> Vec<Frame> {
        let (mut frames, function, pc) = (self.frames.clone(), self.function(), self.pc());
        let live = if is_before {
            self.reader.live_before(function, pc)
        } else {
            self.reader.live_during(function, pc).into()
        };
        frames.last_mut().into_iter().for_each(|frame| frame.keep(&live));
        frames[0].registers.retain(|register, _| !self.unchanged.contains(register));
        frames.retain(|frame| !frame.is_gone);
        frames
    }

    /// From which the interpreter runs the present instruction.
    pub(super) fn checkpoint(&mut self, reason: Reason) -> Val {
        match &self.fusion {
            Some(fusion) => fusion.checkpoint,
            None => self.checkpoint_of(reason, &self.live_frames(true), None),
        }
    }

    /// It has every argument, also those that the function does not use, since the interpreter records them.
    pub(super) fn checkpoint_of_arguments(&mut self) -> Val {
        self.checkpoint_of(Reason::Arguments, &self.frames.clone(), None)
    }

    pub(super) fn leave(&mut self, reason: Reason) {
        let checkpoint = self.checkpoint(reason);
        self.end_block(End::Leave(checkpoint));
    }

    /// Adds a node that can fail.
    pub(super) fn guarded(&mut self, op: Op, args: &[Val], ty: Type, fallback: &mut Fallback) -> Val {
        if matches!(fallback, Fallback::Guard) {
            *fallback = Fallback::Exit(self.checkpoint(Reason::Guard));
        }
        let node = self.emit(op, args, ty);
        match fallback {
            Fallback::Blocks(blocks) => {
                let (failed, passed) = (self.graph.add_block(), self.graph.add_block());
                self.end_block(End::Try { node, passed, failed });
                self.block = Some(passed);
                blocks.push(failed);
            }
            Fallback::Exit(exit) => self.graph[node].exit = Some(*exit),
            Fallback::Guard => {}
        }
        node
    }

    /// Adds a node that can fail, and builds `failure`, a path that does not come back, for when it does.
    pub(super) fn attempt(&mut self, op: Op, args: &[Val], ty: Type, failure: impl FnOnce(&mut Self)) -> Val {
        let mut fallback = Fallback::Blocks(Vec::new());
        let node = self.guarded(op, args, ty, &mut fallback);
        if let Fallback::Blocks(failed) = fallback {
            self.aside(failed[0], failure);
        }
        node
    }

    pub(super) fn exit_unless(&mut self, primitive: Primitive, reason: Reason) {
        let exit = self.checkpoint(reason);
        self.guarded(Op::Primitive(primitive), &[], Type::NEVER, &mut Fallback::Exit(exit));
    }

    pub(super) fn burn_fuel(&mut self) {
        if self.order.has_fuel {
            self.exit_unless(Primitive::BurnFuel, Reason::Profile);
        }
    }

    /// `value` as `wanted`.
    pub(super) fn check(&mut self, value: Val, wanted: Type, fallback: &mut Fallback) -> Val {
        if self.ty(value).is_within(wanted) {
            return value;
        }
        // What follows a check that cannot pass is still built, and then removed.
        let ty = Some(self.ty(value).intersection(wanted)).filter(|&ty| ty != Type::NEVER).unwrap_or(wanted);
        let checked = self.guarded(Op::Check(wanted), &[value], ty, fallback);
        self.refine(value, checked);
        checked
    }

    /// Whether `value` has the type.
    pub(super) fn is(&mut self, value: Val, ty: Type) -> Val {
        match (self.ty(value).is_within(ty), self.ty(value).overlaps(ty)) {
            (false, true) => self.emit(Op::Is(ty), &[value], Type::WORD),
            (surely, _) => self.graph.word(surely),
        }
    }

    /// The type to check `value` for, among those `allowed`: the one that the results of `frame`'s instruction have
    /// always had, if there is one.
    pub(super) fn usual_result(&self, frame: &Frame, value: Val, allowed: Type) -> Type {
        let seen = Observed { kinds: self.reader.record(frame.function, frame.pc).results, detail: Observed::MIXED };
        let usual = Type::if_exact(seen).filter(|usual| usual.is_within(allowed) && usual.overlaps(self.ty(value)));
        usual.filter(|_| !self.order.is_generic).unwrap_or(allowed)
    }

    /// Checks what an instruction without effects has given.
    pub(super) fn expect(&mut self, value: Val, allowed: Type) -> Val {
        let wanted = self.usual_result(&self.frames[self.frames.len() - 1], value, allowed);
        self.check(value, wanted, &mut Fallback::Guard)
    }

    /// Checks how an operation has ended, once it cannot be repeated. The innermost frame that remains is at the
    /// instruction that takes the result.
    pub(super) fn accept(&mut self, outcome: Val) -> Val {
        let Some(frame) = self.frames.iter().rfind(|frame| !frame.is_gone).cloned() else { return outcome };
        let instruction = self.reader.code(frame.function).code[frame.pc as usize];
        let mut wanted = if instruction.opcode == Opcode::Call { Type::ASSIGNED } else { Type::ANY };
        let is_live = |register| self.reader.live_before(frame.function, frame.pc + 1).contains(register);
        if instruction.destination().is_some_and(is_live) {
            wanted = self.usual_result(&frame, outcome, wanted);
        }
        let has_thrown = self.order.is_generic || self.reader.record(frame.function, frame.pc).threw;
        let outcome = if has_thrown && self.has_native_handler() { self.catch(outcome) } else { outcome };
        if self.ty(outcome).is_within(wanted) {
            return outcome;
        }
        let exit = match self.ty(outcome).without(Type::THROW).is_within(wanted) {
            true => self.checkpoint_of_throw(),
            false => self.checkpoint_of(Reason::Result, &self.live_frames(false), Some(outcome)),
        };
        self.check(outcome, wanted, &mut Fallback::Exit(exit))
    }

    /// Builds `count` arms for the present instruction. Each falls back to the next, and the last to the interpreter.
    pub(super) fn choose(&mut self, count: usize, mut arm: impl FnMut(&mut Self, usize, &mut Fallback)) {
        let (pc, mut ends) = (self.pc(), Vec::new());
        for index in 0..count.saturating_sub(1) {
            let (frames, mut fallback) = (self.frames.clone(), Fallback::Blocks(Vec::new()));
            arm(self, index, &mut fallback);
            ends.extend(self.take_path());
            if let Fallback::Blocks(failed) = fallback {
                self.merge(failed.into_iter().map(|block| Path { block, frames: frames.clone() }).collect(), pc);
            }
            if self.block.is_none() {
                break;
            }
        }
        if self.block.is_some() {
            match count.checked_sub(1) {
                Some(last) => arm(self, last, &mut Fallback::Guard),
                None => self.leave(Reason::Unreached),
            }
        }
        if !ends.is_empty() {
            ends.extend(self.take_path());
            self.merge(ends, pc + 1);
        }
    }
}
