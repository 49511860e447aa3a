//! Running one program, and reporting how it ended.

use std::fs;
use std::io::{self, IsTerminal};

use super::arguments::Arguments;
use super::profile::Profiler;
use super::{output, statistics};
use crate::bytecode;
use crate::runtime::{Finish, signals};
use crate::syntax::Diagnostics;
use crate::vm::{self, Purpose, Session, Source, report};

pub fn program(source: &Source, arguments: &Arguments) -> Result<i32, Diagnostics> {
    let options = arguments.options();
    let mut warnings = Vec::new();
    let compiled = vm::compile_with_warnings(source, &options, Purpose::Command, &mut warnings);
    let mut program = compiled.map_err(|errors| recognize_bytecode(source, errors))?;
    output::warn(&warnings);
    if arguments.dump {
        return output::print(bytecode::text::print(&program).as_bytes()).map(|()| 0);
    }
    if let Some(path) = &arguments.build {
        return super::build::write(path, program, &options, arguments.cpu.as_deref());
    }
    let mut session = Session::new(&options, false);
    if arguments.check {
        if let Some(other) = options.arguments.iter().find(|word| word.as_encoded_bytes().ends_with(b".d")) {
            output::tell(&format!(
                "dino: warning: `{}` is not checked: it is the program's argument\n",
                other.display()
            ));
        }
        session.load(program)?;
        let errors = crate::ffi::check(&session.vm.image().program, &session.toolchain);
        return if errors.is_empty() { Ok(0) } else { Err(Diagnostics { errors, incomplete: false }) };
    }
    if arguments.explain {
        session.vm.set_tier(Box::<crate::jit::explain::Explainer>::default());
    }
    let profiler = Profiler::if_wanted(arguments, &mut program)?;
    session.load(program)?;
    if !options.libraries.is_empty() {
        for refusal in crate::ffi::load_libraries(&mut session.vm) {
            output::tell(&format!("dino: warning: {refusal}\n"));
        }
    }
    loaded(session, profiler, arguments)
}

/// Runs the program of `session` to its end.
pub fn loaded(mut session: Session, mut profiler: Option<Profiler>, arguments: &Arguments) -> Result<i32, Diagnostics> {
    profiler.as_mut().map(|profiler| profiler.start(&mut session.vm)).transpose()?;
    signals::deliver_to(&mut session.vm);
    crate::ffi::report_crashes(&mut session.vm);
    let finish = session.vm.run();
    let status = conclude(&mut session, &finish, arguments);
    let status = shut_down(&mut session, status, arguments);
    let reported = profiler.map_or(Ok(()), |profiler| profiler.report(&mut session));
    if arguments.explain {
        output::tell(&super::explain::report(&mut session.vm));
    }
    if arguments.statistics {
        // Whatever follows a diagnostic and is not one starts with a space.
        let margin = if matches!(finish, Finish::Failed(_)) { " " } else { "" };
        output::tell(&textwrap::indent(&statistics::report(&mut session), margin));
    }
    session.abandon();
    reported.map(|()| status)
}

/// Replaces the syntax errors of a bytecode file that was given as source.
fn recognize_bytecode(source: &Source, errors: Diagnostics) -> Diagnostics {
    match source {
        Source::File(path)
            if path.is_file() && fs::read(path).is_ok_and(|text| text.starts_with(b"dino bytecode ")) =>
        {
            output::error(format!("`{}` is a bytecode file: run it with -i", path.display()))
        }
        _ => errors,
    }
}

/// Reports an uncaught exception, and gives the exit status.
pub fn conclude(session: &mut Session, finish: &Finish, arguments: &Arguments) -> i32 {
    if !matches!(finish, Finish::Returned) {
        session.vm.enter(crate::stdlib::send_standard_output);
    }
    let program = &session.vm.image().program;
    match finish {
        Finish::Returned => 0,
        Finish::Exited(status, frames) => {
            if arguments.trace {
                output::tell(&report::trace(program, frames));
            }
            *status
        }
        Finish::Failed(failure) => {
            output::diagnose(&report::diagnostic(program, failure).into());
            if arguments.trace || io::stderr().is_terminal() {
                output::tell(&report::trace(program, &failure.trace));
            }
            1
        }
    }
}

/// Ends the program. A failure on the way out replaces a `status` of success.
pub fn shut_down(session: &mut Session, mut status: i32, arguments: &Arguments) -> i32 {
    for finish in session.shut_down() {
        let later = conclude(session, &finish, arguments);
        status = if status == 0 { later } else { status };
    }
    status
}
