//! The debugging output. Lines of statistics, and no others below level 3, hold a `#`.

use std::fmt::{self, Write};

use super::automaton::Automaton;
use super::chart::Chart;
use super::cores::closure;
use super::grammar::{ERROR, Grammar, ItemId, Symbol};
use super::tree::{Node, Tree};

const STATISTICS: i64 = 1;
const TREE: i64 = 2;
const GRAMMAR: i64 = 3;
const SETS: i64 = 4;
const PREDICTIONS: i64 = 5;

fn text(write: impl FnOnce(&mut String) -> fmt::Result) -> String {
    let mut out = String::new();
    write(&mut out).map_or_else(|_| String::new(), |()| out)
}

/// What `level` shows of the grammar and the sets.
pub fn sets(automaton: &Automaton, chart: &Chart, input: &[Symbol], level: i64) -> String {
    let grammar = automaton.grammar;
    text(|out| {
        if level >= GRAMMAR {
            write_grammar(out, grammar)?;
        }
        if level >= SETS {
            write_sets(out, automaton, chart, input, level >= PREDICTIONS)?;
        }
        if level >= STATISTICS {
            let (terminals, rules) = (grammar.codes.len(), grammar.rules.len());
            let nonterminals = grammar.symbol_names.len() - terminals;
            writeln!(out, "Grammar: #terminals = {terminals}, #nonterminals = {nonterminals}, #rules = {rules}")?;
            let (tokens, sets, cores) = (input.len() - 1, automaton.states.len(), automaton.cores.len());
            let steps = automaton.steps.len() - 1;
            writeln!(out, "Input: #tokens = {tokens}, #sets = {sets}, #set cores = {cores}, #transitions = {steps}")?;
        }
        Ok(())
    })
}

fn write_grammar(out: &mut String, grammar: &Grammar) -> fmt::Result {
    writeln!(out, "Terminals:")?;
    for (name, code) in grammar.symbol_names.iter().zip(&grammar.codes) {
        writeln!(out, "  {name} = {code}")?;
    }
    writeln!(out, "Rules:")?;
    for rule in &grammar.rules {
        write!(out, "  {} :", grammar.name(rule.lhs))?;
        grammar.right_side(rule).try_for_each(|symbol| write!(out, " {}", grammar.name(symbol)))?;
        writeln!(out)?;
    }
    writeln!(out)
}

fn write_sets(
    out: &mut String,
    automaton: &Automaton,
    chart: &Chart,
    input: &[Symbol],
    predictions: bool,
) -> fmt::Result {
    let grammar = automaton.grammar;
    for (index, position) in chart.positions.iter().enumerate() {
        let state = automaton.state_after(position.step);
        match position.token {
            Some(token) => writeln!(out, "Set {state}, after token {token}, {}:", grammar.name(input[token as usize]))?,
            None if index > 0 => writeln!(out, "Set {state}, after {}:", grammar.name(ERROR))?,
            None => writeln!(out, "Set {state}:")?,
        }
        let kernel = automaton.states.kernel(state);
        for kernel_item in kernel {
            write_item(out, grammar, kernel_item.item)?;
            writeln!(out, ", from set {}", kernel_item.origin)?;
        }
        if predictions {
            let items: Vec<_> = kernel.iter().map(|kernel_item| kernel_item.item).collect();
            for waiter in &closure(grammar, &items)[items.len()..] {
                write_item(out, grammar, waiter.item)?;
                writeln!(out, ", predicted")?;
            }
        }
    }
    writeln!(out)
}

fn write_item(out: &mut String, grammar: &Grammar, item: ItemId) -> fmt::Result {
    let rule = &grammar.rules[grammar.item(item).rule as usize];
    write!(out, "  {} :", grammar.name(rule.lhs))?;
    (rule.items.clone().zip(grammar.right_side(rule)))
        .try_for_each(|(id, symbol)| write!(out, "{} {}", if id == item { " ." } else { "" }, grammar.name(symbol)))
}

/// What `level` shows of the tree.
pub fn tree(grammar: &Grammar, tree: &Tree, input: &[Symbol], level: i64) -> String {
    let listing = || Listing { grammar, tree, input, numbers: foldhash::HashMap::default() };
    text(|out| match level {
        ..0 => {
            writeln!(out, "digraph CFG {{\n  node [shape=ellipse];\n  ordering=out;\n")?;
            listing().visit(out, Listing::write_edges)?;
            writeln!(out, "}}")
        }
        TREE.. => {
            writeln!(out, "Translation:")?;
            listing().visit(out, Listing::write_line)?;
            writeln!(out)
        }
        _ => Ok(()),
    })
}

/// A node and 0, or a node of alternatives and the index of one. Alternatives are shown as a linked list.
type Cell = (u32, usize);

struct Listing<'a> {
    grammar: &'a Grammar,
    tree: &'a Tree,
    input: &'a [Symbol],
    /// Cells are numbered as they are first mentioned.
    numbers: foldhash::HashMap<Cell, usize>,
}

impl Listing<'_> {
    fn visit(&mut self, out: &mut String, write: fn(&Self, &mut String, Cell, &[Cell]) -> fmt::Result) -> fmt::Result {
        let mut stack = vec![(self.tree.root, 0)];
        let mut written = foldhash::HashSet::default();
        while let Some(cell) = stack.pop() {
            if written.insert(cell) {
                let children = self.children(cell);
                for &mentioned in std::iter::once(&cell).chain(&children) {
                    let next = self.numbers.len();
                    self.numbers.entry(mentioned).or_insert(next);
                }
                write(self, out, cell, &children)?;
                stack.extend(children.iter().rev());
            }
        }
        Ok(())
    }

    fn node(&self, (node, _): Cell) -> &Node {
        &self.tree.nodes[node as usize]
    }

    fn children(&self, cell @ (node, index): Cell) -> Vec<Cell> {
        let children = self.tree.children(self.node(cell));
        match self.node(cell) {
            Node::Alternatives(_) if index + 1 < children.len() => vec![(children[index], 0), (node, index + 1)],
            Node::Alternatives(_) => vec![(children[index], 0)],
            _ => children.iter().map(|&child| (child, 0)).collect(),
        }
    }

    fn label(&self, cell: Cell) -> &str {
        match *self.node(cell) {
            Node::Nil => "EMPTY",
            Node::Error => "ERROR",
            Node::Token(token) => self.grammar.name(self.input[token as usize]),
            Node::Abstract { name, .. } => &self.grammar.node_names[name as usize],
            Node::Alternatives(_) => "ALT",
        }
    }

    fn write_line(&self, out: &mut String, cell: Cell, children: &[Cell]) -> fmt::Result {
        let label = self.label(cell);
        let numbers: Vec<_> = children.iter().map(|child| self.numbers[child].to_string()).collect();
        write!(out, "{:7}: ", self.numbers[&cell])?;
        match *self.node(cell) {
            Node::Nil | Node::Error => writeln!(out, "{label}"),
            Node::Token(token) => {
                writeln!(
                    out,
                    "TERMINAL: code={}, repr={label}",
                    self.grammar.codes[self.input[token as usize] as usize]
                )
            }
            Node::Abstract { .. } => {
                write!(out, "ABSTRACT: {label} (")?;
                numbers.iter().try_for_each(|number| write!(out, " {number}"))?;
                writeln!(out, " )")
            }
            Node::Alternatives(_) => {
                writeln!(out, "ALTERNATIVE: node={}, next={}", numbers[0], numbers.get(1).map_or("nil", String::as_str))
            }
        }
    }

    fn write_edges(&self, out: &mut String, cell: Cell, children: &[Cell]) -> fmt::Result {
        let quoted = |cell: Cell| format!("{:?}", format!("{}: {}", self.numbers[&cell], self.label(cell)));
        if children.is_empty() && cell.0 == self.tree.root {
            writeln!(out, "  {};", quoted(cell))?;
        }
        children.iter().try_for_each(|&child| writeln!(out, "  {} -> {};", quoted(cell), quoted(child)))
    }
}
