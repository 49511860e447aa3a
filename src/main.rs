//! The `dino` command.

/// Blocks below this size come from the C heap, whose freed memory is reused without new page faults.
#[cfg(target_env = "gnu")]
const MMAP_THRESHOLD: i32 = 32 << 20;
#[cfg(target_env = "gnu")]
const TRIM_THRESHOLD: i32 = 256 << 20;

// With the unwinder linked in, there is one library fewer to load at start-up.
#[cfg(target_env = "gnu")]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

fn main() {
    #[cfg(target_env = "gnu")]
    // SAFETY: no other thread exists yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, MMAP_THRESHOLD);
        libc::mallopt(libc::M_TRIM_THRESHOLD, TRIM_THRESHOLD);
    }
    std::process::exit(dino::cli::main());
}
