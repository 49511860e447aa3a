//! `--test`, `--format`, `--debug` and `--explain`. `tests/lsp` drives `--lsp` through a real client, and `fuzz` damages its input.

mod debugger;
mod explain;
mod formatter;
mod test_runner;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::support::{self, Folder, root};

/// Writes a page's blocks `dino file=NAME` into an empty folder, and runs the commands of its `console` blocks there.
fn follow(page: &str) {
    let (folder, page, dino) = (Folder::new(), fs::read_to_string(root().join(page)).unwrap(), support::dino());
    let search_path =
        format!("{}:{}", Path::new(dino.get_program()).parent().unwrap().display(), env::var("PATH").unwrap());
    let mut commands = 0;
    for (kind, text) in page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        kind.strip_prefix("dino file=").map(|name| folder.write(name, text));
        for step in format!("\n{text}").split("\n$ ").skip(1).filter(|_| kind == "console") {
            let (command, wanted) = step.split_once('\n').unwrap_or((step, ""));
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("exec 2>&1; {command}")]).current_dir(folder.path());
            let shown = support::run(shell.env("PATH", &search_path).env("DINO_CACHE_DIR", "")).stdout;
            // Three dots stand for the rest, which depends on the machine.
            let (wanted, has_rest) = wanted.split_once(" ...").map_or((wanted, false), |(start, _)| (start, true));
            assert!(
                if has_rest { shown.starts_with(wanted) } else { shown.trim_end() == wanted.trim_end() },
                "{command}\n{shown}"
            );
            commands += 1;
        }
    }
    assert!(commands > 0);
}

#[test]
fn the_tour_goes_as_it_says() {
    follow("docs/tour.md");
}

#[test]
fn the_page_on_the_tools_goes_as_it_says() {
    follow("docs/tools.md");
}
