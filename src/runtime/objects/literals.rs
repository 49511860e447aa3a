//! The short vectors and records that native code builds in place, for when it has left that to the runtime.
//! They go in the nursery whatever the memory limit says, as they would have there.

use super::storage::elements_at;
use super::{Elements, Table, Vector};
use crate::runtime::Vm;
use crate::runtime::layout::*;

impl Vm {
    pub(in crate::runtime) fn short_vector(&mut self, items: &[Value]) -> Vector {
        let kind = Elements::Values(items).tightest_kind();
        let bytes = (items.len() * kind.size()).next_multiple_of(16);
        let vector = Vector(self.allocate(KIND_VECTOR, kind as u32, size_of::<RawVector>() + bytes));
        // SAFETY: it was just made, with that much room after it.
        unsafe {
            let (raw, data) = (&mut *vector.raw(), vector.raw().add(1).cast::<u8>());
            (raw.length, raw.capacity) = (items.len() as u32, (bytes / kind.size()) as u32);
            (raw.data, raw.store) = (data.cast(), std::ptr::null_mut());
            let mut elements = elements_at(data, kind, items.len());
            items.iter().enumerate().for_each(|(index, &item)| elements.put(index, item));
        }
        vector
    }

    /// `fields` has each key and then its value. The keys are different string literals, and need no index.
    pub(in crate::runtime) fn record(&mut self, fields: &[Value]) -> Table {
        let (table, entries) = (self.new_table(), self.allocate_bytes(size_of_val(fields)).cast::<Value>());
        // SAFETY: both were just made. `table.rs` checks the layout.
        unsafe {
            entries.copy_from_nonoverlapping(fields.as_ptr(), fields.len());
            let (raw, count) = (&mut *table.0.address().cast::<RawTable>(), fields.len() as u32 / 2);
            (raw.entries, raw.length, raw.capacity, raw.live) = (entries, count, count, count);
        }
        table
    }
}
