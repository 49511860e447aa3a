//! The heap: a nursery that is copied out, and an old generation that is marked and swept a step at a time.
//!
//! Invariant: an old object that points to a young one, or that was given a reference after being marked, is in
//! `remembered` or has that element in `element_log`. The write barrier keeps this: an old object that is not
//! remembered has `FLAG_WATCHED`, and a store of a reference into a watched object calls in here.
//! `verify` checks it under `--gc-stress`.

mod budget;
mod collector;
mod nursery;
mod object;
mod old_space;
mod verify;

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

pub(super) use budget::Budget;
pub(super) use collector::Tracer;
pub(super) use object::Object;
pub(super) use old_space::LARGEST_CELL;

use super::layout::*;
use super::{Instance, Mutator, Result, Thrown};
use crate::prelude::Class;
use crate::runtime::Value;
use nursery::Nursery;
use old_space::OldSpace;

/// The most bytes that one object or one run of elements takes in the nursery.
pub(super) const LARGEST_YOUNG: usize = 128 << 10;

/// A container with more elements than this has single elements logged, so that it is not scanned whole.
const LOG_ELEMENTS_ABOVE: usize = 64;
const LONGEST_LOG: usize = 1 << 17;

const HANDLER_ROOM: usize = 4 << 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct HeapStatistics {
    pub minor_collections: u64,
    pub major_collections: u64,
    pub longest_pause: Duration,
    pub total_pause: Duration,
    pub peak_bytes: usize,
}

/// A value that survives collections until [`Mutator::release`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kept(pub usize);

pub(super) struct Heap {
    nursery: Nursery,
    old: OldSpace,
    remembered: Vec<Object>,
    element_log: Vec<(Object, usize)>,
    /// Young objects with memory outside the heap.
    young_owners: Vec<Object>,
    permanent: Vec<(Object, usize)>,
    /// Memory outside the heap taken since the last collection.
    recent_outside: usize,
    /// How far the nursery has run past its end.
    overflow: usize,
    /// Marked objects whose fields are not yet.
    grey: Vec<Object>,
    /// Objects to be shaded, once they have had time to reach the cache.
    approaching: [Option<Object>; 16],
    approached: usize,
    marking: bool,
    /// Counts markings, so that a resting fiber is scanned once in each.
    epoch: u64,
    /// The size of the old generation at which the next marking starts.
    threshold: usize,
    /// What the last marking kept only for the sake of `destroy`.
    doomed: usize,
    /// The largest size of the old generation since memory last went back to the system.
    high_water: usize,
    /// Instances whose `destroy` has yet to run, oldest first.
    pub(super) mortal: Vec<Instance<'static>>,
    /// Those found dead, waiting for it.
    pub(super) dying: std::collections::VecDeque<Instance<'static>>,
    /// Those that have had it, and get it again if they come back to life.
    pub(super) destroyed: Vec<Instance<'static>>,
    kept: Vec<Value<'static>>,
    free_kept: Vec<usize>,
    last_identity: u32,
    pub(super) collection_wanted: bool,
    pub(super) full_collection_wanted: bool,
    stress: bool,
    verifier: verify::Verifier,
    budget: Budget,
    /// The most bytes that this heap may hold.
    limit: usize,
    /// Only a collection can tell what is alive, so until the next one the heap may grow past the limit, to this.
    ceiling: usize,
    statistics: HeapStatistics,
}

impl Heap {
    pub(super) fn new(stress: bool, first_nursery: Option<usize>, budget: Budget) -> Self {
        let limit = budget.limit(0);
        Self {
            nursery: Nursery::new(stress, first_nursery),
            old: OldSpace::default(),
            remembered: Vec::new(),
            element_log: Vec::new(),
            young_owners: Vec::new(),
            permanent: Vec::new(),
            recent_outside: 0,
            overflow: 0,
            grey: Vec::new(),
            approaching: Default::default(),
            approached: 0,
            marking: false,
            epoch: 0,
            threshold: collector::LEAST_THRESHOLD,
            doomed: 0,
            high_water: 0,
            mortal: Vec::new(),
            dying: Default::default(),
            destroyed: Vec::new(),
            kept: Vec::new(),
            free_kept: Vec::new(),
            last_identity: 0,
            collection_wanted: false,
            full_collection_wanted: false,
            stress,
            verifier: Default::default(),
            budget,
            limit,
            ceiling: limit,
            statistics: HeapStatistics::default(),
        }
    }

    /// A zeroed object that never moves or dies. The collector does not look inside it.
    pub(super) fn allocate_permanent(&mut self, kind: u8, detail: u32, bytes: usize) -> Object {
        let object = Object::allocate_alone(bytes, true);
        object.initialize(kind, detail);
        object.set_flags(FLAG_OLD | FLAG_PERMANENT);
        self.permanent.push((object, bytes));
        object
    }

    /// Notes that `object` now holds memory outside the heap, to be released when it dies.
    #[inline]
    pub(super) fn adopt(&mut self, object: Object) {
        if !object.has(FLAG_OWNER) {
            object.set_flags(FLAG_OWNER);
            if !object.has(FLAG_OLD) {
                self.young_owners.push(object);
            }
        }
    }

    /// The barrier for a change anywhere in `object`.
    #[inline]
    pub(super) fn remember(&mut self, object: Object) {
        if object.has(FLAG_WATCHED) {
            object.clear_flags(FLAG_WATCHED);
            self.remembered.push(object);
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.young_owners.drain(..).for_each(Object::release_outside);
        for (object, bytes) in self.permanent.drain(..) {
            object.free_alone(bytes);
        }
    }
}

impl<'gc> Mutator<'gc> {
    pub(super) fn reset_nursery(&mut self) {
        self.heap.overflow = 0;
        self.heap.ceiling = self.heap.limit.saturating_add(self.heap.limit / 2);
        (self.raw.nursery_top, self.raw.nursery_end) = self.heap.nursery.reset();
    }

    /// `bytes` is a multiple of 16. Never collects.
    #[inline]
    pub(super) fn allocate_bytes(&mut self, bytes: usize) -> *mut u8 {
        let start = self.raw.nursery_top;
        if bytes > self.raw.nursery_end as usize - start as usize {
            return self.allocate_past_the_end(bytes);
        }
        self.raw.nursery_top = start.wrapping_add(bytes);
        start
    }

    #[cold]
    pub(super) fn allocate_past_the_end(&mut self, bytes: usize) -> *mut u8 {
        self.want_collection();
        let (start, end) = self.heap.nursery.overflow(self.raw.nursery_top, bytes);
        self.heap.overflow += end as usize - start as usize;
        (self.raw.nursery_top, self.raw.nursery_end) = (start.wrapping_add(bytes), end);
        start
    }

    fn want_collection(&mut self) {
        self.heap.collection_wanted = true;
        self.raw.request_safepoint_to_collect();
    }

    /// Counts memory that `owner` has just taken outside the heap toward the next collection.
    pub(super) fn count_outside(&mut self, owner: Object, bytes: usize) {
        self.heap.adopt(owner);
        if owner.has(FLAG_OLD) {
            self.heap.old.bytes += bytes;
        }
        self.count_toward_collection(bytes);
    }

    /// The same for memory that no object owns, such as a stack.
    pub(super) fn count_toward_collection(&mut self, bytes: usize) {
        self.heap.recent_outside += bytes;
        if self.heap.recent_outside > self.heap.nursery.size().max(4 << 20) {
            self.want_collection();
        }
    }

    /// What the heap would hold if nothing had died since the last collection.
    #[inline]
    fn committed_bytes(&self) -> usize {
        // What the nursery holds is yet to be copied.
        self.heap.old.bytes + self.heap.recent_outside + 2 * self.heap.overflow
    }

    /// Whether a request for `bytes` lies within the memory limit.
    #[inline]
    pub fn can_afford(&self, bytes: usize) -> bool {
        bytes <= self.heap.limit && self.committed_bytes() + bytes <= self.heap.ceiling
    }

    /// Throws `enomem` unless there is room for buffers of so many `bytes` outside the heap, while one operation lasts.
    #[inline]
    pub fn need_buffers(&mut self, bytes: usize) -> Result<()> {
        if self.committed_bytes().saturating_add(bytes) <= self.heap.ceiling.saturating_add(self.heap.limit / 8) {
            return Ok(());
        }
        Err(self.no_memory(format_args!("{} MB of working space", bytes.div_ceil(1 << 20))))
    }

    /// Throws `enomem` for want of room for `what`, and leaves its handler room to work in.
    #[cold]
    pub fn no_memory(&mut self, what: impl Display) -> Thrown {
        if !self.can_afford(HANDLER_ROOM) {
            self.heap.ceiling = self.committed_bytes() + HANDLER_ROOM;
            self.request_full_collection();
        }
        self.raise(Class::Enomem, format_args!("no memory for {what}"))
    }

    /// Whether even small requests must be refused. One operation can make any number of them.
    #[inline]
    pub(super) fn is_exhausted(&self) -> bool {
        self.heap.overflow > 0 && !self.can_afford(0)
    }

    /// The barrier for storing `value` at `position` among the `length` elements of `container`.
    #[inline(always)]
    pub(super) fn element_barrier(&mut self, container: Object, length: usize, position: usize, value: Value<'gc>) {
        if !container.has(FLAG_WATCHED) {
            return;
        }
        let Some(stored) = value.object() else { return };
        if stored.has(FLAG_OLD) {
            if self.heap.marking {
                self.heap.shade(stored);
            }
        } else if length <= LOG_ELEMENTS_ABOVE || self.heap.element_log.len() >= LONGEST_LOG {
            self.heap.remember(container);
        } else {
            self.heap.element_log.push((container, position));
        }
    }

    /// A number for `object` that survives moves. Numbers repeat after 2^24 objects.
    pub(super) fn identity(&mut self, object: Object) -> u32 {
        if object.identity() == 0 {
            self.heap.last_identity = self.heap.last_identity % (super::NO_IDENTITY - 1) + 1;
            object.set_identity(self.heap.last_identity);
        }
        object.identity()
    }

    pub fn keep(&mut self, value: Value<'gc>) -> Kept {
        let index = self.heap.free_kept.pop().unwrap_or_else(|| {
            self.heap.kept.push(Value::UNASSIGNED);
            self.heap.kept.len() - 1
        });
        self.heap.kept[index] = value.rebranded();
        Kept(index)
    }

    /// The value as it is now; unassigned after its release.
    #[inline]
    pub fn kept(&self, kept: Kept) -> Value<'gc> {
        self.heap.kept.get(kept.0).map_or(Value::UNASSIGNED, |value| value.rebranded())
    }

    pub fn release(&mut self, kept: Kept) {
        if !self.kept(kept).is_unassigned() {
            self.heap.kept[kept.0] = Value::UNASSIGNED;
            self.heap.free_kept.push(kept.0);
        }
    }

    /// Asks for a whole collection at the next safepoint, as `gc ()` does.
    pub fn request_full_collection(&mut self) {
        self.heap.full_collection_wanted = true;
        self.want_collection();
    }

    /// Asks for a collection of the young objects at the next safepoint.
    pub fn request_collection(&mut self) {
        self.want_collection();
    }

    /// The memory limit, and the count through which workers come under it too.
    pub fn share_memory_limit(&mut self) -> (usize, Arc<AtomicUsize>) {
        let budget = &mut self.heap.budget;
        if budget.held.is_none() {
            budget.held = Some(Arc::default());
            budget.publish(self.heap.old.bytes);
        }
        (budget.total, budget.held.clone().unwrap_or_default())
    }

    pub fn nursery_size(&self) -> usize {
        self.heap.nursery.size()
    }

    pub fn heap_statistics(&self) -> HeapStatistics {
        let now = self.heap.old.bytes + self.heap.nursery.used(self.raw.nursery_top) + self.heap.recent_outside;
        HeapStatistics { peak_bytes: self.heap.statistics.peak_bytes.max(now), ..self.heap.statistics }
    }
}
