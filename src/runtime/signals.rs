//! Signals become exceptions, thrown at the next safepoint.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicPtr};

use super::alarm::Order;
use super::layout::RawVm;
use super::{Mutator, Result};
use crate::prelude::Class;
use crate::system::signals::{disarm, set_ours};

static RECEIVER: AtomicPtr<RawVm> = AtomicPtr::new(std::ptr::null_mut());
/// The descriptor that wakes the receiver from a sleep, or -1. Any thread may get the signal.
static BELL: AtomicI32 = AtomicI32::new(-1);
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
            let errno = *libc::__errno_location();
            libc::write(BELL.load(SeqCst), 1u64.to_ne_bytes().as_ptr().cast(), 8);
            *libc::__errno_location() = errno;
        }
    }
}

/// Asks the `Vm` that receives signals for a safepoint. Safe in a signal handler.
fn wake_receiver() {
    // SAFETY: `forget` clears the pointer before its `Vm` goes.
    if let Some(vm) = unsafe { RECEIVER.load(SeqCst).as_ref() } {
        vm.request_safepoint();
    }
}

/// Sends the process's signals to `vm`. System calls that they interrupt fail with `EINTR`.
pub fn deliver_to(vm: &mut super::Vm) {
    RECEIVER.store(&raw mut vm.0.raw, SeqCst);
    set_ours(true);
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

/// `bell` stays open as long as `vm` lives.
pub(super) fn ring_on_signal(vm: &mut Mutator, bell: BorrowedFd) {
    if RECEIVER.load(SeqCst) == &raw mut vm.raw {
        BELL.store(bell.as_raw_fd(), SeqCst);
    }
}

pub(super) fn forget(vm: &mut Mutator) {
    if RECEIVER.compare_exchange(&raw mut vm.raw, std::ptr::null_mut(), SeqCst, SeqCst).is_ok() {
        BELL.store(-1, SeqCst);
        set_ours(false);
    }
}

impl Mutator<'_> {
    /// Throws the signal or the [`Order`] that has arrived, if any. A builtin calls this during long work.
    #[inline]
    pub fn check_signal(&mut self) -> Result<()> {
        if PENDING.load(SeqCst) == 0 && !self.alarm.has_order() { Ok(()) } else { self.take_signal() }
    }

    #[cold]
    fn take_signal(&mut self) -> Result<()> {
        let pending = match self.alarm.has_order().then(|| self.alarm.take_order()).flatten() {
            Some(Order::Exit(status)) => {
                // With an exit requested, the exception goes to no handler and is not reported.
                self.request_exit(status);
                return Err(self.raise(Class::Internal, "the program is exiting"));
            }
            Some(Order::Interrupt) => libc::SIGINT,
            None if RECEIVER.load(SeqCst) == &raw mut self.raw => PENDING.swap(0, SeqCst),
            None => 0,
        };
        if pending == libc::SIGINT {
            self.alarm.interrupt_workers();
        }
        SIGNALS.iter().find(|known| known.0 == pending).map_or(Ok(()), |known| Err(self.raise(known.1, known.2)))
    }

    /// Forgets a Ctrl-C that was meant for a command.
    pub fn ignore_interrupt(&mut self) {
        if RECEIVER.load(SeqCst) == &raw mut self.raw {
            let _ = PENDING.compare_exchange(libc::SIGINT, 0, SeqCst, SeqCst);
        }
    }
}
