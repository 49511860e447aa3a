//! The system's databases of users, groups, hosts and services.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::net::Ipv4Addr;
use std::sync::{Mutex, PoisonError};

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
pub const HOST_NOT_FOUND: c_int = 1;
pub const NO_DATA: c_int = 4;

/// Held from a database call until its static result is copied.
static DATABASES: Mutex<()> = Mutex::new(());

/// The same for users and groups, which must not wait for a name server.
static ACCOUNTS: Mutex<()> = Mutex::new(());

/// # Safety
/// `name` is a C string.
unsafe fn name_or_unknown(name: Option<*mut c_char>) -> Vec<u8> {
    name.map_or(c"Unknown", |name| unsafe { CStr::from_ptr(name) }).to_bytes().to_vec()
}

pub fn user_name(user: libc::uid_t) -> Vec<u8> {
    let _guard = ACCOUNTS.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the record is null, or good while the lock is held.
    unsafe { name_or_unknown(libc::getpwuid(user).as_ref().map(|record| record.pw_name)) }
}

pub fn group_name(group: libc::gid_t) -> Vec<u8> {
    let _guard = ACCOUNTS.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the record is null, or good while the lock is held.
    unsafe { name_or_unknown(libc::getgrgid(group).as_ref().map(|record| record.gr_name)) }
}

/// The host with `address`, or without one that with `name`. The error is `h_errno`.
pub fn host(name: &CStr, address: Option<Ipv4Addr>) -> Result<Host, c_int> {
    let _guard = DATABASES.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the arguments outlive the calls. A result is null or an IPv4 entry that lasts while the lock is held.
    unsafe {
        let entry = match address.map(|address| address.octets()) {
            Some(octets) => gethostbyaddr(octets.as_ptr().cast(), 4, libc::AF_INET),
            None => gethostbyname(name.as_ptr()),
        };
        let entry = entry.as_ref().ok_or_else(|| *__h_errno_location())?;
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
