// Streams and datagrams between this program's own sockets, on loopback.
include "socket";
expose sockets.*;
val HERE = "127.0.0.1";
fun fails (class_wanted, action) {
  try { action (); put ("no "); } catch (except) { put (isa (e, class_wanted)); }
}

val server = stream_server (0, 5, HERE), client = stream_client (HERE, server.port), peer = server.accept ();
putln (peer.peer_addr, " ", peer.port > 0, " ", client.write ("a\0\xffbc")); // expect: 127.0.0.1 1 5
putln (peer.read (3) == "a\0\xff", " ", peer.read (1 << 60)); // expect: 1 bc
peer.write ("back");
putln (client.read (10)); // expect: back

fails (socket_optype_except, fun { client.read ("1"); });
fails (socket_optype_except, fun { client.write (1); });
fails (socket_optype_except, fun { stream_client (HERE, nil); });
fails (socket_optype_except, fun { stream_server (0, nil, HERE); });
fails (socket_opvalue_except, fun { client.read (-1); });
fails (socket_opvalue_except, fun { client.write ("я"); });
fails (socket_opvalue_except, fun { stream_server (65536, 1, HERE); });
fails (socket_invalid_address_error, fun { stream_server (0, 1, "127.0.0.256"); });
fails (ipc_errs.ipc_eaddrinuse_syserror, fun { stream_server (server.port, 1, HERE); });
putln (); // expect: 111111111

client.close ();
fails (socket_eof_except, fun { peer.read (1); });
fails (sys.ebadf, fun { client.write ("x"); });
fails (sys.syserror, fun { for (;;) peer.write ("x"); });
// An open connection keeps the port ours after the server has gone.
val holder = stream_client (HERE, server.port), held = server.accept ();
server.close ();
fails (ipc_errs.ipc_econnrefused_syserror, fun { stream_client (HERE, server.port); });
putln (); // expect: 1111

val post = dgram_server (0, HERE), sender = dgram_client ();
putln (sender.sendto ("abcdef", HERE, post.port)); // expect: 6
val letter = post.recvfrom (4);
putln (letter.str, " ", letter.peer_addr); // expect: abcd 127.0.0.1
post.sendto ("", letter.peer_addr, letter.port);
val reply = sender.recvfrom (4);
putln (#reply.str, " ", reply.port == post.port); // expect: 0 1
fails (ipc_errs.ipc_emsgsize_syserror, fun { sender.sendto ([70000 : 'x'], HERE, post.port); });
fails (socket_opvalue_except, fun { sender.sendto ("x", HERE, -1); });
fails (socket_optype_except, fun { post.recvfrom (nil); });
sender.close ();
post.close ();
fails (sys.ebadf, fun { post.recvfrom (1); });
putln (); // expect: 1111
