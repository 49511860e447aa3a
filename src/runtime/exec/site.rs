//! The places where native code can leave. The JIT describes each, and the code passes `leave` its number with the
//! words that the description names.
//!
//! A description is kept in the cache, so as it is written it names each function and block by an index into a list of
//! run-time ids. That is resolved when the first exit is taken.

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};

use crate::runtime::layout::{TAG_FUN, TAG_OBJ};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    /// A check that was moved to the start of a loop.
    Hoisted,
    /// The arguments were not of the types that they had been before.
    Arguments,
    /// Likewise those of a call that is about to be made.
    Callee,
    /// Code made without feedback has run long enough to deserve better.
    Profile,
    /// An expression over slices could not run as one loop.
    Fused,
}

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// The word with this number is its payload.
    Word {
        tag: u64,
        word: u32,
    },
    /// Two words.
    Boxed {
        tag: u32,
        bits: u32,
    },
    Literal {
        tag: u64,
        bits: i64,
    },
    /// It points to the top level's instance.
    TopLevel {
        tag: u64,
    },
    /// It points to the site's object with this number.
    Object {
        tag: u64,
        object: u32,
    },
}

/// Something that native code has not allocated, and what its fields are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unmade {
    /// Of a block: the context, and the slots.
    Instance(u32),
    Vector,
    /// Each key, and its value.
    Record,
    /// Its context.
    Closure,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SiteFrame {
    /// Once resolved, a function of the program.
    pub function: u32,
    pub pc: u32,
    pub registers: Vec<(u32, Origin)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    pub reason: Reason,
    /// For [`Reason::Result`].
    pub outcome: Option<Origin>,
    /// Outermost first.
    pub frames: Vec<SiteFrame>,
    pub objects: Vec<(Unmade, Vec<Origin>)>,
}

/// The sites of one piece of native code.
pub struct Sites {
    /// What the JIT knows that code by.
    pub(super) code: u32,
    encoded: Vec<u8>,
    ids: Vec<u32>,
    decoded: OnceCell<Vec<Site>>,
}

impl Sites {
    pub fn encode(sites: &[Site]) -> Vec<u8> {
        postcard::to_stdvec(sites).expect("memory can be written")
    }

    /// `encoded` is from [`Self::encode`], and `ids` has all that it names.
    pub fn new(code: u32, encoded: &[u8], ids: Vec<u32>) -> Self {
        Self { code, encoded: encoded.to_vec(), ids, decoded: OnceCell::new() }
    }

    /// `first_function` is the run-time id of the program's first.
    #[inline]
    pub(in crate::runtime) fn get(&self, index: usize, first_function: u32) -> &Site {
        &self.decoded.get_or_init(|| self.decode(first_function))[index]
    }

    #[cold]
    fn decode(&self, first_function: u32) -> Vec<Site> {
        let mut sites: Vec<Site> = postcard::from_bytes(&self.encoded).expect("the JIT has encoded them");
        let resolve = |origin: &mut Origin| {
            if let Origin::Word { tag, .. }
            | Origin::Literal { tag, .. }
            | Origin::TopLevel { tag }
            | Origin::Object { tag, .. } = origin
                && matches!(*tag & 0xff, TAG_OBJ | TAG_FUN)
            {
                *tag = *tag & 0xff | u64::from(self.ids[(*tag >> 32) as usize]) << 32;
            }
        };
        for site in &mut sites {
            site.outcome.iter_mut().for_each(resolve);
            for frame in &mut site.frames {
                frame.function = self.ids[frame.function as usize] - first_function;
                frame.registers.iter_mut().for_each(|register| resolve(&mut register.1));
            }
            for (unmade, fields) in &mut site.objects {
                if let Unmade::Instance(block) = unmade {
                    *block = self.ids[*block as usize];
                }
                fields.iter_mut().for_each(resolve);
            }
        }
        sites
    }
}
