//! The builtins under the space `process`, whose own functions are in `prelude/process.d`.

mod child;
mod launch;

use std::cell::RefCell;
use std::io;
use std::time::{Duration, Instant};

use child::Child;
use rustix::event::PollFlags;
use rustix::process::{Pid, Signal, WaitOptions};

use super::bytes::{check_room, decoded, encoded};
use super::errors::system_error;
use super::io::codec::{Codec, from_system};
use super::options::{OrNil, given};
use super::state_of;
use crate::prelude::Class;
use crate::runtime::{Mutator, Opaque, Result, Table, Text, Value, Vector, View, Wait};

/// Counted for each command, so that a collection comes before dropped ones use up the descriptors.
const JOB_BYTES: usize = 1 << 16;

/// What `process_advance` gives.
const PENDING: i64 = 0;
const REACHED: i64 = 1;
const TIMED_OUT: i64 = 2;

struct Job {
    child: Child,
    name: String,
    codec: Codec,
    deadline: Option<Instant>,
    is_checked: bool,
    /// How much of the waiting output is known to hold no newline.
    searched: usize,
    orphans: Orphans,
}

/// The commands that the program has dropped while they ran. Each stays in the system's tables until it is waited for.
#[derive(Clone, Default)]
struct Orphans(std::rc::Rc<RefCell<Vec<Pid>>>);

impl Orphans {
    fn reap(&self) {
        self.0.borrow_mut().retain(|&id| matches!(rustix::process::waitpid(Some(id), WaitOptions::NOHANG), Ok(None)));
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if !self.child.has_ended().unwrap_or(true) {
            self.orphans.0.borrow_mut().push(Pid::from_child(&self.child.process));
        }
    }
}

/// What a fiber waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Sent,
    Line,
    Bytes(usize),
    End,
}

impl Job {
    /// The length of the first line that waits, with its newline.
    fn line_length(&mut self) -> Option<usize> {
        let waiting = self.child.output.waiting();
        let newline = memchr::memchr(b'\n', &waiting[self.searched..]).map(|offset| self.searched + offset);
        self.searched = newline.unwrap_or(waiting.len());
        newline.map(|newline| newline + 1)
    }

    fn has_reached(&mut self, goal: Goal) -> io::Result<bool> {
        let Child { input, output, errors, is_input_whole, .. } = &self.child;
        Ok(match goal {
            Goal::Sent => !input.is_open() || input.waiting().is_empty() && !is_input_whole,
            Goal::Line => !output.is_open() || self.line_length().is_some(),
            Goal::Bytes(count) => !output.is_open() || output.waiting().len() >= count,
            Goal::End => {
                let is_drained = !output.is_open() && !errors.is_open();
                self.child.has_ended()? && is_drained
            }
        })
    }

    fn advance<'gc>(&mut self, vm: &mut Mutator<'gc>, goal: Goal) -> Result<i64> {
        let failed =
            |vm: &mut Mutator<'gc>, job: &Self, error| system_error(vm, format_args!("talk to {}", job.name), error);
        vm.check_signal()?;
        if self.has_reached(goal).map_err(|error| failed(vm, self, error))? {
            return Ok(REACHED);
        }
        if self.child.exchange().map_err(|error| failed(vm, self, error))? {
            check_room(vm, 2 * (self.child.output.waiting().len() + self.child.errors.waiting().len()))?;
            // A command that never pauses must still meet its deadline, unless it has already ended.
            if self.deadline.is_none_or(|deadline| Instant::now() < deadline) || self.child.has_ended().unwrap_or(false)
            {
                return Ok(PENDING);
            }
        }
        let left = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        if left == Some(Duration::ZERO) {
            self.child.stop();
            return Ok(TIMED_OUT);
        }
        let (events, longest) = self.child.awaited(goal == Goal::End);
        let wait =
            Wait::default().until(longest.map(|time| Instant::now() + time).into_iter().chain(self.deadline).min());
        let add =
            |wait: Wait, (end, flags)| if flags == PollFlags::OUT { wait.writable(end) } else { wait.readable(end) };
        Err(vm.wait(events.into_iter().fold(wait, add)))
    }

    fn take_output<'gc>(&mut self, vm: &mut Mutator<'gc>, count: usize, ending: usize) -> Result<Text<'gc>> {
        let (output, source) = (&mut self.child.output, format_args!("the output of {}", self.name));
        let text = decoded(vm, &mut self.codec, &output.waiting()[..count - ending], source, output.offset);
        output.consume(count);
        self.searched = 0;
        text
    }
}

crate::builtins! { Hidden;
    /// Starts a command, and gives its state.
    fn process_start(vm, arguments: Value, options: Option<OrNil<Table>>, is_streamed: bool = false) -> Opaque {
        let job = launch::launch(vm, arguments, given(options), is_streamed)?;
        Ok(vm.new_opaque(RefCell::new(job), JOB_BYTES))
    }

    /// Works toward a goal: 's' all input sent, 'l' a line read, 'e' the end, or a count of bytes read.
    fn process_advance(vm, state: Opaque, goal: Value) -> i64 {
        let goal = match goal.view() {
            View::Char(code) if code == u32::from('s') => Goal::Sent,
            View::Char(code) if code == u32::from('l') => Goal::Line,
            View::Char(_) => Goal::End,
            _ => Goal::Bytes(vm.argument::<i64>("read", 1, goal)?.max(0) as usize),
        };
        let mut job = state_of::<Job>(vm, &state)?;
        job.child.is_input_whole |= goal == Goal::End;
        job.advance(vm, goal)
    }

    /// Adds to the input that waits to be sent; nil ends the input.
    fn process_send(vm, state: Opaque, string: Option<OrNil<Text>>) -> () {
        let job = &mut *state_of::<Job>(vm, &state)?;
        match given(string) {
            None => job.child.is_input_whole = true,
            Some(string) if job.child.input.is_open() && !job.child.is_input_whole => job.child.input.add(&encoded(vm, &mut job.codec, string)?),
            Some(_) => return Err(vm.raise(Class::Epipe, format_args!("the input of {} is closed", job.name))),
        }
        Ok(())
    }

    /// Throws if the command has not taken all of its input.
    fn process_check_sent(vm, state: Opaque) -> () {
        let job = state_of::<Job>(vm, &state)?;
        match job.child.input.waiting() {
            [] => Ok(()),
            _ => Err(vm.raise(Class::Epipe, format_args!("{} has stopped reading its input", job.name))),
        }
    }

    /// The line that waits, without its ending, or with a `count` up to so many bytes.
    fn process_take(vm, state: Opaque, count: Option<i64>) -> Text {
        let job = &mut *state_of::<Job>(vm, &state)?;
        let (line, waiting) = (job.line_length(), job.child.output.waiting());
        if waiting.is_empty() && count.is_none_or(|count| count > 0) {
            return Err(vm.raise(Class::Eof, format_args!("there is nothing more to read from {}", job.name)));
        }
        let Some(count) = count else {
            let ending = line.map_or(0, |length| 1 + usize::from(waiting[..length].ends_with(b"\r\n")));
            return job.take_output(vm, line.unwrap_or(waiting.len()), ending);
        };
        let bytes = vm.new_latin1(&waiting[..waiting.len().min(count.max(0) as usize)])?;
        job.child.output.consume(bytes.len());
        job.searched = 0;
        Ok(bytes)
    }

    /// The status, the output that is left, the error output, and whether a failure is to be thrown.
    fn process_outcome(vm, state: Opaque) -> Vector {
        let job = &mut *state_of::<Job>(vm, &state)?;
        let output = job.take_output(vm, job.child.output.waiting().len(), 0)?;
        // A complaint is never lost to a fault in its own encoding.
        let errors = job.child.errors.waiting();
        let errors = decoded(vm, &mut job.codec, errors, "", 0).map(|text| *text).or_else(|_| from_system(vm, errors))?;
        vm.vector_of(&[job.child.status.map(i64::from).into(), output.into(), errors.into(), job.is_checked.into()])
    }

    /// The id of the process.
    fn process_id(vm, state: Opaque) -> i64 { Ok(state_of::<Job>(vm, &state)?.child.process.id().into()) }

    /// Whether it has yet to end.
    fn process_is_running(vm, state: Opaque) -> bool { Ok(!state_of::<Job>(vm, &state)?.child.has_ended().unwrap_or(true)) }

    /// Sends it a signal.
    fn process_signal(vm, state: Opaque, number: i64) -> () {
        let signal = i32::try_from(number).ok().and_then(Signal::from_named_raw);
        let signal = signal.ok_or_else(|| vm.refuse(Class::Parvalue, "no signal is numbered by", number.into()))?;
        state_of::<Job>(vm, &state)?.child.signal(signal);
        Ok(())
    }

    /// Ends it, if it has not ended.
    fn process_stop(vm, state: Opaque) -> () {
        state_of::<Job>(vm, &state)?.child.stop();
        Ok(())
    }
}
