// Exception classes for the system's network errors.
obj ipc_errs {
  class ipc_syserror (msg = nil) { use sys.syserror former msg; }

  class ipc_eaddrinuse_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_eaddrnotavail_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_eafnosupport_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_ealready_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_econnaborted_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_econnrefused_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_econnreset_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_edestaddrreq_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_ehostdown_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_ehostunreach_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_einprogress_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_eisconn_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_emsgsize_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_enetdown_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_enetreset_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_enetunreach_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_enobufs_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_enoprotoopt_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_enosr_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_enotconn_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_enotsock_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_eopnotsupp_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_epfnosupport_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_eprotonosupport_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_eprototype_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_eshutdown_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_esocktnosupport_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_etimedout_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_etoomanyrefs_syserror (msg = nil) { use ipc_syserror former msg; }
  // Linux has no numbers of their own for these.
  class ipc_eremoterelease_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_ewouldblock_syserror (msg = nil) { use ipc_syserror former msg; }
  class ipc_eos_specific_syserror (msg = nil) { use ipc_syserror former msg; }

  // An exception for each error number.
  var n2e = tab [];

  priv fun register (name, kind) {
    val number = builtin.error_number (name);
    n2e[number] = kind (builtin.error_text (number));
  }

  register ("EADDRINUSE", ipc_eaddrinuse_syserror);
  register ("EADDRNOTAVAIL", ipc_eaddrnotavail_syserror);
  register ("EAFNOSUPPORT", ipc_eafnosupport_syserror);
  register ("EALREADY", ipc_ealready_syserror);
  register ("ECONNABORTED", ipc_econnaborted_syserror);
  register ("ECONNREFUSED", ipc_econnrefused_syserror);
  register ("ECONNRESET", ipc_econnreset_syserror);
  register ("EDESTADDRREQ", ipc_edestaddrreq_syserror);
  register ("EHOSTDOWN", ipc_ehostdown_syserror);
  register ("EHOSTUNREACH", ipc_ehostunreach_syserror);
  register ("EINPROGRESS", ipc_einprogress_syserror);
  register ("EISCONN", ipc_eisconn_syserror);
  register ("EMSGSIZE", ipc_emsgsize_syserror);
  register ("ENETDOWN", ipc_enetdown_syserror);
  register ("ENETRESET", ipc_enetreset_syserror);
  register ("ENETUNREACH", ipc_enetunreach_syserror);
  register ("ENOBUFS", ipc_enobufs_syserror);
  register ("ENOPROTOOPT", ipc_enoprotoopt_syserror);
  register ("ENOSR", ipc_enosr_syserror);
  register ("ENOTCONN", ipc_enotconn_syserror);
  register ("ENOTSOCK", ipc_enotsock_syserror);
  register ("EOPNOTSUPP", ipc_eopnotsupp_syserror);
  register ("EPFNOSUPPORT", ipc_epfnosupport_syserror);
  register ("EPROTONOSUPPORT", ipc_eprotonosupport_syserror);
  register ("EPROTOTYPE", ipc_eprototype_syserror);
  register ("ESHUTDOWN", ipc_eshutdown_syserror);
  register ("ESOCKTNOSUPPORT", ipc_esocktnosupport_syserror);
  register ("ETIMEDOUT", ipc_etimedout_syserror);
  register ("ETOOMANYREFS", ipc_etoomanyrefs_syserror);
}
