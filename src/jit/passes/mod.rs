//! The optimizations, one a file. They remove what the C compiler cannot see to be needless: checks, loads,
//! allocations and exits. Arithmetic is left to it.

mod bounds;
mod constants;
mod dead_code;
mod entry_types;
mod escape;
mod exits;
mod hoist;
mod joins;
mod loop_writes;
mod numbers;
mod polls;
mod redundancy;
mod simplify;
mod stores;
mod syncs;
mod types;

use super::ir::Graph;
use super::snapshot::Reader;

pub type Pass = fn(&mut Graph, &Reader);

/// In order. Some run twice, since each uncovers work for the others. [`simplify`] follows each.
const PASSES: &[(&str, Pass)] = &[
    ("simplify", |_, _| {}),
    ("entry_types", entry_types::run),
    ("redundancy", redundancy::run),
    ("escape", escape::run),
    ("hoist", hoist::run),
    ("redundancy", redundancy::run),
    ("entry_types", entry_types::run),
    ("numbers", numbers::run),
    ("hoist", hoist::run),
    ("redundancy", redundancy::run),
    ("bounds", bounds::run),
    ("polls", polls::run),
    ("syncs", syncs::run),
    ("stores", stores::run),
    ("exits", exits::run),
    ("joins", joins::run),
];

/// `observe` is shown the graph after each pass.
pub fn optimize(graph: &mut Graph, reader: &Reader, mut observe: impl FnMut(&str, &Graph)) {
    for (name, pass) in PASSES {
        pass(graph, reader);
        simplify::run(graph, reader);
        observe(name, graph);
    }
}
