//! Directories, and what the system knows about files.

use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use super::File;
use super::codec::{SystemText, from_system};
use crate::prelude::Class;
use crate::runtime::builtin::Parameter;
use crate::runtime::{Mutator, Result, Text, Value, Vector};
use crate::stdlib::errors::system_error;
use crate::stdlib::strings_from_system;
use crate::system::databases;

/// The letters of one class of users' rights, and their bits.
type Rights = &'static [(u8, u32)];
const OWNER: Rights = &[(b's', libc::S_ISVTX), (b'r', 0o400), (b'w', 0o200), (b'x', 0o100)];
const GROUP: Rights = &[(b'r', 0o40), (b'w', 0o20), (b'x', 0o10)];
const OTHERS: Rights = &[(b'r', 0o4), (b'w', 0o2), (b'x', 0o1)];

fn on_path<'gc, T>(vm: &mut Mutator<'gc>, action: &str, path: &SystemText<'gc>, result: io::Result<T>) -> Result<T> {
    result.map_err(|error| {
        let path = path.quoted(vm);
        system_error(vm, format_args!("{action} {path}"), error)
    })
}

impl<'gc> Parameter<'gc> for Metadata {
    const WANTED: &'static str = "a file or a path";

    fn convert(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        if let Some(file) = File::convert(vm, value)? {
            let mut stream = file.stream();
            let copy = stream.descriptor(vm)?.map_or(Err(rustix::io::Errno::BADF.into()), |it| it.try_clone_to_owned());
            let metadata = copy.and_then(|copy| fs::File::from(copy).metadata());
            return metadata.map(Some).map_err(|error| stream.fail(vm, "examine", error));
        }
        SystemText::convert(vm, value)?
            .map(|path| on_path(vm, "examine", &path, fs::metadata(path.os_str())))
            .transpose()
    }
}

fn letters<'gc>(vm: &mut Mutator<'gc>, file: &Metadata, rights: Rights) -> Result<Vector<'gc>> {
    let granted = rights.iter().filter(|right| file.mode() & right.1 != 0).map(|right| right.0);
    from_system(vm, &granted.collect::<Vec<_>>())
}

fn set_rights<'gc>(vm: &mut Mutator<'gc>, path: &SystemText<'gc>, letters: Text<'gc>, rights: Rights) -> Result<()> {
    let apply = |mode: u32, &(letter, bit): &(u8, u32)| {
        if letters.codes().any(|code| code == u32::from(letter)) { mode | bit } else { mode & !bit }
    };
    let result = fs::metadata(path.os_str()).and_then(|file| {
        fs::set_permissions(path.os_str(), Permissions::from_mode(rights.iter().fold(file.mode(), apply)))
    });
    on_path(vm, "change the rights of", path, result)
}

crate::builtins! { Io;
    /// Gives a file or a directory a new path.
    fn rename(vm, old_path: SystemText, new_path: SystemText) -> () {
        let action = format!("rename {} to", old_path.quoted(vm));
        on_path(vm, &action, &new_path, fs::rename(old_path.os_str(), new_path.os_str()))
    }

    /// Removes a file, or an empty directory.
    fn remove(vm, path: SystemText) -> () {
        let result = fs::remove_file(path.os_str()).or_else(|error| match error.kind() {
            io::ErrorKind::IsADirectory => fs::remove_dir(path.os_str()),
            _ => Err(error),
        });
        on_path(vm, "remove", &path, result)
    }

    /// The names in a directory, "." and ".." among them.
    fn readdir(vm, path: SystemText) -> Vector {
        let dots = [Ok(b".".to_vec()), Ok(b"..".to_vec())].into_iter();
        let names = fs::read_dir(path.os_str()).and_then(|entries| {
            dots.chain(entries.map(|entry| Ok(entry?.file_name().into_vec()))).collect::<io::Result<Vec<_>>>()
        });
        let names = on_path(vm, "read the directory", &path, names)?;
        strings_from_system(vm, names)
    }

    /// Makes a directory.
    fn mkdir(vm, path: SystemText) -> () { on_path(vm, "make the directory", &path, fs::create_dir(path.os_str())) }

    /// Removes an empty directory.
    fn rmdir(vm, path: SystemText) -> () { on_path(vm, "remove the directory", &path, fs::remove_dir(path.os_str())) }

    /// The path of the current directory.
    fn getcwd(vm) -> Vector {
        let path = std::env::current_dir().map_err(|error| system_error(vm, "find the current directory", error))?;
        from_system(vm, path.as_os_str().as_bytes())
    }

    /// Makes a directory the current one.
    fn chdir(vm, path: SystemText) -> () {
        if vm.settings.shares_process {
            return Err(vm.raise(Class::Eperm, "the current directory is the whole process's, so only its main program may change it"));
        }
        on_path(vm, "enter", &path, std::env::set_current_dir(path.os_str()))
    }

    /// 'f' for a plain file, 'd' a directory, 'c' or 'b' a device, 'p' a pipe, 'S' a socket. Links are followed.
    fn ftype(_vm, file: Metadata) -> Value {
        let letter = match file.mode() & libc::S_IFMT {
            libc::S_IFREG => 'f',
            libc::S_IFDIR => 'd',
            libc::S_IFLNK => 'L',
            libc::S_IFCHR => 'c',
            libc::S_IFBLK => 'b',
            libc::S_IFIFO => 'p',
            libc::S_IFSOCK => 'S',
            _ => return Ok(Value::NIL),
        };
        Ok(Value::char(letter.into()))
    }

    /// The name of a file's owner.
    fn fuidn(vm, file: Metadata) -> Vector { from_system(vm, &databases::user_name(file.uid())) }

    /// The name of a file's group.
    fn fgrpn(vm, file: Metadata) -> Vector { from_system(vm, &databases::group_name(file.gid())) }

    /// A file's size in bytes.
    fn fsize(_vm, file: Metadata) -> i64 { Ok(file.size() as i64) }

    /// When a file was last read.
    fn fatime(_vm, file: Metadata) -> i64 { Ok(file.atime()) }

    /// When a file was last written.
    fn fmtime(_vm, file: Metadata) -> i64 { Ok(file.mtime()) }

    /// When a file or its attributes last changed.
    fn fctime(_vm, file: Metadata) -> i64 { Ok(file.ctime()) }

    /// The rights of a file's owner: some of the letters "srwx".
    fn fumode(vm, file: Metadata) -> Vector { letters(vm, &file, OWNER) }

    /// The rights of a file's group: some of the letters "rwx".
    fn fgmode(vm, file: Metadata) -> Vector { letters(vm, &file, GROUP) }

    /// The rights of all other users: some of the letters "rwx".
    fn fomode(vm, file: Metadata) -> Vector { letters(vm, &file, OTHERS) }

    /// Sets the rights of a file's owner.
    fn chumod(vm, path: SystemText, rights: Text) -> () { set_rights(vm, &path, rights, OWNER) }

    /// Sets the rights of a file's group.
    fn chgmod(vm, path: SystemText, rights: Text) -> () { set_rights(vm, &path, rights, GROUP) }

    /// Sets the rights of all other users.
    fn chomod(vm, path: SystemText, rights: Text) -> () { set_rights(vm, &path, rights, OTHERS) }
}
