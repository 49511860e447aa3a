-- Nested documents written as JSON text and read back by a hand-written parser.
local rounds = 160
local seed = 11
local byte, sub = string.byte, string.sub
local null = false

local function below(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end

local names = { "id", "name", "tags", "owner", "items", "price", "note", "parent", "size", "links" }
local phrases = { "plain", "two words", 'a "quoted" part', "back\\slash", "line\nbreak",
  "a rather longer piece of text" }

local function generate(depth)
  local kind = depth == 0 and below(3) or depth > 4 and 3 + below(2) or below(5)
  if kind == 0 then return below(200000) - 100000 end
  if kind == 1 then return phrases[below(#phrases) + 1] .. below(100) end
  if kind == 2 then return null end
  local result = {}
  if kind == 3 then
    for n = 1, 2 + below(6) do result[n] = generate(depth - 1) end
  else
    local first = below(4)
    for k = first + 1 + below(6), first, -1 do result[names[k + 1]] = generate(depth - 1) end
  end
  return result
end

local escapes = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n" }

local function write(out, value)
  if value == null then
    out[#out + 1] = "null"
  elseif type(value) == "number" then
    out[#out + 1] = tostring(value)
  elseif type(value) == "string" then
    local text, start = '"', 1
    for i = 1, #value do
      local c = byte(value, i)
      if c == 34 or c == 92 or c == 10 then
        text, start = text .. sub(value, start, i - 1) .. escapes[sub(value, i, i)], i + 1
      end
    end
    out[#out + 1] = text .. sub(value, start) .. '"'
  elseif #value > 0 then
    for i = 1, #value do
      out[#out + 1] = i == 1 and "[" or ","
      write(out, value[i])
    end
    out[#out + 1] = "]"
  else
    local separator = "{"
    for key, member in pairs(value) do
      out[#out + 1] = separator
      write(out, key)
      out[#out + 1] = ": "
      write(out, member)
      separator = ","
    end
    out[#out + 1] = "}"
  end
  return out
end

local Parser = {}
Parser.__index = Parser
function Parser.new(text) return setmetatable({ text = text, at = 1 }, Parser) end
function Parser:peek()
  while byte(self.text, self.at) == 32 do self.at = self.at + 1 end
  return byte(self.text, self.at)
end
function Parser:accept(c)
  if self:peek() ~= byte(c) then return false end
  self.at = self.at + 1
  return true
end
function Parser:expect(c)
  if not self:accept(c) then error("expected " .. c .. " at " .. self.at) end
end
function Parser:string()
  self:expect('"')
  local text, result, start, at = self.text, "", self.at, self.at
  while byte(text, at) ~= 34 do
    if byte(text, at) == 92 then
      local c = sub(text, at + 1, at + 1)
      result = result .. sub(text, start, at - 1) .. (c == "n" and "\n" or c)
      at, start = at + 1, at + 2
    end
    at = at + 1
  end
  self.at = at + 1
  return result .. sub(text, start, at - 1)
end
function Parser:number()
  local sign, n = self:accept("-") and -1 or 1, 0
  local c = byte(self.text, self.at)
  while c >= 48 and c <= 57 do
    n, self.at = n * 10 + (c - 48), self.at + 1
    c = byte(self.text, self.at)
  end
  return sign * n
end
function Parser:value()
  if self:accept("[") then
    local list = { self:value() }
    while self:accept(",") do list[#list + 1] = self:value() end
    self:expect("]")
    return list
  end
  if self:accept("{") then
    local record = {}
    repeat
      local key = self:string()
      self:expect(":")
      record[key] = self:value()
    until not self:accept(",")
    self:expect("}")
    return record
  end
  if self:peek() == 34 then return self:string() end
  if sub(self.text, self.at, self.at + 3) ~= "null" then return self:number() end
  self.at = self.at + 4
  return null
end

local function weigh(value)
  if value == null then return 1 end
  if type(value) == "number" then return value end
  if type(value) == "string" then return #value end
  local sum = 0
  if #value > 0 then
    for i = 1, #value do sum = sum + weigh(value[i]) + i - 1 end
  else
    for key, member in pairs(value) do sum = sum + weigh(member) + #key end
  end
  return sum
end

local length, weight = 0, 0
for _ = 1, rounds do
  local text = table.concat(write({}, generate(7)))
  length = length + #text
  weight = weight + weigh(Parser.new(text):value())
end
print(string.format("%d %d", length, weight))
