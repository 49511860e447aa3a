//! The description of a place where native code can leave: the JIT writes it into the C as an array of ints, and
//! passes it to `leave` with the values that it names.
//!
//! ```text
//! integers, doubles            how many of each `leave` is given; the values are numbered in that order
//! reason, owner, unit          a `Reason`; the function that the C function stands for; its unit's number
//! objects, then for each       block, context, slot count, slots...      (instances that were never allocated)
//! frames, then for each        function, pc, count, (register, value)... (outermost first)
//! ```
//!
//! Each value takes two ints: see [`Origin`]. For [`Reason::Result`], the first two integers are a tag and a payload.

use crate::bytecode::FunctionId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    /// The innermost instruction has ended with a status, or with a result of an unexpected type.
    Result,
    /// A safepoint is wanted, the C stack is full, or the fiber's turn is over.
    Poll,
    /// The code that follows is not this native code's business.
    Handover,
    /// An operand was not as it had been before.
    Guard,
    /// The code that follows had never run.
    Unreached,
    /// A guard that was moved to the start of a loop.
    Hoisted,
    /// The arguments were not of the types that they had been before.
    Arguments,
    /// Code made without feedback has run long enough to deserve better.
    Profile,
    /// An expression over slices could not run as one loop.
    Fused,
}

impl Reason {
    pub const ALL: [Self; 9] = {
        use Reason::*;
        [Result, Poll, Handover, Guard, Unreached, Hoisted, Arguments, Profile, Fused]
    };
}

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The word with this number is its payload.
    Payload { tag: u64, word: u32 },
    /// The word with this number is its tag, and the next its payload.
    Boxed { word: u32 },
    /// It points to the object with this number.
    Object { tag: u64, object: u32 },
    /// It has no payload, or points to the top level's instance.
    Bare { tag: u64 },
}

impl Origin {
    pub fn encode(self) -> [i32; 2] {
        let (form, tag, index) = match self {
            Self::Payload { tag, word } => (0, tag, word),
            Self::Boxed { word } => (1, 0, word),
            Self::Object { tag, object } => (2, tag, object),
            Self::Bare { tag } => (3, tag, 0),
        };
        [(index << 6 | form << 4 | tag as u32 & 15) as i32, (tag >> 32) as i32]
    }

    #[inline]
    pub(super) fn decode([low, high]: [i32; 2]) -> Self {
        let (tag, index) = (low as u64 & 15 | (high as u64) << 32, low as u32 >> 6);
        match low >> 4 & 3 {
            0 => Self::Payload { tag, word: index },
            1 => Self::Boxed { word: index },
            2 => Self::Object { tag, object: index },
            _ => Self::Bare { tag },
        }
    }
}

pub(super) struct Head {
    pub reason: Reason,
    pub owner: FunctionId,
    pub unit: i32,
}

/// Reads a site from its start to its end.
#[derive(Clone, Copy)]
pub(super) struct Reader(*const i32);

impl Reader {
    /// # Safety
    /// `site` is one that the JIT wrote, and is read in the order above.
    #[inline]
    pub unsafe fn new(site: *const i32) -> (Head, Self) {
        let mut reader = Self(site.wrapping_add(2));
        (Head { reason: Reason::ALL[reader.number()], owner: reader.number() as u32, unit: reader.next() }, reader)
    }

    #[inline]
    fn next(&mut self) -> i32 {
        self.0 = self.0.wrapping_add(1);
        // SAFETY: the promise made to `new`.
        unsafe { *self.0.sub(1) }
    }

    #[inline]
    pub fn number(&mut self) -> usize {
        self.next() as usize
    }

    #[inline]
    pub fn origin(&mut self) -> Origin {
        Origin::decode([self.next(), self.next()])
    }

    #[inline]
    fn skip(&mut self, ints: usize) {
        self.0 = self.0.wrapping_add(ints);
    }

    /// From the count of objects: the function and pc of each frame, outermost first.
    #[inline]
    pub fn places(mut self) -> impl Iterator<Item = super::Place> {
        for _ in 0..self.number() {
            self.skip(3);
            let slots = self.number();
            self.skip(2 * slots);
        }
        (0..self.number()).map(move |_| {
            let place = super::Place { function: self.number() as u32, pc: self.number() as u32 };
            let count = self.number();
            self.skip(3 * count);
            place
        })
    }
}
