//! The cases of the instructions, as data. The build script makes them from `c_templates/`.

use super::Element;

/// What a case of an instruction asks of an operand, or promises of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaseType {
    Any,
    Nil,
    Int,
    Bool,
    Float,
    Char,
    Type,
    Long,
    Vec,
    /// A string among the function's constants.
    Literal,
    Tab,
    Obj,
    Fun,
    Readable(Element),
    Writable(Element),
}

impl CaseType {
    pub fn element(self) -> Option<Element> {
        if let Self::Readable(element) | Self::Writable(element) = self { Some(element) } else { None }
    }
}

/// Something that a template reads. Each but the last holds the number of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Input(u8),
    Tag(u8),
    Data(u8),
    Length(u8),
    /// The operand at this place, which is not a value.
    Operand(u8),
    /// Where a table has the value of a key, or null.
    Entry {
        table: u8,
        key: u8,
    },
}

/// What a case tests of its inputs before its template runs, in a form that the JIT can reason about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precondition {
    InBounds {
        vector: u8,
        index: u8,
    },
    /// Neither 0 nor -1.
    Divisor(u8),
}

#[derive(Clone, Copy, Debug)]
pub enum Piece {
    Text(&'static str),
    /// An index into [`Case::parts`].
    Part(u8),
    Result,
    /// The variable that tells whether a branch is taken.
    Taken,
    /// The label to go to when the case gives up.
    Fail,
    /// Of a statement.
    End,
}

/// A fast path of an instruction.
#[derive(Debug)]
pub struct Case {
    /// Its input types, as in `int_int`.
    pub name: &'static str,
    pub result: Option<CaseType>,
    /// One for each `In` or `String` operand.
    pub inputs: &'static [CaseType],
    pub preconditions: &'static [Precondition],
    pub parts: &'static [Part],
    /// The minimized C.
    pub template: &'static [Piece],
    /// Whether operands of these types are all that it needs.
    pub total: bool,
    /// Whether the template may fail, or throw, before it has had any effect.
    pub gives_up: bool,
    pub throws: bool,
    pub freezes: bool,
    /// Whether the template reads nothing but its parts, the elements of vectors and the values of tables.
    pub is_pure: bool,
    /// Whether its result is its one part.
    pub is_copy: bool,
    /// Whether it does what the case for floats does, on its ints converted.
    pub widens: bool,
    /// Whether it also does all that the cases before it do.
    pub subsumes: bool,
}
