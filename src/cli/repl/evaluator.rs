//! Compiles and runs one input after another, keeping what they declare.

use std::ops::ControlFlow::{self, Break, Continue};

use super::help;
use crate::cli::arguments::Arguments;
use crate::cli::{output, run, statistics};
use crate::lower::Compiler;
use crate::prelude::Class;
use crate::runtime::{Failure, Finish, Vm, signals};
use crate::syntax::Diagnostics;
use crate::vm::{self, Purpose, Session};

/// Whether the session goes on, or its exit status.
pub type Verdict = ControlFlow<i32>;

pub struct Evaluator<'a> {
    arguments: &'a Arguments,
    pub compiler: Compiler,
    pub session: Session,
    inputs: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(arguments: &'a Arguments) -> Self {
        let options = arguments.options();
        let (compiler, session) = (vm::compiler(&options, Purpose::Repl), Session::new(&options, true));
        Self { arguments, compiler, session, inputs: 0 }
    }

    /// Only an error that the session cannot survive is returned. Others are reported.
    pub fn evaluate(&mut self, input: Vec<u8>) -> Result<Verdict, Diagnostics> {
        if let Some(verdict) = self.command(&String::from_utf8_lossy(&input))? {
            return Ok(verdict);
        }
        self.inputs += 1;
        let name = format!("<input-{}>", self.inputs);
        let compiled = self.compiler.compile_bytes(&name, input, self.session.vm.program_mut());
        output::warn(&self.compiler.take_warnings());
        if let Err(errors) = compiled {
            output::diagnose(&errors);
            return Ok(Continue(()));
        }
        self.session.load_input()?;

        let vm = &mut self.session.vm;
        signals::deliver_to(vm);
        // A Ctrl-C that came too late for the last input is not meant for this one.
        let _ = vm.enter(|vm| vm.check_signal());
        let finish = match vm.run() {
            Finish::Returned => show_result(vm),
            finish => finish,
        };
        vm.enter(crate::stdlib::flush_all);
        let status = run::conclude(&mut self.session, &finish, self.arguments);
        crate::system::signals::release(libc::SIGTERM);
        Ok(match finish {
            Finish::Exited(..) => Break(status),
            Finish::Failed(failure) if failure.class == Class::Sigterm.info().name => Break(status),
            _ => Continue(()),
        })
    }

    /// Carries out a blank line, `help` or `exit`. A name that the user has declared is no command.
    fn command(&self, input: &str) -> Result<Option<Verdict>, Diagnostics> {
        let input = input.trim();
        let is_free = |word: &str| !self.compiler.top_level_names().iter().any(|name| name == word);
        let text = match input.trim_end_matches(';') {
            "" => String::new(),
            word @ ("exit" | "quit") if is_free(word) => return Ok(Some(Break(0))),
            _ => match help::topic(input).filter(|_| is_free("help")) {
                Some(topic) => help::on(topic, &self.session.vm.image().builtins),
                None => return Ok(None),
            },
        };
        output::print(text.as_bytes()).map(|()| Some(Continue(())))
    }

    pub fn shut_down(mut self, status: i32) -> i32 {
        let status = run::shut_down(&mut self.session, status, self.arguments);
        if self.arguments.statistics {
            output::tell(&statistics::report(&mut self.session));
        }
        self.session.abandon();
        status
    }
}

fn show_result(vm: &mut Vm) -> Finish {
    match vm.pipe_result(&["lang.inspect", "io.putln"]) {
        Ok(()) => Finish::Returned,
        Err(_) => Finish::Failed(Failure { trace: Vec::new(), position: None, ..vm.failure() }),
    }
}
