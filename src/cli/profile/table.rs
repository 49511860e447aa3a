//! The report of `-p`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::time::Duration;

use super::instrument::Counters;
use super::sampler::Stacks;
use crate::runtime::image::{Callee, Image};
use crate::runtime::profile::{COLLECTOR, JIT};
use crate::vm::{Session, report};

#[derive(Default)]
struct Row {
    calls: i64,
    own: Duration,
    total: Duration,
    is_builtin: bool,
    is_native: bool,
}

/// Copies of one function, such as those that `use` makes, have the same label.
pub fn label(image: &Image, id: u32) -> String {
    match image.callee(id) {
        _ if id == COLLECTOR => "<collector>".to_owned(),
        _ if id == JIT => "<JIT>".to_owned(),
        Callee::Class(class) => class.info().name.to_owned(),
        Callee::Builtin(index) => {
            let info = &image.builtins[index as usize].info;
            if info.space.is_exposed() { info.name.to_owned() } else { format!("{}.{}", info.space.name(), info.name) }
        }
        Callee::Program(number) => {
            let function = &image.program.functions[number as usize];
            let (name, file) = (report::function_name(function), report::file_name(&image.program, function.position));
            match function.in_library || number == image.program.main {
                true => name,
                false => format!("{name} ({file}:{})", function.position.line),
            }
        }
    }
}

pub fn render(session: &mut Session, counters: &Counters, stacks: &Stacks) -> String {
    let native = session.native_functions();
    let image = session.vm.image();
    let mut rows: BTreeMap<String, Row> = BTreeMap::new();
    for counted in 0..image.function_id(image.program.functions.len() as u32) {
        let mut stands_for = counters.iter().filter(|counter| image.function_id(*counter.1) == counted);
        let builtin = stands_for.find_map(|counter| image.find_builtin(counter.0));
        let (id, calls) = (builtin.map_or(counted, |index| image.builtin_id(index)), image.counted_calls(counted));
        if calls > 0 {
            let row = rows.entry(label(image, id)).or_default();
            row.calls += calls;
            match image.callee(id) {
                Callee::Program(function) => row.is_native |= native.contains(&function),
                _ => row.is_builtin = true,
            }
        }
    }
    for (stack, &time) in stacks {
        for name in stack.iter().map(|&id| label(image, id)).collect::<BTreeSet<_>>() {
            rows.entry(name).or_default().total += time;
        }
        if let Some(&last) = stack.last() {
            rows.entry(label(image, last)).or_default().own += time;
        }
    }

    let mut rows: Vec<_> = rows.into_iter().collect();
    rows.sort_by_key(|(_, row)| Reverse((row.own, row.total, row.calls)));
    let whole = stacks.values().sum::<Duration>().as_secs_f64().max(f64::MIN_POSITIVE);
    let mut text = String::from("       Calls     Own s   Own %   Total s  Ran as       Function\n");
    for (name, row) in rows {
        let (calls, own, total) = (row.calls, row.own.as_secs_f64(), row.total.as_secs_f64());
        let tier = match row {
            Row { is_builtin: true, .. } | Row { calls: 0, .. } => "builtin",
            Row { is_native: true, .. } => "native",
            _ => "interpreted",
        };
        // Writing to a string cannot fail.
        let _ = writeln!(text, "{calls:>12} {own:>9.3} {:>7.1} {total:>9.3}  {tier:<11}  {name}", own / whole * 100.0);
    }
    text
}
