//! A document as a whole: its symbols, and the kind of each of its tokens.

use serde_json::{Value, json};

use super::describe::{Sort, tokens};
use super::index::Index;
use super::project::Project;
use super::text;
use crate::resolve::DeclId;
use crate::syntax::ast::{Expr, ExprKind, Function, Stmt, StmtKind};
use crate::syntax::{Gap, KEYWORDS, Pos, Tok};

/// The first seven are in the order of [`Sort`].
pub const TOKEN_TYPES: [&str; 12] = [
    "namespace",
    "class",
    "function",
    "method",
    "parameter",
    "property",
    "variable",
    "type",
    "keyword",
    "comment",
    "string",
    "number",
];

/// Symbols that lie deeper are left out, since editors read the outline by recursion.
const MAX_DEPTH: u32 = 32;

fn token_type(name: &str) -> usize {
    TOKEN_TYPES.iter().position(|known| *known == name).unwrap_or_default()
}

pub fn symbols(project: &Project, uri: &str) -> Option<Value> {
    project.analyze(&text::path_of(uri), true, |program| {
        let (statements, index) = (program.parsed.statements, Index::new(program));
        Some(index.symbols_in(statements, true, 0).into())
    })
}

impl Index<'_, '_> {
    fn symbols_in(&self, statements: &[Stmt], with_variables: bool, depth: u32) -> Vec<Value> {
        let mut symbols = Vec::new();
        for statement in statements.iter().filter(|_| depth < MAX_DEPTH) {
            match statement.kind {
                StmtKind::Function(function) | StmtKind::Object(function) => {
                    symbols.extend(self.function_symbol(function, statement.pos, depth))
                }
                StmtKind::Variables(variables) if with_variables => {
                    let names = variables.items.iter().map(|item| &item.pattern);
                    let names = names.filter(|pattern: &&Expr| matches!(pattern.kind, ExprKind::Name(_)));
                    symbols.extend(names.map(|name| self.symbol(DeclId(name.mark.get()), name.pos)));
                }
                StmtKind::Externs(_, items) => {
                    symbols.extend(items.iter().map(|item| self.symbol(DeclId(item.name.mark.get()), item.name.pos)))
                }
                _ => {}
            }
        }
        symbols
    }

    fn symbol(&self, decl: DeclId, pos: Pos) -> Value {
        // The protocol's `SymbolKind`.
        let kind = match self.sort_of(decl) {
            Sort::Namespace => 3,
            Sort::Class => 5,
            Sort::Method => 6,
            Sort::Field => 8,
            Sort::Function => 12,
            Sort::Parameter | Sort::Variable => 13 + u8::from(self.model[decl].is_val),
        };
        let (range, detail) =
            (text::token_range(self.program.file, pos), self.describe(decl).map(|it| it.signature).unwrap_or_default());
        json!({ "name": self.text(self.model[decl].name), "detail": detail, "kind": kind, "range": range, "selectionRange": range })
    }

    fn function_symbol(&self, function: &Function, start: Pos, depth: u32) -> Option<Value> {
        let (file, name, body) = (self.program.file, function.name.as_ref()?, function.body.as_ref()?);
        let decl = Some(DeclId(name.mark.get())).filter(|&decl| decl != DeclId::NONE)?;
        let has_fields = matches!(self.sort_of(decl), Sort::Class | Sort::Namespace);
        let parameters = function
            .parameters
            .iter()
            .filter(|_| has_fields)
            .map(|it| self.symbol(DeclId(it.name.mark.get()), it.name.pos));
        let mut symbol = self.symbol(decl, name.pos);
        symbol["range"] = text::range(file, text::offset_of(file, start), text::offset_of(file, body.end) + 1);
        symbol["children"] = parameters.chain(self.symbols_in(body.statements, has_fields, depth + 1)).collect();
        Some(symbol)
    }

    /// The start, end and type of each token and comment that has one, in order.
    fn classified(&self) -> Vec<(usize, usize, usize)> {
        let file = self.program.file;
        let (text, mut spans, mut end) = (file.text.as_str(), Vec::new(), 0);
        let mut names = self.occurrences.iter().filter(|it| file.contains(it.pos)).peekable();
        let comments = |from: usize, to: usize| {
            Gap::new(&text[from..to])
                .comments
                .into_iter()
                .map(move |it| (from + it.start, from + it.start + it.text.len(), token_type("comment")))
        };
        for token in tokens(text, 0) {
            let mut start = token.start as usize;
            spans.extend(comments(end, start));
            end = token.end(text);
            let word = &text[start..end];
            let own = match token.kind {
                Tok::String
                | Tok::RawString
                | Tok::Interpolation
                | Tok::Char
                | Tok::OpenString
                | Tok::OpenRawString => Some("string"),
                Tok::SmallInt | Tok::Number => Some("number"),
                Tok::OpenComment => Some("comment"),
                Tok::Type(_) if !matches!(word, "fun" | "class" | "fiber" | "obj") => Some("type"),
                _ => (KEYWORDS.contains(&word) || token.kind == Tok::Ident).then_some("keyword"),
            };
            // An interpolated string has names inside it.
            while let Some(name) = names.next_if(|name| text::offset_of(file, name.pos) < end) {
                let at = text::offset_of(file, name.pos);
                if at < start || !matches!(token.kind, Tok::Ident | Tok::Interpolation) {
                    continue;
                }
                let ty = match name.decl {
                    Some(decl) => self.sort_of(decl) as usize,
                    None if word == "str" => token_type("type"),
                    None => (if name.holder.is_some() { Sort::Field } else { Sort::Variable }) as usize,
                };
                spans.extend(own.filter(|_| at > start).map(|own| (start, at, token_type(own))));
                start = (at + name.length as usize).min(end);
                spans.push((at, start, ty));
            }
            spans.extend(own.filter(|_| start < end).map(|own| (start, end, token_type(own))));
        }
        spans.extend(comments(end, text.len()));
        spans
    }
}

/// Five numbers for each token, each line of a long one apart: the steps in lines and in columns from the one before,
/// its length, its type and its modifiers.
pub fn semantic_tokens(project: &Project, uri: &str) -> Option<Value> {
    project.analyze(&text::path_of(uri), true, |program| {
        let (source, mut data, mut last) = (program.file.text.as_str(), Vec::new(), 0);
        for (mut start, end, ty) in Index::new(program).classified() {
            for line in source[start..end].split('\n') {
                if !line.is_empty() {
                    let between = &source[last..start];
                    let columns = text::utf16_length(between.rsplit('\n').next().unwrap_or_default());
                    data.extend([between.matches('\n').count(), columns, text::utf16_length(line), ty, 0]);
                    last = start;
                }
                start += line.len() + 1;
            }
        }
        Some(json!({ "data": data }))
    })
}
