//! The errors and warnings of a document: those of `--check`, but for its C.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::project::{Program, Project, path_of_file};
use super::text;
use crate::syntax::Problem;

const ERROR: u8 = 1;
const WARNING: u8 = 2;
const MAX_SHOWN: usize = 200;

/// The parameters of `publishDiagnostics`. A document that is closed has none.
pub fn report(project: &Project, uri: &str) -> Value {
    let version = project.version(uri);
    let found: Option<Vec<Value>> = version.and_then(|_| {
        project.analyze(&text::path_of(uri), false, |program| {
            let (errors, warnings) = (&program.parsed.problems, &program.analysis.resolver.warnings);
            let files = program.analysis.workspace.sources.iter().filter(|file| !file.is_embedded());
            let lacks_file = errors.iter().any(|error| error.message.starts_with("cannot find"));
            project.note_inputs(uri, files.map(path_of_file).chain(lacks_file.then(PathBuf::new)).collect());
            let all =
                errors.iter().map(|error| (error, ERROR)).chain(warnings.iter().map(|warning| (warning, WARNING)));
            Some(
                all.take(MAX_SHOWN)
                    .map(|(problem, severity)| diagnostic(project, &program, problem, severity))
                    .collect(),
            )
        })
    });
    let mut report = json!({ "uri": uri, "diagnostics": found.unwrap_or_default() });
    if let Some(version) = version.filter(|version| version.is_i64()) {
        report["version"] = version.clone();
    }
    report
}

/// A problem in another file is shown at the `import` or `include` that leads to it.
fn diagnostic(project: &Project, program: &Program, problem: &Problem, severity: u8) -> Value {
    let sources = &program.analysis.workspace.sources;
    let shown_at =
        Some(sources.trail(problem.pos)[0]).filter(|&pos| program.file.contains(pos)).unwrap_or(program.file.start);
    let elsewhere = (shown_at != problem.pos).then_some(problem.pos);
    let mut message =
        elsewhere.map(|pos| format!("{}: ", sources.file_at(pos).location(pos))).unwrap_or_default() + &problem.message;
    let mut related = Vec::new();
    for (pos, note) in elsewhere
        .map(|pos| (Some(pos), &problem.message))
        .into_iter()
        .chain(problem.notes.iter().map(|note| (note.0, &note.1)))
    {
        match pos.map(|pos| (sources.file_at(pos), pos)) {
            Some((file, _)) if file.is_embedded() => {}
            Some((file, pos)) => {
                let location =
                    json!({ "uri": project.uri_of(&path_of_file(file)), "range": text::token_range(file, pos) });
                related.push(json!({ "location": location, "message": note }));
            }
            None => message.extend(["\n", note]),
        }
    }
    let range = text::token_range(program.file, shown_at);
    json!({ "range": range, "severity": severity, "source": "dino", "message": message, "relatedInformation": related })
}
