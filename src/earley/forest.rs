//! Reads all the translations, or the cheapest, out of a chart that was made without sharing.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::automaton::Automaton;
use super::chart::Chart;
use super::entry::{Cause, EntryId, NO_RIVAL, Prefix};
use super::grammar::Output;
use super::tree::{Node, NodeId, Tree};
use super::{MAX_TREE_SIZE, Options, ParseError};

/// The translation of the entry that accepts the input.
pub fn translations(
    automaton: &Automaton,
    chart: &Chart,
    accepting: EntryId,
    options: &Options,
) -> Result<Tree, ParseError> {
    let mut choice = Choice { automaton, costs: Vec::new(), first_only: false };
    if options.minimal_cost {
        choice.costs = choice.least_costs(accepting);
    }
    choice.first_only = !options.all_parses;
    let mut builder = Builder {
        choice: &choice,
        chart,
        tree: Tree::empty(),
        alternatives: Vec::new(),
        of_entry: vec![0..0; automaton.entries.len()],
        joined: vec![None; automaton.entries.len()],
        leaves: vec![None; chart.positions.len()],
    };
    for id in choice.children_first(accepting) {
        if automaton.grammar.item(automaton.entries[id as usize].item).next.is_none() {
            builder.translate(id)?;
        }
    }
    builder.tree.root = builder.join(accepting)?;
    Ok(builder.tree)
}

/// Decides which derivations are kept.
struct Choice<'a> {
    automaton: &'a Automaton<'a>,
    /// The least cost of each entry, or nothing if cost does not matter.
    costs: Vec<u64>,
    first_only: bool,
}

impl Choice<'_> {
    /// The kept derivations of an entry, in the order they were found.
    fn derivations(&self, id: EntryId) -> Vec<EntryId> {
        let entries = &self.automaton.entries;
        let next = |&id: &EntryId| Some(entries[id as usize].rival).filter(|&rival| rival != NO_RIVAL);
        let mut all: Vec<_> = std::iter::successors(Some(id), next).collect();
        all[1..].reverse();
        if let Some(&least) = self.costs.get(id as usize) {
            all.retain(|&derivation| self.cost(&self.costs, derivation) == least);
        }
        if self.first_only {
            all.truncate(1);
        }
        all
    }

    /// The entries that a derivation's translation is made from.
    fn parts(&self, id: EntryId) -> impl Iterator<Item = EntryId> + use<> {
        let entry = self.automaton.entries[id as usize];
        let prefix = if let Prefix::Entry(prefix) = entry.prefix() { Some(prefix) } else { None };
        let cause = if let Cause::Nonterminal(cause) = entry.cause() { Some(cause) } else { None };
        prefix.into_iter().chain(cause.filter(|_| self.automaton.grammar.item(entry.item).field.is_some()))
    }

    fn cost(&self, costs: &[u64], derivation: EntryId) -> u64 {
        let item = self.automaton.grammar.item(self.automaton.entries[derivation as usize].item);
        let own = match (item.output, item.next) {
            (Output::Node { cost, .. }, None) => cost.into(),
            _ => 0,
        };
        self.parts(derivation).fold(own, |sum: u64, part| sum.saturating_add(costs[part as usize]))
    }

    fn least_costs(&self, root: EntryId) -> Vec<u64> {
        let mut costs = vec![0; self.automaton.entries.len()];
        for id in self.children_first(root) {
            let least = self.derivations(id).into_iter().map(|derivation| self.cost(&costs, derivation)).min();
            costs[id as usize] = least.unwrap_or_default();
        }
        costs
    }

    /// The entries that `root` is made from, each after its own parts.
    fn children_first(&self, root: EntryId) -> Vec<EntryId> {
        let mut seen = vec![false; self.automaton.entries.len()];
        let (mut order, mut stack) = (Vec::new(), vec![(root, false)]);
        while let Some((id, parts_done)) = stack.pop() {
            if parts_done {
                order.push(id);
            } else if !std::mem::replace(&mut seen[id as usize], true) {
                stack.push((id, true));
                let parts = self.derivations(id).into_iter().flat_map(|derivation| self.parts(derivation));
                stack.extend(parts.filter(|&part| !seen[part as usize]).map(|part| (part, false)));
            }
        }
        order
    }
}

struct Builder<'a> {
    choice: &'a Choice<'a>,
    chart: &'a Chart,
    tree: Tree,
    /// The translations of all completed entries, and which belong to each.
    alternatives: Vec<NodeId>,
    of_entry: Vec<Range<u32>>,
    /// The one node for all the translations of an entry.
    joined: Vec<Option<NodeId>>,
    /// The leaf for each position.
    leaves: Vec<Option<NodeId>>,
}

impl Builder<'_> {
    /// Makes a translation for each way to divide a completed entry's tokens among the symbols of a rule.
    fn translate(&mut self, id: EntryId) -> Result<(), ParseError> {
        let (entries, grammar) = (&self.choice.automaton.entries, self.choice.automaton.grammar);
        // Programs see the order, so it is that of Dino 0.97: rule by rule the `others`, then the `firsts`, both backwards.
        let (mut firsts, mut others) = (Vec::new(), Vec::new());
        let mut ranks = HashMap::default();
        for derivation in self.choice.derivations(id) {
            let item = grammar.item(entries[derivation as usize].item);
            let mut seen = HashSet::default();
            let mut divisions = vec![(derivation, Vec::new())];
            while let Some((last, mut fields)) = divisions.pop() {
                let entry = entries[last as usize];
                if let Some(field) = grammar.item(entry.item).field {
                    fields.push((field, self.source(last)));
                }
                match entry.prefix() {
                    // Divisions that differ only in untranslated symbols meet here again.
                    Prefix::Entry(prefix) if !seen.insert((prefix, fields.clone())) => {}
                    Prefix::Entry(prefix) => {
                        let rest = self.choice.derivations(prefix).into_iter().rev();
                        divisions.extend(rest.map(|derivation| (derivation, fields.clone())));
                    }
                    _ => {
                        let rank = ranks.len();
                        let is_first = *ranks.entry(item.rule).or_insert(rank) == rank;
                        let passes_on = matches!((item.output, &fields[..]), (Output::Symbol, [(_, Source::Entry(_))]));
                        if is_first && !passes_on { &mut firsts } else { &mut others }.push((item.rule, fields));
                    }
                }
                if seen.len() + others.len() > MAX_TREE_SIZE / 16 {
                    return Err(ParseError::TooBig);
                }
            }
        }
        others.reverse();
        others.sort_by_key(|(rule, _)| ranks[rule]);
        let mut nodes = Vec::new();
        let mut seen = HashSet::default();
        for division in others.iter().chain(firsts.iter().rev()).filter(|&division| seen.insert(division)) {
            let (rule, fields) = division;
            self.add_translations(grammar.item(grammar.rules[*rule as usize].items.end).output, fields, &mut nodes)?;
        }
        let start = self.alternatives.len();
        let mut seen = HashSet::default();
        self.alternatives.extend(nodes.into_iter().filter(|&node| seen.insert(node)));
        self.of_entry[id as usize] = start as u32..self.alternatives.len() as u32;
        if self.alternatives.len() > MAX_TREE_SIZE { Err(ParseError::TooBig) } else { Ok(()) }
    }

    /// What the last passed symbol of a derivation stands for.
    fn source(&self, derivation: EntryId) -> Source {
        let automaton = self.choice.automaton;
        match automaton.entries[derivation as usize].cause() {
            Cause::Nonterminal(cause) => Source::Entry(cause),
            _ => Source::Position(automaton.steps.partition_point(|step| step.first_entry <= derivation) - 1),
        }
    }

    fn add_translations(
        &mut self,
        output: Output,
        sources: &[(u32, Source)],
        nodes: &mut Vec<NodeId>,
    ) -> Result<(), ParseError> {
        match (output, sources) {
            (Output::Node { name, field_count, .. }, _) => {
                let fields = self.tree.add_children(field_count as usize)?;
                for &(field, source) in sources {
                    self.tree.children[(fields.start + field) as usize] = match source {
                        Source::Entry(entry) => self.join(entry)?,
                        Source::Position(position) => self.leaf(position),
                    };
                }
                nodes.push(self.tree.add(Node::Abstract { name, fields }));
            }
            (_, &[(_, Source::Entry(entry))]) => nodes.extend_from_slice(&self.alternatives[self.range_of(entry)]),
            (_, &[(_, Source::Position(position))]) => nodes.push(self.leaf(position)),
            _ => nodes.push(Tree::NIL),
        }
        Ok(())
    }

    fn range_of(&self, entry: EntryId) -> Range<usize> {
        let range = &self.of_entry[entry as usize];
        range.start as usize..range.end as usize
    }

    fn leaf(&mut self, position: usize) -> NodeId {
        *self.leaves[position].get_or_insert_with(|| self.tree.add_leaf(self.chart.positions[position].token))
    }

    fn join(&mut self, entry: EntryId) -> Result<NodeId, ParseError> {
        match (self.joined[entry as usize], &self.alternatives[self.range_of(entry)]) {
            (Some(node), _) | (_, &[node]) => Ok(node),
            (None, alternatives) => {
                let children = self.tree.add_children(alternatives.len())?;
                self.tree.children[children.start as usize..].copy_from_slice(alternatives);
                Ok(*self.joined[entry as usize].insert(self.tree.add(Node::Alternatives(children))))
            }
        }
    }
}

/// Where the translation of a symbol comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Entry(EntryId),
    /// The token at this position of the chart.
    Position(usize),
}
