//! The C stack that the compiler and native code recurse on.

const WANTED_BYTES: usize = 1 << 30;
/// The stack takes at most this fraction of a limited address space.
const SHARE_OF_LIMIT: usize = 4;

/// Runs `work` on a stack deep enough for the nesting that the language allows. Untouched pages cost nothing.
pub fn on_large_stack<R>(work: impl FnOnce() -> R) -> R {
    let limit = |resource| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: a plain query.
        unsafe { libc::getrlimit(resource, &mut limit) };
        limit.rlim_cur as usize
    };
    // SAFETY: plain queries.
    let physical = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES).saturating_mul(libc::sysconf(libc::_SC_PAGESIZE)) };
    let room = limit(libc::RLIMIT_AS).min(limit(libc::RLIMIT_DATA)).min(physical as usize);
    stacker::grow(WANTED_BYTES.min(room / SHARE_OF_LIMIT), work)
}
