//! Ends the statement of a `wait` as soon as it has begun, if nothing in it could tell: it calls nothing, and can leave
//! only before it has stored anything. The C compiler then drops the flag that the two would set and clear.

use super::polls::is_brief;
use crate::bytecode::Opcode;
use crate::jit::ir::{Graph, Nature, Op, Val};
use crate::jit::snapshot::Reader;

pub fn run(graph: &mut Graph, _: &Reader) {
    for block in graph.block_ids() {
        let mut nodes = std::mem::take(&mut graph[block].nodes);
        for begin in 0..nodes.len() {
            let Some(exit) = graph[nodes[begin]].exit.filter(|_| is(graph, nodes[begin], Opcode::BeginSync)) else {
                continue;
            };
            let Some(length) = plain_statement(graph, &nodes[begin + 1..]) else { continue };
            let statement = &mut nodes[begin + 1..][..=length];
            statement.rotate_right(1);
            // The interpreter must begin the statement again, since it has been ended.
            statement.iter().for_each(|&node| graph[node].exit = graph[node].exit.and(Some(exit)));
        }
        graph[block].nodes = nodes;
    }
}

fn is(graph: &Graph, node: Val, opcode: Opcode) -> bool {
    matches!(graph[node].op, Op::Case(own, _) if own == opcode)
}

/// How many of `nodes` come before the statement's end, if it is that plain.
fn plain_statement(graph: &Graph, nodes: &[Val]) -> Option<usize> {
    let length = nodes.iter().position(|&node| !is_brief(&graph[node].op))?;
    let mut after_a_store =
        nodes[..length].iter().skip_while(|&&node| graph[node].op.nature() != Nature::Effect).skip(1);
    (is(graph, nodes[length], Opcode::EndSync) && after_a_store.all(|&node| graph[node].exit.is_none()))
        .then_some(length)
}
