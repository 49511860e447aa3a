//! The member accesses that depend only on the instance's block. The interpreter's inline caches and native code both
//! go by this.

use super::image::FIRST_PROGRAM_BLOCK;
use crate::bytecode::{FunctionId, Member, Opcode, Program};
use crate::prelude::CLASSES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectMember {
    Slot(u32),
    Method(FunctionId),
}

impl DirectMember {
    /// As C has it: a slot, or the complement of a run-time id. `first_function` is that of the program's first.
    pub fn meaning(self, first_function: u32) -> i32 {
        match self {
            Self::Slot(slot) => slot as i32,
            Self::Method(method) => !(first_function + method) as i32,
        }
    }
}

/// What the `get_member`, `set_member` or `get_parameter` at `pc` finds in an instance of the block with a run-time
/// id, unless that takes more than a look at the instance, or is an error. The top level's slots are globals, which
/// native code reaches in another way, so nothing is direct there.
pub fn direct_member(program: &Program, block: u32, function: FunctionId, pc: u32) -> Option<DirectMember> {
    let instruction = &program.functions[function as usize].code[pc as usize];
    let (is_parameter, operand) = (instruction.opcode == Opcode::GetParameter, instruction.operands[2]);
    let Some(block) = block.checked_sub(FIRST_PROGRAM_BLOCK) else {
        let is_message = if is_parameter { operand == 0 } else { program.names[operand as usize] == "msg" };
        return (is_message && CLASSES.get(block as usize)?.class.has_message()).then_some(DirectMember::Slot(0));
    };
    let block = program.blocks.get(block as usize).filter(|block| block.parent.is_some())?;
    if is_parameter {
        return ((operand as usize) < block.slots.len()).then_some(DirectMember::Slot(operand));
    }
    let name = &program.names[operand as usize];
    let declared = block.members.iter().rfind(|member| program.names[member.name as usize] == *name)?;
    let is_read = instruction.opcode == Opcode::GetMember;
    match Some(declared.member).filter(|_| declared.public || block.trusted.contains(&function))? {
        Member::Variable(slot) => Some(DirectMember::Slot(slot)),
        Member::Value(slot) if is_read => Some(DirectMember::Slot(slot)),
        Member::Function(method) if is_read && !program.functions[method as usize].is_abstract => {
            Some(DirectMember::Method(method))
        }
        _ => None,
    }
}
