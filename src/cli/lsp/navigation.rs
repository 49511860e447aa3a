//! Definitions, references and renaming.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::index::{Index, Occurrence};
use super::project::{Project, path_of_file};
use super::text;
use crate::resolve::{DeclId, FuncId};
use crate::syntax::{Pos, is_name};

/// A place that means the same in every analysis: a file, and an offset in its text.
type Place = (PathBuf, usize);

impl Index<'_, '_> {
    fn place(&self, pos: Pos) -> Place {
        (path_of_file(self.file_at(pos)), text::offset_of(self.file_at(pos), pos))
    }

    /// Where it is declared, unless that is in the library.
    fn declared_at(&self, decl: DeclId) -> Option<Pos> {
        self.model[decl].pos.filter(|&pos| !self.file_at(pos).is_embedded())
    }
}

pub fn definition(project: &Project, uri: &str, position: &Value) -> Option<Value> {
    project.analyze(&text::path_of(uri), true, |program| {
        let (file, index) = (program.file, Index::new(program));
        let meanings = index.meanings(index.at(text::pos_in(file, position))?).into_iter();
        let locations = meanings.filter_map(|decl| {
            let declared = index.declared_at(decl)?;
            let pos = index.model[decl]
                .func()
                .and_then(|func| index.model[func].source())
                .map_or(declared, |source| source.pos);
            let file = index.file_at(pos);
            let range =
                if index.model.is_module(decl) { text::range(file, 0, 0) } else { text::token_range(file, pos) };
            Some(json!({ "uri": project.uri_of(&path_of_file(file)), "range": range }))
        });
        Some(locations.collect())
    })
}

/// The uses of one name.
#[derive(Default)]
struct Search {
    name: String,
    /// The declaration, and those that replace it or that it replaces through `use`.
    declarations: BTreeSet<Place>,
    /// It can be reached as the member of an object whose class is not known.
    is_member: bool,
    is_module: bool,
    /// The range of each use, and whether it is spelled as the declaration is.
    found: BTreeMap<Place, (Value, bool)>,
    /// Some of them are members of objects whose class is not known.
    has_guesses: bool,
    /// An unrelated class has a member of this name.
    has_namesake: bool,
    /// How many errors the programs have that were searched.
    errors: usize,
}

impl Search {
    fn from(project: &Project, path: &Path, pos: impl FnOnce(&Index) -> Pos) -> Option<Self> {
        let (mut search, is_local) = project.analyze(path, true, |program| {
            let index = Index::new(program);
            let (model, occurrence) = (index.model, index.at(pos(&index))?);
            let meanings = index.meanings(occurrence);
            let first = *meanings.first()?;
            let (decl, scope) = (&model[first], &model[model[first].scope]);
            let mut search = Self {
                name: index.text(decl.name).to_owned(),
                declarations: Some(first)
                    .into_iter()
                    .filter_map(|decl| Some(index.place(index.declared_at(decl)?)))
                    .collect(),
                is_member: scope.is_visible,
                is_module: model.is_module(first),
                ..Self::default()
            };
            search.add(&index, first);
            let is_local = scope.func != FuncId::MAIN && !scope.is_visible && scope.object.is_none();
            Some((search, is_local))
        })?;
        if !is_local && !search.declarations.is_empty() {
            // A later file may join declarations that an earlier one has only used.
            let (others, mut known) = (project.files_with(&search.name, path), 0);
            while std::mem::replace(&mut known, search.declarations.len()) < search.declarations.len() {
                (search.has_namesake, search.errors) = (false, 0);
                for other in others.iter().map(PathBuf::as_path).filter(|other| *other != path).chain([path]) {
                    project.analyze(other, true, |program| {
                        search.add(&Index::new(program), DeclId::NONE);
                        Some(())
                    });
                }
            }
        }
        Some(search)
    }

    /// Adds the uses in one program. `itself` is the declaration there, if that is known.
    fn add(&mut self, index: &Index, itself: DeclId) {
        let model = index.model;
        let is_named = |decl: DeclId| index.text(model[decl].name) == self.name;
        let place_of = |decl: DeclId| Some(index.place(index.declared_at(decl)?));
        let replaced =
            model.inlays.iter().flat_map(|inlay| &inlay.decls).filter(|pair| is_named(*pair.0) && is_named(*pair.1));
        let pairs: Vec<[Place; 2]> =
            replaced.filter_map(|(&old, &new)| Some([place_of(old)?, place_of(new)?])).collect();
        while let Some(pair) =
            pairs.iter().find(|pair| pair.iter().filter(|place| self.declarations.contains(*place)).count() == 1)
        {
            self.declarations.extend(pair.clone());
        }
        let is_it = |decl: DeclId| {
            decl == itself || is_named(decl) && place_of(decl).is_some_and(|place| self.declarations.contains(&place))
        };
        let is_known_here = model.decls.iter().enumerate().any(|(decl, _)| decl > 0 && is_it(DeclId(decl as u32)));
        let is_guess = |it: &Occurrence| {
            it.decl.is_none()
                && it.holder.is_some()
                && self.is_member
                && is_known_here
                && index.text(it.name) == self.name
        };
        for occurrence in index.occurrences.iter().filter(|it| it.decl.is_some_and(is_it) || is_guess(it)) {
            let file = index.file_at(occurrence.pos);
            if !file.is_embedded() {
                self.has_guesses |= occurrence.decl.is_none();
                let is_spelled_alike = index.text(occurrence.name) == self.name;
                self.found
                    .insert(index.place(occurrence.pos), (text::token_range(file, occurrence.pos), is_spelled_alike));
            }
        }
        self.has_namesake |= is_known_here && index.all_members().any(|decl| is_named(decl) && !is_it(decl));
        self.errors += index.program.parsed.problems.len();
    }
}

pub fn references(project: &Project, uri: &str, position: &Value, with_declarations: bool) -> Option<Value> {
    let search = Search::from(project, &text::path_of(uri), |index| text::pos_in(index.program.file, position))?;
    let wanted = search.found.iter().filter(|(place, _)| with_declarations || !search.declarations.contains(*place));
    Some(wanted.map(|(place, (range, _))| json!({ "uri": project.uri_of(&place.0), "range": range })).collect())
}

/// Refuses, with the reason, a change that could alter what the program means.
pub fn rename(project: &Project, uri: &str, position: &Value, new_name: &str) -> Result<Value, String> {
    if !is_name(new_name) {
        return Err(format!("`{new_name}` is not a name"));
    }
    let search = Search::from(project, &text::path_of(uri), |index| text::pos_in(index.program.file, position));
    let search = search.ok_or("there is no declared name here")?;
    let name = &search.name;
    let Some(declaration) =
        search.declarations.iter().find(|place| search.found.contains_key(*place)).filter(|_| !search.is_module)
    else {
        return Err(format!("`{name}` is not declared by name in the program's own files"));
    };
    if search.has_guesses && search.has_namesake {
        return Err(format!(
            "another class also has a `{name}`, and some uses could be of either; annotate their objects"
        ));
    }
    let edits: Vec<_> = search.found.iter().filter(|(_, (_, is_spelled_alike))| *is_spelled_alike).collect();

    // The edit is tried out: the new name must have just the uses that the old one had.
    let mut renamed = project.clone();
    for file in edits.chunk_by(|one, other| one.0.0 == other.0.0) {
        let path = &file[0].0.0;
        let mut text = project.analyze(path, true, |program| Some(program.file.text.clone())).unwrap_or_default();
        for (place, _) in file
            .iter()
            .rev()
            .filter(|(place, _)| text.get(place.1..).is_some_and(|rest| rest.starts_with(name)))
            .collect::<Vec<_>>()
        {
            text.replace_range(place.1..place.1 + name.len(), new_name);
        }
        renamed.set_text(path.clone(), &text);
    }
    let earlier = edits.iter().filter(|(place, _)| place.0 == declaration.0 && place.1 < declaration.1).count();
    let offset = declaration.1 + earlier * new_name.len() - earlier * name.len();
    let at = |offset: usize| move |index: &Index| Pos(index.program.file.start.0 + offset as u32);
    let (before, after) =
        (Search::from(project, &declaration.0, at(declaration.1)), Search::from(&renamed, &declaration.0, at(offset)));
    let summary =
        |search: Option<Search>| search.map(|it| (it.found.len(), it.errors, it.has_guesses && it.has_namesake));
    if summary(before) != summary(after) {
        return Err(format!("`{new_name}` would hide another name, or be hidden by one"));
    }

    let mut changes = BTreeMap::<String, Vec<Value>>::new();
    for (place, (range, _)) in edits {
        changes.entry(project.uri_of(&place.0)).or_default().push(json!({ "range": range, "newText": new_name }));
    }
    Ok(json!({ "changes": changes }))
}
