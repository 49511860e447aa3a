//! Ctrl-C stops the program at its next probe. If it waits and so reaches none, a second one throws `sigint` as usual.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

static IS_PENDING: AtomicBool = AtomicBool::new(false);
static USUAL: OnceLock<libc::sigaction> = OnceLock::new();

extern "C" fn on_interrupt(signal: c_int) {
    if let (true, Some(usual)) = (IS_PENDING.swap(true, SeqCst), USUAL.get()) {
        // SAFETY: both calls are safe in a handler, and `usual` came from the system.
        unsafe {
            libc::sigaction(signal, usual, std::ptr::null_mut());
            libc::raise(signal);
        }
    }
}

/// Takes Ctrl-C over from the runtime, and forgets one that has come.
pub fn listen() {
    // SAFETY: all-zero is a valid `sigaction`, and the handler does only what a handler may.
    unsafe {
        let (mut action, mut before): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
        action.sa_sigaction = on_interrupt as *const () as usize;
        action.sa_flags = libc::SA_RESTART;
        libc::sigaction(libc::SIGINT, &action, &mut before);
        USUAL.get_or_init(|| before);
    }
    IS_PENDING.store(false, SeqCst);
}

/// Whether Ctrl-C has been pressed since the last call.
pub fn take() -> bool {
    IS_PENDING.load(SeqCst) && IS_PENDING.swap(false, SeqCst)
}
