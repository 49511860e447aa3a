//! Output kept in memory.

use std::io;
use std::sync::{Arc, Mutex};

use crate::runtime::alarm::locked;

/// Keeps what is written to it, or to any of its clones. See [`Engine::with_output`](super::Engine::with_output).
#[derive(Clone, Debug, Default)]
pub struct Capture(Arc<Mutex<Vec<u8>>>);

impl Capture {
    /// What has been written since the last call. Bytes that are not UTF-8 become U+FFFD.
    pub fn take(&self) -> String {
        String::from_utf8_lossy(&std::mem::take(&mut *locked(&self.0))).into_owned()
    }
}

impl io::Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        locked(&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
