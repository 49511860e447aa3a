local ffi = require("ffi")
ffi.cdef("int memcmp(const void *, const void *, size_t);")
local C, band = ffi.C, require("bit").band

local pieces = {}
for i, last in ipairs({"a", "b", "c", "d"}) do pieces[i] = string.rep("\255", 199) .. last end
local count = 0
for i = 0, 50000000 - 1 do
  if C.memcmp(pieces[band(i, 3) + 1], pieces[2], 200) > 0 then count = count + 1 end
end
print(count)
