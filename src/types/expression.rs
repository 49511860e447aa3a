//! The types of expressions.

use super::known::{Known, Nil};
use super::{Checker, member_of, node};
use crate::resolve::{Base, DeclId, DeclKind, FuncId, Shape, with_suggestion};
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, FunctionKind, UnaryOp};
use crate::syntax::{Pos, Problem, Symbol, member_hint};

impl<'a> Checker<'_, 'a> {
    pub(super) fn expression(&mut self, expr: &'a Expr<'a>) -> Known<'a> {
        let known = match expr.kind {
            ExprKind::Nil => Known::NIL,
            ExprKind::Int(_) => Known::of(Shape::Int),
            ExprKind::Long(_) => Known::of(Shape::Long),
            ExprKind::Float(_) => Known::of(Shape::Float),
            ExprKind::Char(_) => Known::of(Shape::Char),
            ExprKind::String(_) => Known::of(Shape::Str),
            ExprKind::Type(_) | ExprKind::This | ExprKind::Wildcard | ExprKind::Rest(_) => Known::ANY,
            ExprKind::Name(_) => self.value_of(DeclId(expr.mark.get())),
            ExprKind::Member(name, object) => self.member(expr, object, name).map_or(Known::ANY, |(decl, is_sure)| {
                let known = self.value_of(decl);
                if is_sure || known.shape.is_none() { known } else { known.unsure() }
            }),
            ExprKind::Paren(inner) => self.expression(inner),
            ExprKind::Interpolation(pieces) => {
                pieces.iter().for_each(|piece| _ = self.number(&piece.value));
                Known::of(Shape::Str)
            }
            ExprKind::Unary(UnaryOp::Not, _) | ExprKind::And(_) | ExprKind::Or(_) => {
                let otherwise = self.condition(expr);
                self.here.facts.join(otherwise);
                if let ExprKind::Unary(..) = expr.kind { Known::NOTHING } else { Known::of(Shape::Int) }
            }
            ExprKind::Unary(op, operand) => self.unary(op, operand),
            ExprKind::Fold(_, operand) => {
                self.expression(operand);
                Known::ANY
            }
            ExprKind::Binary(op, [left, right]) => {
                let left = self.operand(op, left);
                combine(op, left, if op == BinaryOp::In { self.used(right) } else { self.operand(op, right) })
            }
            ExprKind::Conditional(operands) => self.conditional(operands, Self::expression),
            ExprKind::Format([value, format]) => {
                self.used(value);
                self.expression(format);
                Known::NOTHING
            }
            ExprKind::Vector(elements) | ExprKind::Table(elements) => {
                let parts = elements.iter().flat_map(|element| std::iter::once(&element.first).chain(&element.second));
                parts.for_each(|part| _ = self.expression(part));
                Known::of(if let ExprKind::Table(_) = expr.kind { Shape::Tab(None) } else { Shape::Vec(None) })
            }
            ExprKind::Index([container, key]) => self.element(container, key),
            ExprKind::Slice(slice) => {
                self.container(&slice.vector);
                [&slice.start, &slice.bound, &slice.step].into_iter().flatten().for_each(|part| _ = self.number(part));
                Known::NOTHING
            }
            ExprKind::Call(call) => self.call(call, expr.pos),
            ExprKind::Function(function) => {
                self.function(FuncId(expr.mark.get()), function);
                Known::of(Shape::Fun)
            }
            ExprKind::Try(operator) => {
                let thrown = self.guarded(|checker| checker.statement(&operator.statement));
                self.here.facts.join(thrown);
                operator.classes.iter().for_each(|class| _ = self.expression(class));
                Known::of(Shape::Int)
            }
        };
        if let ExprKind::Name(_) | ExprKind::Member(..) | ExprKind::Call(_) = expr.kind {
            self.assure(expr, known);
        }
        self.narrowed(expr, known)
    }

    pub(super) fn assure(&mut self, expr: &Expr, known: Known<'a>) {
        if let Known {
            shape: Some(shape @ (Shape::Int | Shape::Float | Shape::Char)),
            nil: Nil::Never,
            is_sure: true,
            is_stated: true,
            ..
        } = known
        {
            self.findings.assured.push((node(expr), shape));
        }
    }

    fn value_of(&mut self, decl: DeclId) -> Known<'a> {
        match self.model[decl].kind {
            // Its tag is not an int's.
            _ if self.model.truth(decl).is_some() => Known::of(Shape::Int).unsure(),
            DeclKind::Variable => self.types.of_variable(self.model, decl),
            DeclKind::Function(_) | DeclKind::LibraryClass(_) => {
                self.findings.doubted.insert(decl);
                Known::of(Shape::Fun)
            }
            _ => Known::ANY,
        }
    }

    /// An operand that cannot be nil.
    pub(super) fn used(&mut self, expr: &'a Expr<'a>) -> Known<'a> {
        let known = self.expression(expr);
        if let (Nil::Untested, Some(ty)) = (known.nil, known.as_type()) {
            let subject = match expr.bare().kind {
                ExprKind::Name(name) | ExprKind::Member(name, _) => format!("`{}`", self.text(name)),
                _ => "this".to_owned(),
            };
            let problem =
                Problem::new(expr.bare().pos, format!("{subject} is `{}`, and so may be nil", self.spell(ty)));
            self.problems.push(problem.hint("test it with `!= nil` first"));
            // Once is enough.
            self.here.facts.learn(self.path(expr));
        }
        known
    }

    /// Like [`Self::used`], and reports a stated type that `is_fit` refuses.
    pub(super) fn used_as(&mut self, expr: &'a Expr<'a>, what: &str, is_fit: fn(Shape) -> bool) -> Known<'a> {
        let known = self.used(expr);
        if let Some(shape) = known.shape.filter(|&shape| known.is_stated && !is_fit(shape)) {
            self.problems
                .push(Problem::new(expr.bare().pos, format!("expected {what}, found `{}`", self.spell(shape.into()))));
        }
        known
    }

    /// An operand that is converted to a number or a string.
    pub(super) fn number(&mut self, expr: &'a Expr<'a>) -> Known<'a> {
        self.used_as(expr, "a number or a string", |shape| {
            !matches!(shape, Shape::Tab(_) | Shape::Fun | Shape::Hide | Shape::Instance(_))
        })
    }

    pub(super) fn container(&mut self, expr: &'a Expr<'a>) -> Known<'a> {
        let known = self
            .used_as(expr, "a vector or a table", |shape| matches!(shape, Shape::Str | Shape::Vec(_) | Shape::Tab(_)));
        self.record(expr, known);
        known
    }

    pub(super) fn element(&mut self, container: &'a Expr<'a>, key: &'a Expr<'a>) -> Known<'a> {
        let container = self.container(container);
        match container.shape.map(|shape| (shape, shape.key())) {
            Some((_, Some(wanted))) => self.expect(key, wanted, &|| "a key of this table".to_owned()),
            Some((Shape::Str | Shape::Vec(_), _)) => self.number(key),
            _ => self.expression(key),
        };
        element_of(container)
    }

    pub(super) fn operand(&mut self, op: BinaryOp, expr: &'a Expr<'a>) -> Known<'a> {
        use BinaryOp::*;
        match op {
            Equal | NotEqual | Identical | NotIdentical | In => self.expression(expr),
            _ => self.number(expr),
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: &'a Expr<'a>) -> Known<'a> {
        use UnaryOp::*;
        let known = match op {
            TypeOf | Final | New => self.expression(operand),
            Length | ToVec | ToTab => self.used_as(operand, "a vector or a table", |shape| {
                !matches!(shape, Shape::Fun | Shape::Hide | Shape::Instance(_))
            }),
            _ => self.number(operand),
        };
        let shape = match op {
            _ if known.may_be_slice() => return Known::NOTHING,
            Final | New => return known.held(),
            TypeOf => return Known::ANY,
            Plus | Minus => return combine(BinaryOp::Add, known, Known::of(Shape::Int)),
            Complement => return combine(BinaryOp::BitXor, known, Known::of(Shape::Int)),
            // A function may have returned a slice as this vector.
            ToChar | ToInt | ToLong | ToFloat if matches!(known.shape, Some(Shape::Vec(_))) => return Known::NOTHING,
            Not | Length | ToInt => Shape::Int,
            ToChar => Shape::Char,
            ToLong => Shape::Long,
            ToFloat => Shape::Float,
            ToVec => Shape::Vec(None),
            ToTab => Shape::Tab(None),
        };
        Known::of(shape)
    }

    pub(super) fn conditional(
        &mut self,
        [condition, then, otherwise]: &'a [Expr<'a>; 3],
        mut branch: impl FnMut(&mut Self, &'a Expr<'a>) -> Known<'a>,
    ) -> Known<'a> {
        let if_false = self.condition(condition);
        let first = branch(self, then);
        let after_first = std::mem::replace(&mut self.here.facts, if_false);
        let second = branch(self, otherwise);
        self.here.facts.join(after_first);
        first.either(second)
    }

    /// The declaration that `object.name` stands for, and whether that is sure.
    pub(super) fn member(&mut self, expr: &Expr, object: &'a Expr<'a>, name: Symbol) -> Option<(DeclId, bool)> {
        if let Some(decl) = self.named(expr) {
            return Some((decl, true));
        }
        let known = self.used(object);
        self.record(object, known);
        let text = self.text(name);
        let class = match known.shape? {
            Shape::Instance(class) => class,
            shape if known.is_stated => {
                let mut problem =
                    Problem::new(expr.pos, format!("`{}` has no member `{text}`", self.spell(shape.into())));
                if let Some(hint) = member_hint(text) {
                    problem = problem.hint(hint);
                } else if let Shape::Tab(_) = shape {
                    problem = problem.hint(format!("an entry of a table is written `t[\"{text}\"]`"));
                }
                self.problems.push(problem);
                return None;
            }
            _ => return None,
        };
        if let Base::Func(func) = class
            && let Some(decl) = member_of(self.model, self.model[func].body?, name)
        {
            // A class that uses this one gives only its annotations to what replaces its members.
            let is_lasting = self.model[decl].annotation.is_some() || self.model[decl].func().is_some();
            return is_lasting.then_some((decl, known.is_sure));
        }
        self.check_absent_member(known, class, name, expr.pos);
        None
    }

    /// Reports a member that neither the class nor any that uses it has.
    fn check_absent_member(&mut self, object: Known, class: Base, name: Symbol, pos: Pos) {
        let (model, text) = (self.model, self.text(name));
        let own = if let Base::Func(func) = class { Some(func) } else { None };
        let is_typed = |func: FuncId| {
            let decls = model[func].body.iter().flat_map(|&body| &model[body].decls);
            decls.into_iter().any(|&decl| model[decl].annotation.is_some())
        };
        let is_concerned = object.is_stated || own.is_some_and(is_typed) || self.is_annotated(self.here.func);
        let has_it = |func: FuncId| {
            let around = model[func].body.into_iter().flat_map(|body| model.enclosing(body));
            let mut objects = around.filter(|&scope| model[model[scope].func].kind == FunctionKind::Class);
            objects.any(|scope| member_of(model, scope, name).is_some())
        };
        let others = if object.is_exact { &[] } else { self.types.subclasses(class) };
        if !is_concerned || own.iter().chain(others).any(|&func| has_it(func)) || own.is_none() && text == "msg" {
            return;
        }
        let problem =
            Problem::new(pos, format!("`{}` has no member `{text}`", self.spell(Shape::Instance(class).into())));
        let members = own.and_then(|func| model[func].body).into_iter().flat_map(|body| &model[body].decls);
        self.problems.push(with_suggestion(problem, text, members.map(|&decl| self.text(model[decl].name))));
    }
}

/// What reading an element gives. That of a `str` is not checked, so it is not sure.
pub(super) fn element_of(container: Known) -> Known {
    match container.shape {
        Some(Shape::Str) => Known { is_stated: container.is_stated, ..Known::of(Shape::Char).unsure() },
        shape => shape.and_then(Shape::element).map_or(Known::ANY, Known::stated),
    }
}

/// The result of a binary operator.
pub(super) fn combine<'a>(op: BinaryOp, left: Known<'a>, right: Known<'a>) -> Known<'a> {
    use BinaryOp::*;
    use Shape::{Char, Float, Int, Long, Str};
    let shapes = [left.shape, right.shape];
    let has = |wanted: Shape| shapes.contains(&Some(wanted));
    let are_numbers = shapes.iter().all(|shape| matches!(shape, Some(Int | Char | Long | Float)));
    let are_texts = shapes.iter().all(|shape| matches!(shape, Some(Int | Char | Long | Float | Str)));
    let (shape, needs_sure_operands) = match op {
        _ if left.may_be_slice() || right.may_be_slice() => return Known::NOTHING,
        Equal | NotEqual | Identical | NotIdentical | In => (Int, false),
        Concat if are_texts => (Str, true),
        Concat => (Shape::Vec(None), false),
        // A function may have returned a slice as this vector.
        _ if shapes.iter().any(|shape| matches!(shape, Some(Shape::Vec(_)))) => return Known::NOTHING,
        Less | Greater | LessEqual | GreaterEqual | ShiftLeft | ShiftRight | ShiftRightLogical | BitAnd | BitOr
        | BitXor => {
            if has(Long) {
                return Known::ANY;
            } else {
                (Int, true)
            }
        }
        _ if has(Float) => (Float, true),
        _ if !are_numbers => return Known::ANY,
        _ => (if has(Long) { Long } else { Int }, true),
    };
    let is_sure = !needs_sure_operands || left.is_sure && right.is_sure;
    Known { is_sure, is_stated: left.is_stated || right.is_stated, ..Known::of(shape) }
}
