//! Derives the opcode table, the shared layouts and the interpreter from `c_templates/`.

#[path = "build/c_text.rs"]
mod c_text;
#[path = "build/handlers.rs"]
mod handlers;
#[path = "build/layout.rs"]
mod layout;
#[path = "build/opcodes.rs"]
mod opcodes;
#[path = "build/pieces.rs"]
mod pieces;
#[path = "build/runtime_table.rs"]
mod runtime_table;
#[path = "build/superinstructions.rs"]
mod superinstructions;
#[path = "build/templates.rs"]
mod templates;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use runtime_table::RuntimeTable;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=c_templates");
    // Relocating the binary's tables would be a tenth of the start-up time.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let read = |name: &str| fs::read_to_string(format!("c_templates/{name}"));

    let expanded = cc::Build::new().file("c_templates/instructions.h").flag("-xc").flag("-P").try_expand()?;
    let instructions = templates::parse(&String::from_utf8(expanded)?);
    let table = RuntimeTable::new(&read("runtime.h")?, &instructions);
    let layout_h = c_text::without_comments(&read("layout.h")?);
    let c_layout = layout::to_c(&layout_h, table.len());
    let helpers = [table.c_macros(), c_text::definitions(&read("support.h")?)].concat();
    let native_helpers = [helpers.clone(), c_text::definitions(&read("native.h")?)].concat();

    fs::write(out.join("opcodes.rs"), opcodes::to_rust(&instructions))?;
    fs::write(out.join("layout.rs"), layout::to_rust(&layout_h))?;
    fs::write(out.join("runtime_table.rs"), table.to_rust())?;
    fs::write(
        out.join("prelude.rs"),
        format!("const LAYOUT: &str = {c_layout:?};\nconst HELPERS: &[(&str, &str)] = &{native_helpers:?};\n"),
    )?;

    let helper_text: String = helpers.iter().map(|(_, text)| format!("{text}\n")).collect();
    let frames = c_text::bind_runtime_calls(&read("interpreter.h")?);
    let interpreter = out.join("interpreter.c");
    let handlers = handlers::Handlers::of(&instructions);
    let counts = env::var_os("DINO_COUNT_INSTRUCTIONS").is_some();
    let counting = if counts { read("counting.h")? } else { String::new() };
    let sequences = if counts { String::new() } else { read("superinstructions.txt")? };
    let parts = [
        c_layout,
        helper_text,
        opcodes::to_c(&instructions),
        counting,
        frames,
        handlers.to_c(&instructions),
        superinstructions::to_c(&sequences, &instructions, &handlers.specials),
    ];
    fs::write(&interpreter, parts.concat())?;
    cc::Build::new()
        .file(interpreter)
        .opt_level(2)
        .debug(false)
        .flags(["-fwrapv", "-ffp-contract=off", "-fno-strict-aliasing", "-fno-math-errno", "-fno-stack-protector"])
        .flags(["-fno-tree-vectorize", "-fno-tree-slp-vectorize", "-fomit-frame-pointer", "-Wall", "-Wextra"])
        .flag_if_supported("-fcf-protection=none")
        .flag_if_supported("-fno-tree-loop-distribute-patterns")
        .warnings_into_errors(env::var_os("DINO_STRICT_C").is_some())
        .try_compile("interpreter")?;
    println!("cargo::rerun-if-env-changed=DINO_STRICT_C");
    println!("cargo::rerun-if-env-changed=DINO_COUNT_INSTRUCTIONS");
    Ok(())
}
