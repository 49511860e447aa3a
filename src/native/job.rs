//! A compilation on a thread of its own. Text goes in and bytes come out; loading is left to the job's owner.

use std::io::{self, PipeWriter};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::compile::Request;
use super::{Failure, Key, Library, Toolchain, without_signals};

const BACKGROUND_NICENESS: i32 = 5;

type Object = Result<Vec<u8>, Failure>;

/// A unit on its way to being a library.
///
/// Dropping a job kills its compiler and returns once nothing of it is left. Under `--save-temps` it waits for the
/// compiler instead, so that the saved files are complete.
pub struct Job(State);

enum State {
    Done(Result<Library, Failure>),
    Compiling(Worker),
}

struct Worker {
    toolchain: Toolchain,
    key: Key,
    label: String,
    results: Receiver<Object>,
    result: Option<Object>,
    /// Closing this stops the compiler.
    cancel: Option<PipeWriter>,
    thread: Option<JoinHandle<()>>,
}

impl Job {
    pub(super) fn done(result: Result<Library, Failure>) -> Job {
        Job(State::Done(result))
    }

    pub(super) fn spawn(
        toolchain: &Toolchain,
        request: Request,
        wake: impl FnOnce() + Send + 'static,
    ) -> io::Result<Job> {
        let (key, label) = (request.key, request.unit.label());
        let (cancelled, cancel) = io::pipe()?;
        let (sender, results) = mpsc::channel();
        let shared = toolchain.clone();
        let work = move || {
            if request.unit.has_low_priority {
                // On Linux this changes only the calling thread, and what that starts.
                let _ = rustix::process::nice(BACKGROUND_NICENESS);
            }
            let _ = sender.send(shared.compile_and_store(&request, &cancelled));
            wake();
            shared.trim_cache();
        };
        let thread = without_signals(|| thread::Builder::new().name("dino-cc".to_owned()).spawn(work))?;
        let (toolchain, cancel, thread) = (toolchain.clone(), Some(cancel), Some(thread));
        Ok(Job(State::Compiling(Worker { toolchain, key, label, results, result: None, cancel, thread })))
    }

    /// Whether [`Job::finish`] would return without waiting for the compiler.
    #[cfg(test)]
    pub fn is_done(&mut self) -> bool {
        self.wait_for(Duration::ZERO)
    }

    /// Waits at most `limit`, and says whether the job is done. Lets a caller look for Ctrl-C while it waits.
    pub fn wait_for(&mut self, limit: Duration) -> bool {
        let State::Compiling(worker) = &mut self.0 else { return true };
        if worker.result.is_none() {
            worker.result = match worker.results.recv_timeout(limit) {
                Ok(object) => Some(object),
                Err(RecvTimeoutError::Disconnected) => Some(Err(Failure::Cancelled)),
                Err(RecvTimeoutError::Timeout) => None,
            };
        }
        worker.result.is_some()
    }

    /// Waits for the compiler if need be, and loads the unit on this thread.
    pub fn finish(self) -> Result<Library, Failure> {
        match self.0 {
            State::Done(result) => result,
            State::Compiling(mut worker) => {
                let object = worker.object()?;
                worker.toolchain.load_new(worker.key, &worker.label, &object)
            }
        }
    }

    /// The shared object of a job from [`Toolchain::start_unloaded`].
    pub fn finish_unloaded(self) -> Result<Vec<u8>, Failure> {
        match self.0 {
            State::Done(result) => result.map(|_| Vec::new()),
            State::Compiling(mut worker) => worker.object(),
        }
    }
}

impl Worker {
    fn object(&mut self) -> Object {
        self.result.take().or_else(|| self.results.recv().ok()).unwrap_or(Err(Failure::Cancelled))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if !self.toolchain.saves_temps() {
            self.cancel = None;
        }
        self.thread.take().map(JoinHandle::join);
    }
}
