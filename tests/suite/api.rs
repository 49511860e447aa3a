//! The library's public functions.

use dino::{Data, Error, JitMode, Options, Source};

use crate::support::Folder;

fn options() -> Options {
    let mut options = Options::default();
    options.jit = JitMode::Off;
    options
}

fn evaluate(text: &str) -> Result<Data, Error> {
    dino::run(&Source::text(text), &options())
}

#[test]
fn the_result_is_a_copy_of_the_last_expression() {
    let expected = Data::Vector(vec![
        Data::Nil,
        Data::Float(0.5),
        Data::Char('é'),
        Data::Long("18446744073709551616".into()),
        Data::Table(vec![(Data::String("k".into()), Data::Int(1))]),
        Data::Other("fun"),
    ]);
    assert_eq!(evaluate("[nil, 0.5, 'é', 4294967296l * 4294967296l, tab [\"k\": 1], putln];"), Ok(expected));
    assert_eq!(evaluate("fun f (n) { n + 1; } f (1);"), Ok(Data::Int(2)));
    assert_eq!(evaluate("fun f { } f ();"), Ok(Data::Nil));
    assert_eq!(evaluate("var a = 1;"), Ok(Data::Nil));
    assert_eq!(evaluate("val v = [1, 2]; v[1] = v; v;"), Ok(Data::Vector(vec![Data::Int(1), Data::Other("vec")])));
}

#[test]
fn each_way_to_fail_is_told_apart() {
    assert!(matches!(evaluate("x;"), Err(Error::Compile { report, .. }) if report.contains("`x` is not declared")));
    assert_eq!(evaluate("exit (4); 1;"), Err(Error::Exit(4)));
    let Err(Error::Exception { class, message, report, .. }) = evaluate("\nthrow optype (\"no\");") else { panic!() };
    assert_eq!((class.as_str(), message.as_str()), ("optype", "no"));
    assert!(report.starts_with(":2:1: run time error - optype: no\n"), "{report}");
}

#[test]
fn programs_share_nothing_and_can_run_at_once() {
    let folder = Folder::new();
    folder.write("lib/count.d", "var count = 0; for (var i = 0; i < 50000; i++) count += #[i, i];");
    let path = folder.write("main.d", "include \"count\"; count + int (argv[0]);");
    std::thread::scope(|scope| {
        for number in 0..4 {
            let (mut options, source) = (options(), Source::file(&path));
            options.include_paths.push(folder.path().join("lib"));
            options.arguments.push(number.to_string().into());
            scope.spawn(move || assert_eq!(dino::run(&source, &options), Ok(Data::Int(100_000 + number))));
        }
    });
}
