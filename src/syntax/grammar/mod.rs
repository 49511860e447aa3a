//! The grammar, as nom parsers over a stream of tokens.
//!
//! One or two tokens of lookahead choose each rule, so no rule is ever tried twice. A rule that fails
//! gives up its statement; the statement list records the failure and resumes at the next statement.

mod annotation;
mod declaration;
mod expression;
mod externs;
mod files;
mod habits;
mod input;
mod interpolation;
mod loops;
mod statement;

use std::cell::{Cell, RefCell};

use foldhash::HashMap;

use self::input::{Context, Input};
use super::ast::Function;
use super::include::Identity;
use super::{Included, Parsed, Pos, Problem, SourceFile, Workspace};

/// What all the files of one parse share.
#[derive(Default)]
struct Progress<'a> {
    problems: RefCell<Vec<Problem>>,
    /// The first problem is that the text ends too early.
    incomplete: Cell<bool>,
    first_gap: Cell<Option<Pos>>,
    /// A limit was hit, so nothing more is read.
    abandoned: Cell<bool>,
    depth: Cell<u32>,
    /// The files inserted into the current block.
    included: RefCell<Vec<Identity>>,
    /// The includes being read, outermost first.
    open_includes: RefCell<Vec<Identity>>,
    modules: RefCell<HashMap<Identity, &'a Function<'a>>>,
    /// The modules being read, outermost first.
    open_modules: RefCell<Vec<(Identity, &'a SourceFile)>>,
}

pub(super) fn program<'a>(workspace: &'a Workspace, file: &'a SourceFile, included: &mut Included<'a>) -> Parsed<'a> {
    // The arena runs no destructors, so everything that owns memory is taken out again below.
    let progress = &*workspace.arena.alloc(Progress::default());
    progress.included.replace(std::mem::take(&mut included.files));
    progress.modules.replace(std::mem::take(&mut included.modules));
    let statements = statement::file(Input::start(Context::new(workspace, progress, file)));
    *included = Included { files: progress.included.take(), modules: progress.modules.take() };
    progress.open_modules.take();
    progress.open_includes.take();
    Parsed {
        statements,
        problems: progress.problems.take(),
        first_gap: progress.first_gap.get(),
        incomplete: progress.incomplete.get(),
    }
}
