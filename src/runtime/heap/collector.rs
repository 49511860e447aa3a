//! A collection: empty the nursery, then take one step of marking or sweeping.
//!
//! While marking is under way, whatever the nursery's collection sees (roots, remembered objects, survivors) has its
//! old referents shaded. So marking is complete as soon as no grey object is left after such a collection.

#![allow(unsafe_code)]

use std::ops::Range;
use std::time::Instant;

use super::{Heap, Object};
use crate::prelude::Class;
use crate::runtime::layout::*;
use crate::runtime::unbranded::{Driver, Instance, Opaque, Table, Value, Vector};
use crate::runtime::{Long, Result, Thread};
use crate::system::memory::{HUGE_PAGE, prefer_huge_c_heap, prefetch, return_freed_memory};

pub(super) const LEAST_THRESHOLD: usize = 16 << 20;
/// Each step marks or sweeps so many bytes, and a multiple of what the old generation has just gained.
const LEAST_STEP: usize = 512 << 10;
const MARK_PACE: usize = 2;
const SWEEP_PACE: usize = 8;
/// A heap that has shrunk by less than this keeps its memory for reuse.
const LEAST_RETURNED: usize = 48 << 20;

/// Moves the young objects that it is shown to the old generation.
pub(in crate::runtime) struct Tracer<'a> {
    heap: &'a mut Heap,
    slot_counts: &'a [u32],
    /// An object elsewhere is old, which is known without waiting for its header.
    nursery: Range<usize>,
    /// Moved objects whose fields are not yet.
    pending: Vec<Object>,
    visited: usize,
    moved_bytes: usize,
}

impl Tracer<'_> {
    /// Identifies the marking under way, if any. Roots that have not changed need one visit in each.
    pub fn marking_epoch(&self) -> Option<u64> {
        self.heap.marking.then_some(self.heap.epoch)
    }

    pub fn count_frame(&mut self) {
        self.visited += 1;
    }

    pub fn visit_root(&mut self, value: &mut Value) {
        self.visited += 1;
        self.visit(value);
        if self.heap.stress {
            self.heap.verifier.roots.push(*value);
        }
    }

    #[inline(always)]
    fn visit(&mut self, value: &mut Value) {
        if let Some(object) = value.object() {
            value.bits = self.survivor(object).address() as i64;
        }
    }

    #[inline(always)]
    fn survivor(&mut self, object: Object) -> Object {
        if !self.nursery.contains(&(object.address() as usize)) || object.has(FLAG_OLD) {
            if self.heap.marking {
                self.heap.shade_soon(object);
            }
            return object;
        }
        if object.kind() == KIND_MOVED { object.link().unwrap_or(object) } else { self.promote(object) }
    }

    fn promote(&mut self, young: Object) -> Object {
        let kind = young.kind();
        let (head, bytes) = match kind {
            KIND_INSTANCE => [Instance::size(self.slot_counts[young.detail() as usize] as usize); 2].into(),
            KIND_VECTOR => (size_of::<RawVector>(), Vector::of(young).old_size()),
            KIND_LONG => (Long::SIZE, Long::of(young).old_size()),
            KIND_TABLE => (Table::SIZE, Table::of(young).old_size()),
            KIND_OPAQUE => (Opaque::SIZE, Opaque::SIZE),
            _ => (Thread::SIZE, Thread::SIZE),
        };
        let old = self.heap.old.allocate(bytes);
        // SAFETY: both have at least `head` bytes, a multiple of 16; the new cell is `old_size` long.
        unsafe {
            let (from, to) = (young.address().cast::<u128>(), old.address().cast::<u128>());
            for index in 0..head / 16 {
                // Volatile keeps this short copy from becoming a call.
                to.add(index).write_volatile(from.add(index).read());
            }
            match kind {
                KIND_VECTOR => Vector::of(old).settle(bytes),
                KIND_LONG => Long::of(old).settle(bytes),
                KIND_TABLE => Table::of(old).settle(bytes),
                _ => {}
            }
        }
        old.set_flags(FLAG_OLD | FLAG_WATCHED | self.heap.old.black);
        young.retire(KIND_MOVED, Some(old));
        self.moved_bytes += bytes;
        if old.has(FLAG_OWNER) {
            self.heap.old.bytes += old.outside_bytes();
            self.heap.old.sparse.extend(old.as_sparse_vector());
        }
        if kind != KIND_LONG && (kind != KIND_VECTOR || old.detail() == u32::from(ELEMENT_VALUE)) {
            self.pending.push(old);
        }
        old
    }

    #[inline(always)]
    fn scan(&mut self, object: Object) -> usize {
        if object.kind() == KIND_INSTANCE {
            let instance = Instance::of(object);
            if let Some(context) = instance.context() {
                instance.relink(Instance::of(self.survivor(context.0)));
            }
        }
        object.for_each_value(self.slot_counts, |value| self.visit(value))
    }

    fn scan_what_changed(&mut self) {
        let mut log = std::mem::take(&mut self.heap.element_log);
        for (container, position) in log.drain(..).filter(|entry| entry.0.has(FLAG_WATCHED)) {
            // SAFETY: the collector is the only one running.
            let values = unsafe {
                match container.kind() {
                    KIND_VECTOR => Vector::of(container).logged_mut(position),
                    _ => Table::of(container).logged_mut(position),
                }
            };
            values.iter_mut().for_each(|value| self.visit(value));
        }
        self.heap.element_log = log;
        while let Some(object) = self.heap.remembered.pop() {
            self.heap.remembered.iter().rev().nth(8).inspect(|later| prefetch(later.address()));
            object.set_flags(FLAG_WATCHED);
            self.visited += self.scan(object);
        }
    }

    fn visit_heap_roots(&mut self) {
        let mut kept = std::mem::take(&mut self.heap.kept);
        kept.iter_mut().for_each(|value| self.visit_root(value));
        self.heap.kept = kept;
        for index in 0..self.heap.dying.len() {
            self.heap.dying[index] = Instance::of(self.survivor(self.heap.dying[index].0));
        }
        // Only a marking can tell that these are dead, so the young ones, which come last, all move.
        let young = self.heap.mortal.iter().rposition(|instance| instance.0.has(FLAG_OLD)).map_or(0, |old| old + 1);
        for index in young..self.heap.mortal.len() {
            self.heap.mortal[index] = Instance::of(self.survivor(self.heap.mortal[index].0));
        }
    }
}

impl Heap {
    #[inline]
    pub(super) fn shade(&mut self, object: Object) {
        if !self.old.is_black(object) {
            object.clear_flags(FLAG_MARK);
            object.set_flags(self.old.black);
            if object.kind() != KIND_VECTOR || object.detail() == u32::from(ELEMENT_VALUE) {
                self.grey.push(object);
            }
        }
    }

    /// Marking waits for memory most of the time, so several objects are fetched at once.
    #[inline(always)]
    fn shade_soon(&mut self, object: Object) {
        prefetch(object.address());
        self.approached = (self.approached + 1) % self.approaching.len();
        if let Some(arrived) = self.approaching[self.approached].replace(object) {
            self.shade(arrived);
        }
    }

    fn shade_the_rest(&mut self) {
        std::mem::take(&mut self.approaching).into_iter().flatten().for_each(|object| self.shade(object));
    }

    #[inline]
    fn next_grey(&mut self) -> Option<Object> {
        if self.grey.is_empty() {
            self.shade_the_rest();
        }
        self.grey.pop()
    }

    fn start_marking(&mut self) {
        self.old.black ^= FLAG_MARK;
        self.marking = true;
        self.epoch += 1;
    }

    /// Marks about `bytes` of objects. The nursery is empty.
    fn mark(&mut self, slot_counts: &[u32], mut bytes: usize) {
        while bytes > 0
            && let Some(object) = self.next_grey()
        {
            if object.kind() == KIND_INSTANCE
                && let Some(context) = Instance::of(object).context()
            {
                self.shade(context.0);
            }
            let values = object.for_each_value(slot_counts, |value| {
                if let Some(referent) = value.object() {
                    self.shade_soon(referent);
                }
            });
            bytes = bytes.saturating_sub(32 + values * 16);
        }
        self.shade_the_rest();
    }

    /// `exact` tells that nothing was marked that died meanwhile.
    fn finish_marking(&mut self, slot_counts: &[u32], exact: bool) {
        let old = &self.old;
        self.destroyed.retain(|instance| old.is_black(instance.0));
        if exact {
            self.mortal.append(&mut self.destroyed);
        }
        let first_new = self.dying.len();
        self.dying.extend(self.mortal.extract_if(.., |instance| !old.is_black(instance.0)));
        self.doomed = self.mark_for_destroy(slot_counts, first_new);
        self.high_water = self.high_water.max(self.old.bytes);
        self.marking = false;
        self.statistics.major_collections += 1;
        self.old.start_sweep();
        self.threshold = usize::MAX;
    }

    /// Marks all that only the dying from `first` on lead to, and gives its size.
    fn mark_for_destroy(&mut self, slot_counts: &[u32], first: usize) -> usize {
        let (mut pending, mut bytes): (Vec<Object>, _) = (self.dying.range(first..).map(|it| it.0).collect(), 0);
        while let Some(object) = pending.pop() {
            if !self.old.is_black(object) {
                object.clear_flags(FLAG_MARK);
                object.set_flags(self.old.black);
                bytes += object.total_bytes(slot_counts);
                pending.extend(
                    (object.kind() == KIND_INSTANCE).then(|| Some(Instance::of(object).context()?.0)).flatten(),
                );
                let is_white = |referent: &Object| !self.old.is_black(*referent);
                object.for_each_value(slot_counts, |value| pending.extend(value.object().filter(is_white)));
            }
        }
        bytes
    }

    /// The nursery and the log of elements are empty.
    fn trim_sparse_vectors(&mut self) -> usize {
        let sparse = self.old.sparse.drain(..).filter(|vector| vector.is_sparse());
        // SAFETY: as above; they were found alive in this collection, and nothing has been freed since.
        let freed = sparse.map(|vector| unsafe { vector.trim() }).sum();
        self.old.bytes = self.old.bytes.saturating_sub(freed);
        freed
    }

    fn sweep(&mut self, bytes: usize) {
        self.old.sweep(bytes);
        self.old.survived = self.old.survived.saturating_sub(self.trim_sparse_vectors());
        if self.old.is_sweeping() || self.threshold != usize::MAX {
            return;
        }
        let alive = self.old.survived.saturating_sub(self.doomed);
        let threshold = (alive * 2).max(LEAST_THRESHOLD) + self.doomed;
        if self.high_water > threshold + threshold / 2 + LEAST_RETURNED || self.high_water > self.budget.total / 2 {
            self.old.release_spare_pages((threshold - self.old.survived).min(self.budget.total / 16));
            return_freed_memory();
            self.high_water = 0;
        }
        self.limit = self.budget.limit(self.old.stranded_bytes());
        self.threshold = threshold.min(self.limit);
    }

    fn advance(&mut self, slot_counts: &[u32], gained: usize) {
        let least = if self.stress { 256 } else { LEAST_STEP };
        if self.marking {
            self.mark(slot_counts, least + gained * MARK_PACE);
            if self.grey.is_empty() {
                self.finish_marking(slot_counts, false);
            }
        } else {
            self.sweep(least + gained * SWEEP_PACE);
        }
    }

    fn follow_other_heaps(&mut self) {
        if self.budget.held.is_some() {
            self.budget.publish(self.old.bytes);
            self.limit = self.budget.limit(0);
        }
    }

    fn is_marking_due(&self) -> bool {
        // A stress test must not change when `destroy` runs.
        let eager = self.stress && self.mortal.is_empty();
        !self.marking && !self.old.is_sweeping() && (eager || self.old.bytes > self.threshold)
    }
}

impl Driver {
    /// Only at a safepoint. Throws if what is alive passes the memory limit.
    pub(in crate::runtime) fn collect(&mut self) -> Result<()> {
        let started = Instant::now();
        self.heap.statistics = self.heap_statistics();
        self.heap.collection_wanted = false;
        if self.heap.is_marking_due() {
            self.heap.start_marking();
        }
        let gained = self.empty_nursery();
        self.heap.follow_other_heaps();
        if std::mem::take(&mut self.heap.full_collection_wanted) || self.heap.old.bytes > self.heap.limit {
            self.collect_everything();
            self.heap.follow_other_heaps();
        } else {
            self.heap.advance(&self.image.slot_counts, gained);
        }
        self.heap.ceiling = self.heap.limit.saturating_add(self.heap.limit / 2);
        if self.heap.stress {
            self.heap.verify(self.image.globals, &self.image.slot_counts);
        }
        let (pause, statistics) = (started.elapsed(), &mut self.heap.statistics);
        statistics.total_pause += pause;
        statistics.longest_pause = statistics.longest_pause.max(pause);
        if self.heap.old.bytes > self.heap.limit {
            let megabytes = self.heap.budget.total >> 20;
            return Err(self.raise(Class::Enomem, format_args!("the heap has passed its limit of {megabytes} MB")));
        }
        Ok(())
    }

    fn collect_everything(&mut self) {
        if self.heap.marking {
            // What it has marked may have died since, but every object must be one colour before the next start.
            self.heap.mark(&self.image.slot_counts, usize::MAX);
            for index in 0..self.heap.mortal.len() {
                self.heap.shade(self.heap.mortal[index].0);
            }
            self.heap.mark(&self.image.slot_counts, usize::MAX);
            self.heap.finish_marking(&self.image.slot_counts, false);
        }
        self.heap.sweep(usize::MAX);
        self.heap.start_marking();
        self.empty_nursery();
        self.heap.mark(&self.image.slot_counts, usize::MAX);
        self.heap.finish_marking(&self.image.slot_counts, !self.is_destroying());
        self.heap.sweep(usize::MAX);
    }

    /// Gives the bytes that the old generation has gained.
    fn empty_nursery(&mut self) -> usize {
        self.save_fiber();
        self.heap.verifier.roots.clear();
        let before = self.heap.old.bytes;
        let slot_counts = &self.image.slot_counts;
        let nursery = self.heap.nursery.addresses();
        let mut tracer =
            Tracer { heap: &mut self.heap, slot_counts, nursery, pending: Vec::new(), visited: 0, moved_bytes: 0 };
        tracer.visit_root(&mut self.raw.exception);
        tracer.visit_root(&mut self.raw.result);
        tracer.visited += tracer.scan(self.image.globals.0);
        self.library_variables.iter_mut().for_each(|variable| tracer.visit(&mut variable.1));
        self.memories.iter_mut().for_each(|memory| tracer.visit(memory));
        self.fibers.visit_roots(&mut self.raw, &self.image, &mut tracer);
        self.foreign.roots().for_each(|root| tracer.visit_root(root));
        tracer.visit_heap_roots();
        tracer.scan_what_changed();
        while let Some(object) = tracer.pending.pop() {
            tracer.scan(object);
        }
        let (moved, roots) = (tracer.moved_bytes, tracer.visited);

        let heap = &mut self.heap;
        heap.young_owners.drain(..).filter(|owner| owner.kind() != KIND_MOVED).for_each(Object::release_outside);
        heap.shade_the_rest();
        heap.nursery.adapt(moved, roots, self.raw.nursery_top, heap.limit);
        heap.statistics.minor_collections += 1;
        // For a smaller heap, huge pages would take longer to clear than they save.
        if heap.old.bytes > HUGE_PAGE / 4 {
            prefer_huge_c_heap();
        }
        let gained = (moved + std::mem::take(&mut heap.recent_outside) / 4).min(heap.old.bytes - before + moved);
        heap.trim_sparse_vectors();
        self.reset_nursery();
        gained
    }
}
