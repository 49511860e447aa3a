//! A slice that a function returns arrives as a vector. Where an operator could do nothing with that, and the
//! function is known, the result is sliced again, so `tail (v) + 1` adds to each element.

use super::{Lowerer, Operand};
use crate::bytecode::{Constant, Opcode, TypeName};
use crate::syntax::ast::{Expr, ExprKind, FunctionKind, Stmt, StmtKind};

/// How many nodes of the callees are looked at for one call.
const MOST_NODES: u32 = 200;

impl<'a> Lowerer<'_, 'a> {
    /// The value of `expr` is in the first free register. Tells whether it may now be a slice.
    #[inline]
    pub(super) fn slice_result_again(&mut self, expr: &'a Expr<'a>) -> bool {
        let ExprKind::Call(_) = expr.kind else { return false };
        let dimensions = self.dimensions(expr, &mut { MOST_NODES });
        if dimensions == 0 {
            return false;
        }
        let (result, pos, done) = (self.code.reserve(), expr.pos, self.code.label());
        let (first, vector) = (self.code.top, self.code.constant(Constant::Type(TypeName::Vector)));
        self.emit(Opcode::TypeOf, [first, Operand::register(result).0], pos);
        self.emit_jump(Opcode::JumpNotEqual, [Operand::register(first).0, vector.0], done, pos);
        for bound in (0..dimensions).flat_map(|_| [0, -1, 1]) {
            let (bound, register) = (self.code.int(bound), self.code.reserve());
            self.copy(register, bound, pos);
        }
        self.emit(Opcode::Slice, [result, Operand::register(result).0, first, 3 * dimensions], pos);
        self.code.bind(done);
        self.code.top = result;
        true
    }

    /// How many dimensions `expr` has if it is a slice, and otherwise 0.
    fn dimensions(&self, expr: &Expr, budget: &mut u32) -> u32 {
        let Some(rest) = budget.checked_sub(1) else { return 0 };
        *budget = rest;
        match expr.kind {
            ExprKind::Slice(slice) if matches!(slice.vector.kind, ExprKind::Slice(_)) => {
                1 + self.dimensions(&slice.vector, budget)
            }
            ExprKind::Slice(_) => 1,
            ExprKind::Paren(inner) | ExprKind::Unary(_, inner) => self.dimensions(inner, budget),
            ExprKind::Binary(_, [left, right]) | ExprKind::Conditional([_, left, right]) => {
                self.dimensions(left, budget).max(self.dimensions(right, budget))
            }
            ExprKind::Call(call) => {
                let func = self.named(call.callee.bare()).and_then(|decl| self.model[decl].func());
                let source = func.and_then(|func| self.model[func].source()).filter(|it| it.kind == FunctionKind::Fun);
                let statements = source.and_then(|source| source.body.as_ref()).map_or(&[][..], |body| body.statements);
                let last = match statements.iter().rfind(|statement| !matches!(statement.kind, StmtKind::Empty)) {
                    Some(Stmt { kind: StmtKind::Expr(result), .. }) => self.dimensions(result, budget),
                    _ => 0,
                };
                last.max(self.returned_dimensions(statements, budget))
            }
            _ => 0,
        }
    }

    fn returned_dimensions(&self, statements: &[Stmt], budget: &mut u32) -> u32 {
        let mut most = 0;
        for statement in statements.iter().rev() {
            let Some(rest) = budget.checked_sub(1) else { break };
            *budget = rest;
            let mut within = |statement| self.returned_dimensions(std::slice::from_ref(statement), budget);
            most = most.max(match statement.kind {
                StmtKind::If(branches) => within(&branches.then).max(branches.otherwise.as_ref().map_or(0, within)),
                StmtKind::For(header) => within(&header.body),
                StmtKind::ForOf(header) => self.returned_dimensions(header.body.statements, budget),
                StmtKind::Block(block) => self.returned_dimensions(block.statements, budget),
                StmtKind::Return(Some(result)) => self.dimensions(result, budget),
                _ => 0,
            });
        }
        most
    }
}
