//! Interned identifiers.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use elsa::FrozenVec;
use foldhash::HashMap;

/// An identifier. Symbols are numbered densely from 0, so they can index a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

impl Symbol {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

const RECENT_BITS: u32 = 9;

pub struct Names {
    /// Short names seen lately, each packed into a word, which spares most lookups the hash table.
    recent: Box<[Cell<(u64, Symbol)>; 1 << RECENT_BITS]>,
    symbols: RefCell<HashMap<Arc<str>, Symbol>>,
    texts: FrozenVec<Arc<str>>,
    /// The same again, since a `FrozenVec` lends only the contents.
    shared: RefCell<Vec<Arc<str>>>,
}

impl Default for Names {
    fn default() -> Self {
        let recent = Box::new([const { Cell::new((0, Symbol(0))) }; 1 << RECENT_BITS]);
        Self { recent, symbols: RefCell::default(), texts: FrozenVec::new(), shared: RefCell::default() }
    }
}

impl Names {
    #[inline]
    pub fn intern(&self, text: &str) -> Symbol {
        if text.len() >= size_of::<u64>() {
            return self.look_up(text);
        }
        let packed = text.bytes().fold(1, |packed, byte| packed << 8 | u64::from(byte));
        let entry = &self.recent[(packed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT_BITS)) as usize];
        if entry.get().0 != packed {
            entry.set((packed, self.look_up(text)));
        }
        entry.get().1
    }

    #[inline(never)]
    fn look_up(&self, text: &str) -> Symbol {
        let known = self.symbols.borrow().get(text).copied();
        known.unwrap_or_else(|| self.add(text))
    }

    /// Whether any text so far has used this as a name.
    pub fn is_known(&self, text: &str) -> bool {
        self.symbols.borrow().contains_key(text)
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.texts[symbol.index()]
    }

    /// The text, for keeping past the workspace.
    pub fn shared_text(&self, symbol: Symbol) -> Arc<str> {
        self.shared.borrow()[symbol.index()].clone()
    }

    #[cold]
    fn add(&self, text: &str) -> Symbol {
        let (symbol, text) = (Symbol(self.texts.len() as u32), Arc::<str>::from(text));
        self.texts.push(text.clone());
        self.shared.borrow_mut().push(text.clone());
        self.symbols.borrow_mut().insert(text, symbol);
        symbol
    }
}
