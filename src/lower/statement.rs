//! Statements.

use super::code::Label;
use super::expression::Usage;
use super::{Enclosure, Lowerer, Operand};
use crate::bytecode::Opcode;
use crate::prelude::Class;
use crate::resolve::{DeclId, DeclKind};
use crate::syntax::Pos;
use crate::syntax::ast::{Expr, ExprKind, For, ForIn, If, Stmt, StmtKind, Wait};

/// The most nodes of a loop's guard that is worth emitting twice.
const MAX_REPEATED_GUARD: u32 = 40;

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn statements(&mut self, statements: &'a [Stmt<'a>]) {
        for statement in statements {
            self.probe_statement(statement);
            match statement.kind {
                StmtKind::Assign(op, operands) => self.assignment(op, operands, statement.pos),
                _ => self.unprobed_statement(statement),
            }
        }
    }

    pub(super) fn statement(&mut self, statement: &'a Stmt<'a>) {
        self.probe_statement(statement);
        self.unprobed_statement(statement);
    }

    fn unprobed_statement(&mut self, statement: &'a Stmt<'a>) {
        let (top, pos) = (self.code.top, statement.pos);
        match statement.kind {
            StmtKind::Expr(expr) if self.func.result.is_some() && self.types.is_final_call(expr) => {
                self.return_value(expr)
            }
            StmtKind::Expr(expr) => self.evaluate(expr),
            StmtKind::Assign(op, operands) => self.assignment(op, operands, pos),
            StmtKind::If(branches) => self.if_else(branches, pos),
            StmtKind::For(header) => self.for_loop(header, pos),
            StmtKind::ForIn(header) => self.key_loop(header, pos),
            StmtKind::ForOf(header) => self.element_loop(header, pos),
            StmtKind::Match(cases) => self.match_cases(cases),
            StmtKind::Break => self.escape(true, pos),
            StmtKind::Continue => self.escape(false, pos),
            StmtKind::Return(value) => self.return_statement(value, pos),
            StmtKind::Throw(exception) => {
                let exception = self.value(exception);
                self.keep_scopes_alive(pos);
                self.emit(Opcode::Throw, [exception.0], pos);
            }
            StmtKind::Wait(wait) => self.wait(wait, pos),
            StmtKind::Block(block) => self.block(block, pos, |_| {}),
            StmtKind::Try(attempt) => self.try_statement(attempt, pos),
            StmtKind::CCode(_) => {
                let unit = self.linker.c_unit(pos);
                self.emit(Opcode::LoadC, [unit], pos);
            }
            StmtKind::Include(statements) => self.statements(statements),
            StmtKind::Variables(variables) => variables.items.iter().for_each(|item| self.initialize(item)),
            StmtKind::Object(class) => {
                class.name.iter().for_each(|name| self.make_object(self.decl(&name.mark), class.pos))
            }
            StmtKind::Import(imports) => imports.iter().for_each(|import| self.import(import)),
            // Typed externs are wrapped when their file's C is compiled, so all must be known by then.
            StmtKind::Externs(_, items) => items.iter().for_each(|item| _ = self.linker.external(item)),
            StmtKind::Empty | StmtKind::Function(_) | StmtKind::Friends(_) | StmtKind::Use(_) | StmtKind::Expose(_) => {
            }
        }
        self.code.top = top;
    }

    /// Evaluates an expression whose value, if it has one, is not wanted.
    pub(super) fn evaluate(&mut self, expr: &'a Expr<'a>) {
        let expr = expr.bare();
        match expr.kind {
            ExprKind::Name(_) => {}
            ExprKind::Call(call) => self.call_statement(call, expr.pos),
            ExprKind::Conditional([condition, then, otherwise]) => {
                let (other, done) = (self.code.label(), self.code.label());
                self.branch(condition, false, other);
                self.evaluate(then);
                self.jump(done, expr.pos);
                self.code.bind(other);
                self.evaluate(otherwise);
                self.code.bind(done);
            }
            _ => self.value_into(expr, self.code.top),
        }
    }

    fn if_else(&mut self, branches: &'a If<'a>, pos: Pos) {
        self.tick(pos);
        let other = self.code.label();
        self.branch(&branches.condition, false, other);
        self.statement(&branches.then);
        let Some(otherwise) = &branches.otherwise else { return self.code.bind(other) };
        let done = self.code.label();
        self.jump(done, pos);
        self.code.bind(other);
        self.statement(otherwise);
        self.code.bind(done);
    }

    /// Lets other fibers run, if the program can have any.
    pub(super) fn tick(&mut self, pos: Pos) {
        if self.model.has_fibers || self.linker.workspace.options.interactive {
            self.emit(Opcode::Tick, [], pos);
        }
    }

    /// Starts a loop, and gives the label that its backward jumps go to.
    pub(super) fn loop_head(&mut self, pos: Pos) -> Label {
        let head = self.code.label();
        self.code.bind(head);
        self.emit(Opcode::Loop, [], pos);
        head
    }

    /// A statement in which `break` goes to `exit`, and `continue` to its end.
    fn loop_part(&mut self, exit: Label, lower: impl FnOnce(&mut Self)) {
        let next = self.code.label();
        self.enclosures.push(Enclosure::Breakable { exit, next });
        lower(self);
        self.enclosures.pop();
        self.code.bind(next);
    }

    fn for_loop(&mut self, header: &'a For<'a>, pos: Pos) {
        self.unprobed_statement(&header.start);
        let exit = self.code.label();
        // Testing before the loop and again at its end saves a jump in each round.
        let repeated = header.guard.as_ref().filter(|guard| is_small(guard, &mut { MAX_REPEATED_GUARD }));
        if let Some(guard) = repeated {
            self.branch(guard, false, exit);
        }
        let head = self.loop_head(pos);
        self.tick(pos);
        self.probe_round(pos, header.body.pos);
        if let (Some(guard), None) = (&header.guard, repeated) {
            self.branch(guard, false, exit);
        }
        self.loop_part(exit, |lowerer| lowerer.statement(&header.body));
        self.loop_part(exit, |lowerer| lowerer.unprobed_statement(&header.step));
        if header.guard.as_ref().is_none_or(|guard| self.constant_truth(guard.bare()).is_some()) {
            self.keep_scopes_alive(pos);
        }
        match repeated {
            Some(guard) => self.branch(guard, true, head),
            None => self.jump(head, pos),
        }
        self.code.bind(exit);
    }

    fn key_loop(&mut self, header: &'a ForIn<'a>, pos: Pos) {
        let table = Operand::register(self.code.top).0;
        self.push(&header.table, Usage::Kept);
        let (cursor, exit) = (self.code.reserve(), self.code.label());
        let (at, before_first, zero) = (Operand::register(cursor).0, self.code.int(-1), self.code.int(0));
        self.copy(cursor, before_first, pos);
        self.check_key_member(header.key);
        let head = self.loop_head(pos);
        self.tick(pos);
        self.probe_round(pos, pos);
        self.emit(Opcode::NextEntry, [cursor, table, at], pos);
        self.emit_jump(Opcode::JumpLess, [at, zero.0], exit, pos);
        let read_key = |lowerer: &mut Self, dst| lowerer.emit(Opcode::EntryKey, [dst, table, at], pos);
        if let Some(decl) = self.named(header.key) {
            self.store_with(decl, header.key.pos, read_key);
        } else {
            let key = self.code.reserve();
            read_key(self, key);
            self.assign_target(header.key, Operand::register(key));
            self.code.top = key;
        }
        self.loop_part(exit, |lowerer| lowerer.statement(&header.body));
        self.jump(head, pos);
        self.code.bind(exit);
    }

    /// A member that is nowhere a variable is refused as a loop's key, even if the table is empty.
    fn check_key_member(&mut self, key: &Expr) {
        let ExprKind::Member(name, _) = key.kind else { return };
        let mut namesakes = self.model.decls.iter().filter(|decl| decl.name == name).peekable();
        if namesakes.peek().is_some() && namesakes.all(|decl| decl.func().is_some()) {
            let message =
                format!("`{}` is not a variable that can be assigned", self.linker.workspace.names.text(name));
            self.raise(Class::Accessop, &message, key.pos);
        }
    }

    /// `break` or `continue`.
    fn escape(&mut self, is_break: bool, pos: Pos) {
        for index in (0..self.enclosures.len()).rev() {
            if let Enclosure::Breakable { exit, next } = self.enclosures[index] {
                return self.jump_out(index, if is_break { exit } else { next }, pos);
            }
        }
    }

    fn wait(&mut self, wait: &'a Wait<'a>, pos: Pos) {
        let (again, go, done) = (self.loop_head(pos), self.code.label(), self.code.label());
        self.branch(&wait.condition, true, go);
        self.emit_jump(Opcode::Wait, [], again, pos);
        self.code.bind(go);
        self.emit(Opcode::BeginSync, [], pos);
        let guard = self.code.begin_guard();
        self.enclosures.push(Enclosure::Critical);
        self.statement(&wait.body);
        self.enclosures.pop();
        let end = self.code.next_pc();
        self.emit(Opcode::EndSync, [], pos);
        self.jump(done, pos);
        self.code.begin_handler(guard, end);
        self.emit(Opcode::Catch, [self.code.top], pos);
        self.emit(Opcode::EndSync, [], pos);
        self.emit(Opcode::Rethrow, [Operand::register(self.code.top).0], pos);
        self.code.bind(done);
    }

    pub(super) fn make_object(&mut self, decl: DeclId, pos: Pos) {
        let DeclKind::Object(func) = self.model[decl].kind else { return };
        let window = self.code.top;
        self.closure_into(func, window, pos);
        self.code.reserve();
        self.code.reserve();
        let has_instance = self.model[func].body.is_some_and(|body| self.model[body].has_instance);
        let opcode = if has_instance { Opcode::Call } else { Opcode::CallLax };
        self.emit(opcode, [window, Operand::register(window).0, window, 0], pos);
        if has_instance {
            self.store(decl, Operand::register(window), pos);
        }
    }
}

/// Whether an expression has at most `budget` nodes, and no statement or literal container among them.
fn is_small(expr: &Expr, budget: &mut u32) -> bool {
    let Some(rest) = budget.checked_sub(1) else { return false };
    *budget = rest;
    let mut all = |parts: &[Expr]| parts.iter().all(|part| is_small(part, budget));
    match expr.kind {
        ExprKind::Paren(inner) | ExprKind::Unary(_, inner) | ExprKind::Member(_, inner) => {
            all(std::slice::from_ref(inner))
        }
        ExprKind::Binary(_, pair) | ExprKind::And(pair) | ExprKind::Or(pair) | ExprKind::Index(pair) => all(pair),
        ExprKind::Name(_) | ExprKind::Nil | ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Char(_) => true,
        ExprKind::Long(_) | ExprKind::String(_) | ExprKind::Type(_) | ExprKind::This => true,
        _ => false,
    }
}
