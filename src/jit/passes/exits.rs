//! Lets checks share an earlier checkpoint, where nothing has happened since that the interpreter cannot do again.
//! Each exit is a call with every live value, and exits are most of what the C compiler spends its time on.

use crate::jit::ir::{BlockId, End, Graph, Nature, Val};
use crate::jit::snapshot::Reader;
use crate::runtime::site::Reason;

/// For how many nodes a checkpoint is shared. Sharing it for long would keep old values in registers.
const LIFETIME: u32 = 48;

/// A checkpoint that is still good, and its age.
type Shared = Option<(Val, u32)>;

pub fn run(graph: &mut Graph, _: &Reader) {
    let mut at_start: Vec<Option<Shared>> = vec![None; graph.blocks.len()];
    for block in graph.block_ids() {
        // Nothing moves out of loops after this.
        let is_header = graph[block].loop_entry.take().is_some();
        let mut shared = at_start[block.0 as usize].flatten().filter(|_| !is_header);
        for index in 0..graph[block].nodes.len() {
            let node = graph[block].nodes[index];
            graph[node].exit = graph[node].exit.map(|own| share(graph, own, &mut shared));
            let is_past = graph[node].op.nature() == Nature::Effect;
            let cost = u32::from(graph.state(node).is_none());
            shared = shared.map(|(checkpoint, age)| (checkpoint, age + cost)).filter(|it| !is_past && it.1 < LIFETIME);
        }
        if let End::Leave(own) = graph[block].end {
            graph[block].end = End::Leave(share(graph, own, &mut shared));
        }
        for BlockId(next) in graph[block].end.successors() {
            let known = &mut at_start[next as usize];
            *known = Some(known.map_or(shared, |other| shared.filter(|it| other.is_some_and(|other| other.0 == it.0))));
        }
    }
}

fn share(graph: &Graph, own: Val, shared: &mut Shared) -> Val {
    match graph.state(own).is_some_and(|state| matches!(state.reason, Reason::Guard | Reason::Unreached)) {
        true => shared.get_or_insert((own, 0)).0,
        false => own,
    }
}
