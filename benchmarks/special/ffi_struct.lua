local ffi = require("ffi")
ffi.cdef("struct timespec { long tv_sec, tv_nsec; }; int clock_gettime(int, struct timespec *);")
local C, moment, CLOCK_MONOTONIC = ffi.C, ffi.typeof("struct timespec"), 1

local count = 0
for _ = 1, 10000000 do
  local now = moment()
  if C.clock_gettime(CLOCK_MONOTONIC, now) == 0 and now.tv_nsec >= 0 then count = count + 1 end
end
print(count)
