//! What can be known of a value, and what each instruction makes of what is known of its inputs.

use std::ops::{BitAnd, BitOr, Sub};

use super::{constants, typed};
use crate::bytecode::{CHECK_ALLOWS_NIL, CaseType, Constant, FunctionId, Instruction, Opcode, TypeName};

/// The types that a value may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Types(u8);

impl Types {
    pub const NONE: Self = Self(0);
    pub const INT: Self = Self(1);
    pub const FLOAT: Self = Self(2);
    pub const CHAR: Self = Self(4);
    pub const OTHER: Self = Self(8);
    /// Whatever a variable can be given.
    pub const VALUE: Self = Self(15);
    pub const UNASSIGNED: Self = Self(16);
    pub const SLICE: Self = Self(32);
    pub const ANYTHING: Self = Self(63);

    pub fn within(self, other: Self) -> bool {
        self - other == Self::NONE
    }

    pub fn may_be(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    /// The scalar type that a case names.
    pub fn of_case(case_type: CaseType) -> Option<Self> {
        match case_type {
            CaseType::Int => Some(Self::INT),
            CaseType::Float => Some(Self::FLOAT),
            CaseType::Char => Some(Self::CHAR),
            _ => None,
        }
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Types {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Types {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// A constant that has no identity, and so can be copied freely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Nil,
    Int(i64),
    /// Its type is `OTHER`, since a typed instruction must not take it for a plain int.
    Bool(bool),
    /// By its bits, so that 0.0 and -0.0 differ.
    Float(u64),
    Char(u32),
    Type(TypeName),
    Function(FunctionId),
}

impl From<Scalar> for Constant {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Nil => Self::Nil,
            Scalar::Int(int) => Self::Int(int),
            Scalar::Bool(truth) => Self::Bool(truth),
            Scalar::Float(bits) => Self::Float(f64::from_bits(bits)),
            Scalar::Char(code) => Self::Char(code),
            Scalar::Type(name) => Self::Type(name),
            Scalar::Function(id) => Self::Function(id),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fact {
    pub types: Types,
    pub value: Option<Scalar>,
}

impl Fact {
    /// What holds of a value that is one or the other.
    #[inline]
    pub fn join(self, other: Self) -> Self {
        Self { types: self.types | other.types, value: self.value.filter(|_| self.value == other.value) }
    }
}

impl From<Types> for Fact {
    fn from(types: Types) -> Self {
        Self { types, value: None }
    }
}

impl From<Scalar> for Fact {
    fn from(scalar: Scalar) -> Self {
        let types = match scalar {
            Scalar::Int(_) => Types::INT,
            Scalar::Float(_) => Types::FLOAT,
            Scalar::Char(_) => Types::CHAR,
            _ => Types::OTHER,
        };
        Self { types, value: Some(scalar) }
    }
}

impl From<&Constant> for Fact {
    fn from(constant: &Constant) -> Self {
        match *constant {
            Constant::Unassigned => Types::UNASSIGNED.into(),
            Constant::Nil => Scalar::Nil.into(),
            Constant::Int(int) => Scalar::Int(int).into(),
            Constant::Bool(truth) => Scalar::Bool(truth).into(),
            Constant::Float(float) => Scalar::Float(float.to_bits()).into(),
            Constant::Char(code) => Scalar::Char(code).into(),
            Constant::Type(name) => Scalar::Type(name).into(),
            Constant::Function(id) => Scalar::Function(id).into(),
            Constant::Long(_) | Constant::String(_) | Constant::Library(_) => Types::OTHER.into(),
        }
    }
}

/// What an instruction does, if it does not throw.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub result: Fact,
    /// For a branch that always goes the same way.
    pub jumps: Option<bool>,
}

/// `foreign` is what calls and loads can give.
#[inline]
pub fn outcome(instruction: &Instruction, inputs: &[Fact], foreign: Types) -> Outcome {
    let opcode = instruction.opcode;
    let result = match (opcode, inputs) {
        (Opcode::Move, &[source]) => source,
        (_, &[source]) if checked_type(opcode) == Some(source.types) => source,
        (Opcode::Unslice, &[source]) if !source.types.may_be(Types::SLICE) => source,
        _ if checked_type(opcode).is_some() => {
            let nil = if instruction.operands[3] & CHECK_ALLOWS_NIL == 0 { Types::NONE } else { Types::OTHER };
            (checked_type(opcode).unwrap_or(foreign) | nil | inputs[0].types & Types::SLICE).into()
        }
        _ => constants::result(opcode, inputs).map_or_else(|| result_types(opcode, inputs, foreign).into(), Fact::from),
    };
    let jumps = match (opcode, inputs) {
        (Opcode::JumpAssigned, [source]) if source.types == Types::UNASSIGNED => Some(false),
        (Opcode::JumpAssigned, [source]) => (!source.types.may_be(Types::UNASSIGNED)).then_some(true),
        _ => constants::decision(opcode, inputs),
    };
    Outcome { result, jumps }
}

/// The scalar type that a check of an annotation gives.
#[inline]
pub fn checked_type(opcode: Opcode) -> Option<Types> {
    match opcode {
        Opcode::CheckInt => Some(Types::INT),
        Opcode::CheckFloat => Some(Types::FLOAT),
        Opcode::CheckChar => Some(Types::CHAR),
        _ => None,
    }
}

fn result_types(opcode: Opcode, inputs: &[Fact], foreign: Types) -> Types {
    use Opcode::*;
    let case = typed::proven_case(opcode, inputs).map(|case| &opcode.info().cases[usize::from(case)]);
    if let Some(types) = case.filter(|case| case.total).and_then(|case| Types::of_case(case.result?)) {
        return types;
    }
    let given = inputs.iter().fold(Types::NONE, |types, input| types | input.types);
    // An operator that is given a slice gives one.
    let or_slice = |types| types | given & Types::SLICE;
    match opcode {
        Add | Sub | Mul | Div | Rem | Negate | ToNumber => or_slice(match given - Types::SLICE {
            _ if inputs.iter().any(|input| input.types == Types::FLOAT) => Types::FLOAT,
            given if given.within(Types::INT | Types::CHAR) => Types::INT,
            given => Types::INT | Types::FLOAT | given & Types::OTHER,
        }),
        And | Or | Xor | ShiftLeft | ShiftRight | ShiftRightUnsigned | Complement | Not | ToInt | Length | Contains
        | Less | LessEqual | Equal | NotEqual | Same | NotSame => or_slice(Types::INT),
        ToFloat => or_slice(Types::FLOAT),
        ToChar => or_slice(Types::CHAR),
        StepLess | StepLessEqual | NextEntry | FoldAnd | FoldOr | FoldXor => Types::INT,
        Sqrt | Sin | Cos | Tan | Asin | Acos | Atan | Log | Log2 | Log10 | Exp => Types::FLOAT,
        Unassign => Types::UNASSIGNED,
        Slice => Types::SLICE,
        Unslice => (given - Types::SLICE) | Types::OTHER,
        CallLax | CallBuiltin | CallExtern | ApplyExtern | GetExtern | GetLibrary | Recall => {
            foreign | Types::UNASSIGNED
        }
        _ => or_slice(foreign),
    }
}
