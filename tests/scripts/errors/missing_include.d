include "no_such_file"; // error: missing_include.d:1:9: error: cannot find `no_such_file.d` to include
