//! Expressions and assignment targets.

use super::kind::{self, Kind, Need};
use super::{DeclId, DeclKind, MAX_EXPRESSION_DEPTH, Resolver, with_suggestion};
use crate::prelude::LibraryKind;
use crate::syntax::ast::{BinaryOp, Call, Element, Expr, ExprKind, FunctionKind, Slice, TryOperator, UnaryOp};
use crate::syntax::{Pos, Problem, Symbol};

impl<'a> Resolver<'a> {
    #[inline]
    pub(super) fn expect(&mut self, expr: &'a Expr<'a>, need: Need) -> Kind {
        let kind = self.expression(expr);
        self.check_kind(kind, need, expr.pos);
        kind
    }

    #[inline]
    pub(super) fn expression(&mut self, expr: &'a Expr<'a>) -> Kind {
        match expr.kind {
            ExprKind::Int(_) => Kind::Number,
            ExprKind::Name(name) => {
                let decl = self.name(expr, name);
                self.value_of(decl)
            }
            _ => self.deeper(expr.pos, Kind::Unknown, |resolver| resolver.compound(expr)),
        }
    }

    #[inline]
    fn deeper<T>(&mut self, pos: Pos, fallback: T, walk: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_EXPRESSION_DEPTH {
            self.report_depth(pos);
            return fallback;
        }
        self.depth += 1;
        let result = walk(self);
        self.depth -= 1;
        result
    }

    #[cold]
    fn report_depth(&mut self, pos: Pos) {
        let message = format!("the expression has more than {MAX_EXPRESSION_DEPTH} operators in a row");
        self.is_too_deep = true;
        if self.problems.last().is_none_or(|last| last.message != message) {
            self.error(pos, message);
        }
    }

    fn compound(&mut self, expr: &'a Expr<'a>) -> Kind {
        match expr.kind {
            ExprKind::Nil => Kind::Unknown,
            ExprKind::Int(_) | ExprKind::Long(_) | ExprKind::Float(_) | ExprKind::Char(_) => Kind::Number,
            ExprKind::String(_) => Kind::Vector,
            ExprKind::Interpolation(pieces) => {
                pieces.iter().for_each(|piece| _ = self.expect(&piece.value, kind::INTERPOLATED));
                Kind::Vector
            }
            ExprKind::Type(_) => Kind::Type,
            ExprKind::Name(_) | ExprKind::Member(..) => {
                let decl = self.designator(expr);
                self.value_of(decl)
            }
            ExprKind::This => self.this(expr.pos),
            ExprKind::Wildcard => self.misplaced(expr.pos, "`_` can stand only in a pattern"),
            ExprKind::Rest(_) => self.misplaced(expr.pos, "`...` can stand only at the end of a list in a pattern"),
            ExprKind::Paren(inner) => self.expression(inner),
            ExprKind::Unary(op, operand) => self.unary(op, operand),
            ExprKind::Fold(op, operand) => {
                self.expect(operand, kind::FOLDED);
                if op == BinaryOp::Concat { Kind::Vector } else { Kind::Number }
            }
            ExprKind::Binary(op, operands) => self.binary(op, operands),
            ExprKind::And([left, right]) | ExprKind::Or([left, right]) => {
                self.expect(left, kind::SINGLE_NUMBER);
                self.expect(right, kind::SINGLE_NUMBER);
                Kind::Number
            }
            ExprKind::Conditional([condition, then, otherwise]) => {
                self.expect(condition, kind::SINGLE_NUMBER);
                self.expression(then).either(self.expression(otherwise))
            }
            ExprKind::Format([value, format]) => Kind::spread(
                self.expect(value, kind::CONTAINER_OR_TEXT),
                self.expect(format, kind::FORMAT),
                Kind::Vector,
            ),
            ExprKind::Vector(elements) => self.elements(elements, Kind::Vector),
            ExprKind::Table(elements) => self.elements(elements, Kind::Table),
            ExprKind::Index([container, key]) => {
                self.refuse_slice(container, expr.pos, "indexed");
                self.expect(container, kind::INDEXED);
                self.expression(key);
                Kind::Unknown
            }
            ExprKind::Slice(slice) => self.slice(slice),
            ExprKind::Call(call) => self.call(call, expr.pos),
            ExprKind::Function(function) => {
                self.model[self.here.scope].has_escaping_literal = true;
                self.anonymous(expr, function)
            }
            ExprKind::Try(operator) => self.try_operator(operator),
        }
    }

    #[cold]
    fn misplaced(&mut self, pos: Pos, message: &str) -> Kind {
        self.error(pos, message);
        Kind::Unknown
    }

    fn refuse_slice(&mut self, operand: &Expr, pos: Pos, action: &str) {
        if let ExprKind::Slice(_) = operand.kind {
            let problem = Problem::new(pos, format!("a slice cannot be {action}"));
            self.problems.push(problem.hint("parentheses around it make it a vector"));
        }
    }

    #[inline]
    fn name(&mut self, expr: &Expr, name: Symbol) -> Option<DeclId> {
        let decl = self.look_up(name, expr.pos)?;
        expr.mark.set(decl.0);
        self.touch(decl);
        Some(decl)
    }

    /// Resolves any expression. If it names a declaration, returns that and leaves it to the caller to say how it
    /// is used.
    fn designator(&mut self, expr: &'a Expr<'a>) -> Option<DeclId> {
        match expr.kind {
            ExprKind::Name(name) => self.name(expr, name),
            ExprKind::Member(name, object) => {
                self.deeper(expr.pos, None, |resolver| resolver.member(expr, object, name))
            }
            _ => {
                self.expression(expr);
                None
            }
        }
    }

    fn member(&mut self, expr: &Expr, object: &'a Expr<'a>, name: Symbol) -> Option<DeclId> {
        self.refuse_slice(object, expr.pos, "asked for a member");
        let known_problems = self.problems.len();
        let holder = self.designator(object);
        let Some(holder) = holder.filter(|&holder| self.has_static_members(holder)) else {
            if holder.is_some_and(|holder| !matches!(self.model[holder].kind, DeclKind::Variable)) {
                self.value_of(holder);
            }
            if self.problems.len() == known_problems {
                self.member_uses.push((name, expr.pos));
            }
            self.note_member_look_up();
            return None;
        };
        let member = self.static_member(holder, name, expr.pos)?;
        // In Dino 0.97, access rules do not apply to a member of an `obj` that is found at compile time.
        if !self.model[member].is_public && self.model.is_module(holder) {
            self.report_private(holder, member, expr.pos);
        } else if !self.model[member].is_public {
            self.trust_current_function(self.model[member].scope);
        }
        expr.mark.set(member.0);
        self.touch(member);
        Some(member)
    }

    pub(super) fn note_member_look_up(&mut self) {
        let mut next = Some(self.here.scope);
        while let Some(scope) = next.filter(|&scope| !self.model[scope].looks_up_members) {
            self.model[scope].looks_up_members = true;
            next = self.model[scope].parent;
        }
    }

    pub(super) fn trust_current_function(&mut self, scope: super::ScopeId) {
        let friends = &mut self.model[scope].friends;
        if friends.last() != Some(&self.here.func) {
            friends.push(self.here.func);
        }
    }

    pub(super) fn has_static_members(&self, holder: DeclId) -> bool {
        matches!(self.model[holder].kind, DeclKind::Object(_) | DeclKind::Space(_))
    }

    /// A member of an `obj` or a space. Reports its absence.
    pub(super) fn static_member(&mut self, holder: DeclId, name: Symbol, pos: Pos) -> Option<DeclId> {
        let found = match self.model[holder].kind {
            DeclKind::Space(space) => self.space_member(space, name),
            DeclKind::Object(class) => self.members.get(&(self.model[class].body?, name)).copied(),
            _ => None,
        };
        if found.is_none() {
            let name = self.text(name);
            let problem = Problem::new(pos, format!("`{}` has no member `{name}`", self.text(self.model[holder].name)));
            self.problems.push(with_suggestion(problem, name, self.public_names(holder).into_iter()));
        }
        found
    }

    pub(super) fn public_names(&self, holder: DeclId) -> Vec<&'a str> {
        match self.model[holder].kind {
            DeclKind::Space(space) => self.space_names(space).collect(),
            DeclKind::Object(class) => {
                let decls = self.model[class].body.iter().flat_map(|&body| &self.model[body].decls);
                let public = decls.map(|&decl| &self.model[decl]).filter(|decl| decl.is_public && !decl.is_hidden);
                public.map(|decl| self.text(decl.name)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Notes that a declaration is used as a value.
    #[inline]
    fn value_of(&mut self, decl: Option<DeclId>) -> Kind {
        let Some(decl) = decl else { return Kind::Unknown };
        match self.model[decl].kind {
            DeclKind::Space(space) => self.keep_whole_space(space),
            _ => self.model[decl].escapes = true,
        }
        self.kind_of(decl)
    }

    fn kind_of(&self, decl: DeclId) -> Kind {
        match self.model[decl].kind {
            DeclKind::Function(func) if self.model[func].kind == FunctionKind::Class => Kind::Class,
            DeclKind::LibraryClass(_) => Kind::Class,
            DeclKind::Function(_) => Kind::Function,
            DeclKind::Builtin(builtin) if matches!(builtin.kind, LibraryKind::Function(_)) => Kind::Function,
            _ => Kind::Unknown,
        }
    }

    fn this(&mut self, pos: Pos) -> Kind {
        if self.is_in_top_level_code() {
            return self.misplaced(pos, "`this` can stand only in a function or a class");
        }
        self.model[self.here.scope].has_this = true;
        Kind::Unknown
    }

    fn unary(&mut self, op: UnaryOp, operand: &'a Expr<'a>) -> Kind {
        use UnaryOp::*;
        let kind = self.expression(operand);
        let (need, result) = match op {
            Plus | Minus | Not | Complement | ToChar | ToInt | ToLong | ToFloat => {
                (Some(kind::ARITHMETIC), Kind::Number)
            }
            Length => (Some(kind::CONTAINER_OR_TEXT), Kind::Number),
            ToVec => (Some(kind::CONTAINER_OR_TEXT), Kind::Vector),
            ToTab => (Some(kind::CONTAINER_OR_TEXT), Kind::Table),
            TypeOf => (None, Kind::Type),
            Final | New => (None, Kind::Unknown),
        };
        if let Some(need) = need {
            self.check_kind(kind, need, operand.pos);
        }
        Kind::spread(kind, kind, result)
    }

    #[inline]
    fn binary(&mut self, op: BinaryOp, [left, right]: &'a [Expr<'a>; 2]) -> Kind {
        use BinaryOp::*;
        let (left, right) = match op {
            Equal | NotEqual | Identical | NotIdentical => (self.expression(left), self.expression(right)),
            In => (self.expression(left), self.expect(right, kind::SEARCHED)),
            Concat => return Kind::spread(self.expect(left, kind::TEXT), self.expect(right, kind::TEXT), Kind::Vector),
            _ => (self.expect(left, kind::ARITHMETIC), self.expect(right, kind::ARITHMETIC)),
        };
        Kind::spread(left, right, Kind::Number)
    }

    fn elements(&mut self, elements: &'a [Element<'a>], container: Kind) -> Kind {
        for Element { first, second } in elements {
            let kind = self.expression(first);
            if let Some(second) = second {
                if container == Kind::Vector {
                    self.check_kind(kind, kind::SINGLE_NUMBER, first.pos);
                }
                self.expression(second);
            }
        }
        container
    }

    fn slice(&mut self, slice: &'a Slice<'a>) -> Kind {
        self.expect(&slice.vector, kind::SLICED);
        for part in [&slice.start, &slice.bound, &slice.step].into_iter().flatten() {
            self.expect(part, kind::SINGLE_NUMBER);
        }
        Kind::Slice
    }

    /// Resolves something that is called or matched against, which does not let it escape.
    pub(super) fn applied(&mut self, expr: &'a Expr<'a>) -> (Option<DeclId>, Kind) {
        if !matches!(expr.kind, ExprKind::Name(_) | ExprKind::Member(..)) {
            return (None, self.expression(expr));
        }
        let decl = self.designator(expr);
        match decl.filter(|&decl| self.model[decl].func().is_some()) {
            Some(function) => (decl, self.kind_of(function)),
            None => (decl, self.value_of(decl)),
        }
    }

    fn call(&mut self, call: &'a Call<'a>, pos: Pos) -> Kind {
        if self.here.control.in_wait_condition {
            self.error(pos, "the condition of `wait` cannot call anything");
        }
        let (callee, kind) = self.applied(&call.callee);
        self.check_kind(kind, kind::CALLED, call.callee.pos);
        let only_calls_back = callee.is_some_and(|callee| {
            let scope = self.model[callee].scope;
            self.model.library_scopes.iter().any(|library| library.1 == scope)
        });
        for argument in call.arguments {
            match argument.kind {
                ExprKind::Function(function) if only_calls_back => self.anonymous(argument, function),
                _ if only_calls_back => self.applied(argument).1,
                _ => self.expression(argument),
            };
        }
        Kind::Unknown
    }

    fn try_operator(&mut self, operator: &'a TryOperator<'a>) -> Kind {
        let outside = self.here.control;
        (self.here.control.can_break, self.here.control.in_try_operator) = (false, true);
        self.dependent_statement(&operator.statement);
        self.here.control = outside;
        self.exception_classes(operator.classes);
        Kind::Unknown
    }

    pub(super) fn exception_classes(&mut self, classes: &'a [Expr<'a>]) {
        self.here.control.in_catch_list = true;
        for class in classes {
            let (_, kind) = self.applied(class);
            self.check_kind(kind, kind::CAUGHT, class.pos);
        }
        self.here.control.in_catch_list = false;
    }

    /// The left side of a plain assignment, which may be a list of targets.
    #[inline]
    pub(super) fn targets(&mut self, target: &'a Expr<'a>) {
        let ExprKind::Vector(elements) = target.kind else { return self.target(target, false) };
        for (index, Element { first, second }) in elements.iter().enumerate() {
            match first.kind {
                _ if second.is_some() => self.error(first.pos, "a target of an assignment takes no count"),
                ExprKind::Rest(_) if index + 1 < elements.len() => {
                    self.error(first.pos, "`...` must come last in its list")
                }
                ExprKind::Wildcard | ExprKind::Rest(None) => {}
                ExprKind::Rest(Some(rest)) => self.target(rest, false),
                _ => self.targets(first),
            }
        }
    }

    /// The left side of an assignment, or with `is_loop_key` the key of a `for`, which may be a `val`.
    #[inline]
    pub(super) fn target(&mut self, target: &'a Expr<'a>, is_loop_key: bool) {
        let decl = match target.kind {
            ExprKind::Name(name) => self.name(target, name),
            ExprKind::Member(..) => self.designator(target),
            ExprKind::Slice(_) if is_loop_key => return self.error(target.pos, "a slice cannot be the key of a `for`"),
            ExprKind::Index(_) | ExprKind::Slice(_) => self.designator(target),
            _ => return self.error(target.pos, "only a variable, an element, a member or a slice can be assigned"),
        };
        let Some(id) = decl else { return };
        let in_module = self.model[self.model[self.model[id].scope].func].is_module;
        let decl = &mut self.model[id];
        decl.is_assigned = true;
        // Dino 0.97 checks `val` only where the variable is named directly.
        let is_checked = decl.is_val && !is_loop_key && (in_module || matches!(target.kind, ExprKind::Name(_)));
        if is_checked || !matches!(decl.kind, DeclKind::Variable) {
            self.check_assignable(id, target);
        }
    }

    #[cold]
    fn check_assignable(&mut self, decl: DeclId, target: &Expr) {
        let what = match self.model[decl].kind {
            DeclKind::ExternVariable(item) if matches!(item.kind, crate::syntax::externs::ExternKind::Variable) => {
                return;
            }
            DeclKind::ExternVariable(_) => "an `extern val`",
            DeclKind::Builtin(builtin) => match builtin.kind {
                LibraryKind::Variable { assignable: true } => return,
                LibraryKind::Variable { assignable: false } => "a constant",
                LibraryKind::Function(_) => "a function",
            },
            DeclKind::Variable => "a `val`",
            DeclKind::Object(_) if self.model.is_module(decl) => "a module",
            DeclKind::Object(_) => "an `obj`",
            DeclKind::Space(_) => "a space",
            _ if self.kind_of(decl) == Kind::Class => "a class",
            _ => "a function",
        };
        let message = format!("cannot assign to `{}`, which is {what}", self.text(self.model[decl].name));
        self.problems.push(self.with_origin(Problem::new(target.pos, message), decl, "it"));
    }
}
