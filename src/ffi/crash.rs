//! When C code crashes: writes out the program's output, and names the Dino line, before the process dies.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::io::Write;
use std::sync::OnceLock;

use crate::bytecode::{Opcode, Position};
use crate::runtime::foreign::Vm;

const SIGNALS: [(c_int, &str); 5] = [
    (libc::SIGSEGV, "a bad memory access"),
    (libc::SIGBUS, "a bad memory access"),
    (libc::SIGFPE, "an arithmetic error"),
    (libc::SIGILL, "an illegal instruction"),
    (libc::SIGABRT, "abort"),
];
/// The report uses what the crash may have damaged, so it gets only so many seconds.
const PATIENCE: u32 = 2;
const STACK_BYTES: usize = 64 << 10;

/// The handlers that were there before, which get every signal afterwards.
static EARLIER: OnceLock<[libc::sigaction; SIGNALS.len()]> = OnceLock::new();

thread_local! {
    static VM: Cell<*mut Vm> = const { Cell::new(std::ptr::null_mut()) };
}

/// Reports crashes of the C code that `vm` calls, until [`forget`].
pub fn watch(vm: &mut Vm) {
    // SAFETY: the stack is never freed, all-zero is a valid `sigaction`, and the handler has the type of `SA_SIGINFO`.
    unsafe {
        if VM.replace(vm).is_null() {
            // C code that has used up the stack leaves none for the handler.
            let stack = Vec::<u8>::with_capacity(STACK_BYTES).leak().as_mut_ptr().cast();
            libc::sigaltstack(&libc::stack_t { ss_sp: stack, ss_flags: 0, ss_size: STACK_BYTES }, std::ptr::null_mut());
        }
        EARLIER.get_or_init(|| {
            SIGNALS.map(|(signal, _)| {
                let (mut action, mut earlier): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
                (action.sa_sigaction, action.sa_flags) =
                    (on_signal as *const () as usize, libc::SA_SIGINFO | libc::SA_ONSTACK);
                libc::sigaction(signal, &action, &mut earlier);
                earlier
            })
        });
    }
}

pub fn forget() {
    VM.set(std::ptr::null_mut());
}

/// Where the running extern is called. Native code does not tell, so then these are all its calls that have run.
fn call_sites(vm: &Vm, external: u32) -> impl Iterator<Item = Position> {
    let (known, functions) = (vm.interpreted_c_call(), &vm.image.program.functions);
    let calls = functions.iter().flat_map(|function| &function.code).filter(move |instruction| {
        known.is_none() && instruction.opcode == Opcode::CallExtern && instruction.operands[1] == external
    });
    known.into_iter().chain(calls.map(|instruction| instruction.position))
}

fn report(vm: &Vm, cause: &str, mut out: &mut [u8]) -> std::io::Result<usize> {
    let (room, program, index) = (out.len(), &vm.image.program, vm.running_extern().unwrap_or_default());
    let external = &program.externs[index as usize];
    let mut sites = call_sites(vm, index);
    let name = &external.name;
    let mut tell = |at: Position, text: std::fmt::Arguments| {
        writeln!(out, "{}:{}:{}: {text}", program.files[usize::from(at.file)].name, at.line, at.column)
    };
    let first = sites.next().unwrap_or(external.position);
    tell(first, format_args!("the C function `{name}` crashed with {cause}"))?;
    for other in sites.filter(|&other| other != first).take(8) {
        tell(other, format_args!("note: or it was this call, since native code made it"))?;
    }
    Ok(room - out.len())
}

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let Some((index, earlier)) = SIGNALS.iter().position(|known| known.0 == signal).zip(EARLIER.get()) else { return };
    // SAFETY: the kernel passes a valid `info`, the `Vm` is waiting for the C function, and an earlier handler has the
    // type that its flags say. `fflush` is not safe here, but the process is lost anyway.
    unsafe {
        let is_fault = (*info).si_code > 0 || (*info).si_pid() == libc::getpid();
        let crashed = VM.get().as_ref().filter(|vm| is_fault && vm.running_extern().is_some());
        let has_crashed = crashed.is_some();
        if let Some(vm) = crashed {
            libc::alarm(PATIENCE);
            libc::fflush(std::ptr::null_mut());
            let mut text = [0; 4096];
            let length = report(vm, SIGNALS[index].1, &mut text).unwrap_or(text.len());
            libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), length);
            // This is last because it allocates, and C's heap may be what was damaged.
            crate::stdlib::flush_all(&mut *VM.get());
        }
        match earlier[index].sa_sigaction {
            libc::SIG_IGN if !is_fault => {}
            handler if !has_crashed && handler > libc::SIG_IGN && earlier[index].sa_flags & libc::SA_SIGINFO != 0 => {
                std::mem::transmute::<usize, extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void)>(handler)(
                    signal, info, context,
                );
            }
            _ => {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
        }
    }
}
