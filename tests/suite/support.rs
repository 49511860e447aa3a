//! Running the real `dino` binary.

use std::fs;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

/// Only a hang takes this long.
pub const PATIENCE: Duration = Duration::from_secs(300);

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The binary, or `DINO_BINARY`, with a cache under `target/` and none of the user's settings but `DINO_CC`.
pub fn dino() -> Command {
    // A shell starts a background job with Ctrl-C ignored, and the binary would inherit that.
    // SAFETY: the tests have no handler of their own.
    unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
    let mut command = Command::new(std::env::var_os("DINO_BINARY").unwrap_or(env!("CARGO_BIN_EXE_dino").into()));
    command.env("DINO_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    // A test that wants the detached process asks for it, and waits for its end.
    command.env("DINO_BACKGROUND", "0");
    for name in ["DINO_PATH", "DINO_HOME", "DINO_ENCODING", "DINO_EXTERN_LIBS", "NO_COLOR"] {
        command.env_remove(name);
    }
    command
}

#[derive(Debug, PartialEq)]
pub struct Output {
    /// `None` if it was killed, by a signal or for taking too long.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Output {
    run_with_input(command, "")
}

pub fn run_with_input(command: &mut Command, input: &str) -> Output {
    run_within(command, input, PATIENCE)
}

pub fn run_within(command: &mut Command, input: &str, patience: Duration) -> Output {
    let [mut stdin, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile().unwrap());
    stdin.write_all(input.as_bytes()).unwrap();
    stdin.rewind().unwrap();
    let share = |file: &fs::File| Stdio::from(file.try_clone().unwrap());
    let mut child = command.stdin(stdin).stdout(share(&stdout)).stderr(share(&stderr)).spawn().unwrap();
    let status = child.wait_timeout(patience).unwrap().unwrap_or_else(|| {
        child.kill().unwrap();
        child.wait().unwrap()
    });
    let [stdout, stderr] = [stdout, stderr].map(|mut file| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
        String::from_utf8_lossy(&bytes).into_owned()
    });
    Output { status: status.code(), stdout, stderr }
}

/// A temporary folder to put programs in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// The binary, running in this folder.
    pub fn dino(&self) -> Command {
        let mut command = dino();
        command.current_dir(self.path());
        command
    }
}
