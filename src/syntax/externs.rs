//! The part of the tree that declares C's functions, constants and types.

use super::ast::{Function, Ident};

#[derive(Debug)]
pub struct Extern<'a> {
    pub name: Ident,
    /// The shared library that has it.
    pub library: Option<&'a str>,
    pub kind: ExternKind<'a>,
}

#[derive(Debug)]
pub enum ExternKind<'a> {
    Variable,
    Function,
    Typed(CSignature<'a>),
    Constant(CType<'a>),
    Class(&'a CClass<'a>),
}

/// A C struct, or without `fields` a type of pointer.
#[derive(Debug)]
pub struct CClass<'a> {
    /// The type, in C.
    pub spelling: &'a str,
    pub fields: Option<&'a [(Ident, CType<'a>)]>,
    /// The C function that frees such a pointer.
    pub free: Option<&'a str>,
    /// The ordinary class that its values have: the fields, and then two private variables for the C side.
    pub class: Function<'a>,
}

#[derive(Debug)]
pub struct CSignature<'a> {
    pub parameters: &'a [(Passing, CType<'a>)],
    pub result: (Passing, CType<'a>),
}

#[derive(Clone, Copy, Debug)]
pub enum CType<'a> {
    Plain(Plain),
    /// `bytes[…]`
    Counted(Length<&'a str>),
    /// The mark of the last name is the class's declaration.
    Class(&'a [Ident]),
    Callback(&'a CSignature<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Plain {
    Int,
    Float,
    Char,
    Text,
    Hide,
    Nil,
    Bytes,
    Ints,
    Floats,
}

impl Plain {
    pub const ALL: [Self; 9] = {
        use Plain::*;
        [Int, Float, Char, Text, Hide, Nil, Bytes, Ints, Floats]
    };

    pub fn spelling(self) -> &'static str {
        ["int", "float", "char", "vec", "hide", "nil", "bytes", "vec[int]", "vec[float]"][self as usize]
    }
}

/// What tells how many bytes C has given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Length<Name> {
    Fixed(u32),
    /// Counted from 1.
    Parameter(u32),
    /// A C function that takes the same arguments.
    Function(Name),
}

/// The words before a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Passing {
    Value,
    Var,
    Out,
    Keep,
    Free,
    Borrowed,
    OutBorrowed,
}

impl Passing {
    /// With the space that follows it.
    pub fn spelling(self) -> &'static str {
        ["", "var ", "out ", "keep ", "free ", "borrowed ", "out borrowed "][self as usize]
    }

    /// Takes its words, each of which `accept` consumes if it comes next.
    pub fn read(mut accept: impl FnMut(&str) -> bool) -> Self {
        if accept("out") {
            return if accept("borrowed") { Self::OutBorrowed } else { Self::Out };
        }
        let mut others = [Self::Var, Self::Keep, Self::Free, Self::Borrowed].into_iter();
        others.find(|passing| accept(passing.spelling().trim_end())).unwrap_or(Self::Value)
    }

    pub fn is_out(self) -> bool {
        matches!(self, Self::Out | Self::OutBorrowed)
    }
}
