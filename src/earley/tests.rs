use super::*;

const ARITHMETIC: &str = "sum : sum '+' term # add (0 2) | term # 0;
    term : term '*' atom # mul (0 2) | atom # 0;
    atom : 'x' # 0 | 'y' # 0 | '(' sum ')' # 1 | '(' error ')' # 1";
const AMBIGUOUS: &str = "e : e '+' e # add (0 2) | 'x' # 0";
const ALL: Options = Options {
    lookahead: true,
    all_parses: true,
    minimal_cost: false,
    recovery: true,
    recovery_match: 3,
    debug_level: 0,
};

fn parse(grammar: &str, text: &str, options: &Options) -> (Parser, Parse) {
    let mut parser = Parser::new(grammar, true).unwrap();
    let parse = parser.parse(&text.bytes().map(i64::from).collect::<Vec<_>>(), options).unwrap();
    (parser, parse)
}

/// Every tree that the result stands for, written out.
fn trees(grammar: &str, text: &str, options: &Options) -> Vec<String> {
    let (parser, parse) = parse(grammar, text, options);
    let tree = parse.tree.unwrap();
    let mut of_node: Vec<Vec<String>> = Vec::new();
    for node in &tree.nodes {
        let children = tree.children(node).iter().map(|&child| &of_node[child as usize]);
        let spellings = match *node {
            Node::Nil => vec!["-".to_owned()],
            Node::Error => vec!["!".to_owned()],
            Node::Token(token) => vec![text[token as usize..][..1].to_owned()],
            Node::Alternatives(_) => children.flatten().cloned().collect(),
            Node::Abstract { name, .. } => {
                let open = vec![format!("({}", parser.node_names()[name as usize])];
                let extend = |starts: Vec<String>, ends: &Vec<String>| {
                    starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start} {end}"))).collect()
                };
                children.fold(open, extend).into_iter().map(|start| start + ")").collect()
            }
        };
        of_node.push(spellings);
    }
    of_node.swap_remove(tree.root as usize)
}

fn first(grammar: &str, text: &str) -> String {
    trees(grammar, text, &Options::default()).concat()
}

fn errors(grammar: &str, text: &str, recovery_match: usize) -> Vec<(usize, std::ops::Range<usize>)> {
    let (_, parse) = parse(grammar, text, &Options { recovery_match, ..Options::default() });
    parse.errors.into_iter().map(|error| (error.token, error.ignored.unwrap())).collect()
}

#[test]
fn translates_with_and_without_lookahead() {
    for lookahead in [false, true] {
        let options = Options { lookahead, ..ALL };
        assert_eq!(trees(ARITHMETIC, "x+y*(x+y)+x", &options), ["(add (add x (mul y (add x y))) x)"]);
        assert!(!parse(ARITHMETIC, "x+y*(x+y)+x", &options).1.ambiguous);
    }
}

#[test]
fn reads_every_form_of_translation() {
    assert_eq!(first("s : 'a' 'b' # n 5 (1 - 0)", "ab"), "(n b - a)");
    assert_eq!(first("\u{feff}s /* one */ :\r\n 'a' # leaf", "a"), "(leaf)");
    assert_eq!(first("s : t # 0 TERM t = 97 t;", "a"), "a");
    for nothing in ["", "#", "# -"] {
        assert_eq!(first(&format!("s : 'a' {nothing}"), "a"), "-");
    }
}

#[test]
fn numbers_terminals_from_zero_around_given_codes() {
    assert_eq!(first("TERM a b = 1 c; s : a b c # n ()", "\0\u{1}\u{2}"), "(n)");
}

#[test]
fn derives_empty_phrases() {
    let grammar = "s : o 'a' p o # s (0 1 2 3); p : o2 o2 # p (0 1); o : # none | 'o' # 0; o2 : # two";
    assert_eq!(first(grammar, "a"), "(s (none) a (p (two) (two)) (none))");
    assert_eq!(first(grammar, "oao"), "(s o a (p (two) (two)) o)");
    assert_eq!(first("s : # empty | s 'a' # more (0)", ""), "(empty)");
    assert_eq!(trees("s : e 'a' # 0; e : # one | # two", "a", &ALL).len(), 2);
    assert!(parse("s : e 'a'; e : f; f : # one | # two", "a", &ALL).1.ambiguous);
}

#[test]
fn refuses_bad_grammars() {
    for (grammar, message) in [
        ("", "has no rules"),
        ("s : 'a'\n | 'b' # n (0", "line 2"),
        ("s : 'a' /* open", "at `/* open`"),
        ("TERM a = 99999999999", "syntax error"),
        ("TERM error; s :", "reserved"),
        ("TERM a = 1 a = 2; s : a", "two codes"),
        ("TERM a = 97; s : a 'a'", "both have the code 97"),
        ("TERM a; a : 'b'", "left side"),
        ("s : 'a' # 1", "does not have"),
        ("s : 'a' # n (0 0)", "twice"),
        ("s : t", "derives no string"),
        ("s : 'a' | t", "`t` is not a declared terminal"),
        ("s : 'a'; t : 'b'", "`t` cannot be reached"),
        ("s : e s e | 'a'; e :", "loop"),
    ] {
        let error = Parser::new(grammar, true).err().unwrap().to_string();
        assert!(error.contains(message), "{grammar}: {error}");
    }
    assert!(Parser::new("s : 'a' | t; u : 'b'", false).is_ok());
}

#[test]
fn refuses_unknown_codes() {
    let result = Parser::new(AMBIGUOUS, true).unwrap().parse(&[120, -1], &ALL);
    assert_eq!(result.unwrap_err(), ParseError::UnknownCode { token: 1, code: -1 });
}

#[test]
fn finds_every_parse_once() {
    for (operands, count) in [(1, 1), (2, 1), (3, 2), (4, 5), (5, 14), (8, 429)] {
        let text = vec!["x"; operands].join("+");
        let all = trees(AMBIGUOUS, &text, &ALL);
        assert_eq!((all.len(), all.iter().collect::<foldhash::HashSet<_>>().len()), (count, count));
        assert!(all.contains(&first(AMBIGUOUS, &text)));
        assert_eq!(parse(AMBIGUOUS, &text, &Options::default()).1.ambiguous, count > 1);
    }
    let (_, parse) = parse(AMBIGUOUS, &["x"; 40].join("+"), &ALL);
    assert!(parse.tree.unwrap().nodes.len() < 40 * 40 * 40 / 4);
}

#[test]
fn keeps_the_cheapest_parses() {
    let grammar = "s : s w # and 0 (0 1) | w # 0; w : 'a' # one 2 | 'a' 'a' # two 3 | 'a' 'a' 'a' # three 7";
    let mut cheapest = trees(grammar, "aaa", &Options { minimal_cost: true, ..ALL });
    cheapest.sort();
    assert_eq!(cheapest, ["(and (one) (two))", "(and (two) (one))"]);
    let one = Options { minimal_cost: true, ..Options::default() };
    assert_eq!(trees(grammar, "aaaa", &one), ["(and (two) (two))"]);
    // What is left out of the translation costs nothing.
    assert_eq!(trees("s : w # a 1 | 'a' # b 2; w : 'a' # dear 9", "a", &one), ["(a)"]);
}

#[test]
fn recovers_by_ignoring_the_fewest_tokens() {
    assert_eq!(errors(ARITHMETIC, "x*(x+*y)+y", 3), [(5, 3..7)]);
    assert_eq!(first(ARITHMETIC, "x*(x+*y)+y"), "(add (mul x !) y)");
    assert_eq!(errors(ARITHMETIC, "(x+)*(+)", 3), [(3, 1..3), (6, 6..7)]);
    assert_eq!(errors(ARITHMETIC, "(x+)*(+)", 4), [(3, 1..4)]);
    assert_eq!(errors(ARITHMETIC, "x+()", 0), [(3, 3..3)]);
}

#[test]
fn ignores_everything_when_nothing_helps() {
    assert_eq!(errors(ARITHMETIC, "x+(y", 3), [(4, 0..4)]);
    assert_eq!(first(ARITHMETIC, "x+(y"), "-");
    assert_eq!(first("s : error ';' # bad | 'a'", "aa"), "-");
    assert_eq!(first("s : error # bad (0) | 'a'", "aa"), "(bad !)");
}

#[test]
fn stops_at_an_error_without_recovery() {
    let (_, parse) = parse(ARITHMETIC, "x++y", &Options { recovery: false, ..ALL });
    assert!(parse.tree.is_none());
    assert_eq!(parse.errors, [SyntaxError { token: 2, ignored: None }]);
}

#[test]
fn deep_input_takes_linear_work() {
    let length = 20_000;
    for (grammar, text) in [
        ("l : 'a' l # c (0 1) | # -", "a".repeat(length)),
        ("s : l 'a' 'b' # 0; l : 'a' m # c (0 1) | 'a' # c (0 -); m : l # 0", "a".repeat(length + 1) + "b"),
        ("l : '(' l ')' # c (0 1) | # -", "(".repeat(length) + &")".repeat(length)),
    ] {
        for lookahead in [false, true] {
            let mut parser = Parser::new(grammar, true).unwrap();
            let input = terminals(&parser.grammar, &text.bytes().map(i64::from).collect::<Vec<_>>()).unwrap();
            let mut automaton = Automaton::new(&parser.grammar, &mut parser.cores, lookahead, Sharing::On);
            Chart::fill(&mut automaton, &input, &ALL).unwrap();
            assert!(automaton.entries.len() < 150 * length, "{grammar}");

            let (_, parse) = parse(grammar, &text, &Options { lookahead, ..ALL });
            let tree = parse.tree.unwrap();
            let mut node = &tree.nodes[tree.root as usize];
            for token in 0..length as u32 {
                let &[head, tail] = tree.children(node) else { panic!("{grammar}: the list ends at {token}") };
                assert_eq!(tree.nodes[head as usize], Node::Token(token));
                node = &tree.nodes[tail as usize];
            }
            assert_eq!((node, parse.ambiguous), (&Node::Nil, false));
        }
    }
}

#[test]
fn sees_ambiguity_deep_in_right_recursion() {
    let grammar = "l : 'a' l # c (1) | 'b' # b | 'a' 'b' # ab";
    assert_eq!(trees(grammar, &("a".repeat(200) + "b"), &ALL).len(), 2);
}

#[test]
fn repeated_input_makes_no_new_sets() {
    let statistics = |count| {
        let debug = parse(ARITHMETIC, &vec!["x*(x+y)"; count].join("+"), &Options { debug_level: 1, ..ALL }).1.debug;
        debug[debug.find("#sets").unwrap()..].to_owned()
    };
    assert_eq!(statistics(5), statistics(500));
}

#[test]
fn writes_debugging_output() {
    let debug = |debug_level| parse(AMBIGUOUS, "x+x+x", &Options { debug_level, ..ALL }).1.debug;
    assert_eq!(debug(0), "");
    assert!(debug(2).contains("Translation:\n      0: ALTERNATIVE: node=1, next=2\n      1: ABSTRACT: add ( 3 4 )\n"));
    assert!(debug(3).contains("  e : e '+' e\n"));
    assert!(debug(4).contains("  e : e . '+' e, from set 0\n"));
    assert!(debug(5).contains("  e : . 'x', predicted\n"));
    assert!(debug(-1).starts_with("digraph") && debug(-1).contains("  \"1: add\" -> \"3: 'x'\";\n"));
}

/// The number of derivations of `text` from `symbols`, counted straight from the definition.
fn count_derivations(rules: &[(u8, Vec<u8>)], symbols: &[u8], text: &[u8], fuel: usize) -> usize {
    let Some((&symbol, rest)) = symbols.split_first() else { return usize::from(text.is_empty()) };
    if fuel == 0 || symbols.iter().filter(|symbol| symbol.is_ascii_lowercase()).count() > text.len() {
        return 0;
    }
    if symbol.is_ascii_lowercase() {
        return if text[0] == symbol { count_derivations(rules, rest, &text[1..], fuel) } else { 0 };
    }
    let divide = |at: usize| match count_derivations(rules, rest, &text[at..], fuel) {
        0 => 0,
        ways => {
            let own = rules.iter().filter(|rule| rule.0 == symbol);
            ways * own.map(|rule| count_derivations(rules, &rule.1, &text[..at], fuel - 1)).sum::<usize>()
        }
    };
    (0..=text.len()).map(divide).sum()
}

#[test]
fn agrees_with_counting_on_random_grammars() {
    let mut seed = 1_u64;
    let mut random = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    let mut ambiguous_inputs = 0;
    for _ in 0..600 {
        let rules: Vec<(u8, Vec<u8>)> =
            (0..5).map(|index| (b"ST"[index % 2], (0..random(4)).map(|_| b"STaab"[random(5)]).collect())).collect();
        let mut grammar = String::new();
        for (index, (lhs, rhs)) in rules.iter().enumerate() {
            let spell = |&symbol: &u8| {
                if symbol < b'a' { format!("{} ", symbol as char) } else { format!("'{}' ", symbol as char) }
            };
            let fields: Vec<_> = (0..rhs.len()).map(|field| field.to_string()).collect();
            grammar += &format!(
                "{} : {} # r{index} ({});",
                *lhs as char,
                rhs.iter().map(spell).collect::<String>(),
                fields.join(" ")
            );
        }
        if Parser::new(&grammar, true).is_err() || !grammar.contains("'a'") || !grammar.contains("'b'") {
            continue;
        }
        for text in ["", "a", "b", "aa", "ab", "ba", "aab", "aba"] {
            let expected = count_derivations(&rules, b"S", text.as_bytes(), 2 * text.len() + 3);
            let options = Options { lookahead: random(2) == 0, ..ALL };
            let (_, parse) = parse(&grammar, text, &options);
            assert_eq!((parse.errors.is_empty(), parse.ambiguous), (expected > 0, expected > 1), "{grammar} on {text}");
            if expected > 0 {
                let all = trees(&grammar, text, &options);
                assert_eq!(all.len(), expected, "{grammar} on {text}");
                assert!(all.contains(&first(&grammar, text)), "{grammar} on {text}");
                ambiguous_inputs += usize::from(expected > 1);
            }
        }
    }
    assert!(ambiguous_inputs > 20);
}
