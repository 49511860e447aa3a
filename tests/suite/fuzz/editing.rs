//! Programs as they are in the middle of an edit, for the formatter and the language server.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{fuzz, mutate};
use crate::scripts::files_under;
use crate::support::{root, run, run_with_input};

const REQUESTS: [&str; 9] = [
    "completion",
    "hover",
    "signatureHelp",
    "definition",
    "references",
    "rename",
    "documentSymbol",
    "semanticTokens/full",
    "formatting",
];
const KEYSTROKES: [&str; 16] =
    ["", "", ".", "(", ")", "{", "}", "\"", "$\"{", ",", ";", "\n", "/*", "fun ", "\u{1f995}", "import other; other."];

/// Nothing here runs them, so any program will do.
fn samples() -> Vec<Vec<u8>> {
    let files = ["examples", "tests/scripts"].iter().flat_map(|folder| files_under(&root().join(folder), "d"));
    files.map(|file| std::fs::read(file).unwrap()).filter(|text| str::from_utf8(text).is_ok()).collect()
}

/// A sample with comments and line breaks in odd places, which may still be a program.
fn respaced(random: &mut Rng, sample: &[u8]) -> Vec<u8> {
    let gaps: [&[u8]; 6] = [b"\n", b"\n\n", b" /* c */ ", b" // c\n", b"\n// c\n", b"\n/* c\n */"];
    let lines = sample.split_inclusive(|&byte| byte == b'\n');
    let words = lines.flat_map(|line| {
        let is_plain = !line.iter().any(|byte| b"\"'`/%".contains(byte));
        line.split_inclusive(move |byte| is_plain && b" (),;{}[]".contains(byte)).map(move |word| (word, is_plain))
    });
    words
        .flat_map(|(word, is_plain)| {
            [word, gaps.get(random.usize(..60)).filter(|_| is_plain).unwrap_or(&&[][..])].concat()
        })
        .collect()
}

#[test]
fn the_formatter() {
    let samples = samples();
    fuzz("format", 4, |random, folder| {
        for index in 0..100 {
            let sample = &samples[random.usize(..samples.len())];
            folder.write(
                &format!("{index}.d"),
                if index % 2 == 0 { mutate::mutant(random, &samples) } else { respaced(random, sample) },
            );
        }
        let [first, second] =
            [&[][..], &["--check"]].map(|flags| run(folder.dino().args(["--format", "."]).args(flags)));
        let is_right = matches!(first.status, Some(0 | 1))
            && !first.stderr.contains("cannot be formatted")
            && second.stdout.is_empty();
        folder.write("input", [&*first.stderr, &second.stdout].concat());
        (!is_right).then(|| format!("{:?}: {:.2000}", first.status, second.stdout))
    });
}

#[test]
fn the_language_server() {
    let samples = samples();
    fuzz("lsp", 20, |random, folder| {
        let text = String::from_utf8_lossy(&samples[random.usize(..samples.len())]).into_owned();
        folder.write("other.d", mutate::mutant(random, &samples));
        let (lines, uri) = (text.lines().count() + 2, format!("file://{}/main.d", folder.path().display()));
        let mut messages = vec![
            json!({ "id": 0, "method": "initialize", "params": {} }),
            json!({ "method": "textDocument/didOpen", "params": { "textDocument": { "uri": uri, "version": 0, "text": text } } }),
        ];
        for version in 1..30 {
            let (line, column) = (random.usize(..lines), random.usize(..50));
            let [start, end] =
                [0, random.usize(..4)].map(|more| json!({ "line": line + more / 3, "character": column + more }));
            let change = json!({ "range": { "start": start, "end": end }, "text": KEYSTROKES[random.usize(..KEYSTROKES.len())] });
            let params = json!({
                "textDocument": { "uri": uri, "version": version }, "position": end, "newName": "renamed", "contentChanges": [change],
            });
            let requests = REQUESTS
                .map(|name| json!({ "id": version, "method": format!("textDocument/{name}"), "params": params }));
            messages
                .extend(requests.into_iter().chain([json!({ "method": "textDocument/didChange", "params": params })]));
        }
        messages.extend([json!({ "id": 0, "method": "shutdown" }), json!({ "method": "exit" })]);
        let input: String = messages
            .iter()
            .map(Value::to_string)
            .map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len()))
            .collect();
        folder.write("input", &input);
        let output = run_with_input(folder.dino().arg("--lsp"), &input);
        (output.status != Some(0) || !output.stderr.is_empty())
            .then(|| format!("{:?}: {}", output.status, output.stderr))
    });
}
