//! `use`: copies the declarations of a class into the current scope.

use foldhash::{HashMap, HashSet};

use super::{
    Base, Decl, DeclId, DeclKind, Definition, Func, FuncId, Inlay, InlayId, Resolver, Scope, ScopeId, ScopeKind,
    with_suggestion,
};
use crate::prelude::Class;
use crate::syntax::ast::{FunctionKind, Ident, Use, UseItem};
use crate::syntax::{Pos, Problem, Symbol};

/// Copies can multiply with each level of `use`; past this many declarations a program is refused.
const MAX_DECLARATIONS: usize = 1 << 22;

/// A `later` item whose replacement has not been declared yet.
pub(super) struct AwaitedName {
    name: Symbol,
    pos: Pos,
    inlay: InlayId,
    /// The declarations that the new one must match.
    originals: Vec<DeclId>,
    /// Whether the inherited code switches to the new declaration. It does not if the original was renamed.
    redirects: bool,
}

impl<'a> Resolver<'a> {
    pub(super) fn use_clause(&mut self, clause: &'a Use<'a>) {
        let Some(pos) = clause.path.last().map(|last| last.pos) else { return };
        let Some((base, body)) = self.follow_path(clause.path).and_then(|decl| self.usable(decl, pos)) else { return };
        if self.model.decls.len() + self.model.funcs.len() > MAX_DECLARATIONS {
            return self.error(pos, format!("`use` takes the program past {MAX_DECLARATIONS} declarations"));
        }
        let inlay = InlayId(self.model.inlays.len() as u32);
        self.model.inlays.push(Inlay::default());
        self.model[inlay].scopes.insert(body, self.here.scope);
        let items = self.checked_items(clause, base, body);
        let first_own = DeclId(self.model.decls.len() as u32);
        let first_func = self.model.funcs.len();

        let mut awaited: Vec<AwaitedName> = Vec::new();
        for original in self.model[body].decls.clone() {
            let Decl { name, is_incidental, .. } = self.model[original];
            let item = items.get(&name).filter(|_| !is_incidental);
            if item.is_none_or(|item| item.alias.is_some()) {
                let name = item.and_then(|item| item.alias.as_ref()).map_or(name, |alias| alias.name);
                self.inherit(original, name, inlay, pos, first_own);
                self.inherit_parameter(base, original, inlay);
            }
            let Some(item) = item else { continue };
            item.name.mark.set(original.0);
            let redirects = item.alias.is_none();
            if !item.is_later {
                if let Some(own) = self.declared_here(name) {
                    self.substitute(original, own, inlay, redirects, self.model[original].pos.unwrap_or(item.name.pos));
                }
            } else if let Some(entry) = awaited.iter_mut().find(|entry| entry.name == name) {
                entry.originals.push(original);
            } else {
                awaited.push(AwaitedName { name, pos: item.name.pos, inlay, originals: vec![original], redirects });
            }
        }
        self.here.open.awaited.extend(awaited);
        self.relink_copies(inlay, first_func);
        if self.model.has_annotations {
            self.relink_types(inlay, first_own, first_func);
        }
        self.inherit_bases(base);

        // Inherited code reaches the members of the objects around its class through those objects.
        let around: Vec<_> =
            self.model.enclosing(body).filter_map(|scope| Some((scope, self.model[scope].object?))).collect();
        for (scope, object) in around {
            self.model[object].is_captured = true;
            self.trust_current_function(scope);
        }
    }

    /// The class behind a declaration, and its scope, if `use` may copy it.
    fn usable(&mut self, decl: DeclId, pos: Pos) -> Option<(FuncId, ScopeId)> {
        self.define_for_use(decl);
        let func = match self.model[decl].kind {
            DeclKind::Function(func) => Some(func),
            DeclKind::LibraryClass(class) => Some(self.library_base(class)),
            _ => None,
        };
        let reason = match func.map(|func| (func, self.model[func].definition, self.model[func].body)) {
            Some((_, Definition::LibraryClass(Class::File), _)) => "it is `final`",
            Some((_, Definition::Source(source), _)) if source.is_final => "it is `final`",
            Some((func, _, Some(body))) => return Some((func, body)),
            Some((_, Definition::Source(source), None)) if source.body.is_none() => "so far it is only declared ahead",
            Some((_, Definition::Source(_), None)) => "this is inside its own body",
            _ => "it is not a class or a function written in Dino",
        };
        let problem = Problem::new(pos, format!("cannot use `{}`: {reason}", self.text(self.model[decl].name)));
        self.problems.push(self.with_origin(problem, decl, "it"));
        None
    }

    /// The `former` and `later` items by name.
    fn checked_items(&mut self, clause: &'a Use<'a>, base: FuncId, body: ScopeId) -> HashMap<Symbol, &'a UseItem> {
        let decls = self.model[body].decls.iter().map(|&decl| &self.model[decl]);
        let offered: HashSet<_> = decls.filter(|decl| !decl.is_incidental).map(|decl| decl.name).collect();
        let mut items: HashMap<Symbol, &UseItem> = HashMap::default();
        for item in clause.items {
            let (name, pos) = (self.text(item.name.name), item.name.pos);
            if let Some(first) = items.get(&item.name.name) {
                let problem = Problem::new(first.name.pos, format!("`{name}` is listed twice in this `use`"));
                self.problems.push(problem.note(pos, "here it is again"));
                continue;
            }
            items.insert(item.name.name, item);
            if !offered.contains(&item.name.name) {
                let class = self.model[base].name.map_or("", |class| self.text(class));
                let problem = Problem::new(pos, format!("`{class}` does not declare `{name}`"));
                self.problems.push(with_suggestion(problem, name, offered.iter().map(|&name| self.text(name))));
            } else if !item.is_later && self.declared_here(item.name.name).is_none() {
                self.error(pos, format!("`{name}` is listed as `former`, but is not declared before this `use`"));
            }
            let is_kept = |alias: &&Ident| clause.items.iter().all(|item| item.name.name != alias.name);
            if let Some(alias) = item.alias.as_ref().filter(|alias| offered.contains(&alias.name)).filter(is_kept) {
                self.error(alias.pos, format!("this `use` also brings in a `{}` of its own", self.text(alias.name)));
            }
        }
        items
    }

    /// Declares a copy of `original` under `name`. Declarations from `first_own` on come from this same `use`.
    fn inherit(&mut self, original: DeclId, name: Symbol, inlay: InlayId, pos: Pos, first_own: DeclId) {
        let source = self.model[original].clone();
        if let Some(earlier) = self.declared_here(name).filter(|&earlier| earlier < first_own && !source.is_incidental)
        {
            let text = self.text(name);
            let problem = Problem::new(pos, format!("this `use` brings in `{text}`, which is already declared"));
            let mut problem = self.with_origin(problem, earlier, "it");
            if name == source.name {
                problem = problem.hint(format!("to keep the earlier one, add `former {text}`"));
            }
            self.problems.push(problem);
        }
        let kind = match source.kind {
            DeclKind::Function(func) => DeclKind::Function(self.copy_func(func, self.here.scope, inlay)),
            DeclKind::Object(func) => DeclKind::Object(self.copy_func(func, self.here.scope, inlay)),
            other => other,
        };
        if let DeclKind::Function(func) = kind {
            self.model[func].name = Some(name);
        }
        let (is_hidden, inlaid_by) = (source.is_incidental, Some(pos));
        let copy =
            self.enter(Decl { name, kind, is_hidden, inlaid_by, is_initialized: false, literal: None, ..source });
        self.model[inlay].decls.insert(original, copy);
    }

    /// A parameter of the used class that nothing replaces becomes a parameter of the using one.
    fn inherit_parameter(&mut self, base: FuncId, original: DeclId, inlay: InlayId) {
        let (base, user) = (&self.model[base], self.here.func);
        let is_args = base.is_variadic && base.parameters.last() == Some(&original);
        if base.parameters.contains(&original)
            && self.model[self.here.scope].kind == ScopeKind::Body
            && !self.model[user].is_variadic
            && self.model[user].source().is_some_and(|source| source.parameters.iter().all(|own| own.default.is_none()))
        {
            let copy = self.model[inlay].decls[&original];
            self.model[copy].is_initialized = true;
            self.model[user].parameters.push(copy);
            self.model[user].is_variadic = is_args;
        }
    }

    fn inherit_bases(&mut self, base: FuncId) {
        if self.model[self.here.scope].kind != ScopeKind::Body {
            return;
        }
        let bases: Vec<_> = match self.model[base].definition {
            Definition::LibraryClass(class) => class.lineage().map(Base::Library).collect(),
            _ => std::iter::once(Base::Func(base)).chain(self.model[base].bases.iter().copied()).collect(),
        };
        let known = &mut self.model[self.here.func].bases;
        let added: Vec<_> = bases.into_iter().filter(|base| !known.contains(base)).collect();
        known.extend(added);
    }

    /// Checks that `replacement` can stand for `original` and, if `redirects`, makes the inherited code use it.
    fn substitute(&mut self, original: DeclId, replacement: DeclId, inlay: InlayId, redirects: bool, pos: Pos) {
        let (old, new) = (self.model[original].clone(), &self.model[replacement]);
        let (old_form, new_form) = (self.form(&old), self.form(new));
        let difference = if old_form != new_form {
            Some(format!("{old_form} cannot be replaced by {new_form}"))
        } else {
            (old.is_public != new.is_public).then(|| "one is public and the other private".to_owned())
        };
        if let Some(difference) = difference {
            let message =
                format!("`{}` does not match the declaration on the other side of `use`", self.text(old.name));
            let problem = Problem::new(pos, format!("{message}: {difference}"));
            let other = if old.pos == Some(pos) { replacement } else { original };
            self.problems.push(self.with_origin(problem, other, "the other one"));
        }
        self.annotate(replacement, old.annotation, pos);
        if let Some((old, new)) = old.func().zip(self.model[replacement].func()) {
            self.model.overrides.push([old, new]);
            self.promise(new, self.model[new].result, self.model[old].result, pos);
        }
        if redirects {
            self.model[inlay].decls.insert(original, replacement);
            let new = &mut self.model[replacement];
            new.is_captured |= old.is_captured;
            new.is_assigned |= old.is_assigned || old.is_captured;
            new.escapes |= old.escapes || matches!(old.kind, DeclKind::Object(_));
        }
    }

    fn form(&self, decl: &Decl) -> &'static str {
        let Some(func) = decl.func().map(|func| &self.model[func]) else {
            return if let DeclKind::ExternVariable(_) = decl.kind { "an extern variable" } else { "a variable" };
        };
        match (func.kind, func.source().map(|source| source.is_final)) {
            (_, None) => "an extern function",
            (FunctionKind::Fun, Some(false)) => "a function",
            (FunctionKind::Fun, Some(true)) => "a final function",
            (FunctionKind::Class, Some(false)) => "a class",
            (FunctionKind::Class, Some(true)) => "a final class",
            (FunctionKind::Fiber, Some(false)) => "a fiber",
            (FunctionKind::Fiber, Some(true)) => "a final fiber",
        }
    }

    /// Gives a new declaration to the `later` items that wait for its name.
    pub(super) fn supply_awaited(&mut self, decl: DeclId) {
        let Decl { name, pos, inlaid_by, .. } = self.model[decl];
        let supplied: Vec<_> = self.here.open.awaited.extract_if(.., |entry| entry.name == name).collect();
        for entry in supplied {
            for original in entry.originals {
                self.substitute(original, decl, entry.inlay, entry.redirects, inlaid_by.or(pos).unwrap_or(entry.pos));
            }
        }
    }

    pub(super) fn report_awaited(&mut self) {
        for entry in std::mem::take(&mut self.here.open.awaited) {
            let message =
                format!("`{}` is listed as `later`, but is not declared after this `use`", self.text(entry.name));
            self.absences.push(Problem::new(entry.pos, message));
        }
    }

    fn copy_func(&mut self, original: FuncId, parent: ScopeId, inlay: InlayId) -> FuncId {
        let mut func = Func { parent, ..self.model[original].clone() };
        func.inlays.push(inlay);
        let body = func.body;
        let copy = self.model.add_func(func);
        self.model[inlay].funcs.insert(original, copy);
        self.model[copy].body = body.map(|body| self.copy_scope(body, parent, copy, inlay));
        copy
    }

    fn copy_scope(&mut self, original: ScopeId, parent: ScopeId, func: FuncId, inlay: InlayId) -> ScopeId {
        let mut scope = Scope { parent: Some(parent), func, is_outside_loops: false, ..self.model[original].clone() };
        let (decls, funcs, blocks) =
            (std::mem::take(&mut scope.decls), std::mem::take(&mut scope.funcs), std::mem::take(&mut scope.blocks));
        let copy = self.model.add_scope(scope);
        self.model[inlay].scopes.insert(original, copy);
        for func in funcs {
            self.copy_func(func, copy, inlay);
        }
        for block in blocks {
            let block = self.copy_scope(block, copy, func, inlay);
            self.model[copy].blocks.push(block);
        }
        for original in decls {
            let mut decl = Decl { scope: copy, ..self.model[original].clone() };
            if let DeclKind::Function(func) | DeclKind::Object(func) = &mut decl.kind {
                *func = self.model[inlay].funcs[func];
            }
            let decl = self.model.add_decl(decl);
            self.model[inlay].decls.insert(original, decl);
            self.model[copy].decls.push(decl);
        }
        copy
    }

    fn relink_types(&mut self, inlay: InlayId, first_decl: DeclId, first_func: usize) {
        let arena = &self.workspace.arena;
        for index in first_decl.0 as usize..self.model.decls.len() {
            let relinked = self.model.decls[index].annotation.map(|&ty| &*arena.alloc(self.relinked(ty, inlay)));
            self.model.decls[index].annotation = relinked;
        }
        for index in first_func..self.model.funcs.len() {
            self.model.funcs[index].result =
                self.model.funcs[index].result.map(|&ty| &*arena.alloc(self.relinked(ty, inlay)));
        }
    }

    /// Points the copied functions and scopes at each other, now that all exist.
    fn relink_copies(&mut self, inlay: InlayId, first_func: usize) {
        let map = std::mem::take(&mut self.model[inlay]);
        let relink_decl = |decl: &mut DeclId| *decl = map.decls.get(decl).copied().unwrap_or(*decl);
        let relink_func = |func: &mut FuncId| *func = map.funcs.get(func).copied().unwrap_or(*func);
        for func in &mut self.model.funcs[first_func..] {
            func.parameters.iter_mut().for_each(relink_decl);
            for base in &mut func.bases {
                if let Base::Func(base) = base {
                    relink_func(base);
                }
            }
        }
        let user = self.here.scope;
        for &id in map.scopes.values().filter(|&&scope| scope != user) {
            let scope = &mut self.model[id];
            scope.friends.iter_mut().chain(&mut scope.destroy).for_each(relink_func);
            if let Some(object) = &mut scope.object {
                relink_decl(object);
                self.index_members(id);
            }
        }
        self.model[inlay] = map;
    }
}
