//! A grammar with its symbols and dotted rules numbered, and the checks that it must pass.

use std::fmt;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::description::{Description, Element, Translation};
use super::entry::EmptyDerivations;
use super::lookahead::Lookahead;

/// Terminals come first, then nonterminals.
pub type Symbol = u32;
/// A rule with a dot in it. The next number is the same rule with the dot one symbol further.
pub type ItemId = u32;

pub const END: Symbol = 0;
pub const ERROR: Symbol = 1;
/// `$start : . axiom $end`
pub const START_ITEM: ItemId = 0;
/// Bounds the lookahead table, which has a bit for each pair of item and terminal.
const MAX_ITEMS_TIMES_TERMINALS: usize = 1 << 32;

/// Why a grammar was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GrammarError(pub(super) String);

impl fmt::Display for GrammarError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for GrammarError {}

fn refuse<T>(message: String) -> Result<T, GrammarError> {
    Err(GrammarError(message))
}

/// What a rule translates to.
#[derive(Clone, Copy)]
pub enum Output {
    Nil,
    /// The translation of the one symbol that has a field.
    Symbol,
    Node {
        name: u32,
        cost: u32,
        field_count: u32,
    },
}

pub struct Rule {
    pub lhs: Symbol,
    /// The items with a symbol after the dot; `items.end` is the completed one.
    pub items: Range<ItemId>,
}

#[derive(Clone, Copy)]
pub struct Item {
    pub rule: u32,
    pub lhs: Symbol,
    pub output: Output,
    /// The symbol after the dot, or `None` in a completed item.
    pub next: Option<Symbol>,
    /// Where the translation of the symbol before the dot goes, if it is used.
    pub field: Option<u32>,
}

#[derive(Default)]
pub struct Grammar {
    pub symbol_names: Vec<String>,
    /// The token code of each terminal.
    pub codes: Vec<i64>,
    terminals: HashMap<i64, Symbol>,
    pub node_names: Vec<String>,
    pub rules: Vec<Rule>,
    /// The rules of each symbol.
    pub rules_of: Vec<Vec<u32>>,
    pub items: Vec<Item>,
    pub empty: EmptyDerivations,
    pub lookahead: Lookahead,
}

impl Grammar {
    pub fn new(description: Description, strict: bool) -> Result<Self, GrammarError> {
        let mut grammar = Self::default();
        let mut symbols = grammar.number_terminals(&description)?;
        grammar.number_rules(&description, &mut symbols)?;
        if grammar.items.len().saturating_mul(grammar.codes.len()) > MAX_ITEMS_TIMES_TERMINALS {
            return refuse(format!(
                "the grammar is too large: {} rules over {} terminals",
                grammar.rules.len(),
                grammar.codes.len()
            ));
        }
        grammar.empty = EmptyDerivations::of(&grammar);
        if strict {
            grammar.check_useful()?;
        }
        grammar.check_acyclic()?;
        grammar.lookahead = Lookahead::of(&grammar);
        Ok(grammar)
    }

    pub fn terminal(&self, code: i64) -> Option<Symbol> {
        self.terminals.get(&code).copied()
    }

    pub fn is_terminal(&self, symbol: Symbol) -> bool {
        (symbol as usize) < self.codes.len()
    }

    pub fn is_nullable(&self, symbol: Symbol) -> bool {
        self.empty.of_symbol(symbol).is_some()
    }

    pub fn item(&self, item: ItemId) -> &Item {
        &self.items[item as usize]
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        &self.symbol_names[symbol as usize]
    }

    pub fn right_side<'a>(&'a self, rule: &Rule) -> impl Iterator<Item = Symbol> + use<'a> {
        rule.items.clone().filter_map(|item| self.item(item).next)
    }

    pub fn axiom_starts_with_error(&self) -> bool {
        let rules = &self.rules_of[self.nonterminals().start as usize];
        rules.iter().any(|&rule| self.item(self.rules[rule as usize].items.start).next == Some(ERROR))
    }

    fn add_symbol(&mut self, name: &str) -> Symbol {
        self.symbol_names.push(name.to_owned());
        self.rules_of.push(Vec::new());
        self.symbol_names.len() as Symbol - 1
    }

    fn add_terminal(&mut self, name: &str, code: i64) -> Result<Symbol, GrammarError> {
        let symbol = self.add_symbol(name);
        self.codes.push(code);
        match self.terminals.insert(code, symbol) {
            Some(other) => {
                refuse(format!("the terminals `{}` and `{name}` both have the code {code}", self.name(other)))
            }
            None => Ok(symbol),
        }
    }

    fn number_terminals(&mut self, description: &Description) -> Result<HashMap<String, Symbol>, GrammarError> {
        let mut symbols = HashMap::default();
        self.add_symbol("$eof");
        symbols.insert("error".to_owned(), self.add_symbol("error"));
        self.codes = vec![-1, -2];

        let mut declared: Vec<_> = description.terminals.iter().map(|&(name, code)| (name.to_owned(), code)).collect();
        for element in description.rules.iter().flat_map(|rule| &rule.elements) {
            if let Element::Character(character) = *element {
                declared.push((spelling(*element), Some(character.into())));
            }
        }
        let mut given = HashMap::default();
        for (name, code) in &declared {
            if name == "error" {
                return refuse("`error` is reserved, and cannot be declared as a terminal".to_owned());
            }
            let Some(code) = *code else { continue };
            if let Some(other) = given.insert(name, code).filter(|&other| other != code) {
                return refuse(format!("the terminal `{name}` has two codes, {other} and {code}"));
            }
        }
        let taken: HashSet<u32> = given.values().copied().collect();
        let mut free_codes = (0..).filter(|code| !taken.contains(code));
        for (name, _) in &declared {
            if !symbols.contains_key(name) {
                let code = given.get(name).copied().or_else(|| free_codes.next()).unwrap_or_default();
                symbols.insert(name.clone(), self.add_terminal(name, code.into())?);
            }
        }
        Ok(symbols)
    }

    fn number_rules(
        &mut self,
        description: &Description,
        symbols: &mut HashMap<String, Symbol>,
    ) -> Result<(), GrammarError> {
        let Some(first) = description.rules.first() else { return refuse("the grammar has no rules".to_owned()) };
        let start = self.add_symbol("$start");
        let mut symbol =
            |grammar: &mut Self, name: String| *symbols.entry(name).or_insert_with_key(|name| grammar.add_symbol(name));
        let axiom = symbol(self, first.name.to_owned());
        self.add_rule(start, &[axiom, END], Output::Symbol, &[Some(0)])?;

        let mut node_names = HashMap::default();
        for rule in &description.rules {
            let lhs = symbol(self, rule.name.to_owned());
            if self.is_terminal(lhs) {
                return refuse(format!("the terminal `{}` is on the left side of a rule", rule.name));
            }
            let rhs: Vec<_> = rule.elements.iter().map(|&element| symbol(self, spelling(element))).collect();
            match &rule.translation {
                Translation::Nil => self.add_rule(lhs, &rhs, Output::Nil, &[])?,
                Translation::Element(index) => self.add_rule(lhs, &rhs, Output::Symbol, &[Some(*index)])?,
                Translation::Node { name, cost, fields } => {
                    let name = *node_names.entry(name).or_insert_with(|| {
                        self.node_names.push((*name).to_owned());
                        self.node_names.len() as u32 - 1
                    });
                    let output = Output::Node { name, cost: *cost, field_count: fields.len() as u32 };
                    self.add_rule(lhs, &rhs, output, fields)?;
                }
            }
        }
        Ok(())
    }

    fn add_rule(
        &mut self,
        lhs: Symbol,
        rhs: &[Symbol],
        output: Output,
        fields: &[Option<u32>],
    ) -> Result<(), GrammarError> {
        let (rule, first) = (self.rules.len() as u32, self.items.len());
        self.items.extend((0..=rhs.len()).map(|dot| Item {
            rule,
            lhs,
            output,
            next: rhs.get(dot).copied(),
            field: None,
        }));
        self.rules.push(Rule { lhs, items: first as ItemId..(first + rhs.len()) as ItemId });
        self.rules_of[lhs as usize].push(rule);
        for (field, index) in (0..).zip(fields).filter_map(|(field, index)| Some((field, (*index)?))) {
            let problem = match self.items.get_mut(first + index as usize + 1) {
                None => ", which the rule does not have",
                Some(item) if item.field.is_some() => " twice",
                Some(item) => {
                    item.field = Some(field);
                    continue;
                }
            };
            return refuse(format!("the translation of a rule for `{}` names symbol {index}{problem}", self.name(lhs)));
        }
        Ok(())
    }

    /// The nonterminals of the description, the axiom first.
    fn nonterminals(&self) -> Range<Symbol> {
        self.codes.len() as Symbol + 1..self.symbol_names.len() as Symbol
    }

    fn check_useful(&self) -> Result<(), GrammarError> {
        let (productive, reachable) = (self.productive_symbols(), self.reachable_symbols());
        for symbol in self.nonterminals() {
            let problem = match symbol as usize {
                index if self.rules_of[index].is_empty() => "is not a declared terminal, and has no rule",
                index if !productive[index] => "derives no string of terminals",
                index if !reachable[index] => "cannot be reached from the first rule",
                _ => continue,
            };
            return refuse(format!("`{}` {problem}", self.name(symbol)));
        }
        Ok(())
    }

    fn productive_symbols(&self) -> Vec<bool> {
        let mut productive: Vec<_> = (0..self.symbol_names.len()).map(|symbol| symbol < self.codes.len()).collect();
        let mut blocked_on = vec![Vec::new(); productive.len()];
        let mut work: Vec<ItemId> = self.rules.iter().map(|rule| rule.items.start).collect();
        while let Some(id) = work.pop() {
            let item = self.item(id);
            match item.next {
                Some(next) if productive[next as usize] => work.push(id + 1),
                Some(next) => blocked_on[next as usize].push(id + 1),
                None => {
                    productive[item.lhs as usize] = true;
                    work.append(&mut blocked_on[item.lhs as usize]);
                }
            }
        }
        productive
    }

    fn reachable_symbols(&self) -> Vec<bool> {
        let mut reachable = vec![false; self.symbol_names.len()];
        let mut work = vec![self.item(START_ITEM).lhs];
        while let Some(symbol) = work.pop() {
            if !std::mem::replace(&mut reachable[symbol as usize], true) {
                let rules = &self.rules_of[symbol as usize];
                work.extend(rules.iter().flat_map(|&rule| self.right_side(&self.rules[rule as usize])));
            }
        }
        reachable
    }

    /// A nonterminal that derives just itself would give a sentence endlessly many derivations.
    fn check_acyclic(&self) -> Result<(), GrammarError> {
        let mut derives_alone = vec![Vec::new(); self.symbol_names.len()];
        for rule in &self.rules {
            let solid: Vec<_> = self.right_side(rule).filter(|&symbol| !self.is_nullable(symbol)).collect();
            match solid[..] {
                [] => derives_alone[rule.lhs as usize].extend(self.right_side(rule)),
                [only] => derives_alone[rule.lhs as usize].push(only),
                _ => {}
            }
        }
        let mut on_path = vec![false; derives_alone.len()];
        for root in self.nonterminals() {
            let mut path = vec![root];
            while let Some(&symbol) = path.last() {
                on_path[symbol as usize] = true;
                match derives_alone[symbol as usize].pop() {
                    Some(next) if on_path[next as usize] => {
                        return refuse(format!("the grammar has a loop: `{}` can derive just itself", self.name(next)));
                    }
                    Some(next) => path.push(next),
                    None => {
                        on_path[symbol as usize] = false;
                        path.pop();
                    }
                }
            }
        }
        Ok(())
    }
}

fn spelling(element: Element) -> String {
    match element {
        Element::Name(name) => name.to_owned(),
        Element::Character(character) => format!("'{character}'"),
    }
}
