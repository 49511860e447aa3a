//! The names that may stand at the cursor.

use foldhash::HashSet;
use serde_json::{Value, json};

use super::describe::{Description, Sort};
use super::index::{Holder, Index, Occurrence};
use super::project::Project;
use super::text;
use crate::cli::repl::help;
use crate::prelude::Space;
use crate::resolve::{Base, DeclId, DeclKind, FuncId};
use crate::syntax::KEYWORDS;

/// Typed at the cursor, this makes a name of whatever is there, even of nothing or of a keyword.
const PLACEHOLDER: &str = "_at_the_cursor";
const CONTEXTUAL_WORDS: [&str; 8] = ["as", "finally", "import", "include", "of", "require", "str", "while"];

/// The protocol's `CompletionItemKind`.
fn kind(sort: Sort) -> u8 {
    match sort {
        Sort::Method => 2,
        Sort::Function => 3,
        Sort::Field => 5,
        Sort::Parameter | Sort::Variable => 6,
        Sort::Class => 7,
        Sort::Namespace => 9,
    }
}

const KEYWORD: u8 = 14;

pub fn complete(project: &Project, uri: &str, position: &Value) -> Option<Value> {
    let (mut text, mut project, path) = (project.text(uri)?.to_string(), project.clone(), text::path_of(uri));
    text.insert_str(text::offset_in(&text, position), PLACEHOLDER);
    project.set_text(path.clone(), &text);
    project.analyze(&path, true, |program| {
        let (file, index) = (program.file, Index::new(program));
        let is_new_name = |found: &Occurrence| found.decl.is_some_and(|decl| index.model[decl].pos == Some(found.pos));
        let found = index.at(text::pos_in(file, position)).filter(|found| !is_new_name(found));
        let mut items = found.map(|found| index.candidates(found)).unwrap_or_default();
        let mut seen = HashSet::default();
        items.retain(|item| {
            item["label"].as_str().is_some_and(|label| !label.contains(PLACEHOLDER) && seen.insert(label.to_owned()))
        });
        Some(items.into())
    })
}

fn library_items(space: Space) -> Vec<Value> {
    let item = |entry: help::Entry| {
        let sort = if entry.parameters.is_empty() { Sort::Variable } else { Sort::Function };
        let detail = format!("{}.{}{}", space.name(), entry.name, entry.parameters);
        json!({ "label": entry.name, "kind": kind(sort), "detail": detail, "documentation": entry.doc })
    };
    help::entries(space, &crate::stdlib::builtins()).map(item).collect()
}

impl Index<'_, '_> {
    fn item(&self, name: &str, decl: DeclId) -> Value {
        let Description { signature, doc } =
            self.describe(decl).unwrap_or(Description { signature: String::new(), doc: String::new() });
        json!({ "label": name, "kind": kind(self.sort_of(decl)), "detail": signature, "documentation": doc })
    }

    /// The public ones, and those of a block that the cursor is in.
    fn member_items(&self, members: impl Iterator<Item = DeclId>, at: Occurrence) -> Vec<Value> {
        let is_reachable = |&decl: &DeclId| {
            let decl = &self.model[decl];
            !decl.is_hidden && (decl.is_public || self.model.enclosing(at.scope).any(|scope| scope == decl.scope))
        };
        members.filter(is_reachable).map(|decl| self.item(self.text(self.model[decl].name), decl)).collect()
    }

    fn candidates(&self, at: Occurrence) -> Vec<Value> {
        let model = self.model;
        let members_of = |class: FuncId| {
            self.member_items(model[class].body.iter().flat_map(|&body| &model[body].decls).copied(), at)
        };
        match at.holder {
            Some(Holder::Named(decl)) => match model[decl].kind {
                DeclKind::Space(space) => library_items(space),
                DeclKind::Object(class) => members_of(class),
                _ => Vec::new(),
            },
            Some(Holder::Instance(Base::Func(class))) => members_of(class),
            Some(Holder::Instance(Base::Library(class))) => {
                Vec::from_iter(class.has_message().then(|| json!({ "label": "msg", "kind": kind(Sort::Field) })))
            }
            Some(Holder::Unknown) => {
                let mut items = self.member_items(self.all_members(), at);
                items.push(json!({ "label": "msg", "kind": kind(Sort::Field) }));
                items
            }
            None => {
                let is_earlier = |pos| pos < at.pos || !self.program.file.contains(pos);
                let own = model
                    .names_in_scope(at.scope, is_earlier)
                    .into_iter()
                    .map(|(name, decl)| self.item(self.text(name), decl));
                let library = help::spaces().filter(|space| space.is_exposed()).flat_map(library_items);
                let spaces =
                    help::spaces().map(|space| json!({ "label": space.name(), "kind": kind(Sort::Namespace) }));
                let keywords =
                    KEYWORDS.iter().chain(&CONTEXTUAL_WORDS).map(|word| json!({ "label": word, "kind": KEYWORD }));
                own.chain(library).chain(spaces).chain(keywords).collect()
            }
        }
    }
}
