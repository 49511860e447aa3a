//! A session at a terminal: prompts, editing and history.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow::Break;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::PathBuf;
use std::{env, fs};

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config};

use super::completion::Completion;
use super::continuation::Lines;
use super::evaluator::Evaluator;
use crate::cli::output;
use crate::syntax::Diagnostics;

const BANNER: &str = concat!("Dino ", env!("CARGO_PKG_VERSION"), ". Type help for help, and Ctrl-D to leave.\n");
const PROMPT: &str = "dino> ";
const CONTINUATION_PROMPT: &str = "  ... ";
const HISTORY_ENTRIES: usize = 5000;

type Editor<'a, 'b> = rustyline::Editor<Completion<'a, 'b>, FileHistory>;

pub fn converse(evaluator: &mut Evaluator) -> Result<i32, Diagnostics> {
    let broken = |cause: ReadlineError| output::error(format!("cannot use the terminal: {cause}"));
    let config = Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_ENTRIES);
    let mut editor = Editor::with_config(config.map_err(broken)?.build()).map_err(broken)?;
    editor.set_helper(Some(Completion(evaluator)));
    // The session goes on without a history file that cannot be read or written.
    let history = history_file();
    history.as_ref().map(|path| editor.load_history(path));
    output::print(BANNER.as_bytes())?;
    loop {
        let input = match read_input(&mut editor) {
            Ok(input) => input,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(0),
            Err(ReadlineError::Io(cause)) if cause.kind() == io::ErrorKind::InvalidData => {
                output::diagnose(&output::error("the terminal's input is not valid UTF-8"));
                continue;
            }
            Err(cause) => return Err(broken(cause)),
        };
        editor.add_history_entry(input.trim_end()).map_err(broken)?;
        history.as_ref().map(|path| editor.append_history(path));
        let Completion(evaluator) = editor.helper_mut().expect("it was set above");
        if let Break(status) = evaluator.evaluate(input.into_bytes())? {
            return Ok(status);
        }
        keep_unfinished_line(&mut editor)?;
    }
}

fn read_input(editor: &mut Editor) -> rustyline::Result<String> {
    let mut lines = Lines::default();
    lines.add(&(editor.readline(PROMPT)? + "\n"));
    while lines.is_unfinished() {
        match editor.readline(CONTINUATION_PROMPT) {
            // The error then says what is missing.
            Err(ReadlineError::Eof) => break,
            line => lines.add(&(line? + "\n")),
        }
    }
    Ok(lines.text().strip_suffix('\n').unwrap_or_default().to_owned())
}

/// The prompt erases its line. A line's worth of spaces wraps to a new one only if the cursor was not at the start.
fn keep_unfinished_line(editor: &mut Editor) -> Result<(), Diagnostics> {
    let erases = io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|term| term != "dumb");
    let Some((columns, _)) = editor.dimensions().filter(|_| erases) else { return Ok(()) };
    output::print(format!("{}\r", " ".repeat(columns.into())).as_bytes())
}

fn history_file() -> Option<PathBuf> {
    if let Some(chosen) = env::var_os("DINO_HISTORY") {
        // An empty path has no absolute form, so it turns the history file off.
        return std::path::absolute(chosen).ok();
    }
    let folder = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let folder = folder("XDG_STATE_HOME").or_else(|| Some(folder("HOME")?.join(".local/state")))?.join("dino");
    fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder).ok()?;
    // An earlier release made it readable by all.
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o700)).ok().map(|()| folder.join("history"))
}
