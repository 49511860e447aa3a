//! The open documents, and the analysis of a program with their texts in place of the saved ones.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;

use super::text;
use crate::lower::{self, Analysis};
use crate::syntax::{Parsed, SourceFile, Workspace, canonical};

/// The most files of the editor's folders that are searched for references.
const MAX_SEARCHED: usize = 10_000;

#[derive(Clone)]
struct Document {
    uri: String,
    version: Value,
    /// The files that its last check read.
    inputs: RefCell<Vec<PathBuf>>,
}

#[derive(Clone)]
pub struct Project {
    options: lower::Options,
    documents: HashMap<PathBuf, Document>,
    folders: Vec<PathBuf>,
}

/// A file, with all that it includes and imports.
pub struct Program<'p, 'a> {
    pub file: &'a SourceFile,
    pub parsed: &'p Parsed<'a>,
    pub analysis: &'p Analysis<'a>,
}

impl Project {
    pub fn new(options: lower::Options) -> Self {
        Self { options, documents: HashMap::default(), folders: Vec::new() }
    }

    pub fn set_folders(&mut self, params: &Value) {
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        self.folders = folders.chain([&params["rootUri"]]).filter_map(Value::as_str).map(text::path_of).collect();
        self.folders.dedup();
    }

    pub fn open(&mut self, uri: &str, item: &Value) {
        self.close(uri);
        let document = Document { uri: uri.to_owned(), version: item["version"].clone(), inputs: RefCell::default() };
        self.documents.insert(text::path_of(uri), document);
        self.set_text(text::path_of(uri), item["text"].as_str().unwrap_or_default());
    }

    pub fn set_text(&mut self, path: PathBuf, text: &str) {
        self.options.syntax.unsaved.insert(path, text.into());
    }

    pub fn change(&mut self, uri: &str, item: &Value, changes: &Value) {
        let path = text::path_of(uri);
        let Some((document, old)) = self.documents.get_mut(&path).zip(self.options.syntax.unsaved.get(&path)) else {
            return;
        };
        document.version = item["version"].clone();
        let mut text = old.to_string();
        for change in changes.as_array().into_iter().flatten() {
            let [start, end] = match &change["range"] {
                Value::Null => [0, text.len()],
                range => ["start", "end"].map(|end| text::offset_in(&text, &range[end])),
            };
            text.replace_range(start..end.max(start), change["text"].as_str().unwrap_or_default());
        }
        self.set_text(path, &text);
    }

    pub fn close(&mut self, uri: &str) {
        for (path, _) in self.documents.extract_if(|_, document| document.uri == uri) {
            self.options.syntax.unsaved.remove(&path);
        }
    }

    pub fn version(&self, uri: &str) -> Option<&Value> {
        self.documents.get(&text::path_of(uri)).map(|document| &document.version)
    }

    pub fn text(&self, uri: &str) -> Option<Arc<str>> {
        let path = text::path_of(uri);
        self.options.syntax.unsaved.get(&path).cloned().or_else(|| Some(std::fs::read_to_string(path).ok()?.into()))
    }

    /// As the editor spells it, if it has the file open.
    pub fn uri_of(&self, path: &Path) -> String {
        self.documents.get(path).map_or_else(|| text::uri_of(path), |document| document.uri.clone())
    }

    /// The other open documents that read this one, or that lacked a file which it may be.
    pub fn dependents_of(&self, uri: &str) -> Vec<String> {
        let path = text::path_of(uri);
        let reads = |document: &&Document| {
            document.inputs.borrow().iter().any(|input| *input == path || input.as_os_str().is_empty())
        };
        self.documents.values().filter(reads).map(|document| document.uri.clone()).collect()
    }

    /// An empty path stands for any file.
    pub fn note_inputs(&self, uri: &str, inputs: Vec<PathBuf>) {
        self.documents.get(&text::path_of(uri)).map(|document| document.inputs.replace(inputs));
    }

    /// The Dino files that hold `word`: the open ones, and those in the editor's folders or else beside `near`.
    pub fn files_with(&self, word: &str, near: &Path) -> Vec<PathBuf> {
        let beside = near.parent().filter(|_| self.folders.is_empty());
        let folders = self.folders.iter().map(PathBuf::as_path).chain(beside);
        let saved = folders.flat_map(|folder| crate::cli::files::under(folder, ".d")).flatten().take(MAX_SEARCHED);
        let mut paths: Vec<_> = saved.map(|path| canonical(&path)).chain(self.documents.keys().cloned()).collect();
        paths.sort();
        paths.dedup();
        paths.retain(|path| match self.options.syntax.unsaved.get(path) {
            Some(text) => text.contains(word),
            None => std::fs::read(path).is_ok_and(|bytes| memchr::memmem::find(&bytes, word.as_bytes()).is_some()),
        });
        paths
    }

    /// A lenient analysis keeps the statements that are not finished, and its errors mean nothing.
    pub fn analyze<R>(&self, path: &Path, is_lenient: bool, look: impl FnOnce(Program) -> Option<R>) -> Option<R> {
        let workspace = Workspace::new(crate::syntax::Options { is_lenient, ..self.options.syntax.clone() });
        let (file, mut analysis) = (workspace.load_file(path).ok()?, Analysis::new(&workspace, &self.options.library));
        let parsed = analysis.analyze(file, None);
        look(Program { file, parsed: &parsed, analysis: &analysis })
    }
}

pub fn path_of_file(file: &SourceFile) -> PathBuf {
    canonical(file.name.as_ref())
}
