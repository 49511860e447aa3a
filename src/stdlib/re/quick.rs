//! A matcher for plain patterns on Latin-1 text, several times as fast as Oniguruma and with the same results.
//!
//! Oniguruma still says what each class and escape means, and the [`Linear`](super::linear::Linear) matcher takes over
//! a search that backtracks a lot.

use std::ops::Range;

use smallvec::SmallVec;

use super::tree::{self, Anchor, Atom, Node, Set};

const MOST_STEPS: usize = 512;
/// The whole match is one of them.
const MOST_GROUPS: usize = 12;
const MOST_CHOICES: usize = 1 << 16;
/// How often a search may backtrack or look at a character, and how much more for each character that it has reached.
pub const EFFORT: usize = 2000;
pub const EFFORT_PER_CHARACTER: usize = 16;
/// How many first characters of a match the search for its start looks at.
const LONGEST_PREFIX: usize = 8;
const UNSET: usize = usize::MAX;

enum Step {
    Character(Box<Set>),
    /// As many as there are. `gives_back` tells whether fewer could ever help.
    Run {
        set: Box<Set>,
        least: usize,
        most: usize,
        gives_back: bool,
    },
    Anchor(Anchor),
    /// Goes to the first step, and on failure to the second.
    Fork([usize; 2]),
    Jump(usize),
    Mark(usize),
    Accept,
}

/// What to do when the current path fails.
enum Choice {
    /// Goes on at `step` from each of the `places`, last first.
    Resume {
        step: usize,
        places: Range<usize>,
    },
    Unmark {
        mark: usize,
        earlier: usize,
    },
}

/// The start and end of each group.
pub struct Marks([usize; 2 * MOST_GROUPS]);

impl Default for Marks {
    fn default() -> Self {
        Self([UNSET; 2 * MOST_GROUPS])
    }
}

impl Marks {
    #[inline]
    pub fn group(&self, number: usize) -> Option<Range<usize>> {
        let &[start, end] = self.0.as_chunks().0.get(number)?;
        (end != UNSET).then_some(start..end)
    }
}

pub struct GaveUp;

/// What one search has done so far.
struct Effort {
    spent: usize,
    first: usize,
    furthest: usize,
}

/// A whole pattern that is one character of a set, or up to `most` of them.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    set: &'a Set,
    most: usize,
}

impl Run<'_> {
    #[inline(always)]
    pub fn find(self, text: &[u8], from: usize) -> Option<Range<usize>> {
        let start = from + text.get(from..)?.iter().position(|&byte| self.set[usize::from(byte)])?;
        let rest = &text[start + 1..];
        Some(start..start + 1 + run_length(self.set, &rest[..rest.len().min(self.most - 1)]))
    }
}

pub struct Program {
    steps: Vec<Step>,
    pub groups: usize,
    word: Set,
    /// Bit `n` tells that a match may have this character at offset `n`, for `n` below `prefix_length`.
    prefix: [u8; 256],
    prefix_length: usize,
}

impl Program {
    /// `None` unless the pattern is plain and small.
    pub fn new(source: &str, mut set_of: impl FnMut(Atom) -> Option<Set>) -> Option<Self> {
        let word =
            if source.contains(r"\b") || source.contains(r"\B") { set_of(Atom::Class(r"\w"))? } else { [false; 256] };
        let (tree, groups) = tree::parse(source, set_of).filter(|parsed| parsed.1 < MOST_GROUPS)?;
        let prefix_length = tree.least_length().min(LONGEST_PREFIX);
        let mut program = Self { steps: Vec::new(), groups: groups + 1, word, prefix: [0; 256], prefix_length };
        program.add(&tree)?;
        program.steps.push(Step::Accept);
        program.note_prefix(&tree, 1);
        (0..program.steps.len()).for_each(|step| program.forbid_useless_retries(step));
        Some(program)
    }

    #[inline]
    pub fn as_run(&self) -> Option<Run<'_>> {
        match self.steps[..] {
            [Step::Character(ref set), Step::Accept] => Some(Run { set, most: 1 }),
            [Step::Run { ref set, least: 1, most, .. }, Step::Accept] => Some(Run { set, most }),
            _ => None,
        }
    }

    fn push(&mut self, step: Step) -> Option<usize> {
        self.steps.push(step);
        (self.steps.len() < MOST_STEPS).then_some(self.steps.len() - 1)
    }

    fn add(&mut self, node: &Node) -> Option<()> {
        match node {
            Node::Character(set) => _ = self.push(Step::Character(set.clone()))?,
            Node::Anchor(anchor) => _ = self.push(Step::Anchor(*anchor))?,
            Node::Captured(number, inner) => {
                self.push(Step::Mark(2 * number))?;
                self.add(inner)?;
                self.push(Step::Mark(2 * number + 1))?;
            }
            Node::Sequence(items) => items.iter().try_for_each(|item| self.add(item))?,
            Node::Choice(branches) => self.add_choice(branches)?,
            &Node::Repeat { ref item, least, most, is_greedy } => match &**item {
                Node::Character(set) if is_greedy => {
                    self.push(Step::Run { set: set.clone(), least, most, gives_back: least < most })?;
                }
                _ => self.add_repeat(item, least, most, is_greedy)?,
            },
        }
        Some(())
    }

    fn add_choice(&mut self, branches: &[Node]) -> Option<()> {
        let (last, others) = branches.split_last()?;
        let mut exits = Vec::new();
        for branch in others {
            let fork = self.push(Step::Accept)?;
            self.add(branch)?;
            exits.push(self.push(Step::Accept)?);
            self.steps[fork] = Step::Fork([fork + 1, self.steps.len()]);
        }
        self.add(last)?;
        let end = self.steps.len();
        exits.into_iter().for_each(|exit| self.steps[exit] = Step::Jump(end));
        Some(())
    }

    fn add_repeat(&mut self, item: &Node, least: usize, most: usize, is_greedy: bool) -> Option<()> {
        (0..least).try_for_each(|_| self.add(item))?;
        let mut forks = Vec::new();
        for _ in 0..if most == usize::MAX { 1 } else { most - least } {
            forks.push(self.push(Step::Accept)?);
            self.add(item)?;
        }
        if most == usize::MAX {
            self.push(Step::Jump(forks[0]))?;
        }
        let end = self.steps.len();
        for fork in forks {
            self.steps[fork] = Step::Fork(if is_greedy { [fork + 1, end] } else { [end, fork + 1] });
        }
        Some(())
    }

    /// `starts` has a bit for each offset at which `node` may start. Gives those at which it may end.
    fn note_prefix(&mut self, node: &Node, starts: u8) -> u8 {
        match node {
            _ if starts == 0 => 0,
            Node::Character(set) => {
                self.prefix.iter_mut().zip(**set).filter(|pair| pair.1).for_each(|pair| *pair.0 |= starts);
                starts << 1
            }
            Node::Anchor(_) => starts,
            Node::Captured(_, inner) => self.note_prefix(inner, starts),
            Node::Sequence(items) => items.iter().fold(starts, |starts, item| self.note_prefix(item, starts)),
            Node::Choice(branches) => branches.iter().fold(0, |ends, branch| ends | self.note_prefix(branch, starts)),
            Node::Repeat { item, least, most, .. } => {
                let (mut starts, mut ends) = (starts, 0);
                for count in 0..(*most).min(LONGEST_PREFIX) {
                    ends |= if count >= *least { starts } else { 0 };
                    starts = self.note_prefix(item, starts);
                }
                ends | starts
            }
        }
    }

    /// A run need not give characters back to a step that could not match them.
    fn forbid_useless_retries(&mut self, step: usize) {
        let (before, after) = self.steps.split_at_mut(step + 1);
        let Step::Run { set, gives_back, .. } = &mut before[step] else { return };
        *gives_back &= match after.iter().find(|next| !matches!(next, Step::Mark(_))) {
            Some(Step::Character(next) | Step::Run { set: next, least: 1.., .. }) => {
                set.iter().zip(next.iter()).any(|(own, next)| *own && *next)
            }
            Some(Step::Anchor(Anchor::LineEnd)) => set[usize::from(b'\n')],
            Some(Step::Accept | Step::Anchor(Anchor::TextEnd)) => false,
            _ => true,
        };
    }

    /// Finds the first match at or after `from`, and sets `marks` to it.
    #[inline]
    pub fn find(&self, text: &[u8], mut from: usize, marks: &mut Marks) -> Result<bool, GaveUp> {
        let (mut effort, mut choices) = (Effort { spent: 0, first: from, furthest: from }, SmallVec::new());
        marks.0[2..2 * self.groups].fill(UNSET);
        while let Some(start) = self.next_start(text, from) {
            if let Some(end) = self.run(text, start, marks, &mut choices, &mut effort)? {
                (marks.0[0], marks.0[1]) = (start, end);
                return Ok(true);
            }
            from = start + 1 + self.leading_run(&text[start..]).saturating_sub(1);
        }
        Ok(false)
    }

    /// How far an unbounded run that starts the pattern reaches. If a match failed at its start, so would one inside it.
    #[inline]
    fn leading_run(&self, text: &[u8]) -> usize {
        match self.steps.iter().find(|step| !matches!(step, Step::Mark(_))) {
            Some(Step::Run { set, most: usize::MAX, .. }) => run_length(set, text),
            _ => 0,
        }
    }

    #[inline]
    fn next_start(&self, text: &[u8], from: usize) -> Option<usize> {
        let rest = text.get(from..)?;
        let Some(last) = self.prefix_length.checked_sub(1) else { return Some(from) };
        let mut begun = 0u8;
        let end = rest.iter().position(|&byte| {
            begun = (begun << 1 | 1) & self.prefix[usize::from(byte)];
            begun >> last & 1 == 1
        })?;
        Some(from + end - last)
    }

    /// The end of the match that starts at `place`. Without one, `marks` and `choices` end as they began.
    #[inline]
    fn run(
        &self,
        text: &[u8],
        mut place: usize,
        marks: &mut Marks,
        choices: &mut SmallVec<[Choice; 32]>,
        effort: &mut Effort,
    ) -> Result<Option<usize>, GaveUp> {
        let mut next = 0;
        loop {
            next += 1;
            match self.steps[next - 1] {
                Step::Character(ref set) if text.get(place).is_some_and(|&byte| set[usize::from(byte)]) => {
                    place += 1;
                    continue;
                }
                Step::Run { ref set, least, most, gives_back } => {
                    let rest = &text[place..];
                    let count = run_length(set, &rest[..rest.len().min(most)]);
                    (effort.spent, effort.furthest) = (effort.spent + count, effort.furthest.max(place + count));
                    if count >= least {
                        if gives_back && count > least {
                            choices.push(Choice::Resume { step: next, places: place + least..place + count });
                        }
                        place += count;
                        continue;
                    }
                }
                Step::Anchor(anchor) if anchor.holds(text, place, &self.word) => continue,
                Step::Character(_) | Step::Anchor(_) => {}
                Step::Fork(_) if choices.len() > MOST_CHOICES => return Err(GaveUp),
                Step::Fork([first, second]) => {
                    choices.push(Choice::Resume { step: second, places: place..place + 1 });
                    next = first;
                    continue;
                }
                Step::Jump(target) => {
                    next = target;
                    continue;
                }
                Step::Mark(mark) => {
                    choices.push(Choice::Unmark { mark, earlier: std::mem::replace(&mut marks.0[mark], place) });
                    continue;
                }
                Step::Accept => return Ok(Some(place)),
            }
            (effort.spent, effort.furthest) = (effort.spent + 1, effort.furthest.max(place));
            if effort.spent > EFFORT + EFFORT_PER_CHARACTER * (effort.furthest - effort.first) {
                return Err(GaveUp);
            }
            (next, place) = loop {
                match choices.last_mut() {
                    None => return Ok(None),
                    Some(&mut Choice::Unmark { mark, earlier }) => marks.0[mark] = earlier,
                    Some(Choice::Resume { step, places }) => {
                        if let Some(place) = places.next_back() {
                            break (*step, place);
                        }
                    }
                }
                choices.pop();
            };
        }
    }
}

#[inline]
fn run_length(set: &Set, text: &[u8]) -> usize {
    text.iter().position(|&byte| !set[usize::from(byte)]).unwrap_or(text.len())
}
