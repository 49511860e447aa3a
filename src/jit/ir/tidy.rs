//! Puts a graph in order again after nodes have been replaced.

use super::{BlockId, End, Graph, Op, Val};

impl Graph {
    /// Drops the block's replaced nodes and all after one that always fails, and settles an end that is now known.
    pub fn settle(&mut self, block: BlockId) {
        let mut nodes = std::mem::take(&mut self[block].nodes);
        nodes.retain(|&node| !self.is_replaced(node));
        nodes.iter().for_each(|&node| self.update_operands(node));
        self.update_end(block);
        let failure = nodes.iter().position(|&node| self[node].op == Op::Fail);
        let jump = |target| Some(End::Jump(target, Vec::new()));
        let settled = match (failure.and_then(|index| self[nodes[index]].exit), &self[block].end) {
            (Some(exit), _) => Some(End::Leave(exit)),
            (None, &End::Try { failed, .. }) if failure.is_some() => jump(failed),
            (None, &End::Try { node, passed, .. }) if self.is_replaced(node) || !self[node].op.can_fail() => {
                jump(passed)
            }
            (None, &End::Branch { test, then, otherwise, .. }) => {
                self.as_bits(test).and_then(|truth| jump(if truth != 0 { then } else { otherwise }))
            }
            _ => None,
        };
        nodes.truncate(failure.unwrap_or(nodes.len()));
        self[block].nodes = nodes;
        if let Some(end) = settled {
            self[block].end = end;
        }
    }

    /// Settles every block, empties those that nothing reaches, and drops each parameter that has only one value.
    /// Tells whether any went.
    pub fn tidy(&mut self) -> bool {
        let mut predecessors: Vec<Vec<BlockId>> = vec![Vec::new(); self.blocks.len()];
        let mut has_changed = false;
        for block in self.block_ids() {
            if block.0 > 0 && predecessors[block.0 as usize].is_empty() {
                has_changed |= std::mem::take(&mut self[block]).end != End::Open;
            }
            self.settle(block);
            self[block].end.successors().iter().for_each(|next| predecessors[next.0 as usize].push(block));
        }
        let mut has_dropped = true;
        while std::mem::take(&mut has_dropped) {
            for (block, predecessors) in self.block_ids().zip(&predecessors).skip(1) {
                has_dropped |= self.drop_trivial_parameters(block, predecessors);
            }
            has_changed |= has_dropped;
        }
        self.block_ids().for_each(|block| self.settle(block));
        has_changed
    }

    fn drop_trivial_parameters(&mut self, block: BlockId, predecessors: &[BlockId]) -> bool {
        let count = self[block].params.len();
        for (index, parameter) in self[block].params.clone().into_iter().enumerate() {
            let arguments = predecessors.iter().map(|&from| self.resolve(self[from].end.operands()[index]));
            let others: Vec<Val> = arguments.filter(|&value| value != parameter).collect();
            if let Some(&only) = others.first().filter(|first| others.iter().all(|other| other == *first)) {
                self.replace(parameter, only);
            }
        }
        self.retain_parameters(block, predecessors, |graph, parameter| !graph.is_replaced(parameter));
        self[block].params.len() < count
    }

    /// Drops the others, with their arguments.
    pub fn retain_parameters(&mut self, block: BlockId, predecessors: &[BlockId], keep: impl Fn(&Self, Val) -> bool) {
        let kept: Vec<bool> = self[block].params.iter().map(|&parameter| keep(self, parameter)).collect();
        let retain = |values: &mut Vec<Val>| {
            let mut kept = kept.iter();
            values.retain(|_| kept.next() == Some(&true));
        };
        retain(&mut self[block].params);
        for &from in predecessors {
            if let End::Jump(_, args) = &mut self[from].end {
                retain(args);
            }
        }
    }
}
