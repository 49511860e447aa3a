//! What is known of a value, and how that compares with a type.

use super::{Checker, node};
use crate::resolve::{Base, Model, Shape, Type};
use crate::syntax::Problem;
use crate::syntax::ast::{Expr, ExprKind, UnaryOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Nil {
    Never,
    /// It may be nil, but using it is no error: it has been tested, or no annotation says so.
    Perhaps,
    /// An annotation says that it may be nil, and no test has said otherwise.
    Untested,
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known<'a> {
    /// What it is unless it is nil.
    pub shape: Option<Shape<'a>>,
    pub(super) nil: Nil,
    /// A run-time check can be left out on the strength of it. With no shape: it is no slice.
    pub(super) is_sure: bool,
    /// It comes from an annotation.
    pub(super) is_stated: bool,
    /// It is an instance of just that class.
    pub(super) is_exact: bool,
}

impl<'a> Known<'a> {
    /// Any value, or a slice.
    pub const NOTHING: Self = Self { is_sure: false, ..Self::ANY };
    pub(super) const ANY: Self =
        Self { shape: None, nil: Nil::Perhaps, is_sure: true, is_stated: false, is_exact: false };
    pub(super) const NIL: Self = Self { nil: Nil::Always, ..Self::ANY };

    pub(super) fn of(shape: Shape<'a>) -> Self {
        Self { shape: Some(shape), nil: Nil::Never, ..Self::ANY }
    }

    pub fn stated(ty: Type<'a>) -> Self {
        Self { nil: if ty.is_optional { Nil::Untested } else { Nil::Never }, is_stated: true, ..Self::of(ty.shape) }
    }

    pub fn is_stated(self) -> bool {
        self.is_stated
    }

    pub(super) fn unsure(self) -> Self {
        Self { is_sure: false, ..self }
    }

    pub fn as_type(self) -> Option<Type<'a>> {
        Some(Type { shape: self.shape?, is_optional: self.nil != Nil::Never })
    }

    /// Whether it needs no check to go where `wanted` is.
    pub fn satisfies(self, wanted: Type, model: &Model) -> bool {
        self.is_sure
            && self.as_type().map_or(self.nil == Nil::Always && wanted.is_optional, |ty| model.is_subtype(ty, wanted))
    }

    pub(super) fn may_be_slice(self) -> bool {
        self.shape.is_none() && !self.is_sure
    }

    /// As a variable without an annotation holds it. Elements are checked only through the annotated name.
    pub(super) fn held(self) -> Self {
        match self.shape {
            Some(Shape::Vec(_)) => Self { shape: Some(Shape::Vec(None)), ..self },
            Some(Shape::Tab(_)) => Self { shape: Some(Shape::Tab(None)), ..self },
            None => Self { is_sure: true, ..self },
            _ => self,
        }
    }

    /// What holds of a value that is one or the other.
    pub(super) fn either(self, other: Self) -> Self {
        let is_sure = self.is_sure && other.is_sure;
        let shape = match (self.shape, other.shape) {
            _ if self.nil == Nil::Always && other.nil == Nil::Always => return self,
            (shape, _) if other.nil == Nil::Always => shape,
            (_, shape) if self.nil == Nil::Always => shape,
            (left, right) if left == right => left,
            (Some(Shape::Str | Shape::Vec(_)), Some(Shape::Str | Shape::Vec(_))) => Some(Shape::Vec(None)),
            _ => None,
        };
        if shape.is_none() {
            return if self.may_be_slice() || other.may_be_slice() { Self::NOTHING } else { Self::ANY };
        }
        let [left, right] = [self, other]
            .map(|it| if it.nil == Nil::Always { Self { nil: Nil::Perhaps, is_exact: true, ..it } } else { it });
        let (is_stated, is_exact) = (left.is_stated || right.is_stated, left.is_exact && right.is_exact);
        Self { shape, nil: left.nil.max(right.nil), is_sure, is_stated, is_exact }
    }
}

impl<'a> Checker<'_, 'a> {
    /// Whether no value of the shape can go where `wanted` is, other than an empty container.
    fn excludes(&self, shape: Shape, is_exact: bool, wanted: Shape) -> bool {
        let parts = |found: &Type, wanted: &Type| self.excludes(found.shape, false, wanted.shape);
        match (shape, wanted) {
            (Shape::Int, Shape::Float | Shape::Long) => false,
            (Shape::Vec(Some(found)), Shape::Vec(Some(wanted))) => parts(found, wanted),
            (Shape::Vec(Some(found)), Shape::Str) => found.shape != Shape::Char,
            (Shape::Str, Shape::Vec(Some(wanted))) => wanted.shape != Shape::Char,
            (Shape::Vec(_) | Shape::Str, Shape::Vec(_) | Shape::Str) => false,
            (Shape::Tab(Some(found)), Shape::Tab(Some(wanted))) => {
                parts(&found[0], &wanted[0]) || parts(&found[1], &wanted[1])
            }
            (Shape::Instance(class), Shape::Instance(base)) => {
                let is_both = |&func| self.model.is_subclass(Base::Func(func), base);
                let may_be_both =
                    || self.model.is_subclass(base, class) || self.types.subclasses(class).iter().any(is_both);
                !self.model.is_subclass(class, base) && (is_exact || !may_be_both())
            }
            _ => std::mem::discriminant(&shape) != std::mem::discriminant(&wanted),
        }
    }

    /// Walks an expression whose value goes where `wanted` is. `subject` names that place.
    pub(super) fn expect(&mut self, expr: &'a Expr<'a>, wanted: Type<'a>, subject: &dyn Fn() -> String) -> Known<'a> {
        let expr = expr.bare();
        let part = |what: &str| format!("{what} of {}", subject());
        let known = match (&expr.kind, wanted.shape) {
            (ExprKind::Conditional(operands), _) => {
                let known = self.conditional(operands, |checker, branch| checker.expect(branch, wanted, subject));
                self.record(expr, known);
                return known;
            }
            (ExprKind::Int(_) | ExprKind::Unary(UnaryOp::Minus, Expr { kind: ExprKind::Int(_), .. }), Shape::Float) => {
                self.findings.widened.push(node(expr));
                Known::of(Shape::Float)
            }
            (ExprKind::Vector(elements), Shape::Vec(Some(_)) | Shape::Str) => {
                for element in elements.iter() {
                    let item =
                        element.second.as_ref().inspect(|_| _ = self.used(&element.first)).unwrap_or(&element.first);
                    self.expect(item, wanted.shape.element().unwrap_or(Shape::Char.into()), &|| part("an element"));
                }
                Known::of(Shape::Vec(None))
            }
            (ExprKind::Table(elements), Shape::Tab(Some(&[key, value]))) => {
                for element in elements.iter() {
                    self.expect(&element.first, key, &|| part("a key"));
                    element.second.iter().for_each(|item| _ = self.expect(item, value, &|| part("a value")));
                }
                Known::of(Shape::Tab(None))
            }
            _ => self.expression(expr),
        };
        self.record(expr, known);
        self.require(known, wanted, expr, subject);
        known
    }

    /// Reports a value that cannot go where `wanted` is.
    pub(super) fn require(&mut self, known: Known, wanted: Type, at: &Expr, subject: &dyn Fn() -> String) {
        let (found, hint) = match known.shape {
            Some(shape) if self.excludes(shape, known.is_exact, wanted.shape) => {
                let hint = match (shape, wanted.shape) {
                    (Shape::Float | Shape::Long | Shape::Char, Shape::Int) => Some("`int (x)` converts it"),
                    (Shape::Long, Shape::Float) => Some("`float (x)` converts it"),
                    (Shape::Int | Shape::Long | Shape::Float | Shape::Char, Shape::Str) => {
                        Some("`$\"{x}\"` makes a string of it")
                    }
                    _ => None,
                };
                (shape.into(), hint)
            }
            Some(shape) if known.nil == Nil::Untested && !wanted.is_optional => {
                (Type { shape, is_optional: true }, Some("test it with `!= nil` first"))
            }
            _ if known.nil == Nil::Always && !wanted.is_optional => {
                let (subject, wanted) = (subject(), self.spell(wanted));
                let problem = Problem::new(at.pos, format!("{subject} must be `{wanted}`, not nil"));
                return self.problems.push(problem.hint(format!("`{wanted}?` allows nil")));
            }
            _ => return,
        };
        let message = format!("{} must be `{}`, not `{}`", subject(), self.spell(wanted), self.spell(found));
        self.problems.push(hint.into_iter().fold(Problem::new(at.pos, message), Problem::hint));
    }
}
