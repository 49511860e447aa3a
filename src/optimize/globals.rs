//! Puts the value of a top-level variable that is assigned one constant, once, into the code that reads it.
//!
//! A read must not be able to come before the assignment. So every path to the rest of the top-level code has to pass
//! the assignment, and the code before it must not have named the reading function, directly or not.

use foldhash::HashMap;

use super::edit::{self, Pool, input_places};
use super::fact::{self, Fact, Scalar, Types};
use super::inference::Inputs;
use crate::bytecode::{
    BlockId, Constant, Function, FunctionId, Instruction, Member, Opcode, OperandKind, Program, Source, TOP_LEVEL,
};

/// A global's one value, and the instruction of the top-level code that stores it.
type Settled = HashMap<u32, (Scalar, usize)>;

pub fn propagate(program: &mut Program) {
    let main = program.main as usize;
    if program.blocks[TOP_LEVEL as usize].slots.is_empty() || !super::is_worth_it(&program.functions[main]) {
        return;
    }
    let writers = count_writers(program);
    let settled = settle(&mut program.functions[main], &writers);
    if settled.is_empty() {
        return;
    }
    let first_named = first_named(program);
    for (function, named_at) in program.functions.iter_mut().zip(first_named) {
        let mut pool = Pool::default();
        for pc in 0..function.code.len() {
            substitute(function, &mut pool, pc, &settled, named_at.unwrap_or(0));
        }
    }
}

fn count_writers(program: &Program) -> Vec<u32> {
    let top = &program.blocks[TOP_LEVEL as usize];
    let mut writers = vec![0; top.slots.len()];
    for instruction in program.functions.iter().flat_map(|function| &function.code) {
        if instruction.opcode == Opcode::SetGlobal {
            writers[instruction.operands[0] as usize] += 1;
        }
    }
    for member in top_level_members(program) {
        if let Member::Variable(slot) = member {
            writers[slot as usize] += 1;
        }
    }
    writers
}

/// What can be reached by its name at run time.
fn top_level_members(program: &Program) -> impl Iterator<Item = Member> {
    let declared = program.blocks[TOP_LEVEL as usize].members.iter().map(|declaration| declaration.member);
    declared.chain(program.library.iter().map(|entry| entry.1))
}

/// Replaces instruction `pc` if it reads a global that is settled before the top-level instruction `time`.
fn substitute(function: &mut Function, pool: &mut Pool, pc: usize, settled: &Settled, time: usize) {
    let Instruction { opcode: Opcode::GetGlobal, operands: [result, slot, ..], position, .. } = function.code[pc]
    else {
        return;
    };
    if let Some(&(value, _)) = settled.get(&slot).filter(|entry| entry.1 < time) {
        let value = pool.operand(function, value);
        function.code[pc] = Instruction::new(Opcode::Move, &[result, value], position);
    }
}

fn settle(main: &mut Function, writers: &[u32]) -> Settled {
    let (mut settled, mut pool, is_boundary) = (Settled::default(), Pool::default(), edit::boundaries(main));
    let handlers = main.handlers.iter().map(|handler| (handler.start, handler.target));
    let jumps = (0..).zip(&main.code).filter_map(|(pc, instruction)| Some((pc, instruction.target()?)));
    let mut skips_to = vec![0; main.code.len()];
    handlers.chain(jumps).for_each(|(from, to)| skips_to[from as usize] = to.max(skips_to[from as usize]));

    let (mut registers, mut may_be_skipped_until) = (HashMap::<u32, Fact>::default(), 0);
    for pc in 0..main.code.len() {
        if is_boundary[pc] {
            registers = HashMap::default();
        }
        may_be_skipped_until = may_be_skipped_until.max(skips_to[pc] as usize);
        substitute(main, &mut pool, pc, &settled, pc);
        let instruction = &main.code[pc];
        let known = |register| registers.get(&register).copied().unwrap_or(Types::ANYTHING.into());
        let inputs = Inputs::of(main, instruction, known);
        let place = instruction.operands[0];
        if instruction.destination().is_some() {
            registers.insert(place, fact::outcome(instruction, inputs.facts(), Types::ANYTHING).result);
        } else if instruction.opcode == Opcode::SetGlobal && writers[place as usize] == 1 && may_be_skipped_until <= pc
        {
            settled.extend(inputs.facts()[0].value.map(|value| (place, (value, pc))));
        }
    }
    settled
}

/// For each function, the first top-level instruction from which it can come to run.
fn first_named(program: &Program) -> Vec<Option<usize>> {
    let mut named_at = vec![None; program.functions.len()];
    let mut pending: Vec<FunctionId> = top_level_members(program).filter_map(function_of).collect();
    pending.extend(program.blocks[TOP_LEVEL as usize].destroy);
    let main = &program.functions[program.main as usize];
    for (pc, instruction) in main.code.iter().enumerate() {
        add_named(program, main, instruction, &mut pending);
        while let Some(id) = pending.pop() {
            if named_at[id as usize].is_none() {
                named_at[id as usize] = Some(pc);
                let function = &program.functions[id as usize];
                function.code.iter().for_each(|instruction| add_named(program, function, instruction, &mut pending));
            }
        }
    }
    named_at
}

fn function_of(member: Member) -> Option<FunctionId> {
    if let Member::Function(id) = member { Some(id) } else { None }
}

fn methods(program: &Program, block: BlockId) -> impl Iterator<Item = FunctionId> {
    let block = &program.blocks[block as usize];
    block.members.iter().filter_map(|declaration| function_of(declaration.member)).chain(block.destroy)
}

fn add_named(program: &Program, function: &Function, instruction: &Instruction, named: &mut Vec<FunctionId>) {
    for operand in instruction.opcode.info().operands {
        match operand.kind {
            OperandKind::Function => named.push(instruction.operands[operand.place]),
            OperandKind::Block => named.extend(methods(program, instruction.operands[operand.place])),
            _ => {}
        }
    }
    for place in input_places(instruction) {
        if let Source::Constant(index) = Source::decode(instruction.operands[place])
            && let Constant::Function(id) = function.constants[index as usize]
        {
            named.push(id);
        }
    }
}
