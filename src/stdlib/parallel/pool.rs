//! The threads of one program's workers, and the jobs that wait for them.
//!
//! Twice as many workers as there are cores may be at work. One that sleeps does not count, so jobs that wait for each
//! other all get a thread.

use std::collections::VecDeque;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};

use super::job::{Fault, Job};
use super::worker;
use crate::bytecode::Program;
use crate::runtime::alarm::{Activity, Alarm, locked};
use crate::runtime::{Mutator, Settings, Vm, Wakeup};
use crate::system::{memory, signals};

const STACK_BYTES: usize = 128 << 20;

/// Makes and ends the `Vm` of a worker, with the program's JIT.
pub trait Factory: Send + Sync {
    fn start(&self, settings: Settings) -> Vm;
    fn finish(&self, vm: &mut Vm);
}

/// One worker's share of a job.
pub struct Task {
    pub job: Arc<Job>,
    pub program: Arc<Program>,
    _activity: Activity,
}

pub struct Pool {
    pub factory: Arc<dyn Factory>,
    pub settings: Settings,
    root: Arc<Alarm>,
    state: Mutex<State>,
    has_news: Condvar,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Task>,
    /// A job for each task that has been taken.
    begun: Vec<Arc<Job>>,
    /// How many threads have no task, and how many have one and are not asleep.
    idle: usize,
    awake: usize,
    threads: Vec<JoinHandle<()>>,
    /// Those that have failed, and whose exception nobody had asked for by then.
    failed: Vec<Arc<Job>>,
    /// Waits for all tasks to end.
    waiter: Option<Wakeup>,
    is_closed: bool,
}

pub fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| thread::available_parallelism().map_or(1, usize::from))
}

impl Pool {
    pub fn new(vm: &mut Mutator, factory: Arc<dyn Factory>) -> Arc<Self> {
        if signals::are_ours() {
            memory::spare_addresses();
        }
        let (memory_limit, held): (usize, Arc<AtomicUsize>) = vm.share_memory_limit();
        let settings = Settings {
            interactive: false,
            shares_process: true,
            memory_limit: Some(memory_limit),
            group: Some((vm.alarm.clone(), held)),
            ..vm.settings.clone()
        };
        Arc::new(Self { factory, settings, root: vm.alarm.clone(), state: Mutex::default(), has_news: Condvar::new() })
    }

    pub fn submit(self: &Arc<Self>, job: &Arc<Job>, program: &Arc<Program>, workers: usize) {
        let mut state = locked(&self.state);
        if state.is_closed {
            return job.cancel();
        }
        let task = || Task { job: job.clone(), program: program.clone(), _activity: self.root.activity() };
        state.queue.extend(std::iter::repeat_with(task).take(workers));
        self.staff(&mut state);
    }

    fn has_room(state: &State) -> bool {
        state.awake < 2 * cores()
    }

    /// Finds threads for the tasks that may start.
    fn staff(self: &Arc<Self>, state: &mut State) {
        let wanted = state.queue.len().min((2 * cores()).saturating_sub(state.awake));
        (0..wanted.min(state.idle)).for_each(|_| self.has_news.notify_one());
        while state.idle < wanted && !state.is_closed {
            let pool = self.clone();
            let builder = thread::Builder::new().name("dino worker".into()).stack_size(STACK_BYTES);
            match builder.spawn(move || worker::serve(&pool)) {
                Ok(thread) => {
                    state.threads.retain(|thread| !thread.is_finished());
                    state.threads.push(thread);
                    state.idle += 1;
                }
                Err(_) if state.idle + state.awake > 0 => return,
                Err(_) => {
                    return state.queue.drain(..).for_each(|it| locked(&it.job.progress).end(0, Err(Fault::NoMemory)));
                }
            }
        }
    }

    /// Nothing, when the calling thread is to end.
    pub fn next_task(&self) -> Option<Task> {
        let mut state = locked(&self.state);
        loop {
            if Self::has_room(&state)
                && let Some(task) = state.queue.pop_front()
            {
                (state.idle, state.awake) = (state.idle - 1, state.awake + 1);
                state.begun.push(task.job.clone());
                return Some(task);
            }
            if state.is_closed || state.idle > 2 * cores() {
                state.idle -= 1;
                return None;
            }
            state = self.has_news.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }

    pub fn end_task(&self, task: Task) {
        let mut state = locked(&self.state);
        (state.idle, state.awake) = (state.idle + 1, state.awake - 1);
        let place = state.begun.iter().position(|job| Arc::ptr_eq(job, &task.job));
        place.map(|place| state.begun.swap_remove(place));
        if is_unclaimed_failure(&task.job) {
            if state.failed.len().is_power_of_two() {
                state.failed.retain(|job| is_unclaimed_failure(job));
            }
            state.failed.push(task.job.clone());
        }
        if state.begun.is_empty() && state.queue.is_empty() {
            state.waiter.take().inspect(|waiter| waiter.wake());
        }
    }

    pub fn note_sleep(self: &Arc<Self>, is_asleep: bool) {
        let mut state = locked(&self.state);
        state.awake = if is_asleep { state.awake - 1 } else { state.awake + 1 };
        self.staff(&mut state);
    }

    /// Tells whether a task is left. If so, `waiter` is woken when none is.
    pub fn is_busy(&self, waiter: Wakeup) -> bool {
        let mut state = locked(&self.state);
        state.waiter = Some(waiter);
        !state.begun.is_empty() || !state.queue.is_empty()
    }

    pub fn unclaimed_failure(&self) -> Option<Arc<Job>> {
        locked(&self.state).failed.iter().find(|job| is_unclaimed_failure(job)).cloned()
    }

    pub fn cancel_all(&self) {
        let state = locked(&self.state);
        state.queue.iter().map(|task| &task.job).chain(&state.begun).for_each(|job| job.cancel());
    }

    /// Stops all the workers, and waits for their threads.
    pub fn close(&self) {
        locked(&self.state).is_closed = true;
        self.cancel_all();
        self.has_news.notify_all();
        let threads = std::mem::take(&mut locked(&self.state).threads);
        // A panic has been reported by its own thread.
        threads.into_iter().for_each(|thread| _ = thread.join());
        let mut state = locked(&self.state);
        state.queue.clear();
        state.waiter = None;
    }
}

fn is_unclaimed_failure(job: &Job) -> bool {
    let progress = locked(&job.progress);
    progress.fault.is_some() && !progress.is_claimed
}
