//! Type annotations.

use nom::Parser;
use nom::sequence::{delimited, separated_pair};

use super::input::{Input, Outcome, identifier, separated, token};
use crate::syntax::ast::{Annotation, AnnotationKind, TypeName};
use crate::syntax::lexer::Tok;

/// `[ ":" type ]`
#[inline]
pub(super) fn annotation<'a>(input: Input<'a>) -> Outcome<'a, Option<&'a Annotation<'a>>> {
    if input.kind() == Tok::Colon {
        type_at(input.next()).map(|(rest, it)| (rest, Some(it)))
    } else {
        Ok((input, None))
    }
}

fn type_at<'a>(input: Input<'a>) -> Outcome<'a, &'a Annotation<'a>> {
    use TypeName::*;
    let (open, close) = (token(Tok::LeftBracket), token(Tok::RightBracket));
    let inner = |input: Input<'a>| input.nested(type_at);
    let (rest, kind) = match (input.kind(), input.next().kind()) {
        (Tok::Type(Vec), Tok::LeftBracket) => {
            delimited(open, inner, close).map(AnnotationKind::Vector).parse(input.next())?
        }
        (Tok::Type(Tab), Tok::LeftBracket) => delimited(open, separated_pair(inner, token(Tok::Colon), inner), close)
            .map(|pair| AnnotationKind::Table(pair.into()))
            .parse(input.next())?,
        (Tok::Type(name @ (Int | Long | Float | Char | Vec | Tab | Fun | Hide)), _) => {
            (input.next(), AnnotationKind::Keyword(name))
        }
        (Tok::Ident, _) => separated(Tok::Dot, identifier).map(AnnotationKind::Path).parse(input)?,
        _ => {
            return input
                .expected("a type (`int`, `long`, `float`, `char`, `str`, `vec`, `tab`, `fun`, `hide` or a class)");
        }
    };
    let is_optional = rest.kind() == Tok::Question;
    Ok((if is_optional { rest.next() } else { rest }, input.alloc(Annotation { kind, is_optional, pos: input.pos() })))
}
