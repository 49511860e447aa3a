//! When to compile, and when to compile again.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_void;
use std::time::Duration;

use super::Mode;
use super::analyses::Analyses;
use super::heat::Heat;
use super::history::{self, History, SavedFeedback};
use super::lessons::Lessons;
use super::unit::{self, Manifest, Request, Root};
use crate::bytecode::{FunctionId, Hint, Position};
use crate::native::{Failure, Job, Key, Library, Toolchain};
use crate::prelude::Class;
use crate::runtime::site::Reason;
use crate::runtime::tier::{Exit, Tier};
use crate::runtime::{Result, Vm};

/// How many samples make a program worth the compiler's time. They take a millisecond or two.
const HOT_SAMPLES: u32 = 200;
/// How often one exit is taken before its code is compiled again.
const HOT_EXITS: u64 = 24;
/// How many calls and rounds code made without feedback runs for.
const FUEL: u32 = 2000;
/// After so many runs in a row have ended before the compiler, the next waits for it.
const PATIENT_AFTER: u32 = 2;
/// After so many failures the compiler is not tried again.
const MOST_FAILURES: u32 = 3;

/// A place where native code has handed back to the interpreter against its expectations.
#[derive(Clone, Debug)]
pub struct Fallback {
    pub position: Position,
    pub reason: &'static str,
    pub count: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The functions that have native code, for themselves or for a loop, or were inlined into some.
    pub native_functions: BTreeSet<FunctionId>,
    pub recompilations: u64,
    /// The most frequent first.
    pub fallbacks: Vec<Fallback>,
    /// Hot loops and functions that are too long to compile.
    pub refused: Vec<Position>,
}

struct Installed {
    manifest: Manifest,
    /// Never unloaded while the program runs: frames and other code may still be in it.
    library: Library,
}

pub struct Jit {
    mode: Mode,
    toolchain: Toolchain,
    heat: Heat,
    lessons: Lessons,
    job: Option<(Job, Manifest)>,
    units: BTreeMap<i32, Installed>,
    next_number: i32,
    /// Which unit each way in leads to: a function's own, or a loop's.
    entries: BTreeMap<Root, i32>,
    /// What is to be compiled again, or was left unfinished by the last run.
    wanted: BTreeSet<Root>,
    /// What was asked for and gave no way in, so is not asked for again.
    hopeless: BTreeSet<Root>,
    /// What is hot, and too long to compile.
    refused: BTreeSet<Root>,
    /// The functions that have had code without feedback.
    started: BTreeSet<FunctionId>,
    /// By site.
    exits: BTreeMap<usize, Fallback>,
    /// The program's name in the cache, once its history has been looked for.
    history: Option<String>,
    attempts: u32,
    has_news: bool,
    failures: u32,
    recompilations: u64,
    /// Whether the native code was made while C code had not called back.
    calls_externs: bool,
}

fn describe(reason: Reason) -> &'static str {
    match reason {
        Reason::Result => "a result of a new type, or a first exception",
        Reason::Guard => "an operand of a new type, or a rare case",
        Reason::Unreached => "code that had never run",
        Reason::Hoisted => "a variable of a new type at the start of a loop",
        Reason::Arguments => "an argument of a new type",
        Reason::Fused => "slices that overlap, or of a new type",
        Reason::Profile => "to gather feedback",
        Reason::Poll | Reason::Handover => "by design",
    }
}

impl Jit {
    /// Does no I/O.
    pub fn new(mode: Mode, toolchain: Toolchain) -> Self {
        Self {
            mode,
            toolchain,
            heat: Heat::default(),
            lessons: Lessons::default(),
            job: None,
            units: BTreeMap::new(),
            next_number: 0,
            entries: BTreeMap::new(),
            wanted: BTreeSet::new(),
            hopeless: BTreeSet::new(),
            refused: BTreeSet::new(),
            started: BTreeSet::new(),
            exits: BTreeMap::new(),
            history: None,
            attempts: 0,
            has_news: false,
            failures: 0,
            recompilations: 0,
            calls_externs: true,
        }
    }

    pub fn report(&self, vm: &Vm) -> Report {
        let mut fallbacks: BTreeMap<_, Fallback> = BTreeMap::new();
        for exit in self.exits.values() {
            let key = (exit.position.file, exit.position.line, exit.reason);
            fallbacks.entry(key).or_insert(Fallback { count: 0, ..*exit }).count += exit.count;
        }
        let mut fallbacks: Vec<Fallback> = fallbacks.into_values().collect();
        fallbacks.sort_by_key(|fallback| std::cmp::Reverse(fallback.count));
        let native_functions = self.units.values().flat_map(|unit| unit.manifest.covered.iter().copied()).collect();
        let refused = self.refused.iter().map(|root| root.position(&vm.image.program)).collect();
        Report { native_functions, recompilations: self.recompilations, fallbacks, refused }
    }

    /// At the program's end: stops the compiler, and leaves in the cache what the next run can start from.
    pub fn finish(&mut self, vm: &mut Vm) {
        let _ = self.collect_job(vm);
        let mut unfinished = self.job.take().map(|job| job.1.roots).unwrap_or_default();
        unfinished.extend(if unfinished.is_empty() {
            self.wanted.iter().copied().collect()
        } else {
            self.next_roots(vm)
        });
        let Some(name) =
            self.history.as_ref().filter(|_| self.has_news && self.failures == 0 && self.keeps_history(vm))
        else {
            return;
        };
        let in_use: BTreeSet<i32> = self.entries.values().copied().collect();
        let units =
            self.units.values().filter(|unit| in_use.contains(&unit.manifest.number) && !unit.manifest.is_generic);
        let called = (0..)
            .zip(&vm.image.functions)
            .filter(|(id, function)| function.feedback.calls > 0 || *id == vm.image.program.main);
        let history = History {
            units: units.map(|unit| (unit.library.key().0, unit.manifest.clone())).collect(),
            attempts: if unfinished.is_empty() { 0 } else { self.attempts + 1 },
            unfinished,
            lessons: self.lessons.clone(),
            feedback: called.map(|(id, _)| SavedFeedback::of(&vm.image, id)).collect(),
        };
        history.write(&self.toolchain, name);
    }

    fn keeps_history(&self, vm: &Vm) -> bool {
        self.mode != Mode::Always
            && !vm.settings.interactive
            && !self.toolchain.saves_temps()
            && self.toolchain.has_cache()
    }

    /// Takes up where the last run of this program left off.
    fn recall(&mut self, vm: &mut Vm) {
        if self.history.is_some() {
            return;
        }
        let name = self.keeps_history(vm).then(|| history::name_of(&vm.image.program, self.mode));
        let history = name.as_ref().and_then(|name| History::read(&self.toolchain, name)).unwrap_or_default();
        self.history = Some(name.unwrap_or_default());
        history.feedback.into_iter().for_each(|feedback| feedback.restore(&mut vm.image));
        (self.lessons, self.attempts) = (history.lessons, history.attempts);
        self.wanted.extend(history.unfinished);
        for (key, manifest) in history.units {
            self.next_number = self.next_number.max(manifest.number + 1);
            if let Some(library) = self.toolchain.load_cached(Key(key)) {
                self.install(vm, library, manifest);
            }
        }
    }

    fn route(&mut self, vm: &mut Vm, way_in: Root, address: *mut c_void) {
        // SAFETY: the address is null, or the entry that the unit's manifest gives for this place.
        unsafe {
            match way_in.head {
                Some(head) => vm.install_loop_entry(way_in.function, head, address),
                None => vm.install_entry(way_in.function, address),
            }
        }
    }

    fn install(&mut self, vm: &mut Vm, library: Library, manifest: Manifest) {
        let Some(addresses) = library.symbol("dino_entries") else { return };
        for (index, &(root, head)) in manifest.entries.iter().enumerate() {
            let way_in = Root { head, ..root };
            // SAFETY: the array has an address for each entry.
            self.route(vm, way_in, unsafe { addresses.cast::<*mut c_void>().add(index).read() });
            self.entries.insert(way_in, manifest.number);
        }
        self.units.insert(manifest.number, Installed { manifest, library });
    }

    fn withdraw(&mut self, vm: &mut Vm, is_withdrawn: impl Fn(Root, i32) -> bool) {
        for (way_in, _) in
            self.entries.extract_if(.., |&way_in, &mut unit| is_withdrawn(way_in, unit)).collect::<Vec<_>>()
        {
            self.route(vm, way_in, std::ptr::null_mut());
        }
    }

    fn start(&mut self, vm: &mut Vm, roots: &[Root], fuel: Option<u32>) {
        let has_good_code = |(way_in, unit): (&Root, &i32)| {
            (way_in.head.is_none() && !roots.contains(way_in) && !self.units[unit].manifest.is_generic)
                .then_some(way_in.function)
        };
        let settled = self.entries.iter().filter_map(has_good_code).collect();
        let request = Request { vm, lessons: &self.lessons, number: self.next_number, roots, settled, fuel };
        let generated = unit::generate(request);
        let is_served = |root: &Root| {
            generated.as_ref().is_some_and(|(_, manifest)| manifest.entries.iter().any(|entry| entry.0 == *root))
        };
        self.hopeless.extend(roots.first().filter(|root| !is_served(root)));
        self.wanted.retain(|root| !is_served(root) && Some(root) != roots.first());
        if let Some((unit, manifest)) = generated {
            let waker = vm.waker();
            self.next_number += 1;
            self.has_news |= fuel.is_none();
            self.job = Some((self.toolchain.start(unit, move || waker.wake()), manifest));
        }
    }

    /// Installs the background job's code, if it is ready.
    fn collect_job(&mut self, vm: &mut Vm) -> Result<()> {
        let Some((job, manifest)) = self.job.take_if(|job| job.0.is_done()) else { return Ok(()) };
        match job.finish() {
            Ok(library) => {
                // What the samples saw meanwhile is mostly native now.
                self.heat = Heat::default();
                self.wanted.retain(|root| !manifest.roots.contains(root));
                self.install(vm, library, manifest);
                Ok(())
            }
            Err(failure) => self.on_failure(vm, &failure, &manifest),
        }
    }

    fn on_failure(&mut self, vm: &mut Vm, failure: &Failure, manifest: &Manifest) -> Result<()> {
        self.failures += 1;
        self.hopeless.extend(&manifest.roots);
        if !self.mode.insists() {
            return Ok(());
        }
        // No handler may hide this.
        vm.request_failure();
        Err(vm.raise(Class::Compile, format_args!("--jit=always cannot compile the program: {failure}")))
    }

    fn await_job(&mut self, vm: &mut Vm) -> Result<()> {
        while self.job.as_mut().is_some_and(|job| !job.0.wait_for(Duration::from_millis(20))) {
            vm.check_signal()?;
        }
        self.collect_job(vm)
    }

    fn is_eligible(&self, vm: &Vm, function: FunctionId) -> bool {
        self.mode != Mode::Hints || vm.image.program.functions[function as usize].hint == Hint::Jit
    }

    /// Starts on what is wanted and what is hot, if the compiler is free.
    fn compile_more(&mut self, vm: &mut Vm) -> Result<()> {
        while self.job.is_none() && self.failures < MOST_FAILURES && (self.is_hot() || !self.wanted.is_empty()) {
            let roots = self.next_roots(vm);
            if !roots.is_empty() {
                self.start(vm, &roots, None);
            }
            // A program that always ends before the compiler does would never get its code, so one run waits.
            if !self.mode.insists() && self.attempts < PATIENT_AFTER {
                return self.collect_job(vm);
            }
            self.await_job(vm)?;
        }
        Ok(())
    }

    fn is_hot(&self) -> bool {
        self.heat.samples
            >= match self.mode {
                Mode::Eager => 1,
                Mode::Always => 2,
                _ => HOT_SAMPLES,
            }
    }

    /// What is wanted, and then what is hot.
    fn next_roots(&mut self, vm: &Vm) -> Vec<Root> {
        let mut roots: Vec<Root> = self.wanted.iter().copied().collect();
        if self.is_hot() {
            let has_entry = |root| self.entries.contains_key(&root) || self.hopeless.contains(&root);
            roots.extend(self.heat.take_roots(vm, has_entry, &mut self.refused));
        }
        roots.retain(|root| self.is_eligible(vm, root.function) || self.wanted.contains(root));
        roots
    }

    /// `function`, or its loops if it is too large; and under `--jit=always` as many other functions as fit.
    fn first_roots(&self, vm: &Vm, function: FunctionId) -> Vec<Root> {
        let analyses = Analyses::new(&vm.image);
        let roots_of = |function| {
            if Root::whole(function).can_be_compiled(&analyses) {
                return vec![Root::whole(function)];
            }
            let mut loops = analyses.outline(function).loops.clone();
            loops.retain(|found| Root { function, head: Some(found.head) }.can_be_compiled(&analyses));
            loops.dedup_by(|inner, outer| outer.span().contains(&inner.head));
            loops.iter().map(|found| Root { function, head: Some(found.head) }).collect()
        };
        let count = vm.image.functions.len() as u32;
        let others = (function + 1..count).chain(0..function).filter(|&other| {
            let is_hinted = vm.image.program.functions[other as usize].hint == Hint::Jit;
            (self.mode == Mode::Always || is_hinted) && !self.started.contains(&other) && !vm.has_native_entry(other)
        });
        [function].into_iter().chain(others.take(400)).flat_map(roots_of).collect()
    }

    /// Makes the interpreter record again in all of a unit's code, since an exit may be shared by several guards.
    fn watch(&self, vm: &mut Vm, unit: i32) {
        for &function in self.units.get(&unit).iter().flat_map(|unit| &unit.manifest.covered) {
            vm.image.record_again(function);
        }
    }

    /// Wants new code for the functions that an exit has left, as far as they called each other directly.
    fn recompile(&mut self, exit: &Exit) {
        let Some(&(owner, number)) = exit.owners.first() else { return };
        let Some(unit) = self.units.get(&number).filter(|_| !self.lessons.is_exhausted(owner)) else { return };
        let is_in_use = |root: &Root| {
            let mut ways_in = unit.manifest.entries.iter().filter(|entry| entry.0 == *root);
            ways_in.any(|&(root, head)| self.entries.get(&Root { head, ..root }) == Some(&number))
        };
        let is_on_its_way =
            |root: &Root| self.wanted.contains(root) || self.job.iter().any(|job| job.1.roots.contains(root));
        let left = unit.manifest.roots.iter().filter(|root| exit.owners.contains(&(root.function, number)));
        let stale: Vec<Root> = left.filter(|root| is_in_use(root) && !is_on_its_way(root)).copied().collect();
        if stale.iter().any(|root| root.function == owner) {
            self.recompilations += 1;
            self.lessons.learn(owner, exit);
        }
        self.wanted.extend(stale);
    }
}

impl Tier for Jit {
    /// Native code knows every subclass, so it is out of date when there are more.
    fn on_load(&mut self, vm: &mut Vm) {
        self.job = None;
        self.started.clear();
        self.withdraw(vm, |_, _| true);
    }

    fn on_first_call(&mut self, vm: &mut Vm, function: FunctionId) -> Result<()> {
        let is_hinted = vm.image.program.functions[function as usize].hint == Hint::Jit;
        if self.mode != Mode::Always && !is_hinted {
            return Ok(());
        }
        self.recall(vm);
        if self.started.contains(&function) || vm.has_native_entry(function) || self.failures >= MOST_FAILURES {
            return Ok(());
        }
        self.await_job(vm)?;
        let roots = self.first_roots(vm, function);
        self.start(vm, &roots, Some(FUEL));
        self.started.extend(self.job.iter().flat_map(|job| &job.1.covered).chain([&function]));
        self.await_job(vm)
    }

    fn on_poll(&mut self, vm: &mut Vm, is_sample: bool) -> Result<()> {
        if is_sample {
            self.recall(vm);
            self.heat.sample(vm);
        }
        if vm.foreign.has_called_back && std::mem::take(&mut self.calls_externs) {
            self.withdraw(vm, |_, _| true);
        }
        self.collect_job(vm)?;
        self.compile_more(vm)
    }

    fn on_exit(&mut self, vm: &mut Vm, exit: &Exit) -> Result<()> {
        let Some(&(owner, unit)) = exit.owners.first() else { return Ok(()) };
        if exit.reason == Reason::Profile {
            self.withdraw(vm, |way_in, number| way_in.function == owner && number == unit);
            return Ok(());
        }
        if exit.reason == Reason::Arguments {
            vm.observe_own_arguments();
        }
        let position = vm.image.program.functions[exit.function as usize].code[exit.pc as usize].position;
        let fallback =
            self.exits.entry(exit.site).or_insert(Fallback { position, reason: describe(exit.reason), count: 0 });
        fallback.count += 1;
        let count = fallback.count;
        if count.is_power_of_two() {
            self.watch(vm, unit);
        }
        let is_generic = self.units.get(&unit).is_some_and(|unit| unit.manifest.is_generic);
        if count.is_multiple_of(HOT_EXITS) && !is_generic {
            self.recompile(exit);
            return self.compile_more(vm);
        }
        Ok(())
    }
}
