//! The flags. The help, the man page and the shell completions all come from here.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, CommandFactory, FromArgMatches, Parser, ValueHint};

use super::manual::environment_help;
use crate::jit::Mode;
use crate::native::SaveTemps;
use crate::vm::{Options, Source};

const MODES: [(&str, Mode, &str); 5] = [
    ("auto", Mode::Auto, "Whatever gets hot, and !jit functions"),
    ("hints", Mode::Hints, "Only !jit functions"),
    ("off", Mode::Off, "Nothing"),
    ("always", Mode::Always, "Everything, before its first run; a failed compilation is an error"),
    ("eager", Mode::Eager, "For tests: whatever is warm, waiting for the compiler"),
];
const MAX_NURSERY_BYTES: usize = 16 << 30;

/// Runs a Dino program, or with no program an interactive session
#[derive(Debug, Default, Parser)]
#[command(name = "dino", version, after_long_help = environment_help(), args_override_self = true)]
#[command(group = ArgGroup::new("program").args(["file", "text", "bytecode"]))]
#[command(
    override_usage = "dino [OPTIONS] [FILE | -c TEXT | -i BYTECODE] [ARGS]...\n       dino --test [PATH]...\n       dino --format [--check] PATH...\n       dino --lsp"
)]
pub struct Arguments {
    /// The program's file (- for standard input), then its arguments. What follows the file is the program's, flags too
    #[arg(value_name = "FILE", trailing_var_arg = true, value_hint = ValueHint::FilePath)]
    file: Vec<OsString>,

    /// Run the program TEXT. What follows it is the program's
    #[arg(short = 'c', value_name = "TEXT", num_args = 1.., allow_hyphen_values = true)]
    text: Vec<OsString>,

    /// Run a bytecode file written by -d. What follows it is the program's
    #[arg(short = 'i', value_name = "BYTECODE", num_args = 1.., allow_hyphen_values = true, value_hint = ValueHint::FilePath)]
    bytecode: Vec<OsString>,

    /// Search DIR for included files
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    include_paths: Vec<PathBuf>,

    /// Search the shared library LIBRARY for externs
    #[arg(short = 'L', value_name = "LIBRARY", value_hint = ValueHint::FilePath)]
    libraries: Vec<PathBuf>,

    /// Report the errors of the program and of its inline C without running it
    #[arg(long, requires = "program")]
    pub check: bool,

    /// Write the program as one executable, without running it
    #[arg(long, value_name = "OUT", requires = "program", conflicts_with_all = ["check", "dump", "test", "format", "debug"], value_hint = ValueHint::FilePath)]
    pub build: Option<PathBuf>,

    /// Rewrite the FILEs, and the Dino files in those that are folders, in the standard style. With --check, show a diff instead
    #[arg(long, requires = "file", conflicts_with_all = ["test", "lsp", "dump"])]
    pub format: bool,

    /// Run the test_* functions of the FILEs, and of each *_test.d in those that are folders (by default, this one)
    #[arg(long, conflicts_with_all = ["text", "bytecode", "check", "dump", "lsp"])]
    pub test: bool,

    /// Run only the tests whose name or file holds TEXT
    #[arg(long, value_name = "TEXT", requires = "test")]
    pub filter: Option<String>,

    /// Fail a test that runs longer than this [default: 60]
    #[arg(long, value_name = "SECONDS", requires = "test", value_parser = parse_seconds)]
    pub timeout: Option<Duration>,

    /// List the lines that no test ran, and write all counts to FILE as LCOV
    #[arg(long, value_name = "FILE", require_equals = true, requires = "test", value_hint = ValueHint::FilePath)]
    pub coverage: Option<Option<PathBuf>>,

    /// For --test itself: run one function of a file, and write the counts of its lines to a third
    #[arg(long, hide = true, num_args = 3, allow_hyphen_values = true)]
    pub run_test: Vec<OsString>,

    /// Run the program under the debugger, which reads its commands from standard input
    #[arg(long, requires = "program", conflicts_with_all = ["bytecode", "check", "dump", "test", "format"])]
    pub debug: bool,

    /// Run the program, and then say what keeps its hottest lines from full speed
    #[arg(long, requires = "program", conflicts_with_all = ["check", "dump", "test", "format", "debug", "build"])]
    pub explain: bool,

    /// Serve the Language Server Protocol on standard input and output
    #[arg(long, conflicts_with = "program")]
    pub lsp: bool,

    /// No effect: editors add it to --lsp
    #[arg(long, hide = true, requires = "lsp")]
    stdio: bool,

    /// Let the native code of --build use all of this processor, such as x86-64-v3 or native
    #[arg(long, value_name = "NAME", requires = "build")]
    pub cpu: Option<String>,

    /// Print the program's bytecode without running it
    #[arg(short, long, requires = "program")]
    pub dump: bool,

    /// Show the call stack after an uncaught exception or a call of exit
    #[arg(short, long)]
    pub trace: bool,

    /// Report on the heap, the collector and the JIT
    #[arg(short, long)]
    pub statistics: bool,

    /// Report the calls and the time of each function
    #[arg(short, long, requires = "program")]
    pub profile: bool,

    /// Draw where the time went as a flame graph
    #[arg(long, value_name = "FILE.svg", value_hint = ValueHint::FilePath, requires = "program")]
    pub flamegraph: Option<PathBuf>,

    /// What to compile to native code
    #[arg(long, value_name = "MODE", default_value = "auto", value_parser = mode_parser())]
    jit: Mode,

    /// Keep the generated C and shared objects, in DIR or in a new temporary folder
    #[arg(long, value_name = "DIR", require_equals = true, value_hint = ValueHint::DirPath)]
    pub save_temps: Option<Option<PathBuf>>,

    /// The least size of the space for new objects, such as 32000, 64k or 8m
    #[arg(short = 'm', value_name = "SIZE", value_parser = parse_size)]
    nursery_size: Option<usize>,

    /// Collect garbage at every chance, to test the collector or a C extension
    #[arg(long)]
    gc_stress: bool,

    /// Print the JIT's intermediate form, as built and as optimized
    #[arg(long)]
    print_ir: bool,

    /// For tests: run the bytecode as the front end made it
    #[arg(long, hide = true)]
    unoptimized: bool,

    /// No effect: optimization is always on
    #[arg(short = 'O')]
    optimize: bool,

    /// Print d_api.h, the header that plugins are built with
    #[arg(long, exclusive = true)]
    pub print_header: bool,

    /// List the licences of what this executable holds
    #[arg(long, alias = "licenses", exclusive = true)]
    pub licences: bool,

    /// Print the manual page
    #[arg(long, exclusive = true)]
    pub man: bool,

    /// Print the completions for a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    pub completions: Option<clap_complete::Shell>,
}

impl Arguments {
    /// On a mistake, or for `--help` or `--version`, this prints and exits.
    pub fn of_process() -> Self {
        let words: Vec<OsString> = std::env::args_os().collect();
        match words.get(1) {
            // With no flag to read, building the parser would be a tenth of the start-up time.
            Some(first) if !first.as_encoded_bytes().starts_with(b"-") => {
                Self { file: words[1..].to_vec(), ..Self::default() }
            }
            _ => Self::with_flags(&words),
        }
    }

    fn with_flags(words: &[OsString]) -> Self {
        let arguments = Self::parse_from(words);
        if !arguments.test && !arguments.format {
            return arguments;
        }
        // These run no program that the words after a file could belong to.
        let matches = Self::command().mut_arg("file", |file| file.trailing_var_arg(false)).get_matches_from(words);
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }

    /// The files and folders that a tool was given.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.file.iter().map(PathBuf::from).collect()
    }

    pub fn source(&self) -> Option<Source> {
        let text = self.text.first().map(|text| Source::Text(text.as_encoded_bytes().to_vec()));
        let bytecode = self.bytecode.first().map(|path| Source::Bytecode(path.into()));
        let file = |name: &OsString| if name == "-" { Source::file("/dev/stdin") } else { Source::file(name) };
        text.or(bytecode).or_else(|| self.file.first().map(file))
    }

    pub fn options(&self) -> Options {
        let mut arguments = self.text.iter().chain(&self.bytecode).chain(&self.file).skip(1).peekable();
        arguments.next_if(|first| *first == "--");
        Options {
            arguments: arguments.cloned().collect(),
            include_paths: self.include_paths.clone(),
            libraries: self.libraries.clone(),
            jit: self.jit,
            save_temps: match &self.save_temps {
                None => SaveTemps::No,
                Some(folder) => folder.clone().map_or(SaveTemps::NewFolder, SaveTemps::In),
            },
            nursery_size: self.nursery_size,
            memory_limit: None,
            gc_stress: self.gc_stress,
            unoptimized: self.unoptimized,
            print_ir: self.print_ir,
        }
    }
}

fn mode_parser() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new(
        MODES.map(|(name, mode, help)| PossibleValue::new(name).help(help).hide(mode == Mode::Eager)),
    )
    .map(|chosen| MODES.iter().find(|mode| mode.0 == chosen).map_or(Mode::Auto, |mode| mode.1))
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0 && seconds < 1e9);
    seconds.map(Duration::from_secs_f64).ok_or("a time is a positive number of seconds")
}

fn parse_size(text: &str) -> Result<usize, &'static str> {
    let text = text.to_ascii_lowercase();
    let mut units = [("k", 10), ("m", 20), ("g", 30)].into_iter();
    let (digits, shift) = units.find_map(|(unit, shift)| Some((text.strip_suffix(unit)?, shift))).unwrap_or((&text, 0));
    let count: usize = digits.parse().map_err(|_| "a size is a number of bytes, or ends in k, m or g")?;
    count.checked_mul(1 << shift).filter(|&bytes| bytes <= MAX_NURSERY_BYTES).ok_or("the most is 16g")
}
