//! The loops of a function, and whether its control flow has the shape that the builder follows.

use std::ops::RangeInclusive;

use crate::bytecode::{Function, Opcode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loop {
    /// Its `loop` instruction.
    pub head: u32,
    pub last: u32,
}

impl Loop {
    pub fn span(self) -> RangeInclusive<u32> {
        self.head..=self.last
    }
}

pub struct Outline {
    /// By head, so each is before those inside it.
    pub loops: Vec<Loop>,
    /// Whether the loops are entered only at their heads, and the handlers lie after what they guard.
    pub is_structured: bool,
}

impl Outline {
    pub fn of(function: &Function) -> Self {
        let mut loops: Vec<Loop> = Vec::new();
        let mut jumps = Vec::new();
        for (pc, instruction) in (0..).zip(&function.code) {
            if instruction.opcode == Opcode::Loop {
                loops.push(Loop { head: pc, last: pc });
            }
            match instruction.target() {
                Some(target) if target > pc => jumps.push((pc, target)),
                Some(target) => {
                    if let Ok(index) = loops.binary_search_by_key(&target, |found| found.head) {
                        loops[index].last = pc;
                    }
                }
                None => {}
            }
        }
        // A loop takes in any that starts inside it. `open` holds the later ones that are inside no other.
        let mut open: Vec<Loop> = Vec::new();
        for outer in loops.iter_mut().rev() {
            while let Some(inner) = open.pop_if(|inner| inner.head <= outer.last) {
                outer.last = outer.last.max(inner.last);
            }
            open.push(*outer);
        }
        let mut outline = Self { loops, is_structured: true };
        jumps.extend(function.handlers.iter().map(|handler| (handler.start, handler.target)));
        let enters_a_loop = |&(from, to): &(u32, u32)| {
            let later = &outline.loops[outline.loops.partition_point(|found| found.head <= from)..];
            later.iter().take_while(|found| found.head < to).any(|found| to <= found.last)
        };
        outline.is_structured =
            !jumps.iter().any(enters_a_loop) && function.handlers.iter().all(|handler| handler.end <= handler.target);
        outline
    }

    pub fn loop_at(&self, head: u32) -> Option<Loop> {
        self.loops.binary_search_by_key(&head, |found| found.head).ok().map(|index| self.loops[index])
    }

    /// The loops around `pc`, outermost first.
    pub fn around(&self, pc: u32) -> impl DoubleEndedIterator<Item = Loop> + '_ {
        self.loops.iter().copied().filter(move |found| found.span().contains(&pc))
    }
}
