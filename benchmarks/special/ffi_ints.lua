local ffi = require("ffi")
ffi.cdef("int abs(int);")
local C, band = ffi.C, require("bit").band

local sum = 0
for i = 0, 100000000 - 1 do sum = sum + C.abs(3 - band(i, 7)) end
print(sum)
