//! What an expression is sure to be, as far as its form shows, and which operands each use accepts.

use super::Resolver;
use crate::syntax::Pos;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Unknown,
    /// A number or a character.
    Number,
    Vector,
    Table,
    /// A function or a fiber.
    Function,
    Class,
    Type,
    Slice,
    /// A slice on some paths.
    PerhapsSlice,
}

/// A use of a value: the kinds that it takes, and how to say so.
#[derive(Clone, Copy)]
pub(super) struct Need(&'static [Kind], &'static str);

use Kind::*;

pub(super) const ARITHMETIC: Need = Need(&[Number, Vector, Slice], "a number");
pub(super) const CONDITION: Need = Need(&[Number, Vector, Slice], "a number as the condition");
pub(super) const SINGLE_NUMBER: Need = Need(&[Number, Vector], "a single number");
pub(super) const TEXT: Need = Need(&[Number, Vector, Slice], "a vector, a character or a number");
pub(super) const INTERPOLATED: Need = Need(&[Number, Vector, Slice], "a string, a character or a number");
pub(super) const CONTAINER_OR_TEXT: Need = Need(&[Number, Vector, Table, Slice], "a vector or a table");
pub(super) const FOLDED: Need = Need(&[Slice], "a slice, such as `v[:]`, to fold");
pub(super) const FORMAT: Need = Need(&[Vector, Slice], "a format string");
pub(super) const SLICED: Need = Need(&[Vector, Slice], "a vector to slice");
pub(super) const INDEXED: Need = Need(&[Vector, Table, Slice], "a vector or a table to index");
pub(super) const SEARCHED: Need = Need(&[Table, Slice], "a table after `in`");
pub(super) const TRAVERSED: Need = Need(&[Table], "a table after `in`");
pub(super) const ITERATED: Need = Need(&[Vector, Table, Slice], "a vector, a table, a file or an object after `of`");
pub(super) const CALLED: Need = Need(&[Function, Class], "a function, a class or a fiber to call");
pub(super) const THROWN: Need = Need(&[], "an exception object to throw");
pub(super) const CAUGHT: Need = Need(&[Class], "an exception class");

impl Kind {
    /// The kind of an operator's result, which is `plain` unless an operand is a slice.
    #[inline]
    pub fn spread(left: Self, right: Self, plain: Self) -> Self {
        match (left, right) {
            (Slice, _) | (_, Slice) => Slice,
            (PerhapsSlice, _) | (_, PerhapsSlice) => PerhapsSlice,
            _ => plain,
        }
    }

    /// The kind of a value that is one or the other.
    pub fn either(self, other: Self) -> Self {
        match Self::spread(self, other, Unknown) {
            _ if self == other => self,
            Unknown => Unknown,
            _ => PerhapsSlice,
        }
    }

    fn description(self) -> Option<&'static str> {
        match self {
            Unknown | PerhapsSlice => None,
            Number => Some("a number"),
            Vector => Some("a vector"),
            Table => Some("a table"),
            Function => Some("a function"),
            Class => Some("a class"),
            Type => Some("a type"),
            Slice => Some("a slice"),
        }
    }
}

impl Resolver<'_> {
    #[inline]
    pub(super) fn check_kind(&mut self, kind: Kind, need: Need, pos: Pos) {
        if kind != Unknown
            && !need.0.contains(&kind)
            && let Some(found) = kind.description()
        {
            self.error(pos, format!("expected {}, found {found}", need.1));
        }
    }
}
