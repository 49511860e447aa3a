//! When to compile, and when to compile again. The program waits for the compiler only where the user has asked.

mod bundle;
mod compilation;
mod deoptimization;
mod heat;
mod history;
mod installed;
mod plan;
mod preemption;
mod report;
mod siblings;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::{Duration, Instant};

pub use bundle::Bundle;
use compilation::{Compilation, Finished};
use deoptimization::Exits;
pub(super) use heat::Heat;
pub use history::Handover;
use installed::Installed;
use plan::Plan;
pub use report::{Fallback, Report};
pub use siblings::Siblings;

use super::Mode;
use super::cache::{self, Entry};
use super::compile::{Request, Settings};
use super::manifest::Effort;
use super::snapshot::{Facts, Lessons, Question, Root, Snapshot};
use crate::bytecode::{FunctionId, Hint};
use crate::native::{Failure, Toolchain};
use crate::prelude::Class;
use crate::runtime::Result;
use crate::runtime::tier::{Exit, Tier, Vm};

/// How many samples make a program worth the compiler's time. They take a millisecond or two.
const HOT_SAMPLES: u32 = 200;
/// The most samples between two looks for something to compile.
const LONGEST_PERIOD: u32 = 3200;
/// After so many failures in one run the compiler is not tried again.
const MOST_FAILURES: u32 = 3;
const MOST_COMPILERS: usize = 4;

pub struct Jit {
    mode: Mode,
    toolchain: Toolchain,
    settings: Settings,
    /// The working folder at the start, which the names of source files are relative to.
    folder: PathBuf,
    /// Absent until needed, and again when more code is loaded.
    facts: Option<Arc<Facts>>,
    /// Present once the cache has been looked in. Empty if it is not used.
    file_keys: Option<Vec<u64>>,
    /// The code that came with the program, until it is loaded.
    bundle: Option<Bundle>,
    heat: Heat,
    /// How many new samples it takes to look for something to compile.
    period: u32,
    lessons: Lessons,
    /// What is to be compiled whatever its heat.
    wanted: BTreeSet<Root>,
    /// What cannot be compiled.
    refused: BTreeSet<Root>,
    /// The functions that have had code without feedback.
    started: BTreeSet<FunctionId>,
    compilations: Vec<Compilation>,
    /// Set by their threads.
    has_progress: Arc<AtomicBool>,
    installed: Installed,
    membership: Option<siblings::Membership>,
    exits: Exits,
    preemptions: preemption::Preemptions,
    units: u32,
    failures: u32,
    /// Whether this run has anything to add to the cache.
    has_news: bool,
    /// What was still to be compiled at the end, and whether another process has taken that over.
    left: (Vec<Root>, bool),
}

/// How many compilers may run beside `busy` other threads.
fn free_cores(busy: usize) -> usize {
    static CORES: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    let cores = CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from));
    cores.saturating_sub(busy).clamp(1, MOST_COMPILERS)
}

impl Jit {
    pub fn new(mode: Mode, toolchain: Toolchain, prints_ir: bool) -> Self {
        let settings =
            Settings { is_annotated: toolchain.saves_temps(), prints_ir, verifies: mode == Mode::Eager, cpu: None };
        Self {
            mode,
            toolchain,
            settings,
            folder: std::env::current_dir().unwrap_or_default(),
            facts: None,
            file_keys: None,
            bundle: None,
            heat: Heat::default(),
            period: Self::first_period(mode),
            lessons: Lessons::default(),
            wanted: BTreeSet::new(),
            refused: BTreeSet::new(),
            started: BTreeSet::new(),
            compilations: Vec::new(),
            has_progress: Arc::default(),
            installed: Installed::default(),
            membership: None,
            exits: Exits::default(),
            preemptions: Default::default(),
            units: 0,
            failures: 0,
            has_news: false,
            left: (Vec::new(), false),
        }
    }

    fn first_period(mode: Mode) -> u32 {
        match mode {
            Mode::Eager => 1,
            Mode::Always => 2,
            _ => HOT_SAMPLES,
        }
    }

    fn facts(&mut self, vm: &Vm) -> Arc<Facts> {
        let make = || Arc::new(Facts::of(&vm.image, self.file_keys.clone().unwrap_or_default()));
        self.facts.get_or_insert_with(make).clone()
    }

    /// Whether it has code, or can get none.
    fn is_settled(&self, root: Root) -> bool {
        self.installed.has(root) || self.refused.contains(&root)
    }

    fn is_compiling(&self, root: Root) -> bool {
        self.compilations.iter().any(|busy| busy.roots.contains(&root))
    }

    fn request(&mut self, vm: &Vm, Plan { orders, effort, is_hurried }: Plan) -> Request {
        let snapshot = Snapshot::take(self.facts(vm), vm, self.lessons.clone());
        let orders = orders.into_iter().map(|order| (order, self.installed.versions(order.root))).collect();
        Request { snapshot, orders, effort, is_hurried, number: self.units, settings: self.settings.clone() }
    }

    fn start(&mut self, vm: &mut Vm, plan: Plan, is_awaited: bool) {
        // What is awaited must not depend on how far other threads have come.
        let request = if is_awaited { self.request(vm, plan).into() } else { self.shared_request(vm, plan) };
        let (waker, has_progress) = (vm.waker(), self.has_progress.clone());
        let wake = move || {
            has_progress.store(true, Release);
            waker.wake();
        };
        self.units += 1;
        self.heat.forget_recent();
        self.compilations.push(Compilation::start(request, is_awaited, Arc::new(wake)));
    }

    /// Takes each compilation as far as it can go within `patience`, and installs what is ready.
    fn collect(&mut self, vm: &mut Vm, patience: Duration) -> Result<()> {
        let mut index = 0;
        while let Some(compilation) = self.compilations.get_mut(index) {
            match compilation.advance(&self.toolchain, patience) {
                Some(finished) => {
                    let compilation = self.compilations.remove(index);
                    match finished {
                        Ok(finished) => self.install(vm, &compilation.roots, finished),
                        Err(failure) => self.on_failure(vm, &compilation, &failure)?,
                    }
                }
                None => index += 1,
            }
        }
        Ok(())
    }

    fn install(&mut self, vm: &mut Vm, asked: &[Root], Finished { library, roots, called }: Finished) {
        let (facts, library) = (self.facts(vm), Rc::new(library));
        self.heat.retire(vm, &facts, |root| self.installed.has(root), asked);
        self.refused.extend(asked.iter().filter(|&&root| roots.iter().all(|made| made.0 != root)));
        asked.iter().for_each(|root| _ = self.wanted.remove(root));
        for (index, (_, manifest)) in (0..).zip(roots) {
            self.has_news |= manifest.effort != Effort::Blind;
            if let Some(symbols) = cache::resolve(&manifest, &facts) {
                self.installed.add(
                    vm,
                    &facts,
                    Entry { unit: library.key().0, index, manifest },
                    &symbols,
                    library.clone(),
                    false,
                );
            }
        }
        called.into_iter().for_each(|callee| self.heat.promote(callee));
        self.period = Self::first_period(self.mode);
        self.heat.fresh = if self.mode.insists() { 0 } else { self.period };
    }

    fn on_failure(&mut self, vm: &mut Vm, compilation: &Compilation, failure: &Failure) -> Result<()> {
        self.failures += if matches!(failure, Failure::NoCompiler(_)) { MOST_FAILURES } else { 1 };
        self.heat.fresh = self.period;
        if matches!(
            failure,
            Failure::Rejected { .. } | Failure::TimedOut(_) | Failure::Killed { .. } | Failure::Garbage(_)
        ) {
            for function in compilation.roots.iter().map(|root| root.function).collect::<BTreeSet<_>>() {
                let failures = &mut self.lessons.of(function).compiler_failures;
                *failures = (failures.0.saturating_add(1), history::now());
            }
            self.has_news = true;
        }
        if !self.mode.insists() {
            return Ok(());
        }
        // No handler may hide this.
        vm.request_failure();
        Err(vm.raise(Class::Compile, format_args!("--jit=always cannot compile the program: {failure}")))
    }

    fn await_all(&mut self, vm: &mut Vm) -> Result<()> {
        while !self.compilations.is_empty() {
            self.collect(vm, Duration::from_millis(20))?;
            vm.check_signal()?;
        }
        Ok(())
    }

    /// Starts on what is wanted and what is hot, as far as there are cores for it.
    fn compile_more(&mut self, vm: &mut Vm) -> Result<()> {
        if !self.compilations.is_empty() && self.compilations.len() >= free_cores(1) {
            self.preempt(vm);
        }
        while self.failures < MOST_FAILURES && self.compilations.len() < free_cores(1) {
            self.heat.fresh = 0;
            let Some(plan) = self.plan(vm, self.mode.insists()) else {
                self.period = if self.mode.insists() { self.period } else { (self.period * 2).min(LONGEST_PERIOD) };
                break;
            };
            self.start(vm, plan, self.mode.insists());
            if self.mode.insists() {
                self.await_all(vm)?;
            }
        }
        Ok(())
    }

    /// Compiles all that is worth it, on every core, and gives up after `limit`. The program is not running.
    fn compile_all(&mut self, vm: &mut Vm, limit: Duration) {
        let started = Instant::now();
        loop {
            while self.compilations.len() < free_cores(0)
                && self.failures < MOST_FAILURES
                && started.elapsed() < limit
                && let Some(plan) = self.plan(vm, true)
            {
                self.start(vm, plan, false);
            }
            if self.compilations.is_empty() || self.collect(vm, Duration::from_millis(10)).is_err() {
                return;
            }
            if self.has_news {
                self.save(vm);
            }
        }
    }

    /// At the program's end: stops the compilers, and leaves in the cache what the next run can start from.
    pub fn finish(&mut self, vm: &mut Vm) {
        if self.file_keys.is_none() || self.failures >= MOST_FAILURES && !self.has_news {
            return;
        }
        let _ = self.collect(vm, Duration::ZERO);
        let is_hot = self.heat.total_in_run >= HOT_SAMPLES / 2 || self.units > 0 || !self.wanted.is_empty();
        if is_hot && (self.settings.is_annotated || self.settings.prints_ir) && !self.mode.insists() {
            self.compile_all(vm, Duration::MAX);
        }
        self.compilations.clear();
        if is_hot && !self.mode.insists() {
            self.left.0 = self.unfinished(vm);
        }
        if (self.has_news || !self.left.0.is_empty()) && self.save(vm) && self.failures < MOST_FAILURES {
            self.left.1 = !self.left.0.is_empty() && self.hand_over(vm);
        }
    }
}

impl Tier for Jit {
    /// Code that knows a class's subclasses, or has a table by block, is out of date when there are more blocks.
    fn on_load(&mut self, vm: &mut Vm) {
        let blocks = self.facts.take().map(|facts| facts.program.blocks.len());
        self.compilations.clear();
        if blocks != Some(vm.image.program.blocks.len()) {
            self.installed.withdraw_if(vm, |manifest| {
                manifest.links.iter().any(|link| matches!(link, super::manifest::Link::Members { .. }))
                    || manifest.dependencies.iter().any(|it| matches!(it.0, Question::Subclasses(_)))
            });
        }
    }

    fn on_first_call(&mut self, vm: &mut Vm, function: FunctionId) -> Result<()> {
        if self.mode != Mode::Always && vm.image.program.functions[function as usize].hint != Hint::Jit {
            return Ok(());
        }
        self.recall(vm);
        if self.started.contains(&function) || vm.has_native_entry(function) || self.failures >= MOST_FAILURES {
            return Ok(());
        }
        let plan = self.plan_blind(vm, function);
        self.started.extend(plan.orders.iter().map(|order| order.root.function).chain([function]));
        if !plan.orders.is_empty() {
            // Only this one is waited for.
            let others = std::mem::take(&mut self.compilations);
            self.start(vm, plan, true);
            let result = self.await_all(vm);
            self.compilations.extend(others);
            result?;
        }
        Ok(())
    }

    fn on_poll(&mut self, vm: &mut Vm, is_sample: bool) -> Result<()> {
        if is_sample {
            self.recall(vm);
            self.heat.sample(vm);
        }
        if vm.has_called_back() && self.installed.has_externs {
            self.installed.withdraw_if(vm, |manifest| manifest.has_externs);
            self.installed.has_externs = false;
        }
        if self.has_progress.load(Acquire) {
            self.has_progress.store(false, Release);
            self.collect(vm, Duration::ZERO)?;
        }
        if self.heat.fresh >= self.period { self.compile_more(vm) } else { Ok(()) }
    }

    fn on_exit(&mut self, vm: &mut Vm, exit: &Exit) -> Result<()> {
        if self.learn_from(vm, exit) { self.compile_more(vm) } else { Ok(()) }
    }
}
