//! The class of the exception for a missing value.
//!
//! An unassigned variable, or a call that gave no result, throws `accessop` as soon as it is read. The language lets
//! the operation that wanted the value choose the class, so `f () + 1` raises `optype`. That operation is found here,
//! before the optimizer can move or remove it, and noted on the read. That keeps the check out of every operator.

use super::{CONTEXT_REGISTER, Constant, Function, Instruction, Opcode, Source};
use crate::prelude::Class;

/// How many instructions ahead the operation may be.
const REACH: usize = 256;

/// The classes that [`Instruction::if_missing`] can hold.
pub(super) const CLASSES: [Class; 6] =
    [Class::Optype, Class::Indexop, Class::Indextype, Class::Callop, Class::Keyop, Class::Partype];

impl Function {
    /// Sets [`Instruction::if_missing`] throughout.
    pub fn note_missing_classes(&mut self) {
        for pc in 0..self.code.len() {
            self.code[pc].if_missing = class_for(self, pc);
        }
    }
}

#[inline]
fn class_for(function: &Function, pc: usize) -> Option<Class> {
    let source = &function.code[pc];
    let (mut register, mut next) = (source.operands[0], pc + 1);
    let is_result = match source.opcode {
        Opcode::Call => true,
        // The check of a result has no name. It may be followed by a move.
        Opcode::CheckAssigned if is_nameless(function, source) => {
            if let Some(copy) =
                function.code.get(next).filter(|it| it.opcode == Opcode::Move && it.operands[1] == register)
            {
                (register, next) = (copy.operands[0], next + 1);
            }
            true
        }
        Opcode::CheckAssigned | Opcode::GetGlobal => false,
        Opcode::GetSlot if source.operands[1] != CONTEXT_REGISTER => false,
        _ => return None,
    };
    let reads = |instruction: &Instruction| {
        let mut found = false;
        instruction.for_each_read(|read| found |= read == register);
        found
    };
    let after = |&pc: &usize| match function.code.get(pc)? {
        jump if jump.opcode == Opcode::Jump => Some(jump.operands[0] as usize).filter(|&target| target > pc),
        _ => Some(pc + 1),
    };
    let mut ahead = std::iter::successors(Some(next), after).map_while(|pc| function.code.get(pc)).take(REACH);
    let user = ahead.find(|next| reads(next) || next.destination() == Some(register));
    let user = user.filter(|user| reads(user))?;
    let is_operand = |place: usize| Source::decode(user.operands[place]) == Source::Register(register);
    match user.opcode {
        Opcode::Index => Some(if is_operand(1) { Class::Indexop } else { Class::Indextype }),
        Opcode::SetIndex if is_operand(0) => Some(Class::Indexop),
        Opcode::SetIndex => is_operand(1).then_some(Class::Indextype),
        Opcode::Call | Opcode::CallLax => (is_result && is_operand(1)).then_some(Class::Callop),
        Opcode::TailCall => (is_result && is_operand(0)).then_some(Class::Callop),
        Opcode::Contains if is_operand(2) => Some(Class::Keyop),
        Opcode::CallBuiltin => is_result.then_some(Class::Partype),
        opcode if opcode.info().builtin.is_some() => is_result.then_some(Class::Partype),
        opcode => is_operator(opcode).then_some(Class::Optype),
    }
}

fn is_nameless(function: &Function, check: &Instruction) -> bool {
    matches!(Source::decode(check.operands[1]), Source::Constant(index)
        if matches!(&function.constants[index as usize], Constant::String(name) if name.is_empty()))
}

fn is_operator(opcode: Opcode) -> bool {
    use Opcode::*;
    let is_branch = opcode.info().name.starts_with("jump_") && !matches!(opcode, JumpAssigned | JumpNotInstance);
    is_branch
        || matches!(opcode, Add | Sub | Mul | Div | Rem | And | Or | Xor | Negate | ToNumber | Complement | Not)
        || matches!(opcode, ShiftLeft | ShiftRight | ShiftRightUnsigned | Concat | Length)
        || matches!(opcode, Less | LessEqual | Equal | NotEqual | Same | NotSame | StepLess | StepLessEqual)
        || matches!(opcode, ToChar | ToInt | ToLong | ToFloat | ToVector | ToTable | Format)
}
