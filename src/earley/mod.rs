//! An Earley parser for any context-free grammar without cycles. It knows nothing of Dino.
//!
//! `description` reads the grammar language and `grammar` checks it. `automaton` makes the Earley sets,
//! sharing equal ones, `chart` records which set follows each token, and `recovery` repairs the chart after
//! a syntax error. `derivation` reads one tree out of the chart; `forest` reads all, or the cheapest.
//! Nothing here recurses.

mod automaton;
mod chart;
mod cores;
mod derivation;
mod description;
mod entry;
mod forest;
mod grammar;
mod lookahead;
mod recovery;
mod report;
mod states;
#[cfg(test)]
mod tests;
mod tree;

use std::fmt;

use automaton::{Automaton, Sharing};
use chart::Chart;
use cores::Cores;
use grammar::Grammar;
pub use grammar::GrammarError;
pub use tree::{Node, Tree};

/// How to parse.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Drop the items that the next token rules out. This changes only the speed.
    pub lookahead: bool,
    /// Keep every translation of an ambiguous input, under [`Node::Alternatives`].
    pub all_parses: bool,
    /// Keep only the translations of least cost.
    pub minimal_cost: bool,
    /// Go on after a syntax error.
    pub recovery: bool,
    /// How many tokens in a row must fit for a recovery to count.
    pub recovery_match: usize,
    /// What [`Parse::debug`] holds: 1 statistics, 2 the tree, 3 the grammar, 4 the sets, 5 their predictions.
    /// Each level includes those below it. A negative level gives the tree for graphviz.
    pub debug_level: i64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            lookahead: true,
            all_parses: false,
            minimal_cost: false,
            recovery: true,
            recovery_match: 3,
            debug_level: 0,
        }
    }
}

/// A token that does not fit the grammar. The end of the input has the index after the last token's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub token: usize,
    /// The tokens that recovery left out, or `None` when recovery is off.
    pub ignored: Option<std::ops::Range<usize>>,
}

/// The outcome of parsing one input.
#[derive(Debug)]
pub struct Parse {
    /// `None` after a syntax error with recovery off.
    pub tree: Option<Tree>,
    pub errors: Vec<SyntaxError>,
    /// Whether the input has more than one derivation.
    pub ambiguous: bool,
    /// The text that [`Options::debug_level`] asked for.
    pub debug: String,
}

/// Why an input was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParseError {
    UnknownCode {
        token: usize,
        code: i64,
    },
    /// The sets or the tree would pass [`MAX_ENTRIES`] or [`MAX_TREE_SIZE`].
    TooBig,
}

/// The most tokens, and the most recorded derivation steps, of one parse.
pub const MAX_ENTRIES: usize = 1 << 27;
/// The most nodes and fields, together, of one tree.
pub const MAX_TREE_SIZE: usize = 1 << 26;

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnknownCode { token, code } => {
                write!(f, "token {token} has the code {code}, which no terminal of the grammar has")
            }
            Self::TooBig => f.write_str("the input is too long or too ambiguous for the parser's memory limit"),
        }
    }
}

impl std::error::Error for ParseError {}

/// A checked grammar, with the tables that its parses share.
pub struct Parser {
    grammar: Grammar,
    cores: Cores,
}

impl Parser {
    /// Reads a grammar. With `strict`, every nonterminal must be reachable and derive some sentence.
    pub fn new(description: &str, strict: bool) -> Result<Self, GrammarError> {
        Ok(Self { grammar: Grammar::new(description::read(description)?, strict)?, cores: Cores::default() })
    }

    /// The names of abstract nodes, which [`Node::Abstract`] indexes.
    pub fn node_names(&self) -> &[String] {
        &self.grammar.node_names
    }

    /// Parses the tokens with the given codes.
    pub fn parse(&mut self, codes: &[i64], options: &Options) -> Result<Parse, ParseError> {
        let grammar = &self.grammar;
        let input = terminals(grammar, codes)?;
        self.cores.forget_if_large();
        let mut automaton = Automaton::new(grammar, &mut self.cores, options.lookahead, Sharing::On);
        let (chart, errors) = Chart::fill(&mut automaton, &input, options)?;
        let mut debug = report::sets(&automaton, &chart, &input, options.debug_level);

        let (mut tree, mut ambiguous) = (None, false);
        if let Some(accepting) = chart.accepting_entry(&automaton).filter(|_| !chart.is_one_error(grammar)) {
            let (first, has_rivals) = derivation::first_tree(&automaton, &chart, accepting)?;
            (tree, ambiguous) = (Some(first), has_rivals);
        } else if options.recovery {
            tree = Some(Tree::empty());
        }
        if ambiguous && (options.all_parses || options.minimal_cost) {
            drop(automaton);
            let mut automaton = Automaton::new(grammar, &mut self.cores, options.lookahead, Sharing::Off);
            let chart = chart.replay(&mut automaton, &input)?;
            if let Some(accepting) = chart.accepting_entry(&automaton) {
                tree = Some(forest::translations(&automaton, &chart, accepting, options)?);
            }
        }
        if let Some(tree) = &tree {
            debug += &report::tree(grammar, tree, &input, options.debug_level);
        }
        Ok(Parse { tree, errors, ambiguous, debug })
    }
}

/// The terminal of each token, then the end marker.
fn terminals(grammar: &Grammar, codes: &[i64]) -> Result<Vec<grammar::Symbol>, ParseError> {
    if codes.len() >= MAX_ENTRIES {
        return Err(ParseError::TooBig);
    }
    let mut input = Vec::with_capacity(codes.len() + 1);
    for (token, &code) in codes.iter().enumerate() {
        input.push(grammar.terminal(code).ok_or(ParseError::UnknownCode { token, code })?);
    }
    input.push(grammar::END);
    Ok(input)
}
