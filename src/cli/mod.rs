//! The `dino` command: flags, the REPL, reports and the tools.

mod arguments;
mod build;
mod debug;
mod explain;
mod files;
mod format;
mod lsp;
mod manual;
mod output;
mod profile;
mod repl;
mod run;
mod statistics;
mod test;

use clap::CommandFactory;

use self::arguments::Arguments;
use crate::syntax::Diagnostics;
use crate::vm::on_large_stack;

/// Runs the command, and gives its exit status.
pub fn main() -> i32 {
    build::run_own_program().unwrap_or_else(command).unwrap_or_else(|errors| {
        output::diagnose(&errors);
        1
    })
}

fn command() -> Result<i32, Diagnostics> {
    let arguments = Arguments::of_process();
    if arguments.man || arguments.completions.is_some() {
        let mut text = Vec::new();
        match arguments.completions {
            Some(shell) => clap_complete::generate(shell, &mut Arguments::command(), "dino", &mut text),
            None => manual::write_page(Arguments::command(), &mut text).expect("memory can be written"),
        }
        output::print(&text).map(|()| 0)
    } else if arguments.licences {
        output::print(include_bytes!("licences.txt")).map(|()| 0)
    } else if arguments.print_header {
        output::print(crate::ffi::HEADER.as_bytes()).map(|()| 0)
    } else {
        on_large_stack(|| {
            make_temps_folder(&arguments)?;
            match arguments.source() {
                _ if arguments.test => test::run(&arguments),
                _ if arguments.format => format::run(&arguments),
                _ if arguments.lsp => lsp::serve(&arguments),
                Some(source) if arguments.debug => debug::run(&source, &arguments),
                Some(source) => run::program(&source, &arguments),
                None => repl::run(&arguments),
            }
        })
    }
}

/// Left to the JIT, a bad folder would only make the program slow.
fn make_temps_folder(arguments: &Arguments) -> Result<(), Diagnostics> {
    let Some(Some(folder)) = &arguments.save_temps else { return Ok(()) };
    std::fs::create_dir_all(folder)
        .map_err(|cause| output::error(format!("cannot make `{}`: {cause}", folder.display())))
}
