//! Instructions and their operands. The opcode table is generated from `c_templates/`.

use serde::{Deserialize, Serialize};

use super::{Case, CaseType, Part, Piece, Position, Precondition};

include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));

/// The register that holds a function's context.
pub const CONTEXT_REGISTER: u32 = 1;
/// The register of a function's first parameter, and the distance from a call's window to its first argument.
pub const FIRST_PARAMETER: u32 = 2;

/// In the flags of an annotation's check: the exception is `partype`.
pub const CHECKS_ARGUMENT: u32 = 1;
/// In those flags: nil passes.
pub const CHECK_ALLOWS_NIL: u32 = 2;

/// In those flags: the front end has proved that it passes. It only tells the optimizer the type, and then goes.
pub const CHECK_IS_PROVED: u32 = 4;

/// What an operand place holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    /// A register that is written, after all reading.
    Out,
    /// A [`Source`]: a register or a constant.
    In,
    /// A [`Source`] that is a [`super::Constant::String`].
    String,
    /// The index of an instruction.
    Target,
    /// Two places: the first register and the count of a run of registers that are read.
    Range,
    /// Two places: the register where the callee's frame starts, and the count of arguments.
    Window,
    /// A scope register that is read.
    Scope,
    /// A scope register that is written.
    NewScope,
    /// How many contexts to go up.
    Hops,
    /// A slot of the instance that the scope and hops name.
    Slot,
    /// A slot of the top-level block.
    Global,
    /// A plain number.
    Count,
    /// An index into [`super::Program::names`]: a member's name, or the start of a check's message.
    Name,
    /// An index into [`super::Program::names`]: a qualified library name such as `io.putln`.
    Library,
    /// An index into [`super::Program::functions`].
    Function,
    /// An index into [`super::Program::blocks`].
    Block,
    /// An index into [`super::Program::externs`].
    Extern,
    /// An index into [`super::Program::c_units`].
    CUnit,
}

impl OperandKind {
    /// How many of an instruction's four operand places this takes.
    pub const fn places(self) -> usize {
        if matches!(self, Self::Range | Self::Window) { 2 } else { 1 }
    }
}

/// One operand of an opcode.
#[derive(Debug)]
pub struct OperandInfo {
    pub name: &'static str,
    pub kind: OperandKind,
    /// Its index in [`Instruction::operands`].
    pub place: usize,
}

/// How a vector stores its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Element {
    /// Characters below 256.
    Byte,
    Char,
    Int,
    Float,
    Value,
    /// `true` and `false`, a byte each.
    Bool,
}

/// What `c_templates/` says of an opcode. Its README explains the flags.
#[derive(Debug)]
pub struct OpcodeInfo {
    pub name: &'static str,
    pub operands: &'static [OperandInfo],
    pub cases: &'static [Case],
    /// The entry of the runtime table that is its slow path.
    pub slow: Option<&'static str>,
    /// The builtin that it stands for, when called with as many arguments as it has inputs.
    pub builtin: Option<&'static str>,
    pub has_effect: bool,
    pub freezes: bool,
    pub reshapes: bool,
    pub resizes: bool,
    pub never_throws: bool,
    pub falls_through: bool,
}

impl Opcode {
    pub fn info(self) -> &'static OpcodeInfo {
        &OPCODES[self as usize]
    }

    /// Whether it is the check of a type annotation. Its first case is for the declared type.
    pub fn is_annotation(self) -> bool {
        self != Self::CheckAssigned && self.info().name.starts_with("check_")
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|opcode| opcode.info().name == name)
    }

    /// The instruction that stands for a call of `builtin` with so many arguments.
    pub fn for_builtin(builtin: &str, arguments: usize) -> Option<Self> {
        let fits = |info: &OpcodeInfo| info.builtin == Some(builtin) && info.operands.len() == arguments + 1;
        Self::ALL.iter().copied().find(|opcode| fits(opcode.info()))
    }
}

/// A register, or an entry of the function's constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Register(u32),
    Constant(u32),
}

impl Source {
    const CONSTANT_BIT: u32 = 1 << 31;

    pub const fn encode(self) -> u32 {
        match self {
            Self::Register(register) => register,
            Self::Constant(index) => index | Self::CONSTANT_BIT,
        }
    }

    pub const fn decode(operand: u32) -> Self {
        if operand & Self::CONSTANT_BIT == 0 {
            Self::Register(operand)
        } else {
            Self::Constant(operand & !Self::CONSTANT_BIT)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instruction {
    pub opcode: Opcode,
    /// The index of the case whose input types are proven, so that they need no test.
    pub typed: Option<u8>,
    /// The check of an annotation that its result is proven to pass. Like `typed`, it is not stored in files.
    pub passes: Option<Opcode>,
    /// What it throws in place of `accessop` when the variable that it reads, or its callee, has no value to give.
    pub if_missing: Option<crate::prelude::Class>,
    /// In the order of the template, and zero where unused.
    pub operands: [u32; 4],
    pub position: Position,
}

impl Instruction {
    pub fn new(opcode: Opcode, operands: &[u32], position: Position) -> Self {
        let mut places = [0; 4];
        places[..operands.len()].copy_from_slice(operands);
        Self { opcode, typed: None, passes: None, if_missing: None, operands: places, position }
    }

    /// The register that it writes, which is always the first operand.
    pub fn destination(&self) -> Option<u32> {
        let first = self.opcode.info().operands.first()?;
        matches!(first.kind, OperandKind::Out | OperandKind::NewScope).then_some(self.operands[0])
    }

    /// The place of its jump target, which is always the last operand.
    pub fn target_place(&self) -> Option<usize> {
        self.opcode.info().operands.last().filter(|last| last.kind == OperandKind::Target).map(|last| last.place)
    }

    pub fn target(&self) -> Option<u32> {
        self.target_place().map(|place| self.operands[place])
    }

    /// A call's window and argument count.
    pub fn window(&self) -> Option<(u32, u32)> {
        let last = self.opcode.info().operands.last().filter(|last| last.kind == OperandKind::Window)?;
        Some((self.operands[last.place], self.operands[last.place + 1]))
    }

    /// Calls `read` for each register that it reads.
    pub fn for_each_read(&self, mut read: impl FnMut(u32)) {
        for operand in self.opcode.info().operands {
            let value = self.operands[operand.place];
            match operand.kind {
                OperandKind::In => {
                    if let Source::Register(register) = Source::decode(value) {
                        read(register);
                    }
                }
                OperandKind::Scope => read(value),
                OperandKind::Range => (value..value + self.operands[operand.place + 1]).for_each(&mut read),
                OperandKind::Window => {
                    let first = value + FIRST_PARAMETER;
                    (first..first + self.operands[operand.place + 1]).for_each(&mut read);
                }
                _ => {}
            }
        }
        if self.opcode == Opcode::NewInstance {
            (FIRST_PARAMETER..FIRST_PARAMETER + self.operands[3]).for_each(read);
        }
    }
}
