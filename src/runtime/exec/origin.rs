//! Where an exception was first thrown.
//!
//! The frames that the latest exception has passed are kept outside it. A handler that may keep it, or throw it again,
//! copies them to its last slot, as ints that hold a function and an instruction each.

use super::Place;
use crate::runtime::{Instance, Mutator, Value};

/// How many of the innermost frames an exception keeps. Without a limit, a `finally` at each level of a recursion would
/// take quadratic time.
const MAX_FRAMES: usize = 256;

impl<'gc> Mutator<'gc> {
    pub fn note_origin(&mut self, exception: Value<'gc>) {
        let Some(instance) = exception.as_instance() else { return };
        let known = instance.origin(self).and_then(Value::as_vector).map_or(0, |frames| frames.len());
        let frames = &self.control.trace[..self.control.trace.len().min(MAX_FRAMES)];
        if self.exception().as_instance() != Some(instance) || frames.len() <= known {
            return;
        }
        let packed: Vec<_> =
            frames.iter().map(|place| Value::int(i64::from(place.function) << 32 | i64::from(place.pc))).collect();
        // Without memory for it, the exception only forgets.
        if let Ok(origin) = self.vector_of(&packed) {
            instance.set_origin(self, origin.into());
        }
    }

    /// The frames that an exception has passed from where it was first thrown, as far as it remembers.
    pub fn origin(&self, exception: Instance<'gc>) -> impl Iterator<Item = Place> {
        let packed = exception
            .origin(self)
            .and_then(Value::as_vector)
            .into_iter()
            .flat_map(|frames| (0..frames.len()).filter_map(move |index| frames.get(index)));
        let places =
            packed.filter_map(Value::as_int).map(|bits| Place { function: (bits >> 32) as u32, pc: bits as u32 });
        // A bytecode file could store anything there.
        let functions = &self.image.program.functions;
        places.filter(|place| {
            functions.get(place.function as usize).is_some_and(|it| (place.pc as usize) < it.code.len())
        })
    }

    /// Starts the trace of an exception that is about to be thrown.
    #[inline]
    pub(super) fn restore_trace(&mut self, exception: Value<'gc>) {
        let mut trace = std::mem::take(&mut self.control.trace);
        trace.clear();
        if let Some(instance) = exception.as_instance() {
            trace.extend(self.origin(instance));
        }
        self.control.trace = trace;
    }
}
