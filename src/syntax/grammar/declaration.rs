//! Declarations, and the clauses `use`, `expose`, `friend` and `require`.

use bumpalo::collections::Vec;
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{opt, value};
use nom::sequence::terminated;

use super::annotation::annotation;
use super::expression::{expression, number};
use super::files;
use super::input::{Input, Outcome, after, bracketed, identifier, separated, token};
use super::statement::{Ending, block, end};
use crate::syntax::ast::{
    Access, BinaryOp, Block, Expose, ExprKind, Function, FunctionKind, Hint, Ident, Mark, Parameter, StmtKind,
    TypeName, Use, UseItem, Variable, Variables,
};
use crate::syntax::lexer::Tok;
use crate::syntax::{LANGUAGE_VERSION, Problem};

const PLUS: Tok = Tok::Binary(BinaryOp::Add);
const OBJ: Tok = Tok::Type(TypeName::Obj);

fn function_kind(kind: Tok) -> Option<FunctionKind> {
    match kind {
        Tok::Type(TypeName::Fun) => Some(FunctionKind::Fun),
        Tok::Type(TypeName::Fiber) => Some(FunctionKind::Fiber),
        Tok::Type(TypeName::Class) => Some(FunctionKind::Class),
        _ => None,
    }
}

fn access(input: Input) -> Outcome<Option<Access>> {
    opt(alt((value(Access::Public, token(Tok::Pub)), value(Access::Private, token(Tok::Priv))))).parse(input)
}

/// `pub` or `priv`, and `final`, in either order.
fn qualifiers(input: Input) -> Outcome<(Option<Access>, bool)> {
    let (input, (before, is_final)) = (access, opt(token(Tok::Final))).parse(input)?;
    let (input, access) = if before.is_none() { access(input)? } else { (input, before) };
    Ok((input, (access, is_final.is_some())))
}

/// The token after the qualifiers and `fun`, `fiber` or `class`, if the input starts with these.
fn after_function_keyword(input: Input) -> Option<Tok> {
    let (input, _) = qualifiers(input).ok()?;
    function_kind(input.kind()).map(|_| input.next().kind())
}

/// Whether an anonymous function starts here.
pub(super) fn starts_function(input: Input) -> bool {
    matches!(after_function_keyword(input), Some(Tok::LeftParen | Tok::LeftBrace | Tok::Bang))
}

/// Whether a declaration starts here. `include`, `import` and `require` are keywords only before their operands.
pub(super) fn starts(input: Input) -> bool {
    let is_string = |input: Input| matches!(input.kind(), Tok::String | Tok::RawString);
    match input.kind() {
        Tok::Var | Tok::Val | Tok::Extern | Tok::Friend | Tok::Use | Tok::Expose => true,
        Tok::Pub | Tok::Priv => !starts_function(input),
        OBJ => input.next().kind() == Tok::Ident,
        Tok::Ident if input.text() == "include" => {
            is_string(input.next()) || (input.next().kind() == PLUS && is_string(input.next().next()))
        }
        Tok::Ident if input.text() == "import" => is_string(input.next()) || input.next().kind() == Tok::Ident,
        Tok::Ident => input.text() == "require" && matches!(input.next().kind(), Tok::SmallInt | Tok::Number),
        _ => after_function_keyword(input) == Some(Tok::Ident),
    }
}

pub(super) fn declaration(input: Input, ending: Ending) -> Outcome<StmtKind> {
    let (keyword, (access, is_final)) = qualifiers(input)?;
    let rest = keyword.next();
    let is_plain = access.is_none();
    let (rest, kind) = match keyword.kind() {
        kind if function_kind(kind).is_some() => {
            return function(input, true).map(|(rest, function)| (rest, StmtKind::Function(function)));
        }
        _ if is_final => return keyword.expected("`fun`, `fiber` or `class`"),
        OBJ => return object(rest, access),
        Tok::Var | Tok::Val => {
            let (rest, items) = separated(Tok::Comma, variable)(rest)?;
            (rest, StmtKind::Variables(input.alloc(Variables { access, is_val: keyword.kind() == Tok::Val, items })))
        }
        Tok::Extern => super::externs::externs(rest, access)
            .map(|(rest, items)| (rest, StmtKind::Externs(access, input.alloc(items))))?,
        Tok::Friend if is_plain => {
            separated(Tok::Comma, identifier).map(|names| StmtKind::Friends(input.alloc(names))).parse(rest)?
        }
        Tok::Expose if is_plain => {
            separated(Tok::Comma, exposed).map(|items| StmtKind::Expose(input.alloc(items))).parse(rest)?
        }
        Tok::Use if is_plain => use_clause(rest)?,
        Tok::Ident if is_plain && keyword.text() == "include" => files::include(rest)?,
        Tok::Ident if is_plain && keyword.text() == "import" => {
            separated(Tok::Comma, files::import).map(|items| StmtKind::Import(input.alloc(items))).parse(rest)?
        }
        Tok::Ident if is_plain => require(rest)?,
        _ => return keyword.expected("`var`, `val`, `fun`, `fiber`, `class`, `obj` or `extern`"),
    };
    Ok((end(rest, ending)?.0, kind))
}

pub(super) fn variable(input: Input) -> Outcome<Variable> {
    if input.text().starts_with(|c: char| c.is_ascii_lowercase()) && input.kind() != Tok::Ident {
        // Say that the keyword is no name, rather than what would have to follow it in an expression.
        if matches!(input.next().kind(), Tok::Assign | Tok::Colon | Tok::Comma | Tok::Semicolon) {
            return input.expected("a name");
        }
    }
    let (rest, pattern) = expression(input)?;
    let (rest, annotation) = if let ExprKind::Name(_) = pattern.kind { annotation(rest)? } else { (rest, None) };
    // A pattern has no value of its own in the header of a `for … of`.
    let may_be_bare = match pattern.kind {
        ExprKind::Name(_) => true,
        _ => rest.kind() == Tok::Comma || rest.is_word("of"),
    };
    if rest.kind() != Tok::Assign && may_be_bare {
        return Ok((rest, Variable { pos: pattern.pos, pattern, annotation, value: None }));
    }
    let (rest, (pos, value)) = (token(Tok::Assign), expression).parse(rest)?;
    Ok((rest, Variable { pattern, annotation, value: Some(value), pos }))
}

pub(super) fn anonymous(input: Input) -> Outcome<ExprKind> {
    function(input, false).map(|(rest, function)| (rest, ExprKind::Function(function)))
}

fn function<'a>(input: Input<'a>, is_named: bool) -> Outcome<'a, &'a Function<'a>> {
    let (keyword, (access, is_final)) = qualifiers(input)?;
    let Some(kind) = function_kind(keyword.kind()) else { return keyword.expected("`fun`, `fiber` or `class`") };
    let (input, name) = nom::combinator::cond(is_named, identifier).parse(keyword.next())?;
    let pos = name.as_ref().map_or(keyword.pos(), |name| name.pos);
    let (input, ((parameters, rest), result, hint)) = (parameters, annotation, after(Tok::Bang, hint)).parse(input)?;
    let (input, body) = match input.kind() {
        Tok::Semicolon if is_named => (input.next(), None),
        kind if kind != Tok::LeftBrace && input.is_lenient() => (input, None),
        _ => block.map(Some).parse(input)?,
    };
    let hint = hint.flatten();
    Ok((input, input.alloc(Function { kind, name, pos, access, is_final, parameters, rest, result, hint, body })))
}

fn hint(input: Input) -> Outcome<Option<Hint>> {
    let hint = match input.text() {
        "inline" => Some(Hint::Inline),
        "pure" => Some(Hint::Pure),
        "jit" => Some(Hint::Jit),
        _ if input.kind() != Tok::Ident => return input.expected("`inline`, `pure` or `jit`"),
        other => {
            let problem = Problem::new(input.pos(), format!("unknown hint `{other}`"));
            input.report(problem.hint("the hints are `!inline`, `!pure` and `!jit`"));
            None
        }
    };
    Ok((input.next(), hint))
}

/// The parameters, and a closing `...`.
fn parameters<'a>(input: Input<'a>) -> Outcome<'a, (&'a [Parameter<'a>], Option<Ident>)> {
    if input.kind() != Tok::LeftParen {
        return Ok((input, (&[], None)));
    }
    let (mut parameters, mut rest) = (Vec::new_in(input.arena()), None);
    let item = |input: Input<'a>| {
        if input.kind() == Tok::Ellipsis {
            let (after, name) = opt(identifier).parse(input.next())?;
            let args =
                || Ident { name: input.context.workspace.names.intern("args"), pos: input.pos(), mark: Mark::new(0) };
            rest = Some(name.unwrap_or_else(args));
            let after = if after.kind() == Tok::Comma { after.next() } else { after };
            return token(Tok::RightParen)(after).map(|_| (after, ()));
        }
        let is_val = opt(alt((value(true, token(Tok::Val)), value(false, token(Tok::Var)))));
        let (input, (access, is_val, name, annotation, default)) =
            (access, is_val, identifier, annotation, after(Tok::Assign, expression)).parse(input)?;
        parameters.push(Parameter { name, access, is_val: is_val == Some(true), annotation, default });
        Ok((input, ()))
    };
    let (input, _) = bracketed(Tok::LeftParen, item, Tok::RightParen)(input)?;
    Ok((input, (parameters.into_bump_slice(), rest)))
}

fn object(input: Input, access: Option<Access>) -> Outcome<StmtKind> {
    let (rest, (name, body)) = (identifier, block).parse(input)?;
    Ok((rest, StmtKind::Object(input.alloc(class_of_object(name, access, body)))))
}

pub(super) fn class_of_object(name: Ident, access: Option<Access>, body: Block) -> Function {
    Function {
        kind: FunctionKind::Class,
        pos: name.pos,
        name: Some(name),
        access,
        is_final: false,
        parameters: &[],
        rest: None,
        result: None,
        hint: None,
        body: Some(body),
    }
}

fn alias(input: Input) -> Outcome<Option<Ident>> {
    after(Tok::LeftParen, terminated(identifier, token(Tok::RightParen)))(input)
}

fn exposed(input: Input) -> Outcome<Expose> {
    let (input, path) = separated(Tok::Dot, identifier)(input)?;
    match input.kind() {
        Tok::Fold(BinaryOp::Multiply) => Ok((input.next(), Expose { path, alias: None, all: true })),
        _ => alias.map(|alias| Expose { path, alias, all: false }).parse(input),
    }
}

fn use_clause(input: Input) -> Outcome<StmtKind> {
    let (mut input, path) = separated(Tok::Dot, identifier)(input)?;
    let (mut items, mut is_later) = (Vec::new_in(input.arena()), false);
    while matches!(input.kind(), Tok::Former | Tok::Later) || (input.kind() == Tok::Comma && !items.is_empty()) {
        if input.kind() != Tok::Comma {
            is_later = input.kind() == Tok::Later;
        }
        let (rest, (name, alias)) = (identifier, alias).parse(input.next())?;
        items.push(UseItem { is_later, name, alias });
        input = rest;
    }
    Ok((input, StmtKind::Use(input.alloc(Use { path, items: items.into_bump_slice() }))))
}

fn require(input: Input) -> Outcome<StmtKind> {
    let version = match number(input) {
        ExprKind::Float(version) => version,
        ExprKind::Int(version) => version as f64,
        ExprKind::Long(long) => u64::from_str_radix(long.digits, long.radix).map_or(f64::INFINITY, |n| n as f64),
        _ => 0.0,
    };
    // Versions have two decimals.
    if (version * 100.0).round() > (LANGUAGE_VERSION * 100.0).round() {
        let message = format!("the program requires language version {}; this is {LANGUAGE_VERSION}", input.text());
        input.report(Problem::new(input.pos(), message));
    }
    Ok((input.next(), StmtKind::Empty))
}
