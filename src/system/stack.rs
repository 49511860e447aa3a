//! The C stack that the compiler and native code recurse on.

#![allow(unsafe_code)]

use std::panic::{self, AssertUnwindSafe};

use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};

use super::memory;

const GUARD_BYTES: usize = 64 << 10;
const WANTED_BYTES: usize = 1 << 30;
/// The stack takes at most this fraction of a limited address space.
const SHARE_OF_LIMIT: usize = 4;

/// Runs `work` on a stack deep enough for the nesting that the language allows. Untouched pages cost nothing.
pub fn on_large_stack<R>(work: impl FnOnce() -> R) -> R {
    stacker::grow(stack_size(), work)
}

fn stack_size() -> usize {
    WANTED_BYTES.min(memory::address_limit().min(memory::physical()) / SHARE_OF_LIMIT)
}

/// Such a stack that is kept, because mapping one takes far longer than a short call.
pub struct LargeStack {
    /// None if there was no room, and then the caller's own stack has to do.
    start: Option<*mut u8>,
    size: usize,
}

impl LargeStack {
    pub fn new() -> Self {
        let size = (stack_size() / 4).next_multiple_of(GUARD_BYTES) + GUARD_BYTES;
        let (access, flags) =
            (ProtFlags::READ | ProtFlags::WRITE, MapFlags::PRIVATE | MapFlags::NORESERVE | MapFlags::STACK);
        // SAFETY: a new mapping, of which the lowest pages become a guard.
        let start = unsafe {
            let start = mm::mmap_anonymous(std::ptr::null_mut(), size, access, flags);
            start.inspect(|&start| _ = mm::mprotect(start, GUARD_BYTES, MprotectFlags::empty()))
        };
        Self { start: start.ok().map(|start| start.cast()), size }
    }

    pub fn floor(&self) -> Option<usize> {
        self.start.map(|start| start as usize + GUARD_BYTES)
    }

    /// `work` is not moved and gives nothing back, because such copies take much of the time of a short call.
    #[inline]
    pub fn run(&mut self, work: &mut impl FnMut()) {
        let Some(start) = self.start else { return work() };
        let mut panic = None;
        let mut guarded = || _ = panic::catch_unwind(AssertUnwindSafe(&mut *work)).map_err(|it| panic = Some(it));
        // SAFETY: the mapping is aligned, `&mut self` keeps out a second user, and no panic leaves it.
        unsafe { psm::on_stack(start, self.size, &mut guarded) };
        if let Some(panic) = panic {
            panic::resume_unwind(panic);
        }
    }
}

impl Drop for LargeStack {
    fn drop(&mut self) {
        // SAFETY: nothing runs on it.
        self.start.map(|start| unsafe { mm::munmap(start.cast(), self.size) });
    }
}
