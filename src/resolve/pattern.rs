//! Patterns, in declarations and in the cases of `pmatch`.

use foldhash::HashSet;

use super::{DeclKind, Resolver, kind};
use crate::syntax::ast::{Access, Call, Element, Expr, ExprKind};
use crate::syntax::{Problem, Symbol};

/// How the variables of a pattern are declared.
#[derive(Clone, Copy, Default)]
pub(super) struct Binder {
    pub access: Option<Access>,
    pub is_val: bool,
    /// A successful match may leave them unassigned.
    pub is_optional: bool,
    /// The pattern is that of a case, and may have been meant as a comparison.
    pub is_case: bool,
    /// An earlier alternative has declared them.
    pub is_repeated: bool,
}

impl<'a> Resolver<'a> {
    /// Declares a pattern's variables, and tells whether it has any.
    pub(super) fn pattern(&mut self, pattern: &'a Expr<'a>, binder: Binder) -> bool {
        match pattern.kind {
            ExprKind::Wildcard => false,
            ExprKind::Name(name) if binder.is_repeated && self.declared_here(name).is_some() => {
                pattern.mark.set(self.declared_here(name).unwrap_or_default().0);
                true
            }
            ExprKind::Name(name) => {
                if let (true, text @ ("true" | "false")) = (binder.is_case, self.text(name)) {
                    let warning =
                        Problem::new(pattern.pos, format!("this declares a variable `{text}`, and matches anything"));
                    self.warnings.push(warning.hint(format!("to compare with it, write `({text})`")));
                }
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
                    binds |= self
                        .rest(argument, index + 1 == arguments.len(), binder)
                        .unwrap_or_else(|| self.pattern(argument, binder));
                }
                binds
            }
            _ => {
                self.expression(pattern);
                false
            }
        }
    }

    /// If the pattern is a `...`, declares its name and tells whether it has one.
    fn rest(&mut self, pattern: &'a Expr<'a>, is_last: bool, binder: Binder) -> Option<bool> {
        let ExprKind::Rest(name) = pattern.kind else { return None };
        if !is_last {
            self.error(pattern.pos, "`...` must come last in its list");
        } else if name.is_some_and(|name| !matches!(name.kind, ExprKind::Name(_))) {
            self.error(pattern.pos, "only a name can follow `...`");
        }
        Some(name.is_some_and(|name| self.pattern(name, binder)))
    }

    /// The patterns of one case, which must all declare the same variables.
    pub(super) fn alternatives(&mut self, patterns: &'a [Expr<'a>]) {
        // An expression in one alternative could read a variable that only another has assigned.
        let binder = Binder { is_case: true, is_optional: patterns.len() > 1, ..Binder::default() };
        for (index, pattern) in patterns.iter().enumerate() {
            self.pattern(pattern, Binder { is_repeated: index > 0, ..binder });
        }
        let [first, others @ ..] = patterns else { return };
        for other in others {
            let [wanted, found] = [first, other].map(|pattern| {
                let mut names = HashSet::default();
                gather_names(pattern, &mut names);
                names
            });
            if let Some(&name) = wanted.symmetric_difference(&found).min() {
                let name = self.text(name);
                let problem = Problem::new(other.pos, format!("not every alternative of this case declares `{name}`"));
                self.problems.push(problem.hint(format!("to compare with a variable or a constant, write `({name})`")));
            }
        }
    }

    fn element_patterns(&mut self, elements: &'a [Element<'a>], binder: Binder, is_table: bool) -> bool {
        let mut binds = false;
        for (index, Element { first, second }) in elements.iter().enumerate() {
            let Some(second) = second else {
                match self.rest(first, index + 1 == elements.len(), binder) {
                    Some(is_named) => binds |= is_named,
                    None if is_table => _ = self.expression(first),
                    None => binds |= self.pattern(first, binder),
                }
                continue;
            };
            match is_table {
                true => self.expression(first),
                false => self.expect(first, kind::SINGLE_NUMBER),
            };
            match second.kind {
                ExprKind::Rest(_) => self.error(second.pos, "`...` takes no count and no key"),
                _ => binds |= self.pattern(second, Binder { is_optional: binder.is_optional || !is_table, ..binder }),
            }
        }
        binds
    }
}

/// Adds the names that a pattern declares.
fn gather_names(pattern: &Expr, names: &mut HashSet<Symbol>) {
    match pattern.kind {
        ExprKind::Name(name) => _ = names.insert(name),
        ExprKind::Rest(Some(name)) => gather_names(name, names),
        ExprKind::Call(call) => call.arguments.iter().for_each(|argument| gather_names(argument, names)),
        ExprKind::Vector(elements) | ExprKind::Table(elements) => {
            let is_key =
                |part: &&Expr| matches!(pattern.kind, ExprKind::Table(_)) && !matches!(part.kind, ExprKind::Rest(_));
            let parts =
                elements.iter().filter_map(|it| it.second.as_ref().or(Some(&it.first).filter(|part| !is_key(part))));
            parts.for_each(|part| gather_names(part, names));
        }
        _ => {}
    }
}
