//! Removes the nodes and parameters that no effect, check or way out needs.

use fixedbitset::FixedBitSet;

use crate::jit::ir::{BlockId, End, Graph, Nature, Val};

pub fn remove(graph: &mut Graph) {
    let mut predecessors: Vec<Vec<BlockId>> = vec![Vec::new(); graph.blocks.len()];
    let (mut pending, mut places) = (Vec::new(), vec![None; graph.nodes.len()]);
    for id in graph.block_ids() {
        let block = &graph[id];
        let must_stay = |node: &&Val| graph[**node].op.can_fail() || graph[**node].op.nature() == Nature::Effect;
        pending.extend(block.nodes.iter().filter(must_stay).copied().chain(block.loop_entry.map(|it| it.checkpoint)));
        match &block.end {
            End::Jump(target, _) => predecessors[target.0 as usize].push(id),
            end => pending.extend(end.operands()),
        }
        block.params.iter().enumerate().for_each(|(index, parameter)| places[parameter.0 as usize] = Some((id, index)));
    }
    let mut needed = FixedBitSet::with_capacity(graph.nodes.len());
    while let Some(value) = pending.pop() {
        if !needed.put(value.0 as usize) {
            pending.extend(graph[value].args.iter().chain(&graph[value].exit));
            if let Some((block, index)) = places[value.0 as usize] {
                pending.extend(predecessors[block.0 as usize].iter().map(|&from| graph[from].end.operands()[index]));
            }
        }
    }
    for block in graph.block_ids() {
        graph[block].nodes.retain(|node| needed[node.0 as usize]);
        if block.0 > 0 {
            graph
                .retain_parameters(block, &predecessors[block.0 as usize], |_, parameter| needed[parameter.0 as usize]);
        }
    }
}
