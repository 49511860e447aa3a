//! A unit: hot functions and loops, with their hot callees, as one C file.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::analyses::Analyses;
use super::emit::{self, Order};
use super::lessons::Lessons;
use super::signature::Signature;
use crate::bytecode::{FunctionId, FunctionKind, Position, Program};
use crate::native;
use crate::runtime::Vm;

include!(concat!(env!("OUT_DIR"), "/prelude.rs"));

/// The most instructions of a function, or of a loop, that is compiled. The compiler's time grows faster than this.
pub const LARGEST_ROOT: usize = 2500;
/// A unit takes no more functions once it has so many instructions.
const FULL_UNIT: usize = 1200;
const FULL_GENERIC_UNIT: usize = 3000;

const FLAGS: &[&str] = &[
    "-O2",
    "-march=native",
    "-nostdlib",
    "-fwrapv",
    "-ffp-contract=off",
    "-fno-strict-aliasing",
    "-fno-math-errno",
    "-fno-stack-protector",
    "-fno-asynchronous-unwind-tables",
    "-fno-tree-slp-vectorize",
    "-fcf-protection=none",
];
/// Passes that would take time and find nothing here.
const GCC_FLAGS: &[&str] =
    &["-fno-ipa-cp", "-fno-ipa-sra", "-fno-ipa-icf", "-fno-partial-inlining", "-fno-schedule-insns2", "-fno-tree-pta"];
const STRICT_FLAGS: &[&str] = &[
    "-Wall",
    "-Wextra",
    "-Werror",
    // These would be about the Dino program, not about its translation.
    "-Wno-unused-function",
    "-Wno-tautological-compare",
    "-Wno-div-by-zero",
    "-Wno-infinite-recursion",
];

const PREAMBLE: &str = "\
/* Each Dino value has a variable of its own here, whether or not it is needed. */
#pragma GCC diagnostic ignored \"-Wunused\"
#pragma GCC diagnostic ignored \"-Wunused-label\"
#pragma GCC diagnostic ignored \"-Wunused-variable\"
#pragma GCC diagnostic ignored \"-Wunused-parameter\"
#pragma GCC diagnostic ignored \"-Wunused-but-set-variable\"
#define NATIVE static __attribute__((noinline))
";

/// A function, or with `head` one loop of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Root {
    pub function: FunctionId,
    pub head: Option<u32>,
}

impl Root {
    pub fn whole(function: FunctionId) -> Self {
        Self { function, head: None }
    }

    pub fn is_whole(self, function: FunctionId) -> bool {
        self == Self::whole(function)
    }

    pub fn position(self, program: &Program) -> Position {
        let function = &program.functions[self.function as usize];
        self.head.map_or(function.position, |head| function.code[head as usize].position)
    }

    pub fn can_be_compiled(self, analyses: &Analyses) -> bool {
        let (function, outline) =
            (&analyses.image.program.functions[self.function as usize], analyses.outline(self.function));
        let size = self.head.map_or(Some(function.code.len()), |head| outline.loop_at(head).map(|found| found.size()));
        outline.is_structured
            && size.is_some_and(|size| (1..=LARGEST_ROOT).contains(&size))
            && function.parameters <= 100
    }
}

/// The functions that the unit's code may call directly.
#[derive(Clone, Default)]
pub struct Callees {
    signatures: BTreeMap<FunctionId, Signature>,
    /// In the order of their admission.
    queue: Vec<FunctionId>,
    /// Those whose native code, in another unit, is still good.
    settled: BTreeSet<FunctionId>,
    /// The size of the unit so far, with an estimate for the queue.
    size: usize,
    is_closed: bool,
}

impl Callees {
    /// The signature of `function`, if it is in the unit or is worth adding.
    pub fn admit(&mut self, function: FunctionId, analyses: &Analyses, lessons: &Lessons) -> Option<Signature> {
        let is_new = !self.signatures.contains_key(&function);
        if is_new {
            let size = analyses.warm_size(function);
            let is_warm = analyses.image.functions[function as usize].feedback.calls >= 3;
            let has_room = !self.is_closed && self.size + size <= FULL_UNIT;
            if !has_room
                || !is_warm
                || self.settled.contains(&function)
                || !Root::whole(function).can_be_compiled(analyses)
            {
                return None;
            }
            self.size += size;
            self.queue.push(function);
            self.signatures
                .insert(function, Signature::of(Root::whole(function), analyses, lessons.is_exhausted(function)));
        }
        self.signatures.get(&function).cloned()
    }
}

/// What a unit holds. Its `dino_entries` has an address for each of `entries`, in order.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Manifest {
    pub number: i32,
    pub roots: Vec<Root>,
    /// For each root, where it can be entered: by a call, or at a loop.
    pub entries: Vec<(Root, Option<u32>)>,
    /// The functions whose code is in it, the inlined ones too.
    pub covered: BTreeSet<FunctionId>,
    pub is_generic: bool,
}

pub struct Request<'a> {
    pub vm: &'a Vm,
    pub lessons: &'a Lessons,
    pub number: i32,
    /// The most wanted first; those that do not fit are left out.
    pub roots: &'a [Root],
    pub settled: BTreeSet<FunctionId>,
    /// See [`Order::fuel`].
    pub fuel: Option<u32>,
}

/// `None` if nothing could be emitted.
pub fn generate(request: Request) -> Option<(native::Unit, Manifest)> {
    let Request { vm, lessons, number, roots, settled, fuel } = request;
    let analyses = Analyses::new(&vm.image);
    let mut callees = Callees { settled, is_closed: fuel.is_some(), ..Callees::default() };
    let mut manifest = Manifest { number, is_generic: fuel.is_some(), ..Manifest::default() };
    let (mut prototypes, mut functions, mut addresses) = (String::new(), String::new(), String::new());
    let mut requested = roots.iter().copied().filter(|root| root.can_be_compiled(&analyses));
    let mut inlined = BTreeSet::new();
    loop {
        let is_full = callees.size > if fuel.is_some() { FULL_GENERIC_UNIT } else { FULL_UNIT };
        // Where a function has been inlined, that is most likely where it was hot.
        let is_needed = |root: &Root| {
            let whole = Root::whole(root.function);
            let is_inlined = *root == whole && inlined.contains(&root.function) && !vm.has_native_entry(root.function);
            !is_full && !is_inlined && !manifest.roots.contains(root) && !manifest.entries.contains(&(whole, root.head))
        };
        let Some(root) = callees.queue.pop().map(Root::whole).or_else(|| requested.find(is_needed)) else { break };
        let signature = Signature::of(root, &analyses, fuel.is_some() || lessons.is_exhausted(root.function));
        if root.head.is_none()
            && fuel.is_none()
            && callees.signatures.insert(root.function, signature.clone()).is_some()
        {
            callees.size -= analyses.warm_size(root.function).min(callees.size);
        }
        let emitted = emit::emit(
            &Order { vm, lessons, root, signature: &signature, unit: number, fuel },
            &analyses,
            &mut callees,
        )?;
        callees.size += emitted.size;

        let function = &vm.image.program.functions[root.function as usize];
        let position = root.position(&vm.image.program);
        prototypes += &format!("{};\n", signature.prototype());
        functions += &format!("\n/* {} */\n{} {}", analyses.quote(position), signature.prototype(), emitted.body);
        if root.head.is_none() && function.kind != FunctionKind::Fiber {
            functions += &format!("\n{}", signature.call_entry(root, number));
            addresses += &format!("    {}_call,\n", signature.name);
            manifest.entries.push((root, None));
        }
        // A loop's function already has the form of such an entry.
        let suffix = if root.head.is_none() { "_resume" } else { "" };
        if root.head.is_none() && !emitted.ways_in.is_empty() {
            functions += &format!("\n{}", signature.resume_entry());
        }
        for head in emitted.ways_in {
            addresses += &format!("    {}{suffix},\n", signature.name);
            manifest.entries.push((root, Some(head)));
        }
        manifest.roots.push(root);
        manifest.covered.extend(emitted.inlined.iter().chain([&root.function]));
        inlined.extend(emitted.inlined);
    }
    let name = Signature::of(manifest.entries.first()?.0, &analyses, true).name;
    let code = format!("{prototypes}{functions}\nvoid *const dino_entries[] = {{\n{addresses}}};\n");
    let source = format!("{PREAMBLE}\n{LAYOUT}\n{}\n{code}", helpers_named_in(&code));
    let strict = if std::env::var_os("DINO_STRICT_C").is_some() { STRICT_FLAGS } else { &[] };
    // Code that assumes nothing is soon replaced, so its time in the compiler matters most.
    let effort: &[&str] = if fuel.is_some() { &["-O1"] } else { &[] };
    let vectors = [if code.contains("#pragma omp simd") { "-fopenmp-simd" } else { "-fno-tree-vectorize" }];
    let unit = native::Unit::new(name.trim_start_matches("dino_"), source, &[FLAGS, &vectors, effort, strict].concat());
    Some((unit.with_gcc_flags(GCC_FLAGS), manifest))
}

fn words(c: &str) -> impl Iterator<Item = &str> {
    c.split(|character: char| !character.is_ascii_alphanumeric() && character != '_')
}

/// The definitions of the helpers that `code` needs, and of no others.
fn helpers_named_in(code: &str) -> String {
    let mut named: foldhash::HashSet<&str> = words(code).collect();
    let mut needed = Vec::new();
    for &(name, definition) in HELPERS.iter().rev() {
        if named.contains(name) {
            named.extend(words(definition));
            needed.push(definition);
        }
    }
    needed.iter().rev().map(|definition| format!("{definition}\n")).collect()
}
