//! A hash of all that a function's native code can depend on, with stable names in the place of numbers.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

use super::{Facts, Symbol};
use crate::bytecode::{BlockId, CSignature, Constant, Function, FunctionId, Instruction, OperandKind, TOP_LEVEL};
use crate::runtime::image::FIRST_PROGRAM_BLOCK;

pub fn fingerprint(facts: &Facts, id: FunctionId) -> u64 {
    let (function, mut hasher) = (facts.function(id), Xxh3Default::new());
    let block_name = |block: BlockId| facts.names().name(Symbol::Block(FIRST_PROGRAM_BLOCK + block));
    (function.kind, function.hint, function.is_abstract, block_name(function.context)).hash(&mut hasher);
    (function.parameters, function.required, function.variadic, function.registers).hash(&mut hasher);
    (&function.handlers, function.scopes.len(), function.constants.len(), function.code.len()).hash(&mut hasher);
    for &(register, block) in &function.scopes {
        (register, block_name(block)).hash(&mut hasher);
    }
    for (index, constant) in (0..).zip(&function.constants) {
        let value = facts.constant(id, index);
        std::mem::discriminant(constant).hash(&mut hasher);
        match (constant, facts.constant_function(id, index)) {
            (_, Some(function)) => facts.names().name(Symbol::Function(function)).hash(&mut hasher),
            (Constant::String(codes), _) => codes.hash(&mut hasher),
            // The rest of the heap's constants are only linked.
            _ if value.tag & 8 != 0 => value.tag.hash(&mut hasher),
            _ => (value.tag, value.bits).hash(&mut hasher),
        }
    }
    for instruction in &function.code {
        hash_instruction(facts, function, instruction, &mut hasher);
    }
    hasher.finish()
}

fn hash_instruction(facts: &Facts, function: &Function, instruction: &Instruction, hasher: &mut impl Hasher) {
    let (program, names) = (&facts.program, facts.names());
    (instruction.opcode, instruction.typed, instruction.passes).hash(hasher);
    // The block that the scope and hops so far have led to.
    let mut home = None;
    for info in instruction.opcode.info().operands {
        let operand = instruction.operands[info.place];
        let symbol = match info.kind {
            OperandKind::Global => Some(Symbol::Global(operand)),
            OperandKind::Slot if home == Some(TOP_LEVEL) => Some(Symbol::Global(operand)),
            OperandKind::Function => Some(facts.symbol(operand)),
            OperandKind::Block => Some(Symbol::Block(FIRST_PROGRAM_BLOCK + operand)),
            _ => None,
        };
        match (symbol, info.kind) {
            (Some(symbol), _) => names.name(symbol).hash(hasher),
            (_, OperandKind::Name | OperandKind::Library) => program.names[operand as usize].hash(hasher),
            (_, OperandKind::Extern) => {
                program.externs[operand as usize].kind.signature().and_then(CSignature::unboxed).hash(hasher);
            }
            // It is only linked.
            (_, OperandKind::CUnit) => {}
            _ => instruction.operands[info.place..info.place + info.kind.places()].hash(hasher),
        }
        match info.kind {
            OperandKind::Scope => home = function.scope_block(operand),
            OperandKind::Hops => {
                (0..operand).for_each(|_| home = home.and_then(|id| program.blocks[id as usize].parent))
            }
            _ => {}
        }
    }
}
