//! Makes one string of a tree of `@` or an interpolation, where nothing needs the strings in between. In hot code,
//! a short one is written without a call.

use crate::bytecode::{Opcode, Part};
use crate::jit::ir::{Graph, Join, Op, Type, Val};
use crate::jit::snapshot::Reader;
use crate::runtime::layout::TAG_CHAR;

const MOST_INLINE_PIECES: usize = 16;

/// It runs after `exits`: joins that share an exit have no effect between them.
pub fn run(graph: &mut Graph, _: &Reader) {
    let mut uses = vec![0; graph.nodes.len()];
    let operands =
        graph.placed().flat_map(|node| &graph[node].args).chain(graph.blocks.iter().flat_map(|it| it.end.operands()));
    operands.for_each(|used| uses[used.0 as usize] += 1);
    for node in graph.placed().collect::<Vec<_>>() {
        let Some((given, join)) = pieces_of(graph, node).filter(|_| graph[node].exit.is_some()) else { continue };
        let mut pieces = Vec::new();
        for &piece in &given {
            let is_absorbed = uses[piece.0 as usize] == 1 && graph[piece].exit == graph[node].exit;
            // Only a join of long strings may share its first piece's memory, which the passes before have allowed for.
            match pieces_of(graph, piece).filter(|inner| is_absorbed && (join.may_be_long || !inner.1.may_be_long)) {
                Some((inner, _)) => {
                    pieces.extend(inner);
                    graph.remove(piece);
                }
                None => pieces.push(piece),
            }
        }
        let is_plain = |&piece: &Val| [Type::VECTOR, Type::kind(TAG_CHAR), Type::INT].contains(&graph[piece].ty);
        let is_inline = graph.is_hot && pieces.len() <= MOST_INLINE_PIECES && pieces.iter().all(is_plain);
        if is_inline || pieces.len() > given.len() {
            (graph[node].op, graph[node].args) = (Op::Join(Join { is_inline, ..join }), pieces.into());
        }
    }
}

fn pieces_of(graph: &Graph, node: Val) -> Option<(Vec<Val>, Join)> {
    match graph[node].op {
        Op::Join(join) => Some((graph[node].args.to_vec(), join)),
        Op::Case(opcode @ (Opcode::Concat | Opcode::JoinText), _) => {
            let pieces = [0, 1].iter().map(|&input| graph.part(node, Part::Input(input))).collect::<Option<_>>()?;
            let may_be_long = graph[node].op.case()?.freezes;
            Some((pieces, Join { may_be_long, is_frozen: opcode == Opcode::JoinText, is_inline: false }))
        }
        _ => None,
    }
}
