//! One unit on its way: its C is written on a thread of its own, and then goes to the compiler.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::bytecode::FunctionId;
use crate::jit::compile::{self, Generated, Request};
use crate::jit::manifest::Manifest;
use crate::jit::snapshot::Root;
use crate::native::{self, Failure, Job, Library, Toolchain};

/// The passes recurse as deep as a graph's chains of objects are long.
const STACK_BYTES: usize = 32 << 20;

/// Called from any thread when there is a step to take.
type Wake = Arc<dyn Fn() + Send + Sync>;

pub struct Finished {
    pub library: Library,
    pub roots: Vec<(Root, Manifest)>,
    pub called: BTreeSet<FunctionId>,
}

/// Dropping it stops the compiler.
pub struct Compilation {
    pub roots: Vec<Root>,
    pub started: Instant,
    is_awaited: bool,
    wake: Wake,
    source: Receiver<Generated>,
    compiling: Option<(Job, Generated)>,
}

impl Compilation {
    pub fn start(request: Arc<Request>, is_awaited: bool, wake: Wake) -> Self {
        let (roots, (sender, source)) = (request.orders.iter().map(|it| it.0.root).collect(), mpsc::channel());
        let generate = move || _ = sender.send(compile::generate(&request));
        if is_awaited {
            generate();
        } else {
            let (wake, thread) =
                (wake.clone(), std::thread::Builder::new().name("dino-jit".into()).stack_size(STACK_BYTES));
            // Without the thread nothing is sent, which counts as a failure.
            let _ = native::without_signals(|| {
                thread.spawn(move || {
                    generate();
                    wake();
                })
            });
        }
        Self { roots, started: Instant::now(), is_awaited, wake, source, compiling: None }
    }

    /// The outcome, once there is one. It is not advanced after that.
    pub fn advance(&mut self, toolchain: &Toolchain, patience: Duration) -> Option<Result<Finished, Failure>> {
        if self.compiling.is_none() {
            let mut generated = match self.source.recv_timeout(patience) {
                Ok(generated) => generated,
                Err(RecvTimeoutError::Timeout) => return None,
                Err(RecvTimeoutError::Disconnected) => return Some(Err(Failure::Cancelled)),
            };
            if !generated.ir.is_empty() {
                let _ = std::io::Write::write_all(&mut std::io::stderr(), generated.ir.as_bytes());
            }
            let (wake, unit) = (self.wake.clone(), std::mem::take(&mut generated.unit));
            let job = toolchain.start(native::Unit { has_low_priority: !self.is_awaited, ..unit }, move || wake());
            self.compiling = Some((job, generated));
        }
        let (job, Generated { roots, called, .. }) = self.compiling.take_if(|it| it.0.wait_for(patience))?;
        Some(job.finish().map(|library| Finished { library, roots, called }))
    }
}
