// Stream and datagram sockets. A builtin that fails gives a negative int.
include "ipcerr";

obj sockets {
  class socket_except () { use except; }
  class socket_optype_except () { use socket_except; var msg = "an argument has the wrong type"; }
  class socket_opvalue_except () { use socket_except; var msg = "an argument is out of range"; }
  class socket_eof_except () { use socket_except; var msg = "the peer has closed the connection"; }

  class socket_error (msg = nil) { use error former msg; }
  class socket_invalid_address_error (msg = nil) { use socket_error former msg; }
  class socket_host_not_found_error (msg = nil) { use socket_error former msg; }
  class socket_no_address_error (msg = nil) { use socket_error former msg; }
  class socket_no_recovery_error (msg = nil) { use socket_error former msg; }

  class host_info (val name, val aliases, val ipaddrs) {}
  class serv_info (val name, val aliases, val port, val proto) {}
  priv class datagram (str, peer_addr, port) {}

  priv val EVERY_ADDRESS = "0.0.0.0", LONGEST_LINE = 1 << 20;

  priv fun saying (exception, message) {
    exception.msg = message;
    return exception;
  }

  // The other parameters are for the message of a failure.
  priv fun succeeded (outcome, action, host = nil, port = nil) {
    if (type (outcome) != int || outcome >= 0) return outcome;
    val what = action @ (host == nil ? "" : " " @ host) @ (port == nil ? "" : ", port " @ port);
    pmatch (-outcome) {
      case 1001: throw socket_invalid_address_error ($"`{host}` is not a valid address");
      case 1002: throw socket_host_not_found_error ($"no host is called `{host}`");
      case 1003: throw socket_no_address_error ($"the host `{host}` has no address");
      case 1004: throw socket_no_recovery_error ($"the name server gave no answer for `{host}`");
      case number if number in ipc_errs.n2e:
        throw saying (new ipc_errs.n2e[number], $"cannot {what}: {ipc_errs.n2e[number].msg}");
      case number: builtin.raise_system_error (number, what);
    }
  }

  priv fun text (value) {
    if (!builtin.is_text (value)) throw saying (socket_optype_except (), $"a string is needed, not {inspect (value)}");
    return value;
  }

  priv fun integer (value) {
    if (type (value) != int) throw saying (socket_optype_except (), $"an int is needed, not {inspect (value)}");
    return value;
  }

  priv fun valid_port (port) {
    if (integer (port) < 0 || port > 65535) throw saying (socket_opvalue_except (), $"there is no port {port}");
    return port;
  }

  priv fun valid_length (length) {
    if (integer (length) < 0) throw saying (socket_opvalue_except (), $"a length cannot be {length}");
    return length;
  }

  priv fun address_of (host, timeout = nil) {
    succeeded (builtin.host_address (text (host), timeout), "look up", host);
  }

  // `address` is nil for a connection.
  priv fun send (handle, bytes, address, host, port, timeout) {
    val count = builtin.socket_send (handle, text (bytes), address, port, timeout);
    if (count == nil) throw saying (socket_opvalue_except (), "a character above 255 cannot be sent");
    return succeeded (count, "send to", host, port);
  }

  priv fun receive_datagram (handle, length, timeout) {
    val [bytes, host, port] = succeeded (builtin.socket_receive (handle, valid_length (length), timeout), "receive");
    return datagram (bytes, host, port);
  }

  priv fun send_datagram (handle, bytes, host, port, timeout) {
    send (handle, bytes, address_of (host, timeout), host, valid_port (port), timeout);
  }

  priv fun service (found) { found == nil ? nil : serv_info (found[0], found[1], found[2], found[3]); }

  fun gethostinfo (host) {
    host = host == nil ? "" : text (host);
    val [name, aliases, addresses] = succeeded (builtin.host_lookup (host), "look up", host);
    return host_info (name, aliases, addresses);
  }

  fun getservbyname (name, proto) { service (builtin.service_by_name (text (name), text (proto))); }
  fun getservbyport (port, proto) { service (builtin.service_by_port (integer (port), text (proto))); }

  // `accept` passes its connection in the place of `timeout`.
  class stream_client (peer_addr, port, timeout = nil) {
    priv val handle = type (timeout) == hideblock ? timeout
        : succeeded (builtin.socket_connect (address_of (peer_addr, timeout), valid_port (port), timeout), "connect to",
            peer_addr, port);
    if (type (timeout) == hideblock) timeout = nil;

    fun read (length) {
      val outcome = builtin.socket_receive (handle, valid_length (length), timeout);
      val bytes = succeeded (outcome, "read from", peer_addr, port)[0];
      if (#bytes == 0) throw socket_eof_except ();
      return bytes;
    }

    priv fun line (longest) {
      succeeded (builtin.socket_line (handle, longest, timeout), "read a line from", peer_addr, port);
    }

    fun read_line (longest = LONGEST_LINE) {
      val found = line (valid_length (longest));
      if (found == nil) throw socket_eof_except ();
      return found;
    }

    // For `for (val line of connection)`.
    fun next () {
      val found = line (LONGEST_LINE);
      if (found == nil) throw eof ("the peer has closed the connection");
      return found;
    }

    fun write (str) { send (handle, str, nil, peer_addr, port, timeout); }
    fun end_writing () { succeeded (builtin.socket_end_writing (handle), "end the stream to", peer_addr, port); }
    fun close () { builtin.socket_close (handle); }
  }

  class stream_server (port, queue_len, address = EVERY_ADDRESS) {
    var timeout = nil;
    priv val handle = succeeded (builtin.socket_listen (address_of (address), valid_port (port), integer (queue_len)),
        "listen on", address, port);
    port = succeeded (builtin.socket_port (handle), "find the port");

    fun accept () {
      val [connection, peer_addr, peer_port] = succeeded (builtin.socket_accept (handle, timeout), "accept on", address,
          port);
      return stream_client (peer_addr, peer_port, connection);
    }

    fun close () { builtin.socket_close (handle); }
  }

  class dgram_client () {
    var timeout = nil;
    priv val handle = succeeded (builtin.socket_for_datagrams (nil, 0), "open a socket");

    fun recvfrom (length) { receive_datagram (handle, length, timeout); }
    fun sendto (str, peer_addr, port) { send_datagram (handle, str, peer_addr, port, timeout); }
    fun close () { builtin.socket_close (handle); }
  }

  class dgram_server (port, address = EVERY_ADDRESS) {
    var timeout = nil;
    priv val handle = succeeded (builtin.socket_for_datagrams (address_of (address), valid_port (port)), "listen on",
        address, port);
    port = succeeded (builtin.socket_port (handle), "find the port");

    fun recvfrom (length) { receive_datagram (handle, length, timeout); }
    fun sendto (str, peer_addr, port) { send_datagram (handle, str, peer_addr, port, timeout); }
    fun close () { builtin.socket_close (handle); }
  }
}
