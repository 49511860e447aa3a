//! `-p` and `--flamegraph`. Calls are counted exactly, and times are sampled.

mod instrument;
mod sampler;
mod table;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use inferno::flamegraph;

use self::instrument::Counters;
use self::sampler::{Sampler, Stacks};
use super::arguments::Arguments;
use super::output;
use crate::bytecode::Program;
use crate::runtime::Vm;
use crate::runtime::image::Image;
use crate::syntax::Diagnostics;
use crate::vm::Session;

pub struct Profiler<'a> {
    wants_table: bool,
    /// Opened before the run, so that a bad path does not waste one.
    graph: Option<(&'a Path, File)>,
    counters: Counters,
    sampler: Option<Sampler>,
}

impl<'a> Profiler<'a> {
    /// Prepares `program` for profiling, if the flags ask for that.
    pub fn if_wanted(arguments: &'a Arguments, program: &mut Program) -> Result<Option<Self>, Diagnostics> {
        let create = |path| File::create(path).map(|file| (path, file)).map_err(|cause| unwritable(path, &cause));
        let graph = arguments.flamegraph.as_deref().map(create).transpose()?;
        Ok((arguments.profile || graph.is_some()).then(|| Self {
            wants_table: arguments.profile,
            graph,
            counters: instrument::instrument(program),
            sampler: None,
        }))
    }

    pub fn start(&mut self, vm: &mut Vm) -> Result<(), Diagnostics> {
        let sampler = Sampler::start(vm).map_err(|cause| output::error(format!("cannot start the profiler: {cause}")));
        self.sampler = Some(sampler?);
        Ok(())
    }

    pub fn report(self, session: &mut Session) -> Result<(), Diagnostics> {
        let stacks = self.sampler.map(Sampler::finish).unwrap_or_default();
        if self.wants_table {
            output::tell(&table::render(session, &self.counters, &stacks));
        }
        let Some((path, file)) = self.graph else { return Ok(()) };
        draw(session.vm.image(), &stacks, file).map_err(|cause| unwritable(path, &cause))
    }
}

fn unwritable(path: &Path, cause: &io::Error) -> Diagnostics {
    output::error(format!("cannot write `{}`: {cause}", path.display()))
}

fn draw(image: &Image, stacks: &Stacks, file: File) -> io::Result<()> {
    let frame = |&id: &u32| table::label(image, id).replace(|c: char| c == ';' || c.is_control(), "_");
    let folded = |stack: &[u32]| stack.iter().map(frame).collect::<Vec<_>>().join(";");
    let lines: Vec<String> =
        stacks.iter().map(|(stack, time)| format!("{} {}", folded(stack), time.as_micros().max(1))).collect();
    let mut options = flamegraph::Options::default();
    options.title = image.program.files.first().map_or("", |file| &file.name).to_owned();
    options.count_name = "µs".to_owned();
    options.deterministic = true;
    let mut out = BufWriter::new(file);
    flamegraph::from_lines(&mut options, lines.iter().map(String::as_str), &mut out)?;
    out.flush()
}
