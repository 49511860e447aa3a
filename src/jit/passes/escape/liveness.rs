//! Which values may still be used at the start of each block.

use fixedbitset::FixedBitSet;

use crate::jit::ir::{BlockId, Graph, Val};

pub struct Liveness {
    /// A block's own parameters are not among them.
    at_start: Vec<FixedBitSet>,
    /// How many nodes the graph had.
    pub node_count: usize,
}

impl Liveness {
    pub fn of(graph: &Graph) -> Self {
        let node_count = graph.nodes.len();
        let (mut at_start, mut has_changed) = (vec![FixedBitSet::with_capacity(node_count); graph.blocks.len()], true);
        while std::mem::take(&mut has_changed) {
            for id in graph.block_ids().rev() {
                let (block, mut live) = (&graph[id], FixedBitSet::with_capacity(node_count));
                block.end.successors().iter().for_each(|next| live.union_with(&at_start[next.0 as usize]));
                let operands = block.nodes.iter().flat_map(|&node| &graph[node].args);
                live.extend(operands.chain(block.end.operands()).map(|used| used.0 as usize));
                block.params.iter().chain(&block.nodes).for_each(|defined| live.remove(defined.0 as usize));
                has_changed |= at_start[id.0 as usize] != live;
                at_start[id.0 as usize] = live;
            }
        }
        Self { at_start, node_count }
    }

    pub fn at_start(&self, block: BlockId) -> impl Iterator<Item = Val> {
        self.at_start[block.0 as usize].ones().map(|value| Val(value as u32))
    }
}
