//! What a program declares of C, and which such declarations make sense.

use serde::{Deserialize, Serialize};

use super::{BlockId, Position, Program};
pub use crate::syntax::externs::{Length, Passing, Plain};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Extern {
    pub name: String,
    pub position: Position,
    /// The shared library that has it, as the program names it.
    pub library: Option<String>,
    pub kind: ExternKind,
}

/// Those with a `unit` are checked against the headers, and wrapped, in the C of the file that declares them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ExternKind {
    Variable,
    Function,
    /// An ordinary C function.
    Typed {
        unit: u32,
        signature: CSignature,
    },
    /// A C expression that is only read: a macro, an enumerator or a variable.
    Constant {
        unit: u32,
        c_type: CType,
    },
    Class {
        unit: u32,
        class: CClass,
    },
}

/// A struct, or without `fields` a type of pointer.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CClass {
    /// Its instances have a slot for each field, and then [`Self::HIDDEN_SLOTS`].
    pub block: BlockId,
    /// The type, in C.
    pub spelling: String,
    pub fields: Option<Vec<(String, CType)>>,
    /// The C function that frees such a pointer.
    pub free: Option<String>,
}

impl CClass {
    /// The first holds the pointer, or the bytes of a struct that has undeclared fields. The second holds the memory
    /// at which C finds a struct that is passed as `var`.
    pub const HIDDEN_SLOTS: usize = 2;

    pub fn field_count(&self) -> usize {
        self.fields.as_ref().map_or(0, Vec::len)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CSignature {
    pub parameters: Vec<(Passing, CType)>,
    pub result: (Passing, CType),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CType {
    Plain(Plain),
    Counted(Length<String>),
    /// An earlier extern, which is a class.
    Class(u32),
    Callback(Box<CSignature>),
}

impl CSignature {
    /// The types of its parameters and of its result, if each is only a number or an address to C.
    pub fn unboxed(&self) -> Option<(Vec<Plain>, Plain)> {
        let among = |passed: &(Passing, CType), allowed: &[Plain]| match *passed {
            (Passing::Value, CType::Plain(plain)) if allowed.contains(&plain) => Some(plain),
            _ => None,
        };
        let parameters =
            self.parameters.iter().map(|it| among(it, &[Plain::Int, Plain::Float, Plain::Hide, Plain::Bytes]));
        parameters.collect::<Option<_>>().zip(among(&self.result, &[Plain::Int, Plain::Float, Plain::Nil]))
    }
}

impl ExternKind {
    pub fn signature(&self) -> Option<&CSignature> {
        if let Self::Typed { signature, .. } = self { Some(signature) } else { None }
    }

    pub fn unit(&self) -> Option<u32> {
        match *self {
            Self::Typed { unit, .. } | Self::Constant { unit, .. } | Self::Class { unit, .. } => Some(unit),
            Self::Variable | Self::Function => None,
        }
    }
}

impl Program {
    /// The extern class with that index.
    pub fn c_class(&self, index: u32) -> Option<&CClass> {
        if let ExternKind::Class { class, .. } = &self.externs.get(index as usize)?.kind { Some(class) } else { None }
    }

    /// A type as a program spells it, with classes named by `name`.
    pub fn spell_c_type(&self, c_type: &CType) -> String {
        match c_type {
            CType::Plain(plain) => plain.spelling().to_owned(),
            CType::Counted(_) => "bytes[…]".to_owned(),
            CType::Class(index) => self.externs.get(*index as usize).map_or(String::new(), |class| class.name.clone()),
            CType::Callback(_) => "fun".to_owned(),
        }
    }
}

/// Where a type stands.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Role {
    Parameter,
    Result,
    CallbackParameter,
    CallbackResult,
    Field,
    Constant,
}

type Verdict = Result<(), String>;

fn check_name(name: &str) -> Verdict {
    let is_word =
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_word { Ok(()) } else { Err(format!("{name:?} is not an identifier")) }
}

/// Checks the extern with one index.
struct Rules<'a>(&'a Program, u32);

impl Rules<'_> {
    fn passed(&self, role: Role, passing: Passing, c_type: &CType) -> Verdict {
        use {Passing::*, Plain::*, Role::*};
        let is_allowed = match (c_type, passing) {
            (CType::Plain(Int | Float | Char | Hide), Value) => true,
            (CType::Plain(Int | Float | Char | Hide | Text), Out) => role == Parameter,
            (CType::Plain(Nil), Value) => matches!(role, Result | CallbackResult),
            (CType::Plain(Text | Bytes), Value) => role != CallbackResult,
            (CType::Plain(Ints | Floats), Value) => matches!(role, Parameter | Field),
            (CType::Plain(Bytes | Ints | Floats), Var) => role == Parameter,
            (CType::Counted(Length::Function(name)), Value) => check_name(name).map(|()| role == Result)?,
            (CType::Counted(_), Value) => matches!(role, Result | CallbackParameter),
            (CType::Callback(signature), Value | Keep) if role == Parameter => {
                self.signature(signature, true).map(|()| true)?
            }
            (&CType::Class(index), _) => {
                let class = self
                    .0
                    .c_class(index)
                    .filter(|_| index < self.1)
                    .ok_or("the type is not an earlier extern class")?;
                match passing {
                    Value => true,
                    Out => role == Parameter,
                    Var => role == Parameter && class.fields.is_some(),
                    Free | OutBorrowed => role == Parameter && class.fields.is_none(),
                    Borrowed => role == Result && class.fields.is_none(),
                    Keep => false,
                }
            }
            _ => false,
        };
        let place =
            ["a parameter", "a result", "a callback's parameter", "a callback's result", "a field", "a constant"];
        let refusal =
            || format!("{} cannot be `{}{}`", place[role as usize], passing.spelling(), self.0.spell_c_type(c_type));
        if is_allowed { Ok(()) } else { Err(refusal()) }
    }

    fn signature(&self, signature: &CSignature, is_callback: bool) -> Verdict {
        let roles =
            if is_callback { [Role::CallbackParameter, Role::CallbackResult] } else { [Role::Parameter, Role::Result] };
        let parameters = signature.parameters.iter().map(|passed| (roles[0], passed));
        for (role, (passing, c_type)) in parameters.chain([(roles[1], &signature.result)]) {
            self.passed(role, *passing, c_type)?;
            if let CType::Counted(Length::Parameter(number)) = *c_type {
                let counter = signature.parameters.get((number as usize).wrapping_sub(1));
                counter
                    .filter(|counter| counter.1 == CType::Plain(Plain::Int))
                    .ok_or(format!("there is no int parameter {number} to give the length"))?;
            }
        }
        Ok(())
    }

    fn class(&self, class: &CClass) -> Verdict {
        // It becomes C text.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_ *".contains(c);
        if class.spelling.trim().is_empty() || !class.spelling.chars().all(is_plain) {
            return Err(format!("{:?} is not the name of a C type", class.spelling));
        }
        class.free.iter().try_for_each(|name| check_name(name))?;
        for (name, c_type) in class.fields.iter().flatten() {
            check_name(name).and_then(|()| self.passed(Role::Field, Passing::Value, c_type))?;
        }
        let slots = self
            .0
            .blocks
            .get(class.block as usize)
            .filter(|block| block.function.is_some())
            .map(|block| block.slots.len());
        if slots == Some(class.field_count() + CClass::HIDDEN_SLOTS) {
            Ok(())
        } else {
            Err("the class does not have a slot for each field".into())
        }
    }
}

/// What is wrong with the extern `index`, apart from its position and its unit.
pub fn check_extern(program: &Program, index: u32) -> Verdict {
    let (external, rules) = (&program.externs[index as usize], Rules(program, index));
    check_name(&external.name)?;
    match &external.kind {
        ExternKind::Variable | ExternKind::Function => Ok(()),
        ExternKind::Typed { signature, .. } => rules.signature(signature, false),
        ExternKind::Constant { c_type, .. } => rules.passed(Role::Constant, Passing::Value, c_type),
        ExternKind::Class { class, .. } => rules.class(class),
    }
}
