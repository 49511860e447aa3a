local ffi = require("ffi")
ffi.cdef("double ldexp(double, int);")
local C, band = ffi.C, require("bit").band

local sum = 0.0
for i = 0, 100000000 - 1 do sum = sum + C.ldexp(0.5, band(i, 7)) end
print(string.format("%.1f", sum))
