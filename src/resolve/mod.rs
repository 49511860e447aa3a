//! Binds each name to its declaration, makes the compile-time checks, and decides where variables live.
//!
//! One walk over the tree fills a [`Model`] and marks the tree with ids into it:
//!
//! | Node | Its mark |
//! |---|---|
//! | a name, or a declared identifier | the [`DeclId`] |
//! | `a.b` | the [`DeclId`] of `b` if `a` is an `obj` or a space, else [`DeclId::NONE`] |
//! | an anonymous function | the [`FuncId`] |
//! | a block | the [`ScopeId`]; a catch's `e` and an `rmatch` case's `m` are its first declaration |

mod ahead;
mod annotation;
mod declaration;
mod expression;
mod externs;
mod inlay;
mod kind;
mod library;
mod model;
mod module;
mod pattern;
mod released;
mod scope;
mod statement;
mod storage;

use foldhash::{HashMap, HashSet};

pub use self::annotation::{Shape, Type};
pub use self::model::*;
use self::scope::Surroundings;
use crate::prelude::{LibraryName, Space};
use crate::syntax::ast::{FunctionKind, Stmt};
use crate::syntax::{Pos, Problem, Symbol, Workspace};

/// How deep an expression's tree may be. Each operator of a chain like `a + b + c` adds a level.
pub const MAX_EXPRESSION_DEPTH: u32 = 150_000;

pub struct Resolver<'a> {
    workspace: &'a Workspace,
    builtins: &'a [LibraryName],
    pub model: Model<'a>,
    here: Surroundings<'a>,
    problems: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// Complaints that something is missing, which a statement lost to a syntax error may explain.
    absences: Vec<Problem>,
    /// The names of this input that have been reported as not declared.
    undeclared: HashSet<Symbol>,
    /// The members of each `obj`, and of each part of the library that is written in Dino.
    members: HashMap<(ScopeId, Symbol), DeclId>,
    library_names: HashMap<(Option<Space>, Symbol), DeclId>,
    /// Each `.name` to be looked up at run time.
    member_uses: Vec<(Symbol, Pos)>,
    /// A module of this input could not be read.
    has_unknown_members: bool,
    /// The first declaration of the current input.
    first_decl: DeclId,
    /// How much of the model has its storage decided: declarations, then scopes.
    placed: (usize, usize),
    depth: u32,
    /// A part of this input lies too deep to be resolved.
    pub is_too_deep: bool,
}

/// The top-level scope as it was before an input.
pub struct Checkpoint {
    shadowed: usize,
    decls: usize,
    funcs: usize,
    blocks: usize,
}

impl<'a> Resolver<'a> {
    pub fn new(workspace: &'a Workspace, builtins: &'a [LibraryName]) -> Self {
        let mut model = Model::default();
        model.add_scope(Scope::default());
        model.add_decl(Decl::new(workspace.names.intern(""), DeclKind::Variable, None));
        model.funcs.push(Func::new(Definition::Main, FunctionKind::Fun, None, ScopeId::TOP));
        Self {
            workspace,
            builtins,
            model,
            here: Surroundings::new(ScopeId::TOP, false),
            problems: Vec::new(),
            warnings: Vec::new(),
            absences: Vec::new(),
            undeclared: HashSet::default(),
            members: HashMap::default(),
            library_names: HashMap::default(),
            member_uses: Vec::new(),
            has_unknown_members: false,
            first_decl: DeclId::NONE,
            placed: (1, 0),
            depth: 0,
            is_too_deep: false,
        }
    }

    /// Resolves a program, or the REPL's next input. `is_whole` tells that no statement is missing from the tree.
    pub fn resolve(&mut self, statements: &'a [Stmt<'a>], is_whole: bool) -> Vec<Problem> {
        self.first_decl = DeclId(self.model.decls.len() as u32);
        self.undeclared.clear();
        (self.here.named_early, self.has_unknown_members, self.is_too_deep) = (0, false, false);
        self.scope_statements(statements);
        self.settle_scope();
        self.check_member_uses();
        let absences = std::mem::take(&mut self.absences);
        self.problems.extend(absences.into_iter().filter(|_| is_whole));
        // The types of a program with errors are still checked, and for that its storage must be known.
        if self.problems.is_empty() || self.model.has_annotations {
            storage::place(&mut self.model, self.placed, self.workspace.options.interactive);
            self.placed = (self.model.decls.len(), self.model.scopes.len());
        }
        std::mem::take(&mut self.problems)
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let top = &self.model[ScopeId::TOP];
        let (decls, funcs, blocks) = (top.decls.len(), top.funcs.len(), top.blocks.len());
        Checkpoint { shadowed: self.here.shadowed_count(), decls, funcs, blocks }
    }

    /// Forgets the top-level declarations made since the checkpoint.
    pub fn roll_back(&mut self, checkpoint: &Checkpoint) {
        self.here.unbind_to(checkpoint.shadowed);
        self.model.c_fragments.clear();
        self.model.new_module_flags.clear();
        let top = &mut self.model[ScopeId::TOP];
        top.decls.truncate(checkpoint.decls);
        top.funcs.truncate(checkpoint.funcs);
        top.blocks.truncate(checkpoint.blocks);
        top.destroy = top.destroy.filter(|destroy| top.funcs.contains(destroy));
    }

    /// The names that the program has in scope at top level.
    pub fn top_level_names(&self) -> impl Iterator<Item = &'a str> {
        self.here.bound_names().map(|name| self.text(name))
    }

    fn text(&self, name: Symbol) -> &'a str {
        self.workspace.names.text(name)
    }

    #[cold]
    fn error(&mut self, pos: Pos, message: impl Into<String>) {
        self.problems.push(Problem::new(pos, message));
    }

    /// Adds notes that show where a declaration comes from.
    fn with_origin(&self, mut problem: Problem, decl: DeclId, what: &str) -> Problem {
        let decl = &self.model[decl];
        if let Some(pos) = decl.pos {
            problem = problem.note(pos, format!("{what} is declared here"));
        }
        if let Some(pos) = decl.inlaid_by {
            problem = problem.note(pos, "and this `use` brings it in");
        }
        problem
    }
}

/// Adds a hint naming the candidate that is nearest in spelling, if one is near enough.
pub fn with_suggestion<'n>(problem: Problem, name: &str, candidates: impl Iterator<Item = &'n str>) -> Problem {
    let tolerance = (name.len() / 3).min(3);
    let distance = |candidate: &str| match candidate.eq_ignore_ascii_case(name) {
        true => 0,
        false => strsim::osa_distance(name, candidate),
    };
    let plausible = |candidate: &&str| name.len() <= 64 && candidate.len().abs_diff(name.len()) <= tolerance;
    match candidates.filter(plausible).map(|candidate| (distance(candidate), candidate)).min_by_key(|it| it.0) {
        Some((distance, nearest)) if distance <= tolerance => problem.hint(format!("did you mean `{nearest}`?")),
        _ => problem,
    }
}
