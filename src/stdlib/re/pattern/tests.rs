//! Every matcher against a plain reading of generated expressions.

use super::*;
use crate::runtime::{Settings, Vm};

enum Model {
    One(fn(char) -> bool),
    Anchor(fn(Option<char>, Option<char>) -> bool),
    Group(usize, Box<Model>),
    Sequence(Vec<Model>),
    Either(Box<[Model; 2]>),
    Repeat { item: Box<Model>, least: usize, most: usize, is_greedy: bool },
}

type Groups = Vec<Option<Range<usize>>>;
type Rest<'a> = &'a mut dyn FnMut(usize, &mut Groups) -> bool;

impl Model {
    /// Whether it matches at `at`, in such a way that the `rest` does too.
    fn matches(&self, text: &[char], at: usize, groups: &mut Groups, rest: Rest) -> bool {
        match self {
            Self::One(test) => text.get(at).is_some_and(|&next| test(next)) && rest(at + 1, groups),
            Self::Anchor(test) => test(text[..at].last().copied(), text.get(at).copied()) && rest(at, groups),
            Self::Group(number, inner) => inner.matches(text, at, groups, &mut |end, groups| {
                let before = groups[*number].replace(at..end);
                rest(end, groups) || std::mem::replace(&mut groups[*number], before).is_none()
            }),
            Self::Sequence(items) => Self::all_match(items, text, at, groups, rest),
            Self::Either(sides) => sides.iter().any(|side| side.matches(text, at, groups, rest)),
            Self::Repeat { .. } => self.repeats(0, text, at, groups, rest),
        }
    }

    fn all_match(items: &[Self], text: &[char], at: usize, groups: &mut Groups, rest: Rest) -> bool {
        let Some((first, others)) = items.split_first() else { return rest(at, groups) };
        first.matches(text, at, groups, &mut |end, groups| Self::all_match(others, text, end, groups, rest))
    }

    fn repeats(&self, count: usize, text: &[char], at: usize, groups: &mut Groups, rest: Rest) -> bool {
        let &Self::Repeat { ref item, least, most, is_greedy } = self else { return false };
        !is_greedy && count >= least && rest(at, groups)
            || count < most
                && item.matches(text, at, groups, &mut |end, groups| self.repeats(count + 1, text, end, groups, rest))
            || is_greedy && count >= least && rest(at, groups)
    }

    fn may_be_empty(&self) -> bool {
        match self {
            Self::One(_) => false,
            Self::Anchor(_) => true,
            Self::Group(_, inner) => inner.may_be_empty(),
            Self::Sequence(items) => items.iter().all(Self::may_be_empty),
            Self::Either(sides) => sides.iter().any(Self::may_be_empty),
            Self::Repeat { least, .. } => *least == 0,
        }
    }
}

fn is_word(character: Option<char>) -> bool {
    character.is_some_and(char::is_alphanumeric)
}

#[allow(clippy::type_complexity)]
fn generate(random: &mut fastrand::Rng, depth: u32, groups: &mut usize, source: &mut String) -> Model {
    const ATOMS: [(&str, fn(char) -> bool); 12] = [
        ("a", |it| it == 'a'),
        ("b", |it| it == 'b'),
        (" ", |it| it == ' '),
        (".", |it| it != '\n'),
        (".", |it| it != '\n'),
        ("[ab]", |it| "ab".contains(it)),
        ("[^a]", |it| it != 'a'),
        (r"\w", char::is_alphanumeric),
        (r"\s", char::is_whitespace),
        (r"\n", |it| it == '\n'),
        ("é", |it| it == 'é'),
        ("Ж", |it| it == 'Ж'),
    ];
    const ANCHORS: [(&str, fn(Option<char>, Option<char>) -> bool); 6] = [
        ("^", |before, after| before.is_none() || before == Some('\n') && after.is_some()),
        ("$", |_, after| matches!(after, None | Some('\n'))),
        (r"\b", |before, after| is_word(before) != is_word(after)),
        (r"\B", |before, after| is_word(before) == is_word(after)),
        (r"\A", |before, _| before.is_none()),
        (r"\z", |_, after| after.is_none()),
    ];
    const ANY: usize = usize::MAX;
    const COUNTS: [(&str, usize, usize); 8] = [
        ("?", 0, 1),
        ("*", 0, ANY),
        ("*", 0, ANY),
        ("+", 1, ANY),
        ("*?", 0, ANY),
        ("+?", 1, ANY),
        ("{1,2}", 1, 2),
        ("{2,}", 2, ANY),
    ];
    let mut items = Vec::new();
    for _ in 0..random.u32(1..5) {
        let item = match random.u32(..10) {
            0 | 1 => random.choice(ANCHORS).map(|(text, test)| (source.push_str(text), Model::Anchor(test)).1).unwrap(),
            2 if depth > 0 => {
                *groups += 1;
                source.push('(');
                let group = Model::Group(*groups, generate(random, depth - 1, groups, source).into());
                source.push(')');
                group
            }
            3 if depth > 0 => {
                let sides =
                    ["(?:", "|"].map(|sign| (source.push_str(sign), generate(random, depth - 1, groups, source)).1);
                source.push(')');
                Model::Either(sides.into())
            }
            _ => random.choice(ATOMS).map(|(text, test)| (source.push_str(text), Model::One(test)).1).unwrap(),
        };
        if item.may_be_empty() || random.bool() {
            items.push(item);
            continue;
        }
        let (sign, least, most) = random.choice(COUNTS).unwrap();
        source.push_str(sign);
        items.push(Model::Repeat { item: item.into(), least, most, is_greedy: !["*?", "+?"].contains(&sign) });
    }
    Model::Sequence(items)
}

#[test]
fn every_matcher_gives_the_right_answer() {
    let (mut random, mut quick_runs) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..2500 {
        Vm::new(Vec::new(), Settings::default()).enter(|vm| {
            let (mut source, mut count) = (String::new(), 0);
            let model = generate(&mut random, 2, &mut count, &mut source);
            let pattern = vm.new_string(&source).and_then(|source| Pattern::new(vm, source)).unwrap();
            let program = quick_program(&source);
            for _ in 0..12 {
                let letters = if random.bool() { "aaabbb \n.é" } else { "aab \néЖя" };
                let text: Vec<char> =
                    (0..random.u32(..12)).map(|_| random.choice(Vec::from_iter(letters.chars())).unwrap()).collect();
                let wanted = (0..=text.len()).find_map(|start| {
                    let mut groups = vec![None; count + 1];
                    let mut accept = |end, groups: &mut Groups| groups[0].replace(start..end).is_none();
                    model.matches(&text, start, &mut groups, &mut accept).then_some(groups)
                });
                let subject = vm.new_string(&String::from_iter(&text)).unwrap();
                let mut methods = vec![("Oniguruma", Method::general(&subject))];
                methods.push(("linear", Method::Linear(linear_matcher(&source, &subject).unwrap().into())));
                if let (Some(program), Elements::Bytes(bytes)) = (&program, subject.elements()) {
                    methods.push(("quick", Method::Quick(program, bytes, Marks::default())));
                    methods.extend(program.as_run().map(|run| ("run", Method::Run(run, bytes))));
                    quick_runs += 1;
                }
                for (name, method) in methods {
                    let mut matcher = Matcher { method, ..pattern.matcher(&subject) };
                    let found = matcher.find(vm, 0, Behind::Seen).unwrap();
                    let groups =
                        found.map(|_| (0..matcher.group_count()).map(|number| matcher.group(number)).collect());
                    assert_eq!(groups, wanted, "{name}: {source} on {:?}", String::from_iter(&text));
                }
            }
        });
    }
    assert!(quick_runs > 10_000, "{quick_runs}");
}
