//! Conditions, lowered straight to jumps.

use super::code::Label;
use super::expression::Usage;
use super::{Lowerer, Operand};
use crate::bytecode::Opcode;
use crate::syntax::Pos;
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, UnaryOp};

/// The branches for a comparison being true and false.
fn comparison_jumps(op: BinaryOp) -> Option<[Opcode; 2]> {
    Some(match op {
        BinaryOp::Less | BinaryOp::Greater => [Opcode::JumpLess, Opcode::JumpNotLess],
        BinaryOp::LessEqual | BinaryOp::GreaterEqual => [Opcode::JumpLessEqual, Opcode::JumpNotLessEqual],
        BinaryOp::Equal => [Opcode::JumpEqual, Opcode::JumpNotEqual],
        BinaryOp::NotEqual => [Opcode::JumpNotEqual, Opcode::JumpEqual],
        BinaryOp::Identical => [Opcode::JumpSame, Opcode::JumpNotSame],
        BinaryOp::NotIdentical => [Opcode::JumpNotSame, Opcode::JumpSame],
        _ => return None,
    })
}

impl<'a> Lowerer<'_, 'a> {
    /// Jumps to `target` if the condition's truth is `when`, and otherwise falls through.
    pub(super) fn branch(&mut self, condition: &'a Expr<'a>, when: bool, target: Label) {
        self.branch_at(condition, when, target, condition.bare().pos);
    }

    /// A condition that is no number is reported at `pos`, where the operator that wants one stands.
    fn branch_at(&mut self, condition: &'a Expr<'a>, when: bool, target: Label, pos: Pos) {
        let (condition, top) = (condition.bare(), self.code.top);
        match condition.kind {
            _ if self.constant_truth(condition) == Some(when) => self.jump(target, pos),
            _ if self.constant_truth(condition).is_some() => {}
            ExprKind::Unary(UnaryOp::Not, operand) => self.branch_at(operand, !when, target, condition.pos),
            ExprKind::And([left, right]) | ExprKind::Or([left, right]) => {
                let decisive = matches!(condition.kind, ExprKind::Or(_));
                let past = self.code.label();
                self.branch_at(left, decisive, if decisive == when { target } else { past }, condition.pos);
                self.branch_at(right, when, target, condition.pos);
                self.code.bind(past);
            }
            ExprKind::Binary(op, operands) => self.branch_on_binary(op, operands, when, target, condition.pos),
            _ => {
                let (value, _) = self.operand(condition, Usage::Read);
                self.branch_on_value(value, when, target, pos);
            }
        }
        self.code.top = top;
    }

    /// The truth of an int literal, `true` or `false`.
    #[inline]
    pub(super) fn constant_truth(&self, condition: &Expr) -> Option<bool> {
        match condition.kind {
            ExprKind::Int(value) => Some(value != 0),
            ExprKind::Name(_) => self.model.truth(self.decl(&condition.mark)),
            _ => None,
        }
    }

    fn branch_on_binary(&mut self, op: BinaryOp, operands: &'a [Expr<'a>; 2], when: bool, target: Label, pos: Pos) {
        let result = self.code.top;
        let ([left, right], is_slice) = self.binary_operands(op, operands);
        if let Some(jumps) = comparison_jumps(op).filter(|_| !is_slice) {
            let operands =
                if matches!(op, BinaryOp::Greater | BinaryOp::GreaterEqual) { [right, left] } else { [left, right] };
            return self.emit_jump(jumps[usize::from(!when)], operands, target, pos);
        }
        self.emit_binary(op, result, [left, right], pos);
        if is_slice {
            self.emit(Opcode::Unslice, [result, Operand::register(result).0], pos);
        }
        self.branch_on_value(Operand::register(result), when, target, pos);
    }

    pub(super) fn branch_on_value(&mut self, value: Operand, when: bool, target: Label, pos: Pos) {
        self.emit_jump(if when { Opcode::JumpTrue } else { Opcode::JumpFalse }, [value.0], target, pos);
    }

    /// Jumps to `other` unless the exception is of one of the classes.
    pub(super) fn test_exception(&mut self, exception: u32, classes: &'a [Expr<'a>], other: Label) {
        let (caught, top) = (self.code.label(), self.code.top);
        for (index, class) in classes.iter().enumerate() {
            let is_last = index + 1 == classes.len();
            let (next, value) = (if is_last { other } else { self.code.label() }, self.value(class));
            self.emit_jump(Opcode::JumpNotCaught, [Operand::register(exception).0, value.0], next, class.pos);
            self.code.top = top;
            if !is_last {
                self.jump(caught, class.pos);
                self.code.bind(next);
            }
        }
        self.code.bind(caught);
    }
}
