//! Gives a run of instructions in a hot function one handler, which saves the jumps between theirs.
//!
//! Only the first instruction's handler changes. The others keep their operands and their feedback, and a jump may
//! still go to any of them.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::image::Image;
use super::layout::{Code, Superinstruction};
use super::link::{general_handler, typed_handler};
use crate::bytecode::FunctionId;

/// By then, the hot instructions have mostly settled on their cases.
const FIRST_SAMPLE: u32 = 2;

unsafe extern "C" {
    static dino_superinstructions: [Superinstruction; 0];
    /// Those of the second instruction.
    safe fn dino_forwarded_inputs(pair: &[Code; 2]) -> i64;
}

/// Handlers, by address.
#[derive(Default)]
struct Table {
    /// By a row's `start`, `last` and `forwarded`.
    extended: HashMap<(usize, usize, i64), usize>,
    /// By superinstruction: the handler that it replaces.
    first: HashMap<usize, usize>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    // SAFETY: a constant table of the interpreter, whose last row has no handler.
    let rows =
        (0..).map(|index| unsafe { &*(&raw const dino_superinstructions).cast::<Superinstruction>().add(index) });
    let mut table = Table::default();
    for row in rows.take_while(|row| !row.handler.is_null()) {
        table.extended.insert((row.start as usize, row.last as usize, row.forwarded), row.handler as usize);
        table.first.insert(row.handler as usize, row.first as usize);
    }
    table
});

impl Table {
    fn own_handler(&self, code: &Code) -> usize {
        self.first.get(&(code.handler as usize)).copied().unwrap_or(code.handler as usize)
    }

    /// The handler that does the most instructions from the start of `code`.
    fn longest(&self, code: &[Code]) -> usize {
        let mut pairs = (0..).map_while(|pc| code[pc..].first_chunk());
        let extend = |&start: &usize| {
            let pair = pairs.next()?;
            self.extended.get(&(start, self.own_handler(&pair[1]), dino_forwarded_inputs(pair))).copied()
        };
        std::iter::successors(Some(self.own_handler(&code[0])), extend).last().unwrap_or_default()
    }
}

impl Image {
    /// Counts a sample in `function`. Instructions go on changing their cases, so it is fused again, ever more rarely.
    pub(super) fn fuse_if_hot(&mut self, function: FunctionId) {
        let samples = &mut self.functions.get_mut()[function as usize].samples;
        *samples = samples.wrapping_add(1);
        if *samples >= FIRST_SAMPLE && samples.is_power_of_two() {
            self.settle_typed_branches(function);
            let code = self.code_mut(function);
            for pc in 0..code.len() {
                code[pc].handler = TABLE.longest(&code[pc..]) as *mut c_void;
            }
        }
    }

    /// Those that have recorded enough get the handlers that test no types.
    fn settle_typed_branches(&mut self, function: FunctionId) {
        for pc in 0..self.code(function).len() {
            let instruction = self.program.functions[function as usize].code[pc];
            let code = &mut self.code_mut(function)[pc];
            if code.handler != general_handler(instruction.opcode) {
                code.handler = typed_handler(&instruction).unwrap_or(code.handler);
            }
        }
    }

    pub(super) fn unfuse(&mut self, function: FunctionId) {
        if std::mem::take(&mut self.functions.get_mut()[function as usize].samples) >= FIRST_SAMPLE {
            self.code_mut(function).iter_mut().for_each(|code| code.handler = TABLE.own_handler(code) as *mut c_void);
        }
    }
}
