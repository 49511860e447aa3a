//! What resolution learns about a program: its declarations, scopes and functions.
//!
//! The tree refers to these through its marks. `use` copies the entries of a class but shares its tree, so the
//! marks in a copied function are read through that function's [`Inlay`]s.

use std::ops::{Index, IndexMut};

use foldhash::{HashMap, HashSet};

use super::Type;
use crate::prelude::{Class, LibraryName, Space};
use crate::syntax::ast::{self, Expr, FunctionKind, Stmt};
use crate::syntax::externs::Extern;
use crate::syntax::{Pos, Symbol};

macro_rules! tables {
    ($($id:ident => $field:ident: $entry:ty,)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl<'a> Index<$id> for Model<'a> {
            type Output = $entry;

            #[inline]
            fn index(&self, id: $id) -> &$entry {
                &self.$field[id.0 as usize]
            }
        }

        impl<'a> IndexMut<$id> for Model<'a> {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $entry {
                &mut self.$field[id.0 as usize]
            }
        }
    )*};
}

tables! {
    DeclId => decls: Decl<'a>,
    ScopeId => scopes: Scope,
    FuncId => funcs: Func<'a>,
    InlayId => inlays: Inlay,
}

impl DeclId {
    /// The mark of a name that is bound to nothing, or only at run time.
    pub const NONE: Self = Self(0);
}

impl ScopeId {
    pub const TOP: Self = Self(0);
}

impl FuncId {
    /// The top-level code.
    pub const MAIN: Self = Self(0);
}

#[derive(Default)]
pub struct Model<'a> {
    pub decls: Vec<Decl<'a>>,
    /// A scope comes after its parent.
    pub scopes: Vec<Scope>,
    pub funcs: Vec<Func<'a>>,
    pub inlays: Vec<Inlay>,
    /// The program can get at the context of any function.
    pub is_reflective: bool,
    /// Each variable of the program has a slot or a global, where a debugger can read it.
    pub is_debugged: bool,
    pub has_fibers: bool,
    pub has_annotations: bool,
    /// Each function that `use` has let another replace, with that other.
    pub overrides: Vec<[FuncId; 2]>,
    /// Some block has a `destroy`, so the program can tell how long a variable keeps its value alive.
    pub has_destroy: bool,
    /// The names that follow a dot and are looked up at run time.
    pub member_names: HashSet<Symbol>,
    pub aliases: Vec<Alias>,
    /// For each module, the variable that tells whether it has run.
    pub module_flags: HashMap<DeclId, DeclId>,
    /// Those of them that have yet to be cleared.
    pub new_module_flags: Vec<DeclId>,
    /// The inline C that has yet to be compiled in.
    pub c_fragments: Vec<(Pos, &'a str)>,
    /// The parts of the library written in Dino that were read and have yet to run.
    pub library_code: Vec<(ScopeId, &'a [Stmt<'a>])>,
    /// The scope of each space's part that is written in Dino.
    pub library_scopes: Vec<(&'static crate::prelude::Source, ScopeId)>,
    /// Each `extern class`, by the declaration of its ordinary class.
    pub extern_classes: Vec<(DeclId, &'a Extern<'a>)>,
}

#[derive(Clone, Copy, Debug)]
pub enum DeclKind<'a> {
    Variable,
    Function(FuncId),
    /// An `obj`, with the class behind it.
    Object(FuncId),
    ExternVariable(&'a Extern<'a>),
    Builtin(&'a LibraryName),
    LibraryClass(Class),
    Space(Space),
}

/// A name that `expose` or `import` has bound.
#[derive(Clone, Copy, Debug)]
pub struct Alias {
    pub name: Symbol,
    pub decl: DeclId,
    pub scope: ScopeId,
    pub pos: Pos,
}

/// Where a declaration's value is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    /// It needs no storage: a function, an extern or a library name.
    #[default]
    Nowhere,
    Register,
    /// In its scope's instance.
    Slot,
    Global,
    /// It always holds [`Decl::literal`].
    Literal,
}

#[derive(Clone, Debug)]
pub struct Decl<'a> {
    pub name: Symbol,
    pub kind: DeclKind<'a>,
    /// Absent for a library name.
    pub pos: Option<Pos>,
    pub scope: ScopeId,
    pub is_public: bool,
    pub is_val: bool,
    pub annotation: Option<&'a Type<'a>>,
    /// Declared inside an `if`, a loop header or the like, and so not offered to `use`.
    pub is_incidental: bool,
    /// The copy of an incidental declaration: inherited code can use it, but no name finds it.
    pub is_hidden: bool,
    /// It gets a value before anything after it in its function can read it.
    pub is_initialized: bool,
    /// The number or character that it starts with, if nothing can read it earlier.
    pub literal: Option<&'a Expr<'a>>,
    /// Another function than its own names it.
    pub is_captured: bool,
    /// It is written to after its declaration.
    pub is_assigned: bool,
    /// It is named other than to call it or to reach one of its members.
    pub escapes: bool,
    /// The `use` that copied it here.
    pub inlaid_by: Option<Pos>,
    /// The function of an earlier REPL input whose callers now get this one.
    pub replaces: Option<DeclId>,
    /// The builtin of the same name, which takes the calls whose argument count it accepts.
    pub overloads: Option<&'a LibraryName>,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ScopeKind {
    /// The program's outermost scope, or that of a part of the library.
    #[default]
    Top,
    Body,
    Block,
}

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    /// The function whose frame runs it.
    pub func: FuncId,
    pub decls: Vec<DeclId>,
    /// The functions written directly in it, anonymous ones too.
    pub funcs: Vec<FuncId>,
    pub blocks: Vec<ScopeId>,
    pub friends: Vec<FuncId>,
    /// The `obj` whose body it is.
    pub object: Option<DeclId>,
    /// It is entered at most once for each time that its parent is.
    pub is_outside_loops: bool,
    /// `this` means its instance.
    pub has_this: bool,
    /// Code in it looks a member up at run time, perhaps a private one of its own instance.
    pub looks_up_members: bool,
    /// An anonymous function in it may outlive the expression that makes it.
    pub has_escaping_literal: bool,
    pub destroy: Option<FuncId>,
    /// It is entered at most once in the program's run.
    pub runs_once: bool,
    pub has_instance: bool,
    /// The program can hold its instance as a value.
    pub is_visible: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Definition<'a> {
    Main,
    /// A forward declaration that was never completed has no body.
    Source(&'a ast::Function<'a>),
    Extern(&'a Extern<'a>),
    /// Stands for a standard class in `use`.
    LibraryClass(Class),
}

/// A class or function that another one uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Func(FuncId),
    Library(Class),
}

#[derive(Clone, Debug)]
pub struct Func<'a> {
    pub definition: Definition<'a>,
    pub kind: FunctionKind,
    pub name: Option<Symbol>,
    /// The scope in which it is written.
    pub parent: ScopeId,
    pub body: Option<ScopeId>,
    /// Its own, then those that `use` brought in, then `args`.
    pub parameters: Vec<DeclId>,
    pub is_variadic: bool,
    pub result: Option<&'a Type<'a>>,
    pub bases: Vec<Base>,
    /// The copies that led from its tree to it, in order.
    pub inlays: Vec<InlayId>,
    pub in_library: bool,
    /// It is the top-level code of a module, and so the class of an `obj`.
    pub is_module: bool,
}

/// What one `use` turned each part of the used class into.
#[derive(Clone, Debug, Default)]
pub struct Inlay {
    pub decls: HashMap<DeclId, DeclId>,
    pub scopes: HashMap<ScopeId, ScopeId>,
    pub funcs: HashMap<FuncId, FuncId>,
}

impl<'a> Decl<'a> {
    pub fn new(name: Symbol, kind: DeclKind<'a>, pos: Option<Pos>) -> Self {
        Self {
            name,
            kind,
            pos,
            scope: ScopeId::TOP,
            is_public: true,
            is_val: false,
            annotation: None,
            is_incidental: false,
            is_hidden: false,
            is_initialized: false,
            literal: None,
            is_captured: false,
            is_assigned: false,
            escapes: false,
            inlaid_by: None,
            replaces: None,
            overloads: None,
            place: Place::Nowhere,
        }
    }

    pub fn func(&self) -> Option<FuncId> {
        if let DeclKind::Function(func) = self.kind { Some(func) } else { None }
    }
}

impl<'a> Func<'a> {
    pub fn new(definition: Definition<'a>, kind: FunctionKind, name: Option<Symbol>, parent: ScopeId) -> Self {
        let (parameters, bases, inlays) = Default::default();
        Self {
            definition,
            kind,
            name,
            parent,
            body: None,
            parameters,
            is_variadic: false,
            result: None,
            bases,
            inlays,
            in_library: false,
            is_module: false,
        }
    }

    pub fn source(&self) -> Option<&'a ast::Function<'a>> {
        if let Definition::Source(source) = self.definition { Some(source) } else { None }
    }

    pub fn is_abstract(&self) -> bool {
        self.source().is_some_and(|source| source.body.is_none())
    }
}

impl<'a> Model<'a> {
    pub(super) fn add_decl(&mut self, decl: Decl<'a>) -> DeclId {
        self.decls.push(decl);
        DeclId(self.decls.len() as u32 - 1)
    }

    pub(super) fn add_scope(&mut self, scope: Scope) -> ScopeId {
        self.scopes.push(scope);
        ScopeId(self.scopes.len() as u32 - 1)
    }

    /// Adds a function, and lists it in its parent scope.
    pub(super) fn add_func(&mut self, func: Func<'a>) -> FuncId {
        let (id, parent) = (FuncId(self.funcs.len() as u32), func.parent);
        self.funcs.push(func);
        self[parent].funcs.push(id);
        id
    }

    /// The value of `true` or `false`.
    #[inline]
    pub fn truth(&self, decl: DeclId) -> Option<bool> {
        match self[decl].kind {
            DeclKind::Builtin(LibraryName { space: Space::Lang, name, .. }) => name.parse().ok(),
            _ => None,
        }
    }

    pub fn is_module(&self, decl: DeclId) -> bool {
        matches!(self[decl].kind, DeclKind::Object(func) if self[func].is_module)
    }

    /// `scope`, its parent, and so on.
    pub fn enclosing(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> + use<'_, 'a> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// The program's own names that code in `scope` can use, innermost first. `is_earlier` tells whether a declaration
    /// has been passed there.
    pub fn names_in_scope(&self, scope: ScopeId, is_earlier: impl Fn(Pos) -> bool) -> Vec<(Symbol, DeclId)> {
        let (mut names, mut later) = (Vec::new(), Vec::new());
        for scope in self.enclosing(scope) {
            for &id in self[scope].decls.iter().rev().filter(|&&id| !self[id].is_hidden) {
                match self[id].inlaid_by.or(self[id].pos) {
                    Some(pos) if is_earlier(pos) => names.push((self[id].name, id)),
                    _ => later.extend(self[id].func().map(|_| (self[id].name, id))),
                }
            }
            let aliases = self.aliases.iter().rev().filter(|alias| alias.scope == scope && is_earlier(alias.pos));
            names.extend(aliases.map(|alias| (alias.name, alias.decl)));
            if self[scope].kind == ScopeKind::Body && self[self[scope].func].is_module {
                break;
            }
        }
        let mut seen = HashSet::default();
        names.into_iter().chain(later).filter(|entry| seen.insert(entry.0)).collect()
    }

    /// The nearest scope with instances, from `scope` outwards. `None` stands for the top level.
    pub fn instance_around(&self, scope: ScopeId) -> Option<ScopeId> {
        self.enclosing(scope).find(|&scope| self[scope].has_instance)
    }
}
