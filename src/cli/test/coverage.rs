//! Which lines the tests have run.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::cli::output;
use crate::lower::Site;
use crate::syntax::Diagnostics;

/// For each file, how often each line that has a statement has run.
#[derive(Default, Serialize, Deserialize)]
pub struct Coverage(BTreeMap<String, BTreeMap<u32, u64>>);

/// What one test's process passes to the runner. A line has run as often as its busiest statement.
pub fn counts(files: &[PathBuf], sites: &[Site], counts: &[u64]) -> Vec<u8> {
    let mut coverage = Coverage::default();
    for (index, Site { position, .. }) in sites.iter().enumerate() {
        let lines = coverage.0.entry(files[usize::from(position.file)].to_string_lossy().into_owned()).or_default();
        let count = lines.entry(position.line).or_default();
        *count = counts.get(index).copied().unwrap_or(0).max(*count);
    }
    postcard::to_stdvec(&coverage).unwrap_or_default()
}

impl Coverage {
    /// A test that was killed has written nothing, and adds nothing.
    pub fn add(&mut self, counts: &[u8]) {
        for (file, lines) in postcard::from_bytes::<Self>(counts).unwrap_or_default().0 {
            let known = self.0.entry(file).or_default();
            lines.into_iter().for_each(|(line, count)| *known.entry(line).or_default() += count);
        }
    }

    pub fn report(&self, lcov_file: Option<&Path>) -> Result<(), Diagnostics> {
        let (mut summary, mut lcov, here) = (String::new(), String::new(), crate::syntax::canonical(Path::new(".")));
        // Writing to a string cannot fail.
        for (file, lines) in &self.0 {
            let name = Path::new(file).strip_prefix(&here).unwrap_or(Path::new(file)).display();
            let (all, run) = (lines.len(), lines.values().filter(|&&count| count > 0).count());
            let _ = writeln!(summary, "{name}: {run} of {all} lines ran ({}%)", 100 * run / all);
            let text = std::fs::read(file).unwrap_or_default();
            for (number, line) in
                (1..).zip(String::from_utf8_lossy(&text).lines()).filter(|line| lines.get(&line.0) == Some(&0))
            {
                let _ = writeln!(summary, "{name}:{number}: never ran: {}", line.trim());
            }
            let _ = writeln!(lcov, "SF:{name}");
            lines.iter().for_each(|(line, count)| _ = writeln!(lcov, "DA:{line},{count}"));
            let _ = writeln!(lcov, "LF:{all}\nLH:{run}\nend_of_record");
        }
        if let Some(path) = lcov_file {
            std::fs::write(path, lcov)
                .map_err(|cause| output::error(format!("cannot write `{}`: {cause}", path.display())))?;
        }
        output::print(summary.as_bytes())
    }
}
