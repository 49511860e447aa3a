//! A matcher for plain patterns on any text that never tries the same choice twice at one place, so that its time grows
//! only with the text's length. It takes over where the others backtrack too much.
//!
//! The characters that the pattern cannot tell apart are given one byte, and the text is searched in those bytes.

use std::ops::Range;

use foldhash::HashMap;

use super::tree::{self, Anchor, Atom, Node, Set};
use crate::runtime::{Mutator, Result, Text};

const MOST_STEPS: usize = 4096;
const UNSET: u32 = u32::MAX;
/// How many choices are made between two looks for a signal and at the memory limit.
const CHOICES_PER_CHECK: usize = 1 << 14;

enum Step {
    Character(Box<Set>),
    Anchor(Anchor),
    /// Goes to the first step, and on failure to the second. Forks are numbered.
    Fork([usize; 2], usize),
    Jump(usize),
    Mark(usize),
    Accept,
}

enum Undo {
    Resume { step: u16, place: u32 },
    Unmark { mark: u16, earlier: u32 },
}

pub struct Linear {
    steps: Vec<Step>,
    forks: usize,
    word: Set,
    text: Vec<u8>,
    /// The start and end of each group.
    marks: Vec<u32>,
    /// By place, from where the search started, a bit for each fork that has been reached there.
    reached: Vec<u64>,
}

/// The text in bytes, and a character that each byte stands for. `kind_of` tells characters apart.
fn in_bytes(text: &Text, mut kind_of: impl FnMut(char) -> Vec<bool>) -> Option<(Vec<u8>, Vec<char>)> {
    // The anchors know a newline by its own code.
    let mut examples = vec!['\n'; usize::from(b'\n') + 1];
    let (mut by_code, mut by_kind) = (HashMap::from_iter([(0x0a, b'\n')]), HashMap::default());
    let mut bytes = Vec::with_capacity(text.len());
    for code in text.codes() {
        if let std::collections::hash_map::Entry::Vacant(entry) = by_code.entry(code) {
            let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
            let number = *by_kind.entry(kind_of(character)).or_insert(examples.len());
            examples.extend((number == examples.len()).then_some(character));
            entry.insert(u8::try_from(number).ok()?);
        }
        bytes.push(by_code[&code]);
    }
    Some((bytes, examples))
}

impl Linear {
    /// `None` unless the pattern is plain and small. `matches` tells what a class or an escape means.
    pub fn new(source: &str, subject: &Text, mut matches: impl FnMut(&str, char) -> bool) -> Option<Self> {
        let (mut literals, mut classes) = (Vec::new(), vec![r"\w".to_owned()]);
        tree::parse(source, |atom| {
            match atom {
                Atom::Literal(character) => literals.push(character),
                Atom::Class(class) => classes.push(class.to_owned()),
            }
            (literals.len() + classes.len() < MOST_STEPS).then_some([false; 256])
        })?;
        let (text, examples) = in_bytes(subject, |character| {
            let in_classes = classes.iter().map(|class| matches(class, character));
            in_classes.chain(literals.iter().map(|&literal| literal == character)).collect()
        })?;
        let mut set_of = |atom: Atom| -> Set {
            std::array::from_fn(|byte| {
                examples.get(byte).is_some_and(|&example| match atom {
                    Atom::Literal(character) => character == example,
                    Atom::Class(class) => matches(class, example),
                })
            })
        };
        let (word, (tree, groups)) = (set_of(Atom::Class(r"\w")), tree::parse(source, |atom| Some(set_of(atom)))?);
        let marks = vec![UNSET; 2 * (groups + 1)];
        let mut linear = Self { steps: Vec::new(), forks: 0, word, text, marks, reached: Vec::new() };
        linear.add(&tree)?;
        linear.steps.push(Step::Accept);
        Some(linear)
    }

    fn push(&mut self, step: Step) -> Option<usize> {
        self.steps.push(step);
        (self.steps.len() < MOST_STEPS).then_some(self.steps.len() - 1)
    }

    /// Makes step `at` a choice between the next step and the end of those so far.
    fn fork(&mut self, at: usize, prefers_next: bool) {
        let end = self.steps.len();
        self.steps[at] = Step::Fork(if prefers_next { [at + 1, end] } else { [end, at + 1] }, self.forks);
        self.forks += 1;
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
            Node::Choice(branches) => {
                let ((last, others), mut exits) = (branches.split_last()?, Vec::new());
                for branch in others {
                    let fork = self.push(Step::Accept)?;
                    self.add(branch)?;
                    exits.push(self.push(Step::Accept)?);
                    self.fork(fork, true);
                }
                self.add(last)?;
                let end = self.steps.len();
                exits.into_iter().for_each(|exit| self.steps[exit] = Step::Jump(end));
            }
            &Node::Repeat { ref item, least, most, is_greedy } => {
                (0..least).try_for_each(|_| self.add(item))?;
                let mut forks = Vec::new();
                for _ in 0..if most == usize::MAX { 1 } else { most - least } {
                    forks.push(self.push(Step::Accept)?);
                    self.add(item)?;
                }
                if most == usize::MAX {
                    self.push(Step::Jump(forks[0]))?;
                }
                forks.into_iter().for_each(|fork| self.fork(fork, is_greedy));
            }
        }
        Some(())
    }

    /// Counts the whole match as one.
    pub fn group_count(&self) -> usize {
        self.marks.len() / 2
    }

    pub fn group(&self, number: usize) -> Option<Range<usize>> {
        let &[start, end] = self.marks.as_chunks().0.get(number)?;
        (end != UNSET).then_some(start as usize..end as usize)
    }

    /// Finds the first match at or after `from`. The anchors do not see the first `hidden` characters.
    pub fn find(&mut self, vm: &mut Mutator, from: usize, hidden: usize) -> Result<bool> {
        self.marks.fill(UNSET);
        self.reached.clear();
        let (mut undo, mut choices, mut start) = (Vec::new(), 0usize, from);
        let (mut next, mut place) = (0, from);
        loop {
            next += 1;
            match self.steps[next - 1] {
                Step::Character(ref set) if self.text.get(place).is_some_and(|&byte| set[usize::from(byte)]) => {
                    place += 1;
                    continue;
                }
                Step::Anchor(anchor) if anchor.holds(&self.text[hidden..], place - hidden, &self.word) => continue,
                Step::Character(_) | Step::Anchor(_) => {}
                Step::Fork([first, second], number) => {
                    let bit = (place - from) * self.forks + number;
                    choices += 1;
                    if choices.is_multiple_of(CHOICES_PER_CHECK) || bit / 64 >= self.reached.len() {
                        vm.check_signal()?;
                        vm.need_buffers(bit / 2 + 4 * size_of_val(&*undo))?;
                        self.reached.resize(self.reached.len().max(bit / 64 + 16), 0);
                    }
                    if self.reached[bit / 64] >> (bit % 64) & 1 == 0 {
                        self.reached[bit / 64] |= 1 << (bit % 64);
                        undo.push(Undo::Resume { step: second as u16, place: place as u32 });
                        next = first;
                        continue;
                    }
                }
                Step::Jump(target) => {
                    next = target;
                    continue;
                }
                Step::Mark(mark) => {
                    let earlier = std::mem::replace(&mut self.marks[mark], place as u32);
                    undo.push(Undo::Unmark { mark: mark as u16, earlier });
                    continue;
                }
                Step::Accept => {
                    (self.marks[0], self.marks[1]) = (start as u32, place as u32);
                    return Ok(true);
                }
            }
            (next, place) = loop {
                match undo.pop() {
                    Some(Undo::Unmark { mark, earlier }) => self.marks[usize::from(mark)] = earlier,
                    Some(Undo::Resume { step, place }) => break (step.into(), place as usize),
                    None if start == self.text.len() => return Ok(false),
                    None => {
                        start += 1;
                        break (0, start);
                    }
                }
            };
        }
    }
}
