//! Stores: into variables, fields and elements, and through patterns.

use super::expression::{combine, element_of};
use super::known::{Known, Nil};
use super::{Checker, node};
use crate::resolve::{DeclId, DeclKind, ScopeId, Shape, Type};
use crate::syntax::ast::{BinaryOp, Element, Expr, ExprKind};

/// Where an assignment stores.
struct Target<'a> {
    /// What it holds now.
    current: Known<'a>,
    /// What an annotation wants of it, and the name of the variable or field.
    wanted: Option<(Type<'a>, Option<DeclId>)>,
}

impl<'a> Checker<'_, 'a> {
    fn subject(&self, decl: Option<DeclId>) -> String {
        decl.map_or_else(|| "this element".to_owned(), |decl| format!("`{}`", self.text(self.model[decl].name)))
    }

    fn target(&mut self, target: &'a Expr<'a>) -> Target<'a> {
        let of_variable = |checker: &Self, decl: DeclId| Target {
            current: checker.narrowed(target, checker.types.of_variable(checker.model, decl)),
            wanted: checker.model[decl].annotation.map(|&ty| (ty, Some(decl))),
        };
        let untyped = |current| Target { current, wanted: None };
        match target.kind {
            ExprKind::Name(_) => of_variable(self, DeclId(target.mark.get())),
            ExprKind::Member(name, object) => {
                let found = self.member(target, object, name);
                match found.filter(|found| found.1).and_then(|(decl, _)| self.model[decl].annotation) {
                    Some(&ty) => self.types.targets.insert(node(target), ty),
                    None => self.types.targets.remove(&node(target)),
                };
                found.map_or(untyped(Known::ANY), |(decl, is_sure)| {
                    let found = of_variable(self, decl);
                    if is_sure { found } else { Target { current: found.current.unsure(), ..found } }
                })
            }
            ExprKind::Index([container, key]) => {
                let element = self.element(container, key);
                let wanted = element.as_type().filter(|_| element.is_stated).map(|ty| (ty, None));
                Target { current: self.narrowed(target, element), wanted }
            }
            _ => untyped(self.expression(target)),
        }
    }

    pub(super) fn assignment(&mut self, op: Option<BinaryOp>, [target, value]: &'a [Expr<'a>; 2]) {
        if let (ExprKind::Vector(targets), ExprKind::Vector(values)) = (&target.kind, &value.bare().kind)
            && targets.len() == values.len()
            && values.iter().all(|value| value.second.is_none())
        {
            let known: Vec<_> = values.iter().map(|value| self.expression(&value.first)).collect();
            return targets.iter().zip(known).for_each(|(target, known)| self.store_known(&target.first, known));
        } else if let ExprKind::Vector(_) = target.kind {
            self.used(value);
            return self.store_known(target, Known::ANY);
        }
        let Target { current, wanted } = self.target(target);
        let subject = self.subject(wanted.and_then(|wanted| wanted.1));
        let stored = match (op, wanted) {
            (None, Some((wanted, _))) => self.expect(value, wanted, &|| subject.clone()),
            (None, None) => self.expression(value),
            (Some(op), _) => {
                if let Some(shape) = current.shape {
                    self.require(current, shape.into(), target, &|| format!("{subject}, to be an operand,"));
                }
                self.assure(target, current);
                let combined = combine(op, current, self.operand(op, value));
                self.types.combined.insert(node(value), combined);
                wanted.into_iter().for_each(|(wanted, _)| self.require(combined, wanted, target, &|| subject.clone()));
                combined
            }
        };
        if op.is_none() && self.named(target).is_none() {
            self.record(value, stored);
        }
        self.after_store(target, stored, wanted.map(|wanted| wanted.0));
    }

    /// Stores a value in a target, or its elements in a list of targets.
    pub(super) fn store_known(&mut self, target: &'a Expr<'a>, value: Known<'a>) {
        match target.kind {
            ExprKind::Wildcard | ExprKind::Rest(None) => {}
            ExprKind::Rest(Some(rest)) => self.store_known(rest, Known::ANY),
            ExprKind::Vector(targets) => targets.iter().for_each(|target| self.store_known(&target.first, Known::ANY)),
            _ => {
                let wanted = self.target(target).wanted;
                if let Some((wanted, decl)) = wanted {
                    let subject = self.subject(decl);
                    self.require(value, wanted, target, &|| subject.clone());
                }
                self.after_store(target, value, wanted.map(|wanted| wanted.0));
            }
        }
    }

    /// `name = value` in a declaration.
    pub(super) fn initialize(&mut self, name: &'a Expr<'a>, value: &'a Expr<'a>) {
        let decl = DeclId(name.mark.get());
        let (wanted, subject) = (self.model[decl].annotation.copied(), self.subject(Some(decl)));
        let stored = match wanted {
            Some(wanted) => self.expect(value, wanted, &|| subject.clone()),
            None => self.expression(value),
        };
        self.after_store(name, stored, wanted);
    }

    fn after_store(&mut self, target: &Expr, value: Known<'a>, wanted: Option<Type>) {
        let may_hold_nil = match (wanted, self.named(target)) {
            (Some(wanted), _) => wanted.is_optional,
            (None, Some(decl)) => self.infer(decl, value.held()).nil == Nil::Untested,
            (None, None) => false,
        };
        self.note_store(target, value, may_hold_nil);
    }

    /// Takes in one of the values of a variable without an annotation, and gives what holds of them all.
    pub(super) fn infer(&mut self, id: DeclId, value: Known<'a>) -> Known<'a> {
        let decl = &self.model[id];
        let is_open = self.model[decl.scope].is_visible
            || self.copied.contains(&id)
            || decl.scope == ScopeId::TOP && (self.model.is_reflective || self.workspace.options.interactive);
        let earlier = self.types.inferred.get(&id).copied();
        let known = match earlier {
            _ if !matches!(decl.kind, DeclKind::Variable) || is_open && !decl.is_val => Known::ANY,
            _ if decl.is_assigned && self.distrusts_assignments => Known::ANY,
            Some(earlier) if decl.is_assigned || !decl.is_initialized => earlier.either(value),
            _ => value,
        };
        // Even a `val` can be assigned as a member.
        let known = if is_open && known.shape.is_some() {
            known.unsure()
        } else if is_open {
            Known::ANY
        } else {
            known
        };
        self.has_changed |= decl.is_assigned && earlier.is_some_and(|earlier| earlier != known);
        self.types.inferred.insert(id, known);
        known
    }

    /// Walks a pattern that is matched against `value`.
    pub(super) fn pattern(&mut self, pattern: &'a Expr<'a>, value: Known<'a>) {
        match pattern.kind {
            ExprKind::Name(_) => self.store_known(pattern, value),
            ExprKind::Rest(Some(name)) => self.pattern(name, Known::ANY),
            ExprKind::Vector(elements) | ExprKind::Table(elements) => {
                for Element { first, second } in *elements {
                    let is_key = matches!(pattern.kind, ExprKind::Table(_)) && !matches!(first.kind, ExprKind::Rest(_));
                    if is_key || second.is_some() {
                        self.expression(first);
                    }
                    second
                        .as_ref()
                        .or((!is_key).then_some(first))
                        .into_iter()
                        .for_each(|part| self.pattern(part, Known::ANY));
                }
            }
            ExprKind::Call(call) => {
                self.expression(&call.callee);
                call.arguments.iter().for_each(|argument| self.pattern(argument, Known::ANY));
            }
            _ => _ = self.expression(pattern),
        }
    }

    /// The key and the element that `for … of` gives.
    pub(super) fn iterated(&mut self, source: &'a Expr<'a>) -> [Known<'a>; 2] {
        let known = self.used_as(source, "a vector, a table, a file or an object", |shape| {
            matches!(shape, Shape::Str | Shape::Vec(_) | Shape::Tab(_) | Shape::Instance(_))
        });
        self.record(source, known);
        let key = match known.shape {
            Some(Shape::Str | Shape::Vec(_)) => Known { is_sure: known.is_sure, ..Known::of(Shape::Int) },
            shape => shape.and_then(Shape::key).map_or(Known::ANY, Known::stated),
        };
        [key, element_of(known)]
    }
}
