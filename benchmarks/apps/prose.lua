-- Text from a Markov chain, wrapped into lines, then packed and unpacked with LZW. Table keys are built strings.
local chapters, chapter_words = 12, 20000
local seed = 5
local sub = string.sub

local function below(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end

local function make_corpus(count)
  local syllables = { "ka", "lo", "mi", "ren", "tu", "sha", "or", "ve", "dan", "is", "po", "que" }
  local vocabulary, corpus = {}, {}
  for i = 1, 600 do
    local word = ""
    for _ = 1, 1 + below(3) do word = word .. syllables[below(#syllables) + 1] end
    vocabulary[i] = word
  end
  for i = 1, count do corpus[i] = vocabulary[below(below(below(600) + 1) + 1) + 1] end
  return corpus
end

-- The words that follow each pair of words. The corpus is read as a circle.
local function learn(corpus)
  local followers, count, n = {}, 0, #corpus
  for i = 1, n do
    local pair = corpus[i] .. " " .. corpus[i % n + 1]
    if not followers[pair] then followers[pair], count = {}, count + 1 end
    table.insert(followers[pair], corpus[(i + 1) % n + 1])
  end
  return followers, count
end

local function compose(followers, first, second, count)
  local lines, line = {}, ""
  for _ = 1, count do
    local choices = followers[first .. " " .. second]
    first, second = second, choices[below(#choices) + 1]
    if #line + #second >= 72 then lines[#lines + 1], line = line, "" end
    line = line == "" and sub(second, 1, 1):upper() .. sub(second, 2) or line .. " " .. second
  end
  lines[#lines + 1] = line
  return table.concat(lines, "\n")
end

local function pack(text)
  local known, size, codes, phrase = {}, 127, {}, ""
  for i = 1, 127 do known[string.char(i)] = i end
  for i = 1, #text do
    local c = sub(text, i, i)
    local longer = phrase .. c
    if known[longer] then
      phrase = longer
    else
      codes[#codes + 1] = known[phrase]
      size = size + 1
      known[longer] = size
      phrase = c
    end
  end
  codes[#codes + 1] = known[phrase]
  return codes
end

local function expand(codes)
  local phrases = {}
  for i = 1, 127 do phrases[i] = string.char(i) end
  local previous = phrases[codes[1]]
  local parts = { previous }
  for i = 2, #codes do
    local phrase = phrases[codes[i]] or previous .. sub(previous, 1, 1)
    parts[i] = phrase
    phrases[#phrases + 1] = previous .. sub(phrase, 1, 1)
    previous = phrase
  end
  return table.concat(parts)
end

local corpus = make_corpus(150000)
local followers, count = learn(corpus)
local characters, check = 0, 0
for chapter = 1, chapters do
  local text = compose(followers, corpus[chapter], corpus[chapter + 1], chapter_words)
  local codes = pack(text)
  if expand(codes) ~= text then error("chapter " .. chapter .. " changed") end
  characters = characters + #text
  for i = 1, #codes do check = (check * 31 + codes[i]) % 1000000007 end
  if chapter <= 3 then print(sub(text, 1, 40) .. "... " .. #codes) end
end
print(string.format("%d %d %d", count, characters, check))
