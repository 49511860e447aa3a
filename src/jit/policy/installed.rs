//! The native code that a run has, and which of it is in use.

#![allow(unsafe_code)]

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_void;
use std::rc::Rc;

use crate::bytecode::{FunctionId, FunctionKind};
use crate::jit::cache::{Entry, Linked, Linker, Unlinked};
use crate::jit::manifest::Manifest;
use crate::jit::snapshot::{Facts, Root, Symbol};
use crate::native::Library;
use crate::runtime::tier::Vm;

pub struct Code {
    pub linked: Linked,
    pub entry: Entry,
    pub is_from_cache: bool,
}

impl Code {
    /// The root's function, and those inlined into it.
    pub fn covered(&self) -> BTreeSet<FunctionId> {
        self.linked.inlined.iter().copied().chain([self.linked.root.function]).collect()
    }
}

#[derive(Default)]
pub struct Installed {
    /// Never dropped while the program runs. An exit names its code by its index here.
    pub all: Vec<Code>,
    in_use: BTreeMap<Root, usize>,
    linker: Linker,
    /// Whether any may call C code that calls back.
    pub has_externs: bool,
}

fn route(vm: &mut Vm, root: Root, entry: *mut c_void) {
    // SAFETY: the address is null, or code that was linked for this root and is kept in `Installed::all`.
    unsafe {
        match root.head {
            Some(head) => vm.install_loop_entry(root.function, head, entry),
            // A fiber's frame is made by the driver, which starts it in the interpreter.
            None if vm.image.program.functions[root.function as usize].kind == FunctionKind::Fiber => {}
            None => vm.install_entry(root.function, entry),
        }
    }
}

impl Installed {
    pub fn add(
        &mut self,
        vm: &mut Vm,
        facts: &Facts,
        entry: Entry,
        symbols: &[Symbol],
        library: Rc<Library>,
        is_from_cache: bool,
    ) {
        let unlinked = Unlinked { library, index: entry.index, manifest: &entry.manifest, symbols };
        if let Some(linked) = self.linker.link(vm, facts, unlinked, self.all.len() as u32) {
            route(vm, linked.root, linked.entry);
            self.has_externs |= entry.manifest.has_externs;
            self.in_use.insert(linked.root, self.all.len());
            self.all.push(Code { linked, entry, is_from_cache });
        }
    }

    pub fn has(&self, root: Root) -> bool {
        self.in_use.contains_key(&root)
    }

    pub fn is_in_use(&self, number: usize) -> bool {
        self.in_use.get(&self.all[number].linked.root) == Some(&number)
    }

    pub fn in_use(&self) -> impl Iterator<Item = &Code> {
        self.in_use.values().map(|&number| &self.all[number])
    }

    /// How many times a root has had code.
    pub fn versions(&self, root: Root) -> u32 {
        self.all.iter().filter(|code| code.linked.root == root).count() as u32
    }

    pub fn withdraw(&mut self, vm: &mut Vm, root: Root) {
        self.in_use.remove(&root);
        route(vm, root, std::ptr::null_mut());
    }

    pub fn withdraw_if(&mut self, vm: &mut Vm, is_stale: impl Fn(&Manifest) -> bool) {
        let stale: Vec<Root> =
            self.in_use().filter(|code| is_stale(&code.entry.manifest)).map(|code| code.linked.root).collect();
        stale.into_iter().for_each(|root| self.withdraw(vm, root));
    }
}
