//! The standard classes: the exception hierarchy, and `io.file`.

use super::Space;

#[derive(Clone, Copy, Debug)]
pub struct ClassInfo {
    pub class: Class,
    pub space: Space,
    pub name: &'static str,
    pub base: Option<Class>,
}

macro_rules! classes {
    (@base) => { None };
    (@base $base:ident) => { Some(Class::$base) };
    ($($class:ident = $space:ident $name:literal $(< $base:ident)?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum Class { $($class,)* }

        /// Indexed by [`Class`]. Each class is followed by its subclasses.
        pub const CLASSES: &[ClassInfo] = &[
            $(ClassInfo { class: Class::$class, space: Space::$space, name: $name, base: classes!(@base $($base)?) },)*
        ];
    };
}

impl Class {
    pub fn info(self) -> &'static ClassInfo {
        &CLASSES[self as usize]
    }

    /// This class, its base, and so on.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |class| class.info().base)
    }

    pub fn has_message(self) -> bool {
        self.info().base.is_some()
    }
}

classes! {
    Except = Lang "except",
    Error = Lang "error" < Except,
    Invop = Lang "invop" < Error,
    Optype = Lang "optype" < Invop,
    Opvalue = Lang "opvalue" < Invop,
    Invindex = Lang "invindex" < Error,
    Indextype = Lang "indextype" < Invindex,
    Indexvalue = Lang "indexvalue" < Invindex,
    Indexop = Lang "indexop" < Invindex,
    Invslice = Lang "invslice" < Error,
    Slicetype = Lang "slicetype" < Invslice,
    Sliceform = Lang "sliceform" < Invslice,
    Invector = Lang "invector" < Error,
    Veclen = Lang "veclen" < Invector,
    Vecform = Lang "vecform" < Invector,
    Matrixform = Lang "matrixform" < Invector,
    Invkey = Lang "invkey" < Error,
    Keyvalue = Lang "keyvalue" < Invkey,
    Keyop = Lang "keyop" < Invkey,
    Invaccess = Lang "invaccess" < Error,
    Accessop = Lang "accessop" < Invaccess,
    Accessvalue = Lang "accessvalue" < Invaccess,
    Immutable = Lang "immutable" < Invaccess,
    Patternmatch = Lang "patternmatch" < Invaccess,
    Deadlock = Lang "deadlock" < Error,
    Syncwait = Lang "syncwait" < Error,
    Assertion = Lang "assertion" < Error,
    Signal = Sys "signal" < Error,
    Sigint = Sys "sigint" < Signal,
    Sigill = Sys "sigill" < Signal,
    Sigabrt = Sys "sigabrt" < Signal,
    Sigfpe = Sys "sigfpe" < Signal,
    Sigterm = Sys "sigterm" < Signal,
    Sigsegv = Sys "sigsegv" < Signal,
    Invenv = Sys "invenv" < Error,
    Invcall = Lang "invcall" < Error,
    Abstrcall = Lang "abstrcall" < Invcall,
    Callop = Lang "callop" < Invcall,
    Partype = Lang "partype" < Invcall,
    Parvalue = Lang "parvalue" < Invcall,
    Parnumber = Lang "parnumber" < Invcall,
    Syncthreadcall = Lang "syncthreadcall" < Invcall,
    Invresult = Lang "invresult" < Invcall,
    Internal = Lang "internal" < Invcall,
    Invinput = Io "invinput" < Invcall,
    Invfmt = Io "invfmt" < Invcall,
    Eof = Io "eof" < Invcall,
    Invencoding = Io "invencoding" < Invcall,
    Syserror = Sys "syserror" < Invcall,
    Eaccess = Sys "eaccess" < Syserror,
    Eagain = Sys "eagain" < Syserror,
    Ebadf = Sys "ebadf" < Syserror,
    Ebusy = Sys "ebusy" < Syserror,
    Echild = Sys "echild" < Syserror,
    Edeadlk = Sys "edeadlk" < Syserror,
    Edom = Sys "edom" < Syserror,
    Eexist = Sys "eexist" < Syserror,
    Efault = Sys "efault" < Syserror,
    Efbig = Sys "efbig" < Syserror,
    Eintr = Sys "eintr" < Syserror,
    Einval = Sys "einval" < Syserror,
    Eio = Sys "eio" < Syserror,
    Eisdir = Sys "eisdir" < Syserror,
    Emfile = Sys "emfile" < Syserror,
    Emlink = Sys "emlink" < Syserror,
    Enametoolong = Sys "enametoolong" < Syserror,
    Enfile = Sys "enfile" < Syserror,
    Enodev = Sys "enodev" < Syserror,
    Enoent = Sys "enoent" < Syserror,
    Enoexec = Sys "enoexec" < Syserror,
    Enolck = Sys "enolck" < Syserror,
    Enomem = Sys "enomem" < Syserror,
    Enospc = Sys "enospc" < Syserror,
    Enosys = Sys "enosys" < Syserror,
    Enotdir = Sys "enotdir" < Syserror,
    Enotempty = Sys "enotempty" < Syserror,
    Enotty = Sys "enotty" < Syserror,
    Enxio = Sys "enxio" < Syserror,
    Eperm = Sys "eperm" < Syserror,
    Epipe = Sys "epipe" < Syserror,
    Erange = Sys "erange" < Syserror,
    Erofs = Sys "erofs" < Syserror,
    Espipe = Sys "espipe" < Syserror,
    Esrch = Sys "esrch" < Syserror,
    Exdev = Sys "exdev" < Syserror,
    Systemcall = Sys "systemcall" < Invcall,
    Noshell = Sys "noshell" < Systemcall,
    Systemfail = Sys "systemfail" < Systemcall,
    Invextern = Sys "invextern" < Invcall,
    Noextern = Sys "noextern" < Invextern,
    Libclose = Sys "libclose" < Invextern,
    Noexternsupp = Sys "noexternsupp" < Invextern,
    Compile = Sys "compile" < Invextern,
    Invenvar = Sys "invenvar" < Invcall,
    Invregex = Re "invregex" < Invcall,
    Invparser = Yaep "invparser" < Invcall,
    Invgrammar = Yaep "invgrammar" < Invparser,
    Invtoken = Yaep "invtoken" < Invparser,
    Pmemory = Yaep "pmemory" < Invparser,
    Cancelled = Sync "cancelled" < Except,
    File = Io "file",
}
