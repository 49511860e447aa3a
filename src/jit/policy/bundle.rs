//! Native code that travels with a program, and needs neither a compiler nor a cache where it runs.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Jit, MOST_FAILURES};
use crate::jit::Mode;
use crate::jit::cache::{self, Entry};
use crate::jit::compile::{self, Request, Settings};
use crate::jit::manifest::Manifest;
use crate::jit::snapshot::Snapshot;
use crate::native::{Failure, Toolchain};
use crate::runtime::tier::Vm;

/// It is checked against the program as cached code is, so a mismatch only costs speed.
#[derive(Default, Serialize, Deserialize)]
pub struct Bundle {
    file_keys: Vec<u64>,
    /// Each shared object, and what its entries are.
    units: Vec<(Vec<u8>, Vec<Manifest>)>,
    /// How many functions have code in it, for themselves or for a loop, or were inlined into some.
    pub functions: usize,
}

impl Bundle {
    /// Compiles what earlier runs have found hot, and the functions with annotated parameters. `vm` is loaded, and does
    /// not run afterwards. `cpu` is a value of `-march`.
    pub fn make(vm: &mut Vm, toolchain: &Toolchain, cpu: &str) -> Result<Self, Failure> {
        let mut jit = Jit::new(Mode::Auto, toolchain.clone(), false);
        jit.recall(vm);
        let (facts, settings) = (jit.facts(vm), Settings { cpu: Some(cpu.to_owned()), ..Settings::default() });
        let (mut units, mut covered) = (Vec::new(), BTreeSet::new());
        for plan in jit.plan_bundle(vm) {
            let snapshot = Snapshot::take(facts.clone(), vm, jit.lessons.clone());
            let orders = plan.orders.into_iter().map(|order| (order, 0)).collect();
            let generated = compile::generate(&Request {
                is_hurried: false,
                snapshot,
                orders,
                effort: plan.effort,
                number: 0,
                settings: settings.clone(),
            });
            let manifests: Vec<Manifest> = generated.roots.into_iter().map(|root| root.1).collect();
            for manifest in &manifests {
                covered.extend(
                    manifest.inlined.iter().chain([&manifest.function]).map(|&it| manifest.symbols[it as usize]),
                );
            }
            units.push((toolchain.start_unloaded(generated.unit)?.finish_unloaded()?, manifests));
        }
        Ok(Self { file_keys: facts.file_keys.clone(), units, functions: covered.len() })
    }
}

impl Jit {
    /// It compiles nothing, and loads the bundle once the program has run for a moment.
    pub fn from_bundle(bundle: Bundle, toolchain: Toolchain) -> Self {
        Self { bundle: Some(bundle), failures: MOST_FAILURES, ..Self::new(Mode::Auto, toolchain, false) }
    }

    pub(super) fn unpack(&mut self, vm: &mut Vm, bundle: Bundle) {
        self.file_keys = Some(bundle.file_keys);
        let facts = self.facts(vm);
        for (object, manifests) in bundle.units {
            let Ok(library) = self.toolchain.load_object("bundled", &object).map(Rc::new) else { continue };
            for (index, manifest) in (0..).zip(manifests) {
                if let Some(symbols) = cache::resolve(&manifest, &facts) {
                    self.installed.add(vm, &facts, Entry { unit: 0, index, manifest }, &symbols, library.clone(), true);
                }
            }
        }
        // With no files to go by, nothing is written to a cache.
        self.file_keys = Some(Vec::new());
    }
}
