//! Checks before a counted loop that every index which follows its counter is in bounds, and drops the checks inside.
//! Such a loop is short enough to need no poll, and without exits the C compiler can vectorize it.

use crate::bytecode::{Opcode, Part};
use crate::jit::ir::{BlockId, Cfg, End, Graph, NaturalLoop, Nature, Op, Primitive, Type, Val};
use crate::jit::snapshot::{Caution, Reader};

/// A loop of the form `do { ... } while ((counter += step) < limit)`, or with `<=`.
struct Count {
    counter: Val,
    first: Val,
    step: Val,
    limit: Val,
    includes_limit: bool,
    /// Whether that test is the only way to the code after it.
    runs_to_the_end: bool,
}

pub fn run(graph: &mut Graph, _: &Reader) {
    let (cfg, homes) = (Cfg::of(graph), graph.homes());
    for found in &cfg.loops {
        let is_invariant =
            |value: Val| homes.get(value.0 as usize).copied().flatten().is_none_or(|home| !found.contains(home));
        let entry = graph[found.header].loop_entry.filter(|entry| entry.caution == Caution::Bold);
        let Some((entry, count)) = entry.zip(Count::of(graph, &cfg, found, is_invariant)) else { continue };
        let checks = found.blocks().flat_map(|block| graph[block].nodes.iter().map(move |&node| (block, node)));
        let checks: Vec<(BlockId, Val)> =
            checks.filter(|it| graph[it.1].op == Op::Primitive(Primitive::CheckBounds)).collect();
        let mut tested = Vec::new();
        for (block, check) in checks {
            let (index, length) = (graph.resolve(graph[check].args[0]), graph[check].args[1]);
            let Some((offset, is_subtracted)) = count.offset(graph, index).filter(|it| is_invariant(it.0)) else {
                continue;
            };
            // Unless every value up to the limit is used, the range may be out of bounds in a correct program.
            let is_plain = index == count.counter;
            let is_limit = is_plain && length == count.limit && !count.includes_limit;
            let is_whole = count.runs_to_the_end && cfg.is_in_every_round(block, found);
            let is_dense = is_plain || graph.as_bits(count.step) == Some(1);
            if graph[check].exit.is_none() || !is_invariant(length) || !(is_limit || is_whole && is_dense) {
                continue;
            }
            if !tested.contains(&(length, offset, is_subtracted)) {
                tested.push((length, offset, is_subtracted));
                let [beyond, sign] = [!count.includes_limit, is_subtracted].map(|flag| graph.word(flag));
                let args = [length, count.first, count.limit, beyond, count.step, offset, sign];
                let range = graph.append(
                    found.preheader,
                    Op::Primitive(Primitive::CheckRange),
                    &args,
                    Type::NEVER,
                    graph[check].position,
                );
                graph[range].exit = Some(entry.checkpoint);
            }
            graph.replace(check, index);
        }
        if !tested.is_empty() && is_quiet(graph, &cfg, found) {
            let polls: Vec<Val> =
                found.nodes(graph).filter(|&it| graph[it].op == Op::Primitive(Primitive::Poll)).collect();
            polls.into_iter().for_each(|poll| graph.remove(poll));
        }
    }
}

/// Whether each round is brief and allocates nothing.
fn is_quiet(graph: &Graph, cfg: &Cfg, found: &NaturalLoop) -> bool {
    let is_brief = |op: &Op| match op {
        Op::Checkpoint(_) | Op::Store(_) | Op::Primitive(Primitive::Poll | Primitive::Barrier) => true,
        Op::Case(opcode, _) if *opcode == Opcode::SetIndex => {
            op.case().is_some_and(|case| !case.preconditions.is_empty())
        }
        _ => op.nature() == Nature::Pure,
    };
    found.nodes(graph).all(|node| is_brief(&graph[node].op))
        && found.blocks().skip(1).all(|block| !cfg.is_header(block))
}

/// The opcode and the operands of an operator on two ints.
fn on_ints(graph: &Graph, node: Val) -> Option<(Opcode, Val, Val)> {
    let Op::Case(opcode, _) = graph[node].op else { return None };
    let operand = |input| {
        let value = graph.part(node, Part::Input(input)).filter(|&value| graph[value].ty == Type::INT)?;
        graph.lineage(value).take_while(|&earlier| graph[earlier].ty == Type::INT).last()
    };
    Some((opcode, operand(0)?, operand(1)?))
}

impl Count {
    fn of(graph: &Graph, cfg: &Cfg, found: &NaturalLoop, is_invariant: impl Fn(Val) -> bool) -> Option<Self> {
        let &[latch] = &found.latches[..] else { return None };
        let &[deciding] = cfg.predecessors(latch) else { return None };
        let End::Branch { test, then, .. } = graph[deciding].end else { return None };
        let (comparison, next, limit) = on_ints(graph, test)?;
        let includes_limit = match (comparison, then == latch) {
            (Opcode::JumpLess, true) | (Opcode::JumpNotLess, false) => false,
            (Opcode::JumpLessEqual, true) | (Opcode::JumpNotLessEqual, false) => true,
            _ => return None,
        };
        let (Opcode::Add, counter, step) = on_ints(graph, next)? else { return None };
        let index = graph[found.header].params.iter().position(|&parameter| parameter == counter)?;
        let stays =
            |block: BlockId| block == deciding || graph[block].end.successors().iter().all(|&it| found.contains(it));
        (graph.origin(graph[latch].end.operands()[index]) == next && is_invariant(step) && is_invariant(limit)).then(
            || Self {
                counter,
                first: graph[found.preheader].end.operands()[index],
                step,
                limit,
                includes_limit,
                runs_to_the_end: found.blocks().all(stays),
            },
        )
    }

    /// What `index` adds to the counter, or subtracts from it.
    fn offset(&self, graph: &mut Graph, index: Val) -> Option<(Val, bool)> {
        if index == self.counter {
            return Some((graph.int(0), false));
        }
        match on_ints(graph, index)? {
            (opcode @ (Opcode::Add | Opcode::Sub), left, offset) if left == self.counter => {
                Some((offset, opcode == Opcode::Sub))
            }
            (Opcode::Add, offset, right) if right == self.counter => Some((offset, false)),
            _ => None,
        }
    }
}
