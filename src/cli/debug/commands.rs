//! The commands, and how frames are shown.

use std::fmt::Write;

use super::evaluation::{Outcome, read, shown};
use super::tracker::{Frame, Goal};
use super::{Debugger, Verdict};
use crate::bytecode::Position;
use crate::lower::{Binding, Role};
use crate::runtime::Safepoint;
use crate::vm::report;

const HELP: &str = "\
break LINE | FILE:LINE | FUNCTION [if TEST]   Stop there, if the test holds
delete [NUMBER]...                            Remove those breakpoints, or all
breakpoints                                   List the breakpoints
continue                                      Run to the next breakpoint
next [COUNT], step [COUNT]                    Run to the next line; step also enters calls
finish                                        Run until the selected frame returns
backtrace [COUNT]                             List the calls in progress
up [COUNT], down [COUNT], frame [NUMBER]      Select a caller, a callee, or any frame
locals                                        Show the variables of the selected frame
print EXPRESSION                              Show a value, computed in the selected frame
list [LINE]                                   Show the source around the line
fibers, fiber NUMBER                          List the fibers, or select one
quit                                          End the program
";

/// A word stands for the first of these that it starts.
const COMMANDS: [&str; 22] = [
    "break",
    "continue",
    "next",
    "step",
    "print",
    "quit",
    "list",
    "delete",
    "frame",
    "finish",
    "backtrace",
    "up",
    "down",
    "locals",
    "breakpoints",
    "fiber",
    "fibers",
    "info",
    "help",
    "run",
    "args",
    "exit",
];
const SYNONYMS: [(&str, &str); 4] =
    [("bt", "backtrace"), ("where", "backtrace"), ("thread", "fiber"), ("threads", "fibers")];

/// How many characters are shown of an argument, and of a variable in a list.
const ARGUMENT_WIDTH: usize = 60;
const VARIABLE_WIDTH: usize = 1000;
const FRAMES_SHOWN: usize = 200;
const LINES_AROUND: u32 = 5;

pub enum Reply {
    Text(String),
    Leave(Verdict),
}

impl Debugger {
    pub fn obey(&mut self, vm: &mut Safepoint, line: &str) -> Outcome<Reply> {
        let (word, rest) = line.split_at(line.find(|next: char| !next.is_alphabetic()).unwrap_or(line.len()));
        let (rest, synonym) = (rest.trim(), SYNONYMS.iter().find(|synonym| synonym.0 == word).map(|synonym| synonym.1));
        let command = synonym.or(COMMANDS.into_iter().find(|command| !word.is_empty() && command.starts_with(word)));
        let number = |default: usize| match rest {
            "" => Ok(default),
            _ => rest.parse().map_err(|_| format!("`{rest}` is not a number")),
        };
        let text = match command.ok_or_else(|| format!("`{line}` is not a command; `help` lists them"))? {
            "continue" | "run" => return Ok(Reply::Leave(Verdict::Go(Goal::Nowhere))),
            "quit" | "exit" => return Ok(Reply::Leave(Verdict::Quit)),
            command @ ("next" | "step") => {
                self.steps_left = number(1)?.saturating_sub(1);
                let from = if command == "next" { self.selected()? } else { self.frame(0)? };
                return Ok(Reply::Leave(Verdict::Go(Goal::Line { fiber: self.fiber, from, over: command == "next" })));
            }
            "finish" => {
                self.frame(self.level + 1).map_err(|_| "the outermost frame has no caller to return to")?;
                return Ok(Reply::Leave(Verdict::Go(Goal::Caller {
                    fiber: self.fiber,
                    depth: self.selected()?.depth,
                })));
            }
            "info" if rest.starts_with('b') => self.list_breakpoints(vm),
            "info" if ["locals", "args", "fibers", "threads", "frame"].contains(&rest) => return self.obey(vm, rest),
            "break" => self.add_breakpoint(vm, rest)?,
            "delete" => self.delete_breakpoints(rest)?,
            "breakpoints" => self.list_breakpoints(vm),
            "backtrace" => self.backtrace(vm, if rest == "full" { FRAMES_SHOWN } else { number(FRAMES_SHOWN)? }),
            "up" => {
                self.select(vm, self.level.saturating_add(number(1)?)).map_err(|_| "there is no frame that far out")?
            }
            "down" => self.select(vm, self.level.checked_sub(number(1)?).ok_or("there is no frame that far in")?)?,
            "frame" => self.select(vm, number(self.level)?)?,
            "locals" => self.variables(vm, &[Role::Parameter, Role::Local])?,
            "args" => self.variables(vm, &[Role::Parameter])?,
            "print" if rest.is_empty() => return Err("`print` needs an expression".to_owned()),
            "print" => {
                let frame = self.selected()?;
                let site = self.site(frame.probe);
                let expression = self.evaluator.compile(vm, rest, (frame.probe, site))?;
                expression.evaluate(vm, frame, |vm, value| Ok(shown(vm, Some(value), usize::MAX)))? + "\n"
            }
            "list" => {
                let here = self.selected_position()?;
                let middle = u32::try_from(number(here.line as usize)?).unwrap_or(u32::MAX);
                let lines = middle.saturating_sub(LINES_AROUND)..middle.saturating_add(LINES_AROUND);
                lines.map(|line| source_line(vm, Position { line, ..here })).collect()
            }
            "fiber" if !rest.is_empty() => self.select_fiber(vm, number(0)? as u64)?,
            "fiber" | "fibers" => self.list_fibers(vm),
            _ => HELP.to_owned(),
        };
        Ok(Reply::Text(text))
    }

    /// The innermost has level 0.
    fn frame(&self, level: usize) -> Outcome<Frame> {
        self.frames.iter().rev().nth(level).copied().ok_or_else(|| format!("there is no frame {level}"))
    }

    fn selected(&self) -> Outcome<Frame> {
        self.frame(self.level)
    }

    pub fn selected_position(&self) -> Outcome<Position> {
        self.position(self.level)
    }

    fn position(&self, level: usize) -> Outcome<Position> {
        let thrown = self.failure.as_ref().filter(|failure| level == 0 && failure.fiber == self.fiber);
        Ok(thrown.and_then(|failure| failure.position).unwrap_or(self.site(self.frame(level)?.probe).position))
    }

    pub fn place(&self, vm: &Safepoint, position: Position) -> String {
        format!("{}:{}", report::file_name(&vm.image().program, position), position.line)
    }

    fn select(&mut self, vm: &mut Safepoint, level: usize) -> Outcome<String> {
        self.frame(level)?;
        self.level = level;
        Ok(format!("#{level}  {}", self.whereabouts(vm)?))
    }

    /// The selected frame, and its line.
    pub fn whereabouts(&self, vm: &mut Safepoint) -> Outcome<String> {
        let position = self.selected_position()?;
        Ok(format!("{}\n{}", self.describe(vm, self.selected()?, position), source_line(vm, position)))
    }

    /// `name (parameter = value) at file:line`
    fn describe(&self, vm: &mut Safepoint, frame: Frame, position: Position) -> String {
        let (path, place) = (self.evaluator.program.function_path_at(self.site(frame.probe)), self.place(vm, position));
        if path.is_empty() {
            return format!("<top level> at {place}");
        }
        format!("{path} ({}) at {place}", self.values(vm, frame, &[Role::Parameter], ARGUMENT_WIDTH).join(", "))
    }

    fn values(&self, vm: &mut Safepoint, frame: Frame, roles: &[Role], width: usize) -> Vec<String> {
        let bindings = self.evaluator.program.bindings_at(self.site(frame.probe));
        let show = |Binding { name, source, .. }: &Binding| {
            vm.enter(|vm| {
                let value = read(vm, source, frame);
                format!("{name} = {}", shown(vm, value, width))
            })
        };
        bindings.iter().filter(|binding| roles.contains(&binding.role)).map(show).collect()
    }

    fn variables(&self, vm: &mut Safepoint, roles: &[Role]) -> Outcome<String> {
        let lines = self.values(vm, self.selected()?, roles, VARIABLE_WIDTH);
        Ok(if lines.is_empty() { "No variables.\n".to_owned() } else { lines.join("\n") + "\n" })
    }

    fn backtrace(&self, vm: &mut Safepoint, count: usize) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        for (level, &frame) in self.frames.iter().rev().enumerate().take(count) {
            let _ = writeln!(text, "#{level}  {}", self.describe(vm, frame, self.position(level).unwrap_or_default()));
        }
        if self.frames.len() > count {
            let _ = writeln!(text, "... and {} more", self.frames.len() - count);
        }
        text
    }

    fn list_fibers(&self, vm: &mut Safepoint) -> String {
        let numbers: Vec<u64> = self.tracker.borrow().fibers.keys().copied().collect();
        let line = |number| {
            let innermost = self.frames_of(number).and_then(|frames| frames.last().copied());
            let place = innermost.map(|frame| self.describe(vm, frame, self.site(frame.probe).position));
            let mark = if number == self.fiber { '*' } else { ' ' };
            format!("{mark} {number}  {}\n", place.as_deref().unwrap_or("not yet started"))
        };
        numbers.into_iter().map(line).collect()
    }

    fn select_fiber(&mut self, vm: &mut Safepoint, number: u64) -> Outcome<String> {
        let frames = self.frames_of(number).ok_or(format!("there is no fiber {number}"))?;
        frames.first().ok_or(format!("fiber {number} has not yet started"))?;
        (self.fiber, self.frames) = (number, frames);
        self.select(vm, 0)
    }

    fn frames_of(&self, fiber: u64) -> Option<Vec<Frame>> {
        let thrown =
            self.failure.as_ref().filter(|failure| failure.fiber == fiber).map(|failure| failure.frames.clone());
        thrown.or_else(|| Some(self.tracker.borrow().fibers.get(&fiber)?.frames.clone()))
    }
}

/// Nothing, for a line that the file does not have.
fn source_line(vm: &Safepoint, position: Position) -> String {
    let text = vm.image().program.files.get(usize::from(position.file)).and_then(|file| file.text.as_deref());
    let line = text.and_then(|text| text.lines().nth((position.line as usize).checked_sub(1)?));
    line.map(|line| format!("{}\t{line}\n", position.line)).unwrap_or_default()
}
