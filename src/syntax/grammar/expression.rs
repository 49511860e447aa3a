//! Expressions, by precedence climbing.

use nom::Parser;
use nom::sequence::{delimited, preceded};

use super::input::{Input, Outcome, after, bracketed, identifier, separated, token};
use super::statement::{Ending, statement};
use super::{declaration, interpolation};
use crate::syntax::ast::{BinaryOp, Call, Element, Expr, ExprKind, Slice, TryOperator, TypeName, UnaryOp};
use crate::syntax::lexer::Tok;
use crate::syntax::{Pos, Problem, literal};

const CONDITIONAL: u8 = 1;

pub(super) const BAD_ESCAPE: &str =
    "bad escape: `\\x` takes 2 hexadecimal digits, `\\u` takes 4, and `\\U` takes 8, up to 7fffffff";

/// How tightly an infix operator binds; 0 for any other token.
#[inline]
pub(super) fn precedence(kind: Tok) -> u8 {
    use BinaryOp::*;
    match kind {
        Tok::Question => CONDITIONAL,
        Tok::OrOr => 2,
        Tok::AndAnd => 3,
        Tok::Binary(op) => match op {
            In => 4,
            BitOr => 5,
            BitXor => 6,
            BitAnd => 7,
            Equal | NotEqual | Identical | NotIdentical => 8,
            Less | Greater | LessEqual | GreaterEqual => 9,
            ShiftLeft | ShiftRight | ShiftRightLogical => 10,
            Concat => 11,
            Add | Subtract => 12,
            Multiply | Divide | Remainder => 13,
        },
        _ => 0,
    }
}

pub(super) fn expression(input: Input) -> Outcome<Expr> {
    let mut expr = blank();
    Ok((expression_into(input, &mut expr)?.0, expr))
}

pub(super) fn parenthesized(input: Input) -> Outcome<Expr> {
    delimited(token(Tok::LeftParen), expression, token(Tok::RightParen)).parse(input)
}

/// The rest of an expression whose first operand has been read.
pub(super) fn expression_from<'a>(input: Input<'a>, mut first: Expr<'a>) -> Outcome<'a, Expr<'a>> {
    Ok((climb(input, CONDITIONAL, &mut first)?.0, first))
}

/// A node to be overwritten. The hot rules build nodes in place, because copying one just after writing its fields
/// stalls the processor.
#[inline(always)]
pub(super) fn blank<'a>() -> Expr<'a> {
    Expr::new(ExprKind::Nil, Pos(0))
}

#[inline(always)]
pub(super) fn expression_into<'a>(input: Input<'a>, place: &mut Expr<'a>) -> Outcome<'a, ()> {
    binding_at_least(input, CONDITIONAL, place)
}

fn binding_at_least<'a>(input: Input<'a>, least: u8, place: &mut Expr<'a>) -> Outcome<'a, ()> {
    climb(operand_into(input, place)?.0, least, place)
}

/// Applies the operators that bind at least so tightly to the operand in `left`.
#[inline(always)]
fn climb<'a>(mut input: Input<'a>, least: u8, left: &mut Expr<'a>) -> Outcome<'a, ()> {
    while precedence(input.kind()) >= least {
        let (operator, pos) = (input.kind(), input.pos());
        if operator == Tok::Question {
            return input.next().nested(|input| conditional(input, left, pos));
        }
        let operands = input.arena().alloc_with(|| [blank(), blank()]);
        input = binding_at_least(input.next(), precedence(operator) + 1, &mut operands[1])?.0;
        std::mem::swap(&mut operands[0], left);
        left.pos = pos;
        left.kind = match operator {
            Tok::Binary(op) => ExprKind::Binary(op, operands),
            Tok::AndAnd => ExprKind::And(operands),
            _ => ExprKind::Or(operands),
        };
    }
    Ok((input, ()))
}

#[inline(never)]
fn conditional<'a>(input: Input<'a>, place: &mut Expr<'a>, pos: Pos) -> Outcome<'a, ()> {
    let (rest, (then, otherwise)) = (expression, preceded(token(Tok::Colon), expression)).parse(input)?;
    let condition = std::mem::replace(place, blank());
    *place = Expr::new(ExprKind::Conditional(input.alloc([condition, then, otherwise])), pos);
    Ok((rest, ()))
}

/// A primary expression with its prefix and postfix operators.
pub(super) fn operand(input: Input) -> Outcome<Expr> {
    let mut expr = blank();
    Ok((operand_into(input, &mut expr)?.0, expr))
}

#[inline(always)]
pub(super) fn operand_into<'a>(input: Input<'a>, place: &mut Expr<'a>) -> Outcome<'a, ()> {
    place.pos = input.pos();
    place.kind = match input.kind() {
        Tok::Ident => ExprKind::Name(input.symbol()),
        Tok::SmallInt => ExprKind::Int(input.text().bytes().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'))),
        _ => return rebuild(input, place, |input, _| compound_operand(input)),
    };
    let rest = input.next();
    match rest.kind() {
        Tok::LeftParen | Tok::LeftBracket | Tok::Dot => rebuild(rest, place, postfixes),
        _ => Ok((rest, ())),
    }
}

/// Replaces a node by what a rule, one level deeper, makes of it.
#[inline(never)]
fn rebuild<'a>(
    input: Input<'a>,
    place: &mut Expr<'a>,
    rule: impl FnOnce(Input<'a>, Expr<'a>) -> Outcome<'a, Expr<'a>>,
) -> Outcome<'a, ()> {
    let rest;
    (rest, *place) = input.nested(|input| rule(input, std::mem::replace(place, blank())))?;
    Ok((rest, ()))
}

#[inline(never)]
fn compound_operand(input: Input) -> Outcome<Expr> {
    let op = match input.kind() {
        Tok::Binary(BinaryOp::Add) => UnaryOp::Plus,
        Tok::Binary(BinaryOp::Subtract) => UnaryOp::Minus,
        Tok::Bang => UnaryOp::Not,
        Tok::Tilde => UnaryOp::Complement,
        Tok::Hash => UnaryOp::Length,
        Tok::New => UnaryOp::New,
        Tok::Final if !declaration::starts_function(input) => UnaryOp::Final,
        Tok::Fold(op) => {
            let (rest, inner) = operand(input.next())?;
            return Ok((rest, Expr::new(ExprKind::Fold(op, input.alloc(inner)), input.pos())));
        }
        _ => {
            let (rest, kind) = primary(input)?;
            return postfixes(rest, Expr::new(kind, input.pos()));
        }
    };
    let (rest, inner) = operand(input.next())?;
    Ok((rest, Expr::new(ExprKind::Unary(op, input.alloc(inner)), input.pos())))
}

#[inline(never)]
pub(super) fn postfixes<'a>(mut input: Input<'a>, mut base: Expr<'a>) -> Outcome<'a, Expr<'a>> {
    loop {
        let (rest, kind) = match input.kind() {
            Tok::LeftParen => {
                let (rest, arguments) = bracketed(Tok::LeftParen, expression, Tok::RightParen)(input)?;
                (rest, ExprKind::Call(input.alloc(Call { callee: base, arguments })))
            }
            Tok::LeftBracket => subscript(input.next(), base)?,
            Tok::Dot if input.next().kind() != Tok::Ident && input.is_lenient() => return Ok((input.next(), base)),
            Tok::Dot => {
                let (rest, member) = identifier(input.next())?;
                (rest, ExprKind::Member(member.name, input.alloc(base)))
            }
            _ => return Ok((input, base)),
        };
        (base, input) = (Expr::new(kind, input.pos()), rest);
    }
}

/// `index "]"` or `[start] ":" [bound] [":" [step]] "]"`
fn subscript<'a>(input: Input<'a>, vector: Expr<'a>) -> Outcome<'a, ExprKind<'a>> {
    fn part(input: Input) -> Outcome<Option<Expr>> {
        match input.kind() {
            Tok::Colon | Tok::RightBracket => Ok((input, None)),
            _ => expression.map(Some).parse(input),
        }
    }
    let (input, start) = part(input)?;
    let (input, kind) = match (input.kind(), start) {
        (Tok::Colon, start) => {
            let (input, (bound, step)) = (part, after(Tok::Colon, part)).parse(input.next())?;
            (input, ExprKind::Slice(input.alloc(Slice { vector, start, bound, step: step.flatten() })))
        }
        (_, Some(index)) => (input, ExprKind::Index(input.alloc([vector, index]))),
        (_, None) => return input.expected("an index"),
    };
    Ok((token(Tok::RightBracket)(input)?.0, kind))
}

fn primary(input: Input) -> Outcome<ExprKind> {
    let kind = match input.kind() {
        Tok::Nil => ExprKind::Nil,
        Tok::This => ExprKind::This,
        Tok::Underscore => ExprKind::Wildcard,
        Tok::Ellipsis if input.next().kind() == Tok::Ident => {
            return operand.map(|name| ExprKind::Rest(Some(input.alloc(name)))).parse(input.next());
        }
        Tok::Ellipsis => ExprKind::Rest(None),
        Tok::Number => number(input),
        Tok::String | Tok::RawString => ExprKind::String(input.alloc(characters(input).unwrap_or(&[]))),
        Tok::Interpolation => interpolation::pieces(input),
        Tok::Char => character(input),
        Tok::LeftParen => return parenthesized.map(|inner| ExprKind::Paren(input.alloc(inner))).parse(input),
        Tok::LeftBracket => return elements.map(ExprKind::Vector).parse(input),
        Tok::Try => return try_operator(input.next()),
        _ if declaration::starts_function(input) => return declaration::anonymous(input),
        Tok::Type(name) => return type_or_conversion(input.next(), name),
        Tok::Semicolon
        | Tok::RightParen
        | Tok::RightBracket
        | Tok::RightBrace
        | Tok::Comma
        | Tok::Var
        | Tok::Val
        | Tok::End
            if input.is_lenient() =>
        {
            return Ok((input, ExprKind::Wildcard));
        }
        _ => return input.expected("an expression"),
    };
    Ok((input.next(), kind))
}

pub(super) fn number(input: Input) -> ExprKind {
    literal::number(input.text(), input.arena()).unwrap_or_else(|message| {
        input.report(Problem::new(input.pos(), message));
        ExprKind::Int(1)
    })
}

pub(super) fn characters(input: Input<'_>) -> Option<&[u32]> {
    let report = |offset| input.report(Problem::new(Pos(input.pos().0 + offset as u32), BAD_ESCAPE));
    literal::characters(input.text(), input.arena()).map_err(report).ok()
}

fn character(input: Input) -> ExprKind {
    match characters(input) {
        Some(&[code]) => return ExprKind::Char(code),
        Some(_) => input.report(
            Problem::new(input.pos(), "a character constant holds exactly one character")
                .hint("strings are written in double quotes"),
        ),
        None => {}
    }
    ExprKind::Char(0)
}

fn elements<'a>(input: Input<'a>) -> Outcome<'a, &'a &'a [Element<'a>]> {
    let element = (expression, after(Tok::Colon, expression)).map(|(first, second)| Element { first, second });
    bracketed(Tok::LeftBracket, element, Tok::RightBracket).map(|elements| input.alloc(elements)).parse(input)
}

/// What follows a type keyword.
fn type_or_conversion(input: Input, name: TypeName) -> Outcome<ExprKind> {
    let op = match (name, input.kind()) {
        (TypeName::Tab, Tok::LeftBracket) => return elements.map(ExprKind::Table).parse(input),
        (TypeName::Vec, Tok::LeftParen) => {
            let operands = (expression, after(Tok::Comma, expression));
            let (rest, operands) = delimited(token(Tok::LeftParen), operands, token(Tok::RightParen)).parse(input)?;
            let kind = match operands {
                (value, Some(format)) => ExprKind::Format(input.alloc([value, format])),
                (value, None) => ExprKind::Unary(UnaryOp::ToVec, input.alloc(value)),
            };
            return Ok((rest, kind));
        }
        (TypeName::Tab, Tok::LeftParen) => UnaryOp::ToTab,
        (TypeName::Char, Tok::LeftParen) => UnaryOp::ToChar,
        (TypeName::Int, Tok::LeftParen) => UnaryOp::ToInt,
        (TypeName::Long, Tok::LeftParen) => UnaryOp::ToLong,
        (TypeName::Float, Tok::LeftParen) => UnaryOp::ToFloat,
        (TypeName::Type, Tok::LeftParen) => UnaryOp::TypeOf,
        _ => return Ok((input, ExprKind::Type(name))),
    };
    parenthesized.map(|value| ExprKind::Unary(op, input.alloc(value))).parse(input)
}

/// `"(" statement [ "," classes ] ")"`
fn try_operator(input: Input) -> Outcome<ExprKind> {
    let operands = (|input| statement(input, Ending::Bracket), after(Tok::Comma, separated(Tok::Comma, expression)));
    delimited(token(Tok::LeftParen), operands, token(Tok::RightParen))
        .map(|(statement, classes)| TryOperator { statement, classes: classes.unwrap_or(&[]) })
        .map(|operator| ExprKind::Try(input.alloc(operator)))
        .parse(input)
}
