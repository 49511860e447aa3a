//! Under `--gc-stress`, checks after a collection what the collector and the write barrier promise.

use super::{Heap, Object};
use crate::runtime::layout::*;
use crate::runtime::unbranded::{Instance, Value};

/// How many values may be looked at for each collection, on average. A large heap is checked less often.
const CREDIT: isize = 300;

#[derive(Default)]
pub(super) struct Verifier {
    /// Those of the last collection.
    pub roots: Vec<Value>,
    credit: isize,
}

impl Heap {
    /// Panics at an object that a missing barrier or root has let the collector lose, or is about to.
    pub(super) fn verify(&mut self, globals: Instance, slot_counts: &[u32]) {
        let mut pending = std::mem::take(&mut self.verifier.roots);
        self.verifier.credit = self.verifier.credit.min(0) + CREDIT;
        if self.verifier.credit < 0 {
            return;
        }
        let (nursery, mut seen) = (self.nursery.addresses(), foldhash::HashSet::default());
        pending.push(globals.into());
        while let Some(value) = pending.pop() {
            self.verifier.credit -= 1;
            let Some(object) = value.object().filter(|_| seen.insert(value.bits)) else { continue };
            assert!(!nursery.contains(&(value.bits as usize)), "a reference into the nursery has missed the barrier");
            assert!(object.has(FLAG_OLD) && fits(value, object), "a reference leads to no object of its kind");
            assert!(self.marking || self.old.is_black(object), "a live object has not been marked");
            assert!(object.has(FLAG_WATCHED | FLAG_PERMANENT), "an old object is neither watched nor remembered");
            if object.kind() == KIND_INSTANCE {
                pending.extend(Instance::of(object).context().map(Value::from));
            }
            object.for_each_value(slot_counts, |value| pending.push(*value));
        }
    }
}

fn fits(value: Value, object: Object) -> bool {
    match value.kind() {
        TAG_LONG => object.kind() == KIND_LONG,
        TAG_VEC | TAG_SLICE => object.kind() == KIND_VECTOR,
        TAG_TAB => object.kind() == KIND_TABLE,
        TAG_OBJ => object.kind() == KIND_INSTANCE && value.tag == Value::from(Instance::of(object)).tag,
        TAG_FUN => object.kind() == KIND_INSTANCE,
        TAG_THREAD => object.kind() == KIND_THREAD,
        _ => object.kind() == KIND_OPAQUE,
    }
}
