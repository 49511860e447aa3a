//! Leaves the tag out of a store whose place is known to have it already.

use crate::jit::ir::{Graph, Op};
use crate::jit::snapshot::Reader;

pub fn run(graph: &mut Graph, _: &Reader) {
    for node in graph.placed().collect::<Vec<_>>() {
        if let (&Op::Store(place), &[_, new, old]) = (&graph[node].op, &graph[node].args[..]) {
            if graph[new].ty.is_exact() && graph[new].ty == graph[old].ty {
                graph[node].op = Op::StorePayload(place);
            }
            graph[node].args.truncate(2);
        }
    }
}
