//! Patterns, in declarations and in the cases of `pmatch`.

use super::{DeclKind, Resolver, kind};
use crate::syntax::ast::{Access, Call, Element, Expr, ExprKind};

/// How the variables of a pattern are declared.
#[derive(Clone, Copy, Default)]
pub(super) struct Binder {
    pub access: Option<Access>,
    pub is_val: bool,
    /// A successful match may leave them unassigned.
    pub is_optional: bool,
}

impl<'a> Resolver<'a> {
    /// Declares a pattern's variables, and tells whether it has any.
    pub(super) fn pattern(&mut self, pattern: &'a Expr<'a>, binder: Binder) -> bool {
        match pattern.kind {
            ExprKind::Wildcard => false,
            ExprKind::Name(name) => {
                let mut decl = self.new_decl(name, pattern.pos, DeclKind::Variable, binder.access);
                decl.is_val = binder.is_val;
                decl.is_initialized &= !binder.is_optional;
                pattern.mark.set(self.declare(decl).0);
                true
            }
            ExprKind::Vector(elements) => self.element_patterns(elements, binder, false),
            ExprKind::Table(elements) => self.element_patterns(elements, binder, true),
            ExprKind::Call(Call { callee, arguments }) => {
                self.applied(callee);
                let mut binds = false;
                for (index, argument) in arguments.iter().enumerate() {
                    binds |= !self.is_rest(argument, index + 1 == arguments.len()) && self.pattern(argument, binder);
                }
                binds
            }
            _ => {
                self.expression(pattern);
                false
            }
        }
    }

    fn is_rest(&mut self, pattern: &Expr, is_last: bool) -> bool {
        let is_rest = matches!(pattern.kind, ExprKind::Rest);
        if is_rest && !is_last {
            self.error(pattern.pos, "`...` must come last in its list");
        }
        is_rest
    }

    fn element_patterns(&mut self, elements: &'a [Element<'a>], binder: Binder, is_table: bool) -> bool {
        let mut binds = false;
        for (index, Element { first, second }) in elements.iter().enumerate() {
            let Some(second) = second else {
                match self.is_rest(first, index + 1 == elements.len()) {
                    true => {}
                    false if is_table => _ = self.expression(first),
                    false => binds |= self.pattern(first, binder),
                }
                continue;
            };
            match is_table {
                true => self.expression(first),
                false => self.expect(first, kind::SINGLE_NUMBER),
            };
            match second.kind {
                ExprKind::Rest => self.error(second.pos, "`...` takes no count and no key"),
                _ => binds |= self.pattern(second, Binder { is_optional: binder.is_optional || !is_table, ..binder }),
            }
        }
        binds
    }
}
