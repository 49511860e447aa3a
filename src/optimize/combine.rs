//! Replaces frequent pairs of instructions with one that does both.

use super::edit;
use crate::bytecode::{Constant, Flow, Function, Instruction, Opcode, Source};

/// The index of the case for two ints, in the arithmetic instructions, the comparisons and the steps.
const INTS: Option<u8> = Some(0);
/// That of the case for two floats.
const FLOATS: Option<u8> = Some(1);

pub fn pairs(function: &mut Function) {
    let may_pair = |instruction: &Instruction| instruction.opcode == Opcode::Loop || is_typed_product(instruction);
    if !function.code.iter().any(may_pair) {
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
        for pc in span.start + 1..span.end {
            if let Some(both) = mul_add(&function.code[pc - 1], &function.code[pc]).filter(|_| !absorbed[pc]) {
                (function.code[pc], absorbed[pc - 1]) = (both, true);
            }
        }
    }
    edit::remove(function, &absorbed);
}

fn is_typed_product(instruction: &Instruction) -> bool {
    instruction.opcode == Opcode::Mul && [INTS, FLOATS].contains(&instruction.typed)
}

/// Joins a product to the sum that replaces it.
fn mul_add(mul: &Instruction, add: &Instruction) -> Option<Instruction> {
    let [product, lhs, rhs, _] = mul.operands;
    let term = match add.operands {
        [sum, term, other, _] | [sum, other, term, _] if sum == product && other == product && term != product => term,
        _ => return None,
    };
    let fits = is_typed_product(mul) && add.opcode == Opcode::Add && add.typed == mul.typed;
    fits.then_some(Instruction { opcode: Opcode::MulAdd, operands: [product, lhs, rhs, term], ..*add })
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
