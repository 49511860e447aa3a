//! Loop-invariant code motion, of checks too.
//!
//! A check that moves out of a loop leaves from the loop's start. It may then fail where the loop would never have
//! come to it, so the loop's [`Caution`] says how far to go.

use foldhash::{HashMap, HashSet};

use super::loop_writes::LoopWrites;
use crate::jit::ir::{BlockId, Cfg, Graph, NaturalLoop, Nature, Op, Primitive, Type, Val};
use crate::jit::snapshot::{Caution, Reader};

/// From a longer loop, only the checks of types move: the rest would take registers for little.
const LONGEST_LOOP: usize = 600;

pub fn run(graph: &mut Graph, _: &Reader) {
    let (cfg, mut homes, varied) = (Cfg::of(graph), graph.homes(), varied_values(graph));
    for found in cfg.loops.iter().rev() {
        let (writes, is_short) = (LoopWrites::of(graph, found), found.nodes(graph).count() <= LONGEST_LOOP);
        let entry = graph[found.header].loop_entry;
        let caution = entry.map_or(Caution::Timid, |entry| entry.caution);
        for block in found.blocks() {
            for node in std::mem::take(&mut graph[block].nodes) {
                let is_outside = |value: &Val| homes[value.0 as usize].is_none_or(|home| !found.contains(home));
                let (op, is_check) = (graph[node].op.clone(), matches!(graph[node].op, Op::Check(_)));
                let is_invariant =
                    op.nature() == Nature::Pure && graph[node].args.iter().all(is_outside) && (is_short || is_check);
                let may_leave = !op.can_fail() || is_safe_bet(graph, &cfg, found, (block, node), caution, &varied);
                let is_cheap = !matches!(op, Op::Find(_)) || cfg.is_in_every_round(block, found);
                if is_invariant && is_cheap && may_leave && !writes.disturb(&op) {
                    graph[node].exit = graph[node].exit.and(entry.map(|entry| entry.checkpoint));
                    graph[found.preheader].nodes.push(node);
                    homes[node.0 as usize] = Some(found.preheader);
                    continue;
                }
                graph[block].nodes.push(node);
            }
        }
    }
}

/// The values whose type the code asks about, or has seen to be more than one.
fn varied_values(graph: &Graph) -> HashSet<Val> {
    let (mut varied, mut expected) = (HashSet::default(), HashMap::default());
    for node in graph.placed().map(|node| &graph[node]) {
        let Some(value) = node.args.first().map(|&value| graph.origin(value)) else { continue };
        let is_varied = match node.op {
            Op::Is(_) | Op::Member { .. } | Op::Primitive(Primitive::TagOf | Primitive::IsInstance) => true,
            Op::Check(_) | Op::CheckElements { .. } if node.exit.is_none() => true,
            Op::Check(wanted) if wanted.is_exact() => *expected.entry((value, false)).or_insert(wanted) != wanted,
            Op::CheckElements { element, .. } => {
                *expected.entry((value, true)).or_insert(Type::of_element(element)) != Type::of_element(element)
            }
            _ => false,
        };
        varied.extend(is_varied.then_some(value));
    }
    varied
}

/// Whether a check is likely to pass at the loop's start if it would have passed inside.
fn is_safe_bet(
    graph: &Graph,
    cfg: &Cfg,
    found: &NaturalLoop,
    (block, node): (BlockId, Val),
    caution: Caution,
    varied: &HashSet<Val>,
) -> bool {
    let (node, is_certain) = (&graph[node], cfg.is_in_every_round(block, found));
    let is_of_type = matches!(node.op, Op::Check(_) | Op::CheckElements { .. } | Op::Primitive(Primitive::CheckThawed));
    node.exit.is_some()
        && match caution {
            Caution::Bold => is_certain || is_of_type && !varied.contains(&graph.origin(node.args[0])),
            Caution::Careful => is_certain && is_of_type,
            Caution::Timid => false,
        }
}
