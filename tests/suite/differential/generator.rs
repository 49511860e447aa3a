//! Fills in the forms of [`super::grammar`], and keeps track of what is in scope.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;

use super::grammar::{self, KINDS};

/// About the most forms that one round of a program runs.
const MOST_WORK: usize = 400;
/// How often the body of a loop or of a function literal is taken to run.
const REPEATS: usize = 5;

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub kind: char,
    pub is_assignable: bool,
}

#[derive(Clone)]
pub struct Function {
    /// The form of a call.
    pub call: String,
    pub result: char,
    pub work: usize,
}

/// What the code at one place may name and do.
#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub classes: Vec<String>,
    /// The variable that holds the number of the round.
    pub clock: String,
    pub result: Option<char>,
    pub in_loop: bool,
    /// In a method or a function value. These call no others, so that every recursion ends.
    pub is_leaf: bool,
    pub repeats: usize,
    pub depth: usize,
}

pub struct Generator {
    pub random: Rng,
    pub scope: Scope,
    /// The kinds that this program uses.
    pub kinds: String,
    pub rounds: usize,
    pub reflects: bool,
    /// How many more forms to add before only the smallest are chosen.
    pub room: isize,
    pub work: usize,
    pub has_dispatched: bool,
    seed: u64,
    /// The percentage of the forms that this program uses. Few forms leave the JIT more to assume.
    variety: u64,
    names: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (share, favourite) = (random.u8(5..60), ['O', 'O', 'V', 'F', 'G'][random.usize(..5)]);
        Self {
            kinds: KINDS.chars().filter(|&kind| kind == 'I' || kind == favourite || random.u8(..100) < share).collect(),
            scope: Scope { clock: "now".into(), repeats: 1, ..Scope::default() },
            rounds: random.usize(500..1200),
            variety: random.u64(25..90),
            reflects: false,
            room: 0,
            work: 0,
            has_dispatched: false,
            names: 0,
            seed,
            random,
        }
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())].clone()
    }

    pub fn some_kind(&mut self) -> char {
        let kinds: Vec<char> = self.kinds.chars().chain(['I']).collect();
        self.pick(&kinds)
    }

    pub fn name(&mut self, stem: char) -> String {
        self.names += 1;
        format!("{}{}", stem.to_ascii_lowercase(), self.names)
    }

    pub fn declare(&mut self, name: &str, kind: char, is_assignable: bool) {
        self.scope.variables.push(Variable { name: name.to_owned(), kind, is_assignable });
    }

    pub fn within<R>(&mut self, action: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.scope.clone();
        let result = action(self);
        self.scope = outer;
        result
    }

    fn variable(&mut self, kind: char, to_assign: bool) -> Option<String> {
        let fits = |variable: &&Variable| variable.kind == kind && variable.is_assignable >= to_assign;
        let fitting: Vec<&Variable> = self.scope.variables.iter().filter(fits).collect();
        // The nearer, the likelier.
        let place = (0..2).filter_map(|_| self.random.choice(0..fitting.len())).max()?;
        Some(fitting[place].name.clone())
    }

    pub fn literal(&mut self, kind: char) -> String {
        let form = self.pick(grammar::literals(kind));
        self.fill(form, 0)
    }

    pub fn expression(&mut self, kind: char, depth: usize) -> String {
        if depth > 0 && self.room > 0 && self.chance(75) {
            let call = if self.chance(30) { self.call_form(Some(kind)) } else { None };
            if let Some(form) = call.or_else(|| self.form(grammar::expressions(kind)).map(str::to_owned)) {
                return self.fill(&form, depth - 1);
            }
        }
        match kind {
            'B' => {
                let form = self.pick(&["($I < $I)", "(($I ^ $#) & 1)", "($# % 3)", "($# % 7 == 0)"]);
                self.fill(form, 0)
            }
            'N' => self.expression('I', 0),
            'A' if self.chance(60) => {
                let kind = self.some_kind();
                self.expression(kind, 0)
            }
            'I' if self.chance(15) => self.variable('J', false).unwrap_or_else(|| self.scope.clock.clone()),
            _ => self.variable(kind, false).filter(|_| self.chance(80)).unwrap_or_else(|| self.literal(kind)),
        }
    }

    pub fn call_form(&mut self, result: Option<char>) -> Option<String> {
        let fits = |function: &&Function| {
            result.is_none_or(|kind| kind == function.result)
                && function.work * self.scope.repeats <= MOST_WORK
                && self.is_possible(&function.call)
        };
        let fitting: Vec<Function> = self.scope.functions.iter().filter(fits).cloned().collect();
        let function = self.random.choice(fitting)?;
        self.work += function.work * self.scope.repeats;
        Some(function.call)
    }

    pub fn statements(&mut self, count: usize) -> String {
        (0..count).map(|_| self.statement() + "\n").collect()
    }

    fn statement(&mut self) -> String {
        let form = match self.random.u8(..100) {
            _ if self.room <= 0 => None,
            0..15 => None,
            15..30 => self.form(grammar::DISTURBANCES).map(str::to_owned),
            30..38 => self.call_form(None).map(|call| call + ";"),
            38..41 if self.scope.depth < 3 => return self.function(),
            _ => self.form(grammar::STATEMENTS).map(str::to_owned),
        };
        let form =
            form.unwrap_or_else(|| self.form(grammar::OBSERVATIONS).unwrap_or(grammar::OBSERVATIONS[0]).to_owned());
        let depth = self.random.usize(1..=3);
        self.fill(&form, depth)
    }

    fn form(&mut self, forms: &[&'static str]) -> Option<&'static str> {
        (0..40).find_map(|_| {
            let form = *self.random.choice(forms)?;
            let mut hasher = DefaultHasher::new();
            (self.seed, form).hash(&mut hasher);
            (hasher.finish() % 100 < self.variety && self.is_possible(form)).then_some(form)
        })
    }

    fn is_possible(&self, form: &str) -> bool {
        let has = |kind| self.scope.variables.iter().any(|variable| variable.kind == kind && variable.is_assignable);
        form.split('$').skip(1).all(|rest| match rest.chars().next().unwrap() {
            '!' => !self.scope.is_leaf,
            '<' => self.scope.in_loop,
            '>' => self.scope.result.is_some(),
            '~' => self.reflects,
            '?' => self.kinds.contains('O'),
            '_' => self.scope.depth < 4,
            '*' | '[' => self.scope.depth < 4 && self.scope.repeats <= REPEATS,
            kind if KINDS.contains(kind) => self.kinds.contains(kind),
            letter if letter.is_ascii_lowercase() => {
                let is_declared = |mark| rest.get(..2).is_some_and(|name| form.contains(&format!("${mark}{name}")));
                is_declared('+') || is_declared('=') || has(letter.to_ascii_uppercase())
            }
            _ => true,
        })
    }

    fn disturbance(&mut self) -> String {
        let (clock, start) = (self.scope.clock.clone(), self.random.usize(self.rounds / 2..self.rounds - 40));
        match self.random.u8(..4) {
            0 => format!("({clock} == {start})"),
            1 => format!("({clock} > {start})"),
            2 => format!("({clock} / 32 == {})", start / 32),
            _ => format!("({clock} % {} > {start})", start + 4),
        }
    }

    pub fn enter_function(&mut self, result: char, is_leaf: bool) {
        self.scope.result = Some(result);
        self.scope.in_loop = false;
        self.scope.is_leaf |= is_leaf;
        self.scope.depth += 1;
    }

    fn block(&mut self, is_loop: bool) -> String {
        self.within(|this| {
            this.scope.depth += 1;
            this.scope.in_loop |= is_loop;
            this.scope.repeats *= if is_loop { REPEATS } else { 1 };
            let count = this.random.usize(1..=3);
            this.statements(count)
        })
    }

    pub fn fill(&mut self, form: &str, depth: usize) -> String {
        self.room -= isize::from(form.contains('$'));
        self.work += self.scope.repeats;
        let (known, mut outer_scopes) = (self.scope.variables.len(), Vec::new());
        let (mut named, mut declared) = (BTreeMap::<String, String>::new(), Vec::new());
        let mut pieces = form.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (mark, mut rest) = (piece.chars().next().unwrap(), &piece[1..]);
            match mark {
                '+' | '=' => {
                    let kind = rest.chars().next().unwrap().to_ascii_uppercase();
                    let name = self.name(kind);
                    text += &name;
                    named.insert(rest[..2].to_owned(), name.clone());
                    declared.push(Variable { name, kind, is_assignable: mark == '+' });
                    rest = &rest[2..];
                }
                '^' => self.scope.variables.append(&mut declared),
                '_' | '*' => {
                    self.scope.variables.append(&mut declared);
                    text += &self.block(mark == '*');
                }
                '[' => {
                    outer_scopes.push(self.scope.clone());
                    self.enter_function('I', true);
                    self.scope.repeats *= REPEATS;
                }
                ']' => self.scope = outer_scopes.pop().unwrap(),
                '?' => text += self.random.choice(&self.scope.classes).map_or("shape", String::as_str),
                '#' => text += &self.scope.clock,
                'D' => text += &self.disturbance(),
                '>' => text += &self.expression(self.scope.result.unwrap(), depth),
                '!' => self.has_dispatched = true,
                '<' | '~' => {}
                kind if kind.is_ascii_uppercase() => text += &self.expression(kind, depth),
                _ => {
                    let is_numbered = rest.starts_with(|next: char| next.is_ascii_digit());
                    let key = &piece[..1 + usize::from(is_numbered)];
                    let name = named.get(key).cloned().or_else(|| self.variable(mark.to_ascii_uppercase(), true));
                    text += name.as_ref().unwrap();
                    named.extend(name.filter(|_| is_numbered).map(|name| (key.to_owned(), name)));
                    rest = &piece[key.len()..];
                }
            }
            text += rest;
            // A case is a scope of its own.
            if rest.contains("\ncase") {
                self.scope.variables.truncate(known);
            }
        }
        self.scope.variables.append(&mut declared);
        if !form.starts_with("var ") || form.contains("$*") {
            self.scope.variables.truncate(known);
        }
        text
    }
}
