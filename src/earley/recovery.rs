//! Finds the repair of a syntax error that ignores the fewest tokens.
//!
//! A repair goes back to a state that accepts `error`, passes it, and skips tokens until enough in a row fit.
//! If some fit but too few, it may pass `error` again among them. All repairs that ignore one token are
//! tried before any that ignores two, and so on; among equals, the one that goes back least wins.

use std::ops::Range;

use foldhash::HashSet;

use super::ParseError;
use super::automaton::{ANY, Automaton};
use super::chart::{Chart, Position, lookahead};
use super::grammar::{ERROR, Symbol};
use super::states::StateId;

/// The search gives up after this many attempts for each token of the input, which keeps it linear.
const ATTEMPTS_PER_TOKEN: usize = 64;
const LEAST_ATTEMPT_LIMIT: usize = 1 << 20;

/// A repair that has just passed `error`.
#[derive(Clone, Copy)]
struct Attempt {
    /// How many positions of the chart stay.
    kept: usize,
    /// How many tokens the others had passed.
    undone: usize,
    /// The `error` on the search's trail.
    last: usize,
    /// The token to try next.
    token: usize,
}

enum Task {
    Try(Attempt),
    /// Try it again with one more token skipped.
    Defer(Attempt),
}

struct Search<'a, 'g> {
    automaton: &'a mut Automaton<'g>,
    input: &'a [Symbol],
    needed: usize,
    /// The new positions of all attempts, each with the index of the one before.
    trail: Vec<(Position, Option<usize>)>,
    /// Where attempts have started; a second start there can only cost more.
    started: HashSet<(StateId, usize)>,
    tasks: Vec<Task>,
}

/// Repairs the chart, whose last state does not accept the token `bad`.
/// Returns the ignored tokens and the token to go on with. If nothing helps, the chart is emptied.
pub fn repair(
    automaton: &mut Automaton,
    chart: &mut Chart,
    input: &[Symbol],
    bad: usize,
    needed: usize,
) -> Result<(Range<usize>, usize), ParseError> {
    let remaining = input.len() - 1 - bad;
    let mut search =
        Search { automaton, input, needed, trail: Vec::new(), started: HashSet::default(), tasks: Vec::new() };
    let mut attempts_left = LEAST_ATTEMPT_LIMIT + ATTEMPTS_PER_TOKEN * input.len();
    let (mut kept, mut undone) = (chart.positions.len(), 0);
    let mut deferred = Vec::new();
    for cost in 0.. {
        while kept > 0 && undone <= cost {
            let position = chart.positions[kept - 1];
            let state = search.automaton.state_after(position.step);
            deferred.extend(search.pass_error(state, None, Attempt { kept, undone, last: 0, token: bad })?);
            undone += usize::from(position.token.is_some());
            kept -= 1;
        }
        if kept == 0 && (deferred.is_empty() || cost > undone + remaining) || deferred.len() > attempts_left {
            break;
        }
        search.tasks.extend(deferred.drain(..).rev().map(Task::Try));
        while let Some(task) = search.tasks.pop() {
            match task {
                Task::Defer(attempt) => deferred.push(attempt),
                Task::Try(attempt) => {
                    attempts_left = attempts_left.saturating_sub(1);
                    let Some((last, next)) = search.match_tokens(attempt)? else { continue };
                    chart.positions.truncate(attempt.kept);
                    let trail = std::iter::successors(Some(last), |&index| search.trail[index].1);
                    chart.positions.extend(trail.map(|index| search.trail[index].0));
                    chart.positions[attempt.kept..].reverse();
                    let first = bad - attempt.undone;
                    return Ok((first..first + cost, next));
                }
            }
        }
    }
    let passed = chart.positions.drain(1..).filter(|position| position.token.is_some()).count();
    Ok((bad - passed..bad + remaining, input.len()))
}

impl Search<'_, '_> {
    fn pass_error(
        &mut self,
        state: StateId,
        before: Option<usize>,
        attempt: Attempt,
    ) -> Result<Option<Attempt>, ParseError> {
        let Some(step) = self.automaton.advance(state, ERROR, ANY)? else { return Ok(None) };
        if !self.started.insert((self.automaton.state_after(step), attempt.token)) {
            return Ok(None);
        }
        self.trail.push((Position { step, token: None }, before));
        Ok(Some(Attempt { last: self.trail.len() - 1, ..attempt }))
    }

    /// If enough tokens fit, returns the last of them on the trail, and the next token.
    fn match_tokens(&mut self, attempt: Attempt) -> Result<Option<(usize, usize)>, ParseError> {
        if attempt.token + 1 < self.input.len() {
            self.tasks.push(Task::Defer(Attempt { token: attempt.token + 1, ..attempt }));
        }
        let (mut last, mut token) = (attempt.last, attempt.token);
        let mut state = self.automaton.state_after(self.trail[last].0.step);
        let mut needed_trail = self.trail.len();
        while let Some(step) = self.automaton.advance(state, self.input[token], lookahead(self.input, token))? {
            self.trail.push((Position { step, token: Some(token as u32) }, Some(last)));
            (last, token, state) = (self.trail.len() - 1, token + 1, self.automaton.state_after(step));
            if token - attempt.token >= self.needed || token == self.input.len() {
                return Ok(Some((last, token)));
            }
            if let Some(again) = self.pass_error(state, Some(last), Attempt { token, ..attempt })? {
                self.tasks.push(Task::Try(again));
                needed_trail = self.trail.len();
            }
        }
        self.trail.truncate(needed_trail);
        Ok(None)
    }
}
