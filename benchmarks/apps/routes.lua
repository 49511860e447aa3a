-- Shortest routes on a road map with a binary heap, then a round trip by dynamic programming.
-- The state is in top-level variables.
local side = 220
local stops = 15
local towns, far, seed = side * side, 1000000000, 7
local roads, heap, settled, distance = {}, {}, 0, nil
local floor = math.floor

local function below(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end

local function filled(length, value)
  local t = {}
  for i = 1, length do t[i] = value end
  return t
end

local function connect(a, b, length)
  table.insert(roads[a], { to = b, length = length })
  table.insert(roads[b], { to = a, length = length })
end

local function push(item)
  local at = #heap + 1
  while at > 1 do
    local parent = floor(at / 2)
    if heap[parent][1] <= item[1] then break end
    heap[at] = heap[parent]
    at = parent
  end
  heap[at] = item
end

local function pop()
  local top, item = heap[1], table.remove(heap)
  local size, at, child = #heap, 1, 2
  if size == 0 then return top end
  while child <= size do
    if child < size and heap[child + 1][1] < heap[child][1] then child = child + 1 end
    if heap[child][1] >= item[1] then break end
    heap[at] = heap[child]
    at, child = child, 2 * child
  end
  heap[at] = item
  return top
end

local function explore(start)
  distance = filled(towns, far)
  distance[start] = 0
  push({ 0, start })
  while #heap > 0 do
    local top = pop()
    local so_far, town = top[1], top[2]
    if so_far <= distance[town] then
      settled = settled + 1
      for _, r in ipairs(roads[town]) do
        if so_far + r.length < distance[r.to] then
          distance[r.to] = so_far + r.length
          push({ distance[r.to], r.to })
        end
      end
    end
  end
end

for i = 1, towns do roads[i] = {} end
for i = 1, towns do
  if i % side ~= 0 then connect(i, i + 1, 10 + below(90)) end
  if i + side <= towns then connect(i, i + side, 10 + below(90)) end
  if below(200) == 0 then connect(i, below(towns) + 1, 500 + below(2000)) end
end

local places, between = {}, {}
for i = 1, stops do places[i] = below(towns) + 1 end
for i = 1, stops do
  explore(places[i])
  between[i] = {}
  for j = 1, stops do between[i][j] = distance[places[j]] end
end

-- best[visited][last]: the shortest way from stop 1 through the set `visited`, ending at `last`.
-- LuaJIT and Lua 5.4 share no bit operators, so sets are tested by arithmetic.
local bit, best = { 1 }, {}
for k = 1, stops do bit[k + 1] = 2 * bit[k] end
local all = bit[stops + 1] - 1
for i = 1, all do best[i] = filled(stops, far) end
best[1][1] = 0
for i = 1, all, 2 do
  for j = 1, stops do
    if best[i][j] ~= far then
      for k = 1, stops do
        if i % bit[k + 1] < bit[k] and best[i][j] + between[j][k] < best[i + bit[k]][k] then
          best[i + bit[k]][k] = best[i][j] + between[j][k]
        end
      end
    end
  end
end

local shortest = far
for j = 2, stops do shortest = math.min(shortest, best[all][j] + between[j][1]) end
print(string.format("settled %d", settled))
print(string.format("round trip %d", shortest))
