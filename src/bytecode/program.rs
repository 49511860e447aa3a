//! A compiled program: functions, the blocks that have instances, and what they name.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Instruction;

/// An index into [`Program::functions`].
pub type FunctionId = u32;
/// An index into [`Program::blocks`].
pub type BlockId = u32;
/// An index into [`Program::names`].
pub type NameId = u32;

/// The block of the top-level variables that others can see. It has one instance.
pub const TOP_LEVEL: BlockId = 0;

/// The name of the last slot of an exception, which tells where it was thrown and is no part of its value.
pub const ORIGIN_SLOT: &str = "$origin";

/// The most registers of one function.
pub const MAX_REGISTERS: u32 = 1 << 20;
/// The most parameters of one function.
pub const MAX_PARAMETERS: u32 = 60_000;
/// The most slots of one block, the top level included.
pub const MAX_SLOTS: u32 = 1 << 20;
/// The most functions, and the most blocks, of one program.
pub const MAX_FUNCTIONS: u32 = 1 << 23;

/// A REPL only ever appends to the vectors here, and to the top-level block's slots and members.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Program {
    pub files: Vec<SourceFile>,
    pub names: Vec<String>,
    pub functions: Vec<Function>,
    pub blocks: Vec<Block>,
    pub externs: Vec<super::Extern>,
    pub c_units: Vec<CUnit>,
    /// The library members written in Dino that were compiled in, by qualified name, as members of the top-level
    /// block. They are what `space.name` finds when a space is used as a value.
    pub library: Vec<(String, Member)>,
    /// The function to run: the program, or the REPL's latest input.
    pub main: FunctionId,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SourceFile {
    /// As diagnostics show it.
    pub name: String,
    /// Absent in a program read from a bytecode file.
    pub text: Option<Arc<str>>,
}

/// Lines and columns count from 1; a column stops at its greatest value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    pub file: u16,
    pub column: u16,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FunctionKind {
    #[default]
    Function,
    /// Its code makes the instance, with the parameters in its first slots, and returns it.
    Class,
    Fiber,
    /// The top-level code.
    Main,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Hint {
    #[default]
    None,
    Jit,
    Inline,
    Pure,
}

/// A class or function that another one `use`s.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Base {
    Function(FunctionId),
    /// An exception class, by qualified name.
    Library(NameId),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Function {
    /// Empty if it has none.
    pub name: String,
    pub kind: FunctionKind,
    pub hint: Hint,
    pub position: Position,
    /// Library code: its errors are reported at the call in the user's code, which therefore is never a tail call.
    pub in_library: bool,
    /// Declared and never defined: it has no code, and calling it throws `abstrcall`.
    pub is_abstract: bool,
    /// The block of the instance that it is bound to: the nearest one around it that has instances.
    pub context: BlockId,
    /// Everything that it uses, directly or not.
    pub bases: Vec<Base>,
    /// Counting `args`.
    pub parameters: u32,
    /// How many have no default, not counting `args`.
    pub required: u32,
    pub variadic: bool,
    /// The size of its frame, counting registers 0 and 1.
    pub registers: u32,
    /// The scope registers other than register 1, each with its block.
    pub scopes: Vec<(u32, BlockId)>,
    pub constants: Vec<Constant>,
    pub code: Vec<Instruction>,
    /// Innermost first.
    pub handlers: Vec<Handler>,
    /// For people only, outer scopes first. A bytecode file has none.
    pub variables: Vec<Variable>,
}

/// A variable that lives in a register.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    pub name: Arc<str>,
    pub register: u32,
    /// Where its block starts and ends.
    pub scope: [Position; 2],
}

impl Variable {
    /// Whether its block holds `position`.
    pub fn is_in_scope(&self, position: Position) -> bool {
        let [start, end] = self.scope.map(|limit| (limit.line, limit.column));
        position.file == self.scope[0].file && (start..=end).contains(&(position.line, position.column))
    }
}

impl Function {
    /// Where an exception thrown by instruction `pc` goes.
    pub fn handler_at(&self, pc: u32) -> Option<u32> {
        self.handlers.iter().find(|handler| (handler.start..handler.end).contains(&pc)).map(|handler| handler.target)
    }

    /// The name of the variable that a register holds in the code at `position`.
    pub fn variable_name(&self, register: u32, position: Position) -> Option<&str> {
        let holds = |variable: &&Variable| variable.register == register && variable.is_in_scope(position);
        self.variables.iter().rfind(holds).map(|variable| &*variable.name)
    }

    /// The block of the instances that a scope register holds.
    pub fn scope_block(&self, register: u32) -> Option<BlockId> {
        if register == super::CONTEXT_REGISTER {
            return Some(self.context);
        }
        self.scopes.iter().find(|scope| scope.0 == register).map(|scope| scope.1)
    }
}

/// An exception from the instructions `start..end` goes to `target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Handler {
    pub start: u32,
    pub end: u32,
    pub target: u32,
}

/// The values of `type (x)`. Where a type has a tag of its own, the numbers agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(u8)]
pub enum TypeName {
    Nil = 1,
    Int = 2,
    Float = 3,
    Char = 4,
    Type = 5,
    Hide = 6,
    Long = 8,
    Vector = 9,
    Table = 10,
    Object = 11,
    Function = 12,
    Thread = 13,
    Hideblock = 14,
    Class = 16,
    Fiber = 17,
}

impl From<FunctionKind> for TypeName {
    fn from(kind: FunctionKind) -> Self {
        match kind {
            FunctionKind::Class => Self::Class,
            FunctionKind::Fiber => Self::Fiber,
            _ => Self::Function,
        }
    }
}

impl TypeName {
    pub const ALL: [Self; 15] = {
        use TypeName::*;
        [Nil, Int, Float, Char, Type, Hide, Long, Vector, Table, Object, Function, Thread, Hideblock, Class, Fiber]
    };

    /// The keyword that names it.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Nil => "nil",
            Self::Int => "int",
            Self::Float => "float",
            Self::Char => "char",
            Self::Type => "type",
            Self::Hide => "hide",
            Self::Long => "long",
            Self::Vector => "vec",
            Self::Table => "tab",
            Self::Object => "obj",
            Self::Function => "fun",
            Self::Thread => "thread",
            Self::Hideblock => "hideblock",
            Self::Class => "class",
            Self::Fiber => "fiber",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Constant {
    /// Only for `move` and `return`.
    Unassigned,
    Nil,
    Int(i64),
    Bool(bool),
    Float(f64),
    Char(u32),
    /// Decimal digits, perhaps after a minus sign.
    Long(String),
    Type(TypeName),
    /// One frozen string for all evaluations: use it directly where its identity cannot be seen (an operand of an
    /// operator, a key being looked up, an argument of a builtin that keeps none), and through `new_string` elsewhere.
    String(Vec<u32>),
    /// A function, class or fiber whose context is the top level.
    Function(FunctionId),
    /// A builtin function, an exception class or a space, by qualified name (`io.putln`, `sys.enoent`, `math`).
    Library(NameId),
}

/// A block whose instances exist at run time: a class body, or one whose variables others can see.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Block {
    /// The function, class or fiber whose body it is. Absent for an inner block, and for the top level.
    pub function: Option<FunctionId>,
    /// Whether it is the body of an `obj`.
    pub is_singleton: bool,
    /// The block of its instances' contexts, which has a lower id. Absent only for the top level.
    pub parent: Option<BlockId>,
    /// The name of each slot, in order of declaration: a body's parameters come first.
    pub slots: Vec<NameId>,
    /// What `instance.name` can find. Of two with one name, the later counts.
    pub members: Vec<Declaration>,
    /// The functions whose code may reach its private members: its friends, and everything inside those and itself.
    pub trusted: Vec<FunctionId>,
    pub destroy: Option<FunctionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Declaration {
    pub name: NameId,
    pub public: bool,
    pub member: Member,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Member {
    Variable(u32),
    /// A `val` or an `obj`: a slot that `set_member` refuses.
    Value(u32),
    Function(FunctionId),
    /// An extern variable. An extern function is a [`Member::Function`] whose code is `apply_extern`.
    Extern(u32),
}

/// The inline C of one source file. A file with typed externs has one even if it has no fragment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CUnit {
    pub file: u16,
    /// Each with the line where it starts.
    pub fragments: Vec<(u32, String)>,
}
