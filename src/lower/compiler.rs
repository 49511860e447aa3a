//! The front end as one object: source in, bytecode or diagnostics out.

use std::path::Path;

use super::analysis::Analysis;
use super::bindings::{Binding, Finder};
use super::function::{lower_function, lower_main};
use super::linker::{Linker, Numbers};
use super::probe::{Probes, Site};
use crate::bytecode::{MAX_FUNCTIONS, Program};
use crate::prelude::LibraryName;
use crate::resolve::FuncId;
use crate::syntax::ast::Stmt;
use crate::syntax::{self, Diagnostic, Diagnostics, Problem, SourceFile, Workspace};

/// Of more errors than this, only the first are shown.
const MAX_ERRORS: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Include paths, embedded modules, the default encoding, and whether this is a REPL.
    pub syntax: syntax::Options,
    /// Every builtin of the library.
    pub library: Vec<LibraryName>,
    /// A top-level function to call after the top-level code.
    pub entry: Option<String>,
    pub probes: Probes,
}

struct Inputs {
    workspace: Workspace,
    library: Vec<LibraryName>,
}

struct State<'a> {
    analysis: Analysis<'a>,
    numbers: Numbers,
    entry: Option<String>,
}

self_cell::self_cell! {
    struct Parts {
        owner: Inputs,
        #[not_covariant]
        dependent: State,
    }
}

/// Compiles source text and appends it to a [`Program`], whose `main` becomes the new top-level code.
///
/// With [`syntax::Options::interactive`] it can be given input after input for the same program. Top-level
/// declarations then stay in scope, a redefined function replaces the old one for its callers, `main` returns the value
/// of a final expression statement, and an input with errors declares nothing. Otherwise it is good for one input.
///
/// Deeply nested source needs a large stack; 1 GB is enough for anything within the limits.
pub struct Compiler(Parts);

impl Compiler {
    pub fn new(options: Options) -> Self {
        let inputs = Inputs { workspace: Workspace::new(options.syntax), library: options.library };
        Self(Parts::new(inputs, |inputs| {
            let mut analysis = Analysis::new(&inputs.workspace, &inputs.library);
            analysis.resolver.model.is_debugged = options.probes == Probes::Debug;
            State { analysis, numbers: Numbers::new(options.probes), entry: options.entry }
        }))
    }

    pub fn compile_file(&mut self, path: &Path, program: &mut Program) -> Result<(), Diagnostics> {
        self.compile(|workspace| workspace.load_file(path), program)
    }

    /// `name` is the file name that diagnostics show.
    pub fn compile_bytes(&mut self, name: &str, bytes: Vec<u8>, program: &mut Program) -> Result<(), Diagnostics> {
        self.compile(|workspace| workspace.load_bytes(name, bytes), program)
    }

    /// The names that the inputs so far have declared or exposed at top level.
    pub fn top_level_names(&self) -> Vec<String> {
        self.0.with_dependent(|_, state| state.analysis.resolver.top_level_names().map(str::to_owned).collect())
    }

    /// Where the probes are, by their numbers.
    pub fn sites(&self) -> Vec<Site> {
        self.0.with_dependent(|_, state| state.numbers.sites.clone())
    }

    /// The program's own names that code at a probe can use, outermost and earliest first.
    pub fn bindings_at(&self, site: Site) -> Vec<Binding> {
        self.0.with_dependent(|_, State { analysis, numbers, .. }| Finder { analysis, numbers, site }.bindings())
    }

    /// The name of a probe's function, after those of the modules, classes and functions around it.
    pub fn function_path_at(&self, site: Site) -> String {
        self.0.with_dependent(|_, State { analysis, numbers, .. }| Finder { analysis, numbers, site }.function_path())
    }

    /// What the inputs since the last call have done that is allowed, but is likely a mistake.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        self.0.with_dependent_mut(|Inputs { workspace, .. }, state| {
            state.analysis.resolver.warnings.drain(..).map(|warning| workspace.sources.diagnostic(warning)).collect()
        })
    }

    fn compile(
        &mut self,
        load: impl FnOnce(&Workspace) -> Result<&SourceFile, Diagnostic>,
        program: &mut Program,
    ) -> Result<(), Diagnostics> {
        self.0.with_dependent_mut(|Inputs { workspace, .. }, state| {
            let file = load(workspace)?;
            let (checkpoint, included) = (state.analysis.resolver.checkpoint(), state.analysis.included.clone());
            state.compile(workspace, file, program).inspect_err(|_| {
                state.analysis.resolver.roll_back(&checkpoint);
                state.analysis.included = included;
            })
        })
    }
}

impl<'a> State<'a> {
    fn compile(
        &mut self,
        workspace: &'a Workspace,
        file: &'a SourceFile,
        program: &mut Program,
    ) -> Result<(), Diagnostics> {
        let first_func = self.analysis.resolver.model.funcs.len();
        let syntax::Parsed { statements, mut problems, incomplete, .. } =
            self.analysis.analyze(file, self.entry.as_deref());
        if problems.is_empty() {
            problems = self.lower(workspace, file, statements, first_func, program);
        }
        if problems.is_empty() {
            return Ok(());
        }
        let omitted = problems.split_off(problems.len().min(MAX_ERRORS)).len();
        let mut errors: Vec<_> = problems.into_iter().map(|problem| workspace.sources.diagnostic(problem)).collect();
        errors.extend((omitted > 0).then(|| Diagnostic::error(None, format!("{omitted} more errors are not shown"))));
        Err(Diagnostics { errors, incomplete })
    }

    fn lower(
        &mut self,
        workspace: &Workspace,
        file: &SourceFile,
        statements: &[Stmt],
        first_func: usize,
        program: &mut Program,
    ) -> Vec<Problem> {
        let c_fragments = std::mem::take(&mut self.analysis.resolver.model.c_fragments);
        let library_code = std::mem::take(&mut self.analysis.resolver.model.library_code);
        let module_flags = std::mem::take(&mut self.analysis.resolver.model.new_module_flags);
        let model = &self.analysis.resolver.model;
        let mut linker = Linker::new((model, &self.analysis.types), workspace, program, &mut self.numbers);
        linker.position(file.start);
        for (pos, text) in c_fragments {
            linker.add_c_fragment(pos, text);
        }
        let main = linker.begin_main();
        // The library's functions are compiled only if something names them.
        for (index, _) in model.funcs.iter().enumerate().skip(first_func).filter(|(_, func)| !func.in_library) {
            linker.function(FuncId(index as u32));
        }
        linker.program.functions[main as usize] =
            lower_main(&mut linker, &library_code, &module_flags, statements, file, first_func);
        if workspace.options.interactive {
            linker.renew_trust_of_modules();
        }
        linker.describe_top_level();
        loop {
            while let Some((func, id)) = linker.queue.pop_front() {
                linker.program.functions[id as usize] = lower_function(&mut linker, func, id);
            }
            linker.describe_library();
            if linker.queue.is_empty() {
                break;
            }
        }
        let count = linker.program.functions.len().max(linker.program.blocks.len());
        linker.check_limit(count, MAX_FUNCTIONS, "functions or blocks", file.start);
        if linker.problems.is_empty() {
            linker.program.main = main;
        }
        linker.problems
    }
}
