//! The environment variables, as the long help and the manual page show them.

use std::io::{self, Write};

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

const ENVIRONMENT: [(&str, &str); 12] = [
    ("DINO_PATH", "Folders that include searches after those of -I, separated by colons"),
    ("DINO_EXTERN_LIBS", "Libraries searched for externs after those of -L, separated by colons"),
    ("DINO_HOME", "A folder whose lib/ is searched last"),
    ("DINO_ENCODING", "The encoding of programs and files (default: UTF-8)"),
    ("DINO_CC", "The C compiler (default: gcc, else clang)"),
    ("DINO_CFLAGS", "More flags for inline C, such as -I and -l"),
    ("DINO_CC_TIMEOUT", "Seconds that one compilation may take"),
    ("DINO_CACHE_DIR", "Where native code is cached (default: ~/.cache/dino); empty for no cache"),
    ("DINO_CACHE_MB", "The size of the cache (default: 128)"),
    ("DINO_BACKGROUND", "0 stops dino from filling the cache after the program has ended"),
    ("DINO_HISTORY", "The REPL's history file (default: ~/.local/state/dino/history); empty for none"),
    ("NO_COLOR", "Turns colour off"),
];

pub fn environment_help() -> String {
    ENVIRONMENT.iter().fold("Environment:".to_owned(), |text, (name, meaning)| format!("{text}\n  {name:<18}{meaning}"))
}

pub fn write_page(command: Command, out: &mut dyn Write) -> io::Result<()> {
    Man::new(command.after_long_help(None::<&str>)).render(out)?;
    let mut section = Roff::new();
    section.control("SH", ["ENVIRONMENT"]);
    for (name, meaning) in ENVIRONMENT {
        section.control("TP", []).text([bold(name)]).text([roman(meaning)]);
    }
    section.to_writer(out)
}
