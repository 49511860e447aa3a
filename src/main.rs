//! The `dino` command.
//!
//! It has C's `main`, because Rust's reads `/proc/self/maps` to guard a stack that dino leaves at once, and that is an
//! eighth of the start-up.

#![no_main]

/// Blocks below this size come from the C heap, whose freed memory is reused without new page faults.
#[cfg(target_env = "gnu")]
const MMAP_THRESHOLD: i32 = 32 << 20;
#[cfg(target_env = "gnu")]
const TRIM_THRESHOLD: i32 = 256 << 20;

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
    #[cfg(target_env = "gnu")]
    // SAFETY: no other thread exists yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, MMAP_THRESHOLD);
        libc::mallopt(libc::M_TRIM_THRESHOLD, TRIM_THRESHOLD);
    }
    dino::enable_background_compilation();
    std::process::exit(dino::internals::main());
}
