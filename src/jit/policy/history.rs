//! What a run takes from the cache, what it leaves there, and the process that finishes its work.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::Jit;
use crate::bytecode::{FunctionId, Program};
use crate::jit::Mode;
use crate::jit::cache::{self, Entry, FunctionRecord, Records, SavedProfile};
use crate::jit::manifest::Effort;
use crate::jit::snapshot::{Facts, Root};
use crate::native::{Key, Library, Toolchain};
use crate::runtime::tier::Vm;

/// For how many seconds a failure of the compiler is held against a function. The machine may only have been busy.
const FAILURE_MEMORY: u64 = 3600;
/// After this, the process that fills the cache starts no more units.
const FILLING_TIME: Duration = Duration::from_secs(60);

pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

/// What a run gives the process that compiles what it has left pending. The rest is in the cache.
#[derive(Serialize, Deserialize)]
pub struct Handover<P = Program> {
    mode: Mode,
    file_keys: Vec<u64>,
    program: P,
}

impl Handover {
    /// `vm` is new, and has the same library as the run's.
    pub fn fill_cache(self, vm: &mut Vm, toolchain: Toolchain) {
        if vm.load(self.program).is_ok() {
            let mut jit = Jit::new(self.mode, toolchain, false);
            jit.recall_files(vm, self.file_keys);
            jit.compile_all(vm, FILLING_TIME);
        }
    }
}

impl Jit {
    fn records(&self, vm: &Vm) -> Records<'_> {
        Records { toolchain: &self.toolchain, mode: self.mode, builtins: vm.image.builtins.len() }
    }

    /// Takes up where earlier runs left off, unless that is done.
    #[inline]
    pub(super) fn recall(&mut self, vm: &mut Vm) {
        if self.file_keys.is_none() {
            if let Some(bundle) = self.bundle.take() {
                return self.unpack(vm, bundle);
            }
            let is_fresh = self.settings.is_annotated || self.settings.prints_ir || self.mode == Mode::Always;
            let uses_cache = !is_fresh && !vm.settings.interactive && self.toolchain.has_cache();
            let file_keys = if uses_cache { cache::file_keys(&vm.image.program, &self.folder) } else { Vec::new() };
            self.recall_files(vm, file_keys);
        }
    }

    fn recall_files(&mut self, vm: &mut Vm, file_keys: Vec<u64>) {
        let records = self.records(vm).read(&file_keys);
        self.file_keys = Some(file_keys);
        if records.is_empty() {
            return;
        }
        let (facts, mut libraries) = (self.facts(vm), BTreeMap::new());
        for (name, record) in records {
            let Some(function) = facts.names().find(name).and_then(|it| facts.function_with_id(it.id())) else {
                continue;
            };
            vm.image.restore_profile(function, record.profile.restore(function, &facts));
            self.recall_function(function, &record, &facts);
            // Of the good ones for each root: the best, and of those the newest.
            let mut entries: Vec<_> =
                record.entries.into_iter().filter_map(|it| Some((cache::resolve(&it.manifest, &facts)?, it))).collect();
            entries.sort_by_key(|it| std::cmp::Reverse(it.1.manifest.effort));
            for (symbols, entry) in entries {
                let root = Root { function, head: entry.manifest.head };
                if !self.installed.has(root)
                    && let Some(library) = self.library_for(&entry, &mut libraries)
                {
                    self.installed.add(vm, &facts, entry, &symbols, library, true);
                }
            }
        }
    }

    fn recall_function(&mut self, function: FunctionId, record: &FunctionRecord, facts: &Facts) {
        self.heat.functions.insert(function, record.samples);
        let is_unchanged = record.fingerprint == facts.fingerprint(function);
        // After an edit, the function is as hot as it was, and its loops are found again.
        let roots = record.heat.iter().filter(|it| is_unchanged || it.0.is_none());
        self.heat.roots.extend(roots.map(|&(head, heat)| (Root { function, head }, heat)));
        if is_unchanged {
            let mut lesson = record.lesson.clone();
            if now().saturating_sub(lesson.compiler_failures.1) > FAILURE_MEMORY {
                lesson.compiler_failures = (0, 0);
            }
            self.lessons.0.insert(function, lesson);
            self.wanted.extend(record.pending.iter().map(|&head| Root { function, head }));
        }
    }

    /// A copy of the entry's unit in which that entry is not yet linked.
    fn library_for(
        &self,
        entry: &Entry,
        loaded: &mut BTreeMap<u128, (Option<Rc<Library>>, BTreeSet<u32>)>,
    ) -> Option<Rc<Library>> {
        let load = || self.toolchain.load_cached(Key(entry.unit)).map(Rc::new);
        let (library, linked) = loaded.entry(entry.unit).or_insert_with(|| (load(), BTreeSet::new()));
        if linked.insert(entry.index) { library.clone() } else { load() }
    }

    /// Tells whether it was written.
    pub(super) fn save(&mut self, vm: &Vm) -> bool {
        if self.file_keys.as_ref().is_none_or(Vec::is_empty) {
            return false;
        }
        self.has_news = false;
        let (facts, mut records) = (self.facts(vm), BTreeMap::new());
        for function in 0..vm.image.functions.len() as u32 {
            let profile = vm.profile(function);
            if !profile.records.is_empty() {
                let record = FunctionRecord {
                    fingerprint: facts.fingerprint(function),
                    profile: SavedProfile::of(&profile, function, &facts),
                    lesson: self.lessons.0.get(&function).cloned().unwrap_or_default(),
                    samples: self.heat.functions.get(&function).copied().unwrap_or(0),
                    ..FunctionRecord::default()
                };
                records.insert(function, record);
            }
        }
        for (root, heat) in self.heat.by_root(vm, &facts, |root| self.installed.has(root)) {
            records.entry(root.function).and_modify(|record| record.heat.push((root.head, heat)));
        }
        for root in &self.wanted {
            records.entry(root.function).and_modify(|record| record.pending.push(root.head));
        }
        for code in self.installed.in_use().filter(|code| code.entry.manifest.effort != Effort::Blind) {
            records.entry(code.linked.root.function).and_modify(|record| record.entries.push(code.entry.clone()));
        }
        let key = |function: FunctionId, entry: &Entry| (function, entry.unit, entry.index);
        let known: BTreeSet<_> =
            self.installed.all.iter().map(|code| key(code.linked.root.function, &code.entry)).collect();
        let best = |root: Root| {
            self.installed.in_use().find(|code| code.linked.root == root).map(|code| code.entry.manifest.effort)
        };
        // Code for another version of the program stays, and so does better code that another process has made.
        let is_kept = |function: FunctionId, entry: &Entry| {
            let is_better = || best(Root { function, head: entry.manifest.head }) < Some(entry.manifest.effort);
            !known.contains(&key(function, entry)) && (is_better() || cache::resolve(&entry.manifest, &facts).is_none())
        };
        self.records(vm).write(&facts, records.into_iter().collect(), is_kept)
    }

    /// Tells whether a process has been started to compile what is pending.
    pub(super) fn hand_over(&self, vm: &Vm) -> bool {
        let handover = Handover {
            mode: self.mode,
            file_keys: self.file_keys.clone().unwrap_or_default(),
            program: &*vm.image.program,
        };
        self.toolchain.detach(&handover)
    }
}
