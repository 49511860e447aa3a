//! `--debug`. The program is interpreted as it is written, with a probe before each statement and each variable in a
//! slot, so what the debugger shows is never stale. It stops at the safepoint that a probe asks for.
//!
//! Ctrl-C stops the program at its next probe. If it waits and so reaches none, a second one throws `sigint` as usual.

mod breakpoints;
mod commands;
mod evaluation;
mod tracker;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::rc::Rc;

use foldhash::HashSet;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use self::breakpoints::Breakpoint;
use self::commands::Reply;
use self::evaluation::{Evaluator, shown};
use self::tracker::{Frame, Goal, Stop, Tracker};
use super::arguments::Arguments;
use super::{output, run};
use crate::bytecode::{Position, Program};
use crate::lower::{self, Compiler, Probes, Site};
use crate::prelude::Class;
use crate::runtime::alarm::Order;
use crate::runtime::{Failure, Finish, Place, Safepoint, Vm, signals};
use crate::stdlib::{self, debugging::Attached};
use crate::syntax::Diagnostics;
use crate::system::signals::note_interrupts;
use crate::vm::{self, Purpose, Session, Source};

const PROMPT: &str = "(dino) ";

/// How the user has ended a stop.
enum Verdict {
    Go(Goal),
    Quit,
}

/// Where the exception that has ended the program was thrown.
struct Wreck {
    fiber: u64,
    frames: Vec<Frame>,
    position: Option<Position>,
}

struct Debugger {
    tracker: Rc<RefCell<Tracker>>,
    evaluator: Evaluator,
    /// Absent if the commands do not come from a terminal.
    editor: Option<DefaultEditor>,
    last_command: String,
    breakpoints: BTreeMap<usize, Breakpoint>,
    breakpoints_made: usize,
    /// Of `next COUNT` or `step COUNT`.
    steps_left: usize,
    /// The selected fiber, its frames from the outermost on, and how far from the innermost the selected one is.
    fiber: u64,
    frames: Vec<Frame>,
    level: usize,
    failure: Option<Wreck>,
    has_quit: bool,
}

/// Gives the exit status.
pub fn run(source: &Source, arguments: &Arguments) -> Result<i32, Diagnostics> {
    let options = vm::Options { jit: crate::jit::Mode::Off, ..arguments.options() };
    let mut compiler =
        Compiler::new(lower::Options { probes: Probes::Debug, ..vm::compiler_options(&options, Purpose::Command) });
    let mut program = Program::default();
    match source {
        Source::File(path) => compiler.compile_file(path, &mut program)?,
        Source::Text(text) => compiler.compile_bytes("", text.clone(), &mut program)?,
        _ => return Err(output::error("the debugger needs the program's source")),
    }
    output::warn(&compiler.take_warnings());
    let mut session = Session::new(&options, false);
    // The debugger loads its expressions later.
    session.vm.settings_mut().interactive = true;
    session.load(program)?;
    session.vm.settings_mut().interactive = false;

    let tracker = Rc::new(RefCell::new(Tracker::new(compiler.sites())));
    session.vm.state::<Attached>().0 = Some(tracker.clone());
    let debugger = Rc::new(RefCell::new(Debugger::new(tracker, Evaluator::new(compiler, &options))));
    let shared = debugger.clone();
    *session.vm.on_safepoint() = Some(Box::new(move |vm| shared.borrow_mut().on_safepoint(vm)));
    signals::deliver_to(&mut session.vm);
    crate::ffi::report_crashes(&mut session.vm);
    note_interrupts();

    let finish = session.vm.run();
    let status = run::conclude(&mut session, &finish, arguments);
    if let Finish::Failed(failure) = &finish {
        let hook = session.vm.on_safepoint().take();
        debugger.borrow_mut().examine(&mut session.vm, failure);
        *session.vm.on_safepoint() = hook;
    }
    let status = run::shut_down(&mut session, status, arguments);
    if !debugger.borrow().has_quit {
        output::print(format!("The program has exited with status {status}.\n").as_bytes())?;
    }
    session.abandon();
    Ok(status)
}

fn complain(message: &str) {
    output::tell(&format!("error: {message}\n"));
}

/// Writes after what the program has written.
fn say(vm: &mut Safepoint, text: &str) {
    vm.enter(stdlib::send_standard_output);
    // There is nowhere to report that.
    let _ = output::print(text.as_bytes());
}

impl Debugger {
    fn new(tracker: Rc<RefCell<Tracker>>, evaluator: Evaluator) -> Self {
        let editor = io::stdin().is_terminal().then(DefaultEditor::new).and_then(Result::ok);
        let (last_command, breakpoints, breakpoints_made, steps_left, fiber, frames, level, failure, has_quit) =
            Default::default();
        Self {
            tracker,
            evaluator,
            editor,
            last_command,
            breakpoints,
            breakpoints_made,
            steps_left,
            fiber,
            frames,
            level,
            failure,
            has_quit,
        }
    }

    fn site(&self, probe: usize) -> Site {
        self.tracker.borrow().sites[probe]
    }

    /// Leaves out the frames that have ended unnoticed, as a callback's does when it returns to the library.
    fn still_running(&self, mut frames: Vec<Frame>, stack: impl Iterator<Item = Place>) -> Vec<Frame> {
        let functions: HashSet<_> = stack.map(|place| place.function).collect();
        frames.retain(|frame| functions.contains(&self.site(frame.probe).function));
        frames
    }

    fn on_safepoint(&mut self, vm: &mut Safepoint) {
        let Some(stop) = self.tracker.borrow_mut().stop.take() else { return };
        self.tracker.borrow_mut().is_paused = true;
        // An expression may throw, and a handler of the program may be about to pass its own exception on.
        let exception = vm.enter(|vm| vm.keep(vm.exception()));
        let verdict = self.on_stop(vm, stop);
        vm.enter(|vm| {
            vm.restore_exception(vm.kept(exception));
            stop.result.into_iter().chain([exception]).for_each(|kept| vm.release(kept));
        });
        let mut tracker = self.tracker.borrow_mut();
        match verdict {
            Some(Verdict::Go(goal)) => tracker.goal = goal,
            Some(Verdict::Quit) => return vm.enter(|vm| vm.alarm.order(Order::Exit(0))),
            None => {}
        }
        tracker.is_paused = false;
    }

    /// Gives nothing if it was no stop after all.
    fn on_stop(&mut self, vm: &mut Safepoint, stop: Stop) -> Option<Verdict> {
        let (here, goal) = (*self.tracker.borrow().fibers.get(&stop.fiber)?.frames.last()?, self.tracker.borrow().goal);
        let heading = match (self.hit_breakpoint(vm, here), goal) {
            (Some(number), _) => format!("Breakpoint {number}, "),
            _ if stop.is_interrupt => "Interrupted in ".to_owned(),
            _ if !stop.is_goal => return None,
            (_, Goal::Line { over, .. }) if self.steps_left > 0 => {
                self.steps_left -= 1;
                return Some(Verdict::Go(Goal::Line { fiber: stop.fiber, from: here, over }));
            }
            (_, Goal::AnyStatement) => "Stopped at the start, in ".to_owned(),
            _ => String::new(),
        };
        let switch =
            if stop.fiber == self.fiber { String::new() } else { format!("[Switching to fiber {}]\n", stop.fiber) };
        let frames = self.still_running(self.tracker.borrow().fibers[&stop.fiber].frames.clone(), vm.call_stack());
        (self.fiber, self.frames, self.level) = (stop.fiber, frames, 0);
        vm.enter(|vm| self.tracker.borrow_mut().drop_ended_fibers(vm));
        let result = stop
            .result
            .map(|result| format!("Value returned: {}\n", vm.enter(|vm| shown(vm, Some(vm.kept(result)), usize::MAX))));
        let report = [switch, heading, self.whereabouts(vm).unwrap_or_default(), result.unwrap_or_default()].concat();
        say(vm, &report);
        Some(self.converse(vm))
    }

    /// Lets the user look at the frames that an uncaught exception has left.
    fn examine(&mut self, vm: &mut Vm, failure: &Failure) {
        vm.enter(|vm| self.tracker.borrow_mut().note_throw(vm));
        let Some(throw) = self.tracker.borrow_mut().throw.take() else { return };
        let frames = self.still_running(throw.frames, failure.trace.iter().copied());
        self.tracker.borrow_mut().is_paused = true;
        if frames.is_empty() || failure.class == Class::Sigterm.info().name {
            return;
        }
        let Ok(vm) = &mut vm.reopen() else { return };
        self.failure = Some(Wreck { fiber: throw.fiber, frames: frames.clone(), position: failure.position });
        (self.fiber, self.frames, self.level) = (throw.fiber, frames, 0);
        let report =
            format!("Stopped at an uncaught `{}` in {}", failure.class, self.whereabouts(vm).unwrap_or_default());
        say(vm, &report);
        self.converse(vm);
    }

    fn converse(&mut self, vm: &mut Safepoint) -> Verdict {
        self.steps_left = 0;
        let verdict = loop {
            let Some(line) = self.read_command(vm) else { break Verdict::Quit };
            note_interrupts();
            let was_interactive = std::mem::replace(&mut vm.settings_mut().interactive, true);
            let reply = if line.is_empty() || line.starts_with('#') {
                Ok(Reply::Text(String::new()))
            } else {
                self.obey(vm, &line)
            };
            vm.settings_mut().interactive = was_interactive;
            match reply {
                Ok(Reply::Text(text)) => say(vm, &text),
                Ok(Reply::Leave(verdict)) => break verdict,
                Err(message) => complain(&message),
            }
        };
        self.has_quit = matches!(verdict, Verdict::Quit);
        verdict
    }

    /// At a terminal, an empty line repeats the last command. Gives nothing at the end of the input.
    fn read_command(&mut self, vm: &mut Safepoint) -> Option<String> {
        let Some(editor) = &mut self.editor else {
            let line = vm.enter(|vm| stdlib::raw_input_line(vm, true)).ok().filter(|line| !line.is_empty())?;
            return Some(String::from_utf8_lossy(&line).trim().to_owned());
        };
        match editor.readline(PROMPT) {
            Ok(line) if line.trim().is_empty() => {}
            Ok(line) => self.last_command = line.trim().to_owned(),
            Err(ReadlineError::Interrupted) => return Some(String::new()),
            Err(_) => return None,
        }
        editor.add_history_entry(&self.last_command).ok()?;
        Some(self.last_command.clone())
    }
}
