//! A function's flow graph, and which registers are live where.

use std::ops::Range;

use super::{CONTEXT_REGISTER, Function, Instruction};

/// The basic blocks of a function. All instructions of one block have the same handler.
pub struct Flow {
    /// The first instruction of each block, and then the length of the code.
    starts: Vec<u32>,
    handlers: Vec<Option<u32>>,
}

impl Flow {
    /// `function` has code, and its targets and handlers lie within that.
    pub fn of(function: &Function) -> Self {
        let mut starts = vec![0, function.code.len() as u32];
        for (pc, instruction) in function.code.iter().enumerate() {
            let target = instruction.target();
            if target.is_some() || !instruction.opcode.info().falls_through {
                starts.push(pc as u32 + 1);
                starts.extend(target);
            }
        }
        starts.extend(function.handlers.iter().flat_map(|handler| [handler.start, handler.end, handler.target]));
        starts.sort_unstable();
        starts.dedup();
        let mut flow = Self { handlers: vec![None; starts.len() - 1], starts };
        for handler in function.handlers.iter().rev().filter(|handler| handler.start < handler.end) {
            let guarded = flow.block_at(handler.start)..flow.block_at(handler.end - 1) + 1;
            let target = flow.block_at(handler.target) as u32;
            flow.handlers[guarded].fill(Some(target));
        }
        flow
    }

    pub fn block_count(&self) -> usize {
        self.handlers.len()
    }

    pub fn block_at(&self, pc: u32) -> usize {
        self.starts.partition_point(|&start| start <= pc) - 1
    }

    pub fn instructions(&self, block: usize) -> Range<usize> {
        self.starts[block] as usize..self.starts[block + 1] as usize
    }

    /// The block that an exception in `block` goes to.
    pub fn handler(&self, block: usize) -> Option<usize> {
        self.handlers[block].map(|target| target as usize)
    }

    /// The blocks that follow when nothing is thrown.
    pub fn successors(&self, function: &Function, block: usize) -> impl Iterator<Item = usize> + use<> {
        let last = &function.code[self.instructions(block).end - 1];
        let next = (last.opcode.info().falls_through && block + 1 < self.block_count()).then_some(block + 1);
        next.into_iter().chain(last.target().map(|target| self.block_at(target)))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet(Vec<u64>);

impl RegisterSet {
    pub fn contains(&self, register: u32) -> bool {
        self.0.get(register as usize / 64).is_some_and(|word| word >> (register % 64) & 1 == 1)
    }

    pub fn insert(&mut self, register: u32) {
        let word = register as usize / 64;
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        self.0[word] |= 1 << (register % 64);
    }

    pub fn remove(&mut self, register: u32) {
        if let Some(word) = self.0.get_mut(register as usize / 64) {
            *word &= !(1 << (register % 64));
        }
    }

    /// Adds all of `other`, and tells whether anything was new.
    pub fn absorb(&mut self, other: &Self) -> bool {
        if self.0.len() < other.0.len() {
            self.0.resize(other.0.len(), 0);
        }
        self.0.iter_mut().zip(&other.0).fold(false, |grew, (mine, theirs)| {
            let before = std::mem::replace(mine, *mine | theirs);
            grew | (before != *mine)
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let rest = std::iter::successors(Some(word), |bits| Some(bits & bits.wrapping_sub(1)));
            rest.take_while(|&bits| bits != 0).map(move |bits| index as u32 * 64 + bits.trailing_zeros())
        })
    }
}

/// The registers that may still be read at each point. The context is always among them.
pub struct Liveness {
    pub flow: Flow,
    at_start: Vec<RegisterSet>,
}

impl Liveness {
    pub fn of(function: &Function) -> Self {
        let flow = Flow::of(function);
        let mut liveness = Self { at_start: vec![RegisterSet::default(); flow.block_count()], flow };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for block in (0..liveness.flow.block_count()).rev() {
                let live = liveness.before(function, liveness.flow.instructions(block).start as u32);
                changed |= liveness.at_start[block].absorb(&live);
            }
        }
        liveness
    }

    pub fn at_start(&self, block: usize) -> &RegisterSet {
        &self.at_start[block]
    }

    pub fn at_end(&self, function: &Function, block: usize) -> RegisterSet {
        let mut live = RegisterSet::default();
        live.insert(CONTEXT_REGISTER);
        for successor in self.flow.successors(function, block) {
            live.absorb(&self.at_start[successor]);
        }
        live
    }

    /// Turns the set after `instruction`, which is in `block`, into the set before it.
    pub fn step_back(&self, block: usize, instruction: &Instruction, live: &mut RegisterSet) {
        self.step_inside(block, instruction, live);
        instruction.for_each_read(|register| live.insert(register));
    }

    pub fn before(&self, function: &Function, pc: u32) -> RegisterSet {
        let mut live = self.during(function, pc);
        function.code[pc as usize].for_each_read(|register| live.insert(register));
        live
    }

    /// What must survive while instruction `pc` runs: all that is read after it, but for its result.
    pub fn during(&self, function: &Function, pc: u32) -> RegisterSet {
        let block = self.flow.block_at(pc);
        let mut live = self.at_end(function, block);
        for instruction in function.code[pc as usize + 1..self.flow.instructions(block).end].iter().rev() {
            self.step_back(block, instruction, &mut live);
        }
        self.step_inside(block, &function.code[pc as usize], &mut live);
        live
    }

    fn step_inside(&self, block: usize, instruction: &Instruction, live: &mut RegisterSet) {
        if let Some(register) = instruction.destination() {
            live.remove(register);
        }
        // Even before an instruction that never throws, a signal may.
        if let Some(handler) = self.flow.handler(block) {
            live.absorb(&self.at_start[handler]);
        }
    }
}
