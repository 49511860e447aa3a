local ffi = require("ffi")
ffi.cdef("void qsort(void *, size_t, size_t, int (*)(const int *, const int *));")

local count = 300000
local numbers = ffi.new("int[?]", count)
for i = 0, count - 1 do numbers[i] = i * 7919 % 1000003 end
ffi.C.qsort(numbers, count, 4, function(a, b) return a[0] - b[0] end)
print(string.format("%d %d %d", numbers[0], numbers[150000], numbers[count - 1]))
