//! Which tokens can come next when the parser is at an item.

use fixedbitset::FixedBitSet;

use super::grammar::{END, ERROR, Grammar, ItemId, Symbol};

#[derive(Default)]
pub struct Lookahead {
    of_item: Vec<FixedBitSet>,
}

/// Sets of terminals, each of which flows into some others.
struct Flow {
    sets: Vec<FixedBitSet>,
    into: Vec<Vec<usize>>,
}

impl Flow {
    fn new(count: usize, terminals: usize) -> Self {
        Self { sets: vec![FixedBitSet::with_capacity(terminals); count], into: vec![Vec::new(); count] }
    }

    fn settle(mut self) -> Vec<FixedBitSet> {
        let mut work: std::collections::VecDeque<_> = (0..self.sets.len()).collect();
        let mut queued = vec![true; self.sets.len()];
        while let Some(source) = work.pop_front() {
            queued[source] = false;
            let set = self.sets[source].clone();
            for &target in &self.into[source] {
                if !set.is_subset(&self.sets[target]) {
                    self.sets[target].union_with(&set);
                    if !std::mem::replace(&mut queued[target], true) {
                        work.push_back(target);
                    }
                }
            }
        }
        self.sets
    }
}

impl Lookahead {
    pub fn of(grammar: &Grammar) -> Self {
        // One set for each item, then one for each symbol.
        let of_symbol = |symbol: Symbol| grammar.items.len() + symbol as usize;
        let new_flow = || Flow::new(grammar.items.len() + grammar.symbol_names.len(), grammar.codes.len());

        // What the rest of each item, and each symbol, can start with.
        let mut first = new_flow();
        for terminal in 0..grammar.codes.len() {
            first.sets[of_symbol(terminal as Symbol)].insert(terminal);
        }
        for rule in &grammar.rules {
            first.into[rule.items.start as usize].push(of_symbol(rule.lhs));
            for (item, next) in (rule.items.start as usize..).zip(grammar.right_side(rule)) {
                first.into[of_symbol(next)].push(item);
                if grammar.is_nullable(next) {
                    first.into[item + 1].push(item);
                }
            }
        }

        // Add what can follow each nonterminal, for the items whose rest can be empty.
        let mut next_token = new_flow();
        next_token.sets[..grammar.items.len()].swap_with_slice(&mut first.settle()[..grammar.items.len()]);
        for rule in &grammar.rules {
            next_token.into[of_symbol(rule.lhs)].push(rule.items.end as usize);
            for (item, next) in (rule.items.start as usize..).zip(grammar.right_side(rule)) {
                next_token.into[item + 1].push(of_symbol(next));
                if grammar.is_nullable(next) {
                    next_token.into[item + 1].push(item);
                }
            }
        }
        let mut of_item = next_token.settle();
        of_item.truncate(grammar.items.len());
        of_item[grammar.rules[0].items.end as usize].insert(END as usize);
        // Recovery may put `error` before any token, so an item that `error` can follow is never dropped.
        for set in of_item.iter_mut().filter(|set| set.contains(ERROR as usize)) {
            set.insert_range(..);
        }
        Self { of_item }
    }

    pub fn allows(&self, item: ItemId, token: Symbol) -> bool {
        self.of_item[item as usize].contains(token as usize)
    }
}
