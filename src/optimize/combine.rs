//! Replaces frequent pairs of instructions with one that does both.

use super::edit;
use crate::bytecode::{Constant, Flow, Function, Instruction, Opcode, Source};

/// The index of the case for two ints, in the arithmetic instructions, the comparisons and the steps.
const INTS: Option<u8> = Some(0);

pub fn pairs(function: &mut Function) {
    if !function.code.iter().any(|instruction| instruction.opcode == Opcode::Loop) {
        return;
    }
    let flow = Flow::of(function);
    let mut absorbed = vec![false; function.code.len()];
    for block in 0..flow.block_count() {
        let span = flow.instructions(block);
        let is_guarded = flow.handler(block).is_some();
        if let Some(increment) = step(&mut function.code[span.clone()], &function.constants, is_guarded) {
            absorbed[span.start + increment] = true;
        }
    }
    edit::remove(function, &absorbed);
}

/// Joins the increment of an int to the test that ends `block`, and tells where the increment was.
/// One instruction that finds the limit may stand between them.
fn step(block: &mut [Instruction], constants: &[Constant], is_guarded: bool) -> Option<usize> {
    let (test, before) = block.split_last_mut()?;
    let opcode = match test.opcode {
        Opcode::JumpLess => Opcode::StepLess,
        Opcode::JumpLessEqual => Opcode::StepLessEqual,
        _ => return None,
    };
    let [counter, limit, target, _] = test.operands;
    let is_increment = |add: &Instruction| {
        let is_one = matches!(Source::decode(add.operands[2]), Source::Constant(index) if constants[index as usize] == Constant::Int(1));
        add.opcode == Opcode::Add && add.typed == INTS && add.operands[..2] == [counter; 2] && is_one
    };
    let finds_limit = |load: &Instruction| {
        load.destination() == Some(limit) && !load.opcode.info().has_effect && !edit::reads(load, counter)
    };
    // If the limit makes the test throw, a handler must find the counter incremented.
    let distance = match before {
        _ if limit == counter || test.typed != INTS && (is_guarded || test.typed.is_some()) => return None,
        [.., add] if is_increment(add) => 1,
        [.., add, load] if is_increment(add) && finds_limit(load) && !is_guarded => 2,
        _ => return None,
    };
    *test = Instruction { opcode, operands: [counter, counter, limit, target], ..*test };
    Some(before.len() - distance)
}
