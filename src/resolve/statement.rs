//! Statements.

use super::pattern::Binder;
use super::{Decl, DeclId, DeclKind, FuncId, Resolver, ScopeKind, kind};
use crate::syntax::Pos;
use crate::syntax::ast::{
    BinaryOp, Block, Expr, ExprKind, For, ForIn, ForOf, FunctionKind, Match, Stmt, StmtKind, Try, Wait,
};

impl<'a> Resolver<'a> {
    pub(super) fn statements(&mut self, statements: &'a [Stmt<'a>]) {
        for statement in statements {
            match statement.kind {
                StmtKind::Assign(op, operands) => self.assignment(op, operands),
                _ => self.statement(statement),
            }
        }
    }

    #[inline]
    fn assignment(&mut self, op: Option<BinaryOp>, [target, value]: &'a [Expr<'a>; 2]) {
        if op.is_none() {
            self.targets(target)
        } else {
            self.target(target, false)
        }
        self.expression(value);
    }

    fn statement(&mut self, statement: &'a Stmt<'a>) {
        let pos = statement.pos;
        match statement.kind {
            StmtKind::Empty => {}
            StmtKind::Expr(expr) => _ = self.expression(expr),
            StmtKind::Assign(op, operands) => self.assignment(op, operands),
            StmtKind::If(branches) => {
                self.expect(&branches.condition, kind::CONDITION);
                self.dependent_statement(&branches.then);
                if let Some(otherwise) = &branches.otherwise {
                    self.dependent_statement(otherwise);
                }
            }
            StmtKind::For(header) => self.for_loop(header),
            StmtKind::ForIn(header) => self.key_loop(header),
            StmtKind::ForOf(header) => self.element_loop(header),
            StmtKind::Match(cases) => self.match_cases(cases),
            StmtKind::Break => self.check_can_break(pos, "break"),
            StmtKind::Continue => self.check_can_break(pos, "continue"),
            StmtKind::Return(value) => self.return_statement(pos, value),
            StmtKind::Throw(exception) => {
                let kind = self.expression(exception);
                self.check_kind(kind, kind::THROWN, pos);
            }
            StmtKind::Wait(wait) => self.wait(wait),
            StmtKind::Block(block) => self.block(block, |_| {}),
            StmtKind::Try(attempt) => self.try_block(attempt),
            StmtKind::CCode(text) => self.model.c_fragments.push((pos, text)),
            StmtKind::Include(statements) => self.statements(statements),
            StmtKind::Import(imports) => imports.iter().for_each(|import| self.import(import)),
            StmtKind::Variables(variables) => self.variables(variables),
            StmtKind::Externs(access, externs) => externs.iter().for_each(|item| self.external(item, access)),
            StmtKind::Function(function) => self.function(function),
            StmtKind::Object(class) => self.object(class),
            StmtKind::Friends(names) => self.here.open.friends.extend(*names),
            StmtKind::Use(clause) => self.use_clause(clause),
            StmtKind::Expose(items) => items.iter().for_each(|item| self.expose(item)),
        }
    }

    /// A statement inside another, which may not run or not finish. Its declarations belong to the same scope.
    pub(super) fn dependent_statement(&mut self, statement: &'a Stmt<'a>) {
        let open = &mut self.here.open;
        let outside = (open.is_nested, open.is_conditional);
        (open.is_nested, open.is_conditional) = (true, true);
        self.statement(statement);
        (self.here.open.is_nested, self.here.open.is_conditional) = outside;
    }

    /// A block, whose scope begins with what `prologue` declares.
    fn block(&mut self, block: &'a Block<'a>, prologue: impl FnOnce(&mut Self)) {
        let scope = self.in_scope(ScopeKind::Block, |resolver, _| {
            prologue(resolver);
            resolver.scope_statements(block.statements);
        });
        block.mark.set(scope.0);
    }

    fn in_loop(&mut self, walk: impl FnOnce(&mut Self)) {
        let outside = (self.here.open.is_in_loop, self.here.control.can_break);
        (self.here.open.is_in_loop, self.here.control.can_break) = (true, true);
        walk(self);
        (self.here.open.is_in_loop, self.here.control.can_break) = outside;
    }

    fn for_loop(&mut self, header: &'a For<'a>) {
        let was_nested = std::mem::replace(&mut self.here.open.is_nested, true);
        self.statement(&header.start);
        self.here.open.is_nested = was_nested;
        self.in_loop(|resolver| {
            if let Some(guard) = &header.guard {
                resolver.expect(guard, kind::CONDITION);
            }
            // The step is written before the body but runs after it.
            resolver.dependent_statement(&header.step);
            resolver.dependent_statement(&header.body);
        });
    }

    fn key_loop(&mut self, header: &'a ForIn<'a>) {
        self.expect(&header.table, kind::TRAVERSED);
        self.in_loop(|resolver| {
            match header.declares_val {
                Some(is_val) if matches!(header.key.kind, ExprKind::Name(_)) => {
                    let was_nested = std::mem::replace(&mut resolver.here.open.is_nested, true);
                    let stated = resolver.stated_type(header.annotation);
                    resolver.pattern(header.key, Binder { is_val, is_optional: true, ..Binder::default() });
                    resolver.annotate(DeclId(header.key.mark.get()), stated, header.key.pos);
                    resolver.here.open.is_nested = was_nested;
                }
                _ => resolver.target(header.key, true),
            }
            resolver.dependent_statement(&header.body);
        });
    }

    fn element_loop(&mut self, header: &'a ForOf<'a>) {
        self.expect(&header.source, kind::ITERATED);
        self.model.member_names.insert(self.workspace.names.intern("next"));
        self.note_member_look_up();
        self.in_loop(|resolver| {
            resolver.block(&header.body, |resolver| {
                for variable in header.key.into_iter().chain([header.item]) {
                    let stated = resolver.stated_type(variable.annotation);
                    match header.declares_val {
                        Some(is_val) => _ = resolver.pattern(&variable.pattern, Binder { is_val, ..Binder::default() }),
                        None => resolver.targets(&variable.pattern),
                    }
                    resolver.annotate(DeclId(variable.pattern.mark.get()), stated, variable.pos);
                }
            });
        });
    }

    fn match_cases(&mut self, statement: &'a Match<'a>) {
        self.expression(&statement.subject);
        let could_break = std::mem::replace(&mut self.here.control.can_break, true);
        for case in statement.cases {
            let is_wildcard = |pattern: &Expr| matches!(pattern.kind, ExprKind::Wildcard);
            for regex in case.patterns.iter().filter(|pattern| statement.is_regex && !is_wildcard(pattern)) {
                self.expression(regex);
            }
            self.block(&case.body, |resolver| {
                if statement.is_regex {
                    let found = resolver.implicit_variable("m", case.patterns[0].pos);
                    resolver.declare(Decl {
                        is_val: true,
                        is_initialized: !case.patterns.iter().any(is_wildcard),
                        ..found
                    });
                } else {
                    resolver.alternatives(case.patterns);
                }
                if let Some(guard) = &case.guard {
                    resolver.expect(guard, kind::CONDITION);
                }
            });
        }
        self.here.control.can_break = could_break;
    }

    pub(super) fn implicit_variable(&self, name: &str, pos: Pos) -> Decl<'a> {
        Decl { is_public: false, ..self.new_decl(self.workspace.names.intern(name), pos, DeclKind::Variable, None) }
    }

    fn check_can_break(&mut self, pos: Pos, keyword: &str) {
        if !self.here.control.can_break {
            self.error(pos, format!("`{keyword}` can stand only in a loop or in a case of a match"));
        }
    }

    fn return_statement(&mut self, pos: Pos, value: Option<&'a Expr<'a>>) {
        match self.model[self.here.func].kind {
            _ if self.here.func == FuncId::MAIN && self.here.control.in_try_operator => {}
            _ if self.is_in_top_level_code() => self.error(pos, "`return` can stand only in a function or a class"),
            FunctionKind::Class if value.is_some() => self.error(pos, "a class cannot return a value"),
            FunctionKind::Fiber if value.is_some() => self.error(pos, "a fiber cannot return a value"),
            _ => {}
        }
        if let Some(value) = value {
            self.expression(value);
        }
    }

    fn wait(&mut self, wait: &'a Wait<'a>) {
        let outside = (self.here.control.in_wait_condition, self.here.open.is_in_loop);
        (self.here.control.in_wait_condition, self.here.open.is_in_loop) = (true, true);
        self.expect(&wait.condition, kind::SINGLE_NUMBER);
        (self.here.control.in_wait_condition, self.here.open.is_in_loop) = outside;
        self.dependent_statement(&wait.body);
    }

    fn try_block(&mut self, attempt: &'a Try<'a>) {
        self.block(&attempt.body, |_| {});
        for catch in attempt.catches {
            self.exception_classes(catch.classes);
            self.block(&catch.body, |resolver| _ = resolver.declare(resolver.implicit_variable("e", catch.pos)));
        }
        if let Some(finally) = &attempt.finally {
            self.block(finally, |_| {});
        }
    }
}
