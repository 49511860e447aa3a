//! Drops the test at the start of a function that calls nothing: it cannot overflow the C stack, and its caller polls.
//! And a loop that allocates nothing does not stop for a collection, after which the interpreter might have to finish it.

use crate::bytecode::Opcode;
use crate::jit::ir::{Cfg, Graph, Nature, Op, Primitive, Val};
use crate::jit::snapshot::Reader;

pub fn run(graph: &mut Graph, _: &Reader) {
    let cfg = Cfg::of(graph);
    for found in &cfg.loops {
        let nodes: Vec<Val> = found.nodes(graph).collect();
        if nodes.iter().all(|&node| is_brief(&graph[node].op)) {
            for node in nodes {
                if graph[node].op == Op::Primitive(Primitive::Poll) {
                    graph[node].op = Op::Primitive(Primitive::PollUnlessForCollection);
                }
            }
        }
    }
    let is_call = |node: Val| {
        matches!(graph[node].op, Op::Primitive(Primitive::CallValue | Primitive::CallKnown | Primitive::CallSelf))
    };
    let Some(test) = graph.placed().find(|&node| graph[node].op == Op::Primitive(Primitive::CheckBudget)) else {
        return;
    };
    // For a function's tail calls of itself, this is the poll of a loop.
    let is_in_loop = graph.homes()[test.0 as usize].is_some_and(|block| cfg.loops.iter().any(|it| it.contains(block)));
    if !is_in_loop && !graph.placed().any(is_call) {
        graph.remove(test);
    }
}

/// Whether it takes little time and allocates nothing.
pub fn is_brief(op: &Op) -> bool {
    use Primitive::{Barrier, Poll, PollUnlessForCollection};
    match op {
        Op::Checkpoint(_) | Op::Store(_) | Op::Narrow | Op::Pick => true,
        Op::Primitive(Poll | PollUnlessForCollection | Barrier) => true,
        Op::Case(Opcode::SetIndex, _) => op.case().is_some_and(|case| !case.preconditions.is_empty()),
        _ => op.nature() == Nature::Pure,
    }
}
