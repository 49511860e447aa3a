//! What is done with signals, besides turning them into exceptions.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

static ARE_OURS: AtomicBool = AtomicBool::new(false);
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

/// From now on a Ctrl-C is only noted, unless the last one has not been taken: then it goes to the usual handler.
/// One that has come is forgotten.
pub fn note_interrupts() {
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
pub fn take_interrupt() -> bool {
    IS_PENDING.load(SeqCst) && IS_PENDING.swap(false, SeqCst)
}

/// Makes `signal` harmless. Unlike an ignored signal, it goes back to its default in the commands that are started.
pub fn disarm(signal: c_int) {
    extern "C" fn do_nothing(_: c_int) {}
    // SAFETY: the handler does nothing.
    unsafe { libc::signal(signal, do_nothing as *const () as libc::sighandler_t) };
}

/// Lets `signal` end the process again.
pub fn release(signal: c_int) {
    // SAFETY: these set no handler.
    unsafe {
        if libc::signal(signal, libc::SIG_DFL) == libc::SIG_IGN {
            libc::signal(signal, libc::SIG_IGN);
        }
    }
}

/// Whether the process's signals are Dino's to handle, as they are not in a program that embeds it.
pub fn are_ours() -> bool {
    ARE_OURS.load(SeqCst)
}

pub fn set_ours(are_ours: bool) {
    ARE_OURS.store(are_ours, SeqCst);
}

/// A thread started by `start` blocks all signals, so they keep going to the program's thread.
pub fn without_signals<T>(start: impl FnOnce() -> T) -> T {
    let (mut all, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: each set is written before it is read.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
    }
    let started = start();
    // SAFETY: `before` was written above.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), std::ptr::null_mut()) };
    started
}
