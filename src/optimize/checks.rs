//! Removes the checks that inference has already made.

use super::fact::{Fact, Types, checked_type};
use crate::bytecode::{CHECK_IS_PROVED, Instruction, Opcode};

/// If `code` ends in a check that is proved, tells the load before it, so that native code need not guard that.
pub fn note_proof(code: &mut [Instruction]) {
    if let [.., load, check] = code
        && checked_type(check.opcode).is_some()
        && check.operands[3] == CHECK_IS_PROVED
        && matches!(load.opcode, Opcode::GetMember | Opcode::GetSlot)
        && load.operands[0] == check.operands[1]
    {
        load.passes = Some(check.opcode);
    }
}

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
