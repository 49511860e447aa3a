//! What the system and the processor are told about memory.

pub(super) const HUGE_PAGE: usize = 2 << 20;

/// Asks for huge pages within a large allocation, which spares page faults and misses of the address cache.
pub(in crate::runtime) fn prefer_huge_pages(start: *mut u8, bytes: usize) {
    let first = (start as usize).next_multiple_of(HUGE_PAGE);
    let length = (start as usize + bytes).saturating_sub(first) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the advice changes no contents.
        unsafe { libc::madvise(first as *mut _, length, libc::MADV_HUGEPAGE) };
    }
}

/// Lets the system take back the whole pages within a range, whose contents are lost.
///
/// # Safety
/// The caller owns the range.
pub(super) unsafe fn discard(start: *mut u8, bytes: usize) {
    // SAFETY: a plain query.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let first = (start as usize).next_multiple_of(page);
    let length = (start as usize + bytes).saturating_sub(first) / page * page;
    unsafe { libc::madvise(first as *mut _, length, libc::MADV_DONTNEED) };
}

/// Hands the memory that has been freed back to the system, which the C library otherwise keeps for reuse.
pub(super) fn return_freed_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it touches only free memory.
    unsafe {
        libc::malloc_trim(0);
    }
}

#[inline(always)]
pub(super) fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a hint, for any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}
