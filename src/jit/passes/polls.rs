//! Drops the test at the start of a function that calls nothing: it cannot overflow the C stack, and its caller polls.

use crate::jit::ir::{Cfg, Graph, Op, Primitive, Val};
use crate::jit::snapshot::Reader;

pub fn run(graph: &mut Graph, _: &Reader) {
    let is_call = |node: Val| {
        matches!(graph[node].op, Op::Primitive(Primitive::CallValue | Primitive::CallKnown | Primitive::CallSelf))
    };
    let homes = graph.homes();
    let Some(test) = graph.placed().find(|&node| graph[node].op == Op::Primitive(Primitive::CheckBudget)) else {
        return;
    };
    // For a function's tail calls of itself, this is the poll of a loop.
    let is_in_loop =
        homes[test.0 as usize].is_some_and(|block| Cfg::of(graph).loops.iter().any(|it| it.contains(block)));
    if !is_in_loop && !graph.placed().any(is_call) {
        graph.remove(test);
    }
}
