//! `while` and the three forms of `for`.

use nom::Parser;
use nom::sequence::{delimited, terminated};

use super::declaration;
use super::expression::{expression, operand, parenthesized, postfixes, precedence};
use super::input::{Input, Outcome, bracketed, separated, token};
use super::statement::{Ending, end, ends_here, simple, statement};
use crate::syntax::ast::{
    Annotation, BinaryOp, Block, Call, Expr, ExprKind, For, ForIn, ForOf, Mark, Stmt, StmtKind, Variable, Variables,
};
use crate::syntax::lexer::Tok;

const IN: Tok = Tok::Binary(BinaryOp::In);

/// A statement that starts with `while (`. In a program that has used `while` as a name, it is a call if it can be.
pub(super) fn while_loop(input: Input, ending: Ending) -> Outcome<Stmt> {
    let (open, pos) = (input.next(), input.pos());
    let (rest, guard) = if input.context.workspace.names.is_known("while") {
        let (rest, arguments) = bracketed(Tok::LeftParen, expression, Tok::RightParen)(open)?;
        match arguments {
            [guard] if !can_follow_call(rest, ending) => (rest, Expr::new(ExprKind::Paren(guard), open.pos())),
            _ => {
                let call = Call { callee: Expr::new(ExprKind::Name(input.symbol()), pos), arguments };
                let (rest, first) = postfixes(rest, Expr::new(ExprKind::Call(input.alloc(call)), open.pos()))?;
                return simple(rest, first, pos, ending);
            }
        }
    } else {
        parenthesized(open)?
    };
    let (rest, body) = statement(rest, ending)?;
    let [start, step] = [(); 2].map(|()| Stmt { kind: StmtKind::Empty, pos });
    Ok((rest, Stmt { kind: StmtKind::For(input.alloc(For { start, guard: Some(guard), step, body })), pos }))
}

fn can_follow_call(input: Input, ending: Ending) -> bool {
    matches!(input.kind(), Tok::LeftParen | Tok::LeftBracket | Tok::Dot)
        || precedence(input.kind()) > 0
        || ends_here(input, ending)
}

/// What follows `for`.
pub(super) fn for_loop(input: Input, ending: Ending) -> Outcome<StmtKind> {
    let (input, _) = token(Tok::LeftParen)(input)?;
    let (pos, is_val) = (input.pos(), input.kind() == Tok::Val);
    let (rest, start) = match input.kind() {
        Tok::Var | Tok::Val if input.next().kind() == Tok::Ident && input.next().next().kind() == IN => {
            let (rest, key) = operand(input.next())?;
            let (rest, table) = expression(rest.next())?;
            return key_loop(rest, Some(is_val), (input.alloc(key), None), table, ending);
        }
        Tok::Var | Tok::Val => {
            let (rest, items) = separated(Tok::Comma, declaration::variable)(input.next())?;
            if rest.is_word("of") {
                return element_loop(rest, Some(is_val), items, ending);
            } else if let (IN, [key @ Variable { value: None, .. }]) = (rest.kind(), items) {
                let (rest, table) = expression(rest.next())?;
                return key_loop(rest, Some(is_val), (&key.pattern, key.annotation), table, ending);
            }
            let kind = StmtKind::Variables(input.alloc(Variables { access: None, is_val, items }));
            (end(rest, Ending::Semicolon)?.0, Stmt { kind, pos })
        }
        Tok::Ident | Tok::This | Tok::LeftParen | Tok::LeftBracket => {
            let (rest, key) = operand(input)?;
            if rest.is_word("of") {
                let item = input.alloc([Variable { pos: key.pos, pattern: key, annotation: None, value: None }]);
                return element_loop(rest, None, item, ending);
            } else if rest.kind() == IN {
                let (after_table, table) = expression(rest.next())?;
                if after_table.kind() != Tok::Semicolon {
                    return key_loop(after_table, None, (input.alloc(key), None), table, ending);
                }
                let test = Expr::new(ExprKind::Binary(BinaryOp::In, input.alloc([key, table])), rest.pos());
                simple(after_table, test, pos, Ending::Semicolon)?
            } else {
                simple(rest, key, pos, Ending::Semicolon)?
            }
        }
        _ => statement(input, Ending::Semicolon)?,
    };
    let (rest, guard) = if rest.kind() == Tok::Semicolon { (rest, None) } else { expression.map(Some).parse(rest)? };
    let step = delimited(token(Tok::Semicolon), |input| statement(input, Ending::Bracket), token(Tok::RightParen));
    let (rest, (step, body)) = (step, |input| statement(input, ending)).parse(rest)?;
    Ok((rest, StmtKind::For(input.alloc(For { start, guard, step, body }))))
}

/// `")" statement`
fn key_loop<'a>(
    input: Input<'a>,
    declares_val: Option<bool>,
    (key, annotation): (&'a Expr<'a>, Option<&'a Annotation<'a>>),
    table: Expr<'a>,
    ending: Ending,
) -> Outcome<'a, StmtKind<'a>> {
    let (rest, body) = statement(token(Tok::RightParen)(input)?.0, ending)?;
    Ok((rest, StmtKind::ForIn(input.alloc(ForIn { declares_val, key, annotation, table, body }))))
}

/// `"of" source ")" statement`
fn element_loop<'a>(
    input: Input<'a>,
    declares_val: Option<bool>,
    variables: &'a [Variable<'a>],
    ending: Ending,
) -> Outcome<'a, StmtKind<'a>> {
    let (key, item) = match variables {
        _ if variables.iter().any(|variable| variable.value.is_some()) => return input.expected("`;`"),
        [item] => (None, item),
        [key, item] => (Some(key), item),
        _ => return input.expected("at most a key and an element before `of`"),
    };
    let (rest, source) = terminated(expression, token(Tok::RightParen)).parse(input.next())?;
    let (rest, body) = statement(rest, ending)?;
    let body = Block { end: rest.pos(), statements: input.alloc([body]), mark: Mark::new(0) };
    Ok((rest, StmtKind::ForOf(input.alloc(ForOf { declares_val, key, item, source, body }))))
}
