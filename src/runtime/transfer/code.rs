//! What a function's code can reach.

use crate::bytecode::{BlockId, Constant, Function, FunctionId, NameId, Opcode, OperandKind, Program, TOP_LEVEL};

pub(super) enum Use {
    Slot {
        block: BlockId,
        slot: u32,
        is_written: bool,
    },
    Function(FunctionId),
    /// It makes instances of this block.
    Block(BlockId),
    Member(NameId),
}

fn outward(program: &Program, block: BlockId) -> impl Iterator<Item = BlockId> {
    std::iter::successors(Some(block), |&block| program.blocks[block as usize].parent)
}

/// Calls `visit` with the index of each instruction that uses something, or with 0 for a constant.
pub(super) fn for_each_use(program: &Program, function: &Function, mut visit: impl FnMut(usize, Use)) {
    for constant in &function.constants {
        if let &Constant::Function(id) = constant {
            visit(0, Use::Function(id));
        }
    }
    for (pc, instruction) in function.code.iter().enumerate() {
        let is_written = matches!(instruction.opcode, Opcode::SetSlot | Opcode::SetGlobal);
        let mut scope = None;
        for info in instruction.opcode.info().operands {
            let operand = instruction.operands[info.place];
            match info.kind {
                OperandKind::Scope => scope = function.scope_block(operand),
                OperandKind::Hops => scope = scope.and_then(|block| outward(program, block).nth(operand as usize)),
                OperandKind::Slot => {
                    scope.into_iter().for_each(|block| visit(pc, Use::Slot { block, slot: operand, is_written }));
                }
                OperandKind::Global => visit(pc, Use::Slot { block: TOP_LEVEL, slot: operand, is_written }),
                OperandKind::Function => visit(pc, Use::Function(operand)),
                OperandKind::Block => visit(pc, Use::Block(operand)),
                OperandKind::Name => visit(pc, Use::Member(operand)),
                _ => {}
            }
        }
    }
}

/// The name and the line of a variable outside `id` that its text assigns, if there is one.
pub fn outer_assignment(program: &Program, id: FunctionId) -> Option<(&str, u32)> {
    let outermost = &program.functions[id as usize];
    let is_outside = |block| outward(program, outermost.context).any(|outer| outer == block);
    // What comes before it in the file was inlined, or is a constant from elsewhere.
    let start = outermost.position;
    let is_within =
        |at: crate::bytecode::Position| at.file == start.file && (at.line, at.column) >= (start.line, start.column);
    let (mut functions, mut next, mut found) = (vec![id], 0, None);
    while let Some(function) = functions.get(next).map(|&id| &program.functions[id as usize]) {
        next += 1;
        for_each_use(program, function, |pc, used| match used {
            Use::Slot { block, slot, is_written: true } if is_outside(block) && !function.in_library => {
                let (name, at) = (program.blocks[block as usize].slots[slot as usize], function.code[pc].position);
                found = found.or(is_within(at).then(|| (&*program.names[name as usize], at.line)));
            }
            Use::Function(id) if !functions.contains(&id) => {
                let inner = &program.functions[id as usize];
                functions.extend((inner.name.is_empty() || !is_outside(inner.context)).then_some(id));
            }
            _ => {}
        });
    }
    found
}
