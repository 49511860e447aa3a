//! Sockets, and the system's databases of hosts and services.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::sync::{Mutex, PoisonError};

use socket2::{Domain, SockAddr, Socket, Type};

use super::connection::LARGEST_READ;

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

pub struct Host {
    pub name: String,
    pub aliases: Vec<String>,
    pub addresses: Vec<Ipv4Addr>,
}

pub struct Service {
    pub name: String,
    pub aliases: Vec<String>,
    pub port: u16,
    pub protocol: String,
}

// `getaddrinfo` gives no aliases, so these older calls are needed.
unsafe extern "C" {
    fn gethostbyname(name: *const c_char) -> *mut libc::hostent;
    fn gethostbyaddr(address: *const c_void, length: libc::socklen_t, family: c_int) -> *mut libc::hostent;
    fn __h_errno_location() -> *mut c_int;
}
const HOST_NOT_FOUND: c_int = 1;
const NO_DATA: c_int = 4;

/// Held from a database call until its static result is copied.
static DATABASES: Mutex<()> = Mutex::new(());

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
    let _guard = DATABASES.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the arguments outlive the calls. A result is null or an IPv4 entry that lasts while the lock is held.
    unsafe {
        let entry = match address.map(|address| address.octets()) {
            Some(octets) => gethostbyaddr(octets.as_ptr().cast(), 4, libc::AF_INET),
            None => gethostbyname(name.as_ptr()),
        };
        let entry = entry.as_ref().ok_or_else(|| match *__h_errno_location() {
            HOST_NOT_FOUND => Failure::HostNotFound,
            NO_DATA => Failure::NoAddress,
            _ => Failure::NoRecovery,
        })?;
        let addresses = list(entry.h_addr_list, |address| address.cast::<[u8; 4]>().read().into());
        Ok(Host { name: text(entry.h_name), aliases: list(entry.h_aliases, |alias| text(alias)), addresses })
    }
}

pub fn service_by_name(name: &str, protocol: &str) -> Option<Service> {
    let (name, protocol) = (CString::new(name).ok()?, CString::new(protocol).ok()?);
    // SAFETY: both strings outlive the call.
    service(|| unsafe { libc::getservbyname(name.as_ptr(), protocol.as_ptr()) })
}

pub fn service_by_port(port: u16, protocol: &str) -> Option<Service> {
    let protocol = CString::new(protocol).ok()?;
    // SAFETY: the string outlives the call.
    service(|| unsafe { libc::getservbyport(port.to_be().into(), protocol.as_ptr()) })
}

fn service(look_up: impl FnOnce() -> *mut libc::servent) -> Option<Service> {
    let _guard = DATABASES.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the result is null or an entry that lasts while the lock is held.
    unsafe {
        let entry = look_up().as_ref()?;
        let (aliases, port) = (list(entry.s_aliases, |alias| text(alias)), u16::from_be(entry.s_port as u16));
        Some(Service { name: text(entry.s_name), aliases, port, protocol: text(entry.s_proto) })
    }
}

/// # Safety
/// `string` is a C string.
unsafe fn text(string: *const c_char) -> String {
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}

/// # Safety
/// `items` is an array that ends in a null pointer.
unsafe fn list<T>(items: *const *mut c_char, read: impl Fn(*mut c_char) -> T) -> Vec<T> {
    (0..)
        .map(|index| unsafe { items.add(index).read_unaligned() })
        .take_while(|item| !item.is_null())
        .map(read)
        .collect()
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
        Err(error) if error.raw_os_error() == Some(libc::EMFILE) && crate::runtime::signals::are_ours() => {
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
    let length = length.min(LARGEST_READ);
    let mut bytes = Vec::with_capacity(length);
    let (count, sender) = socket.recv_from(&mut bytes.spare_capacity_mut()[..length])?;
    // SAFETY: the system wrote that many bytes.
    unsafe { bytes.set_len(count) };
    Ok((bytes, sender))
}

/// Sends to `peer`, or over the connection. A closed connection is an error, not a signal.
pub fn send(socket: &Socket, bytes: &[u8], peer: Option<&SockAddr>) -> io::Result<usize> {
    match peer {
        Some(peer) => socket.send_to_with_flags(bytes, peer, libc::MSG_NOSIGNAL),
        None => socket.send_with_flags(bytes, libc::MSG_NOSIGNAL),
    }
}
