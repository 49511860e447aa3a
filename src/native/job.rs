//! A compilation on a thread of its own. Text goes in and bytes come out; loading is left to each job's owner.

use std::io::{self, PipeWriter};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::compile::Request;
use super::{Failure, Key, Library, Toolchain, without_signals};

const BACKGROUND_NICENESS: i32 = 5;

type Object = Result<Arc<[u8]>, Failure>;

/// A unit on its way to being a library. Jobs for the same unit share one run of the compiler.
///
/// Dropping the last of them kills the compiler and returns once nothing of it is left. Under `--save-temps` it waits
/// for the compiler instead, so that the saved files are complete.
pub struct Job(State);

enum State {
    Done(Result<Library, Failure>),
    Compiling(Arc<Compilation>),
}

/// One run of the compiler.
pub(super) struct Compilation {
    toolchain: Toolchain,
    key: Key,
    label: String,
    outcome: Arc<Outcome>,
    /// Closing this stops the compiler.
    cancel: Option<PipeWriter>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Outcome {
    progress: Mutex<Progress>,
    has_come: Condvar,
}

#[derive(Default)]
struct Progress {
    object: Option<Object>,
    wakes: Vec<Box<dyn FnOnce() + Send>>,
}

impl Outcome {
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Only the first call counts.
    fn settle(&self, object: Object) {
        let mut progress = self.progress();
        progress.object.get_or_insert(object);
        let wakes = std::mem::take(&mut progress.wakes);
        drop(progress);
        self.has_come.notify_all();
        wakes.into_iter().for_each(|wake| wake());
    }

    fn wait_for(&self, limit: Duration) -> Option<Object> {
        let waited = self.has_come.wait_timeout_while(self.progress(), limit, |progress| progress.object.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0.object.clone()
    }
}

/// Nobody is left waiting if the compiler's thread panics.
struct Promise(Arc<Outcome>);

impl Drop for Promise {
    fn drop(&mut self) {
        self.0.settle(Err(Failure::Cancelled));
    }
}

impl Compilation {
    pub fn start(toolchain: &Toolchain, request: Request) -> io::Result<Arc<Self>> {
        let (key, label, outcome) = (request.key, request.unit.label(), Arc::<Outcome>::default());
        let (cancelled, cancel) = io::pipe()?;
        let (shared, promise) = (toolchain.clone(), Promise(outcome.clone()));
        let work = move || {
            if request.unit.has_low_priority {
                // On Linux this changes only the calling thread, and what that starts.
                let _ = rustix::process::nice(BACKGROUND_NICENESS);
            }
            promise.0.settle(shared.compile_and_store(&request, &cancelled));
            shared.trim_cache();
        };
        let thread = without_signals(|| thread::Builder::new().name("dino-cc".to_owned()).spawn(work))?;
        let (toolchain, cancel, thread) = (toolchain.clone(), Some(cancel), Some(thread));
        Ok(Arc::new(Self { toolchain, key, label, outcome, cancel, thread }))
    }

    fn object(&self) -> Object {
        self.outcome.wait_for(Duration::MAX).unwrap_or(Err(Failure::Cancelled))
    }
}

impl Drop for Compilation {
    fn drop(&mut self) {
        if !self.toolchain.saves_temps() {
            self.cancel = None;
        }
        self.thread.take().map(JoinHandle::join);
    }
}

impl Job {
    pub(super) fn done(result: Result<Library, Failure>) -> Job {
        Job(State::Done(result))
    }

    pub(super) fn awaiting(compilation: Arc<Compilation>, wake: impl FnOnce() + Send + 'static) -> Job {
        let mut progress = compilation.outcome.progress();
        if progress.object.is_none() {
            progress.wakes.push(Box::new(wake));
            drop(progress);
        } else {
            drop(progress);
            wake();
        }
        Job(State::Compiling(compilation))
    }

    /// Whether [`Job::finish`] would return without waiting for the compiler.
    #[cfg(test)]
    pub fn is_done(&mut self) -> bool {
        self.wait_for(Duration::ZERO)
    }

    /// Waits at most `limit`, and says whether the job is done. Lets a caller look for Ctrl-C while it waits.
    pub fn wait_for(&mut self, limit: Duration) -> bool {
        let State::Compiling(compilation) = &self.0 else { return true };
        compilation.outcome.wait_for(limit).is_some()
    }

    /// Waits for the compiler if need be, and loads a copy of the unit on this thread.
    pub fn finish(self) -> Result<Library, Failure> {
        match self.0 {
            State::Done(result) => result,
            State::Compiling(it) => it.toolchain.load_new(it.key, &it.label, &it.object()?),
        }
    }

    /// The shared object of a job from [`Toolchain::start_unloaded`].
    pub fn finish_unloaded(self) -> Result<Vec<u8>, Failure> {
        match self.0 {
            State::Done(result) => result.map(|_| Vec::new()),
            State::Compiling(compilation) => compilation.object().map(|object| object.to_vec()),
        }
    }
}
