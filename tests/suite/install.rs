//! Each way to install gives a binary that needs nothing of the sources.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{Output, root, run};

const PROGRAM: &str = r#"
include "mpi";
%{
val_t seven (int count, val_t *arguments) {
  val_t result;
  ER_SET_MODE ((ER_node_t) &result, ER_NM_int);
  ER_set_i ((ER_node_t) &result, 7);
  return result;
}
%}
extern seven ();
putln (mpis.to_string (mpis.from_string (8, "" @ 6 * seven ())));
"#;

fn must(folder: &Path, program: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(program);
    command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("install"));
    let output = command.current_dir(folder).args(arguments).output().unwrap();
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "builds the package three times; .ci/run runs it"]
fn from_a_folder_a_repository_and_a_package() {
    let top = tempfile::tempdir().unwrap();
    let (sources, home) = (top.path().join("sources"), top.path().display());
    for file in must(root(), env!("CARGO"), &["package", "--list", "--allow-dirty"]).lines() {
        if root().join(file).is_file() {
            fs::create_dir_all(sources.join(file).parent().unwrap()).unwrap();
            fs::copy(root().join(file), sources.join(file)).unwrap();
        }
    }
    must(&sources, "git", &["init"]);
    must(&sources, "git", &["add", "."]);
    must(&sources, "git", &["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Test"]);
    must(&sources, env!("CARGO"), &["package", "--no-verify"]);
    let package = concat!(env!("CARGO_PKG_NAME"), "-", env!("CARGO_PKG_VERSION"));
    must(top.path(), "tar", &["xf", &format!("{}/install/package/{package}.crate", env!("CARGO_TARGET_TMPDIR"))]);

    let repository = format!("file://{home}/sources");
    let ways = [("folder", "--path", "sources"), ("git", "--git", &repository), ("package", "--path", package)];
    for (name, flag, place) in ways {
        must(top.path(), env!("CARGO"), &["install", "--locked", "--debug", flag, place, "--root", name]);
    }
    fs::remove_dir_all(sources).unwrap();
    fs::remove_dir_all(top.path().join(package)).unwrap();

    for (name, ..) in ways {
        let mut dino = Command::new(top.path().join(name).join("bin/dino"));
        let output = run(dino.current_dir(top.path()).env("DINO_CACHE_DIR", "").args(["--jit=always", "-c", PROGRAM]));
        assert_eq!(output, Output { status: Some(0), stdout: "42\n".into(), stderr: String::new() }, "{name}");
    }
}
