//! Earley sets as the states of an automaton that is built on demand.
//!
//! An item's origin is not a position but the state that the parser was in there, and a state holds only
//! unfinished items. So equal contexts anywhere in the input are one state, the move from a state on a token
//! is a pure function, and a repeated move costs one table lookup. A move is a [`Step`]: the state reached,
//! and how each item on the way was derived.

use foldhash::HashMap;

use super::cores::{Cores, Waiter};
use super::entry::{Cause, Entry, EntryId, Prefix, UNRECORDED_RIVAL, add_rival};
use super::grammar::{Grammar, ItemId, START_ITEM, Symbol};
use super::states::{KernelItem, StateId, States, StepId};
use super::{MAX_ENTRIES, ParseError};

/// The step into the initial state.
pub const FIRST_STEP: StepId = 0;
/// Stands for an unknown lookahead token.
pub const ANY: Symbol = Symbol::MAX;
/// After this many completions, a step takes right recursion in [`Chain`]s. Short ones cost more than they save.
const COMPLETIONS_BEFORE_CHAINS: usize = 48;

#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// Equal states are one, and only the first derivation of an item is recorded.
    On,
    /// Every step makes a new state with the step's number, and every derivation is recorded.
    Off,
}

pub struct Step {
    pub state: StateId,
    pub first_entry: EntryId,
    /// Where the entries of the state's kernel items start in `kernel_entries`.
    kernel_entries: u32,
}

/// A nonterminal that started in some state and ends here.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Span {
    pub symbol: Symbol,
    pub origin: StateId,
}

/// Completions that each lead to exactly one other, of which only the first and last are recorded (Leo's method).
pub struct Chain {
    pub bottom: Span,
    pub bottom_entry: EntryId,
    pub top: Span,
}

pub struct Automaton<'a> {
    pub grammar: &'a Grammar,
    pub cores: &'a mut Cores,
    use_lookahead: bool,
    sharing: Sharing,
    pub states: States,
    pub steps: Vec<Step>,
    pub entries: Vec<Entry>,
    kernel_entries: Vec<EntryId>,
    pub chains: Vec<Chain>,
    /// The completed item and the span that end the chain above a span.
    chain_tops: HashMap<Span, (ItemId, Span)>,
    draft: Draft,
}

/// The step under construction.
#[derive(Default)]
struct Draft {
    lookahead: Symbol,
    first_entry: EntryId,
    kernel: Vec<KernelItem>,
    completed: Vec<(Span, EntryId)>,
    /// By item, then by nonterminal: its first origin and entry. Entries of earlier steps mean none.
    first_seen: Vec<Option<(StateId, EntryId)>>,
    /// The same for further origins, which only ambiguous or deeply nested input has.
    also_seen: HashMap<(u32, StateId), EntryId>,
    items: Vec<ItemId>,
}

impl<'a> Automaton<'a> {
    pub fn new(grammar: &'a Grammar, cores: &'a mut Cores, use_lookahead: bool, sharing: Sharing) -> Self {
        let first_seen = vec![None; grammar.items.len() + grammar.symbol_names.len()];
        let mut automaton = Self {
            grammar,
            cores,
            use_lookahead,
            sharing,
            states: States::default(),
            steps: Vec::new(),
            entries: grammar.empty.entries.clone(),
            kernel_entries: Vec::new(),
            chains: Vec::new(),
            chain_tops: HashMap::default(),
            draft: Draft { first_seen, ..Draft::default() },
        };
        let first_entry = automaton.entries.len() as EntryId;
        automaton.draft.begin(first_entry, ANY);
        automaton.add(Entry::new(START_ITEM, Prefix::None, Cause::Nothing), 0);
        let state = automaton.new_state();
        automaton.steps.push(Step { state, first_entry, kernel_entries: 0 });
        automaton
    }

    pub fn state_after(&self, step: StepId) -> StateId {
        self.steps[step as usize].state
    }

    /// How `step` derived the kernel item with this index.
    pub fn kernel_entry(&self, step: StepId, index: u32) -> EntryId {
        self.kernel_entries[(self.steps[step as usize].kernel_entries + index) as usize]
    }

    fn waiting_for(&self, state: StateId, symbol: Symbol) -> &[Waiter] {
        self.cores.waiting_for(self.states.core(state), symbol)
    }

    pub fn accepts(&self, state: StateId, token: Symbol) -> bool {
        !self.waiting_for(state, token).is_empty()
    }

    fn origin_of(&self, state: StateId, waiter: Waiter) -> StateId {
        match waiter.prefix {
            Prefix::Kernel(index) => self.states.kernel(state)[index as usize].origin,
            _ => state,
        }
    }

    /// The step from `state` over `token`, for an input that goes on with `lookahead`, or `None` if the token does not fit.
    #[inline]
    pub fn advance(&mut self, state: StateId, token: Symbol, lookahead: Symbol) -> Result<Option<StepId>, ParseError> {
        let lookahead = if self.use_lookahead { lookahead } else { ANY };
        match self.states.known_move(state, token, lookahead) {
            Some(step) => Ok(Some(step)),
            None => self.make_step(state, token, lookahead),
        }
    }

    fn make_step(&mut self, from: StateId, token: Symbol, lookahead: Symbol) -> Result<Option<StepId>, ParseError> {
        if !self.accepts(from, token) {
            return Ok(None);
        }
        if self.entries.len() + self.cores.item_count() > MAX_ENTRIES {
            return Err(ParseError::TooBig);
        }
        let (first_entry, kernel_entries) = (self.entries.len() as EntryId, self.kernel_entries.len() as u32);
        self.draft.begin(first_entry, lookahead);
        self.pass(from, token, Cause::Token);
        let mut done = 0;
        while let Some(&(span, entry)) = self.draft.completed.get(done) {
            done += 1;
            let takes_chains = done > COMPLETIONS_BEFORE_CHAINS && self.sharing == Sharing::On;
            match takes_chains.then(|| self.chain_top(span)).flatten() {
                Some((item, top)) => {
                    let cause = Cause::Chain(self.chains.len() as u32);
                    self.chains.push(Chain { bottom: span, bottom_entry: entry, top });
                    self.add(Entry::new(item, Prefix::None, cause), top.origin);
                }
                None => self.pass(span.origin, span.symbol, Cause::Nonterminal(entry)),
            }
        }
        let (state, step) = (self.state_of_draft(), self.steps.len() as StepId);
        self.steps.push(Step { state, first_entry, kernel_entries });
        if self.sharing == Sharing::On {
            self.states.add_move(from, token, lookahead, step);
        }
        Ok(Some(step))
    }

    /// Moves the dot over `symbol` in the items of `state` that wait for it.
    fn pass(&mut self, state: StateId, symbol: Symbol, cause: Cause) {
        for index in self.cores.waiter_range(self.states.core(state), symbol) {
            let waiter = self.cores.waiter(index);
            let prefix = match waiter.prefix {
                Prefix::Kernel(index) if self.sharing == Sharing::Off => Prefix::Entry(self.kernel_entry(state, index)),
                prefix => prefix,
            };
            self.add(Entry::new(waiter.item + 1, prefix, cause), self.origin_of(state, waiter));
        }
    }

    /// Adds a derivation to the draft, and those that follow from it over nullable symbols.
    #[inline(always)]
    fn add(&mut self, mut entry: Entry, origin: StateId) {
        let (grammar, draft) = (self.grammar, &mut self.draft);
        while draft.lookahead == ANY || grammar.lookahead.allows(entry.item, draft.lookahead) {
            let item = grammar.item(entry.item);
            let id = self.entries.len() as EntryId;
            let key = if item.next.is_some() { entry.item } else { grammar.items.len() as u32 + item.lhs };
            let first = draft.first_derivation(key, origin, id);
            if first != id {
                match self.sharing {
                    Sharing::On => self.entries[first as usize].rival = UNRECORDED_RIVAL,
                    Sharing::Off => add_rival(&mut self.entries, first, entry),
                }
                return;
            }
            self.entries.push(entry);
            let Some(next) = item.next else { return draft.completed.push((Span { symbol: item.lhs, origin }, id)) };
            draft.kernel.push(KernelItem { item: entry.item, origin });
            self.kernel_entries.push(id);
            let Some(empty) = grammar.empty.of_symbol(next) else { return };
            entry = Entry::new(entry.item + 1, Prefix::Entry(id), Cause::Nonterminal(empty));
        }
    }

    /// The one item that waits for `span` and the span that it completes in turn, if there is just that.
    pub fn chain_link(&self, span: Span) -> Option<(Waiter, Span)> {
        let &[waiter] = self.waiting_for(span.origin, span.symbol) else { return None };
        let advanced = self.grammar.item(waiter.item + 1);
        let above = Span { symbol: advanced.lhs, origin: self.origin_of(span.origin, waiter) };
        advanced.next.is_none().then_some((waiter, above))
    }

    fn chain_top(&mut self, bottom: Span) -> Option<(ItemId, Span)> {
        let (mut span, mut top, mut unknown) = (bottom, None, Vec::new());
        while let Some((waiter, above)) = self.chain_link(span) {
            if let Some(&known) = self.chain_tops.get(&span) {
                top = Some(known);
                break;
            }
            unknown.push(span);
            (span, top) = (above, Some((waiter.item + 1, above)));
        }
        let top = top?;
        self.chain_tops.extend(unknown.into_iter().map(|span| (span, top)));
        Some(top)
    }

    fn state_of_draft(&mut self) -> StateId {
        let known = (self.sharing == Sharing::On).then(|| self.states.find_or_reserve(&self.draft.kernel));
        known.flatten().unwrap_or_else(|| self.new_state())
    }

    fn new_state(&mut self) -> StateId {
        self.draft.items.clear();
        self.draft.items.extend(self.draft.kernel.iter().map(|kernel_item| kernel_item.item));
        self.states.add(self.cores.with_kernel(self.grammar, &self.draft.items), &self.draft.kernel)
    }
}

impl Draft {
    fn begin(&mut self, first_entry: EntryId, lookahead: Symbol) {
        (self.first_entry, self.lookahead) = (first_entry, lookahead);
        self.kernel.clear();
        self.completed.clear();
        // Clearing costs the table's capacity, so one huge step must not leave it huge.
        let used = self.also_seen.len();
        if used > 0 {
            self.also_seen.clear();
            self.also_seen.shrink_to(4 * used + 64);
        }
    }

    /// The draft's entry for `key` from `origin`. That becomes `new` if there is none yet.
    #[inline]
    fn first_derivation(&mut self, key: u32, origin: StateId, new: EntryId) -> EntryId {
        match &mut self.first_seen[key as usize] {
            Some((seen, entry)) if *entry >= self.first_entry => {
                if *seen == origin {
                    *entry
                } else {
                    *self.also_seen.entry((key, origin)).or_insert(new)
                }
            }
            stale => stale.insert((origin, new)).1,
        }
    }
}
