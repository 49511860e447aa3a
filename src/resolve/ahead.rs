//! Functions and classes that are named before their declarations.
//!
//! This applies only to a name that the first release would have found undeclared, so no program changes its meaning.

use foldhash::HashMap;

use super::scope::OpenScope;
use super::{DeclId, DeclKind, Resolver, ScopeId};
use crate::syntax::Symbol;
use crate::syntax::ast::{Function, Stmt, StmtKind};

/// Adds the first function of each name.
fn gather<'a>(statements: &'a [Stmt<'a>], functions: &mut HashMap<Symbol, &'a Function<'a>>) {
    for statement in statements {
        match statement.kind {
            StmtKind::Function(function @ Function { name: Some(name), .. }) => {
                functions.entry(name.name).or_insert(function);
            }
            StmtKind::Include(included) => gather(included, functions),
            _ => {}
        }
    }
}

impl<'a> OpenScope<'a> {
    fn function_named(&mut self, name: Symbol) -> Option<&'a Function<'a>> {
        let functions = self.functions.get_or_insert_with(|| {
            let mut functions = HashMap::default();
            gather(self.statements, &mut functions);
            functions
        });
        functions.get(&name).copied()
    }
}

impl<'a> Resolver<'a> {
    /// The function or class that an enclosing block has yet to declare under `name`, which is not bound.
    #[cold]
    pub(super) fn declared_later(&mut self, name: Symbol) -> Option<DeclId> {
        let mut open = std::iter::once(&mut self.here.open).chain(self.here.around.iter_mut().rev());
        let (scope, function) = open.find_map(|open| Some((open.id, open.function_named(name)?)))?;
        let mark = &function.name.as_ref()?.mark;
        if mark.get() == DeclId::NONE.0 {
            let inner = std::mem::replace(&mut self.here.scope, scope);
            let kind = DeclKind::Function(self.source_func(function));
            let mut decl = self.new_decl(name, function.pos, kind, function.access);
            (decl.scope, decl.is_incidental) = (scope, false);
            self.here.scope = inner;
            self.here.named_early += 1;
            mark.set(self.model.add_decl(decl).0);
        }
        Some(DeclId(mark.get()))
    }

    /// The walk has come to the declaration of something that [`Self::declared_later`] found.
    pub(super) fn define_named_early(&mut self, decl: DeclId, function: &'a Function<'a>) {
        let Some(func) = self.model[decl].func() else { return };
        if self.model[func].body.is_some() {
            return self.here.bind(self.model[decl].name, decl);
        }
        self.here.named_early -= 1;
        self.here.open_forwards += u32::from(function.body.is_none());
        self.check_not_inherited(self.model[decl].name, function.pos);
        self.admit(decl);
        self.define(func, function);
    }

    /// `use` copies a body, so one that is declared later is resolved now, as if it stood before the statement of its
    /// block that holds the `use`.
    pub(super) fn define_for_use(&mut self, decl: DeclId) {
        let source = self.model[decl].func().filter(|&func| self.model[func].body.is_none());
        let Some(function) = source.and_then(|func| self.model[func].source()).filter(|source| source.body.is_some())
        else {
            return;
        };
        let scope = self.model[decl].scope;
        if self.here.open.id != scope && self.here.around.iter().all(|open| open.id != scope)
            || self.model[scope].decls.contains(&decl)
        {
            return;
        }
        self.in_outer_scope(scope, |resolver| resolver.define_named_early(decl, function));
    }

    /// Runs `walk` directly in an open scope, with the names of the scopes inside that one out of sight.
    fn in_outer_scope(&mut self, scope: ScopeId, walk: impl FnOnce(&mut Self)) {
        let here = &mut self.here;
        let mut inner = Vec::new();
        while here.open.id != scope
            && let Some(outer) = here.around.pop()
        {
            let bindings = here.take_bindings(here.open.first_shadowed);
            inner.push((std::mem::replace(&mut here.open, outer), bindings));
        }
        let outside = (here.scope, here.func, here.open.is_nested, here.open.is_conditional);
        (here.scope, here.func, here.open.is_nested, here.open.is_conditional) =
            (scope, self.model[scope].func, false, false);
        walk(self);
        let here = &mut self.here;
        (here.scope, here.func, here.open.is_nested, here.open.is_conditional) = outside;
        for (open, bindings) in inner.into_iter().rev() {
            let open = OpenScope { first_shadowed: here.shadowed_count(), ..open };
            here.around.push(std::mem::replace(&mut here.open, open));
            bindings.into_iter().for_each(|(name, decl)| here.bind(name, decl));
        }
    }
}
