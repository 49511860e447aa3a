//! Compiled regular expressions, and searching with them. All offsets count characters.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::rc::Rc;

use onig::{MatchParam, Regex, RegexOptions, Region, SearchOptions, Syntax};

use super::dialect;
use super::linear::Linear;
use super::quick::{EFFORT, EFFORT_PER_CHARACTER, GaveUp, Marks, Program, Run};
use super::tree::Atom;
use crate::prelude::Class;
use crate::runtime::builtin::Parameter;
use crate::runtime::print::brief;
use crate::runtime::{Element, Elements, Kept, Mutator, Result, Text, Value};
use crate::stdlib::search::Search;

const MOST_CACHED: usize = 1024;
/// About the most bytes that compiling takes for each character of a pattern.
const BYTES_PER_CHARACTER: usize = 256;
/// How often one search may backtrack, and how much more for each character that it is given.
const BACKTRACKS: u64 = 50_000_000;
const BACKTRACKS_PER_CHARACTER: u64 = 100;
/// How many choices one search may have open.
const MOST_CHOICES: u32 = 1 << 25;

/// A pattern gets a quick matcher once it has been given so many characters, each search counting as some more.
const HOT: usize = 1 << 14;
const CHARACTERS_PER_SEARCH: usize = 64;
/// A longer pattern is left to Oniguruma.
const LONGEST_PLAIN: usize = 1 << 14;
/// In a longer text, one character is found faster as a literal than as a set.
const LONG_TEXT: usize = 256;

struct Compiled {
    source: String,
    regex: Regex,
    is_literal: bool,
    heat: Cell<usize>,
    quick: OnceCell<Option<Program>>,
}

impl Compiled {
    #[inline]
    fn quick(&self, length: usize) -> Option<&Program> {
        if self.quick.get().is_none() {
            self.heat.set(self.heat.get() + CHARACTERS_PER_SEARCH + length);
            if self.heat.get() < HOT {
                return None;
            }
        }
        self.quick.get_or_init(|| (self.source.len() < LONGEST_PLAIN).then(|| quick_program(&self.source))?).as_ref()
    }
}

#[derive(Default)]
struct Cache(foldhash::HashMap<Box<str>, Rc<Compiled>>);

/// The frozen string that was last searched from an offset, as Oniguruma reads it.
struct LastSubject {
    string: Kept,
    utf8: String,
    /// Where that search ended, in bytes and in characters.
    place: (usize, usize),
}

pub struct Pattern<'gc> {
    source: Text<'gc>,
    compiled: Rc<Compiled>,
}

impl<'gc> Parameter<'gc> for Pattern<'gc> {
    const WANTED: &'static str = Text::WANTED;

    #[inline]
    fn convert(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        vm.to_text(value)?.map(|source| Self::new(vm, source)).transpose()
    }
}

fn oniguruma(respelled: &str) -> std::result::Result<Regex, String> {
    Regex::with_options(&dialect::without_false_anchor(respelled), RegexOptions::REGEX_OPTION_NONE, Syntax::ruby())
        .map_err(|error| error.description().into())
}

#[cold]
fn quick_program(respelled: &str) -> Option<Program> {
    let mut known = foldhash::HashMap::default();
    Program::new(respelled, |atom| match atom {
        Atom::Literal(character) => Some(std::array::from_fn(|code| code == character as usize)),
        Atom::Class(class) => *known.entry(class.to_owned()).or_insert_with(|| {
            let regex = oniguruma(class).ok()?;
            Some(std::array::from_fn(|code| regex.is_match(char::from(code as u8).encode_utf8(&mut [0; 2]))))
        }),
    })
}

#[cold]
fn linear_matcher(respelled: &str, subject: &Text) -> Option<Linear> {
    let mut known = foldhash::HashMap::default();
    let linear = Linear::new(respelled, subject, |class, character| {
        let regex = known.entry(class.to_owned()).or_insert_with(|| oniguruma(class).ok());
        regex.as_ref().is_some_and(|regex| regex.is_match(character.encode_utf8(&mut [0; 4])))
    });
    linear.filter(|_| known.values().all(Option::is_some))
}

impl<'gc> Pattern<'gc> {
    #[inline]
    pub fn new(vm: &mut Mutator<'gc>, source: Text<'gc>) -> Result<Self> {
        let key = source.utf8();
        let compiled = match vm.state::<Cache>().0.get(&*key) {
            Some(known) => known.clone(),
            None => Self::compile(vm, source, &key)?,
        };
        Ok(Self { source, compiled })
    }

    #[cold]
    fn compile(vm: &mut Mutator<'gc>, source: Text<'gc>, key: &str) -> Result<Rc<Compiled>> {
        vm.need_buffers(source.len() * BYTES_PER_CHARACTER)?;
        // Oniguruma recurses over a pattern's nesting, which it limits to 4096 levels.
        let compile = || {
            let source = dialect::respelled(key)?;
            let is_literal = !key.contains(['\\', '^', '$', '.', '|', '?', '*', '+', '(', ')', '[', ']', '{', '}']);
            Ok(Compiled { regex: oniguruma(&source)?, source, is_literal, heat: 0.into(), quick: OnceCell::new() })
        };
        let compiled = Rc::new(stacker::maybe_grow(4 << 20, 8 << 20, compile).map_err(|fault: String| {
            let source = brief(vm, source.into());
            vm.raise(Class::Invregex, format_args!("bad regular expression {source}: {fault}"))
        })?);
        let cache = &mut vm.state::<Cache>().0;
        if cache.len() >= MOST_CACHED {
            cache.clear();
        }
        cache.insert(key.into(), compiled.clone());
        Ok(compiled)
    }

    /// The name of each named group, in order, with the numbers of all the groups that have it.
    pub fn names(&self) -> Vec<(String, Vec<usize>)> {
        let mut names = Vec::new();
        self.compiled.regex.foreach_name(|name, numbers| {
            names.push((name.to_owned(), numbers.iter().map(|&number| number as usize).collect::<Vec<_>>()));
            true
        });
        names.sort_by_key(|name| name.1.first().copied());
        names
    }

    #[inline(always)]
    pub fn matcher<'a>(&'a self, subject: &'a Text<'gc>) -> Matcher<'a, 'gc> {
        self.matcher_or(subject, || Method::general(subject))
    }

    /// For the first match at or after `from`, gives what `read` makes of it.
    ///
    /// A loop may go through a long subject this way, so one that cannot change is converted only once.
    #[inline]
    pub fn find_once<T>(
        &self,
        vm: &mut Mutator<'gc>,
        subject: &Text<'gc>,
        from: i64,
        read: impl FnOnce(&mut Mutator<'gc>, &mut Matcher<'_, 'gc>) -> Result<T>,
    ) -> Result<Option<T>> {
        let search = |vm: &mut Mutator<'gc>, matcher: &mut Matcher<'_, 'gc>| {
            matcher.find(vm, from.max(0) as usize, Behind::Seen)?.map(|_| read(vm, matcher)).transpose()
        };
        if from <= 0 || subject.len() <= LONG_TEXT || !subject.is_frozen() {
            return search(vm, &mut self.matcher(subject));
        }
        let mut last = match vm.state::<Option<LastSubject>>().take() {
            Some(last) if vm.kept(last.string).as_vector() == Some(**subject) => last,
            other => {
                other.inspect(|other| vm.release(other.string));
                LastSubject { string: vm.keep((*subject).into()), utf8: subject.to_string(), place: (0, 0) }
            }
        };
        let ((byte, character), is_ascii) = (last.place, last.utf8.len() == subject.len());
        let general =
            || Method::General(Utf8 { text: last.utf8.as_str().into(), is_ascii, byte, character }, Region::new());
        let mut matcher = self.matcher_or(subject, general);
        let found = search(vm, &mut matcher);
        if let Method::General(utf8, _) = &matcher.method {
            last.place = (utf8.byte, utf8.character);
        }
        drop(matcher);
        *vm.state() = Some(last);
        found
    }

    #[inline(always)]
    fn matcher_or<'a>(&'a self, subject: &'a Text<'gc>, general: impl FnOnce() -> Method<'a, 'gc>) -> Matcher<'a, 'gc> {
        let method = match subject.elements() {
            text if self.compiled.is_literal
                && (self.source.len() != 1 || text.len() > LONG_TEXT || text.kind() != Element::Byte) =>
            {
                Method::Literal(Search::new(text, self.source.elements()))
            }
            Elements::Bytes(text) => match self.compiled.quick(text.len()) {
                Some(program) => match program.as_run() {
                    Some(run) => Method::Run(run, text),
                    None => Method::Quick(program, text, Marks::default()),
                },
                None => general(),
            },
            _ => general(),
        };
        Matcher { pattern: self, subject, method, found: 0..0, hidden: 0, is_patient: false }
    }
}

/// The subject as Oniguruma reads it, and the last place in it that was asked about.
struct Utf8<'a> {
    text: Cow<'a, str>,
    is_ascii: bool,
    byte: usize,
    character: usize,
}

impl Utf8<'_> {
    fn character_at(&mut self, byte: usize) -> usize {
        if self.is_ascii {
            return byte;
        }
        let starts = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        if byte >= self.byte {
            self.character += starts(&self.text.as_bytes()[self.byte..byte]);
        } else {
            self.character -= starts(&self.text.as_bytes()[byte..self.byte]);
        }
        self.byte = self.text.as_bytes()[byte..].iter().take_while(|&&byte| byte & 0xc0 == 0x80).count() + byte;
        self.character
    }

    /// `character` is at most the length.
    fn byte_at(&mut self, character: usize) -> usize {
        if self.is_ascii {
            return character;
        }
        let (before, after) = self.text.split_at(self.byte);
        if character >= self.character {
            self.byte += after.chars().take(character - self.character).map(char::len_utf8).sum::<usize>();
        } else {
            self.byte -= before.chars().rev().take(self.character - character).map(char::len_utf8).sum::<usize>();
        }
        self.character = character;
        self.byte
    }
}

#[allow(clippy::large_enum_variant, reason = "there is one at a time, on the stack")]
enum Method<'a, 'gc> {
    Literal(Search<'a, 'gc>),
    Run(Run<'a>, &'a [u8]),
    Quick(&'a Program, &'a [u8], Marks),
    Linear(Box<Linear>),
    /// The region's offsets count bytes from the start of the subject, less [`Matcher::hidden`].
    General(Utf8<'a>, Region),
}

impl<'a, 'gc> Method<'a, 'gc> {
    #[inline(never)]
    fn general(subject: &'a Text<'gc>) -> Self {
        let text = subject.utf8();
        let is_ascii = text.len() == subject.len();
        Self::General(Utf8 { text, is_ascii, byte: 0, character: 0 }, Region::new())
    }
}

/// A pattern at work on one subject.
pub struct Matcher<'a, 'gc> {
    pattern: &'a Pattern<'gc>,
    subject: &'a Text<'gc>,
    method: Method<'a, 'gc>,
    found: Range<usize>,
    /// How many bytes of the subject the last search could not see.
    hidden: usize,
    /// Whether no other method is left, so that Oniguruma may backtrack up to its limit.
    is_patient: bool,
}

/// Whether anchors and look-behind see the text before the place where a search starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Behind {
    Seen,
    Hidden,
}

impl<'gc> Matcher<'_, 'gc> {
    /// The first match at or after `from`.
    #[inline(always)]
    pub fn find(&mut self, vm: &mut Mutator<'gc>, from: usize, behind: Behind) -> Result<Option<Range<usize>>> {
        if let Method::Run(run, text) = self.method {
            let found = run.find(text, from);
            self.found = found.clone().unwrap_or_default();
            return Ok(found);
        }
        self.find_in_general(vm, from, behind)
    }

    fn find_in_general(&mut self, vm: &mut Mutator<'gc>, from: usize, behind: Behind) -> Result<Option<Range<usize>>> {
        vm.check_signal()?;
        let found = match &mut self.method {
            _ if from > self.subject.len() => None,
            Method::Run(run, text) => run.find(text, from),
            Method::Literal(search) => search.find(from).map(|start| start..start + self.pattern.source.len()),
            Method::Linear(linear) => linear
                .find(vm, from, if behind == Behind::Hidden { from } else { 0 })?
                .then(|| linear.group(0))
                .flatten(),
            Method::Quick(program, text, marks) => {
                self.hidden = if behind == Behind::Hidden { from } else { 0 };
                match program.find(&text[self.hidden..], from - self.hidden, marks) {
                    Ok(is_found) => is_found.then(|| self.group(0)).flatten(),
                    Err(GaveUp) => return self.find_slowly(vm, from, behind),
                }
            }
            Method::General(subject, region) => {
                let start = subject.byte_at(from);
                self.hidden = if behind == Behind::Hidden { start } else { 0 };
                let text = &subject.text[self.hidden..];
                match search(vm, self.pattern, text, start - self.hidden, region, self.is_patient)? {
                    Ok(is_found) => is_found.then(|| self.group(0)).flatten(),
                    Err(GaveUp) => return self.find_slowly(vm, from, behind),
                }
            }
        };
        self.found = found.clone().unwrap_or_default();
        Ok(found)
    }

    #[cold]
    #[inline(never)]
    fn find_slowly(&mut self, vm: &mut Mutator<'gc>, from: usize, behind: Behind) -> Result<Option<Range<usize>>> {
        let source = &self.pattern.compiled.source;
        let linear = (source.len() < LONGEST_PLAIN).then(|| linear_matcher(source, self.subject)).flatten();
        self.method = linear.map_or_else(|| Method::general(self.subject), |linear| Method::Linear(linear.into()));
        self.is_patient = true;
        self.find(vm, from, behind)
    }

    /// Counts the whole match as one.
    pub fn group_count(&self) -> usize {
        match &self.method {
            Method::Literal(_) | Method::Run(..) => 1,
            Method::Linear(linear) => linear.group_count(),
            Method::Quick(program, ..) => program.groups,
            Method::General(_, region) => region.len(),
        }
    }

    /// What a group of the last match captured, if anything. Group 0 is the whole match.
    #[inline]
    pub fn group(&mut self, number: usize) -> Option<Range<usize>> {
        match &mut self.method {
            Method::Literal(_) | Method::Run(..) => (number == 0).then(|| self.found.clone()),
            Method::Linear(linear) => linear.group(number),
            Method::Quick(_, _, marks) => {
                marks.group(number).map(|group| self.hidden + group.start..self.hidden + group.end)
            }
            Method::General(subject, region) => {
                let (start, end) = region.pos(number)?;
                Some(subject.character_at(self.hidden + start.min(end))..subject.character_at(self.hidden + end))
            }
        }
    }
}

#[inline(never)]
fn search<'gc>(
    vm: &mut Mutator<'gc>,
    pattern: &Pattern<'gc>,
    text: &str,
    start: usize,
    region: &mut Region,
    is_patient: bool,
) -> Result<std::result::Result<bool, GaveUp>> {
    if i32::try_from(text.len()).is_err() {
        return Err(vm.raise(Class::Enomem, "a regular expression cannot search more than 2 GB"));
    }
    let mut limits = MatchParam::default();
    limits.set_match_stack_limit(MOST_CHOICES);
    limits.set_retry_limit_in_match(0);
    let backtracks = match is_patient {
        true => BACKTRACKS + BACKTRACKS_PER_CHARACTER * text.len() as u64,
        false => (50 * EFFORT + EFFORT_PER_CHARACTER * text.len()) as u64,
    };
    crate::system::c_library::limit_backtracking(&mut limits, backtracks);
    let options = SearchOptions::SEARCH_OPTION_NONE;
    match pattern.compiled.regex.search_with_param(text, start, text.len(), options, Some(region), limits) {
        Ok(found) => Ok(Ok(found.is_some())),
        Err(_) if !is_patient => Ok(Err(GaveUp)),
        Err(error) => {
            let fault = match error.code() {
                onig_sys::ONIGERR_RETRY_LIMIT_IN_SEARCH_OVER | onig_sys::ONIGERR_MATCH_STACK_LIMIT_OVER => {
                    "it backtracks too much"
                }
                _ => error.description(),
            };
            let source = brief(vm, pattern.source.into());
            Err(vm.raise(Class::Invregex, format_args!("gave up on the regular expression {source}: {fault}")))
        }
    }
}

#[cfg(test)]
mod tests;
