//! Patterns, and the statements that use them.

use super::code::Label;
use super::expression::Usage;
use super::{Enclosure, Lowerer, Operand};
use crate::bytecode::{Constant, Opcode, TypeName};
use crate::prelude::{Class, Space};
use crate::syntax::Pos;
use crate::syntax::ast::{Call, Element, Expr, ExprKind, Match, Variable};

/// A closing `...` if there is one, with its name if it has one.
type Rest<'a> = Option<Option<&'a Expr<'a>>>;

fn as_rest<'a>(pattern: &Expr<'a>) -> Rest<'a> {
    if let ExprKind::Rest(name) = pattern.kind { Some(name) } else { None }
}

/// The elements before a closing `...`, and that.
pub(super) fn split_rest<'a>(elements: &'a [Element<'a>]) -> (&'a [Element<'a>], Rest<'a>) {
    let rest = elements.last().and_then(|last| as_rest(&last.first));
    (&elements[..elements.len() - usize::from(rest.is_some())], rest)
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn initialize(&mut self, item: &'a Variable<'a>) {
        let Some(value) = &item.value else { return };
        if let ExprKind::Name(_) = item.pattern.kind {
            return self.assign_variable(self.decl(&item.pattern.mark), value, item.pos);
        }
        let (top, value) = (self.code.top, self.subject(value));
        self.bind_or_raise(&item.pattern, value);
        self.code.top = top;
    }

    /// Assigns the pattern's variables, or raises `patternmatch`.
    pub(super) fn bind_or_raise(&mut self, pattern: &'a Expr<'a>, value: Operand) {
        if let ExprKind::Name(_) = pattern.kind {
            return self.store(self.decl(&pattern.mark), value, pattern.pos);
        }
        let (mismatch, done) = (self.code.label(), self.code.label());
        self.pattern(pattern, value, mismatch);
        self.jump(done, pattern.pos);
        self.code.bind(mismatch);
        self.raise(Class::Patternmatch, "the value does not match the pattern", pattern.pos);
        self.code.bind(done);
    }

    /// A register that keeps the value of `expr` whatever the code that follows assigns.
    pub(super) fn subject(&mut self, expr: &'a Expr<'a>) -> Operand {
        if self.register_of(expr).is_some() && self.named(expr).is_some_and(|decl| !self.model[decl].is_assigned) {
            return self.value(expr);
        }
        self.push(expr, Usage::Kept);
        Operand::register(self.code.top - 1)
    }

    pub(super) fn match_cases(&mut self, statement: &'a Match<'a>) {
        let (subject, exit) = (self.subject(&statement.subject), self.code.label());
        for case in statement.cases {
            let (next, pos, top) = (self.code.label(), case.patterns[0].pos, self.code.top);
            if statement.is_regex {
                self.any_of(case.patterns, next, |lowerer, regex, mismatch| {
                    lowerer.regex_match(regex, subject, mismatch)
                });
                self.code.reserve();
            }
            self.enclosures.push(Enclosure::Breakable { exit, next });
            self.block(&case.body, pos, |lowerer| {
                if statement.is_regex {
                    let found = lowerer.model[lowerer.scope].decls[0];
                    if lowerer.model[found].is_initialized || case.patterns.len() > 1 {
                        lowerer.store(found, Operand::register(top), pos);
                    }
                } else {
                    lowerer.any_of(case.patterns, next, |lowerer, pattern, mismatch| {
                        lowerer.pattern(pattern, subject, mismatch)
                    });
                }
                if let Some(guard) = &case.guard {
                    lowerer.branch(guard, false, next);
                }
            });
            self.enclosures.pop();
            self.jump(exit, case.body.end);
            self.code.bind(next);
            self.code.top = top;
        }
        self.code.bind(exit);
    }

    /// Falls through after the first alternative that `test` lets through, or jumps to `mismatch`.
    fn any_of(&mut self, alternatives: &'a [Expr<'a>], mismatch: Label, test: impl Fn(&mut Self, &'a Expr<'a>, Label)) {
        let Some((last, others)) = alternatives.split_last() else { return };
        let matched = self.code.label();
        for alternative in others {
            let next = self.code.label();
            test(self, alternative, next);
            self.jump(matched, alternative.pos);
            self.code.bind(next);
        }
        test(self, last, mismatch);
        self.code.bind(matched);
    }

    /// Leaves in the first free register the offsets at which a regular expression matches. The wildcard has none.
    fn regex_match(&mut self, regex: &'a Expr<'a>, subject: Operand, mismatch: Label) {
        let (first, pos) = (self.code.top, regex.pos);
        if let ExprKind::Wildcard = regex.kind {
            let nil = self.code.constant(Constant::Nil);
            return self.copy(first, nil, pos);
        }
        self.push(regex, Usage::Read);
        if !matches!(regex.kind, ExprKind::String(_)) {
            self.emit(Opcode::ToString, [first, Operand::register(first).0], pos);
        }
        let text = self.code.reserve();
        self.emit(Opcode::ToString, [text, subject.0], pos);
        let (search, nil) = (self.linker.library_name(Space::Re, "match"), self.code.constant(Constant::Nil));
        self.emit(Opcode::CallBuiltin, [first, search, first, 2], pos);
        self.emit_jump(Opcode::JumpSame, [Operand::register(first).0, nil.0], mismatch, pos);
        self.code.top = first;
    }

    /// Assigns the pattern's variables, or jumps to `mismatch`.
    fn pattern(&mut self, pattern: &'a Expr<'a>, value: Operand, mismatch: Label) {
        let (top, pos) = (self.code.top, pattern.pos);
        match pattern.kind {
            ExprKind::Wildcard => {}
            ExprKind::Name(_) => self.store(self.decl(&pattern.mark), value, pos),
            ExprKind::Vector(elements) => self.vector_pattern(elements, value, mismatch, pos),
            ExprKind::Table(elements) => self.table_pattern(elements, value, mismatch, pos),
            ExprKind::Call(call) => self.object_pattern(call, value, mismatch, pos),
            _ => {
                let (wanted, _) = self.operand(pattern, Usage::Read);
                self.emit_jump(Opcode::JumpNotEqual, [value.0, wanted.0], mismatch, pos);
            }
        }
        self.code.top = top;
    }

    /// Matches a pattern against what the instruction `opcode dst, from, which` reads.
    fn part_pattern(&mut self, pattern: &'a Expr<'a>, opcode: Opcode, [from, which]: [u32; 2], mismatch: Label) {
        let read = |lowerer: &mut Self, dst| lowerer.emit(opcode, [dst, from, which], pattern.pos);
        match pattern.kind {
            ExprKind::Wildcard => {}
            ExprKind::Name(_) => self.store_with(self.decl(&pattern.mark), pattern.pos, read),
            _ => {
                let part = self.code.reserve();
                read(self, part);
                self.pattern(pattern, Operand::register(part), mismatch);
                self.code.top = part;
            }
        }
    }

    /// Tests the value's type, and gives its length.
    pub(super) fn container_length(&mut self, value: Operand, wanted: TypeName, mismatch: Label, pos: Pos) -> u32 {
        let (scratch, wanted) = (self.code.reserve(), self.code.constant(Constant::Type(wanted)));
        self.emit(Opcode::TypeOf, [scratch, value.0], pos);
        self.emit_jump(Opcode::JumpNotEqual, [Operand::register(scratch).0, wanted.0], mismatch, pos);
        self.emit(Opcode::Length, [scratch, value.0], pos);
        Operand::register(scratch).0
    }

    fn vector_pattern(&mut self, elements: &'a [Element<'a>], vector: Operand, mismatch: Label, pos: Pos) {
        let (elements, rest) = split_rest(elements);
        let length = self.container_length(vector, TypeName::Vector, mismatch, pos);
        let wrong_length = if rest.is_some() { Opcode::JumpLess } else { Opcode::JumpNotEqual };
        if elements.iter().all(|element| element.second.is_none()) {
            let count = self.code.int(elements.len() as i64);
            self.emit_jump(wrong_length, [length, count.0], mismatch, pos);
            for (index, element) in elements.iter().enumerate() {
                let index = self.code.int(index as i64);
                self.part_pattern(&element.first, Opcode::Index, [vector.0, index.0], mismatch);
            }
            return self.bind_tail(rest, vector, count);
        }
        let (cursor, zero, one) = (self.code.reserve(), self.code.int(0), self.code.int(1));
        let at = Operand::register(cursor).0;
        self.copy(cursor, zero, pos);
        for Element { first, second } in elements {
            match second {
                Some(item) => self.repeated_pattern(first, item, [vector.0, length, cursor], mismatch),
                None => {
                    self.emit_jump(Opcode::JumpNotLess, [at, length], mismatch, pos);
                    self.part_pattern(first, Opcode::Index, [vector.0, at], mismatch);
                    self.emit(Opcode::Add, [cursor, at, one.0], pos);
                }
            }
        }
        self.emit_jump(wrong_length, [length, at], mismatch, pos);
        self.bind_tail(rest, vector, Operand(at));
    }

    fn bind_tail(&mut self, rest: Rest<'a>, vector: Operand, start: Operand) {
        if let Some(Some(name)) = rest {
            let tail = self.push_tail(vector, start, name.pos);
            self.bind_or_raise(name, tail);
        }
    }

    /// Puts `vector[start:]` in the first free register, and takes that.
    pub(super) fn push_tail(&mut self, vector: Operand, start: Operand, pos: Pos) -> Operand {
        let first = self.code.top;
        for bound in [start, self.code.int(-1), self.code.int(1)] {
            let register = self.code.reserve();
            self.copy(register, bound, pos);
        }
        self.emit(Opcode::Slice, [first, vector.0, first, 3], pos);
        self.emit(Opcode::Unslice, [first, first], pos);
        self.code.top = first + 1;
        Operand::register(first)
    }

    /// `count : item`: so many equal elements from the cursor on, which moves past them.
    fn repeated_pattern(
        &mut self,
        count: &'a Expr<'a>,
        item: &'a Expr<'a>,
        [vector, length, cursor]: [u32; 3],
        mismatch: Label,
    ) {
        let (pos, done, zero, one) = (count.pos, self.code.label(), self.code.int(0).0, self.code.int(1).0);
        let read = |register| Operand::register(register).0;
        let end = self.code.top;
        self.push(count, Usage::Read);
        let (first, scratch) = (self.code.reserve(), self.code.reserve());
        self.emit(Opcode::ToInt, [end, read(end)], pos);
        self.emit_jump(Opcode::JumpLessEqual, [read(end), zero], done, pos);
        self.emit(Opcode::Sub, [scratch, length, read(cursor)], pos);
        self.emit_jump(Opcode::JumpLess, [read(scratch), read(end)], mismatch, pos);
        self.emit(Opcode::Add, [end, read(cursor), read(end)], pos);
        if let ExprKind::Wildcard = item.kind {
            self.copy(cursor, Operand::register(end), pos);
        } else {
            self.emit(Opcode::Index, [first, vector, read(cursor)], pos);
            self.pattern(item, Operand::register(first), mismatch);
            let head = self.loop_head(pos);
            self.emit(Opcode::Add, [cursor, read(cursor), one], pos);
            self.emit_jump(Opcode::JumpNotLess, [read(cursor), read(end)], done, pos);
            self.emit(Opcode::Index, [scratch, vector, read(cursor)], pos);
            self.emit_jump(Opcode::JumpNotEqual, [read(first), read(scratch)], mismatch, pos);
            self.jump(head, pos);
        }
        self.code.bind(done);
        self.code.top = end;
    }

    fn table_pattern(&mut self, elements: &'a [Element<'a>], table: Operand, mismatch: Label, pos: Pos) {
        let (elements, rest) = split_rest(elements);
        let length = self.container_length(table, TypeName::Table, mismatch, pos);
        if rest.is_none() {
            let count = self.code.int(elements.len() as i64);
            self.emit_jump(Opcode::JumpNotEqual, [length, count.0], mismatch, pos);
        }
        let mut keys = Vec::new();
        for Element { first: key, second: item } in elements {
            let top = self.code.top;
            let (key, scratch) = (self.operand(key, Usage::Read).0, self.code.top);
            self.emit(Opcode::Contains, [scratch, key.0, table.0], pos);
            self.branch_on_value(Operand::register(scratch), false, mismatch, pos);
            if let Some(item) = item {
                self.part_pattern(item, Opcode::Index, [table.0, key.0], mismatch);
            } else {
                let nil = self.code.constant(Constant::Nil);
                self.emit(Opcode::Index, [scratch, table.0, key.0], pos);
                self.emit_jump(Opcode::JumpNotSame, [Operand::register(scratch).0, nil.0], mismatch, pos);
            }
            keys.push(key);
            if rest.flatten().is_none() {
                self.code.top = top;
            }
        }
        if let Some(Some(name)) = rest {
            let others = self.code.reserve();
            self.emit(Opcode::Copy, [others, table.0], pos);
            keys.into_iter().for_each(|key| self.emit(Opcode::Delete, [others, others, key.0], pos));
            self.bind_or_raise(name, Operand::register(others));
        }
    }

    fn object_pattern(&mut self, call: &'a Call<'a>, object: Operand, mismatch: Label, pos: Pos) {
        let rest = call.arguments.last().and_then(as_rest);
        let parameters = &call.arguments[..call.arguments.len() - usize::from(rest.is_some())];
        let (top, class) = (self.code.top, self.value(&call.callee));
        let form = 2 * parameters.len() as u32 + u32::from(rest.is_some());
        self.emit_jump(Opcode::JumpNotInstance, [object.0, class.0, form], mismatch, pos);
        if let Some(Some(name)) = rest {
            let (first, builtin) = (self.code.top, self.linker.library_name(Space::Hidden, "parameters_from"));
            for argument in [object, class, self.code.int(parameters.len() as i64)] {
                let register = self.code.reserve();
                self.copy(register, argument, pos);
            }
            self.emit(Opcode::CallBuiltin, [first, builtin, first, 3], pos);
            self.bind_or_raise(name, Operand::register(first));
        }
        self.code.top = top;
        for (number, parameter) in parameters.iter().enumerate() {
            self.part_pattern(parameter, Opcode::GetParameter, [object.0, number as u32], mismatch);
        }
    }
}
