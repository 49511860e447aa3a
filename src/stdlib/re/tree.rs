//! The structure of a plain regular expression: one without options, look-around, names or back references.

/// Which of the bytes that stand for characters an atom matches.
pub type Set = [bool; 256];

const MOST_NESTING: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
    WordEdge(bool),
}

impl Anchor {
    #[inline]
    pub fn holds(self, text: &[u8], place: usize, word: &Set) -> bool {
        let (before, after) = (text[..place].last(), text.get(place));
        let is_word = |byte: Option<&u8>| byte.is_some_and(|&byte| word[usize::from(byte)]);
        match self {
            Self::TextStart => before.is_none(),
            Self::TextEnd => after.is_none(),
            Self::LineStart => before.is_none_or(|&byte| byte == b'\n' && after.is_some()),
            Self::LineEnd => after.is_none_or(|&byte| byte == b'\n'),
            Self::WordEdge(wanted) => (is_word(before) != is_word(after)) == wanted,
        }
    }
}

/// What matches one character.
#[derive(Clone, Copy)]
pub enum Atom<'a> {
    Literal(char),
    /// The source of a class or an escape.
    Class(&'a str),
}

pub enum Node {
    Character(Box<Set>),
    Anchor(Anchor),
    Captured(usize, Box<Node>),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    /// `item` never matches an empty text.
    Repeat {
        item: Box<Node>,
        least: usize,
        most: usize,
        is_greedy: bool,
    },
}

impl Node {
    pub fn least_length(&self) -> usize {
        match self {
            Self::Character(_) => 1,
            Self::Anchor(_) => 0,
            Self::Captured(_, inner) => inner.least_length(),
            Self::Sequence(items) => items.iter().map(Self::least_length).fold(0, usize::saturating_add),
            Self::Choice(branches) => branches.iter().map(Self::least_length).min().unwrap_or(0),
            Self::Repeat { item, least, .. } => item.least_length().saturating_mul(*least),
        }
    }
}

struct Parser<'a, F> {
    rest: &'a str,
    groups: usize,
    set_of: F,
}

/// The tree of a valid pattern and its number of groups, if it is plain. `set_of` tells what an atom means.
pub fn parse(source: &str, set_of: impl FnMut(Atom) -> Option<Set>) -> Option<(Node, usize)> {
    let mut parser = Parser { rest: source, groups: 0, set_of };
    let tree = parser.choice(0)?;
    parser.rest.is_empty().then_some((tree, parser.groups))
}

/// The length of the bracketed class that starts `text`.
fn class_length(text: &str) -> Option<usize> {
    let (mut open, mut bytes) = (0, text.bytes().enumerate());
    loop {
        match bytes.next()? {
            (_, b'\\') => _ = bytes.next(),
            (index, b'[') if text[index + 1..].trim_start_matches('^').starts_with(']') => return None,
            (_, b'[') => open += 1,
            (index, b']') if open == 1 => return Some(index + 1),
            (_, b']') => open -= 1,
            _ => {}
        }
    }
}

impl<F: FnMut(Atom) -> Option<Set>> Parser<'_, F> {
    fn take(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn choice(&mut self, depth: usize) -> Option<Node> {
        let mut branches = Vec::new();
        loop {
            let mut items = Vec::new();
            while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
                let atom = self.atom(depth)?;
                items.push(self.repeated(atom)?);
            }
            branches.push(Node::Sequence(items));
            if !self.take("|") {
                return Some(Node::Choice(branches));
            }
        }
    }

    fn atom(&mut self, depth: usize) -> Option<Node> {
        use Anchor::*;
        let anchors = [
            ("^", LineStart),
            ("$", LineEnd),
            (r"\A", TextStart),
            (r"\z", TextEnd),
            (r"\b", WordEdge(true)),
            (r"\B", WordEdge(false)),
        ];
        if let Some((_, anchor)) = anchors.into_iter().find(|anchor| self.take(anchor.0)) {
            return Some(Node::Anchor(anchor));
        }
        if self.take("(") {
            let number = (!self.take("?:")).then_some(self.groups + 1);
            self.groups = number.unwrap_or(self.groups);
            let inner = (depth < MOST_NESTING).then(|| self.choice(depth + 1))??;
            return self.take(")").then(|| match number {
                Some(number) => Node::Captured(number, inner.into()),
                None => inner,
            });
        }
        let length = match self.rest.as_bytes() {
            [b'?' | b'*' | b'+' | b'{', ..] => return None,
            [b'.', ..] => 1,
            [b'[', ..] => class_length(self.rest)?,
            [b'\\', b'x' | b'p' | b'P', b'{', ..] => self.rest.find('}')? + 1,
            [b'\\', escaped, ..] if b"dDsSwWhHtnrfvae ".contains(escaped) || escaped.is_ascii_punctuation() => 2,
            [b'\\', ..] => return None,
            _ => {
                let character = self.rest.chars().next()?;
                self.rest = &self.rest[character.len_utf8()..];
                return Some(Node::Character((self.set_of)(Atom::Literal(character))?.into()));
            }
        };
        let atom;
        (atom, self.rest) = self.rest.split_at(length);
        Some(Node::Character((self.set_of)(Atom::Class(atom))?.into()))
    }

    fn repeated(&mut self, item: Node) -> Option<Node> {
        let signs = [("?", (0, 1)), ("*", (0, usize::MAX)), ("+", (1, usize::MAX))];
        let (least, most) = match signs.into_iter().find(|sign| self.take(sign.0)) {
            Some(sign) => sign.1,
            None if self.take("{") => self.bound()?,
            None => return Some(item),
        };
        let is_greedy = !self.take("?");
        // After an exact count, `?` makes the whole optional.
        let is_plain = item.least_length() > 0 && most > 0 && (is_greedy || least < most);
        is_plain.then(|| Node::Repeat { item: item.into(), least, most, is_greedy })
    }

    fn bound(&mut self) -> Option<(usize, usize)> {
        let numbers;
        (numbers, self.rest) = self.rest.split_once('}')?;
        let number = |digits: &str| digits.parse().ok().filter(|_| !digits.starts_with('+'));
        let (least, most) = numbers.split_once(',').unwrap_or((numbers, numbers));
        Some((number(least)?, if most.is_empty() { usize::MAX } else { number(most)? }))
    }
}
