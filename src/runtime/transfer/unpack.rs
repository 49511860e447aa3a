//! From a parcel into a heap.

use std::ops::Range;

use super::{Item, Node, Parcel};
use crate::prelude::Class;
use crate::runtime::image::Home;
use crate::runtime::layout::FLAG_FROZEN;
use crate::runtime::{Element, Elements, Instance, Kept, Mutator, NO_IDENTITY, Result, Value, Vector};

/// Takes the roots of one parcel a few at a time. What they share is copied once.
pub struct Unpacker(Kept);

impl Unpacker {
    pub fn new(vm: &mut Mutator, parcel: &Parcel) -> Result<Self> {
        let made = no_nodes_yet(vm, parcel)?;
        Ok(Self(vm.keep(made.into())))
    }

    pub fn take<'gc>(&self, vm: &mut Mutator<'gc>, parcel: &Parcel, roots: Range<usize>) -> Result<Vec<Value<'gc>>> {
        let made = vm.kept(self.0).as_vector().expect("it is kept until the end");
        Copier { vm, parcel, made, unfilled: Vec::new() }.roots(roots)
    }

    pub fn end(self, vm: &mut Mutator) {
        vm.release(self.0);
    }
}

fn no_nodes_yet<'gc>(vm: &mut Mutator<'gc>, parcel: &Parcel) -> Result<Vector<'gc>> {
    vm.repeated_vector(parcel.nodes.len(), Value::NIL)
}

impl<'gc> Mutator<'gc> {
    /// The first root of `parcel`.
    pub fn unpack(&mut self, parcel: &Parcel) -> Result<Value<'gc>> {
        if parcel.nodes.is_empty() {
            return Ok(Value::from_words(parcel.roots[0].0.tag, parcel.roots[0].0.bits));
        }
        let made = no_nodes_yet(self, parcel)?;
        Ok(Copier { vm: self, parcel, made, unfilled: Vec::new() }.roots(0..1)?[0])
    }

    pub(in crate::runtime) fn forget_variables(&mut self) {
        let globals = self.globals();
        globals.0.clear_flags(FLAG_FROZEN);
        globals.fill(self, std::iter::repeat(Value::UNASSIGNED));
        self.memories.fill(Value::NIL);
        self.library_variables.clear();
    }
}

struct Copier<'a, 'gc> {
    vm: &'a mut Mutator<'gc>,
    parcel: &'a Parcel,
    /// By node: its copy, or nil.
    made: Vector<'gc>,
    unfilled: Vec<usize>,
}

impl<'gc> Copier<'_, 'gc> {
    fn roots(mut self, range: Range<usize>) -> Result<Vec<Value<'gc>>> {
        let parcel = self.parcel;
        if parcel.functions > self.vm.image.program.functions.len() {
            return Err(self.too_new());
        }
        if range.start == 0 {
            self.set_variables()?;
        }
        let roots = self.values(&parcel.roots[range])?;
        // A key is hashed by its contents, so tables come last.
        let mut tables = foldhash::HashMap::default();
        while let Some(node) = self.unfilled.pop() {
            let (copy, (contents, marks)) = (self.copy(node)?, &parcel.nodes[node]);
            let (Node::Values(items) | Node::Table(items) | Node::Instance { slots: items, .. }) = contents else {
                continue;
            };
            let values = self.values(items)?;
            match (copy.as_vector(), copy.as_instance()) {
                (Some(vector), _) => values.into_iter().try_for_each(|value| vector.push(self.vm, value))?,
                (_, Some(instance)) => instance.fill(self.vm, values),
                _ => {
                    tables.insert(copy.bits, (copy, values, marks.is_frozen));
                    continue;
                }
            }
            freeze_if(marks.is_frozen, copy);
        }
        let mut order: Vec<i64> = tables.keys().copied().collect();
        let mut begun = foldhash::HashSet::default();
        while let Some(address) = order.pop() {
            let Some((_, entries, _)) = tables.get(&address) else { continue };
            let mut inner = entries.iter().step_by(2).filter(|key| key.as_table().is_some()).peekable();
            if inner.peek().is_some() && begun.insert(address) {
                order.extend([address].into_iter().chain(inner.map(|key| key.bits)));
            } else if let Some((copy, entries, is_frozen)) = tables.remove(&address) {
                let table = copy.as_table().expect("only tables are put off");
                copy.object().inspect(|object| object.clear_flags(FLAG_FROZEN));
                entries.chunks_exact(2).try_for_each(|entry| table.insert(self.vm, entry[0], entry[1]).map(drop))?;
                freeze_if(is_frozen, copy);
            }
        }
        Ok(roots)
    }

    fn too_new(&mut self) -> crate::runtime::Thrown {
        self.vm.raise(Class::Partype, "the value's function or class was declared after this worker started")
    }

    /// A variable that the receiver has already keeps its value.
    fn set_variables(&mut self) -> Result<()> {
        let (parcel, globals) = (self.parcel, self.vm.globals());
        for &(slot, item) in parcel.globals.iter().filter(|_| self.vm.alarm.is_worker()).collect::<Vec<_>>() {
            if globals.slots(self.vm).get(slot as usize).is_some_and(|value| value.is_unassigned()) {
                let value = self.value(item)?;
                globals.set_slot(self.vm, slot as usize, value)?;
            }
        }
        for &(index, item) in &parcel.library_variables {
            let value = self.value(item)?;
            self.vm.set_library_variable(index, value);
        }
        Ok(())
    }

    fn values(&mut self, items: &[Item]) -> Result<Vec<Value<'gc>>> {
        items.iter().map(|&item| self.value(item)).collect()
    }

    fn value(&mut self, item: Item) -> Result<Value<'gc>> {
        let bits = item.node().map_or(Ok(item.0.bits), |node| self.copy(node).map(|copy| copy.bits))?;
        Ok(Value::from_words(item.0.tag, bits))
    }

    fn context(&mut self, node: usize) -> Result<Instance<'gc>> {
        Ok(self.copy(node)?.as_instance().expect("a context is an instance"))
    }

    fn copy(&mut self, node: usize) -> Result<Value<'gc>> {
        if let Some(copy) = self.made.get(node).filter(|copy| !copy.is_nil()) {
            return Ok(copy);
        }
        let (contents, marks) = &self.parcel.nodes[node];
        if !self.vm.can_afford(0) {
            return Err(self.vm.no_memory("a copy from another worker"));
        }
        let copy: Value = match contents {
            Node::Long(long) => self.vm.new_long(long).into(),
            Node::Bytes(elements) => self.vm.new_vector(Elements::Bytes(elements))?.into(),
            Node::Chars(elements) => self.vm.new_vector(Elements::Chars(elements))?.into(),
            Node::Ints(elements) => self.vm.new_vector(Elements::Ints(elements))?.into(),
            Node::Floats(elements) => self.vm.new_vector(Elements::Floats(elements))?.into(),
            Node::Bools(elements) => self.vm.new_vector(Elements::Bools(elements))?.into(),
            Node::Shared(shared) => shared.vector(self.vm).into(),
            Node::Hideblock(portable) => portable.clone().arrive(self.vm),
            Node::Values(items) => self.vm.vector_with_capacity(Element::Value, items.len())?.into(),
            Node::Table(_) => self.vm.new_table().into(),
            &Node::Fixed(block) => match self.vm.image.home(block) {
                Home::Space(space) => self.vm.image.space_instance(space).into(),
                _ => self.vm.globals().into(),
            },
            &Node::Instance { block, .. } if block as usize >= self.vm.image.slot_counts.len() => {
                return Err(self.too_new());
            }
            &Node::Instance { block, context, .. } => {
                let context = self.context(context)?;
                let instance = self.vm.new_instance(block, context, &[]);
                // Only the original is destroyed.
                self.vm.heap.mortal.pop_if(|last| last.0 == instance.0);
                instance.into()
            }
        };
        match contents {
            Node::Values(_) | Node::Table(_) | Node::Instance { .. } => self.unfilled.push(node),
            Node::Fixed(_) => {}
            _ => freeze_if(marks.is_frozen, copy),
        }
        copy.object().filter(|_| marks.is_tuple_part).inspect(|object| object.set_identity(NO_IDENTITY));
        self.made.set(self.vm, node, copy)?;
        Ok(copy)
    }
}

fn freeze_if(is_frozen: bool, value: Value) {
    value.object().filter(|_| is_frozen).inspect(|object| object.set_flags(FLAG_FROZEN));
}
