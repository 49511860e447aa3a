//! A program that stays loaded, for a Rust host to call.

mod capture;
mod from_dino;
mod host;
mod to_dino;

use std::io::Write;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};

pub use capture::Capture;
pub use host::{Arguments, Parameters};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Error, Options, Purpose, Session, Source, compiler, on_large_stack};
use crate::lower::Compiler;
use crate::runtime::alarm::{Alarm, Order};
use crate::runtime::{Finish, Kept, Mutator, Settings, Sink, Value};
use crate::stdlib;
use crate::syntax::Diagnostics;
use crate::system::stack::LargeStack;

/// Loads Dino code and calls it, any number of times. What the code declares stays until the engine is dropped.
///
/// ```
/// # fn main() -> Result<(), dino::Error> {
/// let mut engine = dino::Engine::new(&dino::Options::default());
/// engine.register("half", |(x,): (f64,)| Ok::<_, String>(x / 2.0))?;
/// engine.eval::<()>("fun mean (a, b) { half (a + b); }")?;
/// assert_eq!(engine.call::<f64>("mean", (1, 2))?, 1.5);
/// # Ok(()) }
/// ```
///
/// An engine runs on the thread that made it, and engines are independent of each other. None installs a signal
/// handler or changes the working folder, and `exit` ends only the call. The code is not sandboxed: it can use files,
/// commands and C.
pub struct Engine {
    compiler: Compiler,
    session: Session,
    stack: LargeStack,
    interrupter: Interrupter,
}

/// A function, class or fiber of one [`Engine`], which is quicker to call than a name. It lives as long as that.
#[derive(Clone)]
pub struct Function {
    kept: Kept,
    engine: Arc<AtomicBool>,
}

/// Stops what an [`Engine`] is running, from any thread.
#[derive(Clone)]
pub struct Interrupter {
    alarm: Arc<Alarm>,
    is_wanted: Arc<AtomicBool>,
}

impl Interrupter {
    /// Makes the call in progress, if there is one, end with [`Error::Interrupted`]. Dino code cannot catch that.
    pub fn interrupt(&self) {
        self.is_wanted.store(true, SeqCst);
        self.alarm.order(Order::Exit(INTERRUPTED));
    }
}

const INTERRUPTED: i32 = i32::MIN;

impl Engine {
    /// An engine that writes to the process's standard output and error.
    pub fn new(options: &Options) -> Self {
        Self::with_settings(options, Settings::default())
    }

    /// An engine whose `stdout` and `stderr` are these, such as a [`Capture`]. Commands and C code do not write there.
    pub fn with_output(
        options: &Options,
        output: impl Write + Send + 'static,
        errors: impl Write + Send + 'static,
    ) -> Self {
        let (output, errors) = (Sink(Arc::new(Mutex::new(output))), Sink(Arc::new(Mutex::new(errors))));
        Self::with_settings(options, Settings { output: Some(output), errors: Some(errors), ..Settings::default() })
    }

    fn with_settings(options: &Options, settings: Settings) -> Self {
        let mut session =
            Session::with_settings(options, Settings { interactive: true, shares_process: true, ..settings });
        host::install(&mut session.vm);
        let interrupter = Interrupter { alarm: session.vm.alarm().clone(), is_wanted: Arc::default() };
        let (compiler, stack) = (compiler(options, Purpose::Repl), LargeStack::new());
        session.vm.set_stack_floor(stack.floor());
        let mut engine = Self { compiler, session, stack, interrupter };
        engine.eval::<()>("").expect("an empty program runs");
        engine
    }

    /// Compiles and runs more code, and gives the value of its last statement if that is an expression. Ask for `()`
    /// to ignore it. Code with a compile error declares nothing. A bytecode file is refused.
    pub fn load<R: DeserializeOwned>(&mut self, source: &Source) -> Result<R, Error> {
        self.forget_interrupt();
        let refused = |errors: Diagnostics| Error::Compile { report: errors.to_string() };
        on_large_stack(|| {
            let program = self.session.vm.program_mut();
            match source {
                Source::File(path) => self.compiler.compile_file(path, program),
                Source::Text(text) => self.compiler.compile_bytes("", text.clone(), program),
                Source::Bytecode(_) => {
                    return Err(Error::Compile { report: "error: an engine loads source, not bytecode".into() });
                }
            }
            .map_err(refused)?;
            self.compiler.take_warnings();
            self.session.load_input().map_err(|error| refused(error.into()))
        })?;
        let mut finish = Finish::Returned;
        self.stack.run(&mut || finish = self.session.vm.run());
        self.conclude(finish)
    }

    /// [`Self::load`] for a text.
    pub fn eval<R: DeserializeOwned>(&mut self, code: &str) -> Result<R, Error> {
        self.load(&Source::text(code))
    }

    /// The value of a top-level name, or of a member such as `config.size`.
    pub fn get<R: DeserializeOwned>(&mut self, name: &str) -> Result<R, Error> {
        self.session.vm.enter(|vm| find(vm, name).and_then(|value| from_dino::convert(vm, value)))
    }

    /// Assigns a top-level variable, and declares it if it is new.
    pub fn set(&mut self, name: &str, value: impl Serialize) -> Result<(), Error> {
        if !self.compiler.top_level_names().iter().any(|known| known == name) {
            self.eval::<()>(&format!("var {};", identifier(name)?))?;
        }
        // The values that were set before must have a chance to be collected.
        self.stack.run(&mut || self.session.vm.pass_safepoint());
        self.session.vm.enter(|vm| {
            let value = to_dino::convert(vm, &value)?;
            vm.set_top_level(name, value).map_err(|_| thrown(vm))
        })
    }

    /// Looks a function up once, for [`Self::call_function`]. `name` is as for [`Self::get`].
    pub fn function(&mut self, name: &str) -> Result<Function, Error> {
        let kept = self.session.vm.enter(|vm| match find(vm, name)? {
            value if value.as_closure().is_some() => Ok(vm.keep(value)),
            _ => Err(Error::Conversion { message: format!("`{name}` is not a function") }),
        })?;
        Ok(Function { kept, engine: self.interrupter.is_wanted.clone() })
    }

    /// Calls the function `name` with a tuple of arguments. It returns when no fiber can go on.
    pub fn call<R: DeserializeOwned>(&mut self, name: &str, arguments: impl Arguments) -> Result<R, Error> {
        self.call_value(|vm| find(vm, name), arguments)
    }

    /// Like [`Self::call`].
    ///
    /// # Panics
    /// If `function` belongs to another engine.
    #[inline]
    pub fn call_function<R: DeserializeOwned>(
        &mut self,
        function: &Function,
        arguments: impl Arguments,
    ) -> Result<R, Error> {
        assert!(Arc::ptr_eq(&function.engine, &self.interrupter.is_wanted), "the function belongs to another engine");
        self.call_value(|vm| Ok(vm.kept(function.kept)), arguments)
    }

    /// Declares a Dino function that runs `function` on a tuple of its arguments. An `Err` is thrown as an `error`,
    /// and arguments that do not fit as `parnumber` or `partype`. Workers cannot call it.
    pub fn register<P: Parameters, R: Serialize, E: std::fmt::Display>(
        &mut self,
        name: &str,
        function: impl FnMut(P) -> Result<R, E> + 'static,
    ) -> Result<(), Error> {
        self.eval::<()>(&format!("extern {} ();", identifier(name)?))?;
        host::add(&mut self.session.vm, name, function);
        Ok(())
    }

    /// For another thread to stop this engine's calls with.
    pub fn interrupter(&self) -> Interrupter {
        self.interrupter.clone()
    }

    #[inline]
    fn forget_interrupt(&mut self) {
        if self.session.vm.alarm().has_order() {
            self.session.vm.alarm().take_order();
        }
    }

    #[inline]
    fn call_value<R: DeserializeOwned>(
        &mut self,
        callee: impl for<'gc> Fn(&mut Mutator<'gc>) -> Result<Value<'gc>, Error>,
        arguments: impl Arguments,
    ) -> Result<R, Error> {
        self.forget_interrupt();
        let mut mishap = None;
        self.stack.run(&mut || {
            let finish = self.session.vm.run_call(|vm, values| {
                let callee = callee(vm)?;
                arguments.add_to(host::List { vm, values }).map(|()| callee)
            });
            if !matches!(finish, Ok(Finish::Returned)) {
                mishap = Some(finish);
            }
        });
        match mishap {
            None => self.conclude(Finish::Returned),
            Some(finish) => self.conclude(finish?),
        }
    }

    #[inline(always)]
    fn conclude<R: DeserializeOwned>(&mut self, finish: Finish) -> Result<R, Error> {
        let result = match finish {
            Finish::Returned => self.session.vm.with_result(from_dino::convert),
            finish => Err(self.error_of(finish)),
        };
        if self.session.vm.enter(stdlib::has_files) {
            self.session.vm.enter(stdlib::pass_on_output);
            self.session.vm.enter(stdlib::flush_all);
        }
        result
    }

    #[cold]
    fn error_of(&mut self, finish: Finish) -> Error {
        let vm = &mut self.session.vm;
        if matches!(finish, Finish::Exited(..)) {
            vm.enter(stdlib::cancel_workers);
            vm.end_other_fibers();
        }
        host::resume_panic(vm);
        match finish {
            Finish::Exited(INTERRUPTED, _) if self.interrupter.is_wanted.load(SeqCst) => Error::Interrupted,
            finish => Error::of(&vm.image().program, finish),
        }
    }
}

impl Drop for Engine {
    /// Stops the workers, runs the `destroy` functions that are left, and writes out the files.
    fn drop(&mut self) {
        self.forget_interrupt();
        let _ = self.session.vm.enter(|vm| stdlib::end_workers(vm, false));
        self.stack.run(&mut || _ = self.session.shut_down());
    }
}

fn find<'gc>(vm: &mut Mutator<'gc>, name: &str) -> Result<Value<'gc>, Error> {
    let mut names = name.split('.');
    let first = vm.top_level(names.next().unwrap_or_default());
    let found = first.and_then(|first| names.try_fold(first, |object, name| vm.member(object, name)));
    found.map_err(|_| Error::Conversion { message: vm.failure().message })
}

fn identifier(name: &str) -> Result<&str, Error> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_plain { Ok(name) } else { Err(Error::Conversion { message: format!("`{name}` is not a Dino name") }) }
}

/// The exception that was just thrown outside any run, and so has no place.
#[cold]
fn thrown(vm: &mut Mutator) -> Error {
    let failure = crate::runtime::Failure { position: None, ..vm.failure() };
    Error::of(&vm.image.program, Finish::Failed(failure))
}

/// Why a value could not be converted.
#[derive(Debug)]
enum Misfit {
    Thrown,
    Message(Box<str>),
}

impl Misfit {
    #[cold]
    fn into_error(self, vm: &mut Mutator) -> Error {
        match self {
            Self::Thrown => thrown(vm),
            Self::Message(message) => Error::Conversion { message: message.into() },
        }
    }
}

impl From<crate::runtime::Thrown> for Misfit {
    fn from(_: crate::runtime::Thrown) -> Self {
        Self::Thrown
    }
}

impl std::fmt::Display for Misfit {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(if let Self::Message(message) = self { message } else { "the value cannot be made" })
    }
}

impl std::error::Error for Misfit {}

impl serde::ser::Error for Misfit {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Self::Message(message.to_string().into())
    }
}

impl serde::de::Error for Misfit {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Self::Message(message.to_string().into())
    }
}
