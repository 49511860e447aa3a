//! Signals become exceptions, thrown at the next safepoint.

use std::ffi::c_int;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicPtr};

use super::layout::RawVm;
use super::{Result, Vm};
use crate::prelude::Class;

static RECEIVER: AtomicPtr<RawVm> = AtomicPtr::new(std::ptr::null_mut());
static PENDING: AtomicI32 = AtomicI32::new(0);

const SIGNALS: [(c_int, Class, &str); 6] = [
    (libc::SIGINT, Class::Sigint, "interrupted"),
    (libc::SIGTERM, Class::Sigterm, "asked to terminate"),
    (libc::SIGABRT, Class::Sigabrt, "aborted by a signal"),
    (libc::SIGILL, Class::Sigill, "received the signal for an illegal instruction"),
    (libc::SIGFPE, Class::Sigfpe, "received the signal for an arithmetic error"),
    (libc::SIGSEGV, Class::Sigsegv, "received the signal for a bad memory access"),
];

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, _: *mut std::ffi::c_void) {
    // SAFETY: the kernel passes a valid `info`; the calls are all safe in a handler; `forget` clears the receiver.
    unsafe {
        let is_request = signal == libc::SIGINT || signal == libc::SIGTERM;
        let is_fault = !is_request && ((*info).si_code > 0 || (*info).si_pid() == libc::getpid());
        // A real fault (in C code) cannot be resumed, and a second request means that no safepoint is coming.
        if is_fault || PENDING.swap(signal, SeqCst) == signal {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        } else {
            wake_receiver();
        }
    }
}

/// Asks the `Vm` that receives signals for a safepoint. Safe in a signal handler.
pub fn wake_receiver() {
    // SAFETY: `forget` clears the pointer before its `Vm` goes.
    if let Some(vm) = unsafe { RECEIVER.load(SeqCst).as_ref() } {
        vm.request_safepoint();
    }
}

/// Sends the process's signals to `vm`. System calls that they interrupt fail with `EINTR`.
pub fn deliver_to(vm: &mut Vm) {
    RECEIVER.store(&raw mut vm.raw, SeqCst);
    // A write past `ulimit -f` then fails like any other.
    disarm(libc::SIGXFSZ);
    for (signal, ..) in SIGNALS {
        // SAFETY: all-zero is a valid `sigaction`, and the handler has the type that `SA_SIGINFO` asks for.
        unsafe {
            let (mut action, mut before): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
            action.sa_sigaction = on_signal as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO;
            libc::sigaction(signal, &action, &mut before);
            if before.sa_sigaction == libc::SIG_IGN {
                libc::sigaction(signal, &before, std::ptr::null_mut());
            }
        }
    }
}

/// Makes `signal` harmless. Unlike an ignored signal, it goes back to its default in the commands that are started.
pub fn disarm(signal: c_int) {
    extern "C" fn do_nothing(_: c_int) {}
    // SAFETY: the handler does nothing.
    unsafe { libc::signal(signal, do_nothing as *const () as libc::sighandler_t) };
}

/// Lets `signal` end the process again, until the next [`deliver_to`].
pub fn release(signal: c_int) {
    // SAFETY: these set no handler.
    unsafe {
        if libc::signal(signal, libc::SIG_DFL) == libc::SIG_IGN {
            libc::signal(signal, libc::SIG_IGN);
        }
    }
}

pub(super) fn forget(vm: &mut Vm) {
    let _ = RECEIVER.compare_exchange(&raw mut vm.raw, std::ptr::null_mut(), SeqCst, SeqCst);
}

impl Vm {
    /// Throws the signal that has arrived, if any. A builtin calls this after `EINTR`, and during long work.
    pub fn check_signal(&mut self) -> Result<()> {
        if PENDING.load(SeqCst) == 0 || RECEIVER.load(SeqCst) != &raw mut self.raw {
            return Ok(());
        }
        let pending = PENDING.swap(0, SeqCst);
        SIGNALS.iter().find(|known| known.0 == pending).map_or(Ok(()), |known| Err(self.raise(known.1, known.2)))
    }
}
