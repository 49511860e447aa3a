//! The builtins behind `socket.d` and `ipcerr.d`. Those that can fail give the negated number of the error.

use std::cell::RefCell;
use std::io::{self, ErrorKind};
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use socket2::{Domain, SockAddr, Socket, Type};

use super::connection::{Connection, LARGEST_READ};
use super::network::{self, Failure};
use crate::runtime::{Elements, Mutator, Opaque, Result, Text, Value, Vector, Wait};
use crate::stdlib::errors::system_error;
use crate::stdlib::sync::{deadline, has_passed};
use crate::system::databases::{self, Service};

/// With so many more sockets open, or half as many again, a collection closes those that the program has dropped.
const SOCKETS_PER_COLLECTION: usize = 100;
/// A write gives the system at most so many bytes at a time.
const LARGEST_WRITE: usize = 1 << 20;

/// Empty once it is closed.
type Handle = RefCell<Option<Connection>>;
type Outcome<T> = std::result::Result<T, Failure>;

#[derive(Default)]
struct Sockets {
    /// Each open one has a clone.
    counted: Rc<()>,
    /// The fewest that have been open since the last collection that was asked for here.
    fewest: usize,
}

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
    fn raise_system_error(vm, number: i64, action: Option<Text>) -> () {
        Err(system_error(vm, action.map_or("use the socket".into(), |action| action.to_string()), io::Error::from_raw_os_error(number as i32)))
    }

    /// A host's name, aliases and addresses.
    fn host_lookup(vm, name: Text) -> Value {
        let host = look_up(vm, name, Value::NIL, network::host)?;
        outcome(vm, host, |vm, host| {
            let parts = [vm.new_string(&host.name)?.into(), strings(vm, &host.aliases)?, strings(vm, &host.addresses)?];
            Ok(vm.vector_of(&parts)?.into())
        })
    }

    /// A host's address, as a text that the other builtins need not look up.
    fn host_address(vm, name: Text, timeout: Value) -> Value {
        if let Ok(Some(_)) = network::literal_address(&name.utf8()) {
            return Ok(name.into());
        }
        let address = look_up(vm, name, timeout, network::address)?;
        outcome(vm, address, |vm, address| Ok(vm.new_string(&address.to_string())?.into()))
    }

    /// A service's name, aliases, port and protocol, or nil.
    fn service_by_name(vm, name: Text, protocol: Text) -> Option<Vector> {
        databases::service_by_name(&name.utf8(), &protocol.utf8()).map(|found| service(vm, found)).transpose()
    }

    /// A service's name, aliases, port and protocol, or nil.
    fn service_by_port(vm, port: i64, protocol: Text) -> Option<Vector> {
        let found = u16::try_from(port).ok().and_then(|port| databases::service_by_port(port, &protocol.utf8()));
        found.map(|found| service(vm, found)).transpose()
    }

    /// A stream socket that is connected to a host.
    fn socket_connect(vm, host: Text, port: i64, timeout: Option<Value>) -> Value {
        let deadline = deadline(vm, timeout.into())?;
        let attempt = vm.take_progress::<(Socket, SockAddr)>().map_or_else(
            || resolve(host, port).and_then(|address| Ok((network::open(address.domain(), Type::STREAM)?, address))),
            Ok,
        );
        let (socket, address) = match attempt {
            Ok(attempt) => attempt,
            Err(failure) => return Ok(number_of(failure)),
        };
        match socket.connect(&address).map_err(|error| (error.raw_os_error(), error)) {
            Ok(()) | Err((Some(libc::EISCONN), _)) => handle(vm, socket),
            Err((Some(libc::EINPROGRESS | libc::EALREADY), _)) if has_passed(deadline) => Ok(number_of(timed_out())),
            Err((Some(libc::EINPROGRESS | libc::EALREADY), _)) => {
                Err(vm.wait_with(Wait::default().writable(&socket).until(deadline), (socket, address)))
            }
            Err((_, error)) => Ok(number_of(error.into())),
        }
    }

    /// A stream socket that listens.
    fn socket_listen(vm, host: Text, port: i64, backlog: i64) -> Value {
        let backlog = backlog.clamp(0, i32::MAX.into()) as i32;
        outcome(vm, resolve(host, port).and_then(|address| Ok(network::listen(&address, backlog)?)), handle)
    }

    /// A datagram socket, bound unless `host` is nil.
    fn socket_for_datagrams(vm, host: Value, port: i64) -> Value {
        let address = vm.to_text(host)?.map(|host| resolve(host, port)).transpose();
        let socket = address.and_then(|address| {
            let socket = network::open(address.as_ref().map_or(Domain::IPV4, SockAddr::domain), Type::DGRAM)?;
            address.map(|address| socket.bind(&address)).transpose()?;
            Ok(socket)
        });
        outcome(vm, socket, handle)
    }

    /// The next connection's socket, address and port.
    fn socket_accept(vm, socket: Opaque, timeout: Option<Value>) -> Value {
        let accepted = read(vm, socket, timeout, |listener| {
            let (connection, peer) = network::with_descriptors(|| listener.socket.accept())?;
            connection.set_nonblocking(true).map(|()| (connection, peer))
        })?;
        outcome(vm, accepted, |vm, (connection, peer)| {
            let connection = handle(vm, connection)?;
            with_peer(vm, connection, Some(&peer))
        })
    }

    /// The port that a socket is bound to.
    fn socket_port(vm, socket: Opaque) -> Value {
        outcome(vm, with(socket, |it| it.socket.local_addr()), |_, address| Ok(port_of(&address)))
    }

    /// Up to `length` bytes, and a datagram's address and port.
    fn socket_receive(vm, socket: Opaque, length: i64, timeout: Option<Value>) -> Value {
        let received = read(vm, socket, timeout, |it| match it.has_input() {
            true => Ok((it.take(length as usize).to_vec(), None)),
            false => network::receive(&it.socket, length as usize).map(|(bytes, sender)| (bytes, Some(sender))),
        })?;
        outcome(vm, received, |vm, (bytes, sender)| {
            let bytes = vm.new_latin1(&bytes)?;
            with_peer(vm, bytes.into(), sender.as_ref())
        })
    }

    /// The next line, or nil at the end.
    fn socket_line(vm, socket: Opaque, longest: i64, timeout: Value) -> Value {
        if longest as usize > LARGEST_READ {
            vm.need_buffers((longest as usize).saturating_mul(2))?;
        }
        let line = read(vm, socket, Some(timeout), |it| Ok(it.line(longest as usize)?.map(<[u8]>::to_vec)))?;
        outcome(vm, line, |vm, line| Ok(line.map(|line| vm.new_latin1(&line)).transpose()?.into()))
    }

    /// Sends all of `data` to `host`, or if that is nil over the connection. Gives the count, or nil if it is not bytes.
    #[frugal]
    fn socket_send(vm, socket: Opaque, data: Text, host: Value, port: i64, timeout: Option<Value>) -> Value {
        let (deadline, mut sent) = (deadline(vm, timeout.into())?, vm.take_progress().unwrap_or(0));
        if sent == 0 && matches!(data.elements(), Elements::Chars(codes) if codes.iter().any(|&code| code > 0xff)) {
            return Ok(Value::NIL);
        }
        let peer = vm.to_text(host)?.map(|host| resolve(host, port)).transpose();
        let mut wait = None;
        let result = peer.and_then(|peer| with(socket, |it| {
            peer.iter().try_for_each(|peer| suit_family(it, peer))?;
            loop {
                // Another fiber may have shortened it.
                let part = data.elements().part(sent.min(data.len())..data.len().min(sent + LARGEST_WRITE));
                let result = match part {
                    Elements::Bytes(bytes) => network::send(&it.socket, bytes, peer.as_ref()),
                    _ => network::send(&it.socket, &part.iter().map(|code| code.bits() as u8).collect::<Vec<_>>(), peer.as_ref()),
                };
                sent += result.inspect_err(|error| wait = must_wait(error).then(|| Wait::default().writable(&it.socket)))?;
                if sent >= data.len() {
                    return Ok(sent);
                }
            }
        }));
        match wait {
            Some(_) if has_passed(deadline) => Ok(number_of(timed_out())),
            Some(wait) => Err(vm.wait_with(wait.until(deadline), sent)),
            None => outcome(vm, result, |_, count| Ok(count.into())),
        }
    }

    /// Tells the peer that nothing more will be sent.
    fn socket_end_writing(vm, socket: Opaque) -> Value {
        outcome(vm, with(socket, |it| it.socket.shutdown(std::net::Shutdown::Write)), |_, ()| Ok(Value::NIL))
    }

    /// Closes a socket, if it is open.
    fn socket_close(vm, socket: Opaque) -> () {
        socket.get::<Handle>().and_then(RefCell::take).inspect(|it| vm.forget_descriptor(&it.socket));
        Ok(())
    }
}

fn must_wait(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

fn timed_out() -> Failure {
    io::Error::from_raw_os_error(libc::ETIMEDOUT).into()
}

/// Waits for the socket to be readable until `action` can be done.
fn read<'gc, T>(
    vm: &mut Mutator<'gc>,
    handle: Opaque<'gc>,
    timeout: Option<Value<'gc>>,
    action: impl FnOnce(&mut Connection) -> io::Result<T>,
) -> Result<Outcome<T>> {
    let (deadline, mut wait) = (deadline(vm, timeout.into())?, None);
    let result = with(handle, |it| {
        action(it).inspect_err(|error| wait = must_wait(error).then(|| Wait::default().readable(&it.socket)))
    });
    match wait {
        Some(_) if has_passed(deadline) => Ok(Err(timed_out())),
        Some(wait) => Err(vm.wait(wait.until(deadline))),
        None => Ok(result),
    }
}

/// Runs `search` on a thread of its own, since the system's resolver blocks.
fn look_up<'gc, T: Send + 'static>(
    vm: &mut Mutator<'gc>,
    name: Text<'gc>,
    timeout: Value<'gc>,
    search: fn(&str) -> Outcome<T>,
) -> Result<Outcome<T>> {
    let deadline = deadline(vm, timeout)?;
    let answers = match vm.take_progress::<Receiver<Outcome<T>>>() {
        Some(answers) => answers,
        None => {
            let ((sender, answers), name, wakeup) = (mpsc::channel(), name.utf8().into_owned(), vm.wakeup());
            let helper =
                std::thread::Builder::new().spawn(move || sender.send(search(&name)).map(|()| wakeup.wake()).is_ok());
            if let Err(error) = helper {
                return Ok(Err(error.into()));
            }
            answers
        }
    };
    match answers.try_recv() {
        Ok(answer) => Ok(answer),
        Err(TryRecvError::Empty) if has_passed(deadline) => Ok(Err(timed_out())),
        Err(TryRecvError::Empty) => Err(vm.wait_with(Wait::default().on_helper().until(deadline), answers)),
        Err(TryRecvError::Disconnected) => Ok(Err(Failure::NoRecovery)),
    }
}

/// A datagram socket that has no address yet takes the family of its first peer.
fn suit_family(connection: &mut Connection, peer: &SockAddr) -> io::Result<()> {
    if peer.is_ipv6() && connection.socket.local_addr()?.as_socket_ipv4().is_some_and(|own| own.port() == 0) {
        connection.socket = network::open(Domain::IPV6, Type::DGRAM)?;
    }
    Ok(())
}

fn outcome<'gc, T>(
    vm: &mut Mutator<'gc>,
    result: Outcome<T>,
    convert: impl FnOnce(&mut Mutator<'gc>, T) -> Result<Value<'gc>>,
) -> Result<Value<'gc>> {
    result.map_or_else(|failure| Ok(number_of(failure)), |success| convert(vm, success))
}

fn number_of<'gc>(failure: Failure) -> Value<'gc> {
    let number = match failure {
        Failure::System(error) => error.raw_os_error().unwrap_or(libc::EIO),
        // `socket.d` knows these by their numbers.
        Failure::InvalidAddress => 1001,
        Failure::HostNotFound => 1002,
        Failure::NoAddress => 1003,
        Failure::NoRecovery => 1004,
    };
    Value::int((-number).into())
}

fn resolve(host: Text, port: i64) -> Outcome<SockAddr> {
    network::resolve(&host.utf8(), port as u16)
}

fn with<T>(handle: Opaque, action: impl FnOnce(&mut Connection) -> io::Result<T>) -> Outcome<T> {
    let result = handle.get::<Handle>().and_then(|socket| socket.borrow_mut().as_mut().map(action));
    Ok(result.unwrap_or_else(|| Err(io::Error::from_raw_os_error(libc::EBADF)))?)
}

fn handle<'gc>(vm: &mut Mutator<'gc>, socket: Socket) -> Result<Value<'gc>> {
    let sockets = vm.state::<Sockets>();
    let (counted, open) = (sockets.counted.clone(), Rc::strong_count(&sockets.counted));
    sockets.fewest = sockets.fewest.min(open);
    if open > sockets.fewest + SOCKETS_PER_COLLECTION.max(sockets.fewest / 2) {
        sockets.fewest = open;
        vm.request_full_collection();
    }
    Ok(vm.new_opaque(Handle::new(Some(Connection::new(socket, counted))), size_of::<Handle>()).into())
}

fn port_of<'gc>(address: &SockAddr) -> Value<'gc> {
    address.as_socket().map(|address| i64::from(address.port())).into()
}

fn with_peer<'gc>(vm: &mut Mutator<'gc>, first: Value<'gc>, peer: Option<&SockAddr>) -> Result<Value<'gc>> {
    let host = peer
        .and_then(SockAddr::as_socket)
        .map(|peer| vm.new_string(&peer.ip().to_canonical().to_string()))
        .transpose()?;
    Ok(vm.vector_of(&[first, host.into(), peer.map(port_of).into()])?.into())
}

fn strings<'gc>(vm: &mut Mutator<'gc>, items: &[impl ToString]) -> Result<Value<'gc>> {
    let strings = items.iter().map(|item| Ok(vm.new_string(&item.to_string())?.into())).collect::<Result<Vec<_>>>()?;
    Ok(vm.vector_of(&strings)?.into())
}

fn service<'gc>(vm: &mut Mutator<'gc>, service: Service) -> Result<Vector<'gc>> {
    let (name, protocol) = (vm.new_string(&service.name)?, vm.new_string(&service.protocol)?);
    let aliases = strings(vm, &service.aliases)?;
    vm.vector_of(&[name.into(), aliases, Value::int(service.port.into()), protocol.into()])
}
