//! What scripts do with terminals, signals, odd file names and large inputs.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::support::{Folder, root, run};
use crate::terminal::Terminal;

#[test]
fn ctrl_c_ends_a_loop_of_commands() {
    for options in ["tab []", "tab [\"timeout\" : 600]"] {
        let mut command = Folder::new().dino();
        let program = format!(
            r#"for (;;) process.run (["sh", "-c", "echo started; exec sleep 600"], merge ({options}, tab ["output" : stdout]));"#
        );
        command.current_dir(root()).args(["-c", &program]);
        let mut terminal = Terminal::start(command);
        terminal.expect("started");
        terminal.press("\x03");
        terminal.expect("interrupted");
        assert_ne!(terminal.exit_status(), Some(0));
    }
}

#[test]
fn progress_shows_only_on_a_terminal() {
    let (folder, program) =
        (Folder::new(), r#"val bar = script.progress (4, "copying"); for (val n of range (4)) bar.step ();"#);
    assert_eq!(run(folder.dino().args(["-c", program])).stderr, "");
    let mut command = folder.dino();
    command.args(["-c", program]);
    let mut terminal = Terminal::start(command);
    terminal.expect("copying [    ");
    terminal.expect("####] 100% 4/4");
    assert_eq!(terminal.exit_status(), Some(0));
}

#[test]
fn a_mistake_in_the_options_is_explained() {
    let mistakes = [
        (["--zome", "UTC"], "a similar argument exists: '--zone'", 2),
        (["-e", "many"], "'--errors-from' must be a whole number, not 'many'", 2),
        (["-z", "Paris"], "log_report: zones are named like", 1),
    ];
    for (arguments, complaint, status) in mistakes {
        let output = run(Folder::new().dino().current_dir(root()).arg("examples/log_report.d").args(arguments));
        assert!(output.stderr.contains(complaint), "{}", output.stderr);
        assert_eq!((output.status, &*output.stdout), (Some(status), ""));
    }
}

#[test]
fn the_local_zone_follows_tz() {
    let output = run(crate::support::dino().env("TZ", "Asia/Tokyo").args(["-c", "put (time.format (0));"]));
    assert_eq!(output.stdout, "1970-01-01T09:00:00+09:00");
}

#[test]
fn duplicates_are_found_whatever_their_names() {
    let folder = Folder::new();
    for (name, content) in
        [("in/-a $(b)", "same"), ("in/deep/line\nbreak", "same"), ("in/other", "size"), ("in/z", "z")]
    {
        folder.write(name, content);
    }
    std::fs::write(folder.path().join(OsStr::from_bytes(b"in/caf\xe9")), "same").unwrap();
    std::os::unix::fs::symlink("z", folder.path().join("in/link")).unwrap();
    let output = folder.dino().arg(root().join("examples/duplicates.d")).arg("in").output().unwrap();
    assert_eq!(output.stdout.escape_ascii().to_string(), r#"in/-a $(b)\nin/caf\xe9\n\"in/deep/line\\nbreak\"\n\n"#);
}

#[test]
fn rows_are_read_in_constant_memory() {
    let folder = Folder::new();
    folder.write("large.csv", "name,count\n".to_owned() + &"\"a\nb\",1\nc,2\n".repeat(1_000_000));
    let program = r#"var total = 0; for (val row of csv.records ("large.csv")) total += text.number (row["count"]); put (total);"#;
    let output = run(crate::limits::dino_within(&folder, 200).args(["--jit=off", "-c", program]));
    assert_eq!(output.stdout, "3000000", "{}", output.stderr);
}
