use super::ast::{Expr, ExprKind, StmtKind};
use super::*;

/// The rendered errors of a text, and whether it is merely incomplete.
fn check(text: &str, interactive: bool) -> (String, bool) {
    let workspace = Workspace::new(Options { interactive, modules: vec![("bad", "var ;")], ..Options::default() });
    let parsed = workspace.parse(workspace.load_text("t.d", text).unwrap(), &mut Included::default());
    let errors = parsed.problems.into_iter().map(|problem| workspace.sources.diagnostic(problem).render(false));
    (errors.collect(), parsed.incomplete)
}

fn shape(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Binary(op, [left, right]) => format!("({} {op:?} {})", shape(left), shape(right)),
        ExprKind::Conditional([a, b, c]) => format!("({} ? {} : {})", shape(a), shape(b), shape(c)),
        ExprKind::Unary(op, inner) => format!("{op:?} {}", shape(inner)),
        ExprKind::Int(value) => value.to_string(),
        other => format!("{other:?}"),
    }
}

fn parse_expression(text: &str) -> String {
    let workspace = Workspace::new(Options { interactive: true, ..Options::default() });
    let parsed = workspace.parse(workspace.load_text("t.d", text).unwrap(), &mut Included::default());
    let StmtKind::Expr(expr) = parsed.statements[0].kind else { panic!("{parsed:?}") };
    shape(expr)
}

#[test]
fn operators_bind_as_in_c() {
    assert_eq!(parse_expression("1 - 2 - -3 * 4 @ 5"), "(((1 Subtract 2) Subtract (Minus 3 Multiply 4)) Concat 5)");
    assert_eq!(parse_expression("1 ? 2 : 3 ? 4 : 5 in 6 | 7"), "(1 ? 2 : (3 ? 4 : (5 In (6 BitOr 7))))");
}

#[test]
fn literals_have_their_values() {
    assert_eq!(parse_expression("0x1_f + 010"), "(31 Add 8)");
    assert_eq!(parse_expression("1_0.5e1"), "Float(105.0)");
    assert_eq!(parse_expression(r#""\101\x42\u0416\n\q""#), "String([65, 66, 1046, 10, 113])");
    assert_eq!(parse_expression(r"`\``a`"), "String([92, 96, 97])");
}

#[test]
fn each_broken_statement_is_reported_with_its_line() {
    let expected = "\
t.d:1:10: error: syntax error: expected `,` or `)`, found `;`
    1 |     f (1, 2 ; g ();
      |             ^
t.d:2:5: error: syntax error: expected a name, found the keyword `type`
    2 | var type = 1;
      |     ^
";
    assert_eq!(check("\tf (1, 2 ; g ();\r\nvar type = 1;", false).0, expected);
}

#[test]
fn an_error_in_an_included_file_shows_the_include() {
    let (errors, _) = check("include \"bad\";", false);
    assert!(errors.starts_with("<bad>:1:5: error:") && errors.contains(" t.d:1:9: note: included from"), "{errors}");
}

#[test]
fn unfinished_input_is_told_from_wrong_input() {
    for text in ["fun f (x)", "if (1) {", "x = [1,", "/* more", "%{ int x;", "1 +"] {
        assert!(check(text, true).1, "{text}");
    }
    for text in ["1 + 2", "x = )", "\"open", "{ 1 2;"] {
        assert!(!check(text, true).1, "{text}");
    }
}

#[test]
fn files_are_decoded_by_their_coding_line() {
    let workspace = Workspace::default();
    let file = workspace.load_bytes("t.d", b"// -*- coding: KOI8-R -*-\n\xe2".to_vec()).unwrap();
    assert_eq!(file.line(2), Some("Б"));
    let error = workspace.load_bytes("t.d", b"\n\nab\xe2".to_vec()).unwrap_err();
    assert!(error.to_string().starts_with("t.d:3:3: error: the file is not valid UTF-8"), "{error}");
}
