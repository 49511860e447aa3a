//! The builtins behind `socket.d` and `ipcerr.d`. Those that can fail give the negated number of the error.

use std::cell::RefCell;
use std::io;

use socket2::{SockAddr, Socket, Type};

use super::network::{self, Failure, Service};
use crate::runtime::{Opaque, Result, Text, Value, Vector, Vm};
use crate::stdlib::errors::system_error;

/// A socket counts as this much memory, so that the collector closes dead ones before descriptors run out.
const SOCKET_WEIGHT: usize = 256 << 10;

/// Empty once it is closed.
type Handle = RefCell<Option<Socket>>;

macro_rules! numbered {
    ($($name:ident)*) => { &[$((stringify!($name), libc::$name)),*] };
}

const NETWORK_ERRORS: &[(&str, i32)] = numbered!(
    EADDRINUSE EADDRNOTAVAIL EAFNOSUPPORT EALREADY ECONNABORTED ECONNREFUSED ECONNRESET EDESTADDRREQ EHOSTDOWN
    EHOSTUNREACH EINPROGRESS EISCONN EMSGSIZE ENETDOWN ENETRESET ENETUNREACH ENOBUFS ENOPROTOOPT ENOSR ENOTCONN ENOTSOCK
    EOPNOTSUPP EPFNOSUPPORT EPROTONOSUPPORT EPROTOTYPE ESHUTDOWN ESOCKTNOSUPPORT ETIMEDOUT ETOOMANYREFS
);

crate::builtins! { Hidden;
    /// The number of the network error with this name.
    fn error_number(_vm, name: Text) -> Option<i64> {
        Ok(NETWORK_ERRORS.iter().find(|error| error.0 == name.utf8()).map(|error| error.1.into()))
    }

    /// What the system says for an error number.
    fn error_text(vm, number: i64) -> Text {
        vm.new_string(&io::Error::from_raw_os_error(number as i32).to_string())
    }

    /// Throws the exception of `sys` for an error number.
    fn raise_system_error(vm, number: i64) -> () {
        Err(system_error(vm, "use the socket", io::Error::from_raw_os_error(number as i32)))
    }

    /// A host's name, aliases and addresses.
    fn host_lookup(vm, name: Text) -> Value {
        outcome(vm, network::host(&name.utf8()), |vm, host| {
            let parts = [vm.new_string(&host.name)?.into(), strings(vm, &host.aliases)?, strings(vm, &host.addresses)?];
            Ok(vm.vector_of(&parts)?.into())
        })
    }

    /// A service's name, aliases, port and protocol, or nil.
    fn service_by_name(vm, name: Text, protocol: Text) -> Option<Vector> {
        network::service_by_name(&name.utf8(), &protocol.utf8()).map(|found| service(vm, found)).transpose()
    }

    /// A service's name, aliases, port and protocol, or nil.
    fn service_by_port(vm, port: i64, protocol: Text) -> Option<Vector> {
        let found = u16::try_from(port).ok().and_then(|port| network::service_by_port(port, &protocol.utf8()));
        found.map(|found| service(vm, found)).transpose()
    }

    /// A stream socket that is connected to a host.
    fn socket_connect(vm, host: Text, port: i64) -> Value {
        let socket = resolve(host, port).and_then(|address| {
            let socket = network::open(Type::STREAM)?;
            socket.connect(&address)?;
            Ok(socket)
        });
        outcome(vm, socket, handle)
    }

    /// A stream socket that listens.
    fn socket_listen(vm, host: Text, port: i64, backlog: i64) -> Value {
        let backlog = backlog.clamp(0, i32::MAX.into()) as i32;
        outcome(vm, resolve(host, port).and_then(|address| Ok(network::listen(&address, backlog)?)), handle)
    }

    /// A datagram socket, bound unless `host` is nil.
    fn socket_for_datagrams(vm, host: Value, port: i64) -> Value {
        let host = vm.to_text(host)?;
        let socket = network::open(Type::DGRAM).map_err(Failure::from).and_then(|socket| {
            if let Some(host) = host {
                socket.bind(&resolve(host, port)?)?;
            }
            Ok(socket)
        });
        outcome(vm, socket, handle)
    }

    /// The next connection's socket, address and port.
    fn socket_accept(vm, socket: Opaque) -> Value {
        outcome(vm, with(socket, Socket::accept), |vm, (connection, peer)| {
            let connection = handle(vm, connection)?;
            with_peer(vm, connection, &peer)
        })
    }

    /// The port that a socket is bound to.
    fn socket_port(vm, socket: Opaque) -> Value {
        outcome(vm, with(socket, Socket::local_addr), |_, address| Ok(port_of(&address)))
    }

    /// Up to `length` bytes, and a datagram's address and port.
    fn socket_receive(vm, socket: Opaque, length: i64) -> Value {
        outcome(vm, with(socket, |socket| network::receive(socket, length as usize)), |vm, (bytes, sender)| {
            let bytes = vm.new_latin1(&bytes)?;
            with_peer(vm, bytes.into(), &sender)
        })
    }

    /// Sends to `host`, or if that is nil over the connection. Gives the count, or nil if `data` is not all bytes.
    fn socket_send(vm, socket: Opaque, data: Text, host: Value, port: i64) -> Value {
        let Some(bytes) = data.codes().map(|code| code.try_into().ok()).collect::<Option<Vec<u8>>>() else {
            return Ok(Value::NIL);
        };
        let peer = vm.to_text(host)?.map(|host| resolve(host, port)).transpose();
        let sent = peer.and_then(|peer| with(socket, |socket| network::send(socket, &bytes, peer.as_ref())));
        outcome(vm, sent, |_, count| Ok(count.into()))
    }

    /// Closes a socket, if it is open.
    fn socket_close(_vm, socket: Opaque) -> () {
        drop(socket.get::<Handle>().map(RefCell::take));
        Ok(())
    }
}

fn outcome<T>(
    vm: &mut Vm,
    result: std::result::Result<T, Failure>,
    convert: impl FnOnce(&mut Vm, T) -> Result<Value>,
) -> Result<Value> {
    let number = match result {
        Ok(success) => return convert(vm, success),
        Err(Failure::System(error)) => error.raw_os_error().unwrap_or(libc::EIO),
        // `socket.d` knows these by their numbers.
        Err(Failure::InvalidAddress) => 1001,
        Err(Failure::HostNotFound) => 1002,
        Err(Failure::NoAddress) => 1003,
        Err(Failure::NoRecovery) => 1004,
    };
    Ok(Value::int((-number).into()))
}

fn resolve(host: Text, port: i64) -> std::result::Result<SockAddr, Failure> {
    network::resolve(&host.utf8(), port as u16)
}

fn with<T>(handle: Opaque, action: impl FnOnce(&Socket) -> io::Result<T>) -> std::result::Result<T, Failure> {
    let result = handle.get::<Handle>().and_then(|socket| socket.borrow().as_ref().map(action));
    Ok(result.unwrap_or_else(|| Err(io::Error::from_raw_os_error(libc::EBADF)))?)
}

fn handle(vm: &mut Vm, socket: Socket) -> Result<Value> {
    Ok(vm.new_opaque(Handle::new(Some(socket)), SOCKET_WEIGHT).into())
}

fn port_of(address: &SockAddr) -> Value {
    address.as_socket().map(|address| i64::from(address.port())).into()
}

fn with_peer(vm: &mut Vm, first: Value, peer: &SockAddr) -> Result<Value> {
    let host = peer.as_socket().map(|peer| vm.new_string(&peer.ip().to_string())).transpose()?;
    Ok(vm.vector_of(&[first, host.into(), port_of(peer)])?.into())
}

fn strings(vm: &mut Vm, items: &[impl ToString]) -> Result<Value> {
    let strings = items.iter().map(|item| Ok(vm.new_string(&item.to_string())?.into())).collect::<Result<Vec<_>>>()?;
    Ok(vm.vector_of(&strings)?.into())
}

fn service(vm: &mut Vm, service: Service) -> Result<Vector> {
    let (name, protocol) = (vm.new_string(&service.name)?, vm.new_string(&service.protocol)?);
    let aliases = strings(vm, &service.aliases)?;
    vm.vector_of(&[name.into(), aliases, Value::int(service.port.into()), protocol.into()])
}
