//! The process of one test, from inside: the file's top-level code, and then the test.

use std::path::Path;

use super::coverage;
use crate::bytecode::Program;
use crate::cli::arguments::Arguments;
use crate::cli::{output, run};
use crate::lower::{self, Compiler, Probes};
use crate::runtime::{Finish, signals};
use crate::stdlib::coverage::Counts;
use crate::syntax::Diagnostics;
use crate::vm::{self, Purpose, Session, report};

pub fn run(arguments: &Arguments, file: &Path, name: &str, counts: &Path) -> Result<i32, Diagnostics> {
    let mut options = arguments.options();
    options.arguments.clear();
    let probes = if arguments.coverage.is_some() { Probes::Coverage } else { Probes::None };
    let entry = Some(name.to_owned());
    let mut compiler =
        Compiler::new(lower::Options { entry, probes, ..vm::compiler_options(&options, Purpose::Command) });
    let mut program = Program::default();
    compiler.compile_file(file, &mut program)?;
    crate::optimize::program(&mut program);
    // The test may change the working folder.
    let files: Vec<_> = program.files.iter().map(|file| crate::syntax::canonical(file.name.as_ref())).collect();

    let mut session = Session::new(&options, false);
    session.load(program)?;
    signals::deliver_to(&mut session.vm);
    crate::ffi::report_crashes(&mut session.vm);
    let finish = session.vm.run();
    let mut status = run::conclude(&mut session, &finish, arguments);
    match &finish {
        // The last frame is the call of the test itself.
        Finish::Failed(failure) if !arguments.trace => {
            output::tell(&report::trace(
                &session.vm.image().program,
                &failure.trace[..failure.trace.len().saturating_sub(1)],
            ));
        }
        Finish::Exited(code, _) => {
            output::tell(&format!("`exit ({code})` ended the program before the test had ended\n"));
            status = 1;
        }
        _ => {}
    }
    let status = run::shut_down(&mut session, status, arguments);
    if probes == Probes::Coverage {
        let written = coverage::counts(&files, &compiler.sites(), &session.vm.state::<Counts>().0);
        std::fs::write(counts, written)
            .map_err(|cause| output::error(format!("cannot write the coverage: {cause}")))?;
    }
    session.abandon();
    Ok(status)
}
