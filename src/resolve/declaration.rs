//! Variables, functions, objects and `expose`.

use super::kind::Kind;
use super::pattern::Binder;
use super::{Decl, DeclId, DeclKind, Definition, Func, FuncId, Resolver, ScopeId, ScopeKind, Shape, Type};
use crate::syntax::ast::{Expose, Expr, ExprKind, Function, FunctionKind, Hint, Ident, UnaryOp, Variables};
use crate::syntax::{Pos, Problem};

/// Whether it is a number or a character, written out.
fn is_scalar_literal(expr: &Expr) -> bool {
    match expr.kind {
        ExprKind::Unary(UnaryOp::Minus, operand) => matches!(operand.kind, ExprKind::Int(_) | ExprKind::Float(_)),
        _ => matches!(expr.kind, ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Char(_)),
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn variables(&mut self, variables: &'a Variables<'a>) {
        for item in variables.items {
            if let Some(value) = &item.value {
                self.expression(value);
            }
            let stated = self.stated_type(item.annotation);
            let binder = Binder {
                access: variables.access,
                is_val: variables.is_val,
                is_optional: item.value.is_none(),
                ..Binder::default()
            };
            if !self.pattern(&item.pattern, binder) {
                self.error(item.pos, "the pattern declares no variable");
            } else if let ExprKind::Name(_) = item.pattern.kind {
                // A function that is declared ahead could read the variable before this line runs.
                let is_first_read_later = self.here.open_forwards + self.here.named_early == 0;
                let is_truth = |value: &Expr| {
                    matches!(value.kind, ExprKind::Name(_)) && self.model.truth(DeclId(value.mark.get())).is_some()
                };
                let literal = item.value.as_ref().filter(|value| is_scalar_literal(value) || is_truth(value));
                self.annotate(DeclId(item.pattern.mark.get()), stated, item.pattern.pos);
                let decl = &mut self.model[DeclId(item.pattern.mark.get())];
                let needs_no_check = |ty: &Type| {
                    let kind =
                        literal.map(|it| if let ExprKind::Unary(_, inner) = it.kind { &inner.kind } else { &it.kind });
                    matches!(
                        (ty.shape, kind),
                        (Shape::Int, Some(ExprKind::Int(_)))
                            | (Shape::Float, Some(ExprKind::Float(_)))
                            | (Shape::Char, Some(ExprKind::Char(_)))
                    )
                };
                let is_sure = decl.is_initialized && is_first_read_later && decl.annotation.is_none_or(needs_no_check);
                decl.literal = literal.filter(|_| is_sure);
            } else if item.value.is_none() {
                self.error(item.pos, "a pattern needs `=` and a value");
            }
        }
    }

    pub(super) fn new_func(
        &mut self,
        definition: Definition<'a>,
        kind: FunctionKind,
        name: Option<&Ident>,
        pos: Pos,
    ) -> FuncId {
        let in_library = self.workspace.sources.file_at(pos).is_embedded();
        self.model.has_fibers |= kind == FunctionKind::Fiber;
        let func = Func::new(definition, kind, name.map(|name| name.name), self.here.scope);
        self.model.add_func(Func { in_library, ..func })
    }

    pub(super) fn source_func(&mut self, function: &'a Function<'a>) -> FuncId {
        self.new_func(Definition::Source(function), function.kind, function.name.as_ref(), function.pos)
    }

    pub(super) fn anonymous(&mut self, expr: &Expr, function: &'a Function<'a>) -> Kind {
        let func = self.source_func(function);
        expr.mark.set(func.0);
        self.define(func, function);
        if function.kind == FunctionKind::Class { Kind::Class } else { Kind::Function }
    }

    pub(super) fn function(&mut self, function: &'a Function<'a>) {
        let Some(name) = &function.name else { return };
        if name.mark.get() != DeclId::NONE.0 {
            return self.define_named_early(DeclId(name.mark.get()), function);
        }
        let earlier = self.declared_here(name.name);
        let forward = earlier.filter(|&decl| decl >= self.first_decl && self.model[decl].inlaid_by.is_none());
        let forward = forward.and_then(|decl| Some((decl, self.model[decl].func()?)));
        let func = match forward.filter(|&(_, func)| self.model[func].is_abstract()) {
            Some((decl, func)) => {
                self.check_against_forward(function, decl, func);
                self.here.open_forwards -= u32::from(function.body.is_some());
                self.model[func].definition = Definition::Source(function);
                self.model[func].kind = function.kind;
                name.mark.set(decl.0);
                func
            }
            None => {
                let func = self.source_func(function);
                let replaces = earlier.filter(|&decl| decl < self.first_decl && self.model[decl].func().is_some());
                let decl = self.new_decl(name.name, name.pos, DeclKind::Function(func), function.access);
                name.mark.set(self.declare(Decl { replaces, ..decl }).0);
                self.here.open_forwards += u32::from(function.body.is_none());
                func
            }
        };
        self.define(func, function);
    }

    fn check_against_forward(&mut self, function: &Function, decl: DeclId, forward: FuncId) {
        let (name, forward) = (self.model[decl].name, &self.model[forward]);
        let is_public = self.new_decl(name, function.pos, DeclKind::Variable, function.access).is_public;
        let difference = if forward.kind != function.kind {
            "whether it is a `fun`, a `class` or a `fiber`"
        } else if is_public != self.model[decl].is_public {
            "whether it is public"
        } else if forward.source().is_some_and(|source| source.is_final != function.is_final) {
            "whether it is `final`"
        } else {
            return;
        };
        let message = format!("`{}` and its forward declaration disagree on {difference}", self.text(name));
        self.problems.push(self.with_origin(Problem::new(function.pos, message), decl, "it"));
    }

    fn check_header(&mut self, function: &Function) {
        match (function.hint, function.kind) {
            (Some(Hint::Jit), FunctionKind::Fiber) => self.error(function.pos, "a fiber cannot have the hint `!jit`"),
            (Some(Hint::Inline | Hint::Pure), FunctionKind::Class | FunctionKind::Fiber) => {
                self.error(function.pos, "only a `fun` can have the hints `!inline` and `!pure`");
            }
            _ => {}
        }
        if let Some(result) = function.result.filter(|_| function.kind != FunctionKind::Fun) {
            self.error(result.pos, "only a `fun` can state the type of a result");
        }
        let mut from_first_default = function.parameters.iter().skip_while(|parameter| parameter.default.is_none());
        let Some(first) = from_first_default.next() else { return };
        if function.rest.is_some() {
            self.error(first.name.pos, "a function cannot have both default values and `...`");
        } else if let Some(bare) = from_first_default.find(|parameter| parameter.default.is_none()) {
            let problem = Problem::new(first.name.pos, "parameters with default values must come last");
            self.problems.push(problem.note(bare.name.pos, "this one has none"));
        }
    }

    /// Resolves a function's parameters and body, if it has one.
    pub(super) fn define(&mut self, func: FuncId, function: &'a Function<'a>) -> Option<ScopeId> {
        self.check_header(function);
        if function.result.is_some() {
            let stated = self.stated_type(function.result);
            self.promise(func, stated, self.model[func].result, function.pos);
        }
        if function.body.is_none() {
            function.parameters.iter().for_each(|parameter| _ = self.stated_type(parameter.annotation));
        }
        let body = function.body.as_ref()?;
        let outside = (std::mem::replace(&mut self.here.func, func), std::mem::take(&mut self.here.control));
        let scope = self.in_scope(ScopeKind::Body, |resolver, _| {
            resolver.parameters(func, function);
            resolver.scope_statements(body.statements);
        });
        (self.here.func, self.here.control) = outside;
        self.model[func].body = Some(scope);
        body.mark.set(scope.0);
        Some(scope)
    }

    fn parameters(&mut self, func: FuncId, function: &'a Function<'a>) {
        for parameter in function.parameters {
            if let Some(default) = &parameter.default {
                self.expression(default);
            }
            let decl = self.new_decl(parameter.name.name, parameter.name.pos, DeclKind::Variable, parameter.access);
            let annotation = self.stated_type(parameter.annotation);
            let decl = self.declare(Decl { is_val: parameter.is_val, annotation, ..decl });
            parameter.name.mark.set(decl.0);
            self.model[func].parameters.push(decl);
        }
        if let Some(rest) = &function.rest {
            let decl = self.declare(self.implicit_variable(self.text(rest.name), rest.pos));
            rest.mark.set(decl.0);
            self.model[func].parameters.push(decl);
            self.model[func].is_variadic = true;
        }
    }

    pub(super) fn object(&mut self, class: &'a Function<'a>) {
        let func = self.source_func(class);
        let (Some(name), Some(body)) = (&class.name, self.define(func, class)) else { return };
        let decl = self.declare(self.new_decl(name.name, name.pos, DeclKind::Object(func), class.access));
        name.mark.set(decl.0);
        self.model[body].object = Some(decl);
        self.index_members(body);
    }

    /// The declaration that a dotted path leads to, through public members of objects and spaces.
    pub(super) fn follow_path(&mut self, path: &[Ident]) -> Option<DeclId> {
        let (first, rest) = path.split_first()?;
        let mut decl = self.look_up(first.name, first.pos)?;
        first.mark.set(decl.0);
        for step in rest {
            self.require_object(decl, step.pos)?;
            let member = self.static_member(decl, step.name, step.pos)?;
            if !self.model[member].is_public {
                self.report_private(decl, member, step.pos);
                return None;
            }
            decl = member;
            step.mark.set(decl.0);
        }
        Some(decl)
    }

    pub(super) fn report_private(&mut self, holder: DeclId, member: DeclId, pos: Pos) {
        let (holder, name) = (self.text(self.model[holder].name), self.text(self.model[member].name));
        let problem = Problem::new(pos, format!("`{name}` is private to `{holder}`"));
        self.problems.push(self.with_origin(problem, member, "it").hint("`pub` before its declaration offers it"));
    }

    fn require_object(&mut self, decl: DeclId, pos: Pos) -> Option<()> {
        if self.has_static_members(decl) {
            return Some(());
        }
        let name = self.text(self.model[decl].name);
        let problem = Problem::new(pos, format!("`{name}` is not an `obj`, so its members are not known here"));
        self.problems.push(self.with_origin(problem, decl, "it"));
        None
    }

    pub(super) fn expose(&mut self, item: &Expose) {
        let Some(last) = item.path.last() else { return };
        let decl = self.follow_path(item.path);
        if !item.all {
            // After an error the name is still declared, so that its uses raise no more.
            let name = item.alias.as_ref().unwrap_or(last).name;
            let decl = decl.unwrap_or_else(|| self.model.add_decl(Decl::new(name, DeclKind::Variable, None)));
            item.alias.iter().for_each(|alias| alias.mark.set(decl.0));
            return self.alias(name, decl, last.pos);
        }
        let Some(holder) = decl.filter(|&holder| self.require_object(holder, last.pos).is_some()) else { return };
        for name in self.public_names(holder) {
            let name = self.workspace.names.intern(name);
            let Some(member) = self.static_member(holder, name, last.pos) else { continue };
            if self.model[member].is_public && self.here.bound(name).is_none_or(|bound| !self.gives_way(member, bound))
            {
                self.alias(name, member, last.pos);
            }
        }
    }
}
