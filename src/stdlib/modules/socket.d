// IPv4 stream and datagram sockets. A builtin that fails gives a negative int.
include "ipcerr";

obj sockets {
  class socket_except () { use except; }
  class socket_optype_except () { use socket_except; }
  class socket_opvalue_except () { use socket_except; }
  class socket_eof_except () { use socket_except; }

  class socket_error (msg = nil) { use error former msg; }
  class socket_invalid_address_error (msg = nil) { use socket_error former msg; }
  class socket_host_not_found_error (msg = nil) { use socket_error former msg; }
  class socket_no_address_error (msg = nil) { use socket_error former msg; }
  class socket_no_recovery_error (msg = nil) { use socket_error former msg; }

  class host_info (val name, val aliases, val ipaddrs) {}
  class serv_info (val name, val aliases, val port, val proto) {}
  priv class datagram (str, peer_addr, port) {}

  priv val EVERY_ADDRESS = "0.0.0.0";

  // `host` is for the message of a failed look-up.
  priv fun succeeded (outcome, host = nil) {
    if (type (outcome) != int || outcome >= 0) return outcome;
    pmatch (-outcome) {
      case 1001: throw socket_invalid_address_error ($"`{host}` is not a valid IPv4 address");
      case 1002: throw socket_host_not_found_error ($"no host is called `{host}`");
      case 1003: throw socket_no_address_error ($"the host `{host}` has no IPv4 address");
      case 1004: throw socket_no_recovery_error ($"the name server gave no answer for `{host}`");
      case number if number in ipc_errs.n2e: throw new ipc_errs.n2e[number];
      case number: builtin.raise_system_error (number);
    }
  }

  priv fun text (value) {
    if (!builtin.is_text (value)) throw socket_optype_except ();
    return value;
  }

  priv fun integer (value) {
    if (type (value) != int) throw socket_optype_except ();
    return value;
  }

  priv fun valid_port (port) {
    if (integer (port) < 0 || port > 65535) throw socket_opvalue_except ();
    return port;
  }

  priv fun receive (handle, length) {
    if (integer (length) < 0) throw socket_opvalue_except ();
    return succeeded (builtin.socket_receive (handle, length));
  }

  priv fun send (handle, bytes, host, port) {
    val count = builtin.socket_send (handle, text (bytes), host, port);
    if (count == nil) throw socket_opvalue_except ();
    return succeeded (count, host);
  }

  priv fun receive_datagram (handle, length) {
    val [bytes, host, port] = receive (handle, length);
    return datagram (bytes, host, port);
  }

  priv fun service (found) { found == nil ? nil : serv_info (found[0], found[1], found[2], found[3]); }

  fun gethostinfo (host) {
    host = host == nil ? "" : text (host);
    val [name, aliases, addresses] = succeeded (builtin.host_lookup (host), host);
    return host_info (name, aliases, addresses);
  }

  fun getservbyname (name, proto) { service (builtin.service_by_name (text (name), text (proto))); }
  fun getservbyport (port, proto) { service (builtin.service_by_port (integer (port), text (proto))); }

  // Only `accept` passes `connection`.
  class stream_client (peer_addr, port, priv val connection = nil) {
    priv val handle = connection != nil ? connection
      : succeeded (builtin.socket_connect (text (peer_addr), valid_port (port)), peer_addr);

    fun read (length) {
      val bytes = receive (handle, length)[0];
      if (#bytes == 0) throw socket_eof_except ();
      return bytes;
    }

    fun write (str) { send (handle, str, nil, 0); }
    fun close () { builtin.socket_close (handle); }
  }

  class stream_server (port, queue_len, address = EVERY_ADDRESS) {
    priv val handle = succeeded (builtin.socket_listen (text (address), valid_port (port), integer (queue_len)), address);
    port = succeeded (builtin.socket_port (handle));

    fun accept () {
      val [connection, peer_addr, peer_port] = succeeded (builtin.socket_accept (handle));
      return stream_client (peer_addr, peer_port, connection);
    }

    fun close () { builtin.socket_close (handle); }
  }

  class dgram_client () {
    priv val handle = succeeded (builtin.socket_for_datagrams (nil, 0));

    fun recvfrom (length) { receive_datagram (handle, length); }
    fun sendto (str, peer_addr, port) { send (handle, str, text (peer_addr), valid_port (port)); }
    fun close () { builtin.socket_close (handle); }
  }

  class dgram_server (port, address = EVERY_ADDRESS) {
    priv val handle = succeeded (builtin.socket_for_datagrams (text (address), valid_port (port)), address);
    port = succeeded (builtin.socket_port (handle));

    fun recvfrom (length) { receive_datagram (handle, length); }
    fun sendto (str, peer_addr, port) { send (handle, str, text (peer_addr), valid_port (port)); }
    fun close () { builtin.socket_close (handle); }
  }
}
