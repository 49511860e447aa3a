//! The part of an Earley set that does not depend on origins: its items, indexed by the symbol they wait for.
//! A long input uses few different cores, so each one's predictions are made once.

use foldhash::{HashMap, HashSet};

use super::entry::Prefix;
use super::grammar::{Grammar, ItemId, Symbol};

pub type CoreId = u32;

/// Cores are kept from parse to parse until they hold this many items.
const KEPT_WAITERS: usize = 1 << 22;

/// An item whose dot is before some symbol.
#[derive(Clone, Copy)]
pub struct Waiter {
    pub item: ItemId,
    /// [`Prefix::Kernel`] unless the item is a prediction.
    pub prefix: Prefix,
}

#[derive(Default)]
pub struct Cores {
    by_kernel: HashMap<Box<[ItemId]>, CoreId>,
    waiting_for: HashMap<(CoreId, Symbol), (u32, u32)>,
    waiters: Vec<Waiter>,
}

impl Cores {
    pub fn len(&self) -> usize {
        self.by_kernel.len()
    }

    pub fn item_count(&self) -> usize {
        self.waiters.len()
    }

    pub fn forget_if_large(&mut self) {
        if self.waiters.len() > KEPT_WAITERS {
            *self = Self::default();
        }
    }

    pub fn waiting_for(&self, core: CoreId, symbol: Symbol) -> &[Waiter] {
        &self.waiters[self.waiter_range(core, symbol)]
    }

    /// The same as indexes for [`Self::waiter`].
    pub fn waiter_range(&self, core: CoreId, symbol: Symbol) -> std::ops::Range<usize> {
        self.waiting_for.get(&(core, symbol)).map_or(0..0, |&(start, end)| start as usize..end as usize)
    }

    pub fn waiter(&self, index: usize) -> Waiter {
        self.waiters[index]
    }

    /// The core with these unfinished items, and all that they predict.
    pub fn with_kernel(&mut self, grammar: &Grammar, kernel: &[ItemId]) -> CoreId {
        if let Some(&core) = self.by_kernel.get(kernel) {
            return core;
        }
        let core = self.by_kernel.len() as CoreId;
        self.by_kernel.insert(kernel.into(), core);
        let mut waiters = closure(grammar, kernel);
        let next = |waiter: &Waiter| grammar.item(waiter.item).next.unwrap_or_default();
        waiters.sort_by_key(next);
        for group in waiters.chunk_by(|a, b| next(a) == next(b)) {
            let start = self.waiters.len() as u32;
            self.waiters.extend_from_slice(group);
            self.waiting_for.insert((core, next(&group[0])), (start, self.waiters.len() as u32));
        }
        core
    }
}

/// The kernel's items followed by their predictions, without the completed ones.
pub fn closure(grammar: &Grammar, kernel: &[ItemId]) -> Vec<Waiter> {
    let mut waiters: Vec<_> =
        (0..).zip(kernel).map(|(index, &item)| Waiter { item, prefix: Prefix::Kernel(index) }).collect();
    let mut predicted = HashSet::default();
    let predict = |waiters: &mut Vec<Waiter>, item: ItemId| {
        if grammar.item(item).next.is_some() {
            waiters.push(Waiter { item, prefix: grammar.empty.before_dot(item) });
        }
    };
    let mut index = 0;
    while let Some(&Waiter { item, .. }) = waiters.get(index) {
        let next = grammar.item(item).next.unwrap_or_default();
        if predicted.insert(next) {
            for &rule in grammar.rules_of[next as usize].iter().rev() {
                predict(&mut waiters, grammar.rules[rule as usize].items.start);
            }
        }
        if index >= kernel.len() && grammar.is_nullable(next) {
            predict(&mut waiters, item + 1);
        }
        index += 1;
    }
    waiters
}
