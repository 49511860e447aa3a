//! Reads a program's arguments by its declarations of them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use clap::builder::{PossibleValuesParser, ValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::prelude::Class;
use crate::runtime::builtin::Strict;
use crate::runtime::{Mutator, Result, Text, Value, Vector, View};
use crate::stdlib::io::codec::{SystemText, from_system};
use crate::stdlib::unicode::decimal;

/// One row of the declarations.
struct Declared<'gc> {
    argument: Arg,
    default: Option<Value<'gc>>,
    is_repeated: bool,
}

/// The argument that a spelling such as `-z, --zone NAME` or `FILE...` declares.
fn spelled(spelling: &str) -> Option<Arg> {
    let mut words = spelling.split([' ', ',']).filter(|word| !word.is_empty()).peekable();
    let short = words.next_if(|word| matches!(word.as_bytes(), [b'-', letter] if letter.is_ascii_alphanumeric()));
    let long = words.next_if(|word| word.starts_with("--")).map(|word| &word[2..]);
    let value = words.next();
    let is_name = |name: &str| name.starts_with(char::is_alphanumeric) && !name.contains('=');
    if words.next().is_some() || !long.is_none_or(is_name) || value.is_some_and(|value| value.starts_with('-')) {
        return None;
    }
    let key = long.or(short.map(|short| &short[1..])).map(str::to_owned).or(value.map(str::to_lowercase))?;
    let argument = Arg::new(key).short(short.and_then(|short| short.chars().nth(1)));
    let argument = long.into_iter().fold(argument, |argument, long| argument.long(long.to_owned()));
    Some(match value {
        None => argument.action(ArgAction::SetTrue),
        Some(choices) if choices.contains('|') => {
            let parser = PossibleValuesParser::new(choices.split('|').map(str::to_owned));
            argument
                .action(ArgAction::Set)
                .value_name(choices.to_owned())
                .value_parser(parser)
                .hide_possible_values(true)
        }
        Some(name) => {
            argument.action(ArgAction::Set).value_name(name.to_owned()).value_parser(ValueParser::os_string())
        }
    })
}

fn declared<'gc>(vm: &mut Mutator<'gc>, row: Value<'gc>) -> Result<Declared<'gc>> {
    let refuse = |vm: &mut Mutator<'gc>| {
        vm.refuse(Class::Parvalue, r#"a declaration is like ["-n, --count N", "help", 10], unlike"#, row)
    };
    let parts = row.as_vector().filter(|parts| matches!(parts.len(), 2 | 3)).ok_or_else(|| refuse(vm))?;
    let [spelling, help] = [0, 1].map(|index| Some(parts.get(index)?.as_vector()?.as_text(vm)?.to_string()));
    let (spelling, mut help) = spelling.zip(help).ok_or_else(|| refuse(vm))?;
    let (is_repeated, default) = (spelling.ends_with("..."), parts.get(2));
    let mut argument = spelled(spelling.strip_suffix("...").unwrap_or(&spelling)).ok_or_else(|| refuse(vm))?;
    if argument.get_action().takes_values() {
        let shown = default.map(|default| vm.to_text(default)).transpose()?.flatten().filter(|text| !text.is_empty());
        match default.and_then(Value::as_float) {
            Some(float) => help += &format!(" [default: {float}]"),
            None => help.extend(shown.map(|text| format!(" [default: {text}]"))),
        }
        argument = argument.required(default.is_none()).allow_negative_numbers(true);
        if is_repeated {
            argument = argument.action(ArgAction::Append);
        }
    }
    Ok(Declared { argument: argument.help(help), default, is_repeated })
}

/// What is wrong with declaring `new` after `earlier`. clap would panic over it.
fn conflict(earlier: &Declared, new: &Arg) -> Option<&'static str> {
    let old = &earlier.argument;
    let are_positional = old.is_positional() && new.is_positional();
    if old.get_id() == new.get_id() || old.get_short().is_some() && old.get_short() == new.get_short() {
        Some("an earlier declaration has a name of")
    } else if are_positional && (earlier.is_repeated || new.is_required_set() && !old.is_required_set()) {
        Some("an optional or repeated argument must not come before")
    } else {
        None
    }
}

/// The complaint is for the program's user.
fn converted<'gc>(
    vm: &mut Mutator<'gc>,
    declared: &Declared<'gc>,
    word: &OsStr,
) -> Result<std::result::Result<Value<'gc>, String>> {
    let default = declared.default.unwrap_or(Value::NIL);
    let example =
        default.as_vector().filter(|_| declared.is_repeated).and_then(|defaults| defaults.get(0)).unwrap_or(default);
    let mut number = || decimal(vm, &word.to_string_lossy());
    let (value, wanted) = match example.view() {
        View::Int(_) => (number().filter(|number| number.as_int().is_some()), "a whole number"),
        View::Float(_) => {
            (number().and_then(|number| vm.to_number(number).ok()?).map(|number| number.to_f64().into()), "a number")
        }
        _ => return Ok(Ok(from_system(vm, word.as_bytes())?.into())),
    };
    let argument = &declared.argument;
    let name = argument.get_long().map_or_else(|| argument.get_id().to_string(), |long| format!("--{long}"));
    Ok(value.ok_or_else(|| format!("'{name}' must be {wanted}, not '{}'", word.display())))
}

fn value_of<'gc>(
    vm: &mut Mutator<'gc>,
    declared: &Declared<'gc>,
    matches: &ArgMatches,
) -> Result<std::result::Result<Value<'gc>, String>> {
    let key = declared.argument.get_id().as_str();
    if !declared.argument.get_action().takes_values() {
        return Ok(Ok(Value::bool(matches.get_flag(key))));
    }
    let Some(words) = matches.get_raw(key) else { return Ok(Ok(declared.default.into())) };
    let values = words.map(|word| converted(vm, declared, word)).collect::<Result<std::result::Result<Vec<_>, _>>>()?;
    Ok(match values {
        Ok(values) if declared.is_repeated => Ok(vm.vector_of(&values)?.into()),
        values => values.map(|values| values.last().copied().into()),
    })
}

/// The text to show, and the status to exit with.
fn ending<'gc>(vm: &mut Mutator<'gc>, error: &clap::Error) -> Result<Value<'gc>> {
    let text = vm.new_string(&error.render().to_string())?;
    Ok(vm.vector_of(&[text.into(), Value::int(error.exit_code().into())])?.into())
}

crate::builtins! { Hidden;
    /// A table of the options' values; or a vector of a text to show and an exit status.
    fn read_options(vm, about: Text, declarations: Strict<Vector>, arguments: Strict<Vector>) -> Value {
        let mut all: Vec<Declared> = Vec::new();
        for row in declarations.0.iter() {
            let new = declared(vm, row)?;
            let fault = (new.argument.get_id() == "help").then_some("`--help` is built in, and cannot be declared by");
            if let Some(fault) = fault.or_else(|| all.iter().find_map(|earlier| conflict(earlier, &new.argument))) {
                return Err(vm.refuse(Class::Parvalue, fault, row));
            }
            all.push(new);
        }
        let letter = Some('h').filter(|&letter| all.iter().all(|declared| declared.argument.get_short() != Some(letter)));
        let mut command = Command::new(super::program_name(vm))
            .about(about.to_string())
            .no_binary_name(true)
            .args_override_self(true)
            .disable_help_flag(true)
            .args(all.iter().map(|declared| &declared.argument))
            .arg(Arg::new("help").short(letter).long("help").help("Show this help").action(ArgAction::Help));
        let words = arguments.0.iter().map(|word| Ok(vm.argument::<SystemText>("options", 3, word)?.os_str().to_owned()));
        let matches = match command.try_get_matches_from_mut(words.collect::<Result<Vec<OsString>>>()?) {
            Ok(matches) => matches,
            Err(error) => return ending(vm, &error),
        };
        let table = vm.new_table();
        for declared in &all {
            let key = vm.new_string(declared.argument.get_id().as_str())?;
            match value_of(vm, declared, &matches)? {
                Ok(value) => _ = table.insert(vm, key.into(), value)?,
                Err(complaint) => return ending(vm, &command.error(clap::error::ErrorKind::ValueValidation, complaint)),
            }
        }
        Ok(table.into())
    }
}
