//! Breakpoints, and the probes that a location stands for.

use std::path::Path;

use foldhash::HashMap;

use super::Debugger;
use super::evaluation::Outcome;
use super::tracker::Frame;
use crate::lower::{Site, SiteKind};
use crate::runtime::Safepoint;
use crate::syntax::canonical;

pub struct Breakpoint {
    probes: Vec<usize>,
    test: Option<String>,
    hits: u64,
}

impl Debugger {
    /// `break LOCATION [if TEST]`. Without a location, it is the selected frame's line.
    pub fn add_breakpoint(&mut self, vm: &mut Safepoint, request: &str) -> Outcome<String> {
        let is_keyword = |&(at, _): &(usize, &str)| {
            (at == 0 || request[..at].ends_with(char::is_whitespace)) && request[at + 2..].starts_with([' ', '\t', '('])
        };
        let (location, test) = match request.match_indices("if").find(is_keyword) {
            Some((at, _)) => (request[..at].trim(), Some(request[at + 2..].trim().to_owned())),
            None => (request, None),
        };
        let mut probes = self.probes_at(vm, location)?;
        if let Some(test) = &test {
            // On a line with a whole loop, only its body knows the loop's variable.
            let mut refusal = String::new();
            probes.retain(|&probe| {
                let site = self.site(probe);
                self.evaluator.compile(vm, test, (probe, site)).map_err(|why| refusal = why).is_ok()
            });
            probes.first().ok_or(refusal)?;
        }
        self.breakpoints_made += 1;
        let report =
            format!("Breakpoint {} at {}\n", self.breakpoints_made, self.place(vm, self.site(probes[0]).position));
        self.breakpoints.insert(self.breakpoints_made, Breakpoint { probes, test, hits: 0 });
        self.mark_probes();
        Ok(report)
    }

    /// `delete [NUMBER…]`
    pub fn delete_breakpoints(&mut self, numbers: &str) -> Outcome<String> {
        if numbers.is_empty() {
            self.breakpoints.clear();
        }
        let unknown = numbers
            .split_whitespace()
            .find(|word| word.parse().ok().and_then(|it| self.breakpoints.remove(&it)).is_none());
        self.mark_probes();
        unknown.map_or(Ok(String::new()), |word| Err(format!("there is no breakpoint {word}")))
    }

    pub fn list_breakpoints(&self, vm: &Safepoint) -> String {
        let line = |(number, Breakpoint { probes, test, hits }): (&usize, &Breakpoint)| {
            let test = test.as_ref().map(|test| format!(" if {test}")).unwrap_or_default();
            format!("{number}  {}{test}, hits: {hits}\n", self.place(vm, self.site(probes[0]).position))
        };
        if self.breakpoints.is_empty() {
            "No breakpoints.\n".to_owned()
        } else {
            self.breakpoints.iter().map(line).collect()
        }
    }

    /// The first breakpoint whose test holds in `frame`. A test that fails counts as true, and says why.
    pub fn hit_breakpoint(&mut self, vm: &mut Safepoint, frame: Frame) -> Option<usize> {
        let (site, mut first) = (self.site(frame.probe), None);
        for (&number, breakpoint) in self.breakpoints.iter_mut().filter(|it| it.1.probes.contains(&frame.probe)) {
            let holds = breakpoint
                .test
                .as_ref()
                .map_or(Ok(true), |test| self.evaluator.compile(vm, test, (frame.probe, site))?.is_true_in(vm, frame));
            if holds.inspect_err(|why| super::complain(&format!("in the test of breakpoint {number}: {why}")))
                != Ok(false)
            {
                breakpoint.hits += 1;
                first = first.or(Some(number));
            }
        }
        first
    }

    fn mark_probes(&self) {
        let marks = &mut self.tracker.borrow_mut().has_breakpoint;
        marks.fill(false);
        self.breakpoints.values().flat_map(|breakpoint| &breakpoint.probes).for_each(|&probe| marks[probe] = true);
    }

    /// One or more.
    fn probes_at(&self, vm: &Safepoint, location: &str) -> Outcome<Vec<usize>> {
        let (here, files) = (self.selected_position().unwrap_or_default(), &vm.image().program.files);
        let (file, line) = location.rsplit_once(':').unwrap_or(("", location));
        let is_in_file = |index: u16| match Path::new(&files[usize::from(index)].name) {
            _ if file.is_empty() => true,
            name => name.ends_with(file) || canonical(name) == canonical(file.as_ref()),
        };
        let wanted: Vec<u16> = (0..files.len() as u16).filter(|&index| is_in_file(index)).collect();
        let tracker = self.tracker.borrow();
        let statements = tracker.sites.iter().enumerate().filter(|(_, site)| site.kind == SiteKind::Statement);
        let statements = statements.filter(|(_, site)| wanted.contains(&site.position.file));
        let found = match if line.is_empty() { Ok(here.line) } else { line.parse() } {
            _ if wanted.is_empty() => return Err(format!("the program has no file `{file}`")),
            Ok(line) => Some(first_on_line(
                statements.filter(|it| !file.is_empty() || it.1.position.file == here.file).collect(),
                line,
            ))
            .filter(|probes| !probes.is_empty())
            .ok_or(format!("there is no statement at or after line {line}"))?,
            Err(_) => {
                let is_named =
                    |site| format!(".{}", self.evaluator.program.function_path_at(site)).ends_with(&format!(".{line}"));
                statements.filter(|&(probe, &site)| tracker.is_entry[probe] && is_named(site)).map(|it| it.0).collect()
            }
        };
        Some(found).filter(|probes| !probes.is_empty()).ok_or(format!("there is no function `{line}`"))
    }
}

/// The probes of the first line from `line` on that has any. Of several statements on it, only the first counts, and
/// the first of each loop's body and each function there.
fn first_on_line(statements: Vec<(usize, &Site)>, line: u32) -> Vec<usize> {
    let line = statements.iter().map(|(_, site)| site.position.line).filter(|&other| other >= line).min();
    let mut columns = HashMap::default();
    let on_line = statements.into_iter().filter(|(_, site)| Some(site.position.line) == line);
    // A `finally` is compiled twice, so one statement may have two probes.
    let is_first = |(_, site): &(usize, &Site)| {
        *columns.entry((site.function, site.loops)).or_insert(site.position.column) == site.position.column
    };
    on_line.filter(is_first).map(|(probe, _)| probe).collect()
}
