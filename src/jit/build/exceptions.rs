//! Where an exception goes: to a handler in the same native code if that has run, or else to the runtime.

use std::collections::BTreeMap;

use super::frames::Frame;
use super::{Activation, Builder};
use crate::bytecode::{FunctionId, Instruction, Opcode, Source};
use crate::jit::ir::{End, Op, Primitive, Type, Val};
use crate::prelude::Class;
use crate::runtime::site::Reason;

impl Builder<'_> {
    /// The depth of the frame that would catch an exception now, and its handler.
    fn handler(&self) -> Option<(usize, u32)> {
        let mut frames = self.frames.iter().enumerate().rev().filter(|frame| !frame.1.is_gone);
        frames.find_map(|(depth, frame)| Some((depth, self.activations[depth].code.handler_at(frame.pc)?)))
    }

    fn native_handler(&self) -> Option<(usize, u32)> {
        self.handler().filter(|&(depth, target)| {
            let has_run = self.reader.record(self.frames[depth].function, target).runs > 0;
            (has_run || self.order.is_generic) && self.activations[depth].extent.contains(&target)
        })
    }

    pub(super) fn has_native_handler(&self) -> bool {
        self.native_handler().is_some()
    }

    /// Whether an exception of the present instruction deserves code. Otherwise the interpreter may throw it again.
    pub(super) fn has_thrown(&self) -> bool {
        (self.order.is_generic || self.record().threw) && self.fusion.is_none()
    }

    /// The frames from `depth` on, with no values: enough for an exception's trace.
    fn places(&self, depth: usize) -> Vec<Frame> {
        let bare = |frame: &Frame| Frame { registers: BTreeMap::new(), ..*frame };
        self.frames[depth..].iter().filter(|frame| !frame.is_gone).map(bare).collect()
    }

    pub(super) fn checkpoint_of_throw(&mut self) -> Val {
        let frames = if self.handler().is_some() { self.live_frames(false) } else { self.places(0) };
        let thrown = self.graph.bare(Type::THROW);
        self.checkpoint_of(Reason::Result, &frames, Some(thrown))
    }

    /// Goes on after the present instruction has thrown.
    pub(super) fn throw(&mut self) {
        let Some((depth, target)) = self.native_handler() else {
            let checkpoint = self.checkpoint_of_throw();
            return self.end_block(End::Leave(checkpoint));
        };
        let passed = self.checkpoint_of(Reason::Poll, &self.places(depth), None);
        self.primitive(Primitive::Caught, &[passed], Type::NEVER);
        let mut path = self.take_path();
        path.iter_mut().for_each(|path| path.frames.truncate(depth + 1));
        self.activations[depth].pending.entry(target).or_default().extend(path);
    }

    /// A `throw` whose clause is known is a jump. Nothing is recorded, so the exception need not even be made.
    pub(super) fn throw_instruction(&mut self, instruction: &Instruction) {
        let exception = self.source(instruction.operands[0]);
        let block = self.ty(exception).block().filter(|it| self.reader.subclasses(Class::Except as u32).contains(it));
        let Some((depth, register, clause)) = block.and_then(|block| self.clause_for(block)) else {
            return self.by_cases(instruction);
        };
        let mut path = self.take_path();
        if let Some(path) = &mut path {
            path.frames.truncate(depth + 1);
            path.frames[depth].registers.insert(register, exception);
        }
        self.activations[depth].pending.entry(clause).or_default().extend(path);
    }

    /// The depth of the frame that catches an instance of `block`, the register that takes it, and the clause's first
    /// instruction; if that is known, and nothing on the way asks where it was thrown.
    fn clause_for(&self, block: u32) -> Option<(usize, u32, u32)> {
        for (depth, frame) in self.frames.iter().enumerate().rev().filter(|frame| !frame.1.is_gone) {
            let (Activation { code, extent, .. }, mut pc) = (&self.activations[depth], frame.pc);
            while let Some(handler) = code.handler_at(pc) {
                let catch =
                    Some(&code.code[handler as usize]).filter(|it| it.opcode == Opcode::Catch && handler > pc)?;
                let register = catch.operands[0];
                let is_caught;
                (pc, is_caught) = self.follow_tests(frame.function, handler + 1, register, block)?;
                let mentions = |opcode| code.code.iter().any(|it| it.opcode == opcode && it.operands[0] == register);
                if is_caught {
                    let is_plain = extent.contains(&pc) && !mentions(Opcode::NoteOrigin);
                    return is_plain.then_some((depth, register, pc));
                }
                (code.code[pc as usize].opcode == Opcode::Rethrow && code.code[pc as usize].operands[0] == register)
                    .then_some(())?;
            }
        }
        None
    }

    /// Where the tests of a handler lead for an instance of `block`, and whether one of them has accepted it.
    fn follow_tests(&self, function: FunctionId, mut pc: u32, register: u32, block: u32) -> Option<(u32, bool)> {
        loop {
            let test = &self.reader.code(function).code[pc as usize];
            if test.opcode != Opcode::JumpNotCaught || test.operands[0] != register {
                return Some((pc, false));
            }
            let Source::Constant(index) = Source::decode(test.operands[1]) else { return None };
            let class = Type::of(self.reader.constant(function, index).tag).function()?;
            if self.reader.is_exception_class(class).then(|| self.reader.subclasses(class).contains(&block))? {
                return Some((pc + 1, true));
            }
            pc = test.target().filter(|&next| next > pc)?;
        }
    }

    /// Gives `outcome` where it is not a throw.
    pub(super) fn catch(&mut self, outcome: Val) -> Val {
        if !self.ty(outcome).overlaps(Type::THROW) {
            return outcome;
        }
        let wanted = self.ty(outcome).without(Type::THROW);
        self.attempt(Op::Check(wanted), &[outcome], wanted, Self::throw)
    }
}
