//! What a name is: hover, and the signature of the call being typed.

use serde_json::{Value, json};

use super::index::Index;
use super::project::Project;
use super::text;
use crate::cli::repl::help;
use crate::prelude::{LibraryKind, Space};
use crate::resolve::{DeclId, DeclKind, ScopeKind};
use crate::syntax::ast::FunctionKind;
use crate::syntax::{Pos, SourceFile, Tok, Token, next_token};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Namespace,
    Class,
    Function,
    Method,
    Parameter,
    Field,
    Variable,
}

pub struct Description {
    /// The declaration, in one line of Dino.
    pub signature: String,
    pub doc: String,
}

pub fn tokens(text: &str, from: usize) -> impl Iterator<Item = Token> {
    std::iter::successors(Some(next_token(text, from)), |token| Some(next_token(text, token.end(text))))
        .take_while(|token| token.kind != Tok::End)
}

/// The text of a declaration from its name to its body or its end.
fn header(file: &SourceFile, pos: Pos) -> String {
    let (start, mut depth) = (text::offset_of(file, pos), 0u32);
    let mut inside = tokens(&file.text, start).take_while(|token| {
        depth = depth
            .saturating_add_signed(i32::from(token.kind == Tok::LeftParen) - i32::from(token.kind == Tok::RightParen));
        depth > 0 || !matches!(token.kind, Tok::LeftBrace | Tok::RightBrace | Tok::Semicolon | Tok::Comma)
    });
    let end = inside.by_ref().take(1000).last().map_or(start, |last| last.end(&file.text));
    file.text[start..end].split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The comment that ends on the line above a declaration.
fn comment_above(file: &SourceFile, pos: Pos) -> String {
    let before = file.text[..text::offset_of(file, pos)].rsplit_once('\n').map_or("", |(above, _)| above);
    if let Some((_, inside)) =
        before.trim_end_matches([' ', '\t']).strip_suffix("*/").and_then(|open| open.rsplit_once("/*"))
    {
        return inside
            .lines()
            .map(|line| line.trim().trim_start_matches('*').trim_start())
            .collect::<Vec<_>>()
            .join("\n")
            .trim()
            .to_owned();
    }
    let mut lines: Vec<_> = before.rsplit('\n').map_while(|line| line.trim_start().strip_prefix("//")).collect();
    lines.reverse();
    lines.iter().map(|line| line.trim_start_matches('/').trim()).collect::<Vec<_>>().join("\n")
}

pub fn library_description(space: Space, name: &str) -> Option<Description> {
    let entry = help::entries(space, &crate::stdlib::builtins()).find(|entry| entry.name == name)?;
    Some(Description { signature: format!("{}.{name}{}", space.name(), entry.parameters), doc: entry.doc })
}

impl Index<'_, '_> {
    pub fn sort_of(&self, id: DeclId) -> Sort {
        let (model, decl) = (self.model, &self.model[id]);
        let (scope, func) = (&model[decl.scope], &model[model[decl.scope].func]);
        let in_class = scope.kind == ScopeKind::Body && func.kind == FunctionKind::Class && !func.is_module;
        match decl.kind {
            DeclKind::Object(_) | DeclKind::Space(_) => Sort::Namespace,
            DeclKind::LibraryClass(_) => Sort::Class,
            DeclKind::Function(func) if model[func].kind == FunctionKind::Class => Sort::Class,
            DeclKind::Function(_) if in_class => Sort::Method,
            DeclKind::Function(_) => Sort::Function,
            DeclKind::Builtin(builtin) if matches!(builtin.kind, LibraryKind::Function(_)) => Sort::Function,
            _ if in_class => Sort::Field,
            _ if func.parameters.contains(&id) => Sort::Parameter,
            _ => Sort::Variable,
        }
    }

    pub fn describe(&self, id: DeclId) -> Option<Description> {
        let (model, decl, name) = (self.model, &self.model[id], self.text(self.model[id].name));
        let (file, pos) = match (decl.kind, decl.pos) {
            (DeclKind::Builtin(builtin), _) => return library_description(builtin.space, builtin.name),
            (DeclKind::LibraryClass(class), _) => return library_description(class.info().space, class.info().name),
            (DeclKind::Space(space), _) => {
                return Some(Description {
                    signature: space.name().to_owned(),
                    doc: "A space of the library.".to_owned(),
                });
            }
            // A function that was declared ahead is described by its definition.
            (DeclKind::Function(func), Some(pos)) => {
                model[func].source().map_or((self.file_at(pos), pos), |it| (self.file_at(it.pos), it.pos))
            }
            (_, pos) => (self.file_at(pos?), pos?),
        };
        let signature = match decl.kind {
            DeclKind::Object(_) if model.is_module(id) => {
                let doc = file
                    .text
                    .lines()
                    .map_while(|line| line.strip_prefix("//"))
                    .map(str::trim)
                    .collect::<Vec<_>>()
                    .join("\n");
                return Some(Description { signature: format!("import {name}"), doc });
            }
            DeclKind::Object(_) => format!("obj {name}"),
            DeclKind::Function(func) => {
                let keyword = match model[func].kind {
                    _ if model[func].source().is_none() => "extern",
                    FunctionKind::Fun => "fun",
                    FunctionKind::Class => "class",
                    FunctionKind::Fiber => "fiber",
                };
                format!("{keyword} {}", header(file, pos))
            }
            _ => {
                let analysis = self.program.analysis;
                let ty = analysis
                    .types
                    .of_variable(model, id)
                    .as_type()
                    .map(|ty| format!(": {}", model.spell(&analysis.workspace.names, ty)));
                format!("{} {name}{}", if decl.is_val { "val" } else { "var" }, ty.unwrap_or_default())
            }
        };
        let is_parameter = model[model[decl.scope].func].parameters.contains(&id);
        let above = |pos| Some(comment_above(self.file_at(pos), pos)).filter(|doc| !doc.is_empty() && !is_parameter);
        Some(Description { signature, doc: above(pos).or_else(|| above(decl.pos?)).unwrap_or_default() })
    }
}

pub fn hover(project: &Project, uri: &str, position: &Value) -> Option<Value> {
    project.analyze(&text::path_of(uri), true, |program| {
        let (file, index) = (program.file, Index::new(program));
        let occurrence = index.at(text::pos_in(file, position))?;
        let descriptions = index.meanings(occurrence).into_iter().filter_map(|decl| index.describe(decl)).take(5);
        let parts: Vec<_> = descriptions.map(|it| format!("```dino\n{}\n```\n{}", it.signature, it.doc)).collect();
        let contents = json!({ "kind": "markdown", "value": parts.join("\n\n").trim_end() });
        (!parts.is_empty()).then(|| json!({ "contents": contents, "range": text::token_range(file, occurrence.pos) }))
    })
}

/// The offset of the name whose arguments `cursor` is in, and how many come before it.
fn open_call(text: &str, cursor: usize) -> Option<(u32, usize)> {
    let (mut open, mut before) = (Vec::<(Tok, Option<u32>, usize)>::new(), None::<Token>);
    for token in tokens(text, 0).take_while(|token| (token.start as usize) < cursor) {
        match token.kind {
            Tok::LeftParen | Tok::LeftBracket | Tok::LeftBrace => {
                let callee = before.filter(|name| name.kind == Tok::Ident && token.kind == Tok::LeftParen);
                open.push((token.kind, callee.map(|name| name.start), 0));
            }
            Tok::RightParen | Tok::RightBracket | Tok::RightBrace => _ = open.pop(),
            Tok::Comma => open.last_mut().into_iter().for_each(|list| list.2 += 1),
            _ => {}
        }
        before = Some(token);
    }
    open.iter().rev().take_while(|list| list.0 != Tok::LeftBrace).find_map(|list| Some((list.1?, list.2)))
}

/// The parameters of a signature, as it spells them.
fn parameters(signature: &str) -> Vec<&str> {
    let (mut found, mut depth, mut start) = (Vec::new(), 0u32, 0);
    for token in tokens(signature, 0) {
        if depth == 1 && matches!(token.kind, Tok::Comma | Tok::RightParen) {
            found.extend(Some(signature[start..token.start as usize].trim()).filter(|parameter| !parameter.is_empty()));
            start = token.end(signature);
        }
        match token.kind {
            Tok::LeftParen if depth == 0 => (depth, start) = (1, token.end(signature)),
            Tok::LeftParen | Tok::LeftBracket | Tok::LeftBrace => depth += u32::from(depth > 0),
            Tok::RightParen | Tok::RightBracket | Tok::RightBrace => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    found
}

pub fn signature_help(project: &Project, uri: &str, position: &Value) -> Option<Value> {
    project.analyze(&text::path_of(uri), true, |program| {
        let (file, index) = (program.file, Index::new(program));
        let (callee, given) = open_call(&file.text, text::offset_in(&file.text, position))?;
        let meanings = index.meanings(index.at(Pos(file.start.0 + callee))?);
        let descriptions =
            meanings.into_iter().filter_map(|decl| index.describe(decl)).filter(|it| it.signature.contains('('));
        let signatures: Vec<_> = descriptions
            .map(|Description { signature, doc }| {
                let labels: Vec<_> =
                    parameters(&signature).into_iter().map(|label| json!({ "label": label })).collect();
                json!({ "label": signature, "documentation": doc, "parameters": labels })
            })
            .collect();
        // Further arguments go to a last parameter that takes them all.
        let last = signatures.first()?["parameters"].as_array()?.len().saturating_sub(1);
        Some(json!({ "signatures": signatures, "activeSignature": 0, "activeParameter": given.min(last) }))
    })
}
