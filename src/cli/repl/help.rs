//! `help`, from the library's own definitions.

use crate::prelude::{CLASSES, ClassInfo, LibraryKind, LibraryName, SOURCES, Space};
use crate::runtime::builtin::Builtin;

const WIDTH: usize = 100;
const OVERVIEW: &str = "\
Type statements or an expression. The last `;` is optional, and an unfinished input goes on in the next line.
  help NAME   describes a name of the library, as in `help subv` or `help re.split`
  help SPACE  lists a space
  Tab         completes names and members
  Ctrl-R      searches the history
  Ctrl-C      stops the running code, or drops the input
  Ctrl-D      leaves, as does `exit`
";

pub struct Entry {
    pub name: &'static str,
    /// What follows the name in the heading.
    pub parameters: String,
    pub doc: String,
}

/// What `help`, `help name` or `help (name)` asks about.
pub fn topic(input: &str) -> Option<&str> {
    let rest = input.strip_prefix("help").filter(|rest| rest.is_empty() || rest.starts_with([' ', '(', ';']))?;
    let topic = rest.trim_matches([' ', '(', ')', '"', ';']);
    topic.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '.').then_some(topic)
}

pub fn on(topic: &str, builtins: &[&Builtin]) -> String {
    if topic.is_empty() {
        return format!("{OVERVIEW}The spaces are {}.\n", spaces().map(Space::name).collect::<Vec<_>>().join(", "));
    }
    if let Some(space) = spaces().find(|space| space.name() == topic) {
        let mut names: Vec<_> = entries(space, builtins).map(|entry| entry.name).collect();
        names.sort_unstable();
        names.dedup();
        return format!("{topic}\n{}", indented(&names.join(" ")));
    }
    let (qualifier, name) = topic.split_once('.').map_or((None, topic), |(space, name)| (Some(space), name));
    let mut text = String::new();
    for space in spaces().filter(|space| qualifier.is_none_or(|qualifier| qualifier == space.name())) {
        for Entry { parameters, doc, .. } in entries(space, builtins).filter(|entry| entry.name == name) {
            text.extend([space.name(), ".", name, &parameters, "\n", &indented(&doc)]);
        }
    }
    if text.is_empty() { format!("The library has no `{topic}`. `help` alone lists its spaces.\n") } else { text }
}

fn indented(text: &str) -> String {
    textwrap::fill(text, textwrap::Options::new(WIDTH).initial_indent("  ").subsequent_indent("  ")) + "\n"
}

pub fn spaces() -> impl Iterator<Item = Space> {
    Space::ALL.into_iter().filter(|&space| space != Space::Hidden)
}

pub fn entries(space: Space, builtins: &[&Builtin]) -> impl Iterator<Item = Entry> {
    let builtins = builtins.iter().map(|builtin| &builtin.info).filter(move |info| info.space == space);
    let classes = CLASSES.iter().filter(move |info| info.space == space);
    let sources = SOURCES.iter().filter(move |source| source.space == space);
    builtins.map(of_builtin).chain(classes.map(of_class)).chain(sources.flat_map(|source| of_source(source.text)))
}

fn of_builtin(info: &LibraryName) -> Entry {
    let parameters = match info.kind {
        LibraryKind::Function(_) => format!(" ({})", info.parameters),
        LibraryKind::Variable { .. } => String::new(),
    };
    Entry { name: info.name, parameters, doc: info.doc.to_owned() }
}

fn of_class(info: &ClassInfo) -> Entry {
    let bases: Vec<_> = info.class.lineage().skip(1).map(|base| base.info().name).collect();
    let (parameters, doc) = match info.class.has_message() {
        true => (" (msg = nil)", format!("An exception class. It is a kind of {}.", bases.join(", "))),
        false => ("", "A class of the library.".to_owned()),
    };
    Entry { name: info.name, parameters: parameters.to_owned(), doc }
}

/// Each public declaration starts a line, below the comment that describes it.
fn of_source(text: &'static str) -> Vec<Entry> {
    let (mut entries, mut comment) = (Vec::new(), Vec::new());
    for line in text.lines() {
        if let Some(words) = line.strip_prefix("//") {
            comment.push(words.trim_start_matches('/').trim());
            continue;
        }
        let declared = line.strip_prefix("final ").unwrap_or(line).split_once(' ');
        if let Some((keyword @ ("fun" | "class" | "val" | "var" | "obj"), rest)) = declared {
            let (name, rest) = rest.split_at(rest.find([' ', '(', ';']).unwrap_or(rest.len()));
            let parameters = rest.split('{').next().filter(|_| matches!(keyword, "fun" | "class")).unwrap_or("");
            entries.push(Entry { name, parameters: parameters.trim_end().to_owned(), doc: comment.join(" ") });
        }
        comment.clear();
    }
    entries
}
