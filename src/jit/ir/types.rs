//! What is known of a value.

use crate::bytecode::{CaseType, Element};
use crate::runtime::feedback::Observed;
use crate::runtime::image::FIRST_PROGRAM_BLOCK;
use crate::runtime::layout::*;

/// A set of kinds, and for instances or functions perhaps the one block or function that they have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    /// A bit for each `TAG_` constant of a value, and above those the ones named below.
    kinds: u32,
    /// A run-time id. Only a type of one kind has it.
    detail: Option<u32>,
}

pub const fn instance_tag(block: u32) -> u64 {
    TAG_OBJ | (block as u64) << 32
}

pub const fn function_tag(id: u32) -> u64 {
    TAG_FUN | (id as u64) << 32
}

impl Type {
    /// Of what gives no value, or is never reached.
    pub const NEVER: Self = Self::among(0);
    pub const ANY: Self = Self::among(0xffff);
    pub const THROW: Self = Self::among(1 << 16);
    pub const UNWIND: Self = Self::among(1 << 17);
    /// A number, truth or address that is not a Dino value.
    pub const WORD: Self = Self::among(1 << 18);
    /// The address of a vector's elements, or of a frame.
    pub const DATA: Self = Self::among(1 << 19);

    pub const UNASSIGNED: Self = Self::kind(TAG_UNDEF);
    pub const NIL: Self = Self::kind(TAG_NIL);
    pub const INT: Self = Self::kind(TAG_INT);
    pub const FLOAT: Self = Self::kind(TAG_FLOAT);
    pub const VECTOR: Self = Self::kind(TAG_VEC);
    pub const TABLE: Self = Self::kind(TAG_TAB);
    pub const INSTANCE: Self = Self::kind(TAG_OBJ);
    pub const FUNCTION: Self = Self::kind(TAG_FUN);
    pub const NUMBER: Self = Self::INT.union(Self::FLOAT);
    pub const REFERENCE: Self = Self::among(0xff00);
    pub const ASSIGNED: Self = Self::ANY.without(Self::UNASSIGNED);
    /// How a call can end.
    pub const OUTCOME: Self = Self::ANY.union(Self::THROW).union(Self::UNWIND);
    pub const TOP_LEVEL: Self = Self::of(instance_tag(FIRST_PROGRAM_BLOCK));

    const fn among(kinds: u32) -> Self {
        Self { kinds, detail: None }
    }

    pub const fn kind(kind: u64) -> Self {
        Self::among(1 << kind)
    }

    /// The values that have exactly `tag`.
    pub const fn of(tag: u64) -> Self {
        let has_detail = matches!(tag & 0xff, TAG_OBJ | TAG_FUN);
        Self { kinds: 1 << (tag & 0xff), detail: if has_detail { Some((tag >> 32) as u32) } else { None } }
    }

    pub fn of_case(case_type: CaseType) -> Self {
        Self::kind(match case_type {
            CaseType::Any => return Self::ANY,
            CaseType::Nil => TAG_NIL,
            CaseType::Int => TAG_INT,
            CaseType::Bool => TAG_BOOL,
            CaseType::Float => TAG_FLOAT,
            CaseType::Char => TAG_CHAR,
            CaseType::Type => TAG_TYPE,
            CaseType::Long => TAG_LONG,
            CaseType::Tab => TAG_TAB,
            CaseType::Obj => TAG_OBJ,
            CaseType::Fun => TAG_FUN,
            CaseType::Vec | CaseType::Literal | CaseType::Readable(_) | CaseType::Writable(_) => TAG_VEC,
        })
    }

    pub fn of_element(element: Element) -> Self {
        Self::kind(match element {
            Element::Byte | Element::Char => TAG_CHAR,
            Element::Int => TAG_INT,
            Element::Float => TAG_FLOAT,
            Element::Bool => TAG_BOOL,
            Element::Value => return Self::ANY,
        })
    }

    /// What feedback has seen, if that is one tag that native code can unbox.
    pub fn if_exact(seen: Observed) -> Option<Self> {
        let is_named = matches!(u64::from(seen.kinds.trailing_zeros()), TAG_OBJ | TAG_FUN);
        let detail = Some(seen.detail).filter(|&detail| is_named && detail != Observed::MIXED);
        Some(Self { kinds: seen.kinds.into(), detail }).filter(|seen| seen.is_exact())
    }

    pub const fn kinds(self) -> u32 {
        self.kinds
    }

    /// The one kind that it has.
    pub fn only_kind(self) -> Option<u64> {
        (self.kinds.is_power_of_two() && self.kinds <= Self::ANY.kinds).then(|| self.kinds.trailing_zeros().into())
    }

    /// The one tag that it has.
    pub fn tag(self) -> Option<u64> {
        match self.only_kind()? {
            TAG_SLICE => None,
            kind @ (TAG_OBJ | TAG_FUN) => Some(kind | u64::from(self.detail?) << 32),
            kind => Some(kind),
        }
    }

    pub fn is_exact(self) -> bool {
        self.tag().is_some()
    }

    /// Whether its one tag is all there is to its values.
    pub fn is_bare(self) -> bool {
        self == Self::NIL || self == Self::UNASSIGNED
    }

    pub fn block(self) -> Option<u32> {
        self.detail.filter(|_| self.kinds == Self::INSTANCE.kinds)
    }

    pub fn function(self) -> Option<u32> {
        self.detail.filter(|_| self.kinds == Self::FUNCTION.kinds)
    }

    pub const fn union(self, other: Self) -> Self {
        match (self.detail, other.detail) {
            _ if self.kinds == 0 => other,
            _ if other.kinds == 0 => self,
            (Some(mine), Some(theirs)) if mine == theirs && self.kinds == other.kinds => self,
            _ => Self::among(self.kinds | other.kinds),
        }
    }

    pub fn intersection(self, other: Self) -> Self {
        let kinds = self.kinds & other.kinds;
        let differ = self.detail.zip(other.detail).is_some_and(|(mine, theirs)| mine != theirs);
        if kinds == 0 || differ { Self::NEVER } else { Self { kinds, detail: self.detail.or(other.detail) } }
    }

    /// `other` is whole kinds.
    pub const fn without(self, other: Self) -> Self {
        if self.kinds & !other.kinds == 0 { Self::NEVER } else { Self { kinds: self.kinds & !other.kinds, ..self } }
    }

    pub fn is_within(self, other: Self) -> bool {
        self.intersection(other) == self
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.intersection(other) != Self::NEVER
    }
}
