//! `--test`: finds the tests, and runs each in a process of its own.

mod child;
mod coverage;
mod process;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread;

use self::coverage::Coverage;
use self::process::Outcome;
use super::arguments::Arguments;
use super::{files, output};
use crate::lower::{Analysis, top_level_functions};
use crate::syntax::{Diagnostics, Problem, Workspace};
use crate::vm::{self, Purpose};

struct Test {
    file: PathBuf,
    name: String,
}

/// Gives the exit status.
pub fn run(arguments: &Arguments) -> Result<i32, Diagnostics> {
    if let [file, name, counts] = &arguments.run_test[..] {
        return child::run(arguments, file.as_ref(), &name.to_string_lossy(), counts.as_ref());
    }
    let paths = Some(arguments.paths()).filter(|paths| !paths.is_empty()).unwrap_or_else(|| vec![".".into()]);
    let (mut tests, mut broken) = (Vec::new(), 0);
    for file in files::expand(&paths, "_test.d")? {
        match tests_in(&file, arguments) {
            Ok(names) => tests.extend(names.into_iter().map(|name| Test { file: file.clone(), name })),
            Err(errors) => {
                output::diagnose(&errors);
                broken += 1;
            }
        }
    }
    if let Some(filter) = &arguments.filter {
        tests.retain(|test| test.name.contains(filter) || test.file.to_string_lossy().contains(filter));
    }
    if tests.is_empty() && broken == 0 {
        return Err(output::error(match &arguments.filter {
            Some(filter) => format!("no test has `{filter}` in its name or its file's"),
            None => "no test was found: a test is a function `test_*` in a file `*_test.d`".to_owned(),
        }));
    }

    let (mut failed, mut coverage) = (0, Coverage::default());
    run_all(&tests, arguments, |test, Outcome { failure, output, counts }| {
        failed += usize::from(failure.is_some());
        coverage.add(&counts);
        let name = format!("{} {}", test.file.display(), test.name);
        let report = failure.map_or(format!("ok    {name}\n"), |why| {
            format!("FAIL  {name}{why}\n{}", textwrap::indent(&output, "    "))
        });
        output::print(report.as_bytes())
    })?;
    if let Some(lcov) = &arguments.coverage {
        coverage.report(lcov.as_deref())?;
    }
    let files = if broken == 0 { String::new() } else { format!(", {broken} of the files did not compile") };
    output::print(format!("{} passed, {failed} failed{files}\n", tests.len() - failed).as_bytes())?;
    Ok(i32::from(failed + broken > 0))
}

/// The names of a file's tests. It is checked here, so that an error is reported once.
fn tests_in(path: &Path, arguments: &Arguments) -> Result<Vec<String>, Diagnostics> {
    let options = vm::compiler_options(&arguments.options(), Purpose::Command);
    let workspace = Workspace::new(options.syntax);
    let mut analysis = Analysis::new(&workspace, &options.library);
    let mut parsed = analysis.analyze(workspace.load_file(path)?, None);
    let mut names = Vec::new();
    for (name, pos) in top_level_functions(parsed.statements) {
        let name = workspace.names.text(name).to_owned();
        if names.contains(&name) {
            parsed.problems.push(Problem::new(pos, format!("there is already a test `{name}`, which this would hide")));
        } else if name.starts_with("test_") {
            names.push(name);
        }
    }
    let describe = |problems: Vec<Problem>| -> Vec<_> {
        problems.into_iter().map(|it| workspace.sources.diagnostic(it)).collect()
    };
    output::warn(&describe(analysis.resolver.warnings));
    let errors = describe(parsed.problems);
    if errors.is_empty() { Ok(names) } else { Err(Diagnostics { errors, incomplete: false }) }
}

/// Runs the tests on all cores, and gives their outcomes to `report` in order.
fn run_all(
    tests: &[Test],
    arguments: &Arguments,
    mut report: impl FnMut(&Test, Outcome) -> Result<(), Diagnostics>,
) -> Result<(), Diagnostics> {
    let (next, (sender, receiver)) = (AtomicUsize::new(0), mpsc::channel());
    thread::scope(|scope| {
        for sender in vec![sender; thread::available_parallelism().map_or(1, usize::from)] {
            let indices =
                std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&index| index < tests.len());
            scope.spawn(move || {
                indices.into_iter().try_for_each(|index| sender.send((index, process::run(&tests[index], arguments))))
            });
        }
        let (mut finished, mut due) = (BTreeMap::new(), 0);
        for (index, outcome) in receiver {
            finished.insert(index, outcome);
            while let Some(outcome) = finished.remove(&due) {
                report(&tests[due], outcome.map_err(|cause| output::error(format!("cannot run a test: {cause}")))?)?;
                due += 1;
            }
        }
        Ok(())
    })
}
