//! Removes the stores that nothing reads, and the moves of results that could have been put in their place at once.

use super::edit;
use crate::bytecode::{Function, Instruction, Liveness, Opcode, OperandKind, RegisterSet, Source};

/// Liveness keeps a bit for each register in each block.
const MAX_BITS_PER_INSTRUCTION: usize = 4096;

pub fn remove(function: &mut Function) {
    let blocks = function.code.iter().filter(|instruction| instruction.target().is_some()).count();
    if blocks * function.registers as usize > function.code.len() * MAX_BITS_PER_INSTRUCTION {
        return;
    }
    let liveness = Liveness::of(function);
    let mut is_dead = vec![false; function.code.len()];
    for block in 0..liveness.flow.block_count() {
        let mut live = liveness.at_end(function, block);
        let caught = liveness.flow.handler(block).map(|handler| liveness.at_start(handler));
        let span = liveness.flow.instructions(block);
        for pc in span.clone().rev() {
            let instruction = function.code[pc];
            let is_wanted = |register| live.contains(register) || caught.is_some_and(|set| set.contains(register));
            is_dead[pc] = is_pure(&instruction) && !is_wanted(instruction.operands[0])
                || instruction.opcode == Opcode::Move && instruction.operands[0] == instruction.operands[1]
                || pc > span.start && redirect(&mut function.code[pc - 1], &instruction, &live, caught);
            if !is_dead[pc] {
                liveness.step_back(block, &instruction, &mut live);
            }
        }
    }
    edit::remove(function, &is_dead);
}

fn writes_a_value(instruction: &Instruction) -> bool {
    instruction.opcode.info().operands.first().is_some_and(|first| first.kind == OperandKind::Out)
}

/// Whether all that it does is give a result.
fn is_pure(instruction: &Instruction) -> bool {
    let info = instruction.opcode.info();
    let never_throws = info.never_throws || instruction.typed.is_some_and(|case| info.cases[usize::from(case)].total);
    writes_a_value(instruction) && never_throws && !info.has_effect && instruction.target().is_none()
}

/// Makes `producer` write where `copy` moves its result, if nothing else reads that.
fn redirect(producer: &mut Instruction, copy: &Instruction, live: &RegisterSet, caught: Option<&RegisterSet>) -> bool {
    let passing = producer.operands[0];
    let can_redirect = copy.opcode == Opcode::Move
        && writes_a_value(producer)
        && Source::decode(copy.operands[1]) == Source::Register(passing)
        && !live.contains(passing)
        // A call writes its result before it finds that there is none, and a handler would see that.
        && caught.is_none_or(|caught| !caught.contains(passing) && !caught.contains(copy.operands[0]));
    if can_redirect {
        producer.operands[0] = copy.operands[0];
    }
    can_redirect
}
