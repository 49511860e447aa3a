//! Type inference: gives each block's parameters the narrowest types that all their arguments fit.
//!
//! It is optimistic. Parameters start with no values at all, so a counter that enters a loop as an int and comes round
//! as one is an int.

use crate::jit::ir::{End, Graph, Op, Type};

pub fn infer(graph: &mut Graph) {
    for block in graph.block_ids().skip(1) {
        graph[block].params.clone().into_iter().for_each(|parameter| graph[parameter].ty = Type::NEVER);
    }
    let mut must_repeat = true;
    while std::mem::take(&mut must_repeat) {
        for block in graph.block_ids() {
            for index in 0..graph[block].nodes.len() {
                let node = graph[block].nodes[index];
                if let Op::Check(wanted) = graph[node].op {
                    graph[node].ty = graph[graph[node].args[0]].ty.intersection(wanted);
                }
            }
            let End::Jump(target, args) = &graph[block].end else { continue };
            let (is_backward, pairs) = (*target <= block, graph[*target].params.iter().zip(args));
            let wider: Vec<_> = pairs.map(|(&to, &from)| (to, graph[to].ty.union(graph[from].ty))).collect();
            for (parameter, ty) in wider {
                must_repeat |= std::mem::replace(&mut graph[parameter].ty, ty) != ty && is_backward;
            }
        }
    }
}
