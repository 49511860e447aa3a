// One program is both a server and its 200 clients, all connected at once.
include "socket";
val clients = 200, server = sockets.stream_server (0, 256, "127.0.0.1");
var connected = 0, answered = 0;
fiber serve (peer) { peer.write (toupper (peer.read (100))); peer.close (); }
fiber listen () { for (var i = 0; i < clients; i++) serve (server.accept ()); }
fiber ask (n) {
  val link = sockets.stream_client ("127.0.0.1", server.port);
  wait (1) connected++;
  wait (connected == clients);
  link.write ("hello " @ n);
  if (link.read (100) == "HELLO " @ n) wait (1) answered++;
}
listen ();
for (var i = 0; i < clients; i++) ask (i);
wait (answered == clients) putln (answered);
// expect: 200
