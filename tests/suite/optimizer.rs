//! Each pass of the bytecode optimizer shows in `-d`, and leaves the program's output as it was.

use crate::support::{self, Folder};

/// The instructions of the function `f`, without their positions, once `program` has printed `output`.
fn optimized(program: &str, output: &str) -> Vec<String> {
    let run = |flags: &[&str]| support::run(Folder::new().dino().args(flags).args(["-c", program])).stdout;
    assert_eq!(run(&[]), output);
    assert_eq!(run(&["--unoptimized"]), output);
    let listing = run(&["-d"]);
    let body =
        listing.lines().skip_while(|line| !line.starts_with("fun @f ")).skip(1).take_while(|line| !line.is_empty());
    let instructions = body.map(str::trim).filter(|line| !line.starts_with(['.', ';']) && !line.ends_with(':'));
    instructions.map(|line| line.split("  ").next().unwrap_or_default().to_owned()).collect()
}

fn has(code: &[String], name: &str) -> bool {
    code.iter().any(|instruction| instruction.split(' ').next() == Some(name))
}

#[test]
fn constants_are_folded_through_variables_and_top_level_values() {
    let code = optimized("val base = 6; fun f () { var a = base * 7; return a + 1; } putln (f ());", "43\n");
    assert_eq!(code, ["return 43"]);
}

#[test]
fn a_division_by_zero_is_left_to_throw() {
    let code = optimized("fun f () { return 1 / 0; } putln (try (f (), sys.sigfpe));", "0\n");
    assert!(has(&code, "div.int_int"), "{code:?}");
}

#[test]
fn dead_branches_and_stores_go() {
    let code =
        optimized("fun f (x) { var unused = x, debug = 0; if (debug) putln (1); return x; } putln (f (2));", "2\n");
    assert_eq!(code, ["return r2"]);
}

#[test]
fn a_jump_to_a_return_returns() {
    let code = optimized("fun f (x) { var y; if (x) y = 1; else y = 2; return y; } putln (f (0), f (1));", "21\n");
    assert!(!has(&code, "jump"), "{code:?}");
}

#[test]
fn checks_stay_only_where_a_variable_may_be_unassigned() {
    let sure = optimized("fun f (x) { var y; if (x) y = x; else y = 2; return [y]; } println (f (0));", "[2]\n");
    let unsure = optimized("fun f (x) { var y; if (x) y = x; return [y]; } putln (try (f (0)));", "0\n");
    assert!(!has(&sure, "check_assigned") && has(&unsure, "check_assigned"), "{sure:?} {unsure:?}");
}

#[test]
fn proven_types_give_typed_and_combined_instructions() {
    let program =
        "fun f () { var s = 1; for (var i = 0; i < 3; i++) s = (s * 31 + i) % 1000; return s; } putln (f ());";
    let code = optimized(program, "824\n");
    assert!(
        ["mul_add.int_int_int", "rem.int_int", "step_less.int_int"].iter().all(|name| has(&code, name)),
        "{code:?}"
    );
}

#[test]
fn a_variable_that_changes_type_stays_untyped() {
    let code = optimized(
        "fun f () { var s = 1; for (var i = 0; i < 2; i++) s = s / 2 + 0.5; return s; } putln (f ());",
        "0.75\n",
    );
    assert!(has(&code, "div"), "{code:?}");
}

#[test]
fn a_call_in_tail_position_replaces_the_frame() {
    let code = optimized("fun f (n) { n == 0 ? 7 : f (n - 1); } putln (f (5000000));", "7\n");
    assert!(has(&code, "tail_call"), "{code:?}");
}

#[test]
fn an_inline_function_is_copied_into_its_caller() {
    let code = optimized("fun twice (x) !inline { x + x; } fun f (x) { twice (x) + 1; } putln (f (4));", "9\n");
    assert!(!has(&code, "call"), "{code:?}");
}

#[test]
fn a_pure_function_remembers() {
    let code =
        optimized("fun f (n) !pure { n < 2 ? n : f (n - 1) + f (n - 2); } putln (f (80));", "23416728348467685\n");
    assert!(has(&code, "recall") && has(&code, "memorize"), "{code:?}");
}

#[test]
fn annotations_give_typed_instructions_and_no_needless_checks() {
    let program = "class point (x: float, y: float) {}
        fun norm (p: point, scale: float): float { scale * (p.x * p.x + p.y * p.y); }
        putln (norm (point (1, 2), 3));";
    let dump = crate::support::run(crate::support::dino().args(["-d", "-c", program])).stdout;
    let norm = dump.split("\n\n").find(|function| function.starts_with("fun @norm")).unwrap();
    assert!(norm.contains("add.float_float") && !norm.contains("check_"), "{norm}");
}
