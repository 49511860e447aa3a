//! Sockets, and the addresses of hosts.

use std::ffi::CString;
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};

use socket2::{Domain, SockAddr, Socket, Type};

use super::connection::LARGEST_READ;
use crate::system::c_library;
use crate::system::databases::{self, Host};

#[derive(Debug)]
pub enum Failure {
    System(io::Error),
    InvalidAddress,
    HostNotFound,
    NoAddress,
    /// The name server failed.
    NoRecovery,
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::System(error)
    }
}

/// Looks up a name or a dotted address. The empty name is this machine's.
pub fn host(name: &str) -> Result<Host, Failure> {
    let own_name;
    let name = if name.is_empty() {
        own_name = gethostname::gethostname();
        own_name.to_str().ok_or(Failure::InvalidAddress)?
    } else {
        name
    };
    let address = dotted_address(name)?;
    let name = CString::new(name).map_err(|_| Failure::InvalidAddress)?;
    databases::host(&name, address).map_err(|code| match code {
        databases::HOST_NOT_FOUND => Failure::HostNotFound,
        databases::NO_DATA => Failure::NoAddress,
        _ => Failure::NoRecovery,
    })
}

/// The address, if `name` is meant as one.
fn dotted_address(name: &str) -> Result<Option<Ipv4Addr>, Failure> {
    let is_dotted = name.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    is_dotted.then(|| name.parse().map_err(|_| Failure::InvalidAddress)).transpose()
}

/// The address that `name` spells, or nothing if it has to be looked up.
pub fn literal_address(name: &str) -> Result<Option<IpAddr>, Failure> {
    if name.contains(':') {
        return name.parse().map(Some).map_err(|_| Failure::InvalidAddress);
    }
    if name.is_empty() { Ok(None) } else { Ok(dotted_address(name)?.map(IpAddr::from)) }
}

/// A name's IPv4 address, or if it has none its IPv6 address.
pub fn address(name: &str) -> Result<IpAddr, Failure> {
    if let Some(address) = literal_address(name)? {
        return Ok(address);
    }
    match host(name).and_then(|host| host.addresses.first().copied().ok_or(Failure::NoAddress)) {
        Ok(address) => Ok(address.into()),
        Err(Failure::NoRecovery) => Err(Failure::NoRecovery),
        Err(failure) => (name, 0).to_socket_addrs().ok().and_then(|mut all| Some(all.next()?.ip())).ok_or(failure),
    }
}

pub fn resolve(name: &str, port: u16) -> Result<SockAddr, Failure> {
    Ok(SocketAddr::new(address(name)?, port).into())
}

/// Runs `open` again, with the process's soft limit on descriptors lifted, if it has met that limit.
pub fn with_descriptors<T>(open: impl Fn() -> io::Result<T>) -> io::Result<T> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    match open() {
        Err(error) if error.raw_os_error() == Some(libc::EMFILE) && crate::system::signals::are_ours() => {
            let maximum = getrlimit(Resource::Nofile).maximum;
            setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).map_err(|_| error)?;
            open()
        }
        result => result,
    }
}

pub fn open(domain: Domain, kind: Type) -> io::Result<Socket> {
    let socket = with_descriptors(|| Socket::new(domain, kind, None))?;
    socket.set_nonblocking(true)?;
    if kind == Type::STREAM {
        // A write sends all that it has, so there is nothing to wait for. Accepted sockets inherit this.
        socket.set_tcp_nodelay(true)?;
    }
    Ok(socket)
}

pub fn listen(address: &SockAddr, backlog: i32) -> io::Result<Socket> {
    let socket = open(address.domain(), Type::STREAM)?;
    // Lets a server start again while its last connections linger.
    socket.set_reuse_address(true)?;
    socket.bind(address)?;
    socket.listen(backlog)?;
    Ok(socket)
}

/// Up to `length` bytes, and for a datagram its sender.
pub fn receive(socket: &Socket, length: usize) -> io::Result<(Vec<u8>, SockAddr)> {
    c_library::receive(socket, length.min(LARGEST_READ))
}

/// Sends to `peer`, or over the connection. A closed connection is an error, not a signal.
pub fn send(socket: &Socket, bytes: &[u8], peer: Option<&SockAddr>) -> io::Result<usize> {
    match peer {
        Some(peer) => socket.send_to_with_flags(bytes, peer, libc::MSG_NOSIGNAL),
        None => socket.send_with_flags(bytes, libc::MSG_NOSIGNAL),
    }
}
