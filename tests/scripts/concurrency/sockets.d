include "socket";
val server = sockets.stream_server (0, 5, "127.0.0.1");
server.timeout = 0.002;
putln (try (server.accept (), ipc_errs.ipc_etimedout_syserror)); // expect: 0
server.timeout = nil;
val client = sockets.stream_client ("localhost", server.port, 60), peer = server.accept ();

// Lines and bytes mix, and a line that times out loses nothing.
client.write ("one\r\ntwo\nrawthr");
println ([peer.read_line (), peer.read_line (), peer.read (3)]); // expect: ["one", "two", "raw"]
peer.timeout = 0.002;
try { peer.read_line (); } catch (ipc_errs.ipc_etimedout_syserror) { putln (re.gsub ("[0-9]+:", e.msg, "N:")); }
// expect: cannot read a line from 127.0.0.1, port N: Connection timed out (os error 110)
peer.timeout = nil;
client.write ("ee\nlong line\n");
putln (peer.read_line (), try (peer.read_line (4), ipc_errs.ipc_emsgsize_syserror)); // expect: three0

// A write sends everything, while the reader's fiber runs.
fiber flood () { putln (client.write ([8000000 : 'x'])); client.write ("\nlast"); client.end_writing (); }
flood ();
for (var count = 0; count < 8000000;) count += #peer.read (8000000 - count); // expect: 8000000
for (val line of peer) println (line);
// expect: ""
// expect: "last"
putln (try (peer.read (1), sockets.socket_eof_except)); // expect: 0

// Closing a socket ends the wait of another fiber.
fiber listen () { putln (try (server.accept (), sys.ebadf)); }
val listener = listen ();
sys.sleep (0.002);
server.close ();
sync.join (listener); // expect: 0
putln (try (sockets.stream_client ("127.0.0.1", server.port), ipc_errs.ipc_econnrefused_syserror)); // expect: 0

// IPv6, where the machine has it.
fun over_ipv6 () {
  val six = sockets.stream_server (0, 5, "::1"), link = sockets.stream_client ("::1", six.port);
  val datagrams = sockets.dgram_server (0, "::1");
  sockets.dgram_client ().sendto ("hi", "::1", datagrams.port);
  six.accept ().peer_addr == "::1" && datagrams.recvfrom (9).str == "hi";
}
putln (!try (sockets.stream_server (0, 5, "::1"), sys.syserror) || over_ipv6 ()); // expect: 1
