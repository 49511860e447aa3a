//! Assignments to variables, elements, members and slices.

use super::annotation::Parts;
use super::expression::Usage;
use super::pattern::split_rest;
use super::{Lowerer, Operand};
use crate::bytecode::{Opcode, TypeName};
use crate::prelude::Class;
use crate::syntax::Pos;
use crate::syntax::ast::{BinaryOp, Element, Expr, ExprKind};
use crate::types::Known;

/// A place in a container, ready to be read or written.
enum Part<'a> {
    Element([u32; 2], Parts<'a>),
    Member(Operand, u32),
    Slice(Operand, [u32; 2], Parts<'a>),
    Nothing,
}

impl<'a> Lowerer<'_, 'a> {
    #[inline]
    pub(super) fn assignment(&mut self, op: Option<BinaryOp>, operands: &'a [Expr<'a>; 2], pos: Pos) {
        let [target, value] = operands;
        match (self.named(target), op) {
            (Some(decl), None) => self.assign_variable(decl, value, pos),
            (Some(decl), Some(op)) => {
                let demand = self.unless_proved(self.demand_of(decl), || self.types.combined_with(value));
                self.store_produced(decl, demand, pos, |lowerer, dst| {
                    if lowerer.binary_into(op, operands, dst, pos) {
                        lowerer.emit(Opcode::Unslice, [dst, Operand::register(dst).0], pos);
                    }
                });
            }
            (None, _) => self.assign_part(op, target, value, pos),
        }
    }

    /// Assigns to an element, a member, a slice or several targets.
    #[inline(never)]
    fn assign_part(&mut self, op: Option<BinaryOp>, target: &'a Expr<'a>, value: &'a Expr<'a>, pos: Pos) {
        let top = self.code.top;
        let (part, new) = match (&target.kind, op) {
            (ExprKind::Vector(targets), None) => {
                self.assign_several(targets, value, pos);
                (Part::Nothing, Operand(0))
            }
            (ExprKind::Index([container, key]), None) => {
                let ([vector, index, item], _) =
                    self.operands([(container, Usage::Read), (key, Usage::Read), (value, Usage::Kept)]);
                (self.element_part([vector, index], container, key), Operand(item))
            }
            (ExprKind::Member(name, object), None) => {
                let ([object, value], _) = self.operands([(object, Usage::Kept), (value, Usage::Kept)]);
                (
                    Part::Member(Operand(object), self.linker.name(self.linker.workspace.names.text(*name))),
                    Operand(value),
                )
            }
            _ => {
                let part = self.part(target);
                let new = match op {
                    None => self.operand(value, Usage::SpreadKept).0,
                    Some(op) => self.combine(&part, op, [target, value], pos),
                };
                (part, new)
            }
        };
        let known = if op.is_some() { self.types.combined_with(value) } else { self.types.of(value) };
        self.write_part(&part, target, new, known);
        self.code.top = top;
    }

    fn element_part(&mut self, [vector, index]: [u32; 2], container: &Expr, key: &Expr) -> Part<'a> {
        let parts = self.parts_of(container);
        Part::Element([vector, self.checked_key(index, parts, key)], parts)
    }

    #[inline]
    pub(super) fn checked_key(&mut self, operand: u32, parts: Parts<'a>, key: &Expr) -> u32 {
        self.checked(Operand(operand), self.unless_proved(parts.key(), || self.types.of(key)), key.pos).0
    }

    /// `[a, b] = value`. All the values are read before any target is assigned.
    fn assign_several(&mut self, targets: &'a [Element<'a>], value: &'a Expr<'a>, pos: Pos) {
        let first = self.code.top;
        match value.bare().kind {
            ExprKind::Vector(values)
                if values.len() == targets.len()
                    && split_rest(targets).1.is_none()
                    && values.iter().all(|value| value.second.is_none()) =>
            {
                values.iter().for_each(|value| self.push(&value.first, Usage::Kept));
                self.assign_each(targets, first);
            }
            _ => {
                self.push(value, Usage::Kept);
                self.assign_elements(targets, Operand::register(first), pos);
            }
        }
    }

    fn assign_elements(&mut self, targets: &'a [Element<'a>], vector: Operand, pos: Pos) {
        let (top, mismatch, fits) = (self.code.top, self.code.label(), self.code.label());
        let (single, rest) = split_rest(targets);
        let (length, count) =
            (self.container_length(vector, TypeName::Vector, mismatch, pos), self.code.int(single.len() as i64));
        self.emit_jump(
            if rest.is_some() { Opcode::JumpNotLess } else { Opcode::JumpEqual },
            [length, count.0],
            fits,
            pos,
        );
        self.code.bind(mismatch);
        let at_least = if rest.is_some() { "at least " } else { "" };
        self.raise(
            Class::Patternmatch,
            &format!("the value is not a vector of {at_least}{} elements", single.len()),
            pos,
        );
        self.code.bind(fits);
        let first = self.code.top;
        for index in 0..single.len() {
            let (register, index) = (self.code.reserve(), self.code.int(index as i64));
            self.emit(Opcode::Index, [register, vector.0, index.0], pos);
        }
        if let Some(Some(_)) = rest {
            self.push_tail(vector, count, pos);
        }
        self.assign_each(targets, first);
        self.code.top = top;
    }

    /// Assigns the registers from `first` on.
    fn assign_each(&mut self, targets: &'a [Element<'a>], first: u32) {
        for (register, Element { first: target, .. }) in (first..).zip(targets) {
            match target.kind {
                ExprKind::Wildcard | ExprKind::Rest(None) => {}
                ExprKind::Rest(Some(rest)) => self.assign_target(rest, Operand::register(register)),
                _ => self.assign_target(target, Operand::register(register)),
            }
        }
    }

    /// Evaluates what an element, member or slice belongs to, and its key or bounds.
    fn part(&mut self, target: &'a Expr<'a>) -> Part<'a> {
        match target.kind {
            ExprKind::Index([container, key]) => {
                let (operands, _) = self.operands([(container, Usage::Read), (key, Usage::Read)]);
                self.element_part(operands, container, key)
            }
            ExprKind::Member(name, object) => {
                Part::Member(self.value(object), self.linker.name(self.linker.workspace.names.text(name)))
            }
            ExprKind::Slice(slice) => {
                let (vector, bounds) = self.slice_parts(slice, target.pos);
                Part::Slice(vector, bounds, self.parts_of(&slice.vector))
            }
            _ => Part::Nothing,
        }
    }

    /// The new value of `part op= value`.
    fn combine(&mut self, part: &Part<'a>, op: BinaryOp, [target, value]: [&'a Expr<'a>; 2], pos: Pos) -> Operand {
        let (result, part_pos) = (self.code.reserve(), target.pos);
        match *part {
            Part::Element([container, key], _) => self.emit(Opcode::Index, [result, container, key], part_pos),
            Part::Member(object, name) => self.emit(Opcode::GetMember, [result, object.0, name], part_pos),
            Part::Slice(vector, [first, count], _) => {
                self.emit(Opcode::Slice, [result, vector.0, first, count], part_pos)
            }
            Part::Nothing => {}
        }
        match *part {
            Part::Element(_, parts) => self.check_into(result, Operand::register(result), parts.read(), part_pos),
            Part::Slice(.., parts) => self.check_slice(result, parts.read(), part_pos),
            _ => self.assure(target, result),
        }
        let (value, is_slice) = self.operand(value, Usage::of(op));
        self.emit_binary(op, result, [Operand::register(result).0, value.0], pos);
        if is_slice && !matches!(part, Part::Slice(..)) {
            self.emit(Opcode::Unslice, [result, Operand::register(result).0], pos);
        }
        Operand::register(result)
    }

    fn write_part(&mut self, part: &Part<'a>, target: &Expr, value: Operand, known: Known<'a>) {
        let pos = target.pos;
        match *part {
            Part::Element([container, key], parts) => {
                let value = self.checked(value, self.unless_proved(parts.written(), || known), pos);
                self.emit(Opcode::SetIndex, [container, key, value.0], pos);
            }
            Part::Member(object, name) => {
                let value = self.checked_for_member(target, object, value, known);
                self.emit(Opcode::SetMember, [object.0, value.0, name], pos);
            }
            Part::Slice(vector, [first, count], parts) => {
                let mut value = value;
                if let demand @ Some(_) = parts.written() {
                    let register = self.code.reserve();
                    self.copy(register, value, pos);
                    self.check_slice(register, demand, pos);
                    value = Operand::register(register);
                }
                self.emit(Opcode::SetSlice, [vector.0, value.0, first, count], pos);
            }
            Part::Nothing => {}
        }
    }

    /// Assigns an operand, which is not in a free register, to any target.
    pub(super) fn assign_target(&mut self, target: &'a Expr<'a>, value: Operand) {
        if let Some(decl) = self.named(target) {
            return self.store(decl, value, target.pos);
        } else if let ExprKind::Vector(targets) = target.kind {
            return self.assign_elements(targets, value, target.pos);
        }
        let (top, part) = (self.code.top, self.part(target));
        self.write_part(&part, target, value, Known::NOTHING);
        self.code.top = top;
    }
}
