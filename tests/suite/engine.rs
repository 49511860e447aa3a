//! `dino::Engine`.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread;

use dino::{Capture, Engine, Error, JitMode, Options};
use serde::{Deserialize, Serialize};

fn options() -> Options {
    let mut options = Options::default();
    options.jit = JitMode::Off;
    options
}

fn class_of<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    match result {
        Err(Error::Exception { class, .. }) => class,
        other => panic!("{other:?}"),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Empty,
    Circle(f64),
    Line(i8, u64),
    Text { words: Vec<String>, mark: Option<char>, is_bold: bool, sizes: BTreeMap<u8, i128> },
}

#[test]
fn values_go_there_and_back() {
    let mut options = options();
    options.gc_stress = true;
    let mut engine = Engine::new(&options);
    engine.eval::<()>("fun same (x) { val copy = [x]; gc (); copy[0]; } class point (x, y) {}").unwrap();
    let (words, sizes) = (vec!["".into(), "Жук".into()], [(1, i128::MIN)].into());
    let text = Shape::Text { words, mark: Some('é'), is_bold: true, sizes };
    let shapes = vec![Shape::Empty, Shape::Circle(0.5), Shape::Line(-1, u64::MAX), text];
    assert_eq!(engine.call("same", (&shapes,)), Ok(shapes.clone()));
    engine.set("shapes", &shapes).unwrap();
    assert_eq!(
        engine.eval("json.write (shapes[1]) @ json.write (shapes[3][\"Text\"][\"is_bold\"])"),
        Ok(r#"{"Circle":0.5}true"#.to_owned())
    );
    assert_eq!(engine.call("point", (1, 2)), Ok(BTreeMap::from([("x".to_owned(), 1.0), ("y".to_owned(), 2.0)])));
    assert_eq!(engine.eval("val p = point (3, 1 < 2), root = math.sqrt; [p.y, \"ab\"]"), Ok((true, vec!['a', 'b'])));
    assert_eq!((engine.get("p.x"), engine.call("root", (9,))), (Ok(3), Ok(3.0)));
}

#[test]
fn errors_leave_the_engine_usable() {
    #[derive(Debug, Deserialize)]
    struct Nest(#[expect(dead_code)] Vec<Nest>);

    let mut options = options();
    options.memory_limit = Some(16 << 20);
    let mut engine = Engine::new(&options);
    engine.eval::<()>("fun at (v, i) { v[i]; } fun hoard { val all = []; for (;;) ins (all, [999 : 1]); }").unwrap();
    assert!(matches!(engine.eval::<()>("var ;"), Err(Error::Compile { .. })));
    assert_eq!(class_of(engine.call::<i64>("at", ([1], 5))), "indexvalue");
    assert_eq!(class_of(engine.call::<i64>("at", ())), "parnumber");
    assert_eq!(class_of(engine.call::<()>("hoard", ())), "enomem");
    assert_eq!(class_of(engine.eval::<()>("parallel.spawn (hoard).result ();")), "enomem");
    assert_eq!(class_of(engine.eval::<()>("fun deep (n) { 1 + deep (n); } deep (1);")), "enomem");
    assert_eq!(engine.eval::<()>("exit (3);"), Err(Error::Exit(3)));
    assert!(engine.eval::<()>("chdir (\"/\");").is_err());
    for misfit in
        [engine.call::<u8>("at", ([256], 0)).err(), engine.get::<u8>("none").err(), engine.set("a;b", 1).err()]
    {
        assert!(matches!(misfit, Some(Error::Conversion { .. })), "{misfit:?}");
    }
    assert!(matches!(engine.eval::<Nest>("val v = []; ins (v, v); v"), Err(Error::Conversion { .. })));
    // The arguments of many short calls are collected.
    let (at, text) = (engine.function("at").unwrap(), "x".repeat(10_000));
    (0..10_000).for_each(|_| assert_eq!(engine.call_function(&at, (&text, 1)), Ok('x')));
    (0..10_000).for_each(|_| engine.set("text", &text).unwrap());
}

#[test]
fn closures_are_called_and_may_fail() {
    let (mut engine, mut total) = (Engine::new(&options()), 0);
    let add = move |(n,): (i64,)| {
        total += n;
        if n < 0 { Err("negative") } else { Ok(total) }
    };
    engine.register("add", add).unwrap();
    engine.register("fall", |()| -> Result<(), String> { std::panic::resume_unwind(Box::new(7)) }).unwrap();
    assert_eq!(engine.eval("map (add, [1, 2, 3])"), Ok(vec![1, 3, 6]));
    assert_eq!(engine.eval("var why; try { add (-1); } catch (error) { why = e.msg; } why"), Ok("negative".to_owned()));
    assert_eq!(
        [class_of(engine.eval::<()>("add ();")), class_of(engine.eval::<()>("add ([1]);"))],
        ["parnumber", "partype"]
    );
    let panic = catch_unwind(AssertUnwindSafe(|| engine.eval::<()>("try (fall (), except);"))).unwrap_err();
    assert_eq!((panic.downcast_ref(), engine.call("add", (1,))), (Some(&7), Ok(6)));
}

#[test]
fn an_interrupt_ends_any_call() {
    let mut engine = Engine::new(&options());
    let ((started, starts), interrupter) = (mpsc::channel(), engine.interrupter());
    engine.register("started", move |()| started.send(())).unwrap();
    engine.interrupter().interrupt();
    let watchdog = thread::spawn(move || starts.iter().for_each(|()| interrupter.interrupt()));
    for endless in [
        "for (;;) try { for (;;); } catch (except) {}",
        "sys.sleep (1000);",
        "parallel.map (fun (x) { for (;;); }, [1, 2]);",
        "fiber f { for (;;); } f ();",
    ] {
        assert_eq!(engine.eval::<()>(&format!("started (); {endless}")), Err(Error::Interrupted));
        assert_eq!(engine.eval("6 * 7"), Ok(42));
    }
    drop(engine);
    watchdog.join().unwrap();
}

#[test]
fn engines_on_threads_keep_apart() {
    let run = |seed: i64| {
        let (output, errors) = (Capture::default(), Capture::default());
        let mut engine = Engine::with_output(&options(), output.clone(), errors.clone());
        let code =
            "fun draw (seed) { math.srand (seed); var sum = 0; for (var i = 0; i < 99999; i++) sum += math.rand ();
                      put (seed); parallel.spawn (fun { fput (stderr, seed); }).result (); sum; }";
        let sum: f64 = engine.eval::<()>(code).and_then(|()| engine.call("draw", (seed,))).unwrap();
        assert_eq!([output.take(), errors.take()], [seed.to_string(), seed.to_string()]);
        sum
    };
    let together =
        thread::scope(|scope| [1, 2, 3].map(|seed| scope.spawn(move || run(seed))).map(|it| it.join().unwrap()));
    assert_eq!(together, [1, 2, 3].map(run));
}
