//! What a loop may change, for the passes that keep or move what it does not.

use crate::jit::ir::{Graph, Heap, NaturalLoop, Op, Place, Val};

#[derive(Default)]
pub struct LoopWrites {
    /// By anything but plain stores.
    heap: Heap,
    /// Each with the origin of its base.
    stores: Vec<(Place, Val)>,
}

impl LoopWrites {
    pub fn of(graph: &Graph, found: &NaturalLoop) -> Self {
        let mut writes = Self::default();
        for node in found.nodes(graph) {
            match graph[node].op {
                Op::Store(place) => writes.stores.push((place, graph.origin(graph[node].args[0]))),
                ref op => writes.heap = writes.heap.union(op.writes()),
            }
        }
        writes
    }

    /// Whether a pure operation may give something else in a later round.
    pub fn disturb(&self, op: &Op) -> bool {
        self.heap.overlaps(op.reads()) || self.stores.iter().any(|store| disturbs(&Op::Store(store.0), op))
    }

    /// Whether `op` loads from `base` what the loop changes only by storing to that very instance.
    pub fn only_assign(&self, op: &Op, base: Val) -> bool {
        let &Op::Load(place) = op else { return false };
        !self.heap.overlaps(op.reads()) && self.stores.iter().all(|store| store.0 != place || store.1 == base)
    }
}

/// Whether `writer` may change what `reader` gives.
pub fn disturbs(writer: &Op, reader: &Op) -> bool {
    match (writer, reader) {
        (Op::Store(written), Op::Load(read)) => written == read,
        _ => writer.writes().overlaps(reader.reads()),
    }
}
