//! From a vector of arguments and a table of options to a running command.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::child::Child;
use super::{Job, Orphans};
use crate::encoding::extends_ascii;
use crate::prelude::Class;
use crate::runtime::builtin::{Parameter, Strict};
use crate::runtime::{Mutator, Result, Table, Text, Value};
use crate::stdlib::bytes::{encoded, or_current};
use crate::stdlib::errors::system_error;
use crate::stdlib::io::codec::SystemText;
use crate::stdlib::io::raw::Descriptor;
use crate::stdlib::options::{Named, named};
use crate::stdlib::path::failure;

/// Where one of a command's outputs goes.
enum Target {
    Captured,
    Discarded,
    File(OwnedFd),
    /// Wherever the standard output goes.
    Merged,
}

impl Target {
    fn new<'gc>(vm: &mut Mutator<'gc>, option: Named<'gc>) -> Result<Self> {
        let Some(value) = option.value else { return Ok(Self::Captured) };
        if let Some(Descriptor(file)) = Descriptor::convert(vm, value)? {
            return Ok(Self::File(file));
        }
        match (option.name, vm.to_text(value)?) {
            _ if value.is_nil() => Ok(Self::Discarded),
            ("errors", Some(word)) if word.utf8() == "output" => Ok(Self::Merged),
            ("errors", _) => Err(vm.refuse(
                Class::Partype,
                r#"the value of "errors" must be an open file, nil or "output", not"#,
                value,
            )),
            _ => Err(vm.refuse(Class::Partype, r#"the value of "output" must be an open file or nil, not"#, value)),
        }
    }

    fn into_stdio(self) -> Stdio {
        match self {
            Self::Captured => Stdio::piped(),
            Self::File(file) => file.into(),
            Self::Discarded | Self::Merged => Stdio::null(),
        }
    }
}

/// Takes `command`, so that our copies of the child's ends of the pipes are closed.
fn spawn(mut command: Command, output: Target, errors: Target, leads_group: bool) -> io::Result<Child> {
    let (merged, output, errors) = match (output, errors) {
        (Target::Captured, Target::Merged) => {
            let (reader, writer) = io::pipe()?;
            (Some(reader.into()), writer.try_clone()?.into(), writer.into())
        }
        (Target::File(file), Target::Merged) => (None, file.try_clone()?.into(), file.into()),
        (output, errors) => (None, output.into_stdio(), errors.into_stdio()),
    };
    if leads_group {
        command.process_group(0);
    }
    Child::new(command.stdout::<Stdio>(output).stderr::<Stdio>(errors).spawn()?, merged, leads_group)
}

fn word<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>, role: &str) -> Result<SystemText<'gc>> {
    SystemText::convert(vm, value)?
        .ok_or_else(|| vm.refuse(Class::Partype, &format!("{role} must be a string, not"), value))
}

/// The command, and its name for messages.
fn command_of<'gc>(vm: &mut Mutator<'gc>, arguments: Value<'gc>) -> Result<(Command, String)> {
    let Some(words) = arguments.as_vector().filter(|words| !words.is_string() && !words.is_empty()) else {
        let message = r#"a command is a vector of its name and its arguments, as in ["ls", "-l"], and not"#;
        return Err(vm.refuse(Class::Partype, message, arguments));
    };
    let words = words.iter().map(|value| word(vm, value, "each word of a command")).collect::<Result<Vec<_>>>()?;
    let mut command = Command::new(words[0].os_str());
    command.args(words[1..].iter().map(SystemText::os_str));
    Ok((command, words[0].quoted(vm)))
}

fn set_variables<'gc>(vm: &mut Mutator<'gc>, command: &mut Command, variables: Table<'gc>) -> Result<()> {
    for (key, value) in variables.iter() {
        let name = word(vm, key, "the name of a variable")?;
        if name.os_str().is_empty() || name.os_str().as_encoded_bytes().contains(&b'=') {
            return Err(vm.refuse(Class::Parvalue, "a variable cannot be named by", key));
        }
        match value.is_nil() {
            true => command.env_remove(name.os_str()),
            false => command.env(name.os_str(), word(vm, value, "the value of a variable")?.os_str()),
        };
    }
    Ok(())
}

/// With `is_streamed`, a command that is given no input gets a pipe that stays open.
pub fn launch<'gc>(
    vm: &mut Mutator<'gc>,
    arguments: Value<'gc>,
    options: Option<Table<'gc>>,
    is_streamed: bool,
) -> Result<Job> {
    let [input, output, errors, folder, environment, timeout, encoding, check] =
        named(vm, options, ["input", "output", "errors", "folder", "environment", "timeout", "encoding", "check"])?;
    let (mut command, name) = command_of(vm, arguments)?;
    let (encoding, is_checked) = (encoding.get(vm)?, check.get(vm)?.unwrap_or(false));
    let mut codec = or_current(vm, encoding);
    if extends_ascii(&codec.name) != Some(true) {
        return Err(
            vm.raise(Class::Parvalue, format_args!("a command's encoding must extend ASCII, unlike {}", codec.name))
        );
    }
    if let Some(folder) = folder.get::<PathBuf>(vm)? {
        // A failure of the command would not tell which of the two is missing.
        folder.join(".").metadata().map_err(|error| failure(vm, "enter", &folder, error))?;
        command.current_dir(folder);
    }
    if let Some(variables) = environment.get(vm)? {
        set_variables(vm, &mut command, variables)?;
    }
    let limit = match timeout.get::<f64>(vm)? {
        Some(seconds) if seconds.is_nan() || seconds < 0.0 => {
            return Err(vm.refuse(Class::Parvalue, "a timeout cannot be negative, unlike", seconds.into()));
        }
        seconds => seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
    };
    let mut text = None;
    command.stdin(match Descriptor::convert(vm, input.value.into())? {
        Some(Descriptor(file)) => file.into(),
        None if is_streamed && input.value.is_none() => Stdio::piped(),
        None => {
            text = input.get::<Strict<Text>>(vm)?.map(|text| encoded(vm, &mut codec, text.0)).transpose()?;
            if text.is_some() { Stdio::piped() } else { Stdio::null() }
        }
    });
    let (output, errors) = (Target::new(vm, output)?, Target::new(vm, errors)?);

    let orphans = vm.state::<Orphans>().clone();
    orphans.reap();
    crate::stdlib::io::prepare_for_child(vm);
    // A timeout must also stop what the command has started.
    let child = spawn(command, output, errors, limit.is_some());
    let mut child = child.map_err(|error| system_error(vm, format_args!("run {name}"), error))?;
    child.is_input_whole = text.is_some();
    child.input.add(&text.unwrap_or_default());
    let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
    Ok(Job { child, name, codec, deadline, is_checked, searched: 0, orphans })
}
