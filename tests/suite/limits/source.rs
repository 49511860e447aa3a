//! Programs of every shape, at and past the limits of source text, and as editors save them.

use crate::support::{self, Folder};

/// What comes first, what is repeated on either side of the core, the core, and what comes last. Each prints 1.
#[rustfmt::skip]
const NESTINGS: &[[&str; 5]] = &[
    ["putln (", "(", "1", ")", ");"],
    ["putln (#", "[", "1", "]", ");"],
    ["putln (#", "[1 : ", "1", "]", ");"],
    ["putln (#", "tab [0 : ", "1", "]", ");"],
    ["var x = 1; putln (", "- - ", "x", "", ");"],
    ["var x = 1; putln (", "new ", "x", "", ");"],
    ["var x = 1; putln (", "int (", "x", ")", ");"],
    ["var x = 0; putln (", "x ? 0 : ", "1", "", ");"],
    ["var x = 1; putln (", "x ? ", "1", " : 0", ");"],
    ["var x = 1; putln (", "x && (", "1", ")", ");"],
    ["var x = 1; putln (", "x * (", "1", ")", ");"],
    ["var v = [1, 1]; putln (", "v[", "1", "]", ");"],
    ["fun f (x) { x; } putln (", "f (", "1", ")", ");"],
    ["fun f (x) !inline { x; } putln (", "f (", "1", ")", ");"],
    ["putln (", "try (", "1", ")", ");"],
    ["putln (", "fun { ", "1", "; } ()", ");"],
    ["var x = 1; ", "fun f (y = fun { ", "x", "; }) {} 0", "; putln (1);"],
    ["", "{ var x = 1; ", "putln (x);", "}", ""],
    ["var x = 1; ", "{ var y = x; fun f { y; } ", "putln (x);", "}", ""],
    ["var x = 1; ", "if (x) ", "putln (1);", "", ""],
    ["var x = 0; ", "if (x) ; else ", "putln (1);", "", ""],
    ["", "for (var i = 0; i < 1; i++) ", "putln (1);", "", ""],
    ["", "for (var k in tab [1]) ", "putln (1);", "", ""],
    ["", "for ({ ", "putln (1);", " } 0; );", ""],
    ["", "try { ", "putln (1);", " } catch (except) {}", ""],
    ["", "try { throw except (); } catch (except) { ", "putln (1);", " }", ""],
    ["", "pmatch (1) { case x: ", "putln (x);", " }", ""],
    ["", "rmatch (\"a\") { case \"a\": ", "putln (1);", " }", ""],
    ["if (0) ", "wait (1) ", ";", "", "putln (1);"],
    ["var x = 1; ", "fun f { ", "putln (x);", " } f ();", ""],
    ["var x = 1; ", "class c { ", "putln (x);", " } c ();", ""],
    ["", "obj o { ", "putln (1);", " }", ""],
    ["pmatch (1) { case ", "[", "x", "]", ": ; case _: putln (1); }"],
    ["class c (x) {} pmatch (1) { case ", "c (", "x", ")", ": ; case _: putln (1); }"],
    ["pmatch (1) { case ", "tab [0 : ", "x", "]", ": ; case _: putln (1); }"],
];

/// The same for forms that only grow long. `N` stands for the number of the repetition, and `M` for the one before.
#[rustfmt::skip]
const CHAINS: &[[&str; 5]] = &[
    ["var x = 1; putln (x", " * x", "", "", ");"],
    ["var x = 0; putln (x", " || x", " || 1", "", ");"],
    ["var s = \"\"; putln (s", " @ s", " @ 1", "", ");"],
    ["var v = [1]; putln (.+(v[:]", " * v[:]", "", "", "));"],
    ["var v = [1, nil]; v[1] = v; putln (v", "[1]", "[0]", "", ");"],
    ["class c { var s = this, x = 1; } putln (c ()", ".s", ".x", "", ");"],
    ["fun f { f; } f", " ()", ";", "", "putln (1);"],
    ["var x = 1; putln ([x", ", N", "]", "", "[0]);"],
    ["var x = 1; putln ([x", ", [x, \"N\"]", "]", "", "[0]);"],
    ["putln (tab [0 : 1", ", N : 0", "]", "", "[0]);"],
    ["fun f (...) { 1; } putln (f (0", ", N", ")", "", ");"],
    ["fun f (x", ", pN = pM", "", "", ") { x; } putln (1);"],
    ["var v0 = 1; ", "var vN = vM; ", "putln (v0);", "", ""],
    ["fun f { var v0 = #argv + 1; ", "var vN = vM; if (vN > 1) vN++; ", "for (; v0 < 1;); v0; }", "", "putln (f ());"],
    ["fun f0 { 1; } ", "fun fN { fM (); } ", "putln (f0 ());", "", ""],
    ["fun f0 !inline { 1; } ", "fun fN !inline { fM () * fM (); } ", "putln (f0 ());", "", ""],
    ["class c0 {} ", "class cN { use cM; } ", "putln (isa (c1 (), c0));", "", ""],
    ["class c { var x = 1; ", "var vN = N; fun mN { vN; } ", "}", "", "putln (c ().x);"],
    ["var x = 0; ", "for (var i = 0; i < 2; i++) x ^= i; ", "putln (x < 2);", "", ""],
    ["var x = 0; ", "try { x += N; } catch (except) { x--; } ", "putln (x > 0);", "", ""],
    ["pmatch (#argv) { ", "case N: ; ", "case _: putln (1); }", "", ""],
    ["try { throw except (); } ", "catch (error) {} ", "catch (except) { putln (1); }", "", ""],
    ["putln (#\"", "\\n", "\"", "", " > 0);"],
    ["putln (1", "00", "l", "", " > 0);"],
    ["var x", "xx", " = 0;", "", "putln (1);"],
    ["", "/**/;", "", "", "putln (1);"],
];

fn program([first, before, core, after, last]: [&str; 5], count: usize) -> String {
    let numbered = |number: usize| before.replace('N', &number.to_string()).replace('M', &(number - 1).to_string());
    let first = if before.contains("pM") { first.to_owned() + ", p0 = 0" } else { first.to_owned() };
    [first, (1..=count).map(numbered).collect(), core.to_owned(), after.repeat(count), last.to_owned()].concat()
}

fn check(forms: &[[&str; 5]], count: usize, may_be_refused: bool) {
    let fault = |form: &[&str; 5]| {
        let folder = Folder::new();
        let output = support::run(folder.dino().arg(folder.write("large.d", program(*form, count))));
        let is_refusal = output.status == Some(1) && output.stderr.contains(": error: ") && output.stderr.len() < 9000;
        let is_right = output.status == Some(0) && output.stdout == "1\n" || may_be_refused && is_refusal;
        (!is_right).then(|| format!("{form:?}: {:?} {:.300}", output.status, output.stderr))
    };
    let faults: Vec<String> = forms.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn deep_nesting_works() {
    check(NESTINGS, 1000, false);
}

#[test]
fn deeper_nesting_is_refused() {
    check(NESTINGS, 200_000, true);
}

#[test]
fn long_chains_work() {
    check(CHAINS, 10_000, false);
}

#[test]
fn a_file_works_however_it_was_saved() {
    let clean = "#!/usr/bin/env dino\ninclude \"pièce jointe\"; // a comment\nfun f (x) !jit {\n  x @ \"a\\\nb\";\n}\n\
                 %{\n#define TWO \\\n  2\n%}\nputln (f (accent), #`é`);\n1 / 0; // the end\n";
    let variants = [
        clean.to_owned(),
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.replace("  ", "\t").replace(" (", "\t("),
        clean.trim_end().to_owned(),
    ];
    for text in variants {
        let folder = Folder::new();
        folder.write("Mes données/pièce jointe.d", "\u{feff}var accent = \"é\";\r\n// no final newline");
        let output = support::run(folder.dino().arg(folder.write("Mes données/l'été 2.d", &text)));
        assert_eq!(output.stdout, "éab1\n", "{text:?}: {output:?}");
        assert!(output.stderr.contains("l'été 2.d:12:3: run time error - sigfpe"), "{text:?}: {output:?}");
    }
}

#[test]
fn text_never_becomes_c() {
    let texts = [
        "*/ x /*",
        "??/",
        "*??/\n/",
        "\\",
        "*\\\n/",
        "\"); }",
        "\r#error",
        "%n $(touch x) `touch x`",
        "\u{202e}",
        "-o x",
    ];
    for text in texts {
        let folder = Folder::new();
        let (raw, comment) = (text.replace('`', "``").replace('\n', " "), text.replace(['\n', '\r'], " "));
        let program = format!(
            "fun vm (int64_t, __LINE__) !jit {{ // {comment}\n  int64_t + #`{raw}`; // {comment}\n}} // {comment}\n\
             %{{ int unused; %}}\nputln (vm (1, 0) - #`{raw}`);"
        );
        let name = format!("{text}.d");
        folder.write(&name, program);
        let output = support::run(folder.dino().env("DINO_STRICT_C", "1").args(["--jit=always", "--", &name]));
        assert_eq!((&*output.stdout, &*output.stderr), ("1\n", ""), "{text:?}");
        assert!(!folder.path().join("x").exists());
    }
}
