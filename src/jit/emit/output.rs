//! The body of a C function, in pieces that can be written in any order.

use std::fmt::{Arguments, Write};

struct Piece {
    text: String,
    depth: usize,
}

pub struct Output {
    /// The first is the tail, which comes last: what is rarely run.
    pieces: Vec<Piece>,
    current: usize,
}

impl Default for Output {
    fn default() -> Self {
        Self { pieces: [(); 2].map(|()| Piece { text: String::new(), depth: 1 }).into(), current: 1 }
    }
}

impl Output {
    pub fn line(&mut self, line: Arguments) {
        let piece = &mut self.pieces[self.current];
        let _ = writeln!(piece.text, "{:1$}{line}", "", piece.depth * 4);
    }

    pub fn label(&mut self, name: &str) {
        let _ = writeln!(self.pieces[self.current].text, "{name}:;");
    }

    /// Statements that were on one line, in a block of their own if they declare anything.
    pub fn statements(&mut self, c: &str) {
        let declares =
            c.split("; ").any(|statement| ["i64 ", "double ", "Value "].iter().any(|name| statement.starts_with(name)));
        if declares {
            self.line(format_args!("{{"));
            self.indent(1);
        }
        for statement in c.split_inclusive("; ") {
            self.line(format_args!("{}", statement.trim_end()));
        }
        if declares {
            self.indent(-1);
            self.line(format_args!("}}"));
        }
    }

    pub fn indent(&mut self, change: isize) {
        let depth = &mut self.pieces[self.current].depth;
        *depth = depth.saturating_add_signed(change);
    }

    /// Leaves a piece here to be written later.
    pub fn reserve(&mut self) -> usize {
        let depth = self.pieces[self.current].depth;
        self.pieces.extend([(); 2].map(|()| Piece { text: String::new(), depth }));
        self.current = self.pieces.len() - 1;
        self.current - 1
    }

    /// Whether nothing follows `piece` so far.
    pub fn is_last(&self, piece: usize) -> bool {
        piece + 2 == self.pieces.len() && self.pieces[piece + 1].text.is_empty()
    }

    /// Gives the piece that was being written.
    pub fn switch_to(&mut self, piece: usize) -> usize {
        std::mem::replace(&mut self.current, piece)
    }

    pub fn switch_to_tail(&mut self) -> usize {
        self.switch_to(0)
    }

    pub fn finish(mut self) -> String {
        self.pieces.rotate_left(1);
        self.pieces.into_iter().map(|piece| piece.text).collect()
    }
}

/// Any text, made harmless inside a C comment.
pub fn comment_text(text: &str) -> String {
    let printable = text.trim().chars().take(140).map(|character| match character {
        ' '..='~' => character,
        _ if character.is_alphanumeric() => character,
        _ => ' ',
    });
    printable.collect::<String>().replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?").replace("??", "? ?")
}
