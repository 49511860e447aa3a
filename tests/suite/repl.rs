//! The interactive session, and what else differs at a terminal.

use crate::support::{Folder, Output, dino, run_with_input};
use crate::terminal::Terminal;

const PROMPT: &str = "dino> ";
const CTRL_A: &str = "\x01";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const UP: &str = "\x1b[A";
/// Ends the editing of a line.
const PASTE_MODE_OFF: &str = "\x1b[?2004l";

fn session(folder: &Folder) -> Terminal {
    let mut command = folder.dino();
    command.env_remove("DINO_HISTORY").env("XDG_STATE_HOME", folder.path()).env("NO_COLOR", "1");
    let mut terminal = Terminal::start(command);
    terminal.expect(PROMPT);
    terminal
}

/// Presses the keys and Enter, and gives what is printed before the next prompt.
fn enter(terminal: &mut Terminal, keys: &str) -> String {
    terminal.press(&format!("{keys}\r"));
    terminal.expect(PASTE_MODE_OFF);
    let shown = terminal.expect("\x1b[?2004h");
    terminal.expect(PROMPT);
    shown.trim().replace("\r\n", "\n")
}

fn piped(input: &str) -> Output {
    run_with_input(&mut dino(), input)
}

#[test]
fn values_are_printed_and_state_outlives_errors() {
    let folder = Folder::new();
    let terminal = &mut session(&folder);
    assert_eq!(enter(terminal, "var v = [1, \"two\"]"), "");
    assert_eq!(enter(terminal, "v"), "[1, \"two\"]");
    assert_eq!(enter(terminal, "putln (v[1]);"), "two");
    assert!(enter(terminal, "v[0] = 5; v[9]").contains("run time error - indexvalue"));
    assert!(enter(terminal, "var w = 1; w +* 2").contains("syntax error"));
    assert_eq!(enter(terminal, "v[0]"), "5");
    terminal.press(CTRL_D);
    assert_eq!(terminal.exit_status(), Some(0));
}

#[test]
fn an_unfinished_input_goes_on_or_is_dropped() {
    let folder = Folder::new();
    let terminal = &mut session(&folder);
    for line in ["fun twice (x) {\r", "x * 2;\r"] {
        terminal.press(line);
        terminal.expect(PASTE_MODE_OFF);
        terminal.expect("  ... ");
    }
    assert_eq!(enter(terminal, "}"), "");
    terminal.press("twice (\r");
    terminal.expect("  ... ");
    terminal.press(CTRL_C);
    terminal.expect(PROMPT);
    assert_eq!(enter(terminal, "twice (21)"), "42");
    terminal.press("exit (7)\r");
    assert_eq!(terminal.exit_status(), Some(7));
}

#[test]
fn ctrl_c_stops_a_loop_and_keeps_its_work() {
    let folder = Folder::new();
    let terminal = &mut session(&folder);
    enter(terminal, "var n = 0; fun spin !jit { n++; putln (\"round \", n > 0); for (;;) n++; }");
    for _ in 0..2 {
        terminal.press("spin ()\r");
        terminal.expect("round 1");
        terminal.press(CTRL_C);
        assert!(terminal.expect(PROMPT).contains("run time error - sigint"));
    }
    assert_eq!(enter(terminal, "n >= 2"), "1");
}

#[test]
fn lines_can_be_edited_and_recalled_in_a_later_session() {
    let folder = Folder::new();
    let terminal = &mut session(&folder);
    assert_eq!(enter(terminal, &format!("0 + 2{CTRL_A}4")), "42");
    terminal.press("exit\r");
    assert_eq!(terminal.exit_status(), Some(0));
    assert_eq!(enter(&mut session(&folder), &format!("{UP}{UP} + 1")), "43");
}

#[test]
fn tab_completes_names_and_members() {
    let folder = Folder::new();
    let terminal = &mut session(&folder);
    enter(terminal, "class point (abscissa) { priv var absent; } obj shape { val origin = point (3); }");
    assert_eq!(enter(terminal, "sha\t.or\t.abs\t"), "3");
    assert_eq!(enter(terminal, "math.sq\t (16)"), "4");
    assert_eq!(enter(terminal, "toupp\t (\"a\")"), "\"A\"");
}

#[test]
fn a_terminal_gets_colour_and_the_call_stack() {
    for no_color in ["", "1"] {
        let mut command = dino();
        command.env("NO_COLOR", no_color).args(["-c", "fun f { nil (); 1; } f ();"]);
        let shown = Terminal::start(command).expect(":1:24:calling f");
        assert_eq!(shown.contains('\x1b'), no_color.is_empty(), "{shown:?}");
    }
}

#[test]
fn piped_input_gives_only_the_results() {
    let input = "var a = 1\nfun f (x)\n{\n  x + a;\n}\nif (a) a = 2;\nelse a = 3;\nf (1)\n\
        try { nil (); }\ncatch (callop) { putln (e.msg != nil); }\n/* two\nlines */ nil\ngetln ()\ndata\n\"last\"";
    let stdout = "3\n1\nnil\n\"data\"\n\"last\"\n".to_owned();
    assert_eq!(piped(input), Output { status: Some(0), stdout, stderr: String::new() });

    let output = piped("missing\n1 + 1\n(1 +");
    assert_eq!(output.stdout, "2\n");
    assert!(output.stderr.contains("`missing` is not declared") && output.stderr.contains("syntax error"));
}

#[test]
fn a_redefinition_reaches_earlier_callers() {
    let input = "fun f (x) { x + 1; }\nfun g (x) { var s = 0; for (var i = 0; i < 300000; i++) s += f (x); s; }\n\
        g (1)\nfun f (x) { x * 10; }\ng (1)\nvar v = 1\nvar v = \"new\"\nv\n";
    for mode in ["--jit=off", "--jit=auto", "--jit=always"] {
        assert_eq!(run_with_input(dino().arg(mode), input).stdout, "600000\n3000000\n\"new\"\n", "{mode}");
    }
}

#[test]
fn inline_c_and_fibers_work_across_inputs() {
    let input = "%{\nval_t answer (int n, val_t *v) { val_t r; ER_SET_MODE ((ER_node_t) &r, ER_NM_int);\n\
        ER_set_i ((ER_node_t) &r, 42); return r; }\n%}\nextern answer ();\nanswer ()\n\
        var go = 0; fiber waiter { wait (go) putln (\"woke\"); }\nvar t = waiter ()\ngo = 1\n";
    assert_eq!(piped(input), Output { status: Some(0), stdout: "42\nwoke\n".into(), stderr: String::new() });
}

#[test]
fn c_code_builds_on_earlier_inputs_and_can_be_replaced() {
    let input = "%{\n#include <stdlib.h>\n%}\nextern labs (int): int\nlabs (-3)\n\
        %{ static int n; int next (void) { return ++n; } int count (void) { return abs (n); } %}\n\
        extern next (): int\nextern count (): int\n[next (), next (), count ()]\n\
        %{ val_t version (int n, val_t *v) { return dino_int (1); } %} extern version ()\nversion ()\n\
        %{ int broken = ; %}\n%{ val_t version (int n, val_t *v) { return dino_int (2); } %}\nversion ()\n";
    for mode in ["--jit=off", "--jit=always"] {
        let output = run_with_input(dino().arg(mode), input);
        assert_eq!(output.stdout, "3\n[1, 2, 2]\n1\n2\n", "{output:?}");
    }
}

#[test]
fn help_describes_every_name_of_the_library() {
    assert!(piped("help (math.sqrt)\n").stdout.starts_with("math.sqrt (x)\n  "));
    assert!(piped("help nonesuch\n").stdout.contains("no `nonesuch`"));
    assert_eq!(piped("var help = 3\nhelp\n").stdout, "3\n");
    let overview = piped("help\n").stdout;
    for space in overview.split_once("The spaces are ").unwrap().1.trim_end_matches(['.', '\n']).split(", ") {
        let list = piped(&format!("help {space}\n")).stdout;
        let questions: String = list.split_whitespace().skip(1).map(|name| format!("help {space}.{name}\n")).collect();
        let answers = piped(&questions).stdout;
        let lines: Vec<_> = answers.lines().collect();
        let undescribed: Vec<_> =
            lines.windows(2).filter(|pair| pair[1].trim().is_empty()).map(|pair| pair[0]).collect();
        assert!(undescribed.is_empty() && !answers.contains("The library has no"), "{space}: {undescribed:?}");
    }
}

#[test]
fn lines_typed_ahead_are_all_run() {
    let folder = Folder::new();
    let terminal = &mut session(&folder);
    terminal.press("1 * 1111\r2 * 1111\r3 * 1111\r");
    for result in ["2222", "3333"] {
        terminal.expect(result);
    }
    let mode = std::fs::metadata(folder.path().join("dino")).unwrap().permissions();
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&mode) & 0o077, 0, "the history is private");
}

#[test]
fn a_line_for_getln_is_not_run() {
    let input = "if (1) putln (\"got \", getln ());\nhello\ntry { putln (getln ()); } catch (eof) {}\nworld\nif (0) 1;\nelse putln (2);\n";
    assert_eq!(piped(input).stdout, "got hello\nworld\n2\n");
}

/// At these sizes, work that grew with its square would outlast the tests' patience.
#[test]
fn long_inputs_and_long_sessions_take_linear_time() {
    let lines = |line: &str| line.repeat(100_000);
    let inputs = [
        format!("var v = [\n{}\"]\"];\n#v - 1\n", lines("1, // ]\n")),
        format!("var n = 0;\n{{\n{}}}\nn\n", lines("n++;\n")),
        format!("/*\n{}*/ 100000\n", lines("a comment;\n")),
        format!(
            "{}v49999 + 50001\n",
            String::from_iter((0..50_000).map(|number| format!("var v{number} = {number};\n")))
        ),
    ];
    for input in inputs {
        assert_eq!(piped(&input).stdout, "100000\n", "{input:.40}");
    }
}
