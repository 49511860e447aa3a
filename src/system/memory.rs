//! What the system and the processor are asked and told about memory.

#![allow(unsafe_code)]

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rustix::process::{Resource, getrlimit};

pub const HUGE_PAGE: usize = 2 << 20;

/// Asks for huge pages within a large allocation, which spares page faults and misses of the address cache.
pub fn prefer_huge_pages(start: *mut u8, bytes: usize) {
    let first = (start as usize).next_multiple_of(HUGE_PAGE);
    let length = (start as usize + bytes).saturating_sub(first) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the advice changes no contents.
        unsafe { libc::madvise(first as *mut _, length, libc::MADV_HUGEPAGE) };
    }
}

/// How far the C heap has been advised. It is zero in a host's process, whose heap is left alone.
static C_HEAP_ADVISED: AtomicUsize = AtomicUsize::new(0);

/// Tunes `malloc` for the whole process.
pub fn take_over_c_heap() {
    #[cfg(target_env = "gnu")]
    // SAFETY: these set numbers under the C heap's lock, and read one.
    unsafe {
        // Below this size blocks come from the heap, whose freed memory is reused without new page faults.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 256 << 20);
        if address_limit() == usize::MAX {
            // It grows far ahead, so that the advice can come before the pages are touched.
            libc::mallopt(libc::M_TOP_PAD, 32 << 20);
            C_HEAP_ADVISED.store(libc::sbrk(0) as usize, Relaxed);
        }
    }
}

/// [`prefer_huge_pages`] for what the C heap has gained since the last call, if it has been taken over.
pub fn prefer_huge_c_heap() {
    let start = C_HEAP_ADVISED.load(Relaxed);
    if start != 0 {
        // SAFETY: a plain query.
        let end = unsafe { libc::sbrk(0) } as usize / HUGE_PAGE * HUGE_PAGE;
        C_HEAP_ADVISED.store(end, Relaxed);
        prefer_huge_pages(start as *mut u8, end.saturating_sub(start));
    }
}

/// Lets the system take back the whole pages within a range, whose contents are lost.
///
/// # Safety
/// The caller owns the range.
pub unsafe fn discard(start: *mut u8, bytes: usize) {
    // SAFETY: a plain query.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let first = (start as usize).next_multiple_of(page);
    let length = (start as usize + bytes).saturating_sub(first) / page * page;
    unsafe { libc::madvise(first as *mut _, length, libc::MADV_DONTNEED) };
}

/// Hands the memory that has been freed back to the system, which the C library otherwise keeps for reuse.
pub fn return_freed_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it touches only free memory.
    unsafe {
        libc::malloc_trim(0);
    }
}

#[inline(always)]
pub fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a hint, for any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}

/// The machine's memory, in bytes.
pub fn physical() -> usize {
    // SAFETY: plain queries.
    let bytes = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES).saturating_mul(libc::sysconf(libc::_SC_PAGESIZE)) };
    usize::try_from(bytes).unwrap_or(usize::MAX)
}

/// How many bytes the process may map.
pub fn address_limit() -> usize {
    let limit = |resource| getrlimit(resource).current.map_or(usize::MAX, |bytes| bytes as usize);
    limit(Resource::As).min(limit(Resource::Data))
}

/// How many bytes `malloc` has handed out.
pub fn c_heap_bytes() -> usize {
    // SAFETY: a plain query.
    let heap = unsafe { libc::mallinfo2() };
    heap.uordblks + heap.hblkhd
}

/// Under a limit on addresses, has all threads take from one C heap. Each further one would reserve 64 MB of them.
pub fn spare_addresses() {
    #[cfg(target_env = "gnu")]
    if address_limit() != usize::MAX {
        // SAFETY: it sets a number, under the C heap's lock.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}
