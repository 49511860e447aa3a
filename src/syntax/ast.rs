//! The tree. Nodes live in the workspace's arena and are never dropped.

use std::cell::Cell;

use super::{Pos, Symbol};

/// A number that name resolution leaves on a node for the passes after it.
pub type Mark = Cell<u32>;

/// An identifier that declares or names something.
#[derive(Debug)]
pub struct Ident {
    pub name: Symbol,
    pub pos: Pos,
    pub mark: Mark,
}

/// `pos` is the operator, bracket or dot that makes the node, or else its first token.
#[derive(Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub pos: Pos,
    pub mark: Mark,
}

#[derive(Debug)]
#[repr(u32)]
pub enum ExprKind<'a> {
    Nil,
    Int(i64),
    Long(&'a LongLiteral<'a>),
    Float(f64),
    Char(u32),
    /// Character codes, which need not be Unicode scalar values.
    String(&'a &'a [u32]),
    /// `$"…"`
    Interpolation(&'a &'a [Piece<'a>]),
    Type(TypeName),
    Name(Symbol),
    This,
    /// `_`
    Wildcard,
    /// `...`, and the name that may follow it.
    Rest(Option<&'a Expr<'a>>),
    /// Kept because parentheses turn a pattern into an expression.
    Paren(&'a Expr<'a>),
    Unary(UnaryOp, &'a Expr<'a>),
    /// `.+ v[:]` and its kin.
    Fold(BinaryOp, &'a Expr<'a>),
    Binary(BinaryOp, &'a [Expr<'a>; 2]),
    And(&'a [Expr<'a>; 2]),
    Or(&'a [Expr<'a>; 2]),
    Conditional(&'a [Expr<'a>; 3]),
    /// `vec (value, format)`
    Format(&'a [Expr<'a>; 2]),
    Vector(&'a &'a [Element<'a>]),
    Table(&'a &'a [Element<'a>]),
    Index(&'a [Expr<'a>; 2]),
    Slice(&'a Slice<'a>),
    Member(Symbol, &'a Expr<'a>),
    Call(&'a Call<'a>),
    Function(&'a Function<'a>),
    Try(&'a TryOperator<'a>),
}

/// A hole of an interpolated string, or the text between two holes as a string literal.
#[derive(Debug)]
pub struct Piece<'a> {
    pub value: Expr<'a>,
    /// What follows the colon, from its `%` on.
    pub format: Option<&'a [u32]>,
}

#[derive(Debug)]
pub struct LongLiteral<'a> {
    /// Without prefix, suffix and underscores.
    pub digits: &'a str,
    pub radix: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeName {
    Char,
    Int,
    Long,
    Float,
    Hide,
    HideBlock,
    Vec,
    Tab,
    Fun,
    Fiber,
    Class,
    Obj,
    Thread,
    Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Minus,
    Not,
    Complement,
    Length,
    Final,
    New,
    TypeOf,
    ToChar,
    ToInt,
    ToLong,
    ToFloat,
    ToVec,
    ToTab,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Concat,
    ShiftLeft,
    /// `>>`, which keeps the sign.
    ShiftRight,
    /// `>>>`
    ShiftRightLogical,
    BitAnd,
    BitXor,
    BitOr,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    Identical,
    NotIdentical,
    In,
}

/// `first` or `first : second`. In a vector a pair is count and value, in a table key and value.
#[derive(Debug)]
pub struct Element<'a> {
    pub first: Expr<'a>,
    pub second: Option<Expr<'a>>,
}

#[derive(Debug)]
pub struct Slice<'a> {
    pub vector: Expr<'a>,
    pub start: Option<Expr<'a>>,
    pub bound: Option<Expr<'a>>,
    pub step: Option<Expr<'a>>,
}

#[derive(Debug)]
pub struct Call<'a> {
    pub callee: Expr<'a>,
    pub arguments: &'a [Expr<'a>],
}

#[derive(Debug)]
pub struct TryOperator<'a> {
    pub statement: Stmt<'a>,
    /// Empty to catch everything.
    pub classes: &'a [Expr<'a>],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Public,
    Private,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Fun,
    Fiber,
    Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    Inline,
    Pure,
    Jit,
}

/// A function, fiber or class. The class behind an `obj` has the object's name.
#[derive(Debug)]
pub struct Function<'a> {
    pub kind: FunctionKind,
    pub name: Option<Ident>,
    pub pos: Pos,
    pub access: Option<Access>,
    pub is_final: bool,
    pub parameters: &'a [Parameter<'a>],
    /// The `...` that ends the parameters, under the name that follows it, or else `args`.
    pub rest: Option<Ident>,
    pub result: Option<&'a Annotation<'a>>,
    pub hint: Option<Hint>,
    /// `None` in a forward declaration.
    pub body: Option<Block<'a>>,
}

#[derive(Debug)]
pub struct Parameter<'a> {
    pub name: Ident,
    pub access: Option<Access>,
    pub is_val: bool,
    pub annotation: Option<&'a Annotation<'a>>,
    pub default: Option<Expr<'a>>,
}

/// A type after a colon.
#[derive(Debug)]
pub struct Annotation<'a> {
    pub kind: AnnotationKind<'a>,
    /// It ends in `?`.
    pub is_optional: bool,
    pub pos: Pos,
}

#[derive(Debug)]
pub enum AnnotationKind<'a> {
    Keyword(TypeName),
    Vector(&'a Annotation<'a>),
    Table([&'a Annotation<'a>; 2]),
    /// `str`, or a class after the modules and objects that hold it.
    Path(&'a [Ident]),
}

#[derive(Debug)]
pub struct Block<'a> {
    pub statements: &'a [Stmt<'a>],
    /// The closing brace, or whatever else ends the block.
    pub end: Pos,
    pub mark: Mark,
}

/// `pos` is the operator of an assignment, and otherwise the first token.
#[derive(Debug)]
pub struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    pub pos: Pos,
}

#[derive(Debug)]
pub enum StmtKind<'a> {
    Empty,
    Expr(&'a Expr<'a>),
    /// Target and value. `x++` is `x += 1`.
    Assign(Option<BinaryOp>, &'a [Expr<'a>; 2]),
    If(&'a If<'a>),
    /// Also a `while`, which has no start and no step.
    For(&'a For<'a>),
    ForIn(&'a ForIn<'a>),
    ForOf(&'a ForOf<'a>),
    Match(&'a Match<'a>),
    Break,
    Continue,
    Return(Option<&'a Expr<'a>>),
    Throw(&'a Expr<'a>),
    Wait(&'a Wait<'a>),
    Block(&'a Block<'a>),
    Try(&'a Try<'a>),
    /// The text between the brackets, which starts two bytes after `pos`.
    CCode(&'a &'a str),
    /// The statements of an included file. They belong to the surrounding block.
    Include(&'a &'a [Stmt<'a>]),
    Import(&'a &'a [Import<'a>]),
    Variables(&'a Variables<'a>),
    Externs(Option<Access>, &'a &'a [super::externs::Extern<'a>]),
    Function(&'a Function<'a>),
    Object(&'a Function<'a>),
    Friends(&'a &'a [Ident]),
    Use(&'a Use<'a>),
    Expose(&'a &'a [Expose<'a>]),
}

#[derive(Debug)]
pub struct If<'a> {
    pub condition: Expr<'a>,
    pub then: Stmt<'a>,
    pub otherwise: Option<Stmt<'a>>,
}

#[derive(Debug)]
pub struct For<'a> {
    pub start: Stmt<'a>,
    pub guard: Option<Expr<'a>>,
    pub step: Stmt<'a>,
    pub body: Stmt<'a>,
}

#[derive(Debug)]
pub struct ForIn<'a> {
    /// Set by `var` (false) or `val` (true) before the key, which is then a name.
    pub declares_val: Option<bool>,
    pub key: &'a Expr<'a>,
    pub annotation: Option<&'a Annotation<'a>>,
    pub table: Expr<'a>,
    pub body: Stmt<'a>,
}

#[derive(Debug)]
pub struct ForOf<'a> {
    /// Set by `var` (false) or `val` (true). Without either, `item` is a target to assign.
    pub declares_val: Option<bool>,
    pub key: Option<&'a Variable<'a>>,
    pub item: &'a Variable<'a>,
    pub source: Expr<'a>,
    /// The loop's one statement, in the scope of `key` and `item`.
    pub body: Block<'a>,
}

#[derive(Debug)]
pub struct Match<'a> {
    /// `rmatch` rather than `pmatch`.
    pub is_regex: bool,
    pub subject: Expr<'a>,
    pub cases: &'a [Case<'a>],
}

#[derive(Debug)]
pub struct Case<'a> {
    /// The alternatives: one at least.
    pub patterns: &'a [Expr<'a>],
    pub guard: Option<Expr<'a>>,
    pub body: Block<'a>,
}

#[derive(Debug)]
pub struct Wait<'a> {
    pub condition: Expr<'a>,
    pub body: Stmt<'a>,
}

#[derive(Debug)]
pub struct Try<'a> {
    pub body: Block<'a>,
    pub catches: &'a [Catch<'a>],
    pub finally: Option<Block<'a>>,
}

#[derive(Debug)]
pub struct Catch<'a> {
    pub pos: Pos,
    pub classes: &'a [Expr<'a>],
    pub body: Block<'a>,
}

#[derive(Debug)]
pub struct Variables<'a> {
    pub access: Option<Access>,
    pub is_val: bool,
    pub items: &'a [Variable<'a>],
}

/// A name, or a pattern with its value. `pos` is the `=` if there is one.
#[derive(Debug)]
pub struct Variable<'a> {
    pub pattern: Expr<'a>,
    /// Only a name can have one.
    pub annotation: Option<&'a Annotation<'a>>,
    pub value: Option<Expr<'a>>,
    pub pos: Pos,
}

#[derive(Debug)]
pub struct Import<'a> {
    /// As written, without `.d`.
    pub path: &'a str,
    pub pos: Pos,
    /// The name that it gets here.
    pub name: Ident,
    pub module: Module<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Module<'a> {
    /// The file as the class of an `obj`. Every import of it has the same one.
    Parsed(&'a Function<'a>),
    /// No folder has it. These are the paths that were tried.
    Missing(&'a str),
    /// The parser has reported why, or was told to read no other file.
    Unread,
}

#[derive(Debug)]
pub struct Use<'a> {
    /// The class's name, after those of the objects that hold it.
    pub path: &'a [Ident],
    pub items: &'a [UseItem],
}

#[derive(Debug)]
pub struct UseItem {
    pub is_later: bool,
    pub name: Ident,
    pub alias: Option<Ident>,
}

#[derive(Debug)]
pub struct Expose<'a> {
    pub path: &'a [Ident],
    pub alias: Option<Ident>,
    /// The path ends in `.*`.
    pub all: bool,
}

impl<'a> Expr<'a> {
    #[inline(always)]
    pub fn new(kind: ExprKind<'a>, pos: Pos) -> Self {
        Self { kind, pos, mark: Mark::new(0) }
    }

    /// The expression inside any parentheses.
    pub fn bare(&self) -> &Self {
        let mut expr = self;
        while let ExprKind::Paren(inner) = expr.kind {
            expr = inner;
        }
        expr
    }
}
