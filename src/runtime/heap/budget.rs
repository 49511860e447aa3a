//! How much memory a program may hold.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::system::memory;

/// Half of what the process can have is the heap's. The rest is for what a collection copies, for stacks, and for the
/// buffers of builtins.
pub(in crate::runtime) struct Budget {
    pub total: usize,
    /// What the heaps of all the workers hold, and this one's part of that.
    pub(super) held: Option<Arc<AtomicUsize>>,
    own: usize,
}

impl Budget {
    pub fn new(chosen: Option<usize>, held: Option<Arc<AtomicUsize>>) -> Self {
        Self { total: chosen.unwrap_or_else(|| available_memory() / 2), held, own: 0 }
    }

    /// Tells the other heaps what this one holds.
    pub fn publish(&mut self, bytes: usize) {
        let change = bytes.wrapping_sub(std::mem::replace(&mut self.own, bytes));
        self.held.as_ref().map(|held| held.fetch_add(change, Relaxed));
    }

    /// What a heap may hold whose pages have so many `stranded` bytes between their objects.
    pub fn limit(&self, stranded: usize) -> usize {
        let lost = stranded.saturating_sub((self.total / 4).max(32 << 20));
        let others = self.held.as_ref().map_or(0, |held| held.load(Relaxed).saturating_sub(self.own));
        self.total.saturating_sub(lost + others).max(self.total / 16)
    }
}

impl Drop for Budget {
    fn drop(&mut self) {
        self.publish(0);
    }
}

fn available_memory() -> usize {
    // A container that passes its limit is killed without warning.
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let container = control_group_limit(Path::new("/sys/fs/cgroup"), &groups);
    // The C stack takes a quarter of a limited address space, and the code and the nursery take some more.
    let addresses = (memory::address_limit() / 4 * 3).saturating_sub(64 << 20).max(16 << 20);
    memory::physical().min(container.unwrap_or(usize::MAX)).min(addresses)
}

/// The least limit of the process's `groups` and of those around them.
fn control_group_limit(mount: &Path, groups: &str) -> Option<usize> {
    let least = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => (mount.to_owned(), "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => (mount.join("memory"), "memory.limit_in_bytes"),
            _ => return None,
        };
        let limit = |group: &Path| fs::read_to_string(root.join(group).join(file)).ok()?.trim().parse().ok();
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(limit).min()
    };
    groups.lines().filter_map(least).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_group_around_the_process_counts() {
        let mount = tempfile::tempdir().unwrap();
        let files = [
            ("a/b/c/memory.max", "max\n"),
            ("a/b/memory.max", "700\n"),
            ("a/memory.max", "900\n"),
            ("other/memory.max", "1\n"),
            ("memory/old/memory.limit_in_bytes", "500\n"),
        ];
        for (path, text) in files.map(|(name, text)| (mount.path().join(name), text)) {
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, text)).unwrap();
        }
        assert_eq!(control_group_limit(mount.path(), "0::/a/b/c\n"), Some(700));
        assert_eq!(control_group_limit(mount.path(), "5:cpu:/other\n4:memory:/old/job\n"), Some(500));
        assert_eq!(control_group_limit(mount.path(), "0::/\n"), None);
    }
}
