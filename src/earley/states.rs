//! The automaton's states, and the moves between them that are known so far.
//!
//! A long input can have as many states as tokens, and a hash table of that size misses the cache at each
//! access. So the first few things to be looked up from a state are kept in it, and only the rest are hashed.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::cores::CoreId;
use super::grammar::{ItemId, Symbol};

pub type StateId = u32;
pub type StepId = u32;

const LISTED_CHILDREN: usize = 4;
/// The initial state is nobody's child.
const NO_CHILD: StateId = 0;

/// An unfinished item that is not a prediction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct KernelItem {
    pub item: ItemId,
    pub origin: StateId,
}

struct State {
    core: CoreId,
    kernel: Range<u32>,
    first_move: Option<(Symbol, Symbol, StepId)>,
    has_more_moves: bool,
    /// The first states whose latest origin is this one.
    children: [StateId; LISTED_CHILDREN],
}

#[derive(Default)]
pub struct States {
    states: Vec<State>,
    kernels: Vec<KernelItem>,
    /// Each with the hash of its kernel.
    unlisted: HashTable<(StateId, u32)>,
    hasher: RandomState,
    more_moves: HashMap<(StateId, Symbol, Symbol), StepId>,
}

impl States {
    pub fn len(&self) -> usize {
        self.states.len()
    }

    pub fn core(&self, state: StateId) -> CoreId {
        self.states[state as usize].core
    }

    pub fn kernel(&self, state: StateId) -> &[KernelItem] {
        let kernel = &self.states[state as usize].kernel;
        &self.kernels[kernel.start as usize..kernel.end as usize]
    }

    pub fn add(&mut self, core: CoreId, kernel: &[KernelItem]) -> StateId {
        let start = self.kernels.len() as u32;
        self.kernels.extend_from_slice(kernel);
        let kernel = start..self.kernels.len() as u32;
        self.states.push(State {
            core,
            kernel,
            first_move: None,
            has_more_moves: false,
            children: [NO_CHILD; LISTED_CHILDREN],
        });
        self.states.len() as StateId - 1
    }

    /// The state with this kernel. If there is none, the next one that is added must be it.
    pub fn find_or_reserve(&mut self, kernel: &[KernelItem]) -> Option<StateId> {
        let new = self.states.len() as StateId;
        let parent = kernel.iter().map(|kernel_item| kernel_item.origin).max().unwrap_or(0) as usize;
        for (index, child) in self.states[parent].children.into_iter().enumerate() {
            if child == NO_CHILD {
                self.states[parent].children[index] = new;
                return None;
            } else if self.kernel(child) == kernel {
                return Some(child);
            }
        }
        let hash = self.hasher.hash_one(kernel) as u32;
        let widen = |hash: u32| u64::from(hash) * 0x1_0000_0001;
        let found = self.unlisted.find(widen(hash), |&(state, other)| other == hash && self.kernel(state) == kernel);
        let found = found.map(|&(state, _)| state);
        if found.is_none() {
            self.unlisted.insert_unique(widen(hash), (new, hash), |&(_, hash)| widen(hash));
        }
        found
    }

    #[inline]
    pub fn known_move(&self, from: StateId, token: Symbol, lookahead: Symbol) -> Option<StepId> {
        let state = &self.states[from as usize];
        match state.first_move? {
            (first_token, first_lookahead, step) if (first_token, first_lookahead) == (token, lookahead) => Some(step),
            _ if state.has_more_moves => self.more_moves.get(&(from, token, lookahead)).copied(),
            _ => None,
        }
    }

    pub fn add_move(&mut self, from: StateId, token: Symbol, lookahead: Symbol, step: StepId) {
        let state = &mut self.states[from as usize];
        if state.first_move.is_none() {
            state.first_move = Some((token, lookahead, step));
        } else {
            state.has_more_moves = true;
            self.more_moves.insert((from, token, lookahead), step);
        }
    }
}
