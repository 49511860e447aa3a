//! Flow-sensitive inference: carries the facts about each register forward from its definitions to its uses.

use super::edit::input_places;
use super::fact::{self, Fact, Outcome, Types};
use crate::bytecode::{FIRST_PARAMETER, Flow, Function, Instruction, Opcode, Source};

/// How many facts may be copied or merged for each instruction. Past that, each block is considered alone.
const EFFORT_PER_INSTRUCTION: usize = 1000;
/// The most facts to keep for all the blocks of a function.
const MAX_FACTS: usize = 1 << 21;

pub struct Inference {
    flow: Flow,
    foreign: Types,
    /// The facts at the start of each block, unless they were too costly to find.
    starts: Option<Starts>,
}

struct Starts {
    registers: usize,
    facts: Vec<Fact>,
    is_reached: Vec<bool>,
    is_stale: Vec<bool>,
}

impl Starts {
    fn of(&self, block: usize) -> &[Fact] {
        &self.facts[block * self.registers..][..self.registers]
    }

    /// Adds a way into `block`.
    fn merge(&mut self, block: usize, state: &[Fact]) {
        if std::mem::replace(&mut self.is_reached[block], true) {
            state.iter().enumerate().for_each(|(register, &fact)| self.widen(block, register, fact));
        } else {
            self.facts[block * self.registers..][..self.registers].copy_from_slice(state);
            self.is_stale[block] = true;
        }
    }

    #[inline]
    fn widen(&mut self, block: usize, register: usize, fact: Fact) {
        let known = &mut self.facts[block * self.registers + register];
        let joined = known.join(fact);
        self.is_stale[block] |= std::mem::replace(known, joined) != joined;
    }
}

/// The facts about an instruction's `In` and `String` operands.
pub struct Inputs([Fact; 4], usize);

impl Inputs {
    #[inline]
    pub fn of(function: &Function, instruction: &Instruction, register: impl Fn(u32) -> Fact) -> Self {
        let mut inputs = Self([Types::NONE.into(); 4], 0);
        for place in input_places(instruction) {
            inputs.0[inputs.1] = match Source::decode(instruction.operands[place]) {
                Source::Register(number) => register(number),
                Source::Constant(index) => Fact::from(&function.constants[index as usize]),
            };
            inputs.1 += 1;
        }
        inputs
    }

    pub fn facts(&self) -> &[Fact] {
        &self.0[..self.1]
    }
}

impl Inference {
    /// `foreign` is what can come from outside the function: as an argument, from a call or from memory.
    pub fn of(function: &Function, foreign: Types) -> Self {
        let mut inference = Self { flow: Flow::of(function), foreign, starts: None };
        inference.starts = inference.solve(function);
        inference
    }

    fn solve(&self, function: &Function) -> Option<Starts> {
        let (flow, registers) = (&self.flow, function.registers as usize);
        let mut effort = function.code.len() * EFFORT_PER_INSTRUCTION;
        let blocks = Some(flow.block_count()).filter(|blocks| blocks * registers <= effort.min(MAX_FACTS))?;
        let mut state = vec![Fact::from(self.foreign | Types::UNASSIGNED); registers];
        state[..(FIRST_PARAMETER + function.required) as usize].fill(self.foreign.into());
        let (facts, unmarked) = (state.repeat(blocks), vec![false; blocks]);
        let mut starts = Starts { registers, facts, is_reached: unmarked.clone(), is_stale: unmarked };
        starts.merge(0, &state);

        let mut block = 0;
        while block < blocks {
            let mut next = block + 1;
            effort = effort.checked_sub(1)?;
            if std::mem::take(&mut starts.is_stale[block]) {
                effort = effort.checked_sub(registers + 20 * flow.instructions(block).len())?;
                state.copy_from_slice(starts.of(block));
                self.run_block(function, block, &mut state, &mut starts);
                // A loop settles before the code after it is looked at.
                let onward = flow.successors(function, block).chain(flow.handler(block));
                next = onward.filter(|&other| starts.is_stale[other]).fold(next, usize::min);
            }
            block = next;
        }
        Some(starts)
    }

    fn run_block(&self, function: &Function, block: usize, state: &mut [Fact], starts: &mut Starts) {
        // A signal may throw before any instruction, so the handler sees every state in between.
        let handler = self.flow.handler(block);
        handler.inspect(|&handler| starts.merge(handler, state));
        let code = &function.code[self.flow.instructions(block)];
        let mut jumps = None;
        for instruction in code {
            jumps = self.step(function, instruction, state).1.jumps;
            if let Some((handler, register)) = handler.zip(instruction.destination()) {
                starts.widen(handler, register as usize, state[register as usize]);
            }
        }
        let last = &code[code.len() - 1];
        if last.opcode.info().falls_through && jumps != Some(true) {
            starts.merge(block + 1, state);
        }
        if let Some(target) = last.target().filter(|_| jumps != Some(false)) {
            if last.opcode == Opcode::JumpAssigned {
                note_assigned(last, state);
            }
            starts.merge(self.flow.block_at(target), state);
        }
    }

    #[inline]
    fn step(&self, function: &Function, instruction: &Instruction, state: &mut [Fact]) -> (Inputs, Outcome) {
        let inputs = Inputs::of(function, instruction, |register| state[register as usize]);
        let outcome = fact::outcome(instruction, inputs.facts(), self.foreign);
        if let Some(register) = instruction.destination() {
            state[register as usize] = outcome.result;
        } else if instruction.opcode == Opcode::CheckAssigned
            && inputs.facts()[0].types.may_be(Types::UNASSIGNED)
            && let Source::Register(register) = Source::decode(instruction.operands[0])
        {
            // The operation that wants the value names the exception, so nothing may be known that would remove it.
            state[register as usize] = ((inputs.facts()[0].types - Types::UNASSIGNED) | Types::VALUE).into();
        }
        (inputs, outcome)
    }

    /// Gives `rewrite` each instruction that can be reached, with its inputs and outcome. It may change that one.
    pub fn visit(&self, function: &mut Function, mut rewrite: impl FnMut(&mut Function, usize, &[Fact], Outcome)) {
        let unknown = Fact::from(Types::ANYTHING);
        let mut state = vec![unknown; function.registers as usize];
        for block in 0..self.flow.block_count() {
            match &self.starts {
                Some(starts) if !starts.is_reached[block] => continue,
                Some(starts) => state.copy_from_slice(starts.of(block)),
                None => {}
            }
            let mut learned = Vec::new();
            for pc in self.flow.instructions(block) {
                let instruction = function.code[pc];
                let (inputs, outcome) = self.step(function, &instruction, &mut state);
                rewrite(function, pc, inputs.facts(), outcome);
                if self.starts.is_none() {
                    learned.push(instruction.operands[0]);
                }
            }
            for register in learned {
                state.get_mut(register as usize).into_iter().for_each(|fact| *fact = unknown);
            }
        }
    }
}

fn note_assigned(test: &Instruction, state: &mut [Fact]) {
    if let Source::Register(register) = Source::decode(test.operands[0]) {
        let types = &mut state[register as usize].types;

        *types = *types - Types::UNASSIGNED;
    }
}
