//! Makes one string of a chain of `@`, where nothing needs the strings in between.

use crate::bytecode::{Opcode, Part};
use crate::jit::ir::{Graph, Op, Primitive, Type, Val};
use crate::jit::snapshot::Reader;

/// It runs after `exits`: joins that share an exit have no effect between them.
pub fn run(graph: &mut Graph, _: &Reader) {
    let mut uses = vec![0; graph.nodes.len()];
    let operands =
        graph.placed().flat_map(|node| &graph[node].args).chain(graph.blocks.iter().flat_map(|it| it.end.operands()));
    operands.for_each(|used| uses[used.0 as usize] += 1);
    for node in graph.placed().collect::<Vec<_>>() {
        let Some((mut pieces, is_long)) = pieces_of(graph, node).filter(|_| graph[node].exit.is_some()) else {
            continue;
        };
        let first = pieces[0];
        let is_absorbed = uses[first.0 as usize] == 1 && graph[first].exit == graph[node].exit;
        // Only a join of long strings may share its first piece's memory, which the passes before have allowed for.
        if let Some((earlier, _)) =
            pieces_of(graph, first).filter(|&(_, was_long)| is_absorbed && (is_long || !was_long))
        {
            pieces.splice(..1, earlier);
            let primitive = if is_long { Primitive::JoinLong } else { Primitive::JoinShort };
            (graph[node].op, graph[node].args, graph[node].ty) =
                (Op::Primitive(primitive), pieces.into(), Type::VECTOR);
            graph.remove(first);
        }
    }
}

/// What a node joins, and whether the result may be long.
fn pieces_of(graph: &Graph, node: Val) -> Option<(Vec<Val>, bool)> {
    match graph[node].op {
        Op::Primitive(primitive @ (Primitive::JoinShort | Primitive::JoinLong)) => {
            Some((graph[node].args.to_vec(), primitive == Primitive::JoinLong))
        }
        Op::Case(Opcode::Concat, _) => {
            let pieces = [0, 1].iter().map(|&input| graph.part(node, Part::Input(input))).collect::<Option<_>>()?;
            Some((pieces, graph[node].op.case()?.freezes))
        }
        _ => None,
    }
}
