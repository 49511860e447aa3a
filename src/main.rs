//! The `dino` command.
//!
//! It has C's `main`, because Rust's reads `/proc/self/maps` to guard a stack that dino leaves at once, and that is an
//! eighth of the start-up.

#![no_main]

// With the unwinder linked in, there is one library fewer to load at start-up.
#[cfg(target_env = "gnu")]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

/// What Rust's `main` would also do: no file may take the number of a closed standard stream, and a write to a closed
/// pipe must fail rather than kill.
fn prepare_streams() {
    for descriptor in 0..3 {
        // SAFETY: no other thread exists yet, so the new descriptor is the lowest free one.
        unsafe {
            if libc::fcntl(descriptor, libc::F_GETFD) == -1 {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
            }
        }
    }
    // SAFETY: this sets no handler.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
}

#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    prepare_streams();
    dino::internals::take_over_c_heap();
    dino::enable_background_compilation();
    std::process::exit(dino::internals::main());
}
