-- A sales report: lines are formatted, split into records, filtered, grouped, sorted and printed.
local months, sales_per_month = 8, 25000
local regions = { "north", "south", "east", "west", "centre" }
local seed = 23

local function below(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end

local function map(f, list)
  local result = {}
  for i = 1, #list do result[i] = f(list[i]) end
  return result
end
local function filter(f, list)
  local result = {}
  for i = 1, #list do
    if f(list[i]) then result[#result + 1] = list[i] end
  end
  return result
end
local function fold(f, list, result)
  for i = 1, #list do result = f(result, list[i]) end
  return result
end

local Sale = {}
Sale.__index = Sale
function Sale:amount() return self.quantity * self.cents end

local function make_line()
  local day, region, customer = 1 + below(28), regions[below(#regions) + 1], below(below(3000) + 1)
  local product, quantity, cents = below(200), below(12), 99 + below(9000)
  return string.format("%d,%s,customer-%04d,item%d,%d,%d", day, region, customer, product, quantity, cents)
end

local function parse(line)
  local day, region, customer, product, quantity, cents = line:match("([^,]*),([^,]*),([^,]*),([^,]*),([^,]*),(.*)")
  return setmetatable({
    day = tonumber(day), region = region, customer = customer, product = product,
    quantity = tonumber(quantity), cents = tonumber(cents),
  }, Sale)
end

local function group_by(sales, key_of)
  local groups = {}
  for i = 1, #sales do
    local key = key_of(sales[i])
    local group = groups[key]
    if group then group[#group + 1] = sales[i] else groups[key] = { sales[i] } end
  end
  return groups
end

local function add(a, b) return a + b end

local function ranking(sales, key_of)
  local summaries = {}
  for key, group in pairs(group_by(sales, key_of)) do
    local amounts = map(Sale.amount, group)
    summaries[#summaries + 1] = {
      key = key, count = #amounts, total = fold(add, amounts, 0), largest = fold(math.max, amounts, 0),
    }
  end
  table.sort(summaries, function(a, b) return a.total > b.total or a.total == b.total and a.key < b.key end)
  return summaries
end

local function render(s)
  return string.format("%-16s %6d %12.2f %9.2f", s.key:upper(), s.count, s.total / 100, s.largest / 100)
end

local function digest(check, line)
  for i = 1, #line do check = (check * 31 + line:byte(i)) % 1000000007 end
  return check
end

local views = {
  function(s) return s.region end,
  function(s) return s.customer end,
  function(s) return s.region .. "/" .. s.product end,
  function(s) return "week " .. math.floor((s.day - 1) / 7) .. " " .. s.product end,
}

local check = 0
for month = 1, months do
  local lines = {}
  for i = 1, sales_per_month do lines[i] = make_line() end
  local sales = filter(function(s) return s.quantity > 0 end, map(parse, lines))
  for _, view in ipairs(views) do
    local report = map(render, ranking(sales, view))
    check = fold(digest, report, check)
    if month == months then print(report[1]) end
  end
  table.sort(sales, function(a, b) return a:amount() < b:amount() end)
  print(string.format("month %d: median %d", month, sales[math.floor(#sales / 2) + 1]:amount()))
end
print(string.format("%d", check))
