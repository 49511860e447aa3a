//! The front end up to lowering: parsing, resolution and the check of annotations.

use crate::prelude::LibraryName;
use crate::resolve::Resolver;
use crate::syntax::ast::{Call, Expr, ExprKind, Function, FunctionKind, Stmt, StmtKind};
use crate::syntax::{Included, Parsed, Pos, Problem, SourceFile, Symbol, Workspace};
use crate::types::{self, Types};

/// What is known of a program's inputs so far.
pub struct Analysis<'a> {
    pub workspace: &'a Workspace,
    pub resolver: Resolver<'a>,
    pub types: Types<'a>,
    pub included: Included<'a>,
}

impl<'a> Analysis<'a> {
    pub fn new(workspace: &'a Workspace, library: &'a [LibraryName]) -> Self {
        Self {
            workspace,
            resolver: Resolver::new(workspace, library),
            types: Types::default(),
            included: Included::default(),
        }
    }

    /// Takes in an input, and gives its tree with all its errors in reading order. With an `entry`, the input ends in a
    /// call of its function of that name.
    pub fn analyze(&mut self, file: &'a SourceFile, entry: Option<&str>) -> Parsed<'a> {
        let workspace = self.workspace;
        let mut parsed = workspace.parse(file, &mut self.included);
        if let Some(function) =
            top_level_functions(parsed.statements).find(|&(name, _)| Some(workspace.names.text(name)) == entry)
        {
            parsed.statements = followed_by_call(workspace, parsed.statements, function);
        }
        let Parsed { statements, first_gap, ref mut problems, .. } = parsed;
        let model = &mut self.resolver.model;
        let (first_decl, first_func) = (model.decls.len(), model.funcs.len());
        // An editor wants the inferred types of any program.
        model.has_annotations |= workspace.options.is_lenient;
        // After a statement that was lost, other errors may be mere consequences.
        let gap = first_gap.map(|gap| workspace.sources.trail(gap));
        let is_reliable =
            |problem: &Problem| gap.as_ref().is_none_or(|gap| workspace.sources.trail(problem.pos) < *gap);
        problems.extend(self.resolver.resolve(statements, gap.is_none()).into_iter().filter(is_reliable));
        let model = &self.resolver.model;
        // The lost statement may have been the test that makes the others right.
        if model.has_annotations && (gap.is_none() || workspace.options.is_lenient) && !self.resolver.is_too_deep {
            let input = types::Input { statements, model, workspace, first_decl, first_func };
            problems.extend(self.types.check(&input, problems.is_empty()));
        }
        problems.sort_by_cached_key(|problem| workspace.sources.trail(problem.pos));
        problems.dedup();
        parsed
    }
}

/// The functions that a file itself defines outside every block.
pub fn top_level_functions<'a>(statements: &'a [Stmt<'a>]) -> impl Iterator<Item = (Symbol, Pos)> {
    statements.iter().filter_map(|statement| match statement.kind {
        StmtKind::Function(Function { kind: FunctionKind::Fun, name: Some(name), body: Some(_), .. }) => {
            Some((name.name, name.pos))
        }
        _ => None,
    })
}

fn followed_by_call<'a>(
    workspace: &'a Workspace,
    statements: &'a [Stmt<'a>],
    (name, pos): (Symbol, Pos),
) -> &'a [Stmt<'a>] {
    let arena = &workspace.arena;
    let call = arena.alloc(Call { callee: Expr::new(ExprKind::Name(name), pos), arguments: &[] });
    let call = StmtKind::Expr(arena.alloc(Expr::new(ExprKind::Call(call), pos)));
    arena.alloc([StmtKind::Include(arena.alloc(statements)), call].map(|kind| Stmt { kind, pos }))
}
