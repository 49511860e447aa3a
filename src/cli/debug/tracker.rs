//! Follows the program from probe to probe: keeps a copy of each fiber's stack, and decides where to stop.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::lower::{Site, SiteKind};
use crate::prelude::Class;
use crate::runtime::{Kept, Mutator, Result, Value};
use crate::stdlib::debugging::Observer;
use crate::system::signals::take_interrupt;

/// How many of its innermost frames are remembered for an exception that may turn out to be uncaught.
const FRAMES_OF_A_THROW: usize = 1000;

#[derive(Clone, Copy)]
pub struct Frame {
    /// The last probe that it passed.
    pub probe: usize,
    /// The innermost instance there.
    pub scope: Kept,
    pub depth: usize,
}

pub struct Fiber {
    pub thread: Kept,
    /// Outermost first.
    pub frames: Vec<Frame>,
}

/// Where to stop, besides at breakpoints.
#[derive(Clone, Copy, Default)]
pub enum Goal {
    #[default]
    Nowhere,
    AnyStatement,
    /// The next line of a fiber after `from`: with `over`, not in what that calls.
    Line {
        fiber: u64,
        from: Frame,
        over: bool,
    },
    /// The caller of the frame at `depth`.
    Caller {
        fiber: u64,
        depth: usize,
    },
}

#[derive(Clone, Copy)]
pub struct Stop {
    pub fiber: u64,
    pub is_goal: bool,
    pub is_interrupt: bool,
    pub result: Option<Kept>,
}

/// The latest exception, and the frames as they were when it was thrown.
pub struct Throw {
    exception: Kept,
    pub fiber: u64,
    pub frames: Vec<Frame>,
}

#[derive(Default)]
pub struct Tracker {
    pub sites: Vec<Site>,
    /// By probe: whether it is the first of its function.
    pub is_entry: Vec<bool>,
    /// By probe.
    pub has_breakpoint: Vec<bool>,
    pub goal: Goal,
    /// Why the safepoint that has been asked for is a stop.
    pub stop: Option<Stop>,
    /// The debugger itself is running the program's code.
    pub is_paused: bool,
    pub fibers: BTreeMap<u64, Fiber>,
    /// How many fibers were left when the ended ones were last dropped.
    survivors: usize,
    pub throw: Option<Throw>,
}

impl Observer for RefCell<Tracker> {
    fn notice<'gc>(
        &self,
        vm: &mut Mutator<'gc>,
        probe: usize,
        scope: Value<'gc>,
        result: Option<Value<'gc>>,
    ) -> Result<()> {
        let tracker = &mut *self.borrow_mut();
        if tracker.is_paused {
            return if take_interrupt() { Err(vm.raise(Class::Sigint, "interrupted")) } else { Ok(()) };
        }
        tracker.note_throw(vm);
        result.inspect(|&result| _ = tracker.fiber_of(vm, result));
        let (thread, depth) = (vm.current_thread(), vm.call_depth());
        let Some((fiber, Fiber { frames, .. })) = tracker.fiber_of(vm, thread) else { return Ok(()) };
        while let Some(left) = frames.pop_if(|frame| frame.depth >= depth) {
            vm.release(left.scope);
        }
        let frame = Frame { probe, scope: vm.keep(scope), depth };
        frames.push(frame);

        let (is_goal, is_interrupt) = (tracker.is_goal(vm, fiber, frame), take_interrupt());
        if is_goal || is_interrupt || tracker.has_breakpoint[probe] {
            let result = result.filter(|_| is_goal).map(|result| vm.keep(result));
            tracker.stop = Some(Stop { fiber, is_goal, is_interrupt, result });
            vm.request_safepoint();
        }
        Ok(())
    }
}

impl Tracker {
    pub fn new(sites: Vec<Site>) -> Self {
        let mut seen = foldhash::HashSet::default();
        let is_entry =
            sites.iter().map(|site| site.kind == SiteKind::Statement && seen.insert(site.function)).collect();
        Self { has_breakpoint: vec![false; sites.len()], is_entry, sites, goal: Goal::AnyStatement, ..Self::default() }
    }

    fn is_goal(&mut self, vm: &Mutator, running: u64, here: Frame) -> bool {
        let site = self.sites[here.probe];
        let is_statement = site.kind != SiteKind::Return;
        match &mut self.goal {
            Goal::Nowhere => false,
            Goal::AnyStatement => is_statement,
            Goal::Line { fiber, .. } | Goal::Caller { fiber, .. } if *fiber != running => {
                is_statement && self.fibers.get(fiber).is_none_or(|fiber| fiber.has_ended(vm))
            }
            Goal::Caller { depth, .. } => here.depth < *depth,
            Goal::Line { from, .. } if !is_statement => {
                // The rest of the caller's line is stepped through too.
                *from = if here.depth < from.depth { here } else { *from };
                false
            }
            Goal::Line { from, over, .. } if here.depth > from.depth => !*over,
            Goal::Line { from, .. } => {
                let [old, new] = [self.sites[from.probe], site].map(|it| (it.position.file, it.position.line));
                old != new || here.depth < from.depth || self.is_entry[here.probe]
            }
        }
    }

    /// The record of a thread, which is made if need be. Other values have none.
    fn fiber_of<'gc>(&mut self, vm: &mut Mutator<'gc>, thread: Value<'gc>) -> Option<(u64, &mut Fiber)> {
        let number = thread.as_thread()?.number();
        if self.fibers.len() > 2 * self.survivors + 16 {
            self.drop_ended_fibers(vm);
        }
        Some((
            number,
            self.fibers.entry(number).or_insert_with(|| Fiber { thread: vm.keep(thread), frames: Vec::new() }),
        ))
    }

    pub fn drop_ended_fibers(&mut self, vm: &mut Mutator) {
        let ended: Vec<_> = self.fibers.extract_if(.., |_, fiber| fiber.has_ended(vm)).collect();
        for (_, Fiber { thread, frames }) in ended {
            frames.iter().map(|frame| frame.scope).chain([thread]).for_each(|kept| vm.release(kept));
        }
        self.survivors = self.fibers.len();
    }

    /// If an exception has been thrown since the last probe, keeps the frames, which handlers are about to replace.
    pub fn note_throw(&mut self, vm: &mut Mutator) {
        let exception = vm.exception();
        let known = self.throw.as_ref().and_then(|throw| vm.kept(throw.exception).as_instance());
        if exception.as_instance().is_none_or(|exception| Some(exception) == known) {
            return;
        }
        if let Some(Throw { exception, frames, .. }) = self.throw.take() {
            frames.iter().map(|frame| frame.scope).chain([exception]).for_each(|kept| vm.release(kept));
        }
        let fiber = vm.current_thread().as_thread().map_or(0, |thread| thread.number());
        let frames = self.fibers.get(&fiber).map_or(&[][..], |fiber| &fiber.frames);
        let innermost = frames[frames.len().saturating_sub(FRAMES_OF_A_THROW)..].iter();
        let frames = innermost.map(|frame| Frame { scope: vm.keep(vm.kept(frame.scope)), ..*frame }).collect();
        self.throw = Some(Throw { exception: vm.keep(exception), fiber, frames });
    }
}

impl Fiber {
    fn has_ended(&self, vm: &Mutator) -> bool {
        vm.kept(self.thread).as_thread().is_none_or(|thread| vm.has_ended(thread))
    }
}
