//! Finds where the time goes.
//!
//! A thread notes at each tick which function is running, and asks for a safepoint, where the call stack is added.
//! So a function's own time is not skewed towards the places that have safepoints.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use fixedbitset::FixedBitSet;

use crate::runtime::profile::Activity;
use crate::runtime::{Safepoint, Vm, Waker};
use crate::system::signals::without_signals;

const PERIOD: Duration = Duration::from_millis(1);
/// How long the program runs between two walks of the stack, for each frame, so that deep ones cost little.
const RUN_PER_FRAME: Duration = Duration::from_nanos(100);

/// The time of each call stack, given as run-time function ids, outermost first. Recursion is folded: only the last
/// function may repeat an earlier one. An [`Activity::service`] may follow it.
pub type Stacks = HashMap<Vec<u32>, Duration>;

struct Tick {
    activity: Activity,
    length: Duration,
}

struct Recorder {
    ticks: Receiver<Tick>,
    main: u32,
    next_walk: Instant,
    /// The call stack at the latest walk, outermost first.
    frames: Vec<u32>,
    stacks: Stacks,
}

pub struct Sampler {
    recorder: Rc<RefCell<Recorder>>,
    /// Dropping it stops the timer.
    stop: Sender<()>,
    timer: JoinHandle<()>,
}

impl Sampler {
    pub fn start(vm: &mut Vm) -> std::io::Result<Self> {
        let ((sender, ticks), (stop, stopped), waker) = (mpsc::channel(), mpsc::channel(), vm.waker());
        let (start, main) = (Instant::now(), vm.image().function_id(vm.image().program.main));
        // The program's signals must interrupt the program's own system calls.
        let timer =
            without_signals(|| thread::Builder::new().spawn(move || keep_time(start, &waker, &sender, &stopped)))?;
        let recorder = Recorder { ticks, main, next_walk: start, frames: vec![main], stacks: Stacks::new() };
        let recorder = Rc::new(RefCell::new(recorder));
        let shared = Rc::clone(&recorder);
        *vm.on_safepoint() = Some(Box::new(move |vm| shared.borrow_mut().on_safepoint(vm)));
        vm.profile_builtins();
        Ok(Self { recorder, stop, timer })
    }

    pub fn finish(self) -> Stacks {
        drop(self.stop);
        let _ = self.timer.join();
        let mut recorder = self.recorder.borrow_mut();
        recorder.record();
        std::mem::take(&mut recorder.stacks)
    }
}

fn keep_time(mut last: Instant, waker: &Waker, ticks: &Sender<Tick>, stopped: &Receiver<()>) {
    loop {
        let goes_on = stopped.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout);
        let now = Instant::now();
        let length = now - std::mem::replace(&mut last, now);
        let is_sent = waker.activity().is_some_and(|activity| ticks.send(Tick { activity, length }).is_ok());
        if !is_sent || !goes_on {
            return;
        }
        waker.wake();
    }
}

impl Recorder {
    fn on_safepoint(&mut self, vm: &Safepoint) {
        if Instant::now() < self.next_walk {
            return;
        }
        // A function that has yet to start was not there at the tick.
        let frames = vm.call_stack().skip(usize::from(vm.place().pc == 0));
        self.frames.clear();
        self.frames.extend(frames.map(|place| vm.image().function_id(place.function)));
        self.frames.reverse();
        self.record();
        self.next_walk = Instant::now() + RUN_PER_FRAME * self.frames.len() as u32;
    }

    fn record(&mut self) {
        let mut times: HashMap<Activity, Duration> = HashMap::new();
        for tick in self.ticks.try_iter() {
            *times.entry(tick.activity).or_default() += tick.length;
        }
        for (activity, time) in times {
            let running = activity.function.unwrap_or(self.main);
            // Since the tick, it has either made calls or returned.
            let callers = self.frames.iter().rposition(|&id| id == running).unwrap_or(self.frames.len());
            let mut seen = FixedBitSet::new();
            let is_new = |&id: &u32| {
                seen.grow(id as usize + 1);
                !seen.put(id as usize)
            };
            let mut stack: Vec<u32> = self.frames[..callers].iter().copied().filter(is_new).collect();
            if stack.last() != Some(&running) {
                stack.push(running);
            }
            stack.extend(activity.service);
            *self.stacks.entry(stack).or_default() += time;
        }
    }
}
