//! Prints optimized graphs as C. It decides nothing: each node is a template or a primitive, and each block a label.

mod function;
mod joins;
mod links;
mod nodes;
mod sites;
mod source_lines;
mod unit;
mod values;

pub use links::Links;
pub use unit::{Piece, assemble};

use super::ir::Graph;
use super::snapshot::Reader;
use crate::runtime::site::Site;

/// What the C functions of one root share.
pub struct Output<'a> {
    reader: &'a Reader<'a>,
    /// Of the entry. The other names are made from it.
    name: String,
    /// Whether people will read it: then it quotes the source, and `#line` points there.
    is_annotated: bool,
    pub links: Links,
    pub sites: Vec<Site>,
}

/// How a C function is called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    /// As `Callable.enter` is.
    Call,
    /// By a `loop` of the interpreter, or by another loop.
    Resume,
    /// By its own entry and by itself, with the parameters of its first block.
    Unboxed,
}

impl<'a> Output<'a> {
    pub fn new(reader: &'a Reader<'a>, name: String, is_annotated: bool) -> Self {
        Self { reader, name, is_annotated, links: Links::default(), sites: Vec::new() }
    }

    /// The root's table of links and its functions. `recursive` is the body that `entry` calls, if there is one.
    pub fn print(&mut self, entry: &Graph, convention: Convention, recursive: Option<&Graph>) -> String {
        let types = recursive.map(|body| body.blocks[0].params.iter().map(|&it| body[it].ty).collect::<Vec<_>>());
        let types = types.unwrap_or_default();
        let body = recursive.map(|body| function::print(self, body, Convention::Unboxed, &types)).unwrap_or_default();
        let entry = function::print(self, entry, convention, &types);
        format!("{}\n{body}{entry}", self.links.declaration(&self.name))
    }
}

/// As much of `text` as can be part of a C identifier.
pub fn identifier(text: &str) -> String {
    let plain: String =
        text.chars().filter(|&letter| letter.is_ascii_alphanumeric() || letter == '_').take(40).collect();
    plain.trim_start_matches(|letter: char| !letter.is_ascii_alphabetic()).to_owned()
}
