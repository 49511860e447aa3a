-- A key-value store: an AVL tree of records behind a least-recently-used cache. The live heap is large.
local records, requests = 120000, 300000
local seed = 3

local function below(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end

local function height_of(t) return t and t.height or 0 end
local function measure(t)
  t.height = 1 + math.max(height_of(t.left), height_of(t.right))
  return t
end
local function rotate_right(t)
  local top = t.left
  t.left = top.right
  top.right = measure(t)
  return measure(top)
end
local function rotate_left(t)
  local top = t.right
  t.right = top.left
  top.left = measure(t)
  return measure(top)
end
local function balance(t)
  local lean = height_of(t.left) - height_of(t.right)
  if lean > 1 then
    if height_of(t.left.left) < height_of(t.left.right) then t.left = rotate_left(t.left) end
    return rotate_right(t)
  end
  if lean < -1 then
    if height_of(t.right.right) < height_of(t.right.left) then t.right = rotate_right(t.right) end
    return rotate_left(t)
  end
  return measure(t)
end
local function insert(t, key, value)
  if not t then return { key = key, value = value, left = false, right = false, height = 1 } end
  if key < t.key then
    t.left = insert(t.left, key, value)
  elseif key > t.key then
    t.right = insert(t.right, key, value)
  else
    t.value = value
  end
  return balance(t)
end
local function find(t, key)
  while t do
    if key == t.key then return t.value end
    if key < t.key then t = t.left else t = t.right end
  end
  return false
end
local function visit(t, low, high, action)
  if not t then return end
  if low < t.key then visit(t.left, low, high, action) end
  if low <= t.key and t.key <= high then action(t.value) end
  if t.key < high then visit(t.right, low, high, action) end
end

local function detach(l) l.older.newer, l.newer.older = l.newer, l.older end

local Cache = {}
Cache.__index = Cache
function Cache.new(capacity, load)
  local ring = {}
  ring.older, ring.newer = ring, ring
  return setmetatable({ capacity = capacity, load = load, links = {}, size = 0, ring = ring, hits = 0 }, Cache)
end
function Cache:forget(key)
  local l = self.links[key]
  if not l then return end
  detach(l)
  self.links[key], self.size = nil, self.size - 1
end
function Cache:fetch(key)
  local ring, l = self.ring, self.links[key]
  if l then
    self.hits = self.hits + 1
    detach(l)
  else
    if self.size == self.capacity then self:forget(ring.newer.key) end
    l = { key = key, value = self.load(key), older = false, newer = false }
    self.links[key], self.size = l, self.size + 1
  end
  l.older, l.newer = ring.older, ring
  ring.older.newer = l
  ring.older = l
  return l.value
end

local root, total, range = false, 0, 2 * records
local recent = Cache.new(20000, function(key) return find(root, key) end)
local function open_account(key)
  root = insert(root, key, { owner = "user" .. key, balance = below(1000), history = { key % 7, key % 11 } })
  recent:forget(key)
end
local function audit(a) total = total + a.balance + #a.history end

for _ = 1, records do open_account(below(range)) end
for _ = 1, requests do
  local kind, key = below(100), below(below(below(range) + 1) + 1)
  if kind < 15 then
    open_account(below(range))
  elseif kind < 17 then
    visit(root, key, key + 60, audit)
  else
    local found = recent:fetch(key)
    if found then
      total = total + #found.owner
      if kind < 40 then
        found.balance = found.balance + kind
        table.insert(found.history, kind)
      end
    end
  end
end
print(string.format("%d %d %d", root.height, recent.hits, total))
