//! The slow ways of `sync.channel`.
//!
//! Its items are in the instance's own ring until it is first copied to a worker. From then on they are parcels in
//! its [`Core`], which all the copies share.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};

use super::{deadline, has_passed};
use crate::prelude::Class;
use crate::runtime::alarm::locked;
use crate::runtime::transfer::{Packing, Parcel, Portable};
use crate::runtime::{
    Change, Changed, Closure, Instance, Mutator, Opaque, Result, Thrown, Value, Vector, Wait, Wakeup,
};
use crate::stdlib::parallel::CROSSING;

/// The variables of the class, in order.
#[derive(Clone, Copy)]
enum Slot {
    Capacity,
    Items,
    First,
    Count,
    Taken,
    IsSpecial,
    Core,
}

#[derive(Clone, Copy)]
enum Role {
    Receiver,
    Sender,
    /// It has put its item in a channel of capacity 0.
    Giver,
}

#[derive(Default)]
struct State {
    is_closed: bool,
    /// By role, in order of arrival.
    sleepers: [BTreeMap<u64, Wakeup>; 3],
    arrivals: u64,
    queue: Option<Queue>,
}

#[derive(Default)]
struct Queue {
    items: VecDeque<Parcel>,
    taken: usize,
    bytes: usize,
}

#[derive(Default)]
pub struct Core(Mutex<State>);

impl Portable for Core {
    fn arrive<'gc>(self: Arc<Self>, vm: &mut Mutator<'gc>) -> Value<'gc> {
        vm.new_opaque(self, size_of::<Self>()).into()
    }
}

pub fn portable(opaque: Opaque) -> Option<Arc<dyn Portable>> {
    opaque.get::<Arc<Core>>().map(|core| core.clone() as _)
}

/// A place among the sleepers, which is given up when the wait ends in any way.
struct Ticket(Arc<Core>, Role, u64);

impl Drop for Ticket {
    fn drop(&mut self) {
        locked(&self.0.0).sleepers[self.1 as usize].remove(&self.2);
    }
}

enum Found<'gc> {
    /// With the change that clears its place.
    Item(Value<'gc>, Change<'gc>),
    End,
    Nothing(Ticket),
}

struct Channel<'gc> {
    instance: Instance<'gc>,
    core: Arc<Core>,
}

fn is_channel<'gc>(vm: &Mutator<'gc>, instance: Instance<'gc>) -> bool {
    let class = vm.image.function_of_block(instance.block()).and_then(|class| vm.image.function(class));
    class.is_some_and(|class| class.in_library && class.name == "channel")
        && instance.slots(vm).len() > Slot::Core as usize
}

/// Makes a channel one that workers can share, and tells whether `instance` is one.
pub fn share<'gc>(vm: &mut Mutator<'gc>, instance: Instance<'gc>) -> Result<bool> {
    if !is_channel(vm, instance) {
        return Ok(false);
    }
    let channel = Channel::of(vm, instance.into())?;
    if locked(&channel.core.0).queue.is_some() {
        return Ok(true);
    }
    // It may hold itself, and must look shared by then.
    let (ring, held) = (channel.get(vm, Slot::Items), channel.held(vm)?);
    let none = vm.vector_of(&[])?;
    locked(&channel.core.0).queue = Some(Queue::default());
    channel.set(vm, Slot::Items, none)?;
    channel.set(vm, Slot::IsSpecial, 1i64)?;
    let items = held.iter().map(|&item| vm.pack(&[item], Packing::Message, CROSSING)).collect::<Result<VecDeque<_>>>();
    let mut state = locked(&channel.core.0);
    let Ok(items) = items else {
        state.queue = None;
        channel.set(vm, Slot::Items, ring)?;
        return Err(Thrown);
    };
    let bytes = items.iter().map(Parcel::bytes).sum();
    state.queue = Some(Queue { items, taken: channel.number(vm, Slot::Taken), bytes });
    // They come back to wait in the other way.
    state.wake_all(vm);
    Ok(true)
}

impl State {
    fn wake_one(&mut self, vm: &mut Mutator, role: Role) {
        self.sleepers[role as usize].pop_first().inspect(|(_, sleeper)| vm.wake_up(sleeper));
    }

    fn wake_all(&mut self, vm: &mut Mutator) {
        std::mem::take(&mut self.sleepers).iter().flatten().for_each(|(_, sleeper)| vm.wake_up(sleeper));
    }

    fn wait(&self) -> Wait {
        if self.queue.is_some() { Wait::default().on_worker() } else { Wait::default() }
    }
}

impl<'gc> Channel<'gc> {
    fn of(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Self> {
        let Some(instance) = value.as_instance().filter(|&instance| is_channel(vm, instance)) else {
            return Err(vm.refuse(Class::Partype, "a channel is needed, not", value));
        };
        let known = instance.slots(vm)[Slot::Core as usize].as_hideblock();
        if let Some(core) = known.and_then(|opaque| opaque.get().cloned()) {
            return Ok(Self { instance, core });
        }
        let channel = Self { instance, core: Arc::default() };
        let core = channel.core.clone().arrive(vm);
        channel.set(vm, Slot::Core, core).map(|()| channel)
    }

    fn get(&self, vm: &Mutator<'gc>, slot: Slot) -> Value<'gc> {
        self.instance.slots(vm)[slot as usize]
    }

    fn number(&self, vm: &Mutator<'gc>, slot: Slot) -> usize {
        self.get(vm, slot).as_int().and_then(|int| u64::try_from(int).ok()).unwrap_or(0) as usize
    }

    fn set(&self, vm: &mut Mutator<'gc>, slot: Slot, value: impl Into<Value<'gc>>) -> Result<()> {
        self.instance.set_slot(vm, slot as usize, value.into())
    }

    fn ring(&self, vm: &mut Mutator<'gc>) -> Result<Vector<'gc>> {
        let ring = self.get(vm, Slot::Items).as_vector().filter(|ring| !ring.is_empty());
        ring.ok_or_else(|| vm.raise(Class::Internal, "the channel is damaged"))
    }

    fn held(&self, vm: &mut Mutator<'gc>) -> Result<Vec<Value<'gc>>> {
        let (ring, first) = (self.ring(vm)?, self.number(vm, Slot::First));
        let count = self.number(vm, Slot::Count).min(ring.len());
        Ok((first..first + count).filter_map(|index| ring.get(index % ring.len())).collect())
    }

    /// How many items it holds, and how many have been taken.
    fn counts(&self, vm: &Mutator<'gc>, state: &State) -> (usize, usize) {
        let own = || (self.number(vm, Slot::Count), self.number(vm, Slot::Taken));
        state.queue.as_ref().map_or_else(own, |queue| (queue.items.len(), queue.taken))
    }

    fn has_room(&self, vm: &Mutator<'gc>, state: &State) -> bool {
        self.counts(vm, state).0 < self.number(vm, Slot::Capacity).max(1)
    }

    /// Wakes a fiber that can now go on, of each kind. That one wakes the next.
    fn settle(&self, vm: &mut Mutator<'gc>, state: &mut State) -> Result<()> {
        if self.counts(vm, state).0 > 0 {
            state.wake_one(vm, Role::Receiver);
        }
        if self.has_room(vm, state) {
            state.wake_one(vm, Role::Sender);
            state.wake_one(vm, Role::Giver);
        }
        let has_sleepers = state.sleepers.iter().any(|sleepers| !sleepers.is_empty());
        self.set(vm, Slot::IsSpecial, has_sleepers || state.is_closed || state.queue.is_some())
    }

    fn enlist(&self, vm: &mut Mutator<'gc>, state: &mut State, role: Role) -> Result<Ticket> {
        self.set(vm, Slot::IsSpecial, 1i64)?;
        state.arrivals += 1;
        state.sleepers[role as usize].insert(state.arrivals, vm.wakeup());
        Ok(Ticket(self.core.clone(), role, state.arrivals))
    }

    fn push_to_ring(&self, vm: &mut Mutator<'gc>, item: Value<'gc>) -> Result<Change<'gc>> {
        let (mut ring, count) = (self.ring(vm)?, self.number(vm, Slot::Count));
        if count >= ring.len() {
            let mut values = self.held(vm)?;
            values.resize((2 * values.len()).min(self.number(vm, Slot::Capacity)).max(1), Value::NIL);
            ring = vm.new_vector(crate::runtime::Elements::Values(&values))?;
            self.set(vm, Slot::Items, ring)?;
            self.set(vm, Slot::First, 0i64)?;
        }
        self.set(vm, Slot::Count, count + 1)?;
        Ok(Change::Set(ring, (self.number(vm, Slot::First) + count) % ring.len(), item))
    }

    fn pop_from_ring(&self, vm: &mut Mutator<'gc>, count: usize, taken: usize) -> Result<Found<'gc>> {
        let ring = self.ring(vm)?;
        let first = self.number(vm, Slot::First) % ring.len();
        let item = ring.get(first);
        self.set(vm, Slot::First, (first + 1) % ring.len())?;
        self.set(vm, Slot::Count, count - 1)?;
        self.set(vm, Slot::Taken, taken + 1).map(|()| Found::Item(item.into(), Change::Set(ring, first, Value::NIL)))
    }

    fn take(&self, vm: &mut Mutator<'gc>) -> Result<Found<'gc>> {
        let mut state = locked(&self.core.0);
        let (count, taken) = self.counts(vm, &state);
        if count == 0 && state.is_closed {
            return Ok(Found::End);
        } else if count == 0 {
            return self.enlist(vm, &mut state, Role::Receiver).map(Found::Nothing);
        }
        let Some((parcel, queue)) = state.queue.as_mut().and_then(|queue| Some((queue.items.pop_front()?, queue)))
        else {
            let found = self.pop_from_ring(vm, count, taken)?;
            return self.settle(vm, &mut state).map(|()| found);
        };
        (queue.taken, queue.bytes) = (taken + 1, queue.bytes - parcel.bytes());
        self.settle(vm, &mut state)?;
        drop(state);
        vm.unpack(&parcel).map(|item| Found::Item(item, Change::Nothing))
    }

    fn give_up(&self, vm: &mut Mutator<'gc>, number: usize) -> Result<()> {
        let mut state = locked(&self.core.0);
        let (count, taken) = self.counts(vm, &state);
        let mut withdrawn = None;
        if self.number(vm, Slot::Capacity) == 0 && count == 1 && taken + 1 == number {
            match &mut state.queue {
                Some(queue) => (withdrawn, queue.bytes) = (queue.items.pop_back(), 0),
                None => self.set(vm, Slot::Count, 0i64)?,
            }
        }
        let settled = self.settle(vm, &mut state);
        drop((state, withdrawn));
        settled
    }
}

fn closed(vm: &mut Mutator) -> Thrown {
    vm.raise(Class::Eof, "the channel is closed")
}

crate::builtins! { Hidden;
    /// How many items a channel's ring may hold.
    fn channel_room(vm, capacity: Value) -> i64 {
        match capacity.as_int() {
            Some(capacity @ 0..) => Ok(capacity.max(1)),
            Some(_) => Err(vm.refuse(Class::Parvalue, "a channel's capacity cannot be", capacity)),
            None => Err(vm.refuse(Class::Partype, "a channel's capacity is an int, not", capacity)),
        }
    }

    /// Adds an item to the channel whose `method` this is, and gives its number, from 1.
    #[mutates, keeps, frugal]
    fn channel_send(vm, method: Closure, item: Value) -> Changed {
        let channel = Channel::of(vm, method.context.into())?;
        let mut parcel = vm.take_progress::<(Ticket, Option<Parcel>)>().and_then(|(_, parcel)| parcel);
        if parcel.is_none() && locked(&channel.core.0).queue.is_some() {
            parcel = Some(vm.pack(&[item], Packing::Message, CROSSING)?);
        }
        let mut state = locked(&channel.core.0);
        if state.is_closed {
            return Err(closed(vm));
        } else if !channel.has_room(vm, &state) {
            let (ticket, wait) = (channel.enlist(vm, &mut state, Role::Sender)?, state.wait());
            drop(state);
            return Err(vm.wait_with(wait, (ticket, parcel)));
        }
        let change = match state.queue.as_mut().zip(parcel) {
            Some((queue, parcel)) => {
                vm.need_buffers(queue.bytes + parcel.bytes() + queue.items.len() * 2 * size_of::<Parcel>())?;
                queue.bytes += parcel.bytes();
                queue.items.push_back(parcel);
                Change::Nothing
            }
            None => channel.push_to_ring(vm, item)?,
        };
        channel.settle(vm, &mut state)?;
        let (count, taken) = channel.counts(vm, &state);
        Ok(change.giving(taken + count))
    }

    /// Waits until the item with a number has been received, or the channel is closed.
    #[mutates]
    fn channel_await(vm, method: Closure, number: i64) -> () {
        drop(vm.take_progress::<Ticket>());
        let channel = Channel::of(vm, method.context.into())?;
        let mut state = locked(&channel.core.0);
        if state.is_closed || channel.counts(vm, &state).1 >= number as usize {
            return channel.settle(vm, &mut state);
        }
        let (ticket, wait) = (channel.enlist(vm, &mut state, Role::Giver)?, state.wait());
        drop(state);
        Err(vm.wait_with(wait, ticket))
    }

    /// The next item.
    #[mutates]
    fn channel_receive(vm, method: Closure) -> Changed {
        drop(vm.take_progress::<Ticket>());
        let channel = Channel::of(vm, method.context.into())?;
        match channel.take(vm)? {
            Found::Item(item, change) => Ok(change.giving(item)),
            Found::End => Err(closed(vm)),
            Found::Nothing(ticket) => {
                let wait = locked(&channel.core.0).wait();
                Err(vm.wait_with(wait, ticket))
            }
        }
    }

    /// A channel and its next item, or nil. Each call starts at another channel, so that none starves.
    #[mutates]
    fn channel_select(vm, channels: Vector, timeout: Value) -> Changed {
        #[derive(Default)]
        struct Calls(usize);

        drop(vm.take_progress::<Vec<Ticket>>());
        let deadline = deadline(vm, timeout)?;
        let channels = channels.iter().map(|channel| Channel::of(vm, channel)).collect::<Result<Vec<_>>>()?;
        let (mut tickets, mut found, start) = (Vec::new(), None, vm.state::<Calls>().0 % channels.len().max(1));
        for (passed, channel) in channels[start..].iter().chain(&channels[..start]).enumerate() {
            match channel.take(vm)? {
                Found::Item(item, change) => {
                    (found, vm.state::<Calls>().0) = (Some(([channel.instance.into(), item], change)), start + passed + 1);
                    break;
                }
                Found::End => {}
                Found::Nothing(ticket) => tickets.push(ticket),
            }
        }
        if found.is_none() && tickets.is_empty() && (!channels.is_empty() || deadline.is_none()) {
            return Err(vm.raise(Class::Eof, "all the channels are closed"));
        } else if found.is_none() && !has_passed(deadline) {
            let is_shared = channels.iter().any(|channel| locked(&channel.core.0).queue.is_some());
            let wait = if is_shared { Wait::default().on_worker() } else { Wait::default() };
            return Err(vm.wait_with(wait.until(deadline), tickets));
        }
        drop(tickets);
        // Another channel may have woken this fiber, and must now wake the next.
        channels.iter().try_for_each(|channel| channel.give_up(vm, 0))?;
        let Some((pair, change)) = found else { return Ok(Change::Nothing.giving(Value::NIL)) };
        Ok(change.giving(vm.vector_of(&pair)?))
    }

    /// After an exception: takes back the item with a number unless it was received, and wakes whom this fiber would have.
    #[mutates]
    fn channel_give_up(vm, method: Closure, number: i64) -> () {
        Channel::of(vm, method.context.into())?.give_up(vm, number as usize)
    }

    /// The same after `select`.
    #[mutates]
    fn channels_give_up(vm, channels: Vector) -> () {
        channels.iter().try_for_each(|channel| Channel::of(vm, channel)?.give_up(vm, 0))
    }

    /// Closes the channel, if it is open.
    #[mutates]
    fn channel_close(vm, method: Closure) -> () {
        let channel = Channel::of(vm, method.context.into())?;
        let mut state = locked(&channel.core.0);
        state.is_closed = true;
        state.wake_all(vm);
        channel.settle(vm, &mut state)
    }
}
