//! Statements and blocks, and recovery from syntax errors.

use nom::sequence::terminated;
use nom::{Err, Parser};

use super::expression::{blank, expression, expression_from, expression_into, operand, operand_into, parenthesized};
use super::input::{Input, Mismatch, Outcome, after, bracketed, repeated, separated, token};
use super::{declaration, habits, loops};
use crate::syntax::ast::{BinaryOp, Block, Case, Catch, Expr, ExprKind, If, Mark, Match, Stmt, StmtKind, Try, Wait};
use crate::syntax::lexer::Tok;
use crate::syntax::{Pos, Problem};

/// After this many errors the rest of the text is not read.
const MAX_PROBLEMS: usize = 50;

/// What may end a simple statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Semicolon,
    /// Also the `)` or `,` of the `for` header or `try` operator around it.
    Bracket,
}

#[inline(always)]
pub(super) fn end(input: Input, ending: Ending) -> Outcome<()> {
    match input.kind() {
        Tok::Semicolon => Ok((input.next(), ())),
        Tok::RightParen | Tok::Comma if ending == Ending::Bracket => Ok((input, ())),
        Tok::End if input.context.workspace.options.interactive => Ok((input, ())),
        _ if input.is_lenient() => Ok((input, ())),
        _ => input.expected("`;`"),
    }
}

/// Whether a simple statement may end before this token, even without lenience.
pub(super) fn ends_here(input: Input, ending: Ending) -> bool {
    end(input, ending).is_ok() && matches!(input.kind(), Tok::Semicolon | Tok::RightParen | Tok::Comma | Tok::End)
}

pub(super) fn file(input: Input<'_>) -> &[Stmt<'_>] {
    statements(input, |kind| kind == Tok::End).1
}

fn statements<'a>(mut input: Input<'a>, closes: impl Fn(Tok) -> bool) -> (Input<'a>, &'a [Stmt<'a>]) {
    let mut list = Vec::new();
    let progress = input.context.progress;
    while !closes(input.kind()) && input.kind() != Tok::End && !progress.abandoned.get() {
        match statement(input, Ending::Semicolon) {
            Ok((rest, statement)) => {
                list.push(statement);
                // A lenient rule can succeed on nothing.
                input = if rest.pos() == input.pos() { rest.next() } else { rest };
            }
            Err(Err::Error(mismatch) | Err::Failure(mismatch)) => input = recover(input, &mismatch),
            Err(Err::Incomplete(_)) => break,
        }
    }
    (input, input.arena().alloc_slice_fill_iter(list))
}

/// Reports a mismatch and skips the statement that begins at `start`.
#[cold]
fn recover<'a>(start: Input<'a>, mismatch: &Mismatch<'a>) -> Input<'a> {
    let progress = start.context.progress;
    let known = progress.problems.borrow().len();
    mismatch.report();
    if let Some(problem) = progress.problems.borrow_mut().get_mut(known) {
        problem.notes.extend(habits::hint(start, mismatch.at).map(|hint| (None, hint.to_owned())));
    }
    if progress.problems.borrow().len() >= MAX_PROBLEMS && !start.is_lenient() {
        start.abandon(Problem::new(mismatch.at.pos(), "too many errors; the rest was not read"));
    }
    let (mut input, mut braces) = (start, 0u32);
    // The semicolons in the header of a `for` do not end it.
    let mut header_parens = None::<u32>;
    while input.kind() != Tok::End && !progress.abandoned.get() {
        let (kind, rest, past_fault) = (input.kind(), input.next(), input.pos() >= mismatch.at.pos());
        match kind {
            Tok::For if braces == 0 => header_parens = Some(0),
            Tok::LeftParen => header_parens = header_parens.map(|open| open + 1),
            Tok::RightParen => header_parens = header_parens.filter(|&open| open > 1).map(|open| open - 1),
            Tok::LeftBrace => braces += 1,
            Tok::RightBrace | Tok::Case if braces == 0 && input.pos() > start.pos() => return input,
            Tok::RightBrace => (braces, header_parens) = (braces.saturating_sub(1), None),
            _ => {}
        }
        let ends = match kind {
            Tok::Semicolon => header_parens.is_none(),
            Tok::RightBrace => !matches!(rest.kind(), Tok::RightParen | Tok::RightBracket | Tok::Comma),
            _ => kind == Tok::OpenString,
        };
        input = rest;
        if ends && past_fault && braces == 0 && !matches!(rest.kind(), Tok::Else | Tok::Catch) && !starts_finally(rest)
        {
            break;
        }
    }
    input
}

/// Statements with includes of their own.
pub(super) fn scope<'a>(input: Input<'a>, closes: impl Fn(Tok) -> bool) -> (Input<'a>, Block<'a>) {
    let included = &input.context.progress.included;
    let outer = included.take();
    let (rest, statements) = statements(input, closes);
    included.replace(outer);
    (rest, Block { statements, end: rest.pos(), mark: Mark::new(0) })
}

pub(super) fn block(input: Input) -> Outcome<Block> {
    let (inside, open) = token(Tok::LeftBrace)(input)?;
    let (rest, block) = scope(inside, |kind| kind == Tok::RightBrace);
    if rest.kind() == Tok::RightBrace {
        return Ok((rest.next(), block));
    }
    let problems = &input.context.progress.problems;
    let known = problems.borrow().len();
    Mismatch { at: rest, expected: "`}`" }.report();
    if let Some(problem) = problems.borrow_mut().get_mut(known) {
        problem.notes.push((Some(open), "the block opens here".to_owned()));
    }
    Ok((rest, block))
}

#[inline]
pub(super) fn statement(input: Input, ending: Ending) -> Outcome<Stmt> {
    if input.kind() == Tok::Ident && !matches!(input.text(), "include" | "import" | "require" | "while") {
        let mut first = blank();
        let (rest, ()) = operand_into(input, &mut first)?;
        return simple(rest, first, input.pos(), ending);
    }
    input.nested(|input| other_statement(input, ending))
}

#[inline(never)]
fn other_statement(input: Input, ending: Ending) -> Outcome<Stmt> {
    let (rest, pos) = (input.next(), input.pos());
    let ended = |input| end(input, ending);
    let inner = |input| statement(input, ending);
    let (rest, kind) = match input.kind() {
        Tok::Semicolon => (rest, StmtKind::Empty),
        Tok::RightParen | Tok::Comma if ending == Ending::Bracket => (input, StmtKind::Empty),
        Tok::LeftBrace => block.map(|block| StmtKind::Block(input.alloc(block))).parse(input)?,
        Tok::If => (parenthesized, inner, after(Tok::Else, inner))
            .map(|(condition, then, otherwise)| StmtKind::If(input.alloc(If { condition, then, otherwise })))
            .parse(rest)?,
        Tok::For => loops::for_loop(rest, ending)?,
        Tok::Ident if input.text() == "while" && rest.kind() == Tok::LeftParen => {
            return loops::while_loop(input, ending);
        }
        Tok::Pmatch | Tok::Rmatch => match_cases(rest, input.kind() == Tok::Rmatch)?,
        Tok::Break => (ended(rest)?.0, StmtKind::Break),
        Tok::Continue => (ended(rest)?.0, StmtKind::Continue),
        Tok::Return if ends_here(rest, ending) => (ended(rest)?.0, StmtKind::Return(None)),
        Tok::Return => {
            terminated(expression, ended).map(|value| StmtKind::Return(Some(input.alloc(value)))).parse(rest)?
        }
        Tok::Throw => terminated(expression, ended).map(|value| StmtKind::Throw(input.alloc(value))).parse(rest)?,
        Tok::Wait => (parenthesized, inner)
            .map(|(condition, body)| StmtKind::Wait(input.alloc(Wait { condition, body })))
            .parse(rest)?,
        Tok::Try if rest.kind() != Tok::LeftParen => (block, repeated(Tok::Catch, catch), finally)
            .map(|(body, catches, finally)| StmtKind::Try(input.alloc(Try { body, catches, finally })))
            .parse(rest)?,
        Tok::CCode => (rest, StmtKind::CCode(input.alloc(&input.text()[2..input.text().len() - 2]))),
        Tok::Increment | Tok::Decrement => {
            let (rest, target) = terminated(operand, ended).parse(rest)?;
            (rest, step(input, target))
        }
        _ if declaration::starts(input) => declaration::declaration(input, ending)?,
        _ => {
            let (rest, first) = operand(input).map_err(|error| {
                error.map(|miss| if miss.at.pos() == pos { Mismatch { expected: "a statement", ..miss } } else { miss })
            })?;
            return simple(rest, first, pos, ending);
        }
    };
    Ok((rest, Stmt { kind, pos }))
}

/// An assignment or an expression statement, of which the first operand has been read.
#[inline(always)]
pub(super) fn simple<'a>(input: Input<'a>, first: Expr<'a>, start: Pos, ending: Ending) -> Outcome<'a, Stmt<'a>> {
    let (rest, kind, pos) = match input.kind() {
        Tok::Assign | Tok::AssignWith(_) => {
            let op = if let Tok::AssignWith(op) = input.kind() { Some(op) } else { None };
            let operands = input.arena().alloc_with(|| [blank(), blank()]);
            let (rest, ()) = expression_into(input.next(), &mut operands[1])?;
            operands[0] = first;
            (rest, StmtKind::Assign(op, operands), input.pos())
        }
        Tok::Increment | Tok::Decrement => (input.next(), step(input, first), input.pos()),
        _ => {
            let (rest, value) = expression_from(input, first)?;
            (rest, StmtKind::Expr(input.alloc(value)), start)
        }
    };
    Ok((end(rest, ending)?.0, Stmt { kind, pos }))
}

/// The assignment that the `++` or `--` at `operator` stands for.
fn step<'a>(operator: Input<'a>, target: Expr<'a>) -> StmtKind<'a> {
    let op = if operator.kind() == Tok::Increment { BinaryOp::Add } else { BinaryOp::Subtract };
    StmtKind::Assign(Some(op), operator.alloc([target, Expr::new(ExprKind::Int(1), operator.pos())]))
}

fn match_cases(input: Input, is_regex: bool) -> Outcome<StmtKind> {
    fn case(input: Input) -> Outcome<Case> {
        let (rest, (patterns, guard, _)) =
            (separated(Tok::Comma, expression), after(Tok::If, expression), token(Tok::Colon)).parse(input.next())?;
        let (rest, body) = scope(rest, |kind| matches!(kind, Tok::Case | Tok::RightBrace));
        Ok((rest, Case { patterns, guard, body }))
    }
    let (rest, (subject, _, cases)) = (parenthesized, token(Tok::LeftBrace), repeated(Tok::Case, case)).parse(input)?;
    match rest.kind() {
        Tok::RightBrace => Ok((rest.next(), StmtKind::Match(input.alloc(Match { is_regex, subject, cases })))),
        _ => rest.expected("`case` or `}`"),
    }
}

fn catch(input: Input) -> Outcome<Catch> {
    if input.next().kind() == Tok::LeftParen && input.next().next().kind() == Tok::RightParen {
        return input.next().next().expected("an exception class");
    }
    let classes = bracketed(Tok::LeftParen, expression, Tok::RightParen);
    (token(Tok::Catch), classes, block).map(|(pos, classes, body)| Catch { pos, classes, body }).parse(input)
}

fn starts_finally(input: Input) -> bool {
    input.is_word("finally") && input.next().kind() == Tok::LeftBrace
}

fn finally(input: Input) -> Outcome<Option<Block>> {
    if starts_finally(input) { block.map(Some).parse(input.next()) } else { Ok((input, None)) }
}
