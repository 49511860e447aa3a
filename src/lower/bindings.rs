//! What the names mean at a probe, for a debugger.

use super::analysis::Analysis;
use super::linker::Numbers;
use super::probe::Site;
use crate::bytecode::FunctionId;
use crate::resolve::{DeclId, DeclKind, Place, ScopeId};

pub struct Binding {
    pub name: String,
    pub source: ValueSource,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Parameter,
    /// A variable of the probe's own function.
    Local,
    Other,
}

/// Where a name's value is. `hops` counts the contexts from the instance that the probe passes.
#[derive(Clone)]
pub enum ValueSource {
    Global(u32),
    Slot {
        hops: usize,
        slot: u32,
    },
    /// Without `hops`, its context is the top level.
    Function {
        hops: Option<usize>,
        function: FunctionId,
    },
    Member(Box<ValueSource>, String),
    /// What this path of the library means.
    Library(String),
}

pub(super) struct Finder<'f, 'a> {
    pub analysis: &'f Analysis<'a>,
    pub numbers: &'f Numbers,
    pub site: Site,
}

impl Finder<'_, '_> {
    /// The program's own names, outermost and earliest first.
    pub fn bindings(&self) -> Vec<Binding> {
        let (model, workspace) = (&self.analysis.resolver.model, self.analysis.workspace);
        let (func, reached) = (model[self.site.scope].func, workspace.sources.trail(self.site.reached));
        let names = model.names_in_scope(self.site.scope, |pos| workspace.sources.trail(pos) < reached);
        let binding = |(name, decl): (_, DeclId)| {
            let role = match model[decl].kind {
                _ if model[func].parameters.contains(&decl) => Role::Parameter,
                DeclKind::Variable if model[model[decl].scope].func == func => Role::Local,
                _ => Role::Other,
            };
            Some(Binding { name: workspace.names.text(name).to_owned(), source: self.source(decl)?, role })
        };
        names.into_iter().rev().filter_map(binding).collect()
    }

    /// The names of the probe's function and of those around it, with dots between them.
    pub fn function_path(&self) -> String {
        let model = &self.analysis.resolver.model;
        let mut funcs: Vec<_> = model.enclosing(self.site.scope).map(|scope| model[scope].func).collect();
        funcs.dedup();
        let names = funcs.iter().rev().filter(|&&func| model[func].source().is_some());
        let names = names.map(|&func| model[func].name.map_or("fun", |name| self.analysis.workspace.names.text(name)));
        names.collect::<Vec<_>>().join(".")
    }

    fn source(&self, id: DeclId) -> Option<ValueSource> {
        let model = &self.analysis.resolver.model;
        let (decl, slot) = (&model[id], self.numbers.slot_of(id));
        let name = self.analysis.workspace.names.text(decl.name);
        let library =
            |space: crate::prelude::Space, name| Some(ValueSource::Library(format!("{}.{name}", space.name())));
        if let Some((source, _)) = model.library_scopes.iter().find(|library| library.1 == decl.scope) {
            return library(source.space, name);
        }
        let inside = match (decl.kind, decl.place) {
            (DeclKind::Builtin(builtin), _) => return library(builtin.space, builtin.name),
            (DeclKind::LibraryClass(class), _) => return library(class.info().space, class.info().name),
            (DeclKind::Space(space), _) => return Some(ValueSource::Library(space.name().to_owned())),
            (_, Place::Global) => return slot.map(ValueSource::Global),
            (DeclKind::Function(func), _) if !model[func].is_abstract() => {
                let function = self.numbers.number_of(func)?;
                match model.instance_around(model[func].parent) {
                    Some(context) => {
                        self.hops_to(context).map(|hops| ValueSource::Function { hops: Some(hops), function })
                    }
                    None => Some(ValueSource::Function { hops: None, function }),
                }
            }
            (_, Place::Slot) => self.hops_to(decl.scope).zip(slot).map(|(hops, slot)| ValueSource::Slot { hops, slot }),
            _ => return None,
        };
        inside.or_else(|| Some(ValueSource::Member(self.source(model[decl.scope].object?)?.into(), name.to_owned())))
    }

    fn hops_to(&self, scope: ScopeId) -> Option<usize> {
        let model = &self.analysis.resolver.model;
        model.enclosing(self.site.scope).filter(|&around| model[around].has_instance).position(|around| around == scope)
    }
}
