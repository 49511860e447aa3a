//! Which variables, fields and elements are known not to be nil at each point.
//!
//! These facts only decide what is an error. A call or another fiber could undo one, so no check is left out for it.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::Checker;
use super::known::{Known, Nil};
use crate::resolve::DeclId;
use crate::syntax::Pos;
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, UnaryOp};

/// Nothing is remembered of what lies more steps than this from a variable.
const MAX_STEPS: u32 = 8;

/// A variable, or what a chain of members and indices reaches from it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Path {
    pub root: DeclId,
    /// A hash of the chain, or 0.
    steps: u64,
}

#[derive(Clone, Default)]
pub(super) struct Facts {
    pub not_nil: Vec<Path>,
    /// Control cannot come here, so anything holds.
    pub is_unreachable: bool,
}

impl Facts {
    pub const UNREACHABLE: Self = Self { not_nil: Vec::new(), is_unreachable: true };

    /// Adds another way to come here.
    pub fn join(&mut self, other: Self) {
        if self.is_unreachable {
            *self = other;
        } else if !other.is_unreachable {
            self.not_nil.retain(|path| other.not_nil.contains(path));
        }
    }

    pub fn learn(&mut self, path: Option<Path>) {
        let new = path.filter(|path| !self.not_nil.contains(path));
        self.not_nil.extend(new);
    }

    /// Something was stored at `path`.
    pub fn forget(&mut self, path: Path) {
        self.not_nil.retain(|known| known.root != path.root || path.steps != 0 && known.steps != path.steps);
    }
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn path(&self, expr: &Expr) -> Option<Path> {
        self.path_within(expr, MAX_STEPS)
    }

    fn path_within(&self, expr: &Expr, steps_left: u32) -> Option<Path> {
        let expr = expr.bare();
        if let Some(root) = self.named(expr) {
            return Some(Path { root, steps: 0 });
        }
        let (steps_left, hasher) = (steps_left.checked_sub(1)?, FixedState::default());
        let (base, step) = match expr.kind {
            ExprKind::Member(name, object) => (object, hasher.hash_one(name)),
            ExprKind::Index([container, key]) => (container, self.key_hash(key, steps_left)?),
            _ => return None,
        };
        let base = self.path_within(base, steps_left)?;
        Some(Path { steps: hasher.hash_one((base.steps, step)) | 1, ..base })
    }

    fn key_hash(&self, key: &Expr, steps_left: u32) -> Option<u64> {
        let (key, hasher) = (key.bare(), FixedState::default());
        Some(match key.kind {
            ExprKind::Int(index) => hasher.hash_one(('i', index)),
            ExprKind::Char(code) => hasher.hash_one(('c', code)),
            ExprKind::String(codes) => hasher.hash_one(codes),
            ExprKind::Binary(op, [left, right]) => {
                let steps_left = steps_left.checked_sub(1)?;
                hasher.hash_one((op as u8, self.key_hash(left, steps_left)?, self.key_hash(right, steps_left)?))
            }
            _ => self.path_within(key, steps_left).map(|path| hasher.hash_one((path.root, path.steps)))?,
        })
    }

    /// What is known of `expr` in view of the tests that lead here.
    pub(super) fn narrowed(&self, expr: &Expr, known: Known<'a>) -> Known<'a> {
        let facts = &self.here.facts;
        let is_tested = || facts.is_unreachable || self.path(expr).is_some_and(|path| facts.not_nil.contains(&path));
        if known.nil == Nil::Untested && is_tested() { Known { nil: Nil::Perhaps, ..known } } else { known }
    }

    /// `value` was stored in `target`, which `may_hold_nil` by its type.
    pub(super) fn note_store(&mut self, target: &Expr, value: Known, may_hold_nil: bool) {
        let Some(path) = self.path(target) else { return };
        self.here.facts.forget(path);
        if value.nil >= Nil::Untested {
            self.nil_stores.push(path);
        } else if may_hold_nil {
            self.here.facts.learn(Some(path));
        }
    }

    /// Walks a condition. The facts are then those for its being true; gives those for its being false.
    pub(super) fn condition(&mut self, condition: &'a Expr<'a>) -> Facts {
        let condition = condition.bare();
        match condition.kind {
            ExprKind::Unary(UnaryOp::Not, operand) => return self.negated(operand),
            ExprKind::And([left, right]) => {
                let mut otherwise = self.condition(left);
                otherwise.join(self.condition(right));
                return otherwise;
            }
            ExprKind::Or([left, right]) => {
                let early = self.negated(left);
                let otherwise = self.condition(right);
                self.here.facts.join(early);
                return otherwise;
            }
            _ => _ = self.number(condition),
        }
        let mut otherwise = self.here.facts.clone();
        let is_constant = |truth: bool| match condition.kind {
            ExprKind::Int(value) => (value != 0) == truth,
            _ => self.named(condition).and_then(|decl| self.model.truth(decl)) == Some(truth),
        };
        match condition.kind {
            _ if is_constant(true) => otherwise = Facts::UNREACHABLE,
            ExprKind::Binary(
                op @ (BinaryOp::Equal | BinaryOp::Identical | BinaryOp::NotEqual | BinaryOp::NotIdentical),
                [left, right],
            ) => {
                for (tested, other) in [(left, right), (right, left)] {
                    let Some((path, is_nil_if_equal)) = self.nil_test(tested.bare(), other.bare()) else { continue };
                    let says_equal = matches!(op, BinaryOp::Equal | BinaryOp::Identical);
                    if says_equal == is_nil_if_equal { &mut otherwise } else { &mut self.here.facts }.learn(Some(path));
                }
            }
            _ => {}
        }
        otherwise
    }

    /// Like [`Self::condition`], for its opposite.
    fn negated(&mut self, condition: &'a Expr<'a>) -> Facts {
        let otherwise = self.condition(condition);
        std::mem::replace(&mut self.here.facts, otherwise)
    }

    /// What a comparison tests, and whether that is nil if the sides are equal.
    fn nil_test(&self, tested: &Expr, other: &Expr) -> Option<(Path, bool)> {
        match (&tested.kind, &other.kind) {
            (_, ExprKind::Nil) => Some((self.path(tested)?, true)),
            (ExprKind::Unary(UnaryOp::TypeOf, value), ExprKind::Type(_)) => Some((self.path(value)?, false)),
            (
                ExprKind::Unary(UnaryOp::TypeOf, value),
                ExprKind::Unary(UnaryOp::TypeOf, Expr { kind: ExprKind::Nil, .. }),
            ) => Some((self.path(value)?, true)),
            (_, ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Char(_) | ExprKind::String(_)) => {
                Some((self.path(tested)?, false))
            }
            _ => None,
        }
    }

    /// Walks a loop. `round` gives the facts for its ending other than by `break`.
    pub(super) fn in_loop(&mut self, pos: Pos, round: impl FnOnce(&mut Self) -> Facts) {
        let spoiled = self.nil_in_loops.remove(&pos).unwrap_or_default();
        spoiled.iter().for_each(|&path| self.here.facts.forget(path));
        let (first, at_start) = (self.nil_stores.len(), self.here.facts.not_nil.clone());
        self.here.exits.push([Facts::UNREACHABLE; 2]);
        self.here.facts = round(self);
        if let Some([at_breaks, _]) = self.here.exits.pop() {
            self.here.facts.join(at_breaks);
        }
        let mut spoiled = spoiled;
        for &path in self.nil_stores[first..].iter().filter(|path| at_start.iter().any(|known| known.root == path.root))
        {
            if !spoiled.contains(&path) {
                spoiled.push(path);
                self.has_changed = true;
            }
        }
        self.nil_in_loops.insert(pos, spoiled);
    }

    /// Adds the ways here by `continue`.
    pub(super) fn join_continues(&mut self) {
        if let Some([_, at_continues]) = self.here.exits.last_mut() {
            self.here.facts.join(std::mem::replace(at_continues, Facts::UNREACHABLE));
        }
    }
}
