//! Removes checks, loads and other pure nodes whose outcome is already at hand: value numbering, and the forwarding of
//! stores to loads. A variable that a loop only assigns directly is carried round it in a parameter.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::loop_writes::{LoopWrites, disturbs};
use crate::bytecode::Position;
use crate::jit::ir::{BlockId, Cfg, End, Graph, Heap, NaturalLoop, Nature, Op, Place, Primitive, Shape, Type, Val};
use crate::jit::snapshot::Reader;

/// The most facts about the heap that are kept along a path.
const MOST_FACTS: usize = 96;
/// A longer loop has no registers to spare.
const LONGEST_LOOP: usize = 200;

type Key = (Op, SmallVec<[Val; 4]>);

/// A pure operation that reads the heap, and what it would give now.
#[derive(Clone)]
struct Fact {
    key: Key,
    value: Val,
    /// The first operand, as it was checked.
    base: Val,
}

struct Pass<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    homes: Vec<Option<BlockId>>,
    /// The nodes that read nothing, each with the block from which on it holds.
    numbered: HashMap<Key, Vec<(Val, BlockId)>>,
    /// By origin, likewise: the checks of a value's type.
    checks: HashMap<Val, Vec<(Val, BlockId)>>,
    facts: Vec<Fact>,
    /// By block: the facts on each way in.
    incoming: Vec<Vec<(BlockId, Vec<Fact>)>>,
    /// By header: the variables that its last parameters carry.
    carried: HashMap<BlockId, Vec<Fact>>,
}

pub fn run(graph: &mut Graph, _: &Reader) {
    let (cfg, incoming) = (&Cfg::of(graph), vec![Vec::new(); graph.blocks.len()]);
    let (numbered, checks, facts, carried) = Default::default();
    let mut pass = Pass { homes: graph.homes(), graph, cfg, numbered, checks, facts, incoming, carried };
    for block in pass.graph.block_ids().filter(|&block| cfg.is_reached(block)) {
        pass.enter(block);
        pass.visit(block);
    }
}

impl Pass<'_> {
    fn enter(&mut self, block: BlockId) {
        let mut incoming = std::mem::take(&mut self.incoming[block.0 as usize]);
        self.facts = incoming.first_mut().map(|first| std::mem::take(&mut first.1)).unwrap_or_default();
        if self.cfg.is_header(block) {
            return self.enter_loop(block);
        }
        for mut fact in std::mem::take(&mut self.facts) {
            let others = incoming[1..].iter().map(|way| way.1.iter().find(|it| it.key == fact.key).map(|it| it.value));
            let Some(values) = [Some(fact.value)].into_iter().chain(others).collect::<Option<Vec<Val>>>() else {
                continue;
            };
            let values: Vec<Val> = values.iter().zip(&incoming).map(|(&value, way)| self.best(value, way.0)).collect();
            if values.iter().any(|&value| value != values[0]) {
                if !matches!(fact.key.0, Op::Load(_)) {
                    continue;
                }
                let ty = values.iter().fold(Type::NEVER, |ty, &value| ty.union(self.graph[value].ty));
                fact.value = self.graph.add_parameter(block, ty);
                incoming.iter().zip(values).for_each(|(way, value)| self.graph.add_argument(way.0, value));
            }
            self.facts.push(fact);
        }
    }

    fn enter_loop(&mut self, header: BlockId) {
        let Some(found) = self.cfg.natural_loop(header) else { return self.facts.clear() };
        let writes = LoopWrites::of(self.graph, found);
        self.load_before(found, &writes);
        for mut fact in std::mem::take(&mut self.facts) {
            if writes.disturb(&fact.key.0) {
                if !writes.only_assign(&fact.key.0, fact.key.1[0]) {
                    continue;
                }
                let entering = self.best(fact.value, found.preheader);
                self.graph.add_argument(found.preheader, entering);
                fact.value = self.graph.add_parameter(header, Type::ANY);
                self.carried.entry(header).or_default().push(fact.clone());
            }
            self.facts.push(fact);
        }
    }

    /// Loads the first values of the variables that a short loop both reads and assigns, so that it can carry them.
    fn load_before(&mut self, found: &NaturalLoop, writes: &LoopWrites) {
        let nodes: Vec<Val> = found.nodes(self.graph).collect();
        if nodes.len() > LONGEST_LOOP {
            return;
        }
        for node in nodes {
            let (op @ Op::Load(_), position) = (self.graph[node].op.clone(), self.graph[node].position) else {
                continue;
            };
            let base = self.graph.resolve(self.graph[node].args[0]);
            let is_outside =
                self.homes.get(base.0 as usize).is_some_and(|home| home.is_none_or(|it| !found.contains(it)));
            let is_variable = writes.disturb(&op) && writes.only_assign(&op, self.graph.origin(base));
            if is_outside && is_variable && self.recall(&op, &[base]).is_none() {
                let first = self.graph.append(found.preheader, op.clone(), &[base], Type::ANY, position);
                self.graph[first].name = self.graph[node].name.clone();
                self.learn(op, &[base], first);
            }
        }
    }

    fn visit(&mut self, block: BlockId) {
        let tried = if let End::Try { node, passed, failed } = self.graph[block].end {
            Some((node, passed, failed))
        } else {
            None
        };
        for node in self.graph[block].nodes.clone() {
            for index in 0..self.graph[node].args.len() {
                self.graph[node].args[index] = self.best(self.graph[node].args[index], block);
            }
            let mut holds_from = block;
            if let Some((_, passed, failed)) = tried.filter(|tried| tried.0 == node) {
                // A node that gives up has had no effect.
                self.incoming[failed.0 as usize].push((block, self.facts.clone()));
                holds_from = passed;
            }
            self.visit_node(node, block, holds_from);
        }
        let mut end = std::mem::take(&mut self.graph[block].end);
        end.operands_mut().iter_mut().for_each(|operand| *operand = self.best(*operand, block));
        let successors = tried.map_or_else(|| end.successors(), |tried| [tried.1][..].into());
        self.graph[block].end = end;
        for next in successors {
            match next > block {
                true => self.incoming[next.0 as usize].push((block, self.facts.clone())),
                false => self.close_loop(block, next),
            }
        }
    }

    fn close_loop(&mut self, latch: BlockId, header: BlockId) {
        for Fact { key, base, .. } in self.carried.get(&header).cloned().unwrap_or_default() {
            let known = self.facts.iter().find(|fact| fact.key == key).map(|fact| self.best(fact.value, latch));
            let value =
                known.unwrap_or_else(|| self.graph.append(latch, key.0, &[base], Type::ANY, Position::default()));
            self.graph.add_argument(latch, value);
        }
    }

    /// `value` as the check before here that tells most of it.
    fn best(&self, value: Val, block: BlockId) -> Val {
        let value = self.graph.resolve(value);
        if self.graph[value].ty.is_exact() {
            return value;
        }
        let checks = self.checks.get(&self.graph.origin(value)).into_iter().flatten();
        let narrower = |best: Val, &(check, _): &(Val, BlockId)| {
            if self.graph[check].ty.is_within(self.graph[best].ty) { check } else { best }
        };
        checks.filter(|check| self.cfg.dominates(check.1, block)).fold(value, narrower)
    }

    fn key(&self, op: &Op, args: &[Val]) -> Key {
        // A case relies on the checks of its operands, so it must not take the place of one that relies on others.
        let origin = |&arg: &Val| if matches!(op, Op::Case(..)) { arg } else { self.graph.origin(arg) };
        (op.clone(), args.iter().map(origin).collect())
    }

    fn learn(&mut self, op: Op, args: &[Val], value: Val) {
        if self.facts.len() >= MOST_FACTS {
            self.facts.remove(0);
        }
        self.facts.push(Fact { key: self.key(&op, args), value, base: args[0] });
    }

    fn recall(&self, op: &Op, args: &[Val]) -> Option<Val> {
        let key = self.key(op, args);
        let answers = |known: &Op| match (known, op) {
            (Op::Length(_), Op::Length(_)) => true,
            (Op::CheckElements { element, writable: true }, Op::CheckElements { element: wanted, .. }) => {
                element == wanted
            }
            _ => known == op,
        };
        self.facts.iter().rfind(|fact| fact.key.1 == key.1 && answers(&fact.key.0)).map(|fact| fact.value)
    }

    fn visit_node(&mut self, node: Val, block: BlockId, holds_from: BlockId) {
        let (op, args) = (self.graph[node].op.clone(), self.graph[node].args.clone());
        match op {
            Op::Check(wanted) if self.graph[args[0]].ty.is_within(wanted) => self.graph.replace(node, args[0]),
            Op::Check(wanted) => {
                self.graph[node].ty = self.graph[args[0]].ty.intersection(wanted);
                if self.graph[node].ty != Type::NEVER {
                    self.checks.entry(self.graph.origin(node)).or_default().push((node, holds_from));
                }
            }
            Op::Narrow if self.graph[args[0]].ty.is_within(self.graph[node].ty) => self.graph.replace(node, args[0]),
            Op::Narrow => self.checks.entry(self.graph.origin(node)).or_default().push((node, block)),
            Op::Store(place) => {
                let old = self.recall(&Op::Load(place), &args[..1]).filter(|_| args.len() == 2);
                let old = old.map(|old| self.best(old, block));
                self.graph[node].args.extend(old);
                self.facts.retain(|fact| !disturbs(&op, &fact.key.0));
                self.learn(Op::Load(place), &args[..1], args[1]);
            }
            _ if op.nature() != Nature::Pure => {
                if op.writes() != Heap::NONE {
                    self.facts.retain(|fact| !disturbs(&op, &fact.key.0));
                }
                self.learn_of_allocation(node, &op, &args);
            }
            _ if op.reads() == Heap::NONE => {
                let key = self.key(&op, &args);
                let same = self.numbered.entry(key).or_default();
                match same.iter().find(|known| self.cfg.dominates(known.1, block)) {
                    Some(known) => self.graph.replace(node, known.0),
                    None => same.push((node, holds_from)),
                }
            }
            _ => match self.recall(&op, &args) {
                Some(known) => self.graph.replace(node, known),
                None => {
                    self.learn(op.clone(), &args, node);
                    // Unlike the right to write it, a vector's packing outlasts whatever only freezes.
                    if let Op::CheckElements { element, writable: true } = op {
                        self.learn(Op::CheckElements { element, writable: false }, &args, node);
                    }
                }
            },
        }
    }

    fn learn_of_allocation(&mut self, node: Val, op: &Op, args: &[Val]) {
        match *op {
            Op::New(Shape::Instance(block)) => {
                self.learn(Op::Primitive(Primitive::CheckThawed), &[node], node);
                (0..)
                    .zip(&args[1..])
                    .for_each(|(slot, &value)| self.learn(Op::Load(Place::Slot { block, slot }), &[node], value));
            }
            Op::New(Shape::Vector(element)) => {
                let length = self.graph.int(args.len() as i64);
                self.learn(Op::Length(element), &[node], length);
                element.inspect(|&element| self.learn(Op::CheckElements { element, writable: true }, &[node], node));
            }
            _ => {}
        }
    }
}
