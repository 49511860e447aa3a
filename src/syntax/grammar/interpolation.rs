//! Interpolated strings. The lexer has found their holes; here the text and the expressions in them are read.

use std::ops::Range;

use bumpalo::collections::Vec;
use nom::Err;

use super::expression::{BAD_ESCAPE, expression};
use super::input::{Input, Mismatch};
use crate::syntax::ast::{Expr, ExprKind, Piece};
use crate::syntax::lexer::{Hole, Tok, holes};
use crate::syntax::{Pos, Problem, literal};

#[inline(never)]
pub(super) fn pieces(input: Input) -> ExprKind {
    let (token, mut pieces, mut start) = (input.text(), Vec::new_in(input.arena()), 2);
    for hole in holes(token) {
        pieces.extend(plain_piece(input, start..hole.open));
        pieces.extend(filled_piece(input, hole));
        start = hole.close + 1;
    }
    pieces.extend(plain_piece(input, start..token.len() - 1));
    ExprKind::Interpolation(input.alloc(pieces.into_bump_slice()))
}

fn pos_at(input: Input, offset: usize) -> Pos {
    Pos(input.pos().0 + offset as u32)
}

fn characters(input: Input<'_>, part: Range<usize>) -> Option<&[u32]> {
    let (text, is_raw) = (&input.text()[part.clone()], input.text().starts_with("$`"));
    let report = |offset: usize| {
        let message =
            if text[offset..].starts_with('\\') { BAD_ESCAPE } else { "a brace in this string is written twice" };
        input.report(Problem::new(pos_at(input, part.start + offset), message));
    };
    literal::unescape(text, is_raw, true, input.arena()).map_err(report).ok()
}

fn plain_piece(input: Input, part: Range<usize>) -> Option<Piece> {
    let pos = pos_at(input, part.start);
    let codes = characters(input, part).filter(|codes| !codes.is_empty())?;
    Some(Piece { value: Expr::new(ExprKind::String(input.alloc(codes)), pos), format: None })
}

fn filled_piece(input: Input, hole: Hole) -> Option<Piece> {
    let end = hole.colon.unwrap_or(hole.close);
    let (rest, value) = match expression(input.inside(hole.open + 1..end + 1)) {
        Ok(parsed) => parsed,
        Err(Err::Error(mismatch) | Err::Failure(mismatch)) => {
            mismatch.report();
            return None;
        }
        Err(Err::Incomplete(_)) => return None,
    };
    if rest.pos() != pos_at(input, end) {
        let expected = if rest.kind() == Tok::Colon { "`:%` and a format, as in `{x:%.2f}`" } else { "`}` or `:%`" };
        Mismatch { at: rest, expected }.report();
    }
    let format = hole.colon.and_then(|colon| {
        let format = &input.text()[colon + 1..hole.close];
        if format.replace("%%", "").matches('%').count() != 1 || format.contains('*') {
            input.report(Problem::new(pos_at(input, colon + 1), "a format here has one conversion, and no `*`"));
        }
        characters(input, colon + 1..hole.close)
    });
    Some(Piece { value, format })
}
