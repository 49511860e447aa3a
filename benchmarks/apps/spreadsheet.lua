-- A spreadsheet that recalculates what an edit affects: three levels of classes, a mixin, listeners and exceptions.
local rows, columns, edits = 60, 40, 3000
local seed, evaluations = 17, 0

local function below(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end

local function class(...)
  local c = {}
  for _, parent in ipairs({ ... }) do
    for name, method in pairs(parent) do c[name] = method end
  end
  c.__index = c
  function c.new(...)
    local self = setmetatable({}, c)
    self:init(...)
    return self
  end
  return c
end

local Observable = class()
function Observable:listen(f) table.insert(self.listeners, f) end
function Observable:announce(value)
  for i = 1, #self.listeners do self.listeners[i](value) end
end

local Cell = class()
function Cell:init(value, stale) self.value, self.stale, self.dependents = value, stale, {} end
function Cell:compute() return self.value end
function Cell:get()
  if self.stale then
    evaluations = evaluations + 1
    self.value = self:compute()
    self.stale = false
  end
  return self.value
end
function Cell:invalidate()
  if self.stale then return end
  self.stale = true
  for i = 1, #self.dependents do self.dependents[i]:invalidate() end
end

local Input = class(Cell)
function Input:init(value) Cell.init(self, value, false) end
function Input:set(n)
  self:invalidate()
  self.value = n
end

local Formula = class(Cell)
function Formula:init(sources)
  Cell.init(self, 0, true)
  self.sources = sources
end
function Formula:compute()
  local result = self.sources[1]:get()
  for i = 2, #self.sources do result = self:combine(result, self.sources[i]:get()) end
  return result
end

local Sum = class(Formula)
function Sum:combine(a, b) return (a + b) % 1000 end

local Spread = class(Formula)
function Spread:combine(a, b) return a > b and a - b or b - a end

local Share = class(Formula)
function Share:divide(a, b)
  if b == 0 then error({ message = "division by zero" }) end
  return math.floor(a / b)
end
function Share:compute()
  local a, b = self.sources[1]:get(), self.sources[2]:get()
  local ok, result = pcall(self.divide, self, a, b % 40)
  return ok and result or 1
end

local Gauge = class(Observable, Formula)
function Gauge:init(sources)
  Formula.init(self, sources)
  self.listeners = {}
end
function Gauge:combine(a, b)
  if b > 900 then self:announce(b) end
  return a > b and a or b
end

local kinds, sheet = { Sum, Sum, Sum, Spread, Spread, Share, Gauge }, { {} }
local alarms, check = 0, 0
local function alarm(level) alarms = alarms + level - 900 end
for c = 1, columns do sheet[1][c] = Input.new(below(1000)) end
for r = 2, rows do
  sheet[r] = {}
  for c = 1, columns do
    local sources = { sheet[r - 1][c] }
    for n = 1, 1 + below(3) do sources[n + 1] = sheet[below(r - 1) + 1][(c - 1 + below(3)) % columns + 1] end
    local made = kinds[below(#kinds) + 1].new(sources)
    for _, source in ipairs(sources) do table.insert(source.dependents, made) end
    if made.listen then made:listen(alarm) end
    sheet[r][c] = made
  end
end
for _ = 1, edits do
  sheet[1][below(columns) + 1]:set(below(1000))
  for c = 1, columns do check = (check * 31 + sheet[rows][c]:get()) % 1000000007 end
end
print(string.format("%d %d %d", evaluations, alarms, check))
