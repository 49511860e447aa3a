//! Messages for people: a heading, the source line with a caret, and notes.
//!
//! Only the heading starts in the first column, so tools can tell diagnostics apart.

use std::fmt::{self, Write};
use std::io::IsTerminal;

use unicode_width::UnicodeWidthChar;

/// How many characters of a long source line are shown on either side of the caret.
const EXCERPT_REACH: usize = 100;

const BOLD: &str = "1";
const RED: &str = "1;31";
const YELLOW: &str = "1;33";
const BLUE: &str = "1;34";
const CYAN: &str = "1;36";

/// Whether standard error is a terminal that wants colour.
pub fn colour_on_stderr() -> bool {
    std::io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
    excerpt: Option<Box<Excerpt>>,
}

/// A source line made safe for a terminal, and the screen column of the caret in it.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    text: String,
    caret: usize,
}

impl Excerpt {
    fn new(line: &str, column: u32) -> Self {
        let target = (column as usize).saturating_sub(1);
        let skipped = target.saturating_sub(EXCERPT_REACH);
        let mut text = String::from(if skipped > 0 { "..." } else { "" });
        let mut caret = text.len();
        for (index, character) in line.chars().enumerate().skip(skipped) {
            if index > target + EXCERPT_REACH {
                text.push_str("...");
                break;
            }
            let (shown, count) = match character {
                '\t' => (' ', 4),
                _ if character.is_control() => (char::REPLACEMENT_CHARACTER, 1),
                _ => (character, 1),
            };
            text.extend(std::iter::repeat_n(shown, count));
            if index < target {
                caret += shown.width().unwrap_or(0) * count;
            }
        }
        Self { text, caret }
    }
}

impl Location {
    /// `source_line` is the text of that line, if it is at hand.
    pub fn new(file: &str, line: u32, column: u32, source_line: Option<&str>) -> Self {
        let excerpt = source_line.map(|text| Box::new(Excerpt::new(text, column)));
        Self { file: file.to_owned(), line, column, excerpt }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub location: Option<Location>,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub location: Option<Location>,
    /// The class of the uncaught exception, if this is a run-time error.
    pub exception: Option<Box<str>>,
    pub message: String,
    pub notes: Vec<Note>,
}

impl Diagnostic {
    /// `file:line:col: error: message`
    pub fn error(location: Option<Location>, message: impl Into<String>) -> Self {
        Self { location, exception: None, message: message.into(), notes: Vec::new() }
    }

    /// `file:line:col: run time error - class: message`
    pub fn run_time(location: Option<Location>, class: &str, message: impl Into<String>) -> Self {
        Self { exception: Some(class.into()), ..Self::error(location, message) }
    }

    /// The whole report, ending in a line break.
    pub fn render(&self, colour: bool) -> String {
        self.render_as("error:", RED, colour)
    }

    /// The same, for something that does not stop the program.
    pub fn render_warning(&self, colour: bool) -> String {
        self.render_as("warning:", YELLOW, colour)
    }

    fn render_as(&self, severity: &str, style: &str, colour: bool) -> String {
        let mut page = Page { text: String::new(), colour };
        match &self.location {
            Some(location) => page.paint(BOLD, format_args!("{location}: ")),
            None => page.paint(BOLD, "dino: "),
        }
        match &self.exception {
            Some(class) => page.paint(RED, format_args!("run time error - {class}:")),
            None => page.paint(style, severity),
        }
        page.message(&self.message, self.location.as_ref(), style);
        for note in &self.notes {
            page.text.push(' ');
            if let Some(location) = &note.location {
                page.paint(BOLD, format_args!("{location}: "));
            }
            page.paint(CYAN, "note:");
            page.message(&note.message, note.location.as_ref(), CYAN);
        }
        page.text
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.render(false).trim_end())
    }
}

impl std::error::Error for Diagnostic {}

/// All the errors of one compilation, in reading order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostics {
    pub errors: Vec<Diagnostic>,
    /// The text ends too early but is otherwise well formed, so a REPL should read another line.
    pub incomplete: bool,
}

impl Diagnostics {
    pub fn render(&self, colour: bool) -> String {
        self.errors.iter().map(|error| error.render(colour)).collect()
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(error: Diagnostic) -> Self {
        Self { errors: vec![error], incomplete: false }
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.render(false).trim_end())
    }
}

impl std::error::Error for Diagnostics {}

struct Page {
    text: String,
    colour: bool,
}

impl Page {
    fn paint(&mut self, style: &str, content: impl fmt::Display) {
        // Writing to a string cannot fail.
        let _ = match self.colour {
            true => write!(self.text, "\x1b[{style}m{content}\x1b[0m"),
            false => write!(self.text, "{content}"),
        };
    }

    fn message(&mut self, message: &str, location: Option<&Location>, caret_style: &str) {
        for line in message.trim_end().split('\n') {
            self.text.extend([" ", line, "\n"]);
        }
        let Some(Location { line, excerpt: Some(excerpt), .. }) = location else { return };
        let number = format!(" {line:>4}");
        self.paint(BLUE, format_args!("{number} |"));
        self.text.extend([" ", &excerpt.text, "\n"]);
        self.paint(BLUE, format_args!("{} |", " ".repeat(number.len())));
        self.text.push_str(&" ".repeat(excerpt.caret + 1));
        self.paint(caret_style, '^');
        self.text.push('\n');
    }
}
