//! The space `script`. Its functions are in `prelude/script.d`.

pub mod arguments;
pub mod progress;

use crate::runtime::{Mutator, Text};

/// The name of the program's file, without its folder and extension.
fn program_name(vm: &Mutator) -> String {
    let program = &vm.image.program;
    let file = program.files.first().and_then(|file| std::path::Path::new(&file.name).file_stem());
    file.map_or("dino".into(), |stem| stem.to_string_lossy().into_owned())
}

crate::builtins! { Script;
    /// The name of the program's file, without its folder and extension.
    #[addition, variable]
    fn name(vm) -> Text { vm.new_string(&program_name(vm)) }
}
