//! The path that an input takes through the automaton.

use super::automaton::{ANY, Automaton, FIRST_STEP};
use super::entry::EntryId;
use super::grammar::{ERROR, Grammar, START_ITEM, Symbol};
use super::states::{StateId, StepId};
use super::{Options, ParseError, SyntaxError, recovery};

/// A step, and the index of the token that it passed: `None` for `error`, and before the first token.
#[derive(Clone, Copy)]
pub struct Position {
    pub step: StepId,
    pub token: Option<u32>,
}

pub struct Chart {
    pub positions: Vec<Position>,
}

/// The token after the one with this index.
pub fn lookahead(input: &[Symbol], token: usize) -> Symbol {
    input.get(token + 1).copied().unwrap_or(ANY)
}

impl Chart {
    fn new(capacity: usize) -> Self {
        let mut positions = Vec::with_capacity(capacity + 1);
        positions.push(Position { step: FIRST_STEP, token: None });
        Self { positions }
    }

    /// Runs over `input`, which ends with the end marker, until that or an error without recovery.
    pub fn fill(
        automaton: &mut Automaton,
        input: &[Symbol],
        options: &Options,
    ) -> Result<(Self, Vec<SyntaxError>), ParseError> {
        let (mut chart, mut errors) = (Self::new(input.len()), Vec::new());
        let mut token = 0;
        while token < input.len() {
            if let Some(step) = automaton.advance(chart.last_state(automaton), input[token], lookahead(input, token))? {
                chart.positions.push(Position { step, token: Some(token as u32) });
                token += 1;
            } else if options.recovery {
                let (ignored, next) = recovery::repair(automaton, &mut chart, input, token, options.recovery_match)?;
                errors.push(SyntaxError { token, ignored: Some(ignored) });
                token = next;
            } else {
                errors.push(SyntaxError { token, ignored: None });
                break;
            }
        }
        Ok((chart, errors))
    }

    /// Takes the same tokens and `error`s through another automaton.
    pub fn replay(&self, automaton: &mut Automaton, input: &[Symbol]) -> Result<Self, ParseError> {
        let symbol = |position: &Position| position.token.map_or(ERROR, |token| input[token as usize]);
        let mut chart = Self::new(self.positions.len());
        for (index, position) in self.positions.iter().enumerate().skip(1) {
            let lookahead = self.positions.get(index + 1).map_or(ANY, symbol);
            let step = automaton.advance(chart.last_state(automaton), symbol(position), lookahead)?;
            chart.positions.push(Position { step: step.expect("the tokens fitted once"), ..*position });
        }
        Ok(chart)
    }

    pub fn last_state(&self, automaton: &Automaton) -> StateId {
        automaton.state_after(self.positions[self.positions.len() - 1].step)
    }

    /// Whether every token was ignored, which the axiom has no rule of its own for.
    pub fn is_one_error(&self, grammar: &Grammar) -> bool {
        matches!(self.positions[..], [_, Position { token: None, .. }, _]) && !grammar.axiom_starts_with_error()
    }

    /// The entry that derives the whole input, if the chart reaches its end.
    pub fn accepting_entry(&self, automaton: &Automaton) -> Option<EntryId> {
        let last = self.positions[self.positions.len() - 1].step;
        let entry = automaton.steps[last as usize].first_entry;
        (automaton.entries.get(entry as usize)?.item == START_ITEM + 2).then_some(entry)
    }
}
