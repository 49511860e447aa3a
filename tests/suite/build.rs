//! `--build`, and the executables that it writes.

use std::fs;
use std::process::Command;

use crate::externs::library;
use crate::support::{Folder, dino, run};

/// Runs an executable with nothing of its surroundings.
fn alone(folder: &Folder, name: &str) -> Command {
    let mut command = Command::new(folder.path().join(name));
    command.env_clear().current_dir(folder.path());
    command
}

#[test]
fn a_built_program_needs_nothing_beside_it() {
    let folder = Folder::new();
    library(&folder, "source/libtriple", "long triple(long n) { return 3 * n; }");
    folder.write(
        "source/work.d",
        "%{ long triple(long); %}\npub extern \"./libtriple.so\" triple (int): int;\npub fun at (v, i) {\n  v[i];\n}",
    );
    let main = "import work;\n%{ val_t one(int count, val_t *args) { return dino_int(1); } %}\nextern one ();\n\
                path.write (\"ran\", \"\");\nprintln (work.triple (14), one (), script.name, argv);\nwork.at ([], 0);";
    folder.write("source/tool.d", main);
    let built = run(folder.dino().args(["--build", "tool", "source/tool.d"]));
    assert!(built.status == Some(0) && built.stdout.contains("It holds ./libtriple.so"), "{built:?}");
    assert!(!folder.path().join("ran").exists());
    fs::remove_dir_all(folder.path().join("source")).unwrap();

    let output = run(alone(&folder, "tool").args(["--", "--help", "-c"]));
    assert_eq!((output.status, &*output.stdout), (Some(1), "421\"tool\"[\"--\", \"--help\", \"-c\"]\n"));
    assert!(output.stderr.starts_with("source/work.d:4:"), "{}", output.stderr);

    let whole = fs::read(folder.path().join("tool")).unwrap();
    assert!(
        Command::new("truncate")
            .args(["-s", &(whole.len() - 9).to_string(), "tool"])
            .current_dir(folder.path())
            .status()
            .unwrap()
            .success()
    );
    assert!(run(&mut alone(&folder, "tool")).stderr.contains("cut short"));
}

#[test]
fn a_build_that_fails_writes_nothing() {
    let folder = Folder::new();
    folder.write("good", "put (1);");
    folder.write("bad.d", "extern nowhere (): int;");
    folder.write("lost.d", "extern \"./libnone.so\" f ();");
    let mistakes = [
        (["out", "bad.d"], "has no prototype"),
        (["out", "lost.d"], "cannot read the library `./libnone.so`"),
        (["./good", "good"], "names a source"),
        (["none/out", "good"], "cannot write `none/out`"),
    ];
    for (arguments, complaint) in mistakes {
        let output = run(folder.dino().arg("--build").args(arguments));
        assert!(output.status == Some(1) && output.stderr.contains(complaint), "{output:?}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn the_licences_name_what_is_linked() {
    let listing = run(dino().arg("--licences")).stdout;
    for (name, licence) in [("rug ", "LGPL"), ("gmp-mpfr-sys ", "LGPL"), ("inferno ", "CDDL")] {
        assert!(listing.lines().any(|line| line.starts_with(name) && line.contains(licence)), "{name}");
    }
}

#[test]
fn native_code_goes_with_the_program_and_gives_way_to_other_input() {
    let folder = Folder::new();
    let program = "fun total (step) { var sum = 0; for (var i = 0; i < 30000000; i++) sum += step; sum; }\n\
                   fun unused (n: int): int { n + 1; }\n\
                   put (total (text.number (argv[0])), text.find (path.read (\"/proc/self/maps\"), \"bundled\") >= 0);";
    folder.write("p.d", program);
    let with_cache = || {
        let mut dino = folder.dino();
        dino.env("DINO_CACHE_DIR", folder.path().join("cache"));
        dino
    };
    let build = || run(with_cache().args(["--build", "p", "p.d"])).stdout;
    assert!(build().contains("Native code covers 1 of its 3 functions"));
    assert_eq!(run(with_cache().args(["p.d", "2"])).stdout, "600000000");
    assert!(!build().contains("covers 1 of"));
    assert_eq!(run(alone(&folder, "p").arg("2")).stdout, "600000001");
    assert_eq!(run(alone(&folder, "p").arg("0.5")).stdout, "150000001");
}
