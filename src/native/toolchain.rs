//! Chooses between the cache and the compiler, and keeps count.

use std::collections::HashMap;
use std::env;
use std::io::PipeReader;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::{Duration, Instant};

use super::cache::{Cache, Kind};
use super::compile::Request;
use super::compiler::Compiler;
use super::job::Compilation;
use super::key::{self, KeyBuilder};
use super::saved::{self, SavedFiles};
use super::{Config, Failure, Job, Key, Library, SaveTemps, Unit, headers};

const MAX_PROBLEMS: usize = 20;

/// What a toolchain has done so far, for `-s`.
#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub units_compiled: u64,
    pub cache_hits: u64,
    pub units_failed: u64,
    /// Wall-clock time of all compilations, most of it usually in the background.
    pub compiler_time: Duration,
    /// Each distinct reason, one line, why a unit failed or the cache was not used.
    pub problems: Vec<String>,
}

/// The compiler and the cache. Clones share everything. Nothing is looked up before it is first needed.
#[derive(Clone)]
pub struct Toolchain(Arc<Shared>);

struct Shared {
    config: Config,
    compiler: OnceLock<Result<Compiler, Failure>>,
    host: OnceLock<Option<Key>>,
    cache: OnceLock<Option<Cache>>,
    saved_folder: OnceLock<Result<Option<PathBuf>, Failure>>,
    stats: Mutex<Stats>,
    /// Those that some job still waits for.
    compiling: Mutex<HashMap<Key, Weak<Compilation>>>,
    /// The units that depend on no file, and that the cache has not taken or is not asked for.
    uncached: Mutex<HashMap<Key, Arc<[u8]>>>,
}

impl Toolchain {
    /// Does no I/O.
    pub fn new(config: Config) -> Toolchain {
        Toolchain(Arc::new(Shared {
            config,
            compiler: OnceLock::new(),
            host: OnceLock::new(),
            cache: OnceLock::new(),
            saved_folder: OnceLock::new(),
            stats: Mutex::default(),
            compiling: Mutex::default(),
            uncached: Mutex::default(),
        }))
    }

    pub(super) fn with_compiler(config: Config, compiler: Compiler) -> Toolchain {
        let toolchain = Toolchain::new(config);
        toolchain.0.compiler.get_or_init(|| Ok(compiler));
        toolchain
    }

    pub(super) fn config(&self) -> &Config {
        &self.0.config
    }

    /// Loads `unit`, compiling it unless it is cached.
    #[cfg(test)]
    pub fn build(&self, unit: Unit) -> Result<Library, Failure> {
        self.start(unit, || {}).finish()
    }

    /// Loads `unit` from the cache, or starts the compiler in the background, unless a clone has started it already.
    ///
    /// `wake` is called once, when the job is done: on another thread, or before this returns if the unit is cached
    /// or the compiler cannot be started.
    pub fn start(&self, unit: Unit, wake: impl FnOnce() + Send + 'static) -> Job {
        let wake = CallOnDrop(Some(wake));
        self.try_start(unit, move || drop(wake)).unwrap_or_else(|failure| Job::done(Err(self.failed(failure))))
    }

    fn try_start(&self, unit: Unit, wake: impl FnOnce() + Send + 'static) -> Result<Job, Failure> {
        let compiler = self.compiler()?;
        let key = self.unit_key(compiler, &unit);
        // It is held throughout, so that a unit which is no longer here has been stored.
        let mut compiling = locked(&self.0.compiling);
        compiling.retain(|_, compilation| compilation.strong_count() > 0);
        if let Some(compilation) = compiling.get(&key).and_then(Weak::upgrade) {
            return Ok(Job::awaiting(compilation, wake));
        }
        let uncached = locked(&self.0.uncached).get(&key).cloned();
        if let Some(object) = uncached {
            return Ok(Job::done(self.load_new(key, &unit.label(), &object)));
        }
        if let Some(library) = self.load_cached_as(key, &unit.label()) {
            return Ok(Job::done(Ok(library)));
        }
        let compilation = self.spawn(compiler, unit, key)?;
        compiling.insert(key, Arc::downgrade(&compilation));
        Ok(Job::awaiting(compilation, wake))
    }

    /// Like [`Toolchain::start`], for a caller who wants the shared object's bytes. It always runs the compiler.
    pub fn start_unloaded(&self, unit: Unit) -> Result<Job, Failure> {
        let compiler = self.compiler()?;
        let key = self.unit_key(compiler, &unit);
        Ok(Job::awaiting(self.spawn(compiler, unit, key)?, || {}))
    }

    /// Loads a shared object that [`Job::finish_unloaded`] gave, in this process or in another.
    pub fn load_object(&self, label: &str, object: &[u8]) -> Result<Library, Failure> {
        Library::load(&self.0.config, Key(0), label, object)
    }

    fn spawn(&self, compiler: &Compiler, unit: Unit, key: Key) -> Result<Arc<Compilation>, Failure> {
        let folder = self.0.saved_folder.get_or_init(|| saved::make_folder(&self.0.config)).clone()?;
        let saved = folder.map(|folder| SavedFiles::new(&folder, &unit.label(), key));
        let request = Request { unit, key, compiler: compiler.clone(), saved, environment: env::vars_os().collect() };
        Compilation::start(self, request).map_err(|error| Failure::system("start the compiler's thread", error))
    }

    /// Loads the unit whose [`Library::key`] was `key`, if it is still cached. Under `--save-temps` nothing is, so
    /// that every unit's text passes through here.
    pub fn load_cached(&self, key: Key) -> Option<Library> {
        self.load_cached_as(key, "cached")
    }

    fn load_cached_as(&self, key: Key, label: &str) -> Option<Library> {
        let cache = self.cache().filter(|_| !self.saves_temps())?;
        let entry = cache.read(Kind::Unit, key)?;
        let (manifest_length, rest) = entry.split_first_chunk()?;
        let (manifest, object) = rest.split_at_checked(usize::from_le_bytes(*manifest_length))?;
        if !headers::unchanged(manifest) {
            return None;
        }
        let library = Library::load(&self.0.config, key, label, object).ok()?;
        self.counters().cache_hits += 1;
        Some(library)
    }

    /// What [`Toolchain::store_blob`] last stored under `name` with this dino build, compiler and CPU, if it is intact.
    pub fn read_blob(&self, name: &str) -> Option<Vec<u8>> {
        self.cache()?.read(Kind::Blob, self.blob_key(name)?)
    }

    /// Keeps `contents` in the cache, if there is one, for as long as there is room. Any text will do as a name.
    /// Tells whether it was written.
    pub fn store_blob(&self, name: &str, contents: &[u8]) -> bool {
        let Some((cache, key)) = self.cache().zip(self.blob_key(name)) else { return false };
        let is_new = !cache.contains(Kind::Blob, key);
        let is_stored = self.store(Kind::Blob, key, contents);
        // Trimming reads the whole folder, and this is the program's thread.
        if is_new && key.0.is_multiple_of(16) {
            cache.trim();
        }
        is_stored
    }

    /// Whether there is a cache to use, so that a caller can skip preparing for one.
    pub fn has_cache(&self) -> bool {
        self.cache().is_some()
    }

    pub fn saves_temps(&self) -> bool {
        self.0.config.save_temps != SaveTemps::No
    }

    pub fn stats(&self) -> Stats {
        self.counters().clone()
    }

    /// The work of a job's thread.
    pub(super) fn compile_and_store(&self, request: &Request, cancel: &PipeReader) -> Result<Arc<[u8]>, Failure> {
        let started = Instant::now();
        let compiled = request.compile(&self.0.config, cancel);
        self.counters().compiler_time += started.elapsed();
        let compiled = compiled.map_err(|failure| self.failed(failure))?;
        self.counters().units_compiled += 1;
        let object = Arc::<[u8]>::from(compiled.object);
        if let Some(manifest) = &compiled.manifest {
            let entry = [&manifest.len().to_le_bytes()[..], manifest, &object].concat();
            let is_cached = self.store(Kind::Unit, request.key, &entry) && !self.saves_temps();
            if !is_cached && !request.unit.track_headers {
                locked(&self.0.uncached).insert(request.key, object.clone());
            }
        }
        Ok(object)
    }

    pub(super) fn trim_cache(&self) {
        if let Some(cache) = self.cache() {
            cache.trim();
        }
    }

    pub(super) fn load_new(&self, key: Key, label: &str, object: &[u8]) -> Result<Library, Failure> {
        // Profilers and debuggers find symbols and lines only in a file that is still there.
        let saved = self.0.saved_folder.get().cloned().and_then(Result::ok).flatten();
        let from_file = saved.and_then(|folder| Library::load_file(key, &SavedFiles::new(&folder, label, key).object));
        from_file.map_or_else(|| Library::load(&self.0.config, key, label, object), Ok).map_err(|failure| {
            if let Some(cache) = self.cache() {
                cache.remove(Kind::Unit, key);
            }
            self.failed(failure)
        })
    }

    fn store(&self, kind: Kind, key: Key, contents: &[u8]) -> bool {
        let complain = |error: std::io::Error| self.note(format!("the cache cannot be written: {}", error.kind()));
        self.cache().is_some_and(|cache| cache.write(kind, key, contents).map_err(complain).is_ok())
    }

    pub(super) fn compiler(&self) -> Result<&Compiler, Failure> {
        self.0.compiler.get_or_init(|| Compiler::find(&self.0.config)).as_ref().map_err(Failure::clone)
    }

    fn host(&self) -> Option<Key> {
        *self.0.host.get_or_init(key::host)
    }

    fn cache(&self) -> Option<&Cache> {
        let open = || {
            let folder = self.0.config.cache_dir.as_ref()?;
            let unusable = |reason: String| self.note(format!("the cache {} is not used: {reason}", folder.display()));
            if self.host().is_none() {
                unusable("dino cannot find its own executable".to_owned());
                return None;
            }
            Cache::open(folder.clone(), self.0.config.cache_bytes).map_err(|error| unusable(error.to_string())).ok()
        };
        self.0.cache.get_or_init(open).as_ref()
    }

    fn key_builder(&self, compiler: &Compiler) -> KeyBuilder {
        let mut key = KeyBuilder::default();
        key.key(self.host().unwrap_or(Key(0))).key(compiler.identity);
        key
    }

    fn blob_key(&self, name: &str) -> Option<Key> {
        Some(self.key_builder(self.compiler().ok()?).text(name).finish())
    }

    fn unit_key(&self, compiler: &Compiler, unit: &Unit) -> Key {
        let mut key = self.key_builder(compiler);
        key.text(&unit.source).text(unit.directory.clone().unwrap_or_default());
        for flags in [&unit.flags, &unit.gcc_flags, &unit.clang_flags] {
            key.bytes(&flags.len().to_le_bytes());
            for flag in flags {
                key.text(flag);
            }
        }
        if unit.track_headers {
            for name in headers::SEARCH_VARIABLES {
                key.text(env::var_os(name).unwrap_or_default());
            }
        }
        key.finish()
    }

    fn counters(&self) -> MutexGuard<'_, Stats> {
        locked(&self.0.stats)
    }

    fn failed(&self, failure: Failure) -> Failure {
        if failure != Failure::Cancelled {
            self.counters().units_failed += 1;
            self.note(failure.to_string());
        }
        failure
    }

    fn note(&self, problem: String) {
        let problems = &mut self.counters().problems;
        if problems.len() < MAX_PROBLEMS && !problems.contains(&problem) {
            problems.push(problem);
        }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes sure that a wake-up call happens on every path.
struct CallOnDrop<F: FnOnce()>(Option<F>);

impl<F: FnOnce()> Drop for CallOnDrop<F> {
    fn drop(&mut self) {
        if let Some(call) = self.0.take() {
            call();
        }
    }
}
