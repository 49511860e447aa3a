//! The standard spaces. A library name enters the model when a program first uses it.

use super::released::is_in_first_release;
use super::scope::Surroundings;
use super::{Decl, DeclId, DeclKind, Definition, Func, FuncId, Resolver, Scope, ScopeId, ScopeKind, with_suggestion};
use crate::prelude::{CLASSES, Class, SOURCES, Source, Space};
use crate::syntax::ast::FunctionKind;
use crate::syntax::{Included, Pos, Problem, Symbol, member_hint};

fn sources(space: Space) -> impl Iterator<Item = &'static Source> {
    SOURCES.iter().filter(move |source| source.space == space)
}

impl<'a> Resolver<'a> {
    /// What a name that is not bound means: a space, a member of one that needs no qualifier, or a later declaration.
    #[cold]
    pub(super) fn predeclared(&mut self, name: Symbol) -> Option<DeclId> {
        if let Some(&decl) = self.library_names.get(&(None, name)) {
            return Some(decl);
        }
        let text = self.text(name);
        let is_released = is_in_first_release(text);
        if !is_released && let Some(own) = self.declared_later(name) {
            return Some(own);
        }
        let decl = match Space::ALL.into_iter().find(|&space| space != Space::Hidden && space.name() == text) {
            Some(space) => self.model.add_decl(Decl::new(name, DeclKind::Space(space), None)),
            None => {
                let mut exposed = Space::ALL.into_iter().rev().filter(|space| space.is_exposed());
                exposed.find_map(|space| self.space_member(space, name))?
            }
        };
        if is_released {
            self.library_names.insert((None, name), decl);
        }
        Some(decl)
    }

    /// The space `builtin`, which only the library's own sources see.
    #[cold]
    pub(super) fn hidden_space(&mut self, name: Symbol, pos: Pos) -> Option<DeclId> {
        let is_it = self.text(name) == Space::Hidden.name() && self.workspace.sources.file_at(pos).is_embedded();
        is_it.then(|| self.model.add_decl(Decl::new(name, DeclKind::Space(Space::Hidden), None)))
    }

    pub(super) fn space_member(&mut self, space: Space, name: Symbol) -> Option<DeclId> {
        if let Some(&decl) = self.library_names.get(&(Some(space), name)) {
            return Some(decl);
        }
        let text = self.text(name);
        let builtin = self.builtins.iter().find(|builtin| builtin.space == space && builtin.name == text);
        let class = || CLASSES.iter().find(|class| class.space == space && class.name == text);
        let decl = if let Some(source) = sources(space).find(|source| source.names.contains(&text)) {
            let scope = self.library_scope(source)?;
            *self.members.get(&(scope, name))?
        } else {
            let kind = builtin.map(DeclKind::Builtin).or_else(|| Some(DeclKind::LibraryClass(class()?.class)))?;
            self.model.add_decl(Decl::new(name, kind, None))
        };
        self.model.is_reflective |= space == Space::Lang && matches!(text, "context" | "inside");
        self.library_names.insert((Some(space), name), decl);
        Some(decl)
    }

    /// Reads a part of a space that is written in Dino, unless that is done.
    fn library_scope(&mut self, source: &'static Source) -> Option<ScopeId> {
        if let Some(loaded) = self.model.library_scopes.iter().find(|loaded| loaded.0.name == source.name) {
            return Some(loaded.1);
        }
        let file = self.workspace.load_embedded(source.name, source.text, None).ok()?;
        let parsed = self.workspace.parse(file, &mut Included::default());
        self.problems.extend(parsed.problems);

        let scope = self.model.add_scope(Scope::default());
        self.model.library_scopes.push((source, scope));
        let outside = std::mem::replace(&mut self.here, Surroundings::new(scope, true));
        self.scope_statements(parsed.statements);
        self.settle_scope();
        self.here = outside;

        self.index_members(scope);
        for decl in self.model[scope].decls.clone() {
            let text = self.text(self.model[decl].name);
            self.model[decl].overloads =
                self.builtins.iter().find(|builtin| builtin.space == source.space && builtin.name == text);
        }
        self.model.library_code.push((scope, parsed.statements));
        Some(scope)
    }

    /// Lets `.name` find the declarations of a closed scope at compile time.
    pub(super) fn index_members(&mut self, scope: ScopeId) {
        let visible = self.model[scope].decls.iter().filter(|&&decl| !self.model[decl].is_hidden);
        self.members.extend(visible.map(|&decl| ((scope, self.model[decl].name), decl)));
    }

    /// A space used as a value must have all its members at run time.
    pub(super) fn keep_whole_space(&mut self, space: Space) {
        self.model.is_reflective |= space == Space::Lang;
        for source in sources(space) {
            if let Some(scope) = self.library_scope(source) {
                self.model[scope].is_visible = true;
            }
        }
    }

    /// Whether `expose space.*` leaves a name with the meaning `bound` that it has, rather than give it to `member`.
    pub(super) fn gives_way(&self, member: DeclId, bound: DeclId) -> bool {
        let source = |decl: DeclId| {
            self.model.library_scopes.iter().find(|loaded| loaded.1 == self.model[decl].scope).map(|loaded| loaded.0)
        };
        match self.model[member].kind {
            // `re.replace` is younger than `text.replace`, which programs that expose both spaces mean.
            DeclKind::Builtin(builtin) if builtin.space == Space::Text => {
                source(bound).is_none_or(|source| source.space != Space::Re)
            }
            DeclKind::Builtin(builtin) => builtin.is_addition,
            DeclKind::LibraryClass(class) => class.info().space.is_exposed() && !is_in_first_release(class.info().name),
            _ => source(member).is_some_and(|source| source.is_addition),
        }
    }

    pub(super) fn space_names(&self, space: Space) -> impl Iterator<Item = &'a str> + use<'a> {
        let builtins = self.builtins.iter().filter(move |builtin| builtin.space == space).map(|builtin| builtin.name);
        let classes = CLASSES.iter().filter(move |class| class.space == space).map(|class| class.name);
        builtins
            .chain(classes)
            .chain(sources(space).flat_map(|source| source.names).copied())
            .map(|name| -> &'a str { name })
    }

    pub(super) fn predeclared_names(&self) -> impl Iterator<Item = &'a str> {
        let members =
            Space::ALL.into_iter().filter(|space| space.is_exposed()).flat_map(|space| self.space_names(space));
        members.chain(public_spaces().map(|space| -> &'a str { space.name() }))
    }

    pub(super) fn space_that_has(&self, name: &str) -> Option<Space> {
        public_spaces().find(|&space| self.space_names(space).any(|member| member == name))
    }

    /// A standard class as something that `use` can copy from.
    pub(super) fn library_base(&mut self, class: Class) -> FuncId {
        let name = self.workspace.names.intern(class.info().name);
        let mut func = Func::new(Definition::LibraryClass(class), FunctionKind::Class, Some(name), ScopeId::TOP);
        let id = FuncId(self.model.funcs.len() as u32);
        let scope = self.model.add_scope(Scope { kind: ScopeKind::Body, func: id, ..Scope::default() });
        if class.has_message() {
            let message = Decl::new(self.workspace.names.intern("msg"), DeclKind::Variable, None);
            func.parameters.push(self.model.add_decl(Decl { scope, ..message }));
        }
        self.model[scope].decls.clone_from(&func.parameters);
        self.model.funcs.push(Func { body: Some(scope), in_library: true, ..func });
        id
    }

    /// Reports each `.name` that no block of the program or the library declares.
    pub(super) fn check_member_uses(&mut self) {
        let uses = std::mem::take(&mut self.member_uses);
        self.model.member_names.extend(uses.iter().map(|member| member.0));
        // A later input of the REPL may still declare it.
        if uses.is_empty() || self.has_unknown_members || self.workspace.options.interactive {
            return;
        }
        let mut unknown = self.model.member_names.clone();
        for decl in &self.model.decls {
            unknown.remove(&decl.name);
        }
        unknown.retain(|&name| {
            let name = self.workspace.names.text(name);
            let in_source =
                |text: &str| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
            let mut of_original = SOURCES.iter().filter(|source| !source.is_addition);
            name != "msg" && self.space_that_has(name).is_none() && !of_original.any(|source| in_source(source.text))
        });
        for (name, pos) in uses.into_iter().filter(|member| unknown.contains(&member.0)) {
            let name = self.text(name);
            let mut problem = Problem::new(pos, format!("nothing in the program has a member `{name}`"));
            if let Some(hint) = member_hint(name) {
                problem = problem.hint(hint);
            } else if self.absences.len() < super::scope::MAX_SUGGESTIONS {
                let public = self.model.decls.iter().filter(|decl| decl.is_public);
                problem = with_suggestion(problem, name, public.map(|decl| self.text(decl.name)));
            }
            if problem.notes.is_empty() {
                problem = problem.hint(format!("an entry of a table is written `t[\"{name}\"]`"));
            }
            self.absences.push(problem);
        }
    }
}

fn public_spaces() -> impl Iterator<Item = Space> {
    Space::ALL.into_iter().filter(|&space| space != Space::Hidden)
}
