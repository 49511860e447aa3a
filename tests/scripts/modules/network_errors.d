// Each network error number has an exception of its own class.
include "ipcerr";
val classes = tab [];
var number;
for (number in ipc_errs.n2e) {
  val exception = ipc_errs.n2e[number];
  if (isa (exception, ipc_errs.ipc_syserror) && isa (exception, sys.syserror) && #exception.msg > 0)
    classes[closure (exception)] = number;
}
putln (#classes, " ", #ipc_errs.n2e); // expect: 29 29
try { throw ipc_errs.ipc_etimedout_syserror ("late"); } catch (sys.syserror) { putln (e.msg); } // expect: late
