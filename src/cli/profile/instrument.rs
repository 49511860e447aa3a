//! Adds to a program the instructions that count its calls and tell the sampler which function is running.

use std::collections::BTreeMap;

use crate::bytecode::{Function, FunctionId, Instruction, Opcode, Program};

/// For each builtin that has an instruction of its own, by qualified name: the function that was added to the program
/// only to hold its count.
pub type Counters = BTreeMap<&'static str, FunctionId>;

pub fn instrument(program: &mut Program) -> Counters {
    let (first_counter, mut counters) = (program.functions.len(), Counters::new());
    for (function, id) in program.functions.iter_mut().zip(0..).filter(|function| !function.0.is_abstract) {
        let entry = [Opcode::CountCall, Opcode::MarkRunning].map(|new| Instruction::new(new, &[id], function.position));
        insert(function, &entry, |instruction| {
            let after = |opcode, operand| Instruction::new(opcode, &[operand], instruction.position);
            if let Some(builtin) = instruction.opcode.info().builtin {
                let next = (first_counter + counters.len()) as FunctionId;
                return Some(after(Opcode::CountCall, *counters.entry(builtin).or_insert(next)));
            }
            follows_other_code(instruction.opcode).then(|| after(Opcode::MarkRunning, id))
        });
    }
    let counter = Function { is_abstract: true, in_library: true, registers: 2, ..Function::default() };
    program.functions.resize(first_counter + counters.len(), counter);
    counters
}

/// Whether another function may have run by the time that this instruction ends.
fn follows_other_code(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Call | CallLax | CallExtern | ApplyExtern | Catch | Tick | BeginSync)
}

/// Puts `entry` before the code, and what `after` gives behind each instruction. Jumps pass over the additions.
fn insert(function: &mut Function, entry: &[Instruction], mut after: impl FnMut(&Instruction) -> Option<Instruction>) {
    let (mut code, mut moved) = (entry.to_vec(), Vec::with_capacity(function.code.len() + 1));
    for instruction in &function.code {
        moved.push(code.len() as u32);
        code.push(*instruction);
        code.extend(after(instruction));
    }
    moved.push(code.len() as u32);
    for instruction in &mut code {
        if let Some(place) = instruction.target_place() {
            instruction.operands[place] = moved[instruction.operands[place] as usize];
        }
    }
    for handler in &mut function.handlers {
        for pc in [&mut handler.start, &mut handler.end, &mut handler.target] {
            *pc = moved[*pc as usize];
        }
    }
    function.code = code;
}
