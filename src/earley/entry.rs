//! The record of how an item was derived, from which trees are read.

use super::grammar::{Grammar, ItemId, Symbol};

pub type EntryId = u32;

/// What derives the symbols of a rule before the last one that the dot has passed.
#[derive(Clone, Copy, Debug)]
pub enum Prefix {
    /// There are none.
    None,
    Entry(EntryId),
    /// This kernel item of the set where the last symbol starts. A shared set has no one entry for it.
    Kernel(u32),
}

/// What derives the last symbol that the dot has passed.
#[derive(Clone, Copy, Debug)]
pub enum Cause {
    /// The rule is empty.
    Nothing,
    Token,
    Nonterminal(EntryId),
    /// The entry stands for a whole chain of completions; this indexes the automaton's chains.
    Chain(u32),
}

/// One derivation of an item from some origin. The completed items of a nonterminal count as one item.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub item: ItemId,
    /// Both hold their variant in the two low bits: entries are most of a parse's memory.
    prefix: u32,
    cause: u32,
    /// Another derivation of the same, [`NO_RIVAL`] or [`UNRECORDED_RIVAL`].
    pub rival: EntryId,
}

pub const NO_RIVAL: EntryId = EntryId::MAX;
pub const UNRECORDED_RIVAL: EntryId = EntryId::MAX - 1;

impl Entry {
    pub fn new(item: ItemId, prefix: Prefix, cause: Cause) -> Self {
        let prefix = match prefix {
            Prefix::None => 0,
            Prefix::Entry(id) => id << 2 | 1,
            Prefix::Kernel(index) => index << 2 | 2,
        };
        let cause = match cause {
            Cause::Nothing => 0,
            Cause::Token => 1,
            Cause::Nonterminal(id) => id << 2 | 2,
            Cause::Chain(index) => index << 2 | 3,
        };
        Self { item, prefix, cause, rival: NO_RIVAL }
    }

    pub fn prefix(&self) -> Prefix {
        match self.prefix & 3 {
            0 => Prefix::None,
            1 => Prefix::Entry(self.prefix >> 2),
            _ => Prefix::Kernel(self.prefix >> 2),
        }
    }

    pub fn cause(&self) -> Cause {
        match self.cause & 3 {
            0 => Cause::Nothing,
            1 => Cause::Token,
            2 => Cause::Nonterminal(self.cause >> 2),
            _ => Cause::Chain(self.cause >> 2),
        }
    }

    pub fn has_rival(&self) -> bool {
        self.rival != NO_RIVAL
    }
}

/// Records `entry` as another derivation of `first`. Rivals are linked from the latest to the earliest.
pub fn add_rival(entries: &mut Vec<Entry>, first: EntryId, entry: Entry) {
    let id = entries.len() as EntryId;
    let rival = std::mem::replace(&mut entries[first as usize].rival, id);
    entries.push(Entry { rival, ..entry });
}

/// The derivations of the empty string. They are the same at every position, and open each parse's entries.
#[derive(Default)]
pub struct EmptyDerivations {
    pub entries: Vec<Entry>,
    /// Whether each entry, or any below it, has a rival.
    pub ambiguous: Vec<bool>,
    of_symbol: Vec<Option<EntryId>>,
    of_item: Vec<Prefix>,
}

impl EmptyDerivations {
    pub fn of(grammar: &Grammar) -> Self {
        let mut entries = Vec::new();
        let mut of_symbol = vec![None; grammar.symbol_names.len()];
        let mut of_item = vec![Prefix::None; grammar.items.len()];
        let mut blocked_on = vec![Vec::new(); of_symbol.len()];
        let mut work: std::collections::VecDeque<_> = grammar.rules.iter().map(|rule| rule.items.start).collect();
        while let Some(id) = work.pop_front() {
            let item = grammar.item(id);
            let entry = if id == grammar.rules[item.rule as usize].items.start {
                Entry::new(id, Prefix::None, Cause::Nothing)
            } else {
                let passed = grammar.item(id - 1).next.and_then(|symbol| of_symbol[symbol as usize]);
                Entry::new(id, of_item[id as usize - 1], passed.map_or(Cause::Nothing, Cause::Nonterminal))
            };
            match (item.next, of_symbol[item.lhs as usize]) {
                (None, Some(first)) => add_rival(&mut entries, first, entry),
                (None, None) => {
                    of_symbol[item.lhs as usize] = Some(entries.len() as EntryId);
                    entries.push(entry);
                    work.extend(blocked_on[item.lhs as usize].drain(..));
                }
                (Some(next), _) => {
                    if !matches!(entry.cause(), Cause::Nothing) {
                        of_item[id as usize] = Prefix::Entry(entries.len() as EntryId);
                        entries.push(entry);
                    }
                    match of_symbol[next as usize] {
                        Some(_) => work.push_back(id + 1),
                        None => blocked_on[next as usize].push(id + 1),
                    }
                }
            }
        }
        let mut ambiguous: Vec<bool> = Vec::with_capacity(entries.len());
        for entry in &entries {
            let in_prefix = matches!(entry.prefix(), Prefix::Entry(id) if ambiguous[id as usize]);
            let in_cause = matches!(entry.cause(), Cause::Nonterminal(id) if ambiguous[id as usize]);
            ambiguous.push(entry.has_rival() || in_prefix || in_cause);
        }
        Self { entries, ambiguous, of_symbol, of_item }
    }

    pub fn of_symbol(&self, symbol: Symbol) -> Option<EntryId> {
        self.of_symbol[symbol as usize]
    }

    /// For an item with only nullable symbols before its dot, how they derive the empty string.
    pub fn before_dot(&self, item: ItemId) -> Prefix {
        self.of_item[item as usize]
    }
}
