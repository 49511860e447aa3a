//! What the passes share for changing a function's code.

use foldhash::HashMap;

use super::fact::Scalar;
use crate::bytecode::{Function, Instruction, OperandKind, Source};

/// The places of an instruction's `In` and `String` operands, which its cases give types for.
#[inline]
pub fn input_places(instruction: &Instruction) -> impl Iterator<Item = usize> + use<> {
    let operands = instruction.opcode.info().operands.iter();
    operands.filter(|operand| matches!(operand.kind, OperandKind::In | OperandKind::String)).map(|input| input.place)
}

pub fn reads(instruction: &Instruction, register: u32) -> bool {
    let mut found = false;
    instruction.for_each_read(|read| found |= read == register);
    found
}

/// Which instructions do not simply follow the one before: jump targets, handlers, and the ends of what those guard.
pub fn boundaries(function: &Function) -> Vec<bool> {
    let mut is_boundary = vec![false; function.code.len() + 1];
    let guarded = function.handlers.iter().flat_map(|handler| [handler.start, handler.end, handler.target]);
    for pc in function.code.iter().filter_map(Instruction::target).chain(guarded) {
        is_boundary[pc as usize] = true;
    }
    is_boundary
}

pub fn retarget(instruction: &mut Instruction, new_target: impl FnOnce(u32) -> u32) {
    if let Some(place) = instruction.target_place() {
        instruction.operands[place] = new_target(instruction.operands[place]);
    }
}

/// Moves the handlers along with the code. `moved` has the new place of each instruction, and of the code's end.
pub fn move_handlers(function: &mut Function, moved: &[u32]) {
    function.handlers.retain_mut(|handler| {
        for pc in [&mut handler.start, &mut handler.end, &mut handler.target] {
            *pc = moved[*pc as usize];
        }
        handler.start < handler.end
    });
}

/// Deletes the marked instructions. A jump to one goes on to the next that stays.
pub fn remove(function: &mut Function, marked: &[bool]) {
    if !marked.contains(&true) {
        return;
    }
    let (mut moved, mut kept) = (Vec::with_capacity(marked.len() + 1), 0);
    for (pc, &is_marked) in marked.iter().enumerate() {
        moved.push(kept as u32);
        function.code[kept] = function.code[pc];
        kept += usize::from(!is_marked);
    }
    moved.push(kept as u32);
    function.code.truncate(kept);
    function.code.iter_mut().for_each(|instruction| retarget(instruction, |target| moved[target as usize]));
    move_handlers(function, &moved);
}

/// Adds scalars to one function's constants, each once.
#[derive(Default)]
pub struct Pool(HashMap<Scalar, u32>);

impl Pool {
    pub fn operand(&mut self, function: &mut Function, scalar: Scalar) -> u32 {
        *self.0.entry(scalar).or_insert_with(|| {
            function.constants.push(scalar.into());
            Source::Constant(function.constants.len() as u32 - 1).encode()
        })
    }
}
