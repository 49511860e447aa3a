//! The report of `-s`.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::time::Duration;

use crate::bytecode::{FunctionId, Program};
use crate::jit::Fallback;
use crate::vm::Session;
use crate::vm::report::{file_name, function_name};

const MOST_NAMED: usize = 6;

pub fn report(session: &mut Session) -> String {
    let (heap, native) = (session.vm.heap_statistics(), session.toolchain.stats());
    let instructions: usize = session.vm.image().program.functions.iter().map(|function| function.code.len()).sum();
    let jit = session.jit_report();
    let handover = if jit.is_handed_over { "; being compiled in the background" } else { "" };
    let rows = [
        ("Bytecode instructions", instructions.to_string()),
        ("Peak heap", format!("{:.1} MB", heap.peak_bytes as f64 / f64::from(1 << 20))),
        ("Collections", format!("{} minor, {} major", heap.minor_collections, heap.major_collections)),
        ("Time collecting", milliseconds(heap.total_pause)),
        ("Longest pause", milliseconds(heap.longest_pause)),
        ("From the cache", functions(&session.vm.image().program, &jit.from_cache)),
        ("Compiled", functions(&session.vm.image().program, &jit.compiled)),
        ("Left pending", functions(&session.vm.image().program, &jit.pending) + handover),
        ("Units compiled", native.units_compiled.to_string()),
        ("Units failed", native.units_failed.to_string()),
        ("Recompilations", jit.recompilations.to_string()),
        ("Cache hits", native.cache_hits.to_string()),
        ("Time in the C compiler", milliseconds(native.compiler_time)),
    ];
    let mut text = String::new();
    let problems = native.problems.into_iter().map(|problem| ("Problem", problem));
    let fallbacks = jit.fallbacks.iter().map(|&Fallback { position, reason, count }| {
        let file = file_name(&session.vm.image().program, position);
        let times = if count == 1 { "once".to_owned() } else { format!("{count} times") };
        ("Left native code", format!("{file}:{}: {reason} ({times})", position.line))
    });
    let refused = jit.refused.iter().map(|&position| {
        let file = file_name(&session.vm.image().program, position);
        ("Never compiled", format!("{file}:{}: hot, but too long; split it into functions", position.line))
    });
    for (label, value) in rows.into_iter().chain(problems).chain(refused).chain(fallbacks) {
        // Writing to a string cannot fail.
        let _ = writeln!(text, "{:<24}{value}", format!("{label}:"));
    }
    text
}

/// Their number, and the first few by name.
fn functions(program: &Program, functions: &BTreeSet<FunctionId>) -> String {
    let names: Vec<String> =
        functions.iter().take(MOST_NAMED).map(|&id| function_name(&program.functions[id as usize])).collect();
    match functions.len() {
        0 => "nothing".to_owned(),
        1 => format!("1 function ({})", names[0]),
        count => format!("{count} functions ({}{})", names.join(", "), if count > MOST_NAMED { ", ..." } else { "" }),
    }
}

fn milliseconds(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1e3)
}
