// Look-ups that the machine answers from its own files.
include "socket";
val host = sockets.gethostinfo ("localhost");
println (host.ipaddrs[0], type (host.aliases) == vec); // expect: "127.0.0.1"1
putln (#sockets.gethostinfo ("127.0.0.1").name > 0); // expect: 1
try { sockets.gethostinfo ("127.0.0.1.1"); } catch (sockets.socket_error) { putln (e.msg); }
// expect: `127.0.0.1.1` is not a valid address

// A small system has no database of services.
val by_name = sockets.getservbyname ("ssh", "tcp"), by_port = sockets.getservbyport (22, "tcp");
putln (by_name == nil ? by_port == nil : by_name.port == 22 && by_port.name == "ssh" && by_port.proto == "tcp"); // expect: 1
println ([sockets.getservbyname ("no such", "tcp"), sockets.getservbyport (65536 + 22, "tcp")]); // expect: [nil, nil]
putln (try (sockets.gethostinfo (1), sockets.socket_optype_except),
       try (sockets.getservbyname (22, "tcp"), sockets.socket_optype_except),
       try (sockets.getservbyport ("22", "tcp"), sockets.socket_optype_except)); // expect: 000
