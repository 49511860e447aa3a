//! What an operation reads and writes, and so how freely it can move.

use super::{Key, MemberUse, Op, Place, Shape};
use crate::bytecode::{CaseType, Element, Opcode, Part};

/// Parts of the heap, none of which overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Heap(u32);

impl Heap {
    pub const NONE: Self = Self(0);
    /// The lengths and addresses of vectors' elements: a bit for each kind of element.
    pub const EXTENTS: Self = Self(0xff);
    /// The elements themselves, likewise.
    pub const ELEMENTS: Self = Self(0xff00);
    /// How vectors are packed.
    pub const PACKING: Self = Self(1 << 16);
    /// Whether objects are frozen or shared.
    pub const FLAGS: Self = Self(1 << 17);
    pub const SLOTS: Self = Self(1 << 18);
    pub const GLOBALS: Self = Self(1 << 19);
    /// Which keys tables have, and where.
    pub const KEYS: Self = Self(1 << 20);
    /// The values of tables.
    pub const VALUES: Self = Self(1 << 21);
    pub const VARIABLES: Self = Self::SLOTS.union(Self::GLOBALS);
    pub const ALL: Self = Self(!0);

    fn extent(element: Element) -> Self {
        Self(1 << element as u32)
    }

    fn elements(element: Element) -> Self {
        Self(0x100 << element as u32)
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn only_if(self, holds: bool) -> Self {
        if holds { self } else { Self::NONE }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// Its outcome depends only on its operands and on what it reads.
    Pure,
    /// It stays where it is, but the program cannot tell if it is dropped unused, or done again by the interpreter.
    Pinned,
    Effect,
}

impl Place {
    fn heap(self) -> Heap {
        if matches!(self, Self::Global(_)) { Heap::GLOBALS } else { Heap::SLOTS }
    }
}

impl Op {
    pub fn nature(&self) -> Nature {
        match *self {
            Self::Case(opcode, _) | Self::Slow(opcode) if opcode.info().has_effect => Nature::Effect,
            Self::Case(..) if self.case().is_some_and(|case| case.is_pure) => Nature::Pure,
            Self::Store(_) | Self::StorePayload(_) | Self::Member { kind: MemberUse::Store, .. } => Nature::Effect,
            Self::CallUnboxed => Nature::Effect,
            Self::Primitive(primitive) => primitive.info().nature,
            Self::Const(_) | Self::Check(_) | Self::Is(_) | Self::Expect(_) | Self::CheckElements { .. } => {
                Nature::Pure
            }
            Self::Length(_) | Self::Data(_) | Self::Find(_) | Self::Load(_) | Self::Member { .. } => Nature::Pure,
            Self::New(Shape::Closure(_)) => Nature::Pure,
            _ => Nature::Pinned,
        }
    }

    /// Only that of a pure operation matters.
    pub fn reads(&self) -> Heap {
        match *self {
            Self::CheckElements { writable, .. } => Heap::PACKING.union(Heap::FLAGS.only_if(writable)),
            Self::Length(None) => Heap::EXTENTS,
            Self::Length(Some(element)) | Self::Data(element) => Heap::extent(element),
            // Such a key is compared by what it holds.
            Self::Find(Key::Any) => Heap::ALL.without(Heap::GLOBALS),
            Self::Find(_) => Heap::KEYS,
            Self::Load(place) => place.heap(),
            Self::Member { kind, .. } => Heap::SLOTS.only_if(kind != MemberUse::Method),
            Self::Primitive(primitive) => primitive.info().reads,
            _ => {
                let Some(case) = self.case() else { return Heap::NONE };
                let read = case.parts.iter().filter_map(|part| match *part {
                    Part::Data(input) => case.inputs[usize::from(input)].element().map(Heap::elements),
                    Part::Entry { .. } => Some(Heap::VALUES),
                    _ => None,
                });
                read.fold(Heap::NONE, Heap::union)
            }
        }
    }

    pub fn writes(&self) -> Heap {
        match (self, self.case()) {
            (&Self::Case(opcode, _), Some(case)) => {
                let changed = match case.inputs.first() {
                    Some(&CaseType::Writable(element)) => {
                        Heap::elements(element).union(Heap::extent(element).only_if(opcode.info().resizes))
                    }
                    Some(CaseType::Vec) => Heap::ELEMENTS.union(Heap::EXTENTS),
                    Some(CaseType::Tab) => {
                        let is_update = case.parts.iter().any(|part| matches!(part, Part::Entry { .. }));
                        Heap::VALUES.union(Heap::KEYS.only_if(!is_update))
                    }
                    _ => Heap::NONE,
                };
                changed.only_if(opcode.info().has_effect).union(Heap::FLAGS.only_if(case.freezes))
            }
            (Self::Slow(opcode), _) if opcode.info().reshapes => Heap::ALL.without(Heap::VARIABLES),
            (Self::Slow(Opcode::AddEntry), _) => Heap::KEYS.union(Heap::VALUES).union(Heap::FLAGS),
            (Self::Slow(opcode), _) => Heap::FLAGS.only_if(opcode.info().freezes),
            (Self::Store(place) | Self::StorePayload(place), _) => place.heap(),
            (Self::CallUnboxed, _) => Heap::ELEMENTS,
            (Self::Join(join), _) => Heap::FLAGS.only_if(join.may_be_long),
            (Self::Member { kind: MemberUse::Store, .. }, _) => Heap::SLOTS,
            (Self::Primitive(primitive), _) => primitive.info().writes,
            _ => Heap::NONE,
        }
    }
}
