//! Removes the checks that inference has already made.

use super::fact::{Fact, Types, checked_type};
use crate::bytecode::{CHECK_IS_PROVED, Instruction, Opcode};

/// Tells whether the instruction can go.
pub fn remove(instruction: &mut Instruction, inputs: &[Fact]) -> bool {
    match instruction.opcode {
        Opcode::CheckAssigned => !inputs[0].types.may_be(Types::UNASSIGNED),
        Opcode::Unslice if !inputs[0].types.may_be(Types::SLICE) => {
            instruction.opcode = Opcode::Move;
            false
        }
        opcode
            if checked_type(opcode).is_some_and(|checked| {
                checked == inputs[0].types || instruction.operands[3] & CHECK_IS_PROVED != 0
            }) =>
        {
            *instruction = Instruction::new(Opcode::Move, &instruction.operands[..2], instruction.position);
            false
        }
        _ => false,
    }
}
