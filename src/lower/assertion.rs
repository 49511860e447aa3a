//! `assert` of a comparison, which keeps both sides for its message.

use super::expression::Usage;
use super::{Lowerer, Operand};
use crate::bytecode::Opcode;
use crate::prelude::{LibraryName, Space};
use crate::resolve::DeclKind;
use crate::syntax::Pos;
use crate::syntax::ast::{BinaryOp, Call, Expr, ExprKind};

fn spelling(op: BinaryOp) -> Option<&'static str> {
    Some(match op {
        BinaryOp::Equal => "==",
        BinaryOp::NotEqual => "!=",
        BinaryOp::Identical => "===",
        BinaryOp::NotIdentical => "!==",
        BinaryOp::Less => "<",
        BinaryOp::LessEqual => "<=",
        BinaryOp::Greater => ">",
        BinaryOp::GreaterEqual => ">=",
        BinaryOp::In => "in",
        _ => return None,
    })
}

impl<'a> Lowerer<'_, 'a> {
    /// Whether `callee` names this builtin of `lang`.
    pub(super) fn is_builtin(&self, callee: &Expr, wanted: &str) -> bool {
        let kind = self.named(callee).map(|decl| self.model[decl].kind);
        matches!(kind, Some(DeclKind::Builtin(LibraryName { space: Space::Lang, name, .. })) if *name == wanted)
    }

    /// Lowers the arguments of an `assert` if its test compares, and tells whether it did. The first free register is
    /// left unassigned.
    pub(super) fn assert_comparison(&mut self, arguments: &'a [Expr<'a>], pos: Pos) -> bool {
        let ([test] | [test, _]) = arguments else { return false };
        let (op, name, [left, right]) = match test.bare().kind {
            ExprKind::Binary(op, sides) if spelling(op).is_some() => {
                (Some(op), spelling(op).unwrap_or_default(), sides.each_ref())
            }
            ExprKind::Call(Call { callee, arguments: [left, right] }) if self.is_builtin(callee, "equal") => {
                (None, "equal", [left, right])
            }
            _ => return false,
        };
        let (first, holds) = (self.code.reserve(), self.code.label());
        self.push(left, Usage::Kept);
        self.push(right, Usage::Kept);
        let (test_pos, equal) = (test.bare().pos, self.linker.library_name(Space::Lang, "equal"));
        match op {
            Some(op) => self.emit_binary(op, first, [first + 1, first + 2], test_pos),
            None => self.emit(Opcode::CallBuiltin, [first, equal, first + 1, 2], test_pos),
        }
        self.branch_on_value(Operand::register(first), true, holds, pos);
        let (name, fail) = (self.code.text(name), self.linker.library_name(Space::Hidden, "fail_comparison"));
        self.copy(first, name, pos);
        arguments[1..].iter().for_each(|message| self.push(message, Usage::Read));
        self.emit(Opcode::CallBuiltin, [first, fail, first, self.code.top - first], pos);
        self.code.bind(holds);
        self.emit(Opcode::Unassign, [first], pos);
        self.code.top = first;
        true
    }
}
