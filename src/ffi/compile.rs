//! From a file's fragments and typed externs to its shared object.

use std::time::Duration;

use super::earlier::Inheritance;
use super::typed::{Compile, Needs, Refusal, Request, Surroundings};
use super::{Setup, unit};
use crate::bytecode::{Position, Program};
use crate::native::{Failure, Job, Key, Library};
use crate::syntax::{Diagnostic, Location};

/// How often a wait for the compiler looks for Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

pub struct Plan<'a> {
    pub program: &'a Program,
    pub setup: &'a Setup,
    pub index: u32,
    pub inherited: &'a Inheritance,
    pub is_interactive: bool,
}

impl Plan<'_> {
    /// An extern that needs one of the `missing` symbols gets no wrapper.
    fn request(&self, missing: &[String], is_strict: bool) -> Request<'_> {
        let is_whole =
            |&index: &u32| missing.iter().all(|name| !Needs::of(self.program, [index]).symbols.contains(name));
        let externs: Vec<u32> = unit::typed_externs(self.program, self.index).map(|it| it.0).filter(is_whole).collect();
        let lent = externs.iter().copied().filter(|&index| self.inherited.is_lent(index)).collect();
        Request {
            program: self.program,
            externs,
            lent,
            surroundings: Surroundings::of(self.program, self.is_interactive),
            is_strict,
        }
    }

    fn fragments(&self) -> crate::native::Unit {
        unit::assemble(self.program, self.index, &self.setup.directory, self.inherited)
    }

    /// Compiles the unit, and runs none of it.
    pub fn object(&self, is_strict: bool) -> Result<Vec<u8>, Refusal> {
        let compile: Compile = &mut |unit| self.setup.toolchain.start_unloaded(unit)?.finish_unloaded();
        let unit = self.request(&[], is_strict).add_to(self.fragments(), compile)?;
        compile(unit).map_err(|failure| Refusal::of(self.program, failure))
    }

    /// Loads the unit, from the cache if it can. `may_go_on` is asked now and then while the compiler runs.
    pub fn load(&self, may_go_on: &mut dyn FnMut() -> bool) -> Result<Library, Refusal> {
        let (toolchain, fragments, whole) = (&self.setup.toolchain, self.fragments(), self.request(&[], false));
        // Only the compiler can tell what the wrappers' text is, so the cache remembers which unit this came to.
        let record = (!whole.externs.is_empty()).then(|| {
            format!(
                "externs {:?} {:?} {} {}",
                fragments.flags,
                fragments.directory,
                whole.description(),
                fragments.source
            )
        });
        let known = record.as_ref().and_then(|record| toolchain.read_blob(record)?.try_into().ok());
        if let Some(library) = known.and_then(|key| toolchain.load_cached(Key(u128::from_le_bytes(key)))) {
            return Ok(library);
        }
        let mut wait = |mut job: Job| {
            while !job.wait_for(SIGNAL_INTERVAL) {
                if !may_go_on() {
                    return Err(Failure::Cancelled);
                }
            }
            Ok(job)
        };
        let mut missing = Vec::new();
        loop {
            let request = self.request(&missing, false);
            let unit = request
                .add_to(fragments.clone(), &mut |probe| wait(toolchain.start_unloaded(probe)?)?.finish_unloaded())?;
            let failure = match wait(toolchain.start(unit, || {})).and_then(Job::finish) {
                Ok(library) => {
                    record
                        .filter(|_| missing.is_empty())
                        .inspect(|record| _ = toolchain.store_blob(record, &library.key().0.to_le_bytes()));
                    return Ok(library);
                }
                Err(failure) => failure,
            };
            // A typed extern that no library defines fails when it is called, as any other extern does.
            match failure
                .undefined_symbol()
                .filter(|&name| Needs::of(self.program, request.externs).symbols.contains(name))
            {
                Some(name) => missing.push(name.to_owned()),
                None => return Err(Refusal::of(self.program, failure)),
            }
        }
    }

    /// Each fault, with the declaration that has it; or else with the start of the unit.
    fn faults(&self, refusal: &Refusal) -> Vec<(Option<Position>, String)> {
        match refusal {
            Refusal::Declarations(faults) => faults
                .iter()
                .map(|(index, fault)| (Some(self.program.externs[*index as usize].position), fault.clone()))
                .collect(),
            Refusal::Compiler(failure) => match failure.compiler_output().trim_end() {
                "" => vec![(None, failure.to_string())],
                output => vec![(None, format!("the C code does not compile\n{output}"))],
            },
        }
    }

    /// The message of `sys.compile`.
    pub fn message(&self, refusal: &Refusal) -> String {
        let with_place = |(position, fault): (Option<Position>, String)| match position {
            Some(Position { file, line, column }) => {
                format!(
                    "{fault}\n{}:{line}:{column}: note: it is declared here",
                    self.program.files[usize::from(file)].name
                )
            }
            None => fault,
        };
        self.faults(refusal).into_iter().map(with_place).collect::<Vec<_>>().join("\n")
    }

    pub fn diagnostics(&self, refusal: &Refusal) -> Vec<Diagnostic> {
        let (file, start) = unit::start(self.program, self.index);
        let diagnostic = |(position, fault): (Option<Position>, String)| {
            let (file, line, column) = position
                .map_or((file, start, 1), |at| (&self.program.files[usize::from(at.file)], at.line, at.column.into()));
            let text = file.text.as_deref().and_then(|text| text.lines().nth(line.saturating_sub(1) as usize));
            Diagnostic::error(Some(Location::new(&file.name, line, column, text)), fault)
        };
        self.faults(refusal).into_iter().map(diagnostic).collect()
    }
}
