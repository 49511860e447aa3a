//! The operations.

use std::rc::Rc;

use super::{Primitive, Type};
use crate::bytecode::{Case, Constant, Element, FunctionId, Opcode};
use crate::jit::snapshot::{Reader, Symbol};
use crate::runtime::site::Reason;

/// A value that is in no block, and so may be used anywhere. Its type tells its tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Const {
    /// The payload itself.
    Bits(i64),
    /// An object among a function's constants.
    Pooled {
        function: FunctionId,
        index: u32,
    },
    /// The bytes of such a string.
    Text {
        function: FunctionId,
        index: u32,
    },
    /// The top level's instance, or a function that is bound to it.
    TopLevel,
    Tag(u64),
    /// The run-time id of a block, a function's `Callable`, or the address of a global.
    Symbol(Symbol),
    /// The `Callable` of the class with this run-time id, with its table of subclasses made.
    Subclasses(u32),
    /// An operand of an instruction, as the interpreter has it.
    Operand {
        function: FunctionId,
        pc: u32,
        place: u8,
    },
    /// An instruction, as the interpreter has it.
    Code {
        function: FunctionId,
        pc: u32,
    },
    /// In a checkpoint: the one of its objects with this number.
    Virtual(u32),
}

impl Const {
    /// The longest string whose bytes are written into the C, where comparisons and copies of it can be folded.
    pub const LONGEST_TEXT: usize = 32;

    /// How a string constant is packed, and its characters.
    pub fn string<'a>(self, reader: &Reader<'a>) -> Option<(Element, &'a [u32])> {
        let (Self::Pooled { function, index } | Self::Text { function, index }) = self else { return None };
        let Constant::String(codes) = &reader.code(function).constants[index as usize] else { return None };
        Some((if codes.iter().all(|&code| code < 256) { Element::Byte } else { Element::Char }, codes))
    }
}

/// A variable in the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Slot { block: u32, slot: u32 },
    Global(u32),
}

/// What an allocation makes, and of which operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// The context, and then the slots.
    Instance(u32),
    /// The elements. How they are packed is absent until their types tell it.
    Vector(Option<Element>),
    /// A table: each key, a string constant, and then its value.
    Record,
    /// The function with this run-time id, bound to its one operand. It takes no memory.
    Closure(u32),
}

/// What a member access has found so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemberUse {
    Slot,
    Method,
    Either,
    Store,
}

/// What a table is searched for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// Something that points nowhere.
    Scalar,
    /// A string constant.
    Literal,
    Any,
}

/// How a chain of `@`, or an interpolation, makes its string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Join {
    /// Then it may share the memory of its first piece.
    pub may_be_long: bool,
    pub is_frozen: bool,
    /// Whether it writes a short one itself. Each piece is then known to be a vector, a character or an int.
    pub is_inline: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StateFrame {
    pub function: FunctionId,
    pub pc: u32,
    pub registers: Vec<u32>,
}

/// How to rebuild the interpreter's frames from the operands of a checkpoint. These are: for [`Reason::Result`] the
/// outcome of the innermost instruction, then each frame's registers, then each object's fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FrameState {
    pub reason: Reason,
    /// Outermost first.
    pub frames: Vec<StateFrame>,
    /// What escape analysis has left unallocated, each with its count of fields.
    pub objects: Vec<(Shape, usize)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Const(Const),
    /// Of a block.
    Parameter,
    Checkpoint(Rc<FrameState>),
    /// Fails unless its operand has the type.
    Check(Type),
    /// Whether its operand has the type.
    Is(Type),
    /// Its operand, which is known to have the node's type from here on.
    Narrow,
    /// Fails unless its operand, a test, has this truth.
    Expect(bool),
    /// Fails unless a vector has such elements, and if asked, they may be written in place.
    CheckElements {
        element: Element,
        writable: bool,
    },
    /// Of a vector, whose elements may be known.
    Length(Option<Element>),
    Data(Element),
    /// Of a table and a key: the address of its value, or null.
    Find(Key),
    /// A case of an instruction's template, on the parts that the template names.
    Case(Opcode, u8),
    /// Whether its operand, a case that also has a result, jumps.
    Taken,
    /// An instruction's slow path. The operands of a run come last.
    Slow(Opcode),
    /// From the instance, or the global's address.
    Load(Place),
    /// To the same, of the second operand. A third is what the place held.
    Store(Place),
    /// The same, where the tag stays.
    StorePayload(Place),
    New(Shape),
    /// The one of its other operands that the first, an index, chooses.
    Pick,
    /// Of its pieces. Fails for what `concat` leaves to its slow path.
    Join(Join),
    /// The access at an instruction, on an instance of any block. Fails unless it needs no help from the runtime.
    Member {
        function: FunctionId,
        pc: u32,
        kind: MemberUse,
    },
    /// Of an extern, its C function, and its arguments as C takes them.
    CallUnboxed,
    Primitive(Primitive),
    /// Always fails.
    Fail,
}

impl Op {
    pub fn case(&self) -> Option<&'static Case> {
        let &Self::Case(opcode, index) = self else { return None };
        Some(&opcode.info().cases[usize::from(index)])
    }

    pub fn can_fail(&self) -> bool {
        match self {
            Self::Check(_) | Self::Expect(_) | Self::CheckElements { .. } | Self::Member { .. } | Self::Fail => true,
            Self::Join(_) => true,
            Self::Primitive(primitive) => primitive.info().can_fail,
            _ => self.case().is_some_and(|case| case.gives_up),
        }
    }

    /// Whether its value is that of its first operand, of which more is known.
    pub fn is_refinement(&self) -> bool {
        match self {
            Self::Primitive(primitive) => primitive.info().refines,
            _ => matches!(self, Self::Check(_) | Self::Narrow | Self::CheckElements { .. }),
        }
    }
}
