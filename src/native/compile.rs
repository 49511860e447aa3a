//! One unit through the compiler: from text to the checked bytes of a shared object.

use std::ffi::OsString;
use std::fs;
use std::io::PipeReader;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::compiler::Compiler;
use super::process::Run;
use super::saved::{self, SavedFiles};
use super::scratch::{self, MemoryFile};
use super::{Config, Failure, Key, Unit, headers, library};

const MAX_OBJECT_BYTES: u64 = 256 << 20;
const BASE_TIMEOUT: Duration = Duration::from_secs(10);
/// Each this many bytes of source add a second to the timeout.
const SOURCE_BYTES_PER_SECOND: u64 = 4 << 10;

/// All that a compilation needs, gathered on the program's thread, which may later change its environment.
pub(super) struct Request {
    pub unit: Unit,
    pub key: Key,
    pub compiler: Compiler,
    pub saved: Option<SavedFiles>,
    pub environment: Vec<(OsString, OsString)>,
}

pub(super) struct Compiled {
    pub object: Vec<u8>,
    /// What must stay unchanged for the object to stay valid. `None` if that is unknown, and it may not be cached.
    pub manifest: Option<Vec<u8>>,
}

impl Request {
    pub fn compile(&self, config: &Config, cancel: &PipeReader) -> Result<Compiled, Failure> {
        let scratch = scratch::private_folder(config)?;
        let scratch = scratch.path();
        let mut text = library::stamp(self.key) + &self.unit.source;
        let source = match &self.saved {
            Some(files) => {
                let command = self.compiler.command(&self.unit, &files.source, &files.object);
                text.insert_str(0, &saved::command_comment(&command));
                files.source.clone()
            }
            None => scratch.join("unit.c"),
        };
        saved::write(&source, text.as_bytes())?;

        let attempt = |output: &Path| self.compile_to(config, cancel, scratch, &source, output);
        let compiled = match MemoryFile::new(config, "output") {
            Some(memory) => match attempt(&memory.path) {
                // Some linkers insist on making their output by renaming, and some sandboxes hide our `/proc`.
                Err(failure) if failure.compiler_output().contains(&*memory.path.to_string_lossy()) => {
                    attempt(&scratch.join("unit.so"))
                }
                result => result,
            },
            None => attempt(&scratch.join("unit.so")),
        }?;
        if let Some(files) = &self.saved {
            saved::write(&files.object, &compiled.object)?;
        }
        Ok(compiled)
    }

    fn compile_to(
        &self,
        config: &Config,
        cancel: &PipeReader,
        scratch: &Path,
        source: &Path,
        output: &Path,
    ) -> Result<Compiled, Failure> {
        let unit = &self.unit;
        let rule = scratch.join("unit.deps");
        let mut command = self.compiler.command(unit, source, output);
        if unit.track_headers {
            command.extend(headers::flags(&rule));
        }
        let directory = unit.directory.as_deref().filter(|directory| directory.is_dir()).unwrap_or(scratch);
        let by_size = BASE_TIMEOUT + Duration::from_secs(unit.source.len() as u64 / SOURCE_BYTES_PER_SECOND);
        let check_size = || match fs::metadata(output) {
            Ok(file) if file.len() > MAX_OBJECT_BYTES => Err(Failure::Garbage("is larger than 256 MB")),
            _ => Ok(()),
        };
        let started = SystemTime::now();
        let run = Run {
            command: &command,
            environment: &self.environment_with(scratch),
            directory,
            scratch,
            timeout: config.timeout.or(unit.timeout).unwrap_or(by_size),
            cancel,
            check: &check_size,
        };
        let outcome = run.finish()?;
        let rejected = |status| Failure::Rejected { status, output: outcome.messages.clone() };
        match outcome.status.map(|status| (status.signal(), status.code())) {
            Some((Some(signal), _)) => return Err(Failure::Killed { signal }),
            Some((_, Some(status))) if status != 0 => return Err(rejected(status)),
            _ => {}
        }
        check_size()?;
        let object = fs::read(output).unwrap_or_default();
        match library::check(&object, self.key) {
            Err(_) if outcome.status.is_none() => return Err(rejected(1)),
            result => result?,
        }
        let manifest = match outcome.status {
            None => None,
            Some(_) if unit.track_headers => self.manifest(&rule, source, directory, started),
            Some(_) => Some(Vec::new()),
        };
        Ok(Compiled { object, manifest })
    }

    fn manifest(&self, rule: &Path, source: &Path, directory: &Path, started: SystemTime) -> Option<Vec<u8>> {
        let prerequisites = headers::prerequisites(&fs::read(rule).ok()?);
        // If the flags name another C file, the rule is that file's and says nothing of ours.
        let (_, included) = prerequisites.split_first().filter(|(first, _)| *first == source)?;
        let linked = self.unit.flags.iter().map(|flag| directory.join(flag)).filter(|path| path.is_file());
        headers::manifest(included.iter().map(|header| directory.join(header)).chain(linked), started)
    }

    /// The compiler's own temporary files go to `scratch`, so they are removed however it ends.
    fn environment_with(&self, scratch: &Path) -> Vec<OsString> {
        let inherited = self.environment.iter().filter(|(name, _)| name != "TMPDIR" && name != "PWD");
        let entries = inherited.map(|(name, value)| (name.as_os_str(), value.as_os_str()));
        let entries = entries.chain([("TMPDIR".as_ref(), scratch.as_os_str())]);
        entries.map(|(name, value)| [name, value].join("=".as_ref())).collect()
    }
}
