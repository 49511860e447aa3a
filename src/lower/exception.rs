//! `try`, `catch` and `finally`.
//!
//! A `finally` is lowered twice: once for the end of its `try`, which so costs nothing extra, and once for all other
//! ways out. Each of those leaves its number in a register, by which the code after the `finally` goes on with it.

use super::code::Label;
use super::{Enclosure, Lowerer, Operand};
use crate::bytecode::{Constant, Opcode};
use crate::syntax::Pos;
use crate::syntax::ast::{Block, Try};

/// Where control goes after a `finally`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// To a label within so many enclosures.
    Jump(usize, Label),
    Return,
}

pub(super) struct Cleanup {
    entry: Label,
    /// The register for the index in `exits`, or for `THROWING`.
    way: u32,
    /// The register for the result or the exception.
    pending: u32,
    exits: Vec<Exit>,
}

const THROWING: i64 = -1;

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn try_statement(&mut self, attempt: &'a Try<'a>, pos: Pos) {
        let Some(finally) = &attempt.finally else { return self.try_and_catches(attempt, pos) };
        let (entry, done, depth) = (self.code.label(), self.code.label(), self.enclosures.len());
        let (way, pending, guard) = (self.code.reserve(), self.code.reserve(), self.code.begin_guard());
        self.enclosures.push(Enclosure::Cleaned(Cleanup { entry, way, pending, exits: Vec::new() }));
        self.try_and_catches(attempt, pos);
        self.code.top = pending + 1;
        // Copies within copies would multiply.
        let was_duplicated = std::mem::replace(&mut self.is_duplicated, true);
        if was_duplicated {
            self.jump_out(depth, done, pos);
        }
        let Some(Enclosure::Cleaned(Cleanup { exits, .. })) = self.enclosures.pop() else { return };
        let end = self.code.next_pc();
        if !was_duplicated {
            self.finally_block(finally, pos);
            self.jump(done, finally.end);
        }

        self.code.begin_handler(guard, end);
        let throwing = self.code.int(THROWING);
        self.emit(Opcode::Catch, [pending], pos);
        self.emit(Opcode::NoteOrigin, [pending], pos);
        self.copy(way, throwing, pos);
        self.code.bind(entry);
        self.finally_block(finally, pos);
        self.is_duplicated = was_duplicated;
        for (number, exit) in exits.into_iter().enumerate() {
            let (other, number) = (self.code.label(), self.code.int(number as i64));
            self.emit_jump(Opcode::JumpNotEqual, [way, number.0], other, finally.end);
            match exit {
                Exit::Jump(depth, target) => self.jump_out(depth, target, finally.end),
                Exit::Return => self.return_operand(Operand::register(pending), finally.end),
            }
            self.code.bind(other);
        }
        self.emit(Opcode::Rethrow, [pending], pos);
        self.code.bind(done);
    }

    /// A call at its end is no tail call, which would give the function a result.
    fn finally_block(&mut self, block: &'a Block<'a>, pos: Pos) {
        self.enclosures.push(Enclosure::Guarded);
        self.block(block, block.statements.first().map_or(pos, |first| first.pos), |_| {});
        self.enclosures.pop();
    }

    /// Jumps to a label that lies within only the outermost `depth` enclosures.
    pub(super) fn jump_out(&mut self, depth: usize, target: Label, pos: Pos) {
        if !self.detour(Exit::Jump(depth, target), None, pos) {
            self.leave_enclosures(depth, pos);
            self.jump(target, pos);
        }
    }

    /// Goes to the first `finally` on the way to `exit`, and tells whether there is one.
    pub(super) fn detour(&mut self, exit: Exit, result: Option<Operand>, pos: Pos) -> bool {
        let depth = if let Exit::Jump(depth, _) = exit { depth } else { 0 };
        let mut passed = self.enclosures.iter_mut().enumerate().skip(depth).rev();
        let found = passed
            .find_map(|(index, it)| if let Enclosure::Cleaned(cleanup) = it { Some((index, cleanup)) } else { None });
        let Some((index, &mut Cleanup { entry, way, pending, ref mut exits })) = found else { return false };
        let number = exits.iter().position(|&known| known == exit).unwrap_or_else(|| {
            exits.push(exit);
            exits.len() - 1
        });
        let (result, number) =
            (result.unwrap_or_else(|| self.code.constant(Constant::Nil)), self.code.int(number as i64));
        self.copy(pending, result, pos);
        self.copy(way, number, pos);
        self.leave_enclosures(index, pos);
        self.jump(entry, pos);
        true
    }

    fn try_and_catches(&mut self, attempt: &'a Try<'a>, pos: Pos) {
        if attempt.catches.is_empty() {
            return self.block(&attempt.body, pos, |_| {});
        }
        let (guard, done) = (self.code.begin_guard(), self.code.label());
        self.enclosures.push(Enclosure::Guarded);
        self.block(&attempt.body, pos, |_| {});
        self.enclosures.pop();
        let end = self.code.next_pc();
        self.jump(done, attempt.body.end);
        self.code.begin_handler(guard, end);
        let exception = self.code.reserve();
        self.emit(Opcode::Catch, [exception], attempt.body.end);
        for catch in attempt.catches {
            let other = self.code.label();
            self.test_exception(exception, catch.classes, other);
            self.block(&catch.body, catch.pos, |lowerer| {
                let variable = lowerer.model[lowerer.scope].decls[0];
                // One that is only asked for its members can be neither thrown again nor asked where it came from.
                if lowerer.model[variable].escapes {
                    lowerer.emit(Opcode::NoteOrigin, [exception], catch.pos);
                }
                lowerer.store(variable, Operand::register(exception), catch.pos);
            });
            self.jump(done, catch.body.end);
            self.code.bind(other);
        }
        self.emit(Opcode::Rethrow, [Operand::register(exception).0], pos);
        self.code.bind(done);
    }
}
