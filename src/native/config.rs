//! What the environment and the command line say about compiling.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

const DEFAULT_CACHE_MEGABYTES: u64 = 128;

/// Whether each unit's C and shared object are kept, and where.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SaveTemps {
    #[default]
    No,
    /// In a new private temporary folder, named on standard error when the first unit is saved.
    NewFolder,
    In(PathBuf),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Config {
    /// The compiler's name or path, or a command such as `ccache gcc`. `None` means gcc, else clang.
    pub compiler: Option<OsString>,
    /// The folders in which a compiler is looked for, spelled like `PATH`.
    pub search_path: OsString,
    /// `None` turns the cache off.
    pub cache_dir: Option<PathBuf>,
    pub cache_bytes: u64,
    /// Overrides every unit's own timeout.
    pub timeout: Option<Duration>,
    pub save_temps: SaveTemps,
    /// Where temporary folders go: in the first of these that works.
    pub temp_dirs: Vec<PathBuf>,
    /// When false, private temporary files stand in for memfds, as they do on a system that has none.
    pub use_memfd: bool,
    /// Whether compiling may go on in a detached process once the program has ended.
    pub may_detach: bool,
}

impl Config {
    /// Reads the `DINO_*` variables of `docs/code-cache.md`, and their defaults. Touches no file.
    pub fn from_env() -> Config {
        let megabytes = number::<u64>("DINO_CACHE_MB").unwrap_or(DEFAULT_CACHE_MEGABYTES);
        let usual_temp_dirs = ["/tmp", "/var/tmp", "/dev/shm"].map(PathBuf::from);
        Config {
            compiler: variable("DINO_CC"),
            search_path: env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into()),
            cache_dir: cache_dir(),
            cache_bytes: megabytes.saturating_mul(1 << 20),
            timeout: number("DINO_CC_TIMEOUT").and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
            save_temps: SaveTemps::No,
            temp_dirs: absolute_path("TMPDIR").into_iter().chain(usual_temp_dirs).collect(),
            use_memfd: true,
            may_detach: variable("DINO_BACKGROUND").is_none_or(|value| value != "0"),
        }
    }

    pub fn with_save_temps(self, save_temps: SaveTemps) -> Config {
        // The program may change its working directory before anything is compiled.
        let save_temps = match save_temps {
            SaveTemps::In(folder) => SaveTemps::In(std::path::absolute(&folder).unwrap_or(folder)),
            other => other,
        };
        Config { save_temps, ..self }
    }
}

fn cache_dir() -> Option<PathBuf> {
    if let Some(chosen) = env::var_os("DINO_CACHE_DIR") {
        // An empty path has no absolute form, so it turns the cache off.
        return std::path::absolute(chosen).ok();
    }
    let base = absolute_path("XDG_CACHE_HOME").or_else(|| Some(absolute_path("HOME")?.join(".cache")))?;
    Some(base.join("dino"))
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn absolute_path(name: &str) -> Option<PathBuf> {
    variable(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

fn number<T: std::str::FromStr>(name: &str) -> Option<T> {
    variable(name)?.to_str()?.trim().parse().ok()
}
