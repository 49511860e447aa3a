//! What one run of a program leaves in the cache for the next: its units, and the feedback behind them.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::Mode;
use super::lessons::Lessons;
use super::unit::{Manifest, Root};
use crate::bytecode::{FunctionId, Program};
use crate::native::Toolchain;
use crate::runtime::feedback::{Observed, Record, Target};
use crate::runtime::image::Image;

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    /// Oldest first, each with its key in the cache.
    pub units: Vec<(u128, Manifest)>,
    /// What was still to be compiled when the run ended.
    pub unfinished: Vec<Root>,
    /// How many runs in a row have ended so.
    pub attempts: u32,
    pub lessons: Lessons,
    pub feedback: Vec<SavedFeedback>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedFeedback {
    function: FunctionId,
    calls: u32,
    parameters: Vec<Observed>,
    records: Vec<(u32, Record, Vec<Target>)>,
}

/// Names a program by all that its native code depends on.
pub fn name_of(program: &Program, mode: Mode) -> String {
    let mut hasher = Xxh3::new();
    (mode as u8, &program.names, &program.blocks, &program.externs, &program.library).hash(&mut hasher);
    for function in &program.functions {
        (function.kind, function.hint, function.is_abstract, function.context, &function.bases).hash(&mut hasher);
        (function.parameters, function.required, function.variadic, function.registers).hash(&mut hasher);
        (&function.scopes, &function.handlers, function.code.len()).hash(&mut hasher);
        hasher.write(format!("{:?}", function.constants).as_bytes());
        for instruction in &function.code {
            (instruction.opcode, instruction.typed, instruction.operands).hash(&mut hasher);
        }
    }
    format!("program {:032x}", hasher.digest128())
}

impl History {
    pub fn read(toolchain: &Toolchain, name: &str) -> Option<Self> {
        postcard::from_bytes(&toolchain.read_blob(name)?).ok()
    }

    pub fn write(&self, toolchain: &Toolchain, name: &str) {
        if let Ok(bytes) = postcard::to_stdvec(self) {
            toolchain.store_blob(name, &bytes);
        }
    }
}

impl SavedFeedback {
    pub fn of(image: &Image, function: FunctionId) -> Self {
        let pcs = 0..image.program.functions[function as usize].code.len() as u32;
        let records = pcs.map(|pc| (pc, image.record(function, pc), image.targets(function, pc).to_vec()));
        let feedback = &image.functions[function as usize].feedback;
        let records = records.filter(|record| record.1.runs > 0).collect();
        Self { function, calls: feedback.calls, parameters: feedback.parameters.clone(), records }
    }

    /// The image is of the same program.
    pub fn restore(self, image: &mut Image) {
        let feedback = &mut image.functions[self.function as usize].feedback;
        feedback.calls = feedback.calls.max(self.calls);
        feedback.parameters.resize(feedback.parameters.len().max(self.parameters.len()), Observed::default());
        feedback.parameters.iter_mut().zip(self.parameters).for_each(|(seen, earlier)| seen.absorb(earlier));
        for (pc, record, targets) in self.records {
            image.restore_record(self.function, pc, record);
            targets.into_iter().for_each(|target| image.add_target(self.function, pc, target));
        }
    }
}
