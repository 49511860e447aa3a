-- A factory floor simulated tick by tick: a class hierarchy with polymorphic calls.
local ticks = 300000

local function class(parent)
  local c = {}
  for name, method in pairs(parent or {}) do c[name] = method end
  c.__index = c
  function c.new(...)
    local self = setmetatable({}, c)
    self:init(...)
    return self
  end
  return c
end

local Random = class()
function Random:init(seed) self.seed = seed end
function Random:below(n)
  self.seed = self.seed * 48271 % 2147483647
  return self.seed % n
end

local Queue = class()
function Queue:init() self.head, self.tail, self.size = false, false, 0 end
function Queue:push(p)
  p.next = false
  if self.tail then self.tail.next = p else self.head = p end
  self.tail = p
  self.size = self.size + 1
end
function Queue:pop()
  local p = self.head
  self.head = p.next
  if not self.head then self.tail = false end
  self.size = self.size - 1
  return p
end

local Station = class()
function Station:init(name, output, dice)
  self.name, self.output, self.dice = name, output, dice
  self.waiting, self.current, self.remaining, self.handled = Queue.new(), false, 0, 0
end
function Station:duration() return 1 end
function Station:finish(p) self.output:accept(p) end
function Station:accept(p) self.waiting:push(p) end
function Station:load() return self.waiting.size + (self.current and 1 or 0) end
function Station:step(now)
  if not self.current then
    if self.waiting.size == 0 then return end
    self.current = self.waiting:pop()
    self.remaining = self:duration(self.current)
  end
  self.remaining = self.remaining - 1
  if self.remaining == 0 then
    local p = self.current
    self.current = false
    self.handled = self.handled + 1
    self:finish(p, now)
  end
end

local Supplier = class(Station)
function Supplier:step(now)
  if self.dice:below(100) < 45 then
    self.handled = self.handled + 1
    self.output:accept({ born = now, weight = 10 + self.dice:below(40), defects = 0, next = false })
  end
end

local Lathe = class(Station)
function Lathe:duration(p) return 1 + math.floor(p.weight / 10) end
function Lathe:finish(p)
  p.weight = p.weight - math.floor(p.weight / 8)
  if self.dice:below(10) == 0 then p.defects = p.defects + 1 end
  self.output:accept(p)
end

local Dispatcher = class(Station)
function Dispatcher:init(name, targets)
  Station.init(self, name)
  self.targets = targets
end
function Dispatcher:finish(p)
  local best = self.targets[1]
  for i = 2, #self.targets do
    if self.targets[i]:load() < best:load() then best = self.targets[i] end
  end
  best:accept(p)
end

local Inspector = class(Station)
function Inspector:duration(p) return 1 + p.defects end
function Inspector:finish(p)
  if p.defects > 0 then
    p.defects = p.defects - 1
    self.rework:accept(p)
  else
    self.output:accept(p)
  end
end

local Warehouse = class(Station)
function Warehouse:init(name)
  Station.init(self, name)
  self.weight, self.delay = 0, 0
end
function Warehouse:finish(p, now)
  self.weight = self.weight + p.weight
  self.delay = self.delay + now - p.born
end

local function add_line(floor, name, store, dice)
  local check, lathes = Inspector.new(name .. "-inspector", store), {}
  for i = 0, 2 do lathes[i + 1] = Lathe.new(name .. "-lathe" .. i, check, dice) end
  local router = Dispatcher.new(name .. "-dispatcher", lathes)
  check.rework = router
  local supplier = Supplier.new(name .. "-supplier", router, dice)
  for _, s in ipairs({ supplier, router, lathes[1], lathes[2], lathes[3], check, store }) do
    floor[#floor + 1] = s
  end
end

local dice, floor, stores = Random.new(2024), {}, {}
for i = 0, 5 do
  stores[i + 1] = Warehouse.new("store" .. i)
  add_line(floor, "line" .. i, stores[i + 1], dice)
end
for now = 0, ticks - 1 do
  for i = 1, #floor do floor[i]:step(now) end
end
for i = 1, 7 do print(string.format("%s %d", floor[i].name, floor[i].handled)) end
for _, s in ipairs(stores) do print(string.format("%s %d %d", s.name, s.weight, s.delay)) end
