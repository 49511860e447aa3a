//! Compiled regular expressions, and searching with them. All offsets count characters.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use onig::{MatchParam, Regex, RegexOptions, Region, SearchOptions, Syntax};

use super::dialect;
use crate::prelude::Class;
use crate::runtime::builtin::Parameter;
use crate::runtime::print::brief;
use crate::runtime::{Elements, Result, Text, Value, Vm};
use crate::stdlib::search::Search;

const MOST_CACHED: usize = 1024;
/// How often one search may backtrack, and how much more for each character that it is given.
const BACKTRACKS: u64 = 50_000_000;
const BACKTRACKS_PER_CHARACTER: u64 = 100;
/// How many choices one search may have open.
const MOST_CHOICES: u32 = 1 << 25;

enum Shape {
    Literal,
    /// One character of a set, or a run of them, where the text is Latin-1.
    Set {
        members: Box<[bool; 256]>,
        repeats: bool,
    },
    General,
}

struct Compiled {
    regex: Regex,
    shape: Shape,
}

#[derive(Default)]
struct Cache(foldhash::HashMap<Box<str>, Rc<Compiled>>);

pub struct Pattern {
    source: Text,
    compiled: Rc<Compiled>,
}

impl Parameter for Pattern {
    const WANTED: &'static str = Text::WANTED;

    #[inline]
    fn convert(vm: &mut Vm, value: Value) -> Result<Option<Self>> {
        vm.to_text(value)?.map(|source| Self::new(vm, source)).transpose()
    }
}

fn oniguruma(source: &str) -> std::result::Result<Regex, String> {
    Regex::with_options(&dialect::respelled(source)?, RegexOptions::REGEX_OPTION_NONE, Syntax::ruby())
        .map_err(|error| error.description().into())
}

fn shape_of(source: &str, regex: &Regex) -> Shape {
    let is_plain = |text: &str| !text.contains(['\\', '^', '$', '.', '|', '?', '*', '+', '(', ')', '[', ']', '{', '}']);
    if is_plain(source) {
        return Shape::Literal;
    }
    let (atom, repeats) = source.strip_suffix('+').map_or((source, false), |atom| (atom, true));
    let is_one_character = match atom.as_bytes() {
        [b'[', inside @ .., b']'] => !inside.iter().any(|byte| b"[]".contains(byte)),
        [b'\\', escaped] => b"dDsSwWhHtnr".contains(escaped) || escaped.is_ascii_punctuation(),
        [_] => is_plain(atom),
        _ => false,
    };
    if !is_one_character {
        return Shape::General;
    }
    let is_member = |code| regex.is_match(char::from(code as u8).encode_utf8(&mut [0; 2]));
    Shape::Set { members: Box::new(std::array::from_fn(is_member)), repeats }
}

impl Pattern {
    #[inline]
    pub fn new(vm: &mut Vm, source: Text) -> Result<Self> {
        let key = source.utf8();
        let compiled = match vm.state::<Cache>().0.get(&*key) {
            Some(known) => known.clone(),
            None => Self::compile(vm, source, &key)?,
        };
        Ok(Self { source, compiled })
    }

    #[cold]
    fn compile(vm: &mut Vm, source: Text, key: &str) -> Result<Rc<Compiled>> {
        // Oniguruma recurses over a pattern's nesting, which it limits to 4096 levels.
        let regex = stacker::maybe_grow(4 << 20, 8 << 20, || oniguruma(key)).map_err(|fault| {
            let source = brief(vm, source.into());
            vm.raise(Class::Invregex, format_args!("bad regular expression {source}: {fault}"))
        })?;
        let compiled = Rc::new(Compiled { shape: shape_of(key, &regex), regex });
        let cache = &mut vm.state::<Cache>().0;
        if cache.len() >= MOST_CACHED {
            cache.clear();
        }
        cache.insert(key.into(), compiled.clone());
        Ok(compiled)
    }

    #[inline]
    pub fn matcher<'a>(&'a self, subject: &'a Text) -> Matcher<'a> {
        let method = match (&self.compiled.shape, subject.elements()) {
            (Shape::Literal, text) => Method::Literal(Search::new(text, self.source.elements())),
            (Shape::Set { members, repeats }, Elements::Bytes(text)) => {
                Method::Set { text, members, repeats: *repeats }
            }
            _ => {
                let text = subject.utf8();
                let is_ascii = text.len() == subject.len();
                Method::General(Utf8 { text, is_ascii, byte: 0, character: 0 }, Region::new())
            }
        };
        Matcher { pattern: self, length: subject.len(), method, found: 0..0, hidden: 0 }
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
enum Method<'a> {
    Literal(Search<'a>),
    Set {
        text: &'a [u8],
        members: &'a [bool; 256],
        repeats: bool,
    },
    /// The region's offsets count bytes from the start of the subject, less [`Matcher::hidden`].
    General(Utf8<'a>, Region),
}

/// A pattern at work on one subject.
pub struct Matcher<'a> {
    pattern: &'a Pattern,
    length: usize,
    method: Method<'a>,
    found: Range<usize>,
    /// How many bytes of the subject the last search could not see.
    hidden: usize,
}

/// Whether anchors and look-behind see the text before the place where a search starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Behind {
    Seen,
    Hidden,
}

impl Matcher<'_> {
    /// The first match at or after `from`.
    #[inline]
    pub fn find(&mut self, vm: &mut Vm, from: usize, behind: Behind) -> Result<Option<Range<usize>>> {
        let found = match &mut self.method {
            _ if from > self.length => None,
            Method::Literal(search) => search.find(from).map(|start| start..start + self.pattern.source.len()),
            Method::Set { text, members, repeats } => {
                let is_member = |byte: &u8| members[usize::from(*byte)];
                text[from..].iter().position(is_member).map(|offset| {
                    let start = from + offset;
                    start
                        ..start
                            + if *repeats { text[start..].iter().take_while(|byte| is_member(byte)).count() } else { 1 }
                })
            }
            Method::General(subject, region) => {
                let start = subject.byte_at(from);
                self.hidden = if behind == Behind::Hidden { start } else { 0 };
                let is_found = search(vm, self.pattern, &subject.text[self.hidden..], start - self.hidden, region)?;
                if is_found { self.group(0) } else { None }
            }
        };
        self.found = found.clone().unwrap_or_default();
        Ok(found)
    }

    /// Counts the whole match as one.
    pub fn group_count(&self) -> usize {
        if let Method::General(_, region) = &self.method { region.len() } else { 1 }
    }

    /// What a group of the last match captured, if anything. Group 0 is the whole match.
    #[inline]
    pub fn group(&mut self, number: usize) -> Option<Range<usize>> {
        let Method::General(subject, region) = &mut self.method else {
            return (number == 0).then(|| self.found.clone());
        };
        let (start, end) = region.pos(number)?;
        Some(subject.character_at(self.hidden + start.min(end))..subject.character_at(self.hidden + end))
    }
}

fn search(vm: &mut Vm, pattern: &Pattern, text: &str, start: usize, region: &mut Region) -> Result<bool> {
    vm.check_signal()?;
    if i32::try_from(text.len()).is_err() {
        return Err(vm.raise(Class::Enomem, "a regular expression cannot search more than 2 GB"));
    }
    let mut limits = MatchParam::default();
    limits.set_match_stack_limit(MOST_CHOICES);
    limits.set_retry_limit_in_match(0);
    let backtracks = BACKTRACKS + BACKTRACKS_PER_CHARACTER * text.len() as u64;
    // SAFETY: it sets a field of the live `limits`.
    unsafe { onig_sys::onig_set_retry_limit_in_search_of_match_param(limits.as_raw(), backtracks) };
    let options = SearchOptions::SEARCH_OPTION_NONE;
    match pattern.compiled.regex.search_with_param(text, start, text.len(), options, Some(region), limits) {
        Ok(found) => Ok(found.is_some()),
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
