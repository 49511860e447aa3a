//! The old generation: pages of equal cells, swept lazily, and large objects apart.

#![allow(unsafe_code)]

use super::Object;
use crate::runtime::layout::*;
use crate::runtime::unbranded::Vector;
use crate::system::memory::{HUGE_PAGE, discard, prefer_huge_pages};

pub(in crate::runtime) const LARGEST_CELL: usize = 512;
const PAGE: usize = 32 << 10;
/// Pages are taken from the system in regions that double in size, up to this.
const LARGEST_REGION: usize = 16 * HUGE_PAGE;

#[derive(Default)]
struct SizeClass {
    free: Option<Object>,
    /// The untouched end of the newest page: its address and length.
    fresh: (usize, usize),
    swept: Vec<Object>,
    unswept: Vec<Object>,
}

#[derive(Default)]
pub(super) struct OldSpace {
    classes: [SizeClass; LARGEST_CELL / 16],
    large: Vec<(Object, usize)>,
    /// Empty pages that have been used.
    spare: Vec<Object>,
    /// Empty pages whose memory the system has taken back.
    discarded: Vec<Object>,
    regions: Vec<(Object, usize)>,
    /// How much of the last region has been handed out.
    region_used: usize,
    /// `FLAG_MARK` or zero: what marked objects have now. It flips as each marking starts.
    pub black: u8,
    /// In use, with what objects hold outside the heap. While sweeping, unswept pages are not counted.
    pub bytes: usize,
    /// What the sweep has found alive so far.
    pub survived: usize,
    /// The part of that which lies in pages.
    survived_in_pages: usize,
    /// Live vectors that the sweep has found to be mostly unused room.
    pub sparse: Vec<Vector>,
    unswept_pages: usize,
}

fn cells(page: Object, size: usize) -> impl DoubleEndedIterator<Item = Object> {
    // SAFETY: each cell lies within the page.
    (0..PAGE / size).map(move |index| unsafe { Object::at(page.address().add(index * size).cast()) })
}

impl OldSpace {
    #[inline]
    pub fn is_black(&self, object: Object) -> bool {
        object.flags() & FLAG_MARK == self.black || object.has(FLAG_PERMANENT)
    }

    /// `bytes` is a multiple of 16.
    #[inline(always)]
    pub fn allocate(&mut self, bytes: usize) -> Object {
        self.bytes += bytes;
        self.take_cell(bytes).unwrap_or_else(|| self.allocate_slowly(bytes))
    }

    #[inline(always)]
    fn take_cell(&mut self, bytes: usize) -> Option<Object> {
        let class = self.classes.get_mut(bytes / 16 - 1)?;
        if class.fresh.1 >= bytes {
            let address = class.fresh.0;
            class.fresh = (address + bytes, class.fresh.1 - bytes);
            // SAFETY: the cell lies within a page.
            return Some(unsafe { Object::at(address as *mut Header) });
        }
        let cell = class.free?;
        class.free = cell.link();
        Some(cell)
    }

    #[inline(never)]
    fn allocate_slowly(&mut self, bytes: usize) -> Object {
        if bytes > LARGEST_CELL {
            let object = Object::allocate_alone(bytes, false);
            self.large.push((object, bytes));
            return object;
        }
        let index = bytes / 16 - 1;
        // A few tries only: a run of full pages must not make one long pause.
        for _ in 0..8 {
            if !self.spare.is_empty() || !self.sweep_page(index) {
                break;
            }
            if let Some(cell) = self.take_cell(bytes) {
                return cell;
            }
        }
        let page = self.spare.pop().or_else(|| self.discarded.pop()).unwrap_or_else(|| self.new_page());
        self.classes[index].swept.push(page);
        self.classes[index].fresh = (page.address() as usize + bytes, PAGE - bytes);
        page
    }

    fn new_page(&mut self) -> Object {
        let size = self.regions.last().map_or(0, |region| region.1);
        if self.region_used == size {
            let size = (size * 2).clamp(8 * PAGE, LARGEST_REGION);
            let region = Object::allocate_alone(size, false);
            prefer_huge_pages(region.address(), size);
            self.regions.push((region, size));
            self.region_used = 0;
        }
        self.region_used += PAGE;
        // SAFETY: the page lies within the region.
        unsafe { Object::at(self.regions[self.regions.len() - 1].0.address().add(self.region_used - PAGE).cast()) }
    }

    /// Gives each cell that was never used a header, so that pages can be walked.
    fn close_fresh_pages(&mut self) {
        for (index, class) in self.classes.iter_mut().enumerate() {
            let ((start, length), size) = (std::mem::take(&mut class.fresh), (index + 1) * 16);
            for cell in 0..length / size {
                // SAFETY: the cell lies within a page.
                unsafe { Object::at((start + cell * size) as *mut Header) }.retire(KIND_FREE, None);
            }
        }
    }

    pub fn start_sweep(&mut self) {
        self.close_fresh_pages();
        for class in &mut self.classes {
            class.free = None;
            self.unswept_pages += class.swept.len();
            class.unswept.append(&mut class.swept);
        }
        let mut large = std::mem::take(&mut self.large);
        (self.survived, self.survived_in_pages) = (0, 0);
        large.retain(|&(object, bytes)| {
            let alive = self.is_black(object);
            if alive {
                self.survived += bytes
            } else {
                object.free_alone(bytes)
            }
            alive
        });
        self.large = large;
        self.bytes = self.survived;
    }

    pub fn is_sweeping(&self) -> bool {
        self.unswept_pages > 0
    }

    /// Sweeps pages that hold about `bytes`.
    pub fn sweep(&mut self, bytes: usize) {
        let mut pages = bytes / PAGE + 1;
        for index in 0..self.classes.len() {
            while pages > 0 && self.sweep_page(index) {
                pages -= 1;
            }
        }
    }

    /// Gives back the empty pages, but for about `kept` bytes of them. A region that is all empty is freed whole.
    pub fn release_spare_pages(&mut self, kept: usize) {
        if self.spare.len() * PAGE <= kept {
            return;
        }
        let mut surplus = self.spare.split_off(kept / PAGE);
        surplus.sort_unstable_by_key(|page| page.address());
        for run in surplus.chunk_by(|page, next| page.address().wrapping_add(PAGE) == next.address()) {
            // SAFETY: the pages are empty, and lie end to end.
            unsafe { discard(run[0].address(), run.len() * PAGE) };
        }
        let discarded = &mut self.discarded;
        discarded.append(&mut surplus);
        discarded.sort_unstable_by_key(|page| page.address());
        // The last region may not all have been handed out.
        let last = self.regions.pop();
        self.regions.retain(|&(region, size)| {
            let [first, end] = [0, size].map(|offset| region.address().wrapping_add(offset));
            let [first, end] = [first, end].map(|bound| discarded.partition_point(|page| page.address() < bound));
            let is_empty = (end - first) * PAGE == size;
            if is_empty {
                discarded.drain(first..end);
                region.free_alone(size);
            }
            !is_empty
        });
        self.regions.extend(last);
    }

    /// After a sweep: the bytes of the regions that no object uses, and that only some sizes of object could.
    pub fn stranded_bytes(&self) -> usize {
        self.regions.iter().map(|region| region.1).sum::<usize>().saturating_sub(self.survived_in_pages)
    }

    /// Tells whether there was a page to sweep.
    fn sweep_page(&mut self, index: usize) -> bool {
        let class = &mut self.classes[index];
        let Some(page) = class.unswept.pop() else { return false };
        self.unswept_pages -= 1;
        let (size, mut free, mut alive) = ((index + 1) * 16, class.free, 0);
        let mut outside = 0;
        for cell in cells(page, size).rev() {
            if cell.kind() != KIND_FREE && cell.flags() & FLAG_MARK == self.black {
                alive += size;
                if cell.has(FLAG_OWNER) {
                    outside += cell.outside_bytes();
                    self.sparse.extend(cell.as_sparse_vector());
                }
                continue;
            }
            if cell.has(FLAG_OWNER) {
                cell.release_outside();
            }
            cell.retire(KIND_FREE, free);
            free = Some(cell);
        }
        self.survived_in_pages += alive;
        self.survived += alive + outside;
        self.bytes += alive + outside;
        if alive > 0 {
            class.free = free;
            class.swept.push(page);
        } else {
            self.spare.push(page);
        }
        true
    }
}

impl Drop for OldSpace {
    fn drop(&mut self) {
        self.close_fresh_pages();
        for (index, class) in self.classes.iter().enumerate() {
            for &page in class.swept.iter().chain(&class.unswept) {
                cells(page, (index + 1) * 16).filter(|cell| cell.has(FLAG_OWNER)).for_each(Object::release_outside);
            }
        }
        self.large.iter().chain(&self.regions).for_each(|&(object, bytes)| object.free_alone(bytes));
    }
}
