//! Opening and closing scopes, declaring names in them, and looking names up.

use foldhash::HashMap;

use super::inlay::AwaitedName;
use super::{Alias, Decl, DeclId, DeclKind, FuncId, Resolver, Scope, ScopeId, ScopeKind, with_suggestion};
use crate::syntax::ast::{Access, Function, FunctionKind, Ident, Stmt};
use crate::syntax::{Pos, Problem, Symbol, habit_hint};

/// Suggestions take a search of all names, so only the first errors get them.
pub(super) const MAX_SUGGESTIONS: usize = 100;

/// What is true of the point that the walk has reached.
pub(super) struct Surroundings<'a> {
    /// The declaration of each symbol.
    bindings: Vec<DeclId>,
    /// What each binding made so far replaced.
    shadowed: Vec<(Symbol, DeclId)>,
    pub scope: ScopeId,
    pub func: FuncId,
    pub open: OpenScope<'a>,
    /// The scopes around `open`, outermost first.
    pub around: Vec<OpenScope<'a>>,
    pub control: Control,
    pub in_library: bool,
    /// How many forward declarations in scope still lack their definitions.
    pub open_forwards: u32,
    /// How many functions have been named whose declarations are yet to come.
    pub named_early: u32,
}

/// The state of a scope that the walk is in.
#[derive(Default)]
pub(super) struct OpenScope<'a> {
    pub id: ScopeId,
    pub first_shadowed: usize,
    pub statements: &'a [Stmt<'a>],
    /// The functions among `statements` by name, once a name has been missed.
    pub functions: Option<HashMap<Symbol, &'a Function<'a>>>,
    /// Inside a statement of the scope that has statements of its own.
    pub is_nested: bool,
    /// Inside a statement of the scope that may be skipped.
    pub is_conditional: bool,
    pub is_in_loop: bool,
    pub friends: Vec<&'a Ident>,
    pub awaited: Vec<AwaitedName>,
}

/// What the statements around this point allow, within one function.
#[derive(Clone, Copy, Default)]
pub(super) struct Control {
    pub can_break: bool,
    pub in_try_operator: bool,
    pub in_wait_condition: bool,
    pub in_catch_list: bool,
}

impl Surroundings<'_> {
    pub fn new(scope: ScopeId, in_library: bool) -> Self {
        let (bindings, shadowed, around, control, open_forwards, named_early) = Default::default();
        let (func, open) = (FuncId::MAIN, OpenScope { id: scope, ..OpenScope::default() });
        Self { bindings, shadowed, scope, func, open, around, control, in_library, open_forwards, named_early }
    }

    #[inline]
    pub fn bound(&self, name: Symbol) -> Option<DeclId> {
        self.bindings.get(name.index()).copied().filter(|&decl| decl != DeclId::NONE)
    }

    pub fn bind(&mut self, name: Symbol, decl: DeclId) {
        if self.bindings.len() <= name.index() {
            self.bindings.resize(name.index() + 64, DeclId::NONE);
        }
        self.shadowed.push((name, std::mem::replace(&mut self.bindings[name.index()], decl)));
    }

    pub fn shadowed_count(&self) -> usize {
        self.shadowed.len()
    }

    pub fn unbind_to(&mut self, count: usize) {
        for (name, decl) in self.shadowed.drain(count..).rev() {
            self.bindings[name.index()] = decl;
        }
    }

    /// Like `unbind_to`, and gives the bindings in the order in which they were made.
    pub fn take_bindings(&mut self, count: usize) -> Vec<(Symbol, DeclId)> {
        let undo =
            |(name, earlier): (Symbol, DeclId)| (name, std::mem::replace(&mut self.bindings[name.index()], earlier));
        let mut taken: Vec<_> = self.shadowed.drain(count..).rev().map(undo).collect();
        taken.reverse();
        taken
    }

    pub fn bound_names(&self) -> impl Iterator<Item = Symbol> {
        self.shadowed.iter().filter(|entry| entry.1 == DeclId::NONE).map(|entry| entry.0)
    }
}

impl<'a> Resolver<'a> {
    /// Runs `walk` inside a new scope of the current function.
    pub(super) fn in_scope(&mut self, kind: ScopeKind, walk: impl FnOnce(&mut Self, ScopeId)) -> ScopeId {
        let (parent, func, is_outside_loops) = (self.here.scope, self.here.func, !self.here.open.is_in_loop);
        let scope =
            self.model.add_scope(Scope { kind, parent: Some(parent), func, is_outside_loops, ..Scope::default() });
        if kind == ScopeKind::Block {
            self.model[parent].blocks.push(scope);
        }
        let inner = OpenScope { id: scope, first_shadowed: self.here.shadowed_count(), ..OpenScope::default() };
        let open_forwards = self.here.open_forwards;
        self.here.around.push(std::mem::replace(&mut self.here.open, inner));
        self.here.scope = scope;
        walk(self, scope);
        self.settle_scope();
        self.here.unbind_to(self.here.open.first_shadowed);
        (self.here.scope, self.here.open) = (parent, self.here.around.pop().unwrap_or_default());
        self.here.open_forwards = open_forwards;
        scope
    }

    /// Resolves all the statements of the current scope.
    pub(super) fn scope_statements(&mut self, statements: &'a [Stmt<'a>]) {
        (self.here.open.statements, self.here.open.functions) = (statements, None);
        self.statements(statements);
    }

    /// Deals with what only the end of the current scope can decide.
    pub(super) fn settle_scope(&mut self) {
        let scope = self.here.scope;
        for friend in std::mem::take(&mut self.here.open.friends) {
            self.befriend(friend);
        }
        self.report_awaited();

        // An inner block that offers nothing to the outside is part of the instance around it.
        let Scope { kind, has_this, parent, ref decls, ref funcs, .. } = self.model[scope];
        if let (ScopeKind::Block, true, Some(parent)) = (kind, has_this, parent)
            && funcs.is_empty()
            && !decls.iter().any(|&decl| self.model[decl].is_public)
        {
            self.model[scope].has_this = false;
            self.model[parent].has_this = true;
        }
    }

    fn befriend(&mut self, friend: &Ident) {
        let name = self.text(friend.name);
        let Some(decl) = self.find(friend.name) else {
            let problem = Problem::new(friend.pos, format!("the friend `{name}` is not declared"));
            return self.absences.push(problem.hint(format!("`fun {name};` or `class {name};` declares it ahead")));
        };
        friend.mark.set(decl.0);
        match self.model[decl].kind {
            DeclKind::Function(func) if self.model[func].source().is_some() => {
                self.model[self.here.scope].friends.push(func)
            }
            DeclKind::LibraryClass(_) => {}
            _ => {
                let problem = Problem::new(friend.pos, format!("the friend `{name}` is not a function or a class"));
                self.problems.push(self.with_origin(problem, decl, "it"));
            }
        }
    }

    /// A declaration for the current scope, not yet added to it.
    pub(super) fn new_decl(&self, name: Symbol, pos: Pos, kind: DeclKind<'a>, access: Option<Access>) -> Decl<'a> {
        let scope = &self.model[self.here.scope];
        let (func, is_body) = (&self.model[scope.func], scope.kind == ScopeKind::Body);
        let in_class = is_body && func.kind == FunctionKind::Class && !func.is_module;
        let in_space = self.here.in_library && (scope.kind == ScopeKind::Top || is_body && func.is_module);
        Decl {
            is_public: access.map_or(in_class || in_space, |access| access == Access::Public),
            is_incidental: self.here.open.is_nested,
            is_initialized: !self.here.open.is_conditional,
            ..Decl::new(name, kind, Some(pos))
        }
    }

    /// Adds a declaration written in the current scope.
    pub(super) fn declare(&mut self, decl: Decl<'a>) -> DeclId {
        if let Some(pos) = decl.pos {
            self.check_not_inherited(decl.name, pos);
        }
        self.enter(decl)
    }

    #[inline]
    pub(super) fn check_not_inherited(&mut self, name: Symbol, pos: Pos) {
        if let Some(earlier) = self.declared_here(name)
            && self.model[earlier].inlaid_by.is_some()
            && earlier >= self.first_decl
        {
            let name = self.text(name);
            let problem = Problem::new(pos, format!("`{name}` is already declared here, through `use`"));
            let hint = format!("to replace it, add `later {name}` to the `use`");
            self.problems.push(self.with_origin(problem, earlier, "it").hint(hint));
        }
    }

    /// Adds a declaration to the current scope.
    pub(super) fn enter(&mut self, decl: Decl<'a>) -> DeclId {
        let id = self.model.add_decl(Decl { scope: self.here.scope, ..decl });
        self.admit(id);
        id
    }

    /// Lists a declaration in its scope, which is the current one, and binds its name.
    #[inline]
    pub(super) fn admit(&mut self, id: DeclId) {
        let Decl { name, scope, is_hidden, .. } = self.model[id];
        let func = self.model[id].func();
        self.model[scope].decls.push(id);
        if !is_hidden {
            self.here.bind(name, id);
            self.supply_awaited(id);
            if func.is_some_and(|func| self.model[func].kind != FunctionKind::Fiber) && self.text(name) == "destroy" {
                self.model[scope].destroy = func;
                self.model.has_destroy = true;
            }
        }
    }

    /// Binds a name to something that is declared elsewhere.
    pub(super) fn alias(&mut self, name: Symbol, decl: DeclId, pos: Pos) {
        self.here.bind(name, decl);
        self.model.aliases.push(Alias { name, decl, scope: self.here.scope, pos });
    }

    /// The declaration that `name` has in the current scope itself, not counting `expose`.
    pub(super) fn declared_here(&self, name: Symbol) -> Option<DeclId> {
        self.here.bound(name).filter(|&id| {
            let decl = &self.model[id];
            decl.scope == self.here.scope && decl.name == name && (decl.pos.is_some() || decl.inlaid_by.is_some())
        })
    }

    #[inline]
    pub(super) fn find(&mut self, name: Symbol) -> Option<DeclId> {
        self.here.bound(name).or_else(|| self.predeclared(name))
    }

    /// Like `find`, but reports a name that is not declared, once.
    #[inline]
    pub(super) fn look_up(&mut self, name: Symbol, pos: Pos) -> Option<DeclId> {
        let found = self.here.bound(name).or_else(|| self.hidden_space(name, pos)).or_else(|| self.predeclared(name));
        if found.is_none() && self.undeclared.insert(name) {
            self.report_undeclared(name, pos);
        }
        found
    }

    #[cold]
    fn report_undeclared(&mut self, name: Symbol, pos: Pos) {
        let name = self.text(name);
        let mut problem = Problem::new(pos, format!("`{name}` is not declared"));
        if self.here.control.in_catch_list && matches!(name, "e" | "ex" | "exc" | "err" | "exception" | "Exception") {
            problem = problem.hint("`catch (error) { … }` names the classes to catch, and the exception is `e`");
        } else if let Some(hint) = habit_hint(name) {
            problem = problem.hint(hint);
        } else if let Some(space) = self.space_that_has(name) {
            problem = problem.hint(format!("did you mean `{}.{name}`?", space.name()));
        } else if name == "while" {
            problem =
                problem.hint("the program uses `while` as a name, so this is a call; put the loop's body in braces");
        } else if self.problems.len() < MAX_SUGGESTIONS {
            problem = with_suggestion(problem, name, self.top_level_names().chain(self.predeclared_names()));
        }
        self.problems.push(problem);
    }

    /// Notes that the current function reads or writes a declaration.
    #[inline]
    pub(super) fn touch(&mut self, decl: DeclId) {
        let scope = self.model[decl].scope;
        if self.model[scope].func != self.here.func {
            self.model[decl].is_captured = true;
            // From outside an `obj`, its members are reached through it.
            if let Some(object) = self.model[scope].object {
                self.touch(object);
            }
        }
    }
}
