//! `extern` declarations.

use nom::Parser;
use nom::sequence::separated_pair;

use super::expression::{characters, number};
use super::input::{Input, Outcome, bracketed, identifier, separated, token};
use crate::syntax::Pos;
use crate::syntax::ast::{
    Access, Block, Expr, ExprKind, Function, FunctionKind, Ident, Mark, Parameter, Stmt, StmtKind, TypeName, Variable,
    Variables,
};
use crate::syntax::externs::{CClass, CSignature, CType, Extern, ExternKind, Length, Passing, Plain};
use crate::syntax::lexer::Tok;

/// What follows `extern`: `[ library ] ( items | "val" constants | "class" class )`
pub(super) fn externs<'a>(input: Input<'a>, access: Option<Access>) -> Outcome<'a, &'a [Extern<'a>]> {
    let (input, library) = quoted(input).map_or((input, None), |text| (input.next(), Some(text)));
    let named = move |input: Input<'a>, kind: fn(Input<'a>) -> Outcome<'a, ExternKind<'a>>| {
        (identifier, kind).map(|(name, kind)| Extern { name, library, kind }).parse(input)
    };
    match input.kind() {
        Tok::Val => separated(Tok::Comma, move |input| named(input, constant))(input.next()),
        Tok::Type(TypeName::Class) => {
            let (name, (rest, class)) = (identifier(input.next())?.1, class(input.next(), access)?);
            Ok((rest, input.alloc([Extern { name, library, kind: ExternKind::Class(input.alloc(class)) }])))
        }
        _ => separated(Tok::Comma, move |input| named(input, function_or_variable))(input),
    }
}

fn quoted(input: Input<'_>) -> Option<&str> {
    let codes = matches!(input.kind(), Tok::String | Tok::RawString).then(|| characters(input))?.unwrap_or_default();
    let text: String = codes.iter().map(|&code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)).collect();
    Some(input.arena().alloc_str(&text))
}

/// `":" type`
fn constant(input: Input) -> Outcome<ExternKind> {
    (token(Tok::Colon), c_type).map(|(_, c_type)| ExternKind::Constant(c_type)).parse(input)
}

/// `[ "(" ")" | signature ]`
fn function_or_variable(input: Input) -> Outcome<ExternKind> {
    match [input.kind(), input.next().kind(), input.next().next().kind()] {
        [Tok::LeftParen, Tok::RightParen, after] if after != Tok::Colon => {
            Ok((input.next().next(), ExternKind::Function))
        }
        [Tok::LeftParen, ..] => signature.map(ExternKind::Typed).parse(input),
        _ => Ok((input, ExternKind::Variable)),
    }
}

/// `"(" [ types ] ")" ":" type`
fn signature(input: Input) -> Outcome<CSignature> {
    let (input, parameters) = bracketed(Tok::LeftParen, passed, Tok::RightParen)(input)?;
    if input.kind() != Tok::Colon {
        return input.expected("`:` and the result type (`nil` for none)");
    }
    passed.map(|result| CSignature { parameters, result }).parse(input.next())
}

fn passed(mut input: Input) -> Outcome<(Passing, CType)> {
    // Without a type after it, such a word is the name of a class.
    let passing = Passing::read(|word| {
        let is_next = input.text() == word && matches!(input.next().kind(), Tok::Ident | Tok::Type(_));
        input = if is_next { input.next() } else { input };
        is_next
    });
    c_type.map(|c_type| (passing, c_type)).parse(input)
}

fn c_type<'a>(input: Input<'a>) -> Outcome<'a, CType<'a>> {
    let (rest, close) = (input.next(), token(Tok::RightBracket));
    let has_brackets = rest.kind() == Tok::LeftBracket;
    let plain = match input.kind() {
        Tok::Type(TypeName::Vec) if has_brackets => {
            let plain = match rest.next().kind() {
                Tok::Type(TypeName::Int) => Plain::Ints,
                Tok::Type(TypeName::Float) => Plain::Floats,
                _ => return rest.next().expected("`int` or `float`"),
            };
            return Ok((close(rest.next().next())?.0, CType::Plain(plain)));
        }
        Tok::Ident if input.is_word("bytes") && has_brackets => {
            return (length, close).map(|(length, _)| CType::Counted(length)).parse(rest.next());
        }
        Tok::Type(TypeName::Fun) => {
            return rest.nested(signature).map(|(rest, signature)| (rest, CType::Callback(input.alloc(signature))));
        }
        Tok::Type(TypeName::Int) => Plain::Int,
        Tok::Type(TypeName::Float) => Plain::Float,
        Tok::Type(TypeName::Char) => Plain::Char,
        Tok::Type(TypeName::Vec) => Plain::Text,
        Tok::Type(TypeName::Hide) => Plain::Hide,
        Tok::Nil => Plain::Nil,
        Tok::Ident if input.is_word("bytes") => Plain::Bytes,
        Tok::Ident if input.is_word("str") => Plain::Text,
        Tok::Ident => return separated(Tok::Dot, identifier).map(CType::Class).parse(input),
        _ => return input.expected("`int`, `float`, `char`, `vec`, `bytes`, `hide`, `fun` or an extern class"),
    };
    Ok((rest, CType::Plain(plain)))
}

/// `count | "parameter" count | name`
fn length<'a>(input: Input<'a>) -> Outcome<'a, Length<&'a str>> {
    let count = |input: Input<'a>| match matches!(input.kind(), Tok::SmallInt | Tok::Number).then(|| number(input)) {
        Some(ExprKind::Int(count @ 0..=0x7fff_ffff)) => Ok((input.next(), count as u32)),
        _ => input.expected("a count, `parameter` and its number, or the name of a C function"),
    };
    match input.kind() {
        Tok::Ident if input.is_word("parameter") => count.map(Length::Parameter).parse(input.next()),
        Tok::Ident => Ok((input.next(), Length::Function(input.text()))),
        _ => count.map(Length::Fixed).parse(input),
    }
}

/// `name spelling ( "(" fields ")" | [ "free" name ] )`
fn class<'a>(input: Input<'a>, access: Option<Access>) -> Outcome<'a, CClass<'a>> {
    let (rest, name) = identifier(input)?;
    let Some(spelling) = quoted(rest) else { return rest.expected("the C type in quotes, such as \"struct stat\"") };
    let (rest, fields, free) = match rest.next() {
        rest if rest.kind() == Tok::LeftParen => {
            let field = separated_pair(identifier, token(Tok::Colon), c_type);
            let (rest, fields) = bracketed(Tok::LeftParen, field, Tok::RightParen)(rest)?;
            (rest, Some(fields), None)
        }
        rest if rest.is_word("free") => (identifier(rest.next())?.0, None, Some(rest.next().text())),
        rest => (rest, None, None),
    };
    let class = ordinary_class(input, name, access, fields.unwrap_or_default());
    Ok((rest, CClass { spelling, fields, free, class }))
}

fn literal(kind: ExprKind, pos: Pos) -> Expr {
    Expr { kind, pos, mark: Mark::new(0) }
}

fn ordinary_class<'a>(
    input: Input<'a>,
    name: Ident,
    access: Option<Access>,
    fields: &[(Ident, CType)],
) -> Function<'a> {
    let (arena, pos) = (input.arena(), name.pos);
    let parameters = arena.alloc_slice_fill_iter(fields.iter().map(|(field, c_type)| {
        let zero = match c_type {
            CType::Plain(Plain::Int) => ExprKind::Int(0),
            CType::Plain(Plain::Float) => ExprKind::Float(0.0),
            CType::Plain(Plain::Char) => ExprKind::Char(0),
            _ => ExprKind::Nil,
        };
        let name = Ident { mark: Mark::new(0), ..*field };
        Parameter { name, access: None, is_val: false, annotation: None, default: Some(literal(zero, field.pos)) }
    }));
    // No field can have these names, which are keywords of C.
    let hidden = ["static", "volatile"].map(|name| {
        let pattern = literal(ExprKind::Name(input.context.workspace.names.intern(name)), pos);
        Variable { pattern, annotation: None, value: Some(literal(ExprKind::Nil, pos)), pos }
    });
    let variables = Variables { access: Some(Access::Private), is_val: false, items: input.alloc(hidden) };
    let statements = input.alloc([Stmt { kind: StmtKind::Variables(input.alloc(variables)), pos }]);
    let body = Some(Block { statements, end: pos, mark: Mark::new(0) });
    let (kind, name) = (FunctionKind::Class, Some(name));
    Function { kind, name, pos, access, is_final: true, parameters, rest: None, result: None, hint: None, body }
}
