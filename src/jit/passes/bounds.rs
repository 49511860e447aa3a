//! Checks before a counted loop that every index which follows its counter is in bounds, and drops the checks inside.
//! Such a loop is short enough to need no poll, and without exits the C compiler can vectorize it.

use super::polls::is_brief;
use crate::bytecode::{Opcode, Part};
use crate::jit::ir::{BlockId, Cfg, End, Graph, Key, NaturalLoop, Op, Primitive, Type, Val};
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
        let count = Count::of(graph, &cfg, found, is_invariant);
        let checks = found.blocks().flat_map(|block| graph[block].nodes.iter().map(move |&node| (block, node)));
        let checks: Vec<(BlockId, Val)> =
            checks.filter(|it| graph[it.1].op == Op::Primitive(Primitive::CheckBounds)).collect();
        let (mut tested, mut is_short) = (Vec::new(), false);
        for (block, check) in checks {
            let (index, length) = (graph.resolve(graph[check].args[0]), graph[check].args[1]);
            if follows_test_for_element(graph, &cfg, found, block, check) {
                let is_counter =
                    count.as_ref().is_some_and(|it| it.counter == index && graph.as_bits(it.step) == Some(1));
                is_short |= is_counter && is_invariant(length) && cfg.is_in_every_round(block, found);
                graph.replace(check, index);
                continue;
            }
            // The cursor of `for … of` counts toward the largest int.
            let Some((entry, count)) =
                entry.zip(count.as_ref()).filter(|it| graph.as_bits(it.1.limit) != Some(i64::MAX))
            else {
                continue;
            };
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
        if (is_short || !tested.is_empty()) && is_quiet(graph, &cfg, found) {
            let polls: Vec<Val> =
                found.nodes(graph).filter(|&it| graph[it].op == Op::Primitive(Primitive::Poll)).collect();
            polls.into_iter().for_each(|poll| graph.remove(poll));
        }
    }
}

/// Whether `for … of` has made the same test on every way to `check`, which is in `block`.
fn follows_test_for_element(graph: &Graph, cfg: &Cfg, found: &NaturalLoop, block: BlockId, check: Val) -> bool {
    let operands = |node: Val| graph[node].args.iter().map(|&it| graph.resolve(it));
    let is_same = |test: Val| {
        let test = graph.resolve(test);
        matches!(graph[test].op, Op::Case(Opcode::JumpHasElement, 0)) && operands(test).eq(operands(check))
    };
    let is_expected = |&node: &Val| graph[node].op == Op::Expect(true) && is_same(graph[node].args[0]);
    found.blocks().filter(|&earlier| cfg.dominates(earlier, block)).any(|earlier| {
        graph[earlier].nodes.iter().take_while(|&&node| node != check).any(is_expected)
            || matches!(graph[earlier].end, End::Branch { test, then, .. } if is_same(test) && cfg.dominates(then, block))
    })
}

/// Whether each round is brief and allocates nothing.
fn is_quiet(graph: &Graph, cfg: &Cfg, found: &NaturalLoop) -> bool {
    // A search for a long key takes as long as that is.
    found.nodes(graph).all(|node| is_brief(&graph[node].op) && graph[node].op != Op::Find(Key::Any))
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
        // The tests for a loop's second version may follow its own.
        let mut before = cfg.dominators_of(latch).take_while(|&block| found.contains(block));
        let (deciding, test, then, otherwise) = before.find_map(|block| match graph[block].end {
            End::Branch { test, then, otherwise, .. } => Some((block, test, then, otherwise)),
            _ => None,
        })?;
        if found.contains(then) == found.contains(otherwise) {
            return None;
        }
        let (comparison, next, limit) = on_ints(graph, test)?;
        let includes_limit = match (comparison, found.contains(then)) {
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
