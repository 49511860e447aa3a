//! From a heap into a parcel.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::code::{Use, for_each_use};
use super::{Item, Marks, Node, Parcel, Portable};
use crate::bytecode::{BlockId, FunctionId, Member, NameId, TOP_LEVEL};
use crate::prelude::{Class, LibraryKind};
use crate::runtime::image::{Callee, FIRST_PROGRAM_BLOCK, Home};
use crate::runtime::layout::FLAG_FROZEN;
use crate::runtime::layout::Words;
use crate::runtime::{Elements, Instance, Mutator, Opaque, Result, Value, View, print};

/// What the library knows of its own objects.
#[derive(Clone, Copy)]
pub struct Crossing {
    /// Readies an instance for being copied, and tells whether it is a way to receive more values later.
    pub instance: for<'gc> fn(&mut Mutator<'gc>, Instance<'gc>) -> Result<bool>,
    pub hideblock: for<'gc> fn(&mut Mutator<'gc>, Opaque<'gc>) -> Option<Arc<dyn Portable>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    /// For a worker that has no variables yet.
    Job,
    /// The receiver has the top-level variables that its own code uses. A function brings those that it needs.
    Message,
    /// For the heap that the functions came from.
    Answer,
    /// The same, but a variable that cannot cross is left without a value.
    Exception,
}

struct Packer<'a, 'gc> {
    vm: &'a mut Mutator<'gc>,
    crossing: Crossing,
    parcel: Parcel,
    /// By address.
    known: HashMap<i64, usize>,
    /// Nodes whose contents are yet to be copied, with the variable that led to each.
    unfilled: Vec<(usize, Value<'gc>, Option<NameId>)>,
    /// The instances that have all their slots copied. Others are only the contexts of something.
    whole: HashSet<usize>,
    contexts: HashMap<BlockId, Vec<(usize, Instance<'gc>)>>,
    unread: Vec<FunctionId>,
    functions: HashSet<FunctionId>,
    slots: HashMap<BlockId, HashSet<u32>>,
    /// The blocks whose members may be asked for, and the names that may be asked.
    blocks: HashSet<BlockId>,
    names: HashSet<NameId>,
    /// The members of those blocks whose names nothing has asked for.
    unasked: HashMap<NameId, Vec<(BlockId, Member)>>,
    /// Slots of contexts to be copied.
    wanted: Vec<(usize, Instance<'gc>, u32)>,
    takes_globals: bool,
    /// What is being copied now may never be used, so a variable that cannot cross is no error.
    is_lenient: bool,
    has_channel: bool,
    has_function: bool,
    variable: Option<NameId>,
}

impl<'gc> Mutator<'gc> {
    /// Throws `partype` for what cannot cross.
    pub fn pack(&mut self, roots: &[Value<'gc>], packing: Packing, crossing: Crossing) -> Result<Parcel> {
        let is_plain = |root: &Value| root.object().is_none() && !matches!(root.view(), View::Hide(_));
        if roots.iter().all(is_plain) {
            return Ok(Parcel { roots: roots.iter().map(|root| Item(root.words())).collect(), ..Parcel::default() });
        }
        let mut packer = Packer {
            vm: self,
            crossing,
            parcel: Parcel::default(),
            known: Default::default(),
            unfilled: Vec::new(),
            whole: Default::default(),
            contexts: Default::default(),
            unread: Vec::new(),
            functions: Default::default(),
            slots: Default::default(),
            blocks: Default::default(),
            names: Default::default(),
            unasked: Default::default(),
            wanted: Vec::new(),
            takes_globals: packing == Packing::Job,
            is_lenient: packing == Packing::Exception,
            has_channel: false,
            has_function: false,
            variable: None,
        };
        packer.parcel.roots = packer.items(roots.iter().copied())?.into_vec().into();
        if packing == Packing::Job {
            packer.copy_library_variables()?;
        }
        packer.finish()?;
        packer.provide_for_later_calls(packing)?;
        Ok(packer.parcel)
    }
}

impl<'gc> Packer<'_, 'gc> {
    fn copy_library_variables(&mut self) -> Result<()> {
        for (index, value) in self.vm.library_variables.clone() {
            if self.vm.image.builtins[index as usize].info.kind == (LibraryKind::Variable { assignable: true }) {
                let item = self.item(value)?;
                self.parcel.library_variables.push((index, item));
            }
        }
        Ok(())
    }

    /// Adds what is needed only by code that was not seen here.
    fn provide_for_later_calls(&mut self, packing: Packing) -> Result<()> {
        self.is_lenient = true;
        if packing == Packing::Message && self.has_function {
            self.takes_globals = true;
            let slots = self.slots.remove(&TOP_LEVEL).unwrap_or_default();
            slots.into_iter().for_each(|slot| self.use_slot(TOP_LEVEL, slot));
            self.finish()?;
        }
        if packing == Packing::Job && self.has_channel {
            // An object of any class may arrive.
            (1..self.vm.image.program.blocks.len() as BlockId).for_each(|block| self.offer_members(block));
            self.finish()?;
        }
        // Whoever gets an object may call any of its methods, which need the contexts that it brings.
        self.takes_globals = false;
        while !self.contexts.is_empty() && !self.unasked.is_empty() {
            let members = std::mem::take(&mut self.unasked).into_values().flatten();
            members.for_each(|(block, member)| self.use_member(block, member));
            self.finish()?;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        loop {
            if let Some((node, value, variable)) = self.unfilled.pop() {
                self.variable = variable;
                self.fill(node, value)?;
            } else if let Some((node, instance, slot)) = self.wanted.pop() {
                self.copy_slot(node, instance, slot)?;
            } else if let Some(function) = self.unread.pop() {
                self.read(function);
            } else {
                return Ok(());
            }
        }
    }

    fn read(&mut self, function: FunctionId) {
        let (program, mut uses) = (&self.vm.image.program, Vec::new());
        for_each_use(program, &program.functions[function as usize], |_, used| uses.push(used));
        for used in uses {
            match used {
                Use::Slot { block, slot, .. } => self.use_slot(block, slot),
                Use::Function(function) => self.use_function(function),
                Use::Block(block) => {
                    self.offer_members(block);
                    self.vm.image.program.blocks[block as usize].destroy.inspect(|&it| self.use_function(it));
                }
                Use::Member(name) => {
                    self.names.insert(name);
                    let members = self.unasked.remove(&name).into_iter().flatten();
                    members.for_each(|(block, member)| self.use_member(block, member));
                }
            }
        }
    }

    fn use_function(&mut self, function: FunctionId) {
        if self.functions.insert(function) {
            self.unread.push(function);
        }
    }

    fn use_slot(&mut self, block: BlockId, slot: u32) {
        if !self.slots.entry(block).or_default().insert(slot) {
            return;
        }
        if block == TOP_LEVEL && self.takes_globals {
            self.wanted.push((usize::MAX, self.vm.globals(), slot));
        }
        let contexts = self.contexts.get(&block).into_iter().flatten();
        self.wanted.extend(contexts.map(|&(node, instance)| (node, instance, slot)));
    }

    fn use_member(&mut self, block: BlockId, member: Member) {
        match member {
            Member::Function(function) => self.use_function(function),
            Member::Variable(slot) | Member::Value(slot) => self.use_slot(block, slot),
            Member::Extern(_) => {}
        }
    }

    fn offer_members(&mut self, block: BlockId) {
        if !self.blocks.insert(block) {
            return;
        }
        for declared in self.vm.image.program.blocks[block as usize].members.clone() {
            match self.names.contains(&declared.name) {
                true => self.use_member(block, declared.member),
                false => self.unasked.entry(declared.name).or_default().push((block, declared.member)),
            }
        }
    }

    fn copy_slot(&mut self, node: usize, instance: Instance<'gc>, slot: u32) -> Result<()> {
        let Some(&value) = instance.slots(self.vm).get(slot as usize) else { return Ok(()) };
        self.variable = self.vm.image.block(instance.block()).map(|block| block.slots[slot as usize]);
        let item = self.slot_item(value)?;
        match self.parcel.nodes.get_mut(node) {
            Some((Node::Instance { slots, .. }, _)) => slots[slot as usize] = item,
            _ => self.parcel.globals.push((slot, item)),
        }
        Ok(())
    }

    fn slot_item(&mut self, value: Value<'gc>) -> Result<Item> {
        if self.is_lenient && !self.can_cross(value) { Ok(Item::UNASSIGNED) } else { self.item(value) }
    }

    fn can_cross(&mut self, value: Value<'gc>) -> bool {
        match value.view() {
            View::Hide(_) | View::Thread(_) => false,
            View::Hideblock(opaque) => (self.crossing.hideblock)(self.vm, opaque).is_some(),
            View::Instance(file) if file.block() == Class::File as u32 => self.can_cross(file.slots(self.vm)[0]),
            _ => true,
        }
    }

    fn items(&mut self, values: impl Iterator<Item = Value<'gc>>) -> Result<Box<[Item]>> {
        values.map(|value| self.item(value)).collect()
    }

    fn item(&mut self, value: Value<'gc>) -> Result<Item> {
        if !self.can_cross(value) {
            return Err(self.refuse(value));
        }
        let node = match value.view() {
            _ if value.object().is_none() => return Ok(Item(value.words())),
            View::Closure(closure) => {
                if let Callee::Program(function) = self.vm.image.callee(closure.function) {
                    self.has_function = true;
                    self.parcel.functions = self.parcel.functions.max(function as usize + 1);
                    self.use_function(function);
                }
                self.instance(closure.context, false)?
            }
            View::Instance(instance) => self.instance(instance, true)?,
            _ => match self.known.get(&value.bits) {
                Some(&node) => node,
                None => self.container(value)?,
            },
        };
        Ok(Item(Words { tag: value.tag, bits: node as i64 }))
    }

    #[cold]
    fn refuse(&mut self, value: Value<'gc>) -> crate::runtime::Thrown {
        let what = match value.view() {
            View::Instance(_) => "an open file".to_owned(),
            View::Thread(_) => "a fiber".to_owned(),
            View::Hideblock(_) => "a hideblock, such as a socket or a command,".to_owned(),
            _ => print::describe(self.vm, value),
        };
        let name = self.variable.map(|name| format!("; `{}` leads to one", self.vm.image.program.names[name as usize]));
        let name = name.unwrap_or_default();
        self.vm.raise(Class::Partype, format_args!("{what} cannot be copied from one worker to another{name}"))
    }

    fn add(&mut self, value: Value<'gc>, node: Node, bytes: usize) -> Result<usize> {
        self.parcel.bytes += bytes + 4 * size_of::<Node>();
        self.vm.need_buffers(self.parcel.bytes)?;
        let is_frozen = value.object().is_some_and(|object| object.has(FLAG_FROZEN));
        self.known.insert(value.bits, self.parcel.nodes.len());
        self.parcel.nodes.push((node, Marks { is_frozen, is_tuple_part: value.as_tuple_part().is_some() }));
        Ok(self.parcel.nodes.len() - 1)
    }

    fn container(&mut self, value: Value<'gc>) -> Result<usize> {
        let (node, bytes) = match value.view() {
            View::Long(long) => (Node::Long((*long.get()).clone()), size_of_val(long.get().as_limbs())),
            View::Hideblock(opaque) => match (self.crossing.hideblock)(self.vm, opaque) {
                Some(portable) => (Node::Hideblock(portable), 0),
                None => return Err(self.refuse(value)),
            },
            View::Table(table) => (Node::Table(Box::default()), table.len() * 2 * size_of::<Item>()),
            View::Vector(vector) | View::Slice(vector, _) => match vector.share() {
                Some(shared) => (Node::Shared(shared), 0),
                None => {
                    let bytes = vector.len() * vector.kind().size();
                    self.vm.need_buffers(self.parcel.bytes + bytes)?;
                    let node = match vector.elements() {
                        Elements::Bytes(elements) => Node::Bytes(elements.into()),
                        Elements::Chars(elements) => Node::Chars(elements.into()),
                        Elements::Ints(elements) => Node::Ints(elements.into()),
                        Elements::Floats(elements) => Node::Floats(elements.into()),
                        Elements::Bools(elements) => Node::Bools(elements.into()),
                        Elements::Values(_) => Node::Values(Box::default()),
                    };
                    (node, bytes)
                }
            },
            _ => return Err(self.refuse(value)),
        };
        if matches!(node, Node::Values(_) | Node::Table(_)) {
            self.unfilled.push((self.parcel.nodes.len(), value, self.variable));
        }
        self.add(value, node, bytes)
    }

    /// Its recursion is as deep as blocks nest.
    fn instance(&mut self, instance: Instance<'gc>, is_value: bool) -> Result<usize> {
        let (value, id) = (Value::from(instance), instance.block());
        let is_fixed = id == FIRST_PROGRAM_BLOCK + TOP_LEVEL || matches!(self.vm.image.home(id), Home::Space(_));
        let mut is_whole = is_value;
        let node = match (self.known.get(&value.bits), instance.context().filter(|_| !is_fixed)) {
            (Some(&node), _) => node,
            (None, None) => self.add(value, Node::Fixed(id), 0)?,
            (None, Some(context)) => {
                if (self.crossing.instance)(self.vm, instance)? {
                    (self.has_channel, is_whole) = (true, true);
                }
                let (context, count) =
                    (self.instance(context, false)?, self.vm.image.slot_counts[id as usize] as usize);
                let slots = vec![Item::UNASSIGNED; count].into();
                let node = self.add(value, Node::Instance { block: id, context, slots }, count * size_of::<Item>())?;
                if let Home::Program(block) = self.vm.image.home(id) {
                    self.offer_members(block);
                    if !is_whole {
                        self.contexts.entry(block).or_default().push((node, instance));
                        let slots = self.slots.get(&block).into_iter().flatten();
                        self.wanted.extend(slots.map(|&slot| (node, instance, slot)));
                    }
                }
                node
            }
        };
        if is_whole && self.whole.insert(node) {
            match is_fixed {
                true => self.offer_fixed(id),
                false => self.unfilled.push((node, value, self.variable)),
            }
        }
        Ok(node)
    }

    /// The top level, or a space, is used as a value.
    fn offer_fixed(&mut self, id: u32) {
        let Home::Space(space) = self.vm.image.home(id) else { return self.offer_members(TOP_LEVEL) };
        for (name, member) in self.vm.image.program.library.clone() {
            if name.split('.').next() == Some(space.name()) {
                self.use_member(TOP_LEVEL, member);
            }
        }
    }

    fn fill(&mut self, node: usize, value: Value<'gc>) -> Result<()> {
        self.vm.check_signal()?;
        let items = match value.view() {
            View::Table(table) => self.items(table.iter().flat_map(|(key, value)| [key, value]))?,
            View::Vector(vector) | View::Slice(vector, _) => self.items(vector.iter())?,
            View::Instance(instance) => {
                let values: Vec<_> = instance.slots(self.vm).iter().copied().chain(instance.origin(self.vm)).collect();
                values.into_iter().map(|value| self.slot_item(value)).collect::<Result<_>>()?
            }
            _ => return Ok(()),
        };
        if let Node::Values(contents) | Node::Table(contents) | Node::Instance { slots: contents, .. } =
            &mut self.parcel.nodes[node].0
        {
            *contents = items;
        }
        Ok(())
    }
}
