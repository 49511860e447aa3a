//! The names that the first release declared without a qualifier. The list never grows.

/// In order, for a binary search.
#[rustfmt::skip]
const NAMES: &[&str] = &[
    "abstrcall", "accessop", "accessvalue", "argv", "callop", "chdir", "chgmod", "chomod", "chumod", "close", "closure",
    "cmpv", "context", "csv", "curr_thread", "deadlock", "del", "eltype", "env", "eof", "equal", "error", "except",
    "exit", "fatime", "fctime", "fget", "fgetf", "fgetln", "fgmode", "fgrpn", "file", "filter", "flush", "fmtime",
    "fold", "fomode", "fprint", "fprintln", "fput", "fputf", "fputln", "fscan", "fscanln", "fsize", "ftype", "fuidn",
    "fumode", "gc", "get", "get_encoding", "get_file_encoding", "getcwd", "getf", "getln", "immutable", "indexop",
    "indextype", "indexvalue", "ins", "inside", "insv", "internal", "invaccess", "invcall", "invector", "invencoding",
    "invfmt", "invindex", "invinput", "invkey", "invop", "invresult", "invslice", "io", "isa", "isatty", "json",
    "keyop", "keys", "keyvalue", "lang", "lang_version", "main_thread", "map", "math", "matrixform", "mkdir", "open",
    "optype", "opvalue", "parnumber", "partype", "parvalue", "patternmatch", "pclose", "popen", "print", "println",
    "put", "putf", "putln", "re", "readdir", "remove", "rename", "rev", "rmdir", "scan", "scanln", "seek",
    "set_encoding", "set_file_encoding", "sliceform", "slicetype", "sort", "sprint", "sprintln", "sput", "sputf",
    "sputln", "stderr", "stdin", "stdout", "subv", "syncthreadcall", "syncwait", "sys", "tell", "text", "tolower",
    "toupper", "translit", "transpose", "values", "vecform", "veclen", "version", "yaep",
];

/// Such a name wins over a function that the program declares later, as it always did. Any newer one yields.
pub(super) fn is_in_first_release(name: &str) -> bool {
    NAMES.binary_search(&name).is_ok()
}
