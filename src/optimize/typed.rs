//! Typed instructions: where the operands' types are proven, the interpreter need not test them.

use super::fact::{Fact, Types};
use crate::bytecode::{Instruction, Opcode};

/// The case whose scalar input types are just these.
#[inline]
pub fn proven_case(opcode: Opcode, inputs: &[Fact]) -> Option<u8> {
    let is_scalar = |input: &Fact| matches!(input.types, Types::INT | Types::FLOAT | Types::CHAR);
    if inputs.is_empty() || !inputs.iter().all(is_scalar) {
        return None;
    }
    let proven = || inputs.iter().map(|input| Some(input.types));
    let mut cases = opcode.info().cases.iter();
    cases.position(|case| case.inputs.iter().copied().map(Types::of_case).eq(proven())).map(|index| index as u8)
}

pub fn prove(instruction: &mut Instruction, inputs: &[Fact]) {
    instruction.typed = proven_case(instruction.opcode, inputs);
}
