use crate::differential::program;
use crate::support::{Folder, Output, run, run_with_input};
use crate::terminal::Terminal;

const SHAPES: &str = "priv val unit = 10;
pub class box (side) {
  priv var asked = 0;
  fun area () {
    asked++;
    side * side * unit;
  }
}
";

const MAIN: &str = r#"import shapes;
fun total (boxes) {
  var sum = 0;
  for (val box of boxes) {
    val area = box.area ();
    sum += area;
  }
  return sum;
}
val boxes = [shapes.box (1), shapes.box (2)];
putln (total (boxes));
putln ("end");
"#;

fn debug(program: &str, commands: &str) -> Output {
    let folder = Folder::new();
    folder.write("shapes.d", SHAPES);
    folder.write("main.d", program);
    run_with_input(folder.dino().args(["--debug", "main.d"]), &commands.replace("; ", "\n"))
}

/// What it says after the stop at the start, without the lines of source.
fn replies(program: &str, commands: &str) -> Vec<String> {
    let output = debug(program, commands);
    output
        .stdout
        .lines()
        .skip(1)
        .filter(|line| !line.contains('\t'))
        .chain(output.stderr.lines())
        .map(str::to_owned)
        .collect()
}

fn lines_passed(commands: &str) -> String {
    let output = debug(MAIN, commands).stdout;
    output.lines().filter_map(|line| Some(line.split_once('\t')?.0)).collect::<Vec<_>>().join(" ")
}

#[test]
fn it_starts_stopped_and_ends_with_its_commands() {
    let stdout = "Stopped at the start, in <top level> at main.d:1\n1\tputln (1);\n".to_owned();
    assert_eq!(debug("putln (1);", ""), Output { status: Some(0), stdout, stderr: String::new() });
    assert_eq!(debug("exit (3);", "c").status, Some(3));
}

#[test]
fn stepping() {
    assert_eq!(lines_passed("n; n; n; n"), "1 10 11 12");
    assert_eq!(lines_passed("b total; c; n; n; n; n; n; n; n; n; n"), "1 3 4 5 6 4 5 6 4 8 12");
    assert_eq!(lines_passed("b 5; c; s; s; s; delete; finish; s"), "1 5 5 6 6 11 12");
    assert_eq!(lines_passed("b shapes.d:6; c; up; d 1; n; next 3"), "1 6 5 6 6");
}

#[test]
fn frames_and_values() {
    let wanted = [
        "Breakpoint 1 at shapes.d:5",
        "Breakpoint 1, shapes.box.area () at shapes.d:5",
        "20",
        "#0  shapes.box.area () at shapes.d:5",
        "#1  total (boxes = [box (side = 1), box (side = 2)]) at main.d:5",
        "#2  <top level> at main.d:11",
        "#1  total (boxes = [box (side = 1), box (side = 2)]) at main.d:5",
        "boxes = [box (side = 1), box (side = 2)]",
        "sum = 10",
        "box = box (side = 2)",
        "[1, 0]",
        "\"90 4\"",
    ];
    let commands = "break box.area if side == 2; c; p side * unit; bt; up; locals; p map (fun (b) { b.asked;}, boxes); \
                    p $\"{total ([shapes.box (3)])} {math.sqrt (16)}\"";
    assert_eq!(replies(MAIN, commands), wanted);
}

#[test]
fn mistakes_leave_the_session_whole() {
    let commands =
        "b 99; b nothing; b other.d:1; b 6 if nothing; up; down; finish; p 1 +; p [][1]; p boxes; jump; d 7; c";
    let replies = replies(MAIN, commands);
    assert_eq!(replies[..3], ["50", "end", "The program has exited with status 0."]);
    assert_eq!(replies.iter().filter(|line| line.starts_with("error: ")).count(), 12, "{replies:#?}");
}

#[test]
fn values_are_right_in_a_hot_loop() {
    let program = "fun run (n) !jit {\n var sum = 0;\n for (var i = 0; i < n; i++) sum += i;\n sum; }\nrun (100000);";
    assert_eq!(replies(program, "b 3 if i == 90000; c; locals")[2..], ["n = 100000", "sum = 4049955000", "i = 90000"]);
}

#[test]
fn an_uncaught_exception_shows_its_frames() {
    let program = "fun inner (v) {\n val at = 5;\n v[at]; }\nfun outer (n) {\n try { inner ([n]); } finally { sort ([2, 1], fun (a, b) { a; }); } }\n\
                   try (inner ([]));\nouter (7);";
    let wanted = [
        "Stopped at an uncaught `indexvalue` in inner (v = [7]) at main.d:3",
        "#0  inner (v = [7]) at main.d:3",
        "#1  outer (n = 7) at main.d:5",
        "#2  <top level> at main.d:7",
        "12",
        "The program has exited with status 1.",
    ];
    assert_eq!(replies(program, "c; bt; p v[0] + at; c")[..6], wanted);
}

#[test]
fn fibers() {
    let program = "var go = 0;\nfiber worker (id) {\n wait (go);\n putln (id); }\nworker (1); worker (2);\nsys.sleep (0);\nworker (3);\ngo = 1;";
    let wanted = [
        "* 0  <top level> at main.d:8",
        "  1  worker (id = 1) at main.d:3",
        "  2  worker (id = 2) at main.d:3",
        "  3  not yet started",
        "#0  worker (id = 2) at main.d:3",
        "2",
    ];
    assert_eq!(replies(program, "b 8; c; fibers; fiber 2; p id")[2..], wanted);
}

#[test]
fn deep_tail_calls_still_take_no_stack() {
    let program = "fun down (n) { if (n > 0) return down (n - 1);\n putln (n); }\ndown (50000);";
    assert_eq!(replies(program, "b 2; c; bt 0")[2], "... and 10001 more");
}

#[test]
fn generated_programs_do_the_same() {
    let folder = Folder::new();
    folder.write("counter.d", include_str!("../differential/counter.d"));
    folder.write("generated.d", program::batch(0..20));
    let plain = run(folder.dino().args(["--jit=off", "generated.d"])).stdout;
    let debugged = run_with_input(folder.dino().args(["--debug", "generated.d"]), "continue\n").stdout;
    assert!(debugged.contains(&plain), "{debugged}");
}

#[test]
fn control_c_stops_the_program_at_a_terminal() {
    let folder = Folder::new();
    let mut command = folder.dino();
    command.arg("--debug").arg(folder.write("spin.d", "var n = 40;\nputln (n + 1);\nfor (;;);"));
    let mut terminal = Terminal::start(command);
    for (keys, wanted) in
        [("", "(dino) "), ("continue\r", "41"), ("\x03", "Interrupted in"), ("", "(dino) "), ("p n + 2\r", "42")]
    {
        terminal.press(keys);
        terminal.expect(wanted);
    }
    terminal.expect("(dino) ");
    terminal.press("quit\r");
    assert_eq!(terminal.exit_status(), Some(0));
}
