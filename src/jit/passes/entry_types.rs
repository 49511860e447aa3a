//! Checks a variable's type once before a loop, where it enters unknown, comes round as one type or as a number,
//! and is used as that. Type inference can then unbox it.

use foldhash::{HashMap, HashSet};

use crate::bytecode::Position;
use crate::jit::ir::{Cfg, End, Graph, NaturalLoop, Op, Primitive, Type, Val};
use crate::jit::snapshot::{Caution, Reader};

pub fn run(graph: &mut Graph, _: &Reader) {
    let cfg = Cfg::of(graph);
    for found in &cfg.loops {
        let Some(entry) = graph[found.header].loop_entry.filter(|entry| entry.caution < Caution::Timid) else {
            continue;
        };
        let (sources, uses) = (sources(graph, &cfg, found), uses(graph, found));
        for (index, parameter) in graph[found.header].params.clone().into_iter().enumerate() {
            let entering = graph[found.preheader].end.operands()[index];
            let Some(ty) = steady_type(graph, parameter, &sources, &uses) else { continue };
            if graph[entering].ty.overlaps(ty) && !graph[entering].ty.is_within(ty) {
                let checked = graph.append(found.preheader, Op::Check(ty), &[entering], ty, Position::default());
                graph[checked].exit = Some(entry.checkpoint);
                graph[found.preheader].end.operands_mut()[index] = checked;
                // A loop inside sees it at once.
                graph[parameter].ty = ty;
            }
        }
    }
}

/// For each parameter of the loop's blocks, the arguments that it gets from inside the loop.
fn sources(graph: &Graph, cfg: &Cfg, found: &NaturalLoop) -> HashMap<Val, Vec<Val>> {
    let mut sources: HashMap<Val, Vec<Val>> = HashMap::default();
    for block in found.blocks() {
        for &from in cfg.predecessors(block).iter().filter(|&&from| found.contains(from)) {
            let End::Jump(_, args) = &graph[from].end else { continue };
            graph[block].params.iter().zip(args).for_each(|(&to, &value)| sources.entry(to).or_default().push(value));
        }
    }
    sources
}

/// For each value that the loop looks at the type of: the one type that it expects, or else `ANY`.
fn uses(graph: &Graph, found: &NaturalLoop) -> HashMap<Val, Type> {
    let mut uses = HashMap::default();
    for node in found.nodes(graph).map(|node| &graph[node]) {
        let wanted = match node.op {
            Op::Check(Type::ASSIGNED) => continue,
            Op::Check(wanted) if node.exit.is_some() => wanted,
            Op::Check(wanted) if wanted.is_within(Type::NUMBER) => Type::NUMBER,
            Op::Check(_) | Op::Is(_) | Op::Primitive(Primitive::TagOf) => Type::ANY,
            _ => continue,
        };
        let used: &mut Type = uses.entry(graph.origin(node.args[0])).or_insert(wanted);
        *used = used.union(wanted);
    }
    uses
}

fn steady_type(
    graph: &Graph,
    parameter: Val,
    sources: &HashMap<Val, Vec<Val>>,
    uses: &HashMap<Val, Type>,
) -> Option<Type> {
    let (mut seen, mut pending) = (HashSet::default(), vec![parameter]);
    let (mut assigned, mut used) = (Type::NEVER, Type::NEVER);
    while let Some(value) = pending.pop() {
        let origin = graph.origin(value);
        match sources.get(&origin).filter(|_| !graph[value].ty.is_exact()) {
            Some(earlier) if seen.insert(origin) => {
                used = used.union(uses.get(&origin).copied().unwrap_or(Type::NEVER));
                pending.extend(earlier);
            }
            Some(_) => {}
            None => assigned = assigned.union(graph[value].ty),
        }
    }
    let is_number = used == Type::NUMBER && assigned.overlaps(Type::FLOAT);
    Some(used).filter(|used| (used.is_exact() || is_number) && assigned.is_within(*used))
}
