//! What goes with one root's machine code: what it depends on, what it must be linked to, and its exits.
//!
//! The C holds no number that depends on the rest of the program. It reads those from a table of links, which is
//! filled after `dlopen`. Here each function, block and global is an index into [`Manifest::symbols`].

use serde::{Deserialize, Serialize};

use super::snapshot::{Name, Question};

/// An index into [`Manifest::symbols`].
pub type SymbolIndex = u32;

/// How much work has gone into code. Later ones are better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Effort {
    /// Made without feedback, and never cached.
    Blind,
    /// As little as gives most of the speed.
    Quick,
    Full,
}

/// One word of the table. Before the first come those of `LINKS` in `c_templates/native.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Link {
    /// Of a block's instances, or of a function.
    Tag(SymbolIndex),
    /// The first word of a block's instances.
    Header(SymbolIndex),
    /// A block's run-time id, a function's `Callable`, or a global's address.
    Symbol(SymbolIndex),
    /// A `Callable` with its table of subclasses made.
    Class(SymbolIndex),
    Constant {
        function: SymbolIndex,
        index: u32,
    },
    Operand {
        function: SymbolIndex,
        pc: u32,
        place: u8,
    },
    Code {
        function: SymbolIndex,
        pc: u32,
    },
    /// By block, what the access at an instruction finds there.
    Members {
        function: SymbolIndex,
        pc: u32,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub symbols: Vec<Name>,
    /// The root.
    pub function: SymbolIndex,
    pub head: Option<u32>,
    /// Each with a hash of its answer.
    pub dependencies: Vec<(Question<SymbolIndex>, u64)>,
    pub links: Vec<Link>,
    /// See [`crate::runtime::site::Sites`].
    pub sites: Vec<u8>,
    pub inlined: Vec<SymbolIndex>,
    pub effort: Effort,
    pub is_generic: bool,
    /// Whether it calls C code that may call back.
    pub has_externs: bool,
    /// How much feedback the root and its inlined functions had. Feedback only grows, so this tells if there is more.
    pub knowledge: u64,
}
