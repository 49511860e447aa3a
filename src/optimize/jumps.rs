//! Shortens chains of jumps, and removes the code that nothing reaches.

use super::edit;
use crate::bytecode::{Flow, Function, Instruction, Opcode};

const OPPOSITES: [[Opcode; 2]; 5] = [
    [Opcode::JumpLess, Opcode::JumpNotLess],
    [Opcode::JumpLessEqual, Opcode::JumpNotLessEqual],
    [Opcode::JumpEqual, Opcode::JumpNotEqual],
    [Opcode::JumpSame, Opcode::JumpNotSame],
    [Opcode::JumpTrue, Opcode::JumpFalse],
];

pub fn simplify(function: &mut Function) {
    thread(function);
    edit::remove(function, &unreachable(function));
    let needless = straighten(function);
    edit::remove(function, &needless);
}

/// A jump to a forward jump goes where that one does. A jump to a `return` returns, and so does a move to what is
/// returned next. Loops keep their one way back.
fn thread(function: &mut Function) {
    let code = &mut function.code;
    for pc in (0..code.len()).rev() {
        if let [copy, next, ..] = code[pc..]
            && (copy.opcode, next.opcode) == (Opcode::Move, Opcode::Return)
            && copy.operands[0] == next.operands[0]
        {
            code[pc] = Instruction::new(Opcode::Return, &[copy.operands[1]], next.position);
        }
        let Some(target) = code[pc].target().filter(|&target| target as usize > pc) else { continue };
        let there = code[target as usize];
        match there.opcode {
            Opcode::Jump if there.operands[0] > target => edit::retarget(&mut code[pc], |_| there.operands[0]),
            Opcode::Return if code[pc].opcode == Opcode::Jump => code[pc] = there,
            _ => {}
        }
    }
}

fn unreachable(function: &Function) -> Vec<bool> {
    let flow = Flow::of(function);
    let (mut is_dead, mut pending) = (vec![true; function.code.len()], vec![0]);
    while let Some(block) = pending.pop() {
        if is_dead[flow.instructions(block).start] {
            is_dead[flow.instructions(block)].fill(false);
            pending.extend(flow.successors(function, block).chain(flow.handler(block)));
        }
    }
    is_dead
}

/// Turns a branch over a jump into the opposite branch. Marks those jumps, the jumps to the next instruction, and the
/// heads of loops that never repeat.
fn straighten(function: &mut Function) -> Vec<bool> {
    let is_boundary = edit::boundaries(function);
    let code = &mut function.code;
    let mut needless: Vec<bool> = code.iter().map(|instruction| instruction.opcode == Opcode::Loop).collect();
    for pc in 0..code.len() {
        let Some(target) = code[pc].target().map(|target| target as usize) else { continue };
        if target <= pc {
            needless[target] = false;
        } else if target == pc + 1 {
            needless[pc] |= code[pc].opcode == Opcode::Jump;
        } else if target == pc + 2 && code[pc + 1].opcode == Opcode::Jump && !is_boundary[pc + 1] {
            let (opcode, onward) = (code[pc].opcode, code[pc + 1].operands[0]);
            if let Some(pair) = OPPOSITES.iter().find(|pair| pair.contains(&opcode)) {
                code[pc].opcode = pair[usize::from(pair[0] == opcode)];
                edit::retarget(&mut code[pc], |_| onward);
                needless[pc + 1] = true;
            }
        }
    }
    needless
}
