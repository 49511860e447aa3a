//! Source files, and positions in them.

use std::cell::{Cell, OnceCell};
use std::path::PathBuf;
use std::rc::Rc;

use elsa::FrozenVec;

use super::{Diagnostic, Location, Note, Problem};

/// A byte offset into all the source files laid end to end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pos(pub u32);

#[derive(Debug)]
pub struct SourceFile {
    /// The name that diagnostics show.
    pub name: String,
    /// Where this file's includes are looked up first. A part of the library has none.
    pub folder: Option<PathBuf>,
    pub text: String,
    /// The position of the first byte.
    pub start: Pos,
    /// The `include` that brought the file in.
    pub included_at: Option<Pos>,
    /// That was an `import`.
    pub is_module: Cell<bool>,
    line_starts: OnceCell<Vec<u32>>,
}

impl SourceFile {
    pub fn is_embedded(&self) -> bool {
        self.folder.is_none()
    }

    /// Whether `pos` is in this file or at its end.
    pub fn contains(&self, pos: Pos) -> bool {
        pos >= self.start && (pos.0 - self.start.0) as usize <= self.text.len()
    }

    /// The offset in `text` at which each line starts.
    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let after_breaks = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at as u32 + 1);
            std::iter::once(0).chain(after_breaks).collect()
        })
    }

    /// The line and the column (in characters) of a position in this file, both counted from 1.
    pub fn line_and_column(&self, pos: Pos) -> (u32, u32) {
        let offset = pos.0 - self.start.0;
        let line = self.line_starts().partition_point(|&start| start <= offset);
        let before = &self.text[self.line_starts()[line - 1] as usize..offset as usize];
        (line as u32, before.chars().count() as u32 + 1)
    }

    /// The text of a line, counted from 1.
    pub fn line(&self, number: u32) -> Option<&str> {
        let start = *self.line_starts().get((number as usize).checked_sub(1)?)?;
        Some(self.text[start as usize..].lines().next().unwrap_or(""))
    }

    pub fn location(&self, pos: Pos) -> Location {
        let (line, column) = self.line_and_column(pos);
        Location::new(&self.name, line, column, self.line(line))
    }
}

/// Every source text read so far. A clone shares the texts.
#[derive(Clone, Default)]
pub struct Sources {
    files: FrozenVec<Rc<SourceFile>>,
}

impl Sources {
    /// Registers a text, without its byte-order mark and with CRLF as LF.
    pub(super) fn add(
        &self,
        name: &str,
        folder: Option<PathBuf>,
        mut text: String,
        included_at: Option<Pos>,
    ) -> Result<&SourceFile, Diagnostic> {
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n");
            if !text.contains('\n') {
                text = text.replace('\r', "\n");
            }
        }
        let start = self.files.last().map_or(0, |last| last.start.0 as usize + last.text.len() + 1);
        if start + text.len() >= super::decode::MAX_SOURCE_BYTES {
            return Err(super::decode::too_large(name));
        }
        let (name, start) = (name.to_owned(), Pos(start as u32));
        let file = SourceFile {
            name,
            folder,
            text,
            start,
            included_at,
            is_module: Cell::new(false),
            line_starts: OnceCell::new(),
        };
        Ok(self.files.push_get(Rc::new(file)))
    }

    pub fn iter(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter()
    }

    /// The file that holds `pos`.
    pub fn file_at(&self, pos: Pos) -> &SourceFile {
        &self.files[self.files.partition_point(|file| file.start <= pos) - 1]
    }

    /// The includes that lead to `pos`, outermost first, then `pos`. Sorting by this gives reading order.
    pub fn trail(&self, pos: Pos) -> Vec<Pos> {
        let mut trail: Vec<_> = std::iter::successors(Some(pos), |&at| self.file_at(at).included_at).collect();
        trail.reverse();
        trail
    }

    /// Gives a problem its file, line and column, and a note for each `include` that led there.
    pub fn diagnostic(&self, problem: Problem) -> Diagnostic {
        let locate = |pos| self.file_at(pos).location(pos);
        let trail = self.trail(problem.pos);
        let includes = trail.windows(2).rev().map(|step| {
            let how = if self.file_at(step[1]).is_module.get() { "imported" } else { "included" };
            (Some(step[0]), format!("{how} from here"))
        });
        let notes = problem.notes.into_iter().chain(includes);
        let mut diagnostic = Diagnostic::error(Some(locate(problem.pos)), problem.message);
        diagnostic.notes = notes.map(|(pos, message)| Note { location: pos.map(locate), message }).collect();
        diagnostic
    }
}
