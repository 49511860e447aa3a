//! Whole programs: globals, classes and functions, and a loop of many rounds that uses them.

use std::ops::Range;

use super::generator::{Function, Generator};

const PRELUDE: &str = include_str!("prelude.d");
const PUBLISH: &str = "now = round;\n";
const CATCH: &str = "catch (except) { h = blame (h, e);";

/// The programs of these seeds, one after another. Each prints a line that starts with its seed.
pub fn batch(seeds: Range<u64>) -> String {
    let programs = seeds.map(|seed| match (seed + 1) % super::BATCH {
        // The last may end in an uncaught exception, whose place and call stack are compared too.
        0 => program(seed).replace(CATCH, "catch (optype, oops) {"),
        _ => program(seed),
    });
    PRELUDE.to_owned() + &programs.collect::<String>()
}

fn program(seed: u64) -> String {
    // Fibers and reflection change how all of a file is compiled, so neighbouring seeds agree on them.
    let (has_fibers, reflects) = (seed / super::BATCH % 4 == 1, seed / super::BATCH % 5 == 2);
    let mut generator = Generator::new(seed);
    generator.reflects = reflects;
    let mut text = format!("put (\"{seed}: \");\nvar now = 0, h = 0;\n");
    generator.declare("h", 'H', true);
    text += &generator.variables(|kind| kind != 'O');
    if generator.kinds.contains('O') {
        (0..generator.random.usize(1..=3)).for_each(|_| text += &generator.class());
        text += &generator.variables(|kind| kind == 'O');
    }
    for _ in 0..generator.random.usize(..=3) {
        generator.room = generator.random.isize(2..10);
        text += &(generator.function() + "\n");
    }
    generator.room = generator.random.isize(6..30);
    text += &generator.within(|this| this.driver(has_fibers));
    text + &generator.show_from(0) + "putln ();\n"
}

impl Generator {
    fn variables(&mut self, is_wanted: impl Fn(char) -> bool) -> String {
        let mut text = String::new();
        for kind in self.kinds.clone().chars().chain(['A']).filter(|&kind| is_wanted(kind)) {
            for _ in 0..self.random.usize(1..=2) {
                let (name, value, is_assignable) = (self.name(kind), self.literal(kind), self.chance(90));
                text += &format!("var {name} = {value};\n");
                self.declare(&name, kind, is_assignable);
            }
        }
        text
    }

    /// Shows the variables in scope but the `first` so many. It leaves some out, since they would be kept alive.
    fn show_from(&mut self, first: usize) -> String {
        let mut shown = self.scope.variables[first..].to_vec();
        shown.retain(|variable| variable.kind == 'H' || self.chance(80));
        let calls: String = shown.iter().map(|variable| format!("show ({});\n", variable.name)).collect();
        // A variable may have been given the missing result of a call.
        format!("try {{\n{calls}}} catch (accessop) {{ put (e.msg); }}\n")
    }

    fn body(&mut self, result: char) -> String {
        let count = self.random.usize(..3);
        self.statements(count) + &self.expression(result, 2) + ";\n"
    }

    /// Declares a function, which the code after it can call.
    pub(super) fn function(&mut self) -> String {
        let (name, result) = (self.name('p'), self.some_kind());
        let hint = self.pick(&["", "", "", "", "", "", " !inline", " !inline", " !inline", " !pure", " !jit"]);
        let earlier = (std::mem::take(&mut self.work), std::mem::take(&mut self.has_dispatched));
        let (text, arguments) = self.within(|this| {
            this.enter_function(result, false);
            this.scope.repeats = 1;
            let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
            for _ in 0..this.random.usize(..=3) {
                let kind = this.some_kind();
                parameters.push(this.name(kind));
                arguments.push(format!("${kind}"));
                this.declare(&parameters[parameters.len() - 1], kind, true);
            }
            let (body, extra) = match this.random.u8(..10) {
                0..3 => {
                    let again = arguments.iter().fold("(n - 1".to_owned(), |call, next| call + ", " + next) + ")";
                    parameters.insert(0, "n".into());
                    arguments.insert(0, "$I & 3".into());
                    (this.recursion(&name, &again, result), None)
                }
                3 => {
                    let default = this.expression('I', 1);
                    arguments.extend(this.chance(50).then(|| "$I".to_owned()));
                    this.declare("optional", 'I', true);
                    (this.body(result), Some(format!("optional = {default}")))
                }
                4 => {
                    arguments.extend(["$I", "$I", "$I", "1"].map(str::to_owned));
                    this.declare("args", 'V', false);
                    (this.body(result), Some("...".to_owned()))
                }
                // Late in the run it gives no result.
                5 => (this.statements(1) + &this.fill("if (!$D) return $>;\n", 2), None),
                _ => (this.body(result), None),
            };
            parameters.extend(extra);
            (format!("fun {name} ({}){hint} {{\n{body}}}", parameters.join(", ")), arguments.join(", "))
        });
        let call = format!("{}{name} ({arguments})", if self.has_dispatched { "$!" } else { "" });
        self.scope.functions.push(Function { call, result, work: self.work });
        (self.work, self.has_dispatched) = earlier;
        text
    }

    fn recursion(&mut self, name: &str, arguments: &str, result: char) -> String {
        self.declare("n", 'J', false);
        self.scope.repeats = 4;
        let start = self.fill("if (n <= 0) return $>;\n", 1) + &self.statements(1);
        let call = self.fill(&format!("{name} {arguments}"), 1);
        match self.random.u8(..3) {
            0 => format!("{start}{call};\n"),
            1 => format!("{start}fun onward {{ {call}; }}\nonward ();\n"),
            _ => {
                let inner = self.name(result);
                self.declare(&inner, result, true);
                format!("{start}var {inner} = {call};\n{}", self.body(result))
            }
        }
    }

    /// Every class has the members of the prelude's `shape`, though not always in the same slots.
    fn class(&mut self) -> String {
        let name = self.name('k');
        let base = self.random.choice(&self.scope.classes).cloned().filter(|_| self.chance(60));
        let inherits_set = base.is_some() && self.chance(50);
        self.room = self.random.isize(1..8);
        let text = self.within(|this| {
            this.scope.is_leaf = true;
            [("x", 'I'), ("y", 'F'), ("next", 'A')].iter().for_each(|&(name, kind)| this.declare(name, kind, true));
            let mut text = match &base {
                Some(base) => {
                    let replaced = if inherits_set { "get" } else { "get, set" };
                    format!("class {name} (x, y, next) {{\nuse {base} former x, y, next later {replaced};\n")
                }
                None => format!("class {name} (x, y, next) {{\n"),
            };
            if this.chance(50) {
                let own = this.name('I');
                text += &format!("{}var {own} = x;\n", this.pick(&["", "priv "]));
                this.declare(&own, 'I', true);
            }
            if this.chance(15) {
                let own = this.name('O');
                text += &format!("val {own} = this;\n");
                this.declare(&own, 'O', false);
            }
            if base.is_none() && this.chance(5) {
                text += "fun destroy {}\n";
            }
            this.scope.classes.push(name.clone());
            this.enter_function('I', true);
            this.scope.repeats = 5;
            this.declare("a", 'I', true);
            text += &format!("fun get (a) {{\n{}}}\n", this.within(|this| this.body('I')));
            if !inherits_set {
                text += &format!("fun set (a) {{\n{}{}}}\n", this.fill("x = $I;\n", 1), this.statements(1));
            }
            text + "}\n"
        });
        self.scope.classes.push(name);
        text
    }

    fn round(&mut self) -> String {
        let count = self.random.usize(2..7);
        self.within(|this| this.statements(count) + &this.fill("$h1 = $h1 * 31 ^ $I;\n", 1))
    }

    /// Gives some variables their proper kinds again, so that not every later round throws.
    fn repairs(&mut self) -> String {
        let mut repaired = self.scope.variables.clone();
        repaired.retain(|variable| variable.is_assignable && variable.kind != 'H' && self.chance(25));
        repaired.iter().map(|variable| format!("{} = {};\n", variable.name, self.literal(variable.kind))).collect()
    }

    /// The loop over the rounds, with its handler inside or outside.
    fn rounds(&mut self, is_local: bool) -> String {
        let (clock, rounds) = (if is_local { "round" } else { "now" }, self.rounds);
        self.scope.clock = clock.to_owned();
        let start = if is_local { "var round = 0;" } else { "" };
        let publish = if is_local { PUBLISH } else { "" };
        let (round, repairs) = (self.round(), self.repairs());
        let head = format!("for (; {clock} < {rounds}; {clock}++)");
        match self.chance(50) {
            true => format!("{start} {head} try {{\n{publish}{round}}} {CATCH}\n{repairs}}}\n"),
            false => format!("{start} {head} try {{ {head} {{\n{publish}{round}}} }} {CATCH}\n{repairs}}}\n"),
        }
    }

    fn rounds_with_locals(&mut self) -> String {
        let first = self.scope.variables.len();
        self.declare("sum", 'H', true);
        "var sum = 0;\n".to_owned() + &self.variables(|_| true) + &self.rounds(true) + &self.show_from(first)
    }

    fn driver(&mut self, has_fibers: bool) -> String {
        match self.random.u8(..4) {
            0 | 1 if has_fibers => {
                let waits = [
                    "wait (ball < 1) ball++;",
                    "wait (ball < 3) ball += 2;",
                    "wait (ball < 2) ball += [1, 1.0][now > 90];",
                    "serve (h & 1);",
                    "if (h & 8) serve (1);",
                ];
                let body = self.rounds_with_locals().replace(PUBLISH, &format!("{PUBLISH}{}\n", self.pick(&waits)));
                let (answer, others) =
                    (self.pick(&["h ^= now;", "h += #[h & 3 : nil];"]), self.pick(&["", "echo ();"]));
                format!(
                    "var running = 2, ball = 0;\nfun serve (step) {{ wait (ball < 2) ball += step; }}\n\
                     fiber work {{\n{body}running--; }}\n\
                     fiber echo {{ for (; running;) wait (ball > 0 || !running) {{ ball--; {answer} }} }}\n\
                     work (); echo (); work (); {others}\nwait (running == 0);\n"
                )
            }
            _ if has_fibers && self.chance(70) => {
                let body = self.rounds_with_locals();
                let others = self.pick(&["work ();", "nag ();", "work (); nag (); running++;"]);
                let test = self.pick(&["now > last + 50 || running == 1", "now != last || running == 1", "is_due"]);
                format!(
                    "var running = 3, is_due = 0;\nfiber work {{\n{body}running--; is_due = 1; }}\n\
                     fiber nag {{ for (var n = 0; n < 5; n++) {{ val last = now; wait ({test}) h ^= now; }} running--; }}\n\
                     work (); {others}\nfor (var n = 0; n < 9000; n++) {{ h += now; is_due = n & 64; }}\n\
                     is_due = 1; running--; wait (running == 0);\n"
                )
            }
            0 => self.rounds(false),
            1 => {
                let step = self.within(|this| {
                    this.enter_function('I', false);
                    this.round()
                });
                let (rounds, repairs) = (self.rounds, self.repairs());
                format!(
                    "fun step {{\n{step}}}\nfor (; now < {rounds}; now++) try {{ step (); }} {CATCH}\n{repairs}}}\n"
                )
            }
            _ => format!("fun run {{\n{}}}\nrun ();\n", self.rounds_with_locals()),
        }
    }
}
