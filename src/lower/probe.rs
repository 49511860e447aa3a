//! Probes: calls of the library that a tool has put before each statement.

use super::{Enclosure, Lowerer, Operand};
use crate::bytecode::{CONTEXT_REGISTER, FunctionId, Opcode, Position};
use crate::prelude::Space;
use crate::resolve::ScopeId;
use crate::syntax::Pos;
use crate::syntax::ast::{Stmt, StmtKind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Probes {
    #[default]
    None,
    /// They count how often each statement runs.
    Coverage,
    /// They tell a debugger where each frame stands, and give it the instance through which it finds the variables.
    Debug,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    Statement,
    /// The start of a round of a loop.
    Round,
    /// Just after a call.
    Return,
}

/// The place of one probe.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub kind: SiteKind,
    pub position: Position,
    pub function: FunctionId,
    /// How many loops are around it.
    pub loops: usize,
    pub(super) scope: ScopeId,
    /// The declarations before this have been passed.
    pub(super) reached: Pos,
}

fn does_something(statement: &Stmt) -> bool {
    use StmtKind::*;
    !matches!(
        statement.kind,
        Empty | Block(_) | Include(_) | Function(_) | Externs(..) | Friends(_) | Use(_) | Expose(_)
    )
}

impl Lowerer<'_, '_> {
    #[inline]
    pub(super) fn is_debugged(&self) -> bool {
        self.linker.numbers.probes == Probes::Debug && !self.func.in_library
    }

    #[inline]
    pub(super) fn probe_statement(&mut self, statement: &Stmt) {
        if self.linker.numbers.probes != Probes::None && does_something(statement) {
            self.probe(SiteKind::Statement, [statement.pos; 2], None);
        }
    }

    /// Gives a function that does nothing a place to stop at.
    pub(super) fn probe_empty_body(&mut self, body: &[Stmt], [pos, end]: [Pos; 2]) {
        if self.is_debugged() && !body.iter().any(does_something) {
            self.probe(SiteKind::Statement, [pos, body.first().map_or(end, |first| first.pos)], None);
        }
    }

    pub(super) fn probe_round(&mut self, pos: Pos, body: Pos) {
        if self.is_debugged() {
            self.probe(SiteKind::Round, [pos, body], None);
        }
    }

    pub(super) fn probe_return(&mut self, result: u32, pos: Pos) {
        if self.is_debugged() {
            self.probe(SiteKind::Return, [pos; 2], Some(result));
        }
    }

    /// A debugger shows the callers that tail calls would drop, until the stack is deep. Emits the call for the shallow
    /// case, and gives the label that follows the other.
    pub(super) fn call_unless_deep(&mut self, [callee, window, count]: [u32; 3], pos: Pos) -> super::Label {
        let (deep, done, answer) = (self.code.label(), self.code.label(), self.code.top);
        let is_deep = self.linker.library_name(Space::Hidden, "is_stack_deep");
        self.emit(Opcode::CallBuiltin, [answer, is_deep, answer, 0], pos);
        self.emit_jump(Opcode::JumpTrue, [Operand::register(answer).0], deep, pos);
        self.emit(Opcode::CallLax, [window, callee, window, count], pos);
        self.probe_return(window, pos);
        self.jump(done, pos);
        self.code.bind(deep);
        done
    }

    #[cold]
    fn probe(&mut self, kind: SiteKind, [pos, reached]: [Pos; 2], result: Option<u32>) {
        if self.linker.workspace.sources.file_at(pos).is_embedded() {
            return;
        }
        let (position, function) = (self.linker.position(pos), self.linker.function(self.id));
        let loops = self.enclosures.iter().filter(|it| matches!(it, Enclosure::Breakable { .. })).count();
        let sites = &mut self.linker.numbers.sites;
        let mut arguments = vec![self.code.int(sites.len() as i64)];
        sites.push(Site { kind, position, function, loops, scope: self.scope, reached });
        if self.is_debugged() {
            let around = self.model.instance_around(self.scope).and_then(|around| self.scope_registers.get(&around));
            arguments.push(Operand::register(around.copied().unwrap_or(CONTEXT_REGISTER)));
            arguments.extend(result.map(Operand::register));
        }
        let first = self.code.top;
        for &argument in &arguments {
            let register = self.code.reserve();
            self.copy(register, argument, pos);
        }
        let name = if self.is_debugged() { "note_place" } else { "count_statement" };
        let builtin = self.linker.library_name(Space::Hidden, name);
        self.emit(Opcode::CallBuiltin, [first, builtin, first, arguments.len() as u32], pos);
        self.code.top = first;
    }
}
