//! From offsets in the source to the files, lines and columns of bytecode.

use foldhash::HashMap;

use crate::bytecode::{self, Position};
use crate::syntax::{Pos, SourceFile, Sources};

/// In a longer line, each byte past this many counts as a column.
const MAX_COUNTED_BYTES: usize = 1024;

/// The index in the program of each source file that it mentions, and whether that is all ASCII.
pub(super) type FileIndices = HashMap<Pos, (u16, bool)>;

/// Remembers the last line that it found, since the next position is nearly always on it or on the next.
pub(super) struct Cursor<'a> {
    sources: &'a Sources,
    file: Option<&'a SourceFile>,
    is_ascii: bool,
    /// The position of the line's first column, its offset, and its length with the line break.
    line: Position,
    start: u32,
    length: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, file: None, is_ascii: true, line: Position::default(), start: 0, length: 0 }
    }

    #[inline]
    pub fn position(&mut self, pos: Pos, indices: &mut FileIndices, files: &mut Vec<bytecode::SourceFile>) -> Position {
        if pos.0.wrapping_sub(self.start) >= self.length {
            self.seek(pos, indices, files);
        }
        let bytes = (pos.0 - self.start) as usize;
        let before = if self.is_ascii { bytes } else { self.count_characters(bytes) };
        Position { column: u16::try_from(before + 1).unwrap_or(u16::MAX), ..self.line }
    }

    #[inline(never)]
    fn count_characters(&self, bytes: usize) -> usize {
        let Some(file) = self.file else { return bytes };
        let counted = &file.text.as_bytes()[(self.start - file.start.0) as usize..][..bytes.min(MAX_COUNTED_BYTES)];
        bytes - counted.iter().filter(|&&byte| byte & 0xc0 == 0x80).count()
    }

    fn seek(&mut self, pos: Pos, indices: &mut FileIndices, files: &mut Vec<bytecode::SourceFile>) {
        let file = self.file.filter(|file| file.contains(pos)).unwrap_or_else(|| self.open(pos, indices, files));
        let (starts, offset) = (file.line_starts(), pos.0 - file.start.0);
        let end_of = |index: usize| starts.get(index + 1).copied().unwrap_or(file.text.len() as u32 + 1);
        let next = self.line.line as usize;
        let index = match starts.get(next) {
            Some(&start) if (start..end_of(next)).contains(&offset) => next,
            _ => starts.partition_point(|&start| start <= offset) - 1,
        };
        self.line.line = index as u32 + 1;
        (self.start, self.length) = (file.start.0 + starts[index], end_of(index) - starts[index]);
    }

    #[cold]
    fn open(&mut self, pos: Pos, indices: &mut FileIndices, files: &mut Vec<bytecode::SourceFile>) -> &'a SourceFile {
        let file = self.sources.file_at(pos);
        (self.line.file, self.is_ascii) = *indices.entry(file.start).or_insert_with(|| {
            // Files past the greatest index share it, without their text.
            let index = u16::try_from(files.len()).unwrap_or(u16::MAX);
            if files.len() <= usize::from(u16::MAX) {
                let text = (index < u16::MAX).then(|| file.text.as_str().into());
                files.push(bytecode::SourceFile { name: file.name.clone(), text });
            }
            (index, file.text.is_ascii())
        });
        self.file = Some(file);
        file
    }
}
