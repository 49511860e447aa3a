//! Statements and functions.

use super::flow::Facts;
use super::known::Known;
use super::{Checker, Frame, node};
use crate::resolve::{DeclId, DeclKind, FuncId, ScopeId, Shape};
use crate::syntax::ast::{Block, Expr, ExprKind, Function, FunctionKind, Match, Module, Stmt, StmtKind, Try};
use crate::syntax::{Pos, Problem};

fn last_of<'a>(statements: &'a [Stmt<'a>]) -> Option<&'a Stmt<'a>> {
    match statements.iter().rfind(|statement| !matches!(statement.kind, StmtKind::Empty))? {
        Stmt { kind: StmtKind::Include(included), .. } => last_of(included),
        last => Some(last),
    }
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn statements(&mut self, statements: &'a [Stmt<'a>]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn statement(&mut self, statement: &'a Stmt<'a>) {
        match statement.kind {
            StmtKind::Expr(expr) if self.here.result_at == Some(node(expr)) => self.result(Some(expr), expr.pos),
            StmtKind::Expr(expr) => {
                let known = self.expression(expr);
                if self.types.is_final_call(expr) {
                    self.record(expr, known);
                }
            }
            StmtKind::Assign(op, operands) => self.assignment(op, operands),
            StmtKind::If(branches) => {
                let if_false = self.condition(&branches.condition);
                self.statement(&branches.then);
                let after_then = std::mem::replace(&mut self.here.facts, if_false);
                branches.otherwise.iter().for_each(|otherwise| self.statement(otherwise));
                self.here.facts.join(after_then);
            }
            StmtKind::For(header) => {
                self.statement(&header.start);
                self.in_loop(statement.pos, |checker| {
                    let ended = header.guard.as_ref().map_or(Facts::UNREACHABLE, |guard| checker.condition(guard));
                    checker.statement(&header.body);
                    checker.join_continues();
                    checker.statement(&header.step);
                    ended
                });
            }
            StmtKind::ForIn(header) => {
                self.used_as(&header.table, "a table after `in`", |shape| matches!(shape, Shape::Tab(_)));
                self.in_loop(statement.pos, |checker| {
                    let ended = checker.here.facts.clone();
                    checker.store_known(header.key, Known::ANY);
                    checker.statement(&header.body);
                    ended
                });
            }
            StmtKind::ForOf(header) => {
                let [key, item] = self.iterated(&header.source);
                self.in_loop(statement.pos, |checker| {
                    let ended = checker.here.facts.clone();
                    header.key.into_iter().for_each(|variable| checker.pattern(&variable.pattern, key));
                    match header.declares_val {
                        Some(_) => checker.pattern(&header.item.pattern, item),
                        None => checker.store_known(&header.item.pattern, item),
                    }
                    checker.statements(header.body.statements);
                    ended
                });
            }
            StmtKind::Match(cases) => self.match_cases(cases),
            StmtKind::Break | StmtKind::Continue => {
                let facts = std::mem::replace(&mut self.here.facts, Facts::UNREACHABLE);
                if let Some(exits) = self.here.exits.last_mut() {
                    exits[usize::from(matches!(statement.kind, StmtKind::Continue))].join(facts);
                }
            }
            StmtKind::Return(value) => self.result(value, statement.pos),
            StmtKind::Throw(exception) => {
                self.used(exception);
                self.here.facts = Facts::UNREACHABLE;
            }
            StmtKind::Wait(wait) => {
                self.condition(&wait.condition);
                self.statement(&wait.body);
            }
            StmtKind::Block(block) => self.statements(block.statements),
            StmtKind::Try(attempt) => self.try_statement(attempt),
            StmtKind::Include(statements) => self.statements(statements),
            StmtKind::Variables(variables) => {
                for (pattern, value) in
                    variables.items.iter().filter_map(|item| Some((&item.pattern, item.value.as_ref()?)))
                {
                    if let ExprKind::Name(_) = pattern.kind {
                        self.initialize(pattern, value);
                    } else {
                        self.used(value);
                        self.pattern(pattern, Known::ANY);
                    }
                }
            }
            StmtKind::Function(function) | StmtKind::Object(function) => self.declared_function(function),
            StmtKind::Import(imports) => {
                for import in *imports {
                    if let Module::Parsed(class) = import.module {
                        self.declared_function(class);
                    }
                }
            }
            StmtKind::Empty | StmtKind::CCode(_) | StmtKind::Externs(..) => {}
            StmtKind::Friends(_) | StmtKind::Use(_) | StmtKind::Expose(_) => {}
        }
    }

    fn match_cases(&mut self, statement: &'a Match<'a>) {
        let subject =
            if statement.is_regex { self.used(&statement.subject) } else { self.expression(&statement.subject) };
        let (path, mut unmatched) = (self.path(&statement.subject), self.here.facts.clone());
        self.here.exits.push([Facts::UNREACHABLE; 2]);
        let mut after = Facts::UNREACHABLE;
        for case in statement.cases {
            self.here.facts = unmatched.clone();
            let has = |test: fn(&ExprKind) -> bool| case.patterns.iter().any(|pattern| test(&pattern.kind));
            let (takes_all, takes_nil) =
                (has(|it| matches!(it, ExprKind::Wildcard | ExprKind::Name(_))), has(|it| matches!(it, ExprKind::Nil)));
            let subject = self.narrowed(&statement.subject, subject);
            for pattern in case.patterns {
                if statement.is_regex { _ = self.expression(pattern) } else { self.pattern(pattern, subject) }
            }
            if statement.is_regex {
                self.forget_implicit_variable(&case.body);
            }
            if !takes_all && !takes_nil {
                self.here.facts.learn(path);
            }
            match &case.guard {
                Some(guard) => _ = self.condition(guard),
                None if takes_all && !(statement.is_regex && has(|it| matches!(it, ExprKind::Name(_)))) => {
                    unmatched = Facts::UNREACHABLE
                }
                None if takes_nil => unmatched.learn(path),
                None => {}
            }
            self.statements(case.body.statements);
            after.join(std::mem::replace(&mut self.here.facts, unmatched));
            self.join_continues();
            unmatched = self.here.facts.clone();
        }
        self.here.exits.pop().into_iter().for_each(|[at_breaks, _]| after.join(at_breaks));
        self.here.facts.join(after);
    }

    /// Nothing is known of the `e` or the `m` with which a block starts.
    fn forget_implicit_variable(&mut self, block: &Block) {
        if let Some(&first) = self.model[ScopeId(block.mark.get())].decls.first() {
            self.infer(first, Known::ANY);
        }
    }

    /// Walks code with a handler, and gives the facts that hold wherever it may throw.
    pub(super) fn guarded(&mut self, walk: impl FnOnce(&mut Self)) -> Facts {
        let (mut facts, first) = (self.here.facts.clone(), self.nil_stores.len());
        walk(self);
        self.nil_stores[first..].iter().for_each(|&path| facts.forget(path));
        facts
    }

    fn try_statement(&mut self, attempt: &'a Try<'a>) {
        let anywhere = self.guarded(|checker| {
            let thrown = checker.guarded(|checker| checker.statements(attempt.body.statements));
            for catch in attempt.catches {
                let after = std::mem::replace(&mut checker.here.facts, thrown.clone());
                catch.classes.iter().for_each(|class| _ = checker.expression(class));
                checker.forget_implicit_variable(&catch.body);
                checker.statements(catch.body.statements);
                checker.here.facts.join(after);
            }
        });
        if let Some(finally) = &attempt.finally {
            let (mut after, first) = (std::mem::replace(&mut self.here.facts, anywhere), self.nil_stores.len());
            self.statements(finally.statements);
            self.nil_stores[first..].iter().for_each(|&path| after.forget(path));
            self.here.facts.is_unreachable |= after.is_unreachable;
            after.not_nil.into_iter().for_each(|path| self.here.facts.learn(Some(path)));
        }
    }

    fn result_subject(&self) -> String {
        self.model[self.here.func]
            .name
            .map_or("the result".to_owned(), |name| format!("the result of `{}`", self.text(name)))
    }

    /// The function ends with `value`.
    fn result(&mut self, value: Option<&'a Expr<'a>>, pos: Pos) {
        match (value, self.model[self.here.func].result) {
            (Some(value), Some(&wanted)) => {
                let subject = self.result_subject();
                self.expect(value, wanted, &|| subject.clone());
            }
            (Some(value), None) => _ = self.expression(value),
            (None, Some(&wanted)) => {
                let message =
                    format!("{} must be `{}`, and this gives none", self.result_subject(), self.spell(wanted));
                self.problems.push(Problem::new(pos, message));
            }
            (None, None) => {}
        }
        self.here.has_result = true;
        self.here.has_return |= !std::mem::replace(&mut self.here.facts, Facts::UNREACHABLE).is_unreachable;
    }

    fn declared_function(&mut self, function: &'a Function<'a>) {
        let decl = function.name.as_ref().map_or(DeclId::NONE, |name| DeclId(name.mark.get()));
        let (DeclKind::Function(func) | DeclKind::Object(func)) = self.model[decl].kind else { return };
        if self.model[func].is_module && (func.0 < self.first_func as u32 || !self.walked_modules.insert(func)) {
            return;
        }
        // It may run at any time, so only what cannot change is still known in it.
        let (model, outside) = (self.model, self.here.facts.clone());
        let is_fixed =
            |root: DeclId| !model[root].is_assigned && (model[root].is_val || !model[model[root].scope].is_visible);
        self.here.facts.not_nil.retain(|path| is_fixed(path.root));
        self.function(func, function);
        self.here.facts = outside;
    }

    pub(super) fn function(&mut self, func: FuncId, function: &'a Function<'a>) {
        let Some(body) = function.body.as_ref().filter(|_| func != FuncId::MAIN) else { return };
        let facts = Facts { not_nil: self.here.facts.not_nil.clone(), is_unreachable: false };
        let outside = std::mem::replace(&mut self.here, Frame { func, facts, ..Frame::default() });
        let first_store = self.nil_stores.len();
        for parameter in function.parameters {
            let decl = DeclId(parameter.name.mark.get());
            let name = self.text(parameter.name.name);
            match (&parameter.default, self.model[decl].annotation) {
                (Some(default), Some(&wanted)) => _ = self.expect(default, wanted, &|| format!("`{name}`")),
                (Some(default), None) => _ = self.expression(default),
                (None, _) => {}
            }
        }
        self.model[func].parameters.iter().for_each(|&decl| _ = self.infer(decl, Known::ANY));
        let (wanted, last) = (self.model[func].result, last_of(body.statements));
        match last.filter(|_| function.kind == FunctionKind::Fun) {
            Some(Stmt { kind: StmtKind::Expr(result), .. }) => self.here.result_at = Some(node(*result)),
            Some(last) if wanted.is_some() => self.mark_final_calls(last),
            _ => {}
        }
        self.statements(body.statements);

        let can_end = !self.here.facts.is_unreachable;
        if let Some(&wanted) = wanted.filter(|_| can_end && !self.here.has_result) {
            let message =
                format!("{} must be `{}`, and the function gives none", self.result_subject(), self.spell(wanted));
            let hint = "only `return`, or an expression that is last in the body, gives a result";
            self.problems.push(Problem::new(function.pos, message).hint(hint));
        }
        if !can_end && !self.here.has_return && function.kind == FunctionKind::Fun && function.name.is_some() {
            self.has_changed |= self.diverging.insert(func);
        }
        self.nil_stores.truncate(first_store);
        self.here = outside;
    }

    /// A call after which the function ends gives its result, even in a branch.
    fn mark_final_calls(&mut self, statement: &'a Stmt<'a>) {
        let blocks: Vec<&[Stmt]> = match statement.kind {
            StmtKind::Expr(expr) if matches!(expr.bare().kind, ExprKind::Call(_)) => {
                self.types.final_calls.insert(node(expr));
                self.here.has_result = true;
                return;
            }
            StmtKind::If(branches) => {
                std::iter::once(&branches.then).chain(&branches.otherwise).map(std::slice::from_ref).collect()
            }
            StmtKind::Block(block) => vec![block.statements],
            StmtKind::Match(statement) => statement.cases.iter().map(|case| case.body.statements).collect(),
            StmtKind::Try(Try { catches, finally: None, .. }) => {
                catches.iter().map(|catch| catch.body.statements).collect()
            }
            _ => return,
        };
        blocks.into_iter().filter_map(last_of).for_each(|last| self.mark_final_calls(last));
    }
}
