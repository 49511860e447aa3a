//! Constant folding, by the bytecode optimizer's rules. The C compiler could do it too, but only this lets the other
//! passes see that a branch is dead or an index known.

use crate::bytecode::{Opcode, Part};
use crate::jit::ir::{Const, Graph, Type, Val};
use crate::optimize;
use crate::runtime::layout::{TAG_BOOL, TAG_FUN, TAG_INT, TAG_TYPE};

/// What `node`, a case of `opcode`, is sure to give.
pub fn result(graph: &mut Graph, node: Val, opcode: Opcode) -> Option<Val> {
    let (args, ty) = (graph[node].args.clone(), graph[node].ty);
    if opcode == Opcode::TypeOf {
        let Const::Tag(tag) = graph.as_const(graph.part(node, Part::Tag(0))?)? else { return None };
        let kind = tag & 0xff;
        let named = Some(if kind == TAG_BOOL { TAG_INT } else { kind }).filter(|&kind| kind != TAG_FUN)?;
        return Some(graph.constant(Const::Bits(named as i64), ty));
    }
    // Types are only ever compared, and their payloads are ints.
    let known = |input| {
        let value = graph.part(node, Part::Input(input))?;
        graph.as_bits(value).filter(|_| [Type::INT, Type::kind(TAG_TYPE)].contains(&graph[value].ty))
    };
    let is_plain = args.len() == 2 && graph[node].op.case()?.inputs.len() == 2 && [Type::INT, Type::WORD].contains(&ty);
    let result = optimize::on_two_ints(opcode, known(0).filter(|_| is_plain)?, known(1)?)?;
    Some(graph.constant(Const::Bits(result), ty))
}
