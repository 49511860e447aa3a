// An HTTP/1.1 server with a fiber for each connection: `dino http_server.d 8080` serves this machine until Ctrl-C.
// With no port, it asks itself two questions and ends.
include "socket";

val IDLE_SECONDS = 300, LARGEST_BODY = 1 << 20, MOST_HEADERS = 100;

class bad_request (msg) { use error former msg; }
class request (method, target, body, keeps_alive) {}

fun read_request (peer) {
  val words = re.split (peer.read_line (8192), " ");
  if (#words != 3) throw bad_request ("the first line needs three words");
  var length = 0, keeps_alive = words[2] == "HTTP/1.1", headers = 0;
  for (var line = peer.read_line (8192); line != ""; line = peer.read_line (8192)) {
    headers++;
    if (headers > MOST_HEADERS) throw bad_request ("too many headers");
    line = tolower (line);
    if (text.starts_with (line, "content-length:")) length = int (text.trim (subv (line, 15)));
    else if (text.starts_with (line, "connection:")) keeps_alive = text.trim (subv (line, 11)) != "close";
    else if (text.starts_with (line, "transfer-encoding:")) throw bad_request ("a body needs a length");
  }
  if (length < 0 || length > LARGEST_BODY) throw bad_request ("the body is too large");
  var body = "";
  while (#body < length) body @= peer.read (length - #body);
  request (words[0], words[1], body, keeps_alive);
}

fun respond (peer, status, body) {
  peer.write ($"HTTP/1.1 {status}\r\nContent-Type: text/plain\r\nContent-Length: {#body}\r\n\r\n{body}");
}

fun answer (peer, asked) {
  if (asked.method == "GET" && asked.target == "/") respond (peer, "200 OK", "Hello, world\n");
  else if (asked.method == "POST" && asked.target == "/shout") respond (peer, "200 OK", toupper (asked.body));
  else respond (peer, "404 Not Found", "Not found\n");
}

fiber serve (peer) {
  peer.timeout = IDLE_SECONDS;
  try {
    for (var keeps_alive = true; keeps_alive;) {
      val asked = read_request (peer);
      answer (peer, asked);
      keeps_alive = asked.keeps_alive;
    }
  } catch (bad_request) {
    try (respond (peer, "400 Bad Request", e.msg @ "\n"), sys.syserror);
  } catch (sockets.socket_except, sys.syserror) {
    // The client has gone, or has been silent for too long.
  } finally {
    peer.close ();
  }
}

fiber listen (server) { for (;;) serve (server.accept ()); }

val server = sockets.stream_server (#argv > 0 ? int (argv[0]) : 0, 4096, "127.0.0.1"), listener = listen (server);
if (#argv > 0) {
  fputln (stderr, $"listening on port {server.port}");
} else {
  val client = sockets.stream_client ("127.0.0.1", server.port);
  client.write ("GET / HTTP/1.1\r\n\r\nPOST /shout HTTP/1.1\r\nContent-Length: 3\r\nConnection: close\r\n\r\nhi\n");
  for (val line of client)
    if (line != "" && !text.starts_with (line, "Content")) putln (line);
  sync.cancel (listener);
}
// expect: HTTP/1.1 200 OK
// expect: Hello, world
// expect: HTTP/1.1 200 OK
// expect: HI
