//! Hints for syntax errors that are another language's spelling.

use super::input::Input;
use crate::syntax::ast::BinaryOp;
use crate::syntax::habit_hint;
use crate::syntax::lexer::Tok;

const ARROW: &str = "a function without a name is written `fun (x) { … }`";

/// For the statement at `start`, which cannot go on at `fault`.
#[cold]
pub(super) fn hint<'a>(start: Input<'a>, fault: Input<'a>) -> Option<&'static str> {
    // The token before the fault, and the one before the parentheses that this closes.
    let (mut before, mut before_group, mut open) = (None::<Input>, None, Vec::new());
    let mut input = start;
    while input.pos() < fault.pos() && input.kind() != Tok::End {
        before_group = if input.kind() == Tok::RightParen { open.pop().flatten() } else { None };
        open.extend((input.kind() == Tok::LeftParen).then_some(before));
        (before, input) = (Some(input), input.next());
    }
    let is_catch = |token: Option<Input>| token.is_some_and(|token| token.kind() == Tok::Catch);
    match (before?.kind(), fault.kind()) {
        _ if is_catch(before) || is_catch(open.last().copied().flatten()) => {
            Some("`catch (error) { … }` names the classes to catch, and the exception is `e`")
        }
        (Tok::Assign, Tok::Binary(BinaryOp::Greater)) => Some(ARROW),
        (_, Tok::Assign) if fault.next().text() == ">" => Some(ARROW),
        (Tok::Binary(BinaryOp::Multiply), Tok::Binary(BinaryOp::Multiply)) => {
            Some("a power is written `math.pow (x, y)`")
        }
        (Tok::Assign | Tok::LeftParen | Tok::Comma, Tok::LeftBrace) => Some("a table is written `tab [key : value]`"),
        (_, Tok::String) if before?.is_word("f") => Some("a string with holes is written `$\"… {x} …\"`"),
        _ => [Some(fault), before, before_group].into_iter().flatten().find_map(|word| habit_hint(word.text())),
    }
}
