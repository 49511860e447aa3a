//! The space `sys`.

use std::ffi::CStr;
use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use rustix::process::{getegid, geteuid, getgid, getuid};

use super::errors::system_error;
use super::io::codec::{SystemText, from_system};
use crate::prelude::Class;
use crate::runtime::builtin::Strict;
use crate::runtime::{Mutator, Result, Text, TextBuffer, Vector, Wait};
use crate::system::c_library::LocalTime;
use crate::system::databases::{group_name, user_name};

pub fn seconds_since_1970() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs() as i64)
}

fn processor_time() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn format_time<'gc>(vm: &mut Mutator<'gc>, format: Text<'gc>, time: i64) -> Result<Vector<'gc>> {
    let local = LocalTime::at(time).ok_or_else(|| vm.refuse(Class::Erange, "no date belongs to", time.into()))?;
    // `strftime` gives 0 both for an empty result and for want of room, so the result is made to start with a space.
    let format = [b" ", SystemText::new(vm, format)?.c_str().to_bytes_with_nul()].concat();
    let mut room = format.len() + 256;
    loop {
        TextBuffer::default().check_room(vm, room)?;
        let mut text = vec![0u8; room];
        match local.format(CStr::from_bytes_until_nul(&format).unwrap_or_default(), &mut text) {
            0 => room *= 4,
            length => return from_system(vm, &text[1..length]),
        }
    }
}

/// The string that an assignable variable of the library holds; throws `invenvar` if it holds something else.
pub fn string_variable<'gc>(vm: &mut Mutator<'gc>, name: &str) -> Result<Text<'gc>> {
    let value = vm.library_variable_named(name)?;
    vm.to_text(value)?.ok_or_else(|| vm.refuse(Class::Invenvar, &format!("`{name}` must be a string, not"), value))
}

crate::builtins! { Sys;
    /// The format that `strtime` uses when it is given none.
    #[variable, assignable]
    fn time_format(vm) -> Vector { Ok(vm.new_string("%a %b %d %H:%M:%S %Z %Y")?.frozen()) }

    /// The whole seconds since the start of 1970.
    fn time(_vm) -> i64 { Ok(seconds_since_1970()) }

    /// A time, by default the present, as local time in a format of C's `strftime`.
    fn strtime(vm, format: Option<Text>, time: Option<i64>) -> Vector {
        let format = format.map_or_else(|| string_variable(vm, "sys.time_format"), Ok)?;
        format_time(vm, format, time.unwrap_or_else(seconds_since_1970))
    }

    /// The seconds since about the start of the program, on a clock that never goes back.
    fn clock(_vm) -> f64 {
        // The original's clock is the processor time, so this one starts from that.
        static START: LazyLock<(Instant, Duration)> = LazyLock::new(|| (Instant::now(), processor_time()));
        Ok((START.0.elapsed() + START.1).as_secs_f64())
    }

    /// Pauses this thread, while the others run.
    #[addition]
    fn sleep(vm, seconds: f64) -> () {
        if seconds.is_nan() || seconds < 0.0 {
            return Err(vm.refuse(Class::Parvalue, "`sleep` needs a time that is not negative, not", seconds.into()));
        }
        let deadline = vm.deadline(Some(Duration::from_secs_f64(seconds.min(1e9))));
        if vm.has_waited() && deadline <= Some(Instant::now()) { Ok(()) } else { Err(vm.wait(Wait::default().until(deadline))) }
    }

    /// Raises the exception for C's `errno`, if that is set, as an error of the function `name`.
    fn __process_errno__(vm, name: Text) -> () {
        let error = std::io::Error::last_os_error();
        if error.raw_os_error() == Some(0) { Ok(()) } else { Err(system_error(vm, format_args!("finish `{name}`"), error)) }
    }

    /// The id of this process.
    fn getpid(_vm) -> i64 { Ok(std::process::id().into()) }

    /// The name of the process's user.
    fn getun(vm) -> Vector { from_system(vm, &user_name(getuid().as_raw())) }

    /// The name of the process's effective user.
    fn geteun(vm) -> Vector { from_system(vm, &user_name(geteuid().as_raw())) }

    /// The name of the process's group.
    fn getgn(vm) -> Vector { from_system(vm, &group_name(getgid().as_raw())) }

    /// The name of the process's effective group.
    fn getegn(vm) -> Vector { from_system(vm, &group_name(getegid().as_raw())) }

    /// The names of the process's other groups.
    fn getgroups(vm) -> Vector {
        let groups = rustix::process::getgroups().map_err(|error| system_error(vm, "list the groups", error.into()))?;
        super::strings_from_system(vm, groups.into_iter().map(|group| group_name(group.as_raw())))
    }

    /// Runs a shell command, and gives its wait status: 256 times its exit status, if it exited.
    fn system(vm, command: Strict<Text>) -> i64 {
        let command = SystemText::new(vm, command.0)?;
        super::io::run_command(vm, &command)?.map(i64::from).map_err(|error| {
            let command = command.quoted(vm);
            vm.raise(Class::Systemfail, format_args!("cannot run {command}: {error}"))
        })
    }
}
