//! Reads the yacc-like grammar language. Names are not looked up here.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_until, take_while};
use nom::character::complete::{anychar, char, i32 as number, multispace1, satisfy};
use nom::combinator::{cut, not, opt, peek, recognize, value, verify};
use nom::multi::{many0, many0_count, separated_list1};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::GrammarError;

#[derive(Default)]
pub struct Description<'a> {
    /// Each declared terminal, with its code if it has one.
    pub terminals: Vec<(&'a str, Option<u32>)>,
    pub rules: Vec<Rule<'a>>,
}

/// One alternative of a nonterminal.
pub struct Rule<'a> {
    pub name: &'a str,
    pub elements: Vec<Element<'a>>,
    pub translation: Translation<'a>,
}

#[derive(Clone, Copy)]
pub enum Element<'a> {
    Name(&'a str),
    Character(char),
}

#[derive(Clone)]
pub enum Translation<'a> {
    Nil,
    /// The translation of the element with this index.
    Element(u32),
    /// A field is the index of an element, or `None` for the empty node.
    Node {
        name: &'a str,
        cost: u32,
        fields: Vec<Option<u32>>,
    },
}

type Parsed<'a, T> = IResult<&'a str, T>;

pub fn read(text: &str) -> Result<Description<'_>, GrammarError> {
    let mut description = Description::default();
    let mut rest = blank(text).map_or(text, |(rest, _)| rest);
    while !rest.is_empty() {
        rest = match section(rest, &mut description) {
            Ok((rest, ())) => rest,
            Err(nom::Err::Error(error) | nom::Err::Failure(error)) => return Err(syntax_error(text, error.input)),
            Err(nom::Err::Incomplete(_)) => return Err(syntax_error(text, "")),
        };
    }
    Ok(description)
}

fn syntax_error(text: &str, rest: &str) -> GrammarError {
    let line = text[..text.len() - rest.len()].matches('\n').count() + 1;
    let near: String = rest.chars().take_while(|c| !matches!(c, '\r' | '\n')).take(20).collect();
    let place = if rest.is_empty() { "its end".to_owned() } else { format!("`{near}`") };
    GrammarError(format!("syntax error on line {line} of the grammar, at {place}"))
}

/// A `TERM` declaration, or the alternatives of one nonterminal.
fn section<'a>(input: &'a str, description: &mut Description<'a>) -> Parsed<'a, ()> {
    let rest = if let Ok((rest, "TERM")) = word(input) {
        let (rest, terminals) = many0((name, opt(preceded(sign('='), cut(natural))))).parse(rest)?;
        description.terminals.extend(terminals);
        rest
    } else {
        let (rest, name) = word(input).map_err(|error| error.map_input(|_| input))?;
        let translation = opt(preceded(sign('#'), translation));
        let (rest, alternatives) =
            preceded(sign(':'), separated_list1(sign('|'), (many0(element), translation))).parse(rest)?;
        description.rules.extend(alternatives.into_iter().map(|(elements, translation)| Rule {
            name,
            elements,
            translation: translation.unwrap_or(Translation::Nil),
        }));
        rest
    };
    value((), opt(sign(';'))).parse(rest)
}

fn element(input: &str) -> Parsed<'_, Element<'_>> {
    let character = terminated(delimited(char('\''), anychar, char('\'')), blank);
    alt((name.map(Element::Name), character.map(Element::Character))).parse(input)
}

fn translation(input: &str) -> Parsed<'_, Translation<'_>> {
    let field = alt((natural.map(Some), value(None, sign('-'))));
    let fields = delimited(sign('('), many0(field), cut(sign(')')));
    let node = (name, opt(natural), opt(fields)).map(|(name, cost, fields)| Translation::Node {
        name,
        cost: cost.unwrap_or(1),
        fields: fields.unwrap_or_default(),
    });
    alt((natural.map(Translation::Element), node, value(Translation::Nil, opt(sign('-'))))).parse(input)
}

/// A word that starts no new section.
fn name(input: &str) -> Parsed<'_, &str> {
    terminated(verify(word, |word: &str| word != "TERM"), not(char(':'))).parse(input)
}

fn word(input: &str) -> Parsed<'_, &str> {
    let first = satisfy(|c| c.is_alphabetic() || c == '_');
    terminated(recognize((first, take_while(|c: char| c.is_alphanumeric() || c == '_'))), blank).parse(input)
}

fn natural(input: &str) -> Parsed<'_, u32> {
    delimited(peek(satisfy(|c| c.is_ascii_digit())), cut(number).map(i32::unsigned_abs), blank).parse(input)
}

fn sign<'a>(sign: char) -> impl Parser<&'a str, Output = char, Error = nom::error::Error<&'a str>> {
    terminated(char(sign), blank)
}

fn blank(input: &str) -> Parsed<'_, usize> {
    let comment = delimited(tag("/*"), take_until("*/"), tag("*/"));
    many0_count(alt((multispace1, comment, tag("\u{feff}")))).parse(input)
}
