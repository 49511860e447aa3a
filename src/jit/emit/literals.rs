//! Short vector literals, built in place where the types of their items tell how they are packed.

use super::Emitter;
use super::state::View;
use super::values::{Val, element_text, kind};
use crate::bytecode::{Element, Instruction};
use crate::runtime::layout::*;

const MOST_ITEMS: usize = 8;

impl Emitter<'_> {
    fn packing_of(&self, items: &[Val]) -> Option<Element> {
        let known: Vec<u64> = items.iter().filter_map(|&item| self.tag(item)).map(kind).collect();
        match known[..] {
            _ if items.is_empty() => Some(Element::Value),
            [first, ..] if known.iter().any(|&tag| tag != first) => Some(Element::Value),
            [TAG_INT, ..] if known.len() == items.len() => Some(Element::Int),
            [TAG_FLOAT, ..] if known.len() == items.len() => Some(Element::Float),
            [] | [TAG_INT | TAG_FLOAT | TAG_CHAR, ..] => None,
            _ => Some(Element::Value),
        }
    }

    /// Tells whether the next instruction can be reached.
    pub(super) fn new_vector(&mut self, instruction: &Instruction) -> bool {
        let [register, first, count, _] = instruction.operands;
        let items = self.registers(first, count);
        let Some(vector) = (self.record().runs > 0).then(|| self.build_vector(&items)).flatten() else {
            return self.by_cases(instruction);
        };
        self.set_register(register, vector);
        true
    }

    /// The vector `args` of a call, which is too short to be refused.
    pub(super) fn pack_arguments(&mut self, items: &[Val]) -> Val {
        self.build_vector(items).unwrap_or_else(|| {
            let call = format!("as_vector(rt_slow_new_vector(vm, {}).bits)", self.array(items));
            self.define(Some(TAG_VEC), &call)
        })
    }

    fn build_vector(&mut self, items: &[Val]) -> Option<Val> {
        let (element, count) = (self.packing_of(items).filter(|_| items.len() <= MOST_ITEMS)?, items.len());
        let bytes = (items.len() * element.size()).next_multiple_of(16);
        let (name, capacity) = (element_text(element).0, bytes / element.size());
        let vector = self.define(Some(TAG_VEC), &format!("new_vector(vm, {name}, {count}, {capacity}, {bytes})"));
        self.viewed.insert(vector);
        self.state.views.insert(vector, View { element, writable: true });
        emit!(self, "{vector}_data = {vector} + 1, {vector}_length = {count};");
        for (index, &item) in items.iter().enumerate() {
            let place = format!("{}[{index}]", self.data_c(vector, element));
            match self.tag(item).filter(|_| element != Element::Value) {
                Some(tag) => emit!(self, "{place} = {};", self.peek(item, tag)),
                None => emit!(self, "store_value(&{place}, {});", self.boxed(item)),
            }
        }
        Some(vector)
    }
}
