//! The parsers' input and error types, and the smallest parsers.

use std::ops::Range;

use bumpalo::Bump;
use bumpalo::collections::Vec;
use nom::error::{ErrorKind, ParseError};
use nom::{Err, IResult, Parser};

use super::Progress;
use crate::syntax::ast::{BinaryOp, Ident, Mark};
use crate::syntax::lexer::{Tok, Token, next_token};
use crate::syntax::{KEYWORDS, MAX_NESTING, Pos, Problem, SourceFile, Symbol, Workspace};

/// The file being parsed.
pub(super) struct Context<'a> {
    pub workspace: &'a Workspace,
    pub progress: &'a Progress<'a>,
    pub file: &'a SourceFile,
    text: &'a str,
}

impl<'a> Context<'a> {
    pub fn new(workspace: &'a Workspace, progress: &'a Progress<'a>, file: &'a SourceFile) -> &'a Self {
        workspace.arena.alloc(Self { workspace, progress, file, text: &file.text })
    }
}

/// A place in the token stream.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub context: &'a Context<'a>,
    token: Token,
}

/// The token at which a rule failed, and what should have been there.
pub(super) struct Mismatch<'a> {
    pub at: Input<'a>,
    pub expected: &'static str,
}

pub(super) type Outcome<'a, T> = IResult<Input<'a>, T, Mismatch<'a>>;

impl<'a> ParseError<Input<'a>> for Mismatch<'a> {
    fn from_error_kind(at: Input<'a>, _: ErrorKind) -> Self {
        Self { at, expected: "something else" }
    }

    fn append(_: Input<'a>, _: ErrorKind, other: Self) -> Self {
        other
    }
}

impl<'a> Input<'a> {
    pub fn start(context: &'a Context<'a>) -> Self {
        Self { context, token: next_token(context.text, 0) }
    }

    /// The tokens in a part of this one, which is given by offsets in its text.
    pub fn inside(self, part: Range<usize>) -> Self {
        let start = self.token.start as usize;
        let context = self.alloc(Context { text: &self.context.text[..start + part.end], ..*self.context });
        Self { context, token: next_token(context.text, start + part.start) }
    }

    #[inline]
    pub fn is_lenient(self) -> bool {
        self.context.workspace.options.is_lenient
    }

    /// Whether this is the name `word`, which has a meaning only in some places.
    #[inline]
    pub fn is_word(self, word: &str) -> bool {
        self.kind() == Tok::Ident && self.text() == word
    }

    #[inline(always)]
    pub fn next(self) -> Self {
        Self { token: next_token(self.context.text, self.token.end(self.context.text)), ..self }
    }

    #[inline(always)]
    pub fn kind(self) -> Tok {
        self.token.kind
    }

    #[inline(always)]
    pub fn pos(self) -> Pos {
        Pos(self.context.file.start.0 + self.token.start)
    }

    #[inline(always)]
    pub fn text(self) -> &'a str {
        &self.context.text[self.token.start as usize..self.token.end(self.context.text)]
    }

    #[inline(always)]
    pub fn symbol(self) -> Symbol {
        self.context.workspace.names.intern(self.text())
    }

    #[inline]
    pub fn arena(self) -> &'a Bump {
        &self.context.workspace.arena
    }

    #[inline(always)]
    pub fn alloc<T>(self, value: T) -> &'a T {
        self.arena().alloc(value)
    }

    /// Records an error that does not stop the parse.
    #[cold]
    pub fn report(self, problem: Problem) {
        if !self.context.progress.abandoned.get() {
            self.context.progress.problems.borrow_mut().push(problem);
        }
    }

    /// Records an error that costs the tree a statement.
    fn report_gap(self, problem: Problem) {
        let first_gap = &self.context.progress.first_gap;
        first_gap.set(first_gap.get().or(Some(problem.pos)));
        self.report(problem);
    }

    /// Records an error after which nothing more is read.
    #[cold]
    pub fn abandon(self, problem: Problem) {
        self.report_gap(problem);
        self.context.progress.abandoned.set(true);
    }

    pub fn expected<T>(self, expected: &'static str) -> Outcome<'a, T> {
        Err(Err::Error(Mismatch { at: self, expected }))
    }

    /// Runs a rule one level deeper.
    #[inline]
    pub fn nested<T>(self, rule: impl FnOnce(Self) -> Outcome<'a, T>) -> Outcome<'a, T> {
        let depth = &self.context.progress.depth;
        if depth.get() >= MAX_NESTING {
            return self.too_deep();
        }
        depth.set(depth.get() + 1);
        let outcome = rule(self);
        depth.set(depth.get() - 1);
        outcome
    }

    #[cold]
    fn too_deep<T>(self) -> Outcome<'a, T> {
        self.abandon(Problem::new(self.pos(), format!("the program nests deeper than {MAX_NESTING} levels")));
        self.expected("less nesting")
    }
}

impl Mismatch<'_> {
    #[cold]
    pub fn report(&self) {
        let Self { at, expected } = *self;
        let (progress, file) = (at.context.progress, at.context.file);
        let is_unclosed = matches!(at.kind(), Tok::OpenComment | Tok::OpenCCode | Tok::OpenRawString);
        let pos = if is_unclosed { at.next().pos() } else { at.pos() };
        let found = |what: &str| format!("syntax error: expected {expected}, found {what}");
        let message = match at.kind() {
            Tok::OpenComment => "a comment has no closing `*/`".to_owned(),
            Tok::OpenCCode if at.text().starts_with("%{") => "C code has no closing `%}`".to_owned(),
            Tok::OpenCCode => "C code has no closing `%>`".to_owned(),
            Tok::OpenRawString => "a raw string has no closing backquote".to_owned(),
            Tok::OpenString if at.text().starts_with('$') => {
                format!("a closing {} or }} is missing from this line; `{{{{` stands for a brace", &at.text()[1..2])
            }
            Tok::OpenString => format!("the closing {} is missing from this line", &at.text()[..1]),
            Tok::Stray => {
                let stray = at.text().chars().next().unwrap_or_default();
                format!("stray character `{}` (U+{:04X})", stray.escape_debug(), stray as u32)
            }
            Tok::End => found("the end of the input"),
            Tok::String | Tok::RawString | Tok::Interpolation => found("a string"),
            Tok::CCode => found("C code"),
            _ if KEYWORDS.contains(&at.text()) => found(&format!("the keyword `{}`", at.text())),
            _ => found(&format!("`{}`", at.text())),
        };
        if progress.problems.borrow().last().is_some_and(|last| last.pos == pos) {
            return;
        }
        let ends_early = (is_unclosed || at.kind() == Tok::End) && at.context.text.len() == file.text.len();
        if ends_early && file.included_at.is_none() && progress.problems.borrow().is_empty() {
            progress.incomplete.set(true);
        }
        let mut problem = Problem::new(pos, message);
        if at.kind() == Tok::Assign && expected == "`)`" {
            problem = problem.hint("an assignment is a statement, not a value; `==` compares");
        }
        if is_unclosed {
            return at.report_gap(problem.note(at.pos(), "it starts here"));
        }
        if expected == "`}`" || at.kind() == Tok::RightBrace && expected == "a statement" {
            // A brace is missing or in excess somewhere before, so no scope can be trusted.
            progress.first_gap.set(Some(file.start));
        }
        let text_end = Pos(file.start.0 + file.text[..(pos.0 - file.start.0) as usize].trim_end().len() as u32);
        let line_of = |pos| file.line_and_column(pos).0;
        if (expected == "`;`" || at.kind() == Tok::End) && expected != "`}`" && line_of(text_end) != line_of(pos) {
            problem = problem.note(text_end, "the statement so far ends here");
        }
        at.report_gap(problem);
    }
}

fn spelling(kind: Tok) -> &'static str {
    match kind {
        Tok::LeftParen => "`(`",
        Tok::RightParen => "`)`",
        Tok::LeftBracket => "`[`",
        Tok::RightBracket => "`]`",
        Tok::LeftBrace => "`{`",
        Tok::RightBrace => "`}`",
        Tok::Colon => "`:`",
        Tok::Semicolon => "`;`",
        Tok::Assign => "`=`",
        Tok::Binary(BinaryOp::In) => "`in`",
        _ => "another token",
    }
}

/// One token of that kind; yields its position.
#[inline]
pub(super) fn token<'a>(kind: Tok) -> impl Fn(Input<'a>) -> Outcome<'a, Pos> {
    move |input| match kind {
        _ if input.kind() == kind => Ok((input.next(), input.pos())),
        Tok::RightParen | Tok::RightBracket if input.is_lenient() => Ok((input, input.pos())),
        _ => input.expected(spelling(kind)),
    }
}

pub(super) fn identifier(input: Input) -> Outcome<Ident> {
    match input.kind() {
        Tok::Ident => Ok((input.next(), Ident { name: input.symbol(), pos: input.pos(), mark: Mark::new(0) })),
        _ => input.expected("a name"),
    }
}

/// `[ introducer rule ]`: once the introducer is seen, the rule must follow.
pub(super) fn after<'a, T>(
    introducer: Tok,
    mut rule: impl Parser<Input<'a>, Output = T, Error = Mismatch<'a>>,
) -> impl FnMut(Input<'a>) -> Outcome<'a, Option<T>> {
    move |input| match input.kind() == introducer {
        true => rule.parse(input.next()).map(|(rest, value)| (rest, Some(value))),
        false => Ok((input, None)),
    }
}

/// `item { separator item }`, gathered in the arena.
pub(super) fn separated<'a, T: 'a>(
    separator: Tok,
    mut item: impl Parser<Input<'a>, Output = T, Error = Mismatch<'a>>,
) -> impl FnMut(Input<'a>) -> Outcome<'a, &'a [T]> {
    move |mut input| {
        let mut items = Vec::with_capacity_in(2, input.arena());
        loop {
            let (rest, value) = item.parse(input)?;
            items.push(value);
            if rest.kind() != separator {
                return Ok((rest, items.into_bump_slice()));
            }
            input = rest.next();
        }
    }
}

/// `open [ item { "," item } [ "," ] ] close`
pub(super) fn bracketed<'a, T: 'a>(
    open: Tok,
    mut item: impl Parser<Input<'a>, Output = T, Error = Mismatch<'a>>,
    close: Tok,
) -> impl FnMut(Input<'a>) -> Outcome<'a, &'a [T]> {
    move |input| {
        let (mut input, _) = token(open)(input)?;
        let mut items = Vec::with_capacity_in(if input.kind() == close { 0 } else { 2 }, input.arena());
        while input.kind() != close {
            let (rest, value) = item.parse(input)?;
            items.push(value);
            input = match rest.kind() {
                Tok::Comma => rest.next(),
                kind if kind == close => rest,
                _ if rest.is_lenient() => return Ok((rest, items.into_bump_slice())),
                _ => return rest.expected(if close == Tok::RightParen { "`,` or `)`" } else { "`,` or `]`" }),
            };
        }
        Ok((input.next(), items.into_bump_slice()))
    }
}

/// `{ introducer rule }`, gathered in the arena. The rule consumes the introducer.
pub(super) fn repeated<'a, T: 'a>(
    introducer: Tok,
    mut rule: impl Parser<Input<'a>, Output = T, Error = Mismatch<'a>>,
) -> impl FnMut(Input<'a>) -> Outcome<'a, &'a [T]> {
    move |mut input| {
        let mut items = Vec::new_in(input.arena());
        while input.kind() == introducer {
            let (rest, item) = rule.parse(input)?;
            items.push(item);
            input = rest;
        }
        Ok((input, items.into_bump_slice()))
    }
}
