//! `--build`: one executable, which is a copy of this one with a program after it.
//!
//! The copy differs in one word, which says where the program starts. So an ordinary start looks at no file.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::arguments::Arguments;
use super::{output, run};
use crate::bytecode::{FunctionKind, Program};
use crate::ffi::Bundle;
use crate::jit::{self, Jit};
use crate::native::Failure;
use crate::syntax::Diagnostics;
use crate::vm::{Options, Session, on_large_stack};

const OWN_FILE: &str = "/proc/self/exe";

/// Two arbitrary words by which it is found in the file, and then the program's offset there, or 0.
static MARK: [u64; 3] = [0x9d1e_70b3_c4a6_5f28, 0x41f7_e92c_0b58_d6a3, 0];

/// Only the build of dino that wrote it ever reads it.
#[derive(Serialize, Deserialize)]
struct Payload<'a> {
    program: Program,
    native: jit::Bundle,
    #[serde(borrow)]
    c: Bundle<'a>,
}

fn mark() -> [u64; 3] {
    // The compiler must not assume the value that it sees.
    *std::hint::black_box(&MARK)
}

fn executable(payload: &[u8]) -> io::Result<Vec<u8>> {
    let (mut bytes, mark) = (fs::read(OWN_FILE)?, mark());
    let found = memchr::memmem::find(&bytes, bytemuck::cast_slice(&mark))
        .ok_or(io::Error::other("dino's own file has changed"))?;
    let offset = bytes.len() as u64;
    bytes[found + 16..found + 24].copy_from_slice(&offset.to_ne_bytes());
    bytes.extend([&xxhash_rust::xxh3::xxh3_64(payload).to_ne_bytes(), payload].concat());
    Ok(bytes)
}

/// An earlier build may be running, so the file is replaced and not written to.
fn store(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if path.metadata().is_ok_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a plain file"));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    folder.metadata()?;
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o777)).tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path).map(drop).map_err(|refusal| refusal.error)
}

fn account(path: &Path, size: usize, Payload { program, native, c }: &Payload) -> String {
    let mut text = format!("Built {} ({:.1} MB).\n", path.display(), size as f64 / 1e6);
    let own = program.functions.iter().filter(|function| !function.in_library && function.kind != FunctionKind::Main);
    // The top level counts as one, and the bundle also counts the library's functions that it has inlined.
    let (count, total) = (native.functions, own.count() + 1);
    text += &format!("Native code covers {} of its {total} functions; the rest is interpreted.\n", count.min(total));
    if count < total {
        text += "For more, run the program with dino on typical input and build again, or annotate parameters.\n";
    }
    let held = c.library_names(true);
    if !held.is_empty() {
        text += &format!("It holds {}.\n", held.join(", "));
    }
    let needed = ["libgmp.so.10"].into_iter().chain(c.library_names(false)).collect::<Vec<_>>().join(", ");
    text + &format!("It needs {needed} and the C library. Before you pass it on, see `dino --licences`.\n")
}

/// A program is whole without native code, so a machine with no compiler can still build one.
fn native_code(session: &mut Session, cpu: Option<&str>) -> Result<jit::Bundle, Diagnostics> {
    match session.vm.as_tier_sees_it(|vm| jit::Bundle::make(vm, &session.toolchain, cpu.unwrap_or("x86-64"))) {
        Err(failure @ Failure::NoCompiler(_)) => {
            output::tell(&format!("dino: warning: {failure}\n"));
            Ok(jit::Bundle::default())
        }
        made => made.map_err(|failure| output::error(format!("cannot make native code: {failure}"))),
    }
}

pub fn write(path: &Path, mut program: Program, options: &Options, cpu: Option<&str>) -> Result<i32, Diagnostics> {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    let is_source = program
        .files
        .iter()
        .any(|file| identity(file.name.as_ref()).is_some_and(|source| Some(source) == identity(path)));
    if is_source || path.extension().is_some_and(|extension| extension == "d") {
        return Err(output::error(format!("`{}` names a source; write `dino --build OUT program.d`", path.display())));
    }
    let mut session = Session::new(&Options { jit: jit::Mode::Off, ..options.clone() }, false);
    let c = Bundle::of(&program, &session.toolchain, &options.libraries)
        .map_err(|errors| Diagnostics { errors, incomplete: false })?;
    session.load(program.clone())?;
    let native = native_code(&mut session, cpu)?;
    // Whoever gets the executable does not get the source with it.
    program.files.iter_mut().for_each(|file| file.text = None);
    program.c_units.iter_mut().for_each(|unit| unit.fragments.clear());
    let payload = Payload { program, native, c };
    let written = postcard::to_stdvec(&payload).map_err(io::Error::other).and_then(|payload| executable(&payload));
    let size = written.and_then(|bytes| store(path, &bytes).map(|()| bytes.len()));
    let size = size.map_err(|cause| output::error(format!("cannot write `{}`: {cause}", path.display())))?;
    output::print(account(path, size, &payload).as_bytes()).map(|()| 0)
}

fn own_payload(offset: u64) -> io::Result<Payload<'static>> {
    let (mut file, mut bytes) = (File::open(OWN_FILE)?, Vec::new());
    file.seek(SeekFrom::Start(offset))?;
    file.read_to_end(&mut bytes)?;
    let whole = bytes
        .leak()
        .split_first_chunk()
        .filter(|(sum, payload)| **sum == xxhash_rust::xxh3::xxh3_64(payload).to_ne_bytes());
    whole
        .and_then(|(_, payload)| postcard::from_bytes(payload).ok())
        .ok_or(io::Error::other("it is cut short, damaged or stripped"))
}

/// Runs the program that this executable holds, if it holds one.
pub fn run_own_program() -> Option<Result<i32, Diagnostics>> {
    let offset = Some(mark()[2]).filter(|&offset| offset != 0)?;
    Some(on_large_stack(|| {
        let payload = own_payload(offset)
            .map_err(|cause| output::error(format!("cannot read the program in this executable: {cause}")))?;
        let options =
            Options { arguments: std::env::args_os().skip(1).collect(), jit: jit::Mode::Off, ..Options::default() };
        let mut session = Session::new(&options, false);
        payload.c.install(&mut session.vm);
        if payload.native.functions > 0 {
            session.vm.set_tier(Box::new(Jit::from_bundle(payload.native, session.toolchain.clone())));
        }
        session.load(payload.program)?;
        run::loaded(session, None, &Arguments::default())
    }))
}
