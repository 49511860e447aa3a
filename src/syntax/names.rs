//! Interned identifiers.

use std::cell::RefCell;
use std::rc::Rc;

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

#[derive(Default)]
pub struct Names {
    symbols: RefCell<HashMap<Rc<str>, Symbol>>,
    texts: FrozenVec<Rc<str>>,
}

impl Names {
    #[inline]
    pub fn intern(&self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| self.add(text))
    }

    #[inline]
    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.symbols.borrow().get(text).copied()
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.texts[symbol.index()]
    }

    #[cold]
    fn add(&self, text: &str) -> Symbol {
        let (symbol, text) = (Symbol(self.texts.len() as u32), Rc::<str>::from(text));
        self.texts.push(text.clone());
        self.symbols.borrow_mut().insert(text, symbol);
        symbol
    }
}
