//! Hands out the tokens of a file in order, with their comments, into a document for a Wadler-style printer.
//!
//! A comment that ends its line stays behind the token before it, and makes the next separator a line break. Any other
//! comment goes with the token after it.

use std::collections::VecDeque;
use std::convert::Infallible;

use pretty::{Arena, Doc, DocAllocator, DocBuilder, Render, RenderAnnotated};

use crate::syntax::{Comment, Gap, Pos, SourceFile, Tok, Token, next_token};

const WIDTH: usize = 120;
/// For the statements of a block.
pub const INDENT: isize = 2;
/// For the further lines of one statement.
pub const CONTINUATION: isize = 4;

pub struct Writer<'d> {
    arena: &'d Arena<'d>,
    doc: DocBuilder<'d, Arena<'d>>,
    text: &'d str,
    start: Pos,
    next: Token,
    /// The comments before `next` that have yet to be written.
    comments: VecDeque<Comment<'d>>,
    /// The line breaks between the last of them and `next`.
    breaks: usize,
    /// The token before `next`, if nothing has been written since.
    touching: Option<Token>,
    /// A comment has ended the line.
    owes_break: bool,
    is_at_line_start: bool,
}

impl<'d> Writer<'d> {
    pub fn new(arena: &'d Arena<'d>, file: &'d SourceFile) -> Self {
        let (text, next) = (file.text.as_str(), next_token(&file.text, 0));
        let Gap { comments, breaks_after: breaks } = Gap::new(&text[..next.start as usize]);
        let (doc, start, comments) = (arena.nil(), file.start, comments.into());
        Self {
            arena,
            doc,
            text,
            start,
            next,
            comments,
            breaks,
            touching: None,
            owes_break: false,
            is_at_line_start: true,
        }
    }

    pub fn render(self) -> String {
        let mut page = Page { text: String::with_capacity(self.text.len()), remarks: Vec::new() };
        let Ok(()) = self.doc.render_raw(WIDTH, &mut page);
        page.with_remarks_aligned()
    }

    pub fn kind(&self) -> Tok {
        self.next.kind
    }

    pub fn word(&self) -> &'d str {
        &self.text[self.next.start as usize..self.next.end(self.text)]
    }

    pub fn pos(&self) -> Pos {
        Pos(self.start.0 + self.next.start)
    }

    /// Whether the author put the next token and `later` on one line.
    pub fn is_on_line_of(&self, later: Pos) -> bool {
        let between = self.text.as_bytes().get(self.next.start as usize..(later.0 - self.start.0) as usize);
        between.is_some_and(|between| memchr::memchr(b'\n', between).is_none())
    }

    /// Whether the author put a line break before the next token.
    pub fn follows_break(&self) -> bool {
        self.breaks > 0 || self.must_break()
    }

    pub fn has_comments(&self) -> bool {
        self.owes_break || !self.comments.is_empty()
    }

    fn append(&mut self, doc: DocBuilder<'d, Arena<'d>>) {
        self.doc = std::mem::replace(&mut self.doc, self.arena.nil()).append(doc);
    }

    fn part(&mut self, write: impl FnOnce(&mut Self)) -> DocBuilder<'d, Arena<'d>> {
        let outer = std::mem::replace(&mut self.doc, self.arena.nil());
        write(self);
        std::mem::replace(&mut self.doc, outer)
    }

    /// Its separators are all spaces if it fits on the line, and else all line breaks.
    pub fn group(&mut self, write: impl FnOnce(&mut Self)) {
        let part = self.part(write);
        self.append(part.group());
    }

    pub fn nest(&mut self, columns: isize, write: impl FnOnce(&mut Self)) {
        let part = self.part(write);
        self.append(part.nest(columns));
    }

    /// After a space if it fits on the line, and else on a line of its own.
    pub fn filled(&mut self, columns: isize, write: impl FnOnce(&mut Self)) {
        self.group(|this| {
            this.nest(columns, |this| {
                this.line();
                write(this);
            });
        });
    }

    fn breaks_after(&self, index: usize) -> usize {
        self.comments.get(index + 1).map_or(self.breaks, |next| next.breaks_before)
    }

    fn must_break(&self) -> bool {
        let starts_line = self.comments.front().is_some_and(|first| first.breaks_before > 0);
        self.owes_break || starts_line || (0..self.comments.len()).any(|index| self.breaks_after(index) > 0)
    }

    fn separator(&mut self, doc: DocBuilder<'d, Arena<'d>>) {
        self.touching = None;
        self.append(doc);
    }

    pub fn hard_break(&mut self) {
        self.separator(self.arena.hardline());
        (self.owes_break, self.is_at_line_start) = (false, true);
    }

    /// Where a comment forces a line break instead, what follows is indented as a continuation.
    pub fn space(&mut self) {
        if !self.must_break() {
            self.separator(self.arena.text(" "));
        }
    }

    /// The same, for what should then stand under the start of its statement.
    pub fn space_or_break(&mut self) {
        if self.must_break() { self.hard_break() } else { self.space() }
    }

    /// A space or a line break, as the group decides.
    pub fn line(&mut self) {
        if self.must_break() { self.start_line(false) } else { self.separator(self.arena.line()) }
    }

    /// Nothing or a line break.
    pub fn soft_line(&mut self) {
        if self.must_break() { self.start_line(false) } else { self.append(self.arena.line_()) }
    }

    /// Starts a line, below the comments that have lines of their own.
    pub fn start_line(&mut self, keeps_blank: bool) {
        self.hard_break();
        if keeps_blank && self.comments.front().map_or(self.breaks, |first| first.breaks_before) > 1 {
            self.hard_break();
        }
        self.leading_comments();
    }

    /// Writes the comments before the next token up to the last that ends a line.
    pub fn leading_comments(&mut self) {
        let Some(last) = (0..self.comments.len()).rfind(|&index| self.breaks_after(index) > 0) else { return };
        for _ in 0..=last {
            self.next_comment();
        }
    }

    fn next_comment(&mut self) {
        let breaks = self.breaks_after(0);
        let Some(comment) = self.comments.pop_front() else { return };
        self.separator(self.arena.text(comment.text));
        self.is_at_line_start = false;
        match breaks {
            0 => self.separator(self.arena.text(" ")),
            _ => (0..breaks.min(2)).for_each(|_| self.hard_break()),
        }
    }

    /// Writes the comments that are left before a closing bracket or the end of the file.
    pub fn closing_comments(&mut self, mut keeps_blank: bool) {
        while let Some(comment) = self.comments.pop_front() {
            let breaks = comment.breaks_before.min(1 + usize::from(keeps_blank));
            match breaks {
                _ if self.is_at_line_start => {}
                0 => self.separator(self.arena.text(" ")),
                _ => (0..breaks).for_each(|_| self.hard_break()),
            }
            self.separator(self.arena.text(comment.text));
            (self.owes_break, self.is_at_line_start, keeps_blank) = (true, false, true);
        }
    }

    pub fn end_file(&mut self) {
        // Nothing is left unless the walk was out of step, and then nothing is lost.
        while self.kind() != Tok::End {
            self.space();
            self.token();
        }
        self.closing_comments(true);
        if !self.is_at_line_start {
            self.hard_break();
        }
    }

    /// Writes the next token.
    pub fn token(&mut self) {
        if self.must_break() && !self.is_at_line_start {
            return self.nest(CONTINUATION, |this| {
                this.start_line(false);
                this.token();
            });
        }
        while !self.comments.is_empty() {
            if self.touching.is_some_and(|before| !matches!(before.kind, Tok::LeftParen | Tok::LeftBracket)) {
                self.space();
            }
            self.next_comment();
        }
        let (token, word) = (self.next, self.word());
        if self.touching.is_some_and(|before| self.would_merge(before, word)) {
            self.space();
        }
        self.append(self.arena.text(word));
        let end = token.end(self.text);
        (self.next, self.touching, self.is_at_line_start) = (next_token(self.text, end), Some(token), false);
        let gap = Gap::new(&self.text[end..self.next.start as usize]);
        (self.comments, self.breaks) = (gap.comments.into(), gap.breaks_after);
        if !self.comments.is_empty() {
            self.trailing_comments();
        }
    }

    /// Whether the lexer would read the two as something else with no space between them, as `- -x`.
    fn would_merge(&self, before: Token, word: &str) -> bool {
        let is_safe = |kind| {
            matches!(
                kind,
                Tok::LeftParen | Tok::LeftBracket | Tok::RightParen | Tok::RightBracket | Tok::Comma | Tok::Semicolon
            )
        };
        if is_safe(before.kind) || is_safe(self.kind()) {
            return false;
        }
        let first = &self.text[before.start as usize..before.end(self.text)];
        let joined = [first, word].concat();
        next_token(&joined, 0).start > 0 || next_token(&joined, 0).end(&joined) != first.len()
    }

    fn trailing_comments(&mut self) {
        let count = self.comments.iter().take_while(|comment| comment.breaks_before == 0).count();
        let ends_line = count > 0 && (self.breaks_after(count - 1) > 0 || self.kind() == Tok::End);
        if !ends_line
            && !matches!(
                self.kind(),
                Tok::RightParen | Tok::RightBracket | Tok::RightBrace | Tok::Comma | Tok::Semicolon
            )
        {
            return;
        }
        for comment in self.comments.drain(..count).collect::<Vec<_>>() {
            // A comment at the end of a line is no reason to break the code before it.
            let text = self.arena.alloc(Doc::OwnedText(format!(" {}", comment.text).into()));
            let width = if comment.text.starts_with("//") { 0 } else { 1 + comment.text.len() };
            let doc = DocBuilder(self.arena, Doc::RenderLen(width, text).into());
            self.separator(if width == 0 { doc.annotate(()) } else { doc });
        }
        self.owes_break = ends_line;
    }

    /// Writes the next token if it is of that kind, and tells whether it was.
    pub fn accept(&mut self, kind: Tok) -> bool {
        let is_there = self.kind() == kind;
        if is_there {
            self.token();
        }
        is_there
    }

    /// Writes a token and a space.
    pub fn keyword(&mut self) {
        self.token();
        self.space();
    }

    /// Writes a token with a space on either side.
    pub fn operator(&mut self) {
        self.space();
        self.keyword();
    }
}

/// The text, with no space left at the end of a line that the printer breaks.
struct Page {
    text: String,
    /// Where the space is before each `//` comment that follows code.
    remarks: Vec<usize>,
}

impl Page {
    /// Such comments on lines that follow each other start in one column, if they then fit.
    fn with_remarks_aligned(self) -> String {
        let Self { text, remarks } = self;
        let column = |at: usize| text[..at].chars().rev().take_while(|&before| before != '\n').count();
        let length = |at: usize| text[at..].chars().take_while(|&next| next != '\n').count();
        let (mut aligned, mut copied) = (String::with_capacity(text.len()), 0);
        for run in remarks.chunk_by(|&above, &below| text[above..below].matches('\n').take(2).count() == 1) {
            let widest = run.iter().map(|&at| column(at)).max().unwrap_or_default();
            if run.iter().all(|&at| widest + length(at) <= WIDTH) {
                for &at in run {
                    aligned.extend([&text[std::mem::replace(&mut copied, at)..at], &" ".repeat(widest - column(at))]);
                }
            }
        }
        aligned + &text[copied..]
    }
}

impl Render for Page {
    type Error = Infallible;

    fn write_str(&mut self, text: &str) -> Result<usize, Infallible> {
        if text == "\n" {
            self.text.truncate(self.text.trim_end_matches(' ').len());
        }
        self.text.push_str(text);
        Ok(text.len())
    }

    fn fail_doc(&self) -> Infallible {
        unreachable!("the formatter makes no document that can fail")
    }
}

impl RenderAnnotated<'_, ()> for Page {
    fn push_annotation(&mut self, (): &()) -> Result<(), Infallible> {
        self.remarks.push(self.text.len());
        Ok(())
    }

    fn pop_annotation(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
