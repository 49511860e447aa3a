//! The bytecode optimizer: one pass a file. `docs/optimizer.md` describes them.
//!
//! Every pass keeps the rules in [`crate::bytecode`], and takes time in proportion to the code.

mod checks;
mod combine;
mod constants;
mod dead_code;
mod edit;
mod fact;
mod globals;
mod inference;
mod inline;
mod jumps;
mod typed;

pub use self::constants::on_two_ints;
use self::edit::Pool;
use self::fact::Types;
use self::inference::Inference;
use crate::bytecode::{Function, Opcode, Program};

/// A function without loops that is longer than this is data or set-up code, cheaper to run than to optimize.
const MAX_STRAIGHT_CODE: usize = 10_000;

/// Optimizes a whole program, fresh from the front end.
pub fn program(program: &mut Program) {
    globals::propagate(program);
    additions(program, 0);
}

/// Optimizes the functions from `first` on, in a program that may grow further.
pub fn additions(program: &mut Program, first: usize) {
    inline::expand(program, first);
    program.functions[first..].iter_mut().filter(|function| is_worth_it(function)).for_each(optimize);
}

/// Proves the operand types of a verified program that the front end may not have made, and changes nothing else.
pub fn infer_types(program: &mut Program) {
    let mut code = program.functions.iter().flat_map(|function| &function.code);
    let has_slices = code.any(|instruction| instruction.opcode == Opcode::Slice);
    let foreign = if has_slices { Types::ANYTHING } else { Types::VALUE | Types::UNASSIGNED };
    for function in program.functions.iter_mut().filter(|function| is_worth_it(function)) {
        Inference::of(function, foreign).visit(function, |function, pc, inputs, _| {
            typed::prove(&mut function.code[pc], inputs);
        });
    }
}

fn is_worth_it(function: &Function) -> bool {
    let has_loop = || function.code.iter().any(|instruction| instruction.opcode == Opcode::Loop);
    !function.is_abstract && (function.code.len() <= MAX_STRAIGHT_CODE || has_loop())
}

fn optimize(function: &mut Function) {
    let (mut pool, mut needless) = (Pool::default(), vec![false; function.code.len()]);
    Inference::of(function, Types::VALUE).visit(function, |function, pc, inputs, outcome| {
        checks::note_proof(&mut function.code[..=pc]);
        needless[pc] =
            checks::remove(&mut function.code[pc], inputs) || constants::fold(function, &mut pool, pc, inputs, outcome);
        typed::prove(&mut function.code[pc], inputs);
    });
    edit::remove(function, &needless);
    jumps::simplify(function);
    dead_code::remove(function);
    combine::pairs(function);
}
