//! Predecessors, dominators and loops.

use fixedbitset::FixedBitSet;

use super::{BlockId, Graph, Val};

/// A loop that is entered only at its header, and from one block.
pub struct NaturalLoop {
    pub header: BlockId,
    pub preheader: BlockId,
    /// The blocks that jump back.
    pub latches: Vec<BlockId>,
    members: FixedBitSet,
}

impl NaturalLoop {
    pub fn contains(&self, block: BlockId) -> bool {
        self.members.contains(block.0 as usize)
    }

    pub fn blocks(&self) -> impl Iterator<Item = BlockId> {
        self.members.ones().map(|block| BlockId(block as u32))
    }

    pub fn nodes(&self, graph: &Graph) -> impl Iterator<Item = Val> {
        self.blocks().flat_map(|block| &graph[block].nodes).copied()
    }
}

pub struct Cfg {
    predecessors: Vec<Vec<BlockId>>,
    dominators: Vec<Option<BlockId>>,
    /// By header, so each is before those inside it.
    pub loops: Vec<NaturalLoop>,
}

impl Cfg {
    pub fn of(graph: &Graph) -> Self {
        let count = graph.blocks.len();
        let mut cfg = Self { predecessors: vec![Vec::new(); count], dominators: vec![None; count], loops: Vec::new() };
        for block in graph.block_ids() {
            graph[block].end.successors().iter().for_each(|next| cfg.predecessors[next.0 as usize].push(block));
        }
        cfg.find_dominators(graph);
        cfg.loops = graph.block_ids().filter_map(|header| cfg.loop_at(header)).collect();
        cfg
    }

    /// By the method of Cooper, Harvey and Kennedy.
    fn find_dominators(&mut self, graph: &Graph) {
        self.dominators[0] = Some(BlockId(0));
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for block in graph.block_ids().skip(1) {
                let known = self.predecessors(block).iter().filter(|from| self.dominators[from.0 as usize].is_some());
                let dominator = known.copied().reduce(|one, other| self.common_dominator(one, other));
                has_changed |= std::mem::replace(&mut self.dominators[block.0 as usize], dominator) != dominator;
            }
        }
    }

    fn above(&self, block: BlockId) -> BlockId {
        self.dominators[block.0 as usize].unwrap_or(BlockId(0))
    }

    /// The blocks on every way to `block`, nearest first.
    pub fn dominators_of(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(Some(block), |&block| (block.0 > 0).then(|| self.above(block))).skip(1)
    }

    fn common_dominator(&self, mut one: BlockId, mut other: BlockId) -> BlockId {
        while one != other {
            (one, other) = (one.min(other), self.above(one.max(other)));
        }
        one
    }

    fn loop_at(&self, header: BlockId) -> Option<NaturalLoop> {
        let (entries, latches): (Vec<BlockId>, Vec<BlockId>) =
            self.predecessors(header).iter().partition(|&&from| from < header);
        let (&[preheader], false) = (&entries[..], latches.is_empty()) else { return None };
        let (mut members, mut pending) = (FixedBitSet::with_capacity(self.predecessors.len()), latches.clone());
        members.insert(header.0 as usize);
        while let Some(block) = pending.pop() {
            if block < header {
                return None;
            }
            if !members.put(block.0 as usize) {
                pending.extend(self.predecessors(block));
            }
        }
        Some(NaturalLoop { header, preheader, latches, members })
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.0 as usize]
    }

    pub fn is_reached(&self, block: BlockId) -> bool {
        self.dominators[block.0 as usize].is_some()
    }

    /// Whether something jumps back to it, which need not make a natural loop.
    pub fn is_header(&self, block: BlockId) -> bool {
        self.predecessors(block).iter().any(|&from| from >= block)
    }

    pub fn natural_loop(&self, header: BlockId) -> Option<&NaturalLoop> {
        self.loops.binary_search_by_key(&header, |found| found.header).ok().map(|index| &self.loops[index])
    }

    pub fn dominates(&self, earlier: BlockId, mut later: BlockId) -> bool {
        while later > earlier {
            later = self.above(later);
        }
        later == earlier
    }

    /// Whether each round of `found` that goes on to the next passes through `block`.
    pub fn is_in_every_round(&self, block: BlockId, found: &NaturalLoop) -> bool {
        found.latches.iter().all(|&latch| self.dominates(block, latch))
    }
}

impl Graph {
    /// By value, the block that defines it. A constant has none.
    pub fn homes(&self) -> Vec<Option<BlockId>> {
        let mut homes = vec![None; self.nodes.len()];
        for block in self.block_ids() {
            self[block].params.iter().chain(&self[block].nodes).for_each(|value| homes[value.0 as usize] = Some(block));
        }
        homes
    }
}
