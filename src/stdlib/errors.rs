//! The operating system's errors, as exceptions.

use std::fmt::Display;
use std::io;

use crate::prelude::Class;
use crate::runtime::{Mutator, Thrown};

fn class_of(code: i32) -> Class {
    match code {
        libc::EACCES => Class::Eaccess,
        libc::EAGAIN => Class::Eagain,
        libc::EBADF => Class::Ebadf,
        libc::EBUSY => Class::Ebusy,
        libc::ECHILD => Class::Echild,
        libc::EDEADLK => Class::Edeadlk,
        libc::EDOM => Class::Edom,
        libc::EEXIST => Class::Eexist,
        libc::EFAULT => Class::Efault,
        libc::EFBIG => Class::Efbig,
        libc::EINTR => Class::Eintr,
        libc::EINVAL => Class::Einval,
        libc::EIO => Class::Eio,
        libc::EISDIR => Class::Eisdir,
        libc::EMFILE => Class::Emfile,
        libc::EMLINK => Class::Emlink,
        libc::ENAMETOOLONG => Class::Enametoolong,
        libc::ENFILE => Class::Enfile,
        libc::ENODEV => Class::Enodev,
        libc::ENOENT => Class::Enoent,
        libc::ENOEXEC => Class::Enoexec,
        libc::ENOLCK => Class::Enolck,
        libc::ENOMEM => Class::Enomem,
        libc::ENOSPC => Class::Enospc,
        libc::ENOSYS => Class::Enosys,
        libc::ENOTDIR => Class::Enotdir,
        libc::ENOTEMPTY => Class::Enotempty,
        libc::ENOTTY => Class::Enotty,
        libc::ENXIO => Class::Enxio,
        libc::EPERM => Class::Eperm,
        libc::EPIPE => Class::Epipe,
        libc::ERANGE => Class::Erange,
        libc::EROFS => Class::Erofs,
        libc::ESPIPE => Class::Espipe,
        libc::ESRCH => Class::Esrch,
        libc::EXDEV => Class::Exdev,
        _ => Class::Syserror,
    }
}

/// Throws "cannot `action`: the reason", or the signal that interrupted the action.
#[cold]
pub fn system_error(vm: &mut Mutator, action: impl Display, error: io::Error) -> Thrown {
    if error.kind() == io::ErrorKind::Interrupted
        && let Err(signal) = vm.check_signal()
    {
        return signal;
    }
    let text = error.to_string();
    let reason = text.split(" (os error").next().unwrap_or_default();
    vm.raise(error.raw_os_error().map_or(Class::Syserror, class_of), format_args!("cannot {action}: {reason}"))
}
