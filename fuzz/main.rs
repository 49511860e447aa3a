//! The targets of `fuzz/run`. Each panic, crash or hang is a fault.
#![no_main]

use std::cell::RefCell;
use std::path::Path;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use dino::internals::Compiled;
use dino::{Engine, JitMode, Options, Source};

/// A program may run this long.
const PATIENCE: Duration = Duration::from_millis(20);
/// A program runs only if all that it names of the library starts like this, and so stays inside its process.
const HARMLESS: [&str; 11] = [
    "lang.",
    "math.",
    "text.",
    "re.",
    "sync.",
    "json.parse",
    "json.write",
    "io.put",
    "io.print",
    "io.sp",
    "builtin.channel",
];

/// The first character of an input chooses its reader.
const READERS: &str = r#"
    val values = [0, -5, 1 << 63, -100000000000000000000l, 0.1, -1e308, 0.0 / 0.0, '\u0416', "text", nil];
    val codes = [300, 'a', '+', '(', ')', 'a', '+', 'a'], file = open ("scanned", "w+");
    fun read (kind, input) {
      try {
        pmatch (kind) {
          case 's':
            val start = tell (file);
            fput (file, input); seek (file, start, "s");
            try { for (;;) fscan (file); } finally { seek (file, 0, "e"); try (int (input)); try (long (input)); try (float (input)); }
          case 'f': for (val value of values) { try (sputf (input, value)); try (sputf (input, -7, value)); }
          case 'g':
            val parser = yaep.parser (), tokens = [];
            parser.set_one_parse (#input & 1); parser.set_cost (#input >> 1 & 1); parser.set_lookahead (#input % 3);
            parser.set_grammar (input, #input >> 2 & 1);
            for (val code of codes) { try (parser.parse (tokens, fun (...) {})); ins (tokens, yaep.token (int (code))); }
          case 'r': for (val subject of ["", "ab Ж\n1"]) { re.match (input, subject); re.gsub (input, subject, "\\1"); re.split (subject, input); }
          case 'j': json.write (json.parse (input));
          case 'c': csv.parse (input);
          case _: toml.parse (input);
        }
      } catch (except) {}
    }"#;
const TEXTS: [&str; 7] = [
    "s1 -2 +3.5e-3 0x1f 100l '\\n' \"a\\u0416\\101\" `raw` nil [1, 3 : \"x\", []] tab [1 : 2, 5]",
    "f%-+08.3d|%#o %5.2s %-3c %#.0e %*.*f %%",
    "gTERM N = 300;\ne : t # 0\n| e '+' t # plus 2 (0 2)\n| e '+' error # -\n;\nt : N # 0\n| 'a'\n| '(' e ')' # 1\n;\n",
    "r^(a|[b-d\\s]+?){1,2}\\b.*(?:1|\\w)$",
    "j{\"a\": [1, -2.5e3, true, null, \"\\ud83d\\ude00\"]}",
    "ca,\"b \"\"c\"\"\", d\r\n1,,\n",
    "t[a.b]\nc = [1, 2.5, {d = \"e\"}]\nf = 1979-05-27T07:32:00Z\n",
];

type Stop = Box<dyn Fn() + Send>;

static RUNNING: Mutex<Option<(Stop, Instant)>> = Mutex::new(None);

fn options() -> Options {
    let mut options = Options::default();
    (options.jit, options.memory_limit) = (JitMode::Off, Some(64 << 20));
    options
}

fn is_harmless(program: &Compiled) -> bool {
    !program.has_c() && program.library_names().all(|name| HARMLESS.iter().any(|start| name.starts_with(start)))
}

fn run(source: &Source) {
    let Some(program) = Compiled::new(source, &options()).filter(is_harmless) else { return };
    program.run(&options(), |stop| *RUNNING.lock().unwrap() = Some((stop, Instant::now())));
}

fn write_samples(target: &str) {
    let scripts =
        ["language", "errors", "jit"].map(|area| Path::new(&env::var("DINO_FUZZ_SAMPLES").unwrap()).join(area));
    let sources = scripts
        .iter()
        .flat_map(|area| fs::read_dir(area).unwrap())
        .filter_map(|it| fs::read_to_string(it.ok()?.path()).ok());
    let without = |mark: &str, text: &str| {
        text.lines().map(|line| line.split(mark).next().unwrap().to_owned() + "\n").collect::<String>()
    };
    let dump = |text: String| Some(without(" ; ", &Compiled::new(&Source::text(&text), &options())?.text()));
    let samples: Vec<String> = match target {
        "source" => sources.map(|text| without("//", &text)).collect(),
        "bytecode" => sources.filter_map(dump).collect(),
        _ => TEXTS.map(String::from).into(),
    };
    samples.iter().enumerate().for_each(|(index, sample)| fs::write(format!("corpus/sample-{index}"), sample).unwrap());
}

fn target() -> &'static str {
    static TARGET: OnceLock<String> = OnceLock::new();
    TARGET.get_or_init(|| env::var("DINO_FUZZ_TARGET").expect("fuzz/run sets it"))
}

fn watch() {
    loop {
        thread::sleep(PATIENCE / 2);
        let running = RUNNING.lock().unwrap();
        running.iter().filter(|it| it.1.elapsed() > PATIENCE).for_each(|it| it.0());
    }
}

fn read(input: &[u8]) {
    thread_local!(static ENGINE: RefCell<Option<Engine>> = const { RefCell::new(None) });
    let text = String::from_utf8_lossy(input);
    let mut characters = text.chars();
    ENGINE.with_borrow_mut(|engine| {
        let engine = engine.get_or_insert_with(|| {
            let mut engine = Engine::with_output(&options(), io::sink(), io::sink());
            engine.eval::<()>(READERS).unwrap();
            engine
        });
        engine.call::<()>("read", (characters.next(), characters.as_str())).unwrap();
    });
}

libfuzzer_sys::fuzz_target!(
    init: {
        write_samples(target());
        thread::spawn(watch);
    },
    |input: &[u8]| match target() {
        // An included file could be a device that never ends.
        "source" if input.windows(6).any(|word| word == b"includ" || word == b"import") => {}
        "source" => run(&Source::Text(input.into())),
        "bytecode" => {
            fs::write("input", input).unwrap();
            run(&Source::Bytecode("input".into()));
        }
        _ => read(input),
    }
);
