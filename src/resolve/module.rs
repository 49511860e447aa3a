//! `import`. A module is an `obj` of the top level that no name finds, and whose body sees none of its importers' names.

use super::scope::Surroundings;
use super::{Decl, DeclId, DeclKind, FuncId, Resolver, ScopeId};
use crate::prelude::Space;
use crate::syntax::Problem;
use crate::syntax::ast::{Function, Import, Module};

impl<'a> Resolver<'a> {
    pub(super) fn import(&mut self, import: &'a Import<'a>) {
        let (name, path) = (import.name.name, import.path);
        let kind = match import.module {
            Module::Parsed(class) => {
                let module = self.module(class);
                import.name.mark.set(module.0);
                return self.alias(name, module, import.pos);
            }
            Module::Missing(hint) => {
                let space = Space::ALL.into_iter().find(|&space| space != Space::Hidden && space.name() == path);
                if space.is_none() {
                    self.problems
                        .push(Problem::new(import.pos, format!("cannot find `{path}.d` to import")).hint(hint));
                }
                space.map(DeclKind::Space)
            }
            Module::Unread => None,
        };
        // After an error the name is still declared, so that its uses raise no more.
        self.has_unknown_members |= kind.is_none();
        let decl = self.model.add_decl(Decl::new(name, kind.unwrap_or(DeclKind::Variable), None));
        import.name.mark.set(decl.0);
        self.alias(name, decl, import.pos);
    }

    /// Resolves a module, unless that is done.
    fn module(&mut self, class: &'a Function<'a>) -> DeclId {
        let Some(name) = &class.name else { return DeclId::NONE };
        if name.mark.get() != DeclId::NONE.0 {
            return DeclId(name.mark.get());
        }
        let file = self.workspace.sources.file_at(class.pos);
        let importer = std::mem::replace(&mut self.here, Surroundings::new(ScopeId::TOP, file.is_embedded()));
        let func = self.source_func(class);
        self.model[func].is_module = true;
        let body = self.define(func, class);
        self.here = importer;

        // Any function may hold the import that runs it, so it and its flag are globals.
        let global = |name, kind| Decl { is_hidden: true, is_captured: true, ..Decl::new(name, kind, Some(class.pos)) };
        let module = self.model.add_decl(global(name.name, DeclKind::Object(func)));
        let flag = self.model.add_decl(global(self.workspace.names.intern(&file.name), DeclKind::Variable));
        self.model.module_flags.insert(module, flag);
        self.model.new_module_flags.push(flag);
        name.mark.set(module.0);
        if let Some(body) = body {
            self.model[body].object = Some(module);
            self.index_members(body);
        }
        module
    }

    /// Whether the walk is outside every function and class of its file.
    pub(super) fn is_in_top_level_code(&self) -> bool {
        self.here.func == FuncId::MAIN || self.model[self.here.func].is_module
    }
}
