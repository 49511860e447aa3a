//! Where an exception goes: to a handler in the same native code if that has run, or else to the runtime.

use std::collections::BTreeMap;

use super::Builder;
use super::frames::Frame;
use crate::jit::ir::{End, Op, Primitive, Type, Val};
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

    /// Gives `outcome` where it is not a throw.
    pub(super) fn catch(&mut self, outcome: Val) -> Val {
        if !self.ty(outcome).overlaps(Type::THROW) {
            return outcome;
        }
        let wanted = self.ty(outcome).without(Type::THROW);
        self.attempt(Op::Check(wanted), &[outcome], wanted, Self::throw)
    }
}
