//! Partial escape analysis: an instance, a closure, a short vector or a record is allocated only on the paths that
//! need its address. Until then it is virtual: its fields are plain values, and checkpoints say how to make it.

mod liveness;
mod merge;

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::simplify;
use crate::bytecode::{Element, Opcode, Part};
use crate::jit::ir::{BlockId, Cfg, Const, End, Graph, Key, Op, Place, Primitive, Shape, Type, Val};
use crate::jit::snapshot::Reader;
use liveness::Liveness;
use merge::Carried;

/// What is allocated on more paths than this is better allocated once, where the program does it.
const MOST_COPIES: u32 = 2;
const MOST_ATTEMPTS: usize = 24;
/// An element of a longer vector is better read from the heap than from a copy that each access makes.
const MOST_PICKED: usize = 6;
/// A table with more keys needs an index.
const LARGEST_RECORD: usize = 8;

/// How to make what is virtual.
#[derive(Clone, Copy, PartialEq)]
enum Recipe {
    New(Shape),
    /// The address of the elements of a virtual vector, its one field.
    Data(Element),
    /// The address of a value in a virtual record. Its fields are that, and a literal key.
    Entry,
}

#[derive(Clone, PartialEq)]
enum Object {
    Virtual(Recipe, Vec<Val>),
    Real(Val),
}

/// The objects along one path, by the node that stands for each, which is in no block.
type Objects = BTreeMap<Val, Object>;

/// What an attempt has found cannot stay virtual.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Pin {
    Everywhere(Val),
    Round(BlockId, Val),
    AllRound(BlockId),
}

struct Pass<'a> {
    graph: Graph,
    reader: &'a Reader<'a>,
    cfg: &'a Cfg,
    liveness: &'a Liveness,
    pins: &'a HashSet<Pin>,
    new_pins: Vec<Pin>,
    /// By block: the ways in so far.
    incoming: Vec<Vec<(BlockId, Objects)>>,
    carried: HashMap<BlockId, Carried>,
    copies: HashMap<Val, u32>,
}

/// A loop is first assumed to keep everything virtual. What it turns out not to is pinned, for another attempt.
pub fn run(graph: &mut Graph, reader: &Reader) {
    if !graph.placed().any(|node| matches!(graph[node].op, Op::New(shape) if !matches!(shape, Shape::Closure(_)))) {
        return;
    }
    let (cfg, liveness, mut pins) = (Cfg::of(graph), Liveness::of(graph), HashSet::default());
    for _ in 0..MOST_ATTEMPTS {
        let (incoming, (new_pins, carried, copies)) = (vec![Vec::new(); graph.blocks.len()], Default::default());
        let mut pass = Pass {
            graph: graph.clone(),
            reader,
            cfg: &cfg,
            liveness: &liveness,
            pins: &pins,
            new_pins,
            incoming,
            carried,
            copies,
        };
        pass.graph.block_ids().for_each(|block| pass.visit(block));
        if pass.new_pins.is_empty() {
            *graph = pass.graph;
            return;
        }
        pins.extend(pass.new_pins);
    }
}

impl Pass<'_> {
    fn visit(&mut self, block: BlockId) {
        let Some(mut objects) = self.enter(block) else {
            self.graph[block] = Default::default();
            return;
        };
        for node in std::mem::take(&mut self.graph[block].nodes) {
            simplify::fold(&mut self.graph, self.reader, node);
            if !self.graph.is_replaced(node) && !self.absorb(node, &mut objects) {
                self.make_operands_real(node, block, &mut objects);
                self.graph[block].nodes.push(node);
            }
            if self.graph[node].op == Op::Fail {
                break;
            }
        }
        self.graph.settle(block);
        if let End::Return(result) = self.graph[block].end {
            self.graph[block].end = End::Return(self.materialize(result, block, &mut objects));
        }
        for next in self.graph[block].end.successors() {
            match next > block {
                true => self.incoming[next.0 as usize].push((block, objects.clone())),
                false => self.close_loop(block, next, &mut objects),
            }
        }
    }

    /// Does what `node` does to virtual objects alone, if it can. The node then goes.
    fn absorb(&mut self, node: Val, objects: &mut Objects) -> bool {
        let (op, args) = (self.graph[node].op.clone(), self.graph[node].args.clone());
        let is_virtual = |value: &Val| matches!(objects.get(value), Some(Object::Virtual(..)));
        let recipe = match op {
            Op::New(Shape::Vector(None)) => return false,
            Op::New(Shape::Closure(_)) | Op::Data(_) | Op::Find(_) if !is_virtual(&args[0]) => return false,
            Op::New(_) if self.pins.contains(&Pin::Everywhere(node)) => return false,
            Op::New(shape) => Recipe::New(shape),
            Op::Data(element) => Recipe::Data(element),
            Op::Find(Key::Literal) => Recipe::Entry,
            _ => {
                return self
                    .use_virtual(node, &op, &args, objects)
                    .map(|value| self.graph.replace(node, value))
                    .is_some();
            }
        };
        objects.insert(node, Object::Virtual(recipe, args.to_vec()));
        true
    }

    /// What `node` gives, if it is one of the operations that a virtual object needs no address for.
    fn use_virtual(&mut self, node: Val, op: &Op, args: &[Val], objects: &mut Objects) -> Option<Val> {
        let nothing = self.graph.bare(Type::NIL);
        if let Op::Case(Opcode::Index | Opcode::Element, _) = op
            && let Some(Object::Virtual(Recipe::Data(_), vector)) =
                self.graph.part(node, Part::Data(0)).and_then(|it| objects.get(&it))
            && let Some(Object::Virtual(_, items)) = objects.get(&vector[0])
        {
            let index = self.graph.part(node, Part::Input(1))?;
            if let Some(known) = self.graph.as_bits(index) {
                return items.get(known as usize).copied();
            }
            if (1..=MOST_PICKED).contains(&items.len()) {
                self.graph[node].op = Op::Pick;
                self.graph[node].args = [index].iter().chain(items).copied().collect();
            }
            return None;
        }
        if let Op::Case(opcode @ (Opcode::Index | Opcode::Contains), _) = *op
            && let Some(Object::Virtual(Recipe::Entry, entry)) = args.last().and_then(|it| objects.get(it))
            && let Some(Object::Virtual(Recipe::New(Shape::Record), fields)) = objects.get(&entry[0])
        {
            let found = fields.chunks(2).find(|field| field[0] == entry[1]).map(|field| field[1]);
            return if opcode == Opcode::Index { found } else { Some(self.graph.int(found.is_some().into())) };
        }
        if let Op::Case(Opcode::SetIndex, _) = *op {
            return self.set_field(node, objects).map(|()| nothing);
        }
        let base = *args.first()?;
        let Object::Virtual(Recipe::New(shape), fields) = objects.get_mut(&base)? else { return None };
        let is_key = |graph: &Graph, key: &Val| graph.as_const(*key).is_some_and(|it| it.string(self.reader).is_some());
        let position = |key: Val| fields.iter().step_by(2).position(|&known| known == key);
        Some(match (op, *shape) {
            (&Op::Load(Place::Slot { slot, .. }), _) => fields[1 + slot as usize],
            (&Op::Store(Place::Slot { slot, .. }), _) => std::mem::replace(&mut fields[1 + slot as usize], args[1]),
            (Op::Primitive(Primitive::ContextOfClosure | Primitive::ContextOfInstance), _) => fields[0],
            (Op::Primitive(Primitive::CheckThawed | Primitive::Barrier), _) => base,
            (Op::Length(_), _) => self.graph.int(fields.len() as i64),
            (&Op::CheckElements { element, .. }, Shape::Vector(known)) => {
                self.graph[node].op = if known == Some(element) { return Some(base) } else { Op::Fail };
                self.graph[node].args.clear();
                return None;
            }
            (Op::Slow(Opcode::AddEntry), Shape::Record) => {
                (is_key(&self.graph, &args[1]) && position(args[1]).is_none() && fields.len() < 2 * LARGEST_RECORD)
                    .then_some(())?;
                fields.extend(&args[1..]);
                nothing
            }
            _ => return None,
        })
    }

    /// Does `record["key"] = item` to a virtual record. The item is not virtual, since it could then close a cycle.
    fn set_field(&self, node: Val, objects: &mut Objects) -> Option<()> {
        let part = |input| self.graph.part(node, Part::Input(input));
        let (record, item) = (part(0)?, part(2).filter(|it| !matches!(objects.get(it), Some(Object::Virtual(..))))?);
        let found = self.graph.part(node, Part::Entry { table: 0, key: 1 });
        let key = match found.and_then(|it| objects.get(&it)) {
            Some(Object::Virtual(Recipe::Entry, entry)) => entry[1],
            _ => part(1).filter(|&key| self.graph.as_const(key).is_some_and(|it| it.string(self.reader).is_some()))?,
        };
        let Object::Virtual(Recipe::New(Shape::Record), fields) = objects.get_mut(&record)? else { return None };
        match fields.iter().step_by(2).position(|&known| known == key) {
            Some(position) => fields[2 * position + 1] = item,
            // A case that has searched only replaces.
            None if found.is_none() && fields.len() < 2 * LARGEST_RECORD => fields.extend([key, item]),
            None => return None,
        }
        Some(())
    }

    fn make_operands_real(&mut self, node: Val, block: BlockId, objects: &mut Objects) {
        if self.graph.state(node).is_some() {
            return self.describe_in_checkpoint(node, objects);
        }
        for index in 0..self.graph[node].args.len() {
            self.graph[node].args[index] = self.materialize(self.graph[node].args[index], block, objects);
        }
    }

    fn describe_in_checkpoint(&mut self, checkpoint: Val, objects: &Objects) {
        let Op::Checkpoint(mut state) = self.graph[checkpoint].op.clone() else { return };
        let (mut described, mut index) = (Vec::new(), 0);
        while let Some(&operand) = self.graph[checkpoint].args.get(index) {
            self.graph[checkpoint].args[index] = match objects.get(&operand) {
                Some(&Object::Real(real)) => real,
                Some(Object::Virtual(Recipe::New(shape), fields)) => {
                    if !described.contains(&operand) {
                        described.push(operand);
                        Rc::make_mut(&mut state).objects.push((*shape, fields.len()));
                        self.graph[checkpoint].args.extend(fields.iter().copied());
                    }
                    let number = described.iter().take_while(|&&earlier| earlier != operand).count();
                    self.graph.constant(Const::Virtual(number as u32), self.graph[operand].ty)
                }
                _ => operand,
            };
            index += 1;
        }
        self.graph[checkpoint].op = Op::Checkpoint(state);
    }

    /// `value` as something that has an address. What that takes is added to `block`.
    fn materialize(&mut self, value: Val, block: BlockId, objects: &mut Objects) -> Val {
        let value = self.graph.resolve(value);
        let Some(Object::Virtual(recipe, fields)) = objects.get(&value).cloned() else {
            return if let Some(&Object::Real(real)) = objects.get(&value) { real } else { value };
        };
        // Only slots can close a cycle, so those that hold something virtual are filled afterwards.
        let instance = if let Recipe::New(Shape::Instance(block)) = recipe { Some(block) } else { None };
        let (mut args, mut later) = (Vec::new(), Vec::new());
        for (index, &field) in (0..).zip(&fields) {
            match instance.filter(|_| index > 0 && matches!(objects.get(&field), Some(Object::Virtual(..)))) {
                Some(block) => {
                    later.push((Place::Slot { block, slot: index - 1 }, field));
                    args.push(self.graph.bare(Type::UNASSIGNED));
                }
                None => args.push(self.materialize(field, block, objects)),
            }
        }
        if let Some(&Object::Real(made_meanwhile)) = objects.get(&value) {
            return made_meanwhile;
        }
        let (op, ty, position) = (recipe.op(), self.graph[value].ty, self.graph[value].position);
        let real = self.graph.append(block, op, &args, ty, position);
        self.graph[real].name = self.graph[value].name.clone();
        objects.insert(value, Object::Real(real));
        for (place, field) in later {
            let field = self.materialize(field, block, objects);
            self.graph.append(block, Op::Store(place), &[real, field], Type::NEVER, position);
        }
        self.count_copy(value, recipe);
        real
    }

    fn count_copy(&mut self, value: Val, recipe: Recipe) {
        let copies = self.copies.entry(value).or_default();
        *copies += 1;
        let takes_memory = !matches!(recipe, Recipe::Data(_) | Recipe::Entry | Recipe::New(Shape::Closure(_)));
        if *copies > MOST_COPIES && takes_memory && matches!(self.graph[value].op, Op::New(_)) {
            self.new_pins.push(Pin::Everywhere(value));
        }
    }
}

impl Recipe {
    fn op(self) -> Op {
        match self {
            Self::New(shape) => Op::New(shape),
            Self::Data(element) => Op::Data(element),
            Self::Entry => Op::Find(Key::Literal),
        }
    }
}
