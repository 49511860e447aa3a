-- A small functional language: tokenizer, recursive-descent parser and tree-walking evaluator.
local rounds = 60

local function is_digit(c) return c and c >= 48 and c <= 57 end
local function is_letter(c) return c and c >= 97 and c <= 122 end

local function tokenize(text)
  local tokens, i = {}, 1
  while i <= #text do
    local c, start = text:byte(i), i
    i = i + 1
    if is_digit(c) then
      while is_digit(text:byte(i)) do i = i + 1 end
      tokens[#tokens + 1] = { kind = "number", text = text:sub(start, i - 1) }
    elseif is_letter(c) then
      while is_letter(text:byte(i)) do i = i + 1 end
      tokens[#tokens + 1] = { kind = "word", text = text:sub(start, i - 1) }
    elseif c ~= 32 then
      tokens[#tokens + 1] = { kind = "symbol", text = text:sub(start, start) }
    end
  end
  tokens[#tokens + 1] = { kind = "end", text = "$" }
  return tokens
end

local precedence = { ["<"] = 1, ["="] = 1, ["+"] = 2, ["-"] = 2, ["*"] = 3, ["/"] = 3, ["%"] = 3 }

local function parse(tokens)
  local at, expression = 1, nil
  local function take() at = at + 1; return tokens[at - 1] end
  local function expect(text) if take().text ~= text then error("expected " .. text) end end
  local function up_to(text) local tree = expression(1); expect(text); return tree end
  local function primary()
    local token = take()
    local kind, text = token.kind, token.text
    if kind == "number" then
      return { type = "number", value = tonumber(text) }
    elseif text == "(" then
      return up_to(")")
    elseif text == "if" then
      return { type = "branch", test = up_to("then"), yes = up_to("else"), no = expression(1) }
    elseif text == "let" then
      local name = take().text
      expect("=")
      return { type = "binding", name = name, value = up_to("in"), body = expression(1) }
    elseif text == "fn" then
      return { type = "lambda", param = take().text, body = expression(1) }
    elseif kind == "word" then
      return { type = "variable", name = text }
    end
    error("unexpected " .. text)
  end
  function expression(level)
    local left = primary()
    while tokens[at].text == "(" do
      at = at + 1
      left = { type = "apply", callee = left, arg = up_to(")") }
    end
    while true do
      local op = tokens[at].text
      if not precedence[op] or precedence[op] < level then return left end
      at = at + 1
      left = { type = "binary", op = op, left = left, right = expression(precedence[op] + 1) }
    end
  end
  return up_to("$")
end

local function evaluate(tree, names)
  local kind = tree.type
  if kind == "number" then
    return tree.value
  elseif kind == "variable" then
    while names do
      if names.name == tree.name then return names.value end
      names = names.outer
    end
    error("unbound " .. tree.name)
  elseif kind == "binary" then
    local op, a, b = tree.op, evaluate(tree.left, names), evaluate(tree.right, names)
    if op == "+" then return a + b
    elseif op == "-" then return a - b
    elseif op == "*" then return a * b
    elseif op == "/" then return math.floor(a / b)
    elseif op == "%" then return a % b
    elseif op == "<" then return a < b and 1 or 0
    else return a == b and 1 or 0 end
  elseif kind == "branch" then
    return evaluate(evaluate(tree.test, names) ~= 0 and tree.yes or tree.no, names)
  elseif kind == "apply" then
    local f = evaluate(tree.callee, names)
    return evaluate(f.body, { name = f.param, value = evaluate(tree.arg, names), outer = f.scope })
  elseif kind == "lambda" then
    return { param = tree.param, body = tree.body, scope = names }
  else
    local inner = { name = tree.name, value = false, outer = names }
    inner.value = evaluate(tree.value, inner)
    return evaluate(tree.body, inner)
  end
end

local library = "let fib = fn n if n < 2 then n else fib(n - 1) + fib(n - 2) in "
  .. "let gcd = fn a fn b if b = 0 then a else gcd(b)(a % b) in "
  .. "let steps = fn n if n = 1 then 0 else 1 + steps(if n % 2 then 3 * n + 1 else n / 2) in "
  .. "let sum = fn f fn n if n = 0 then 0 else f(n) + sum(f)(n - 1) in "

local total = 0
for round = 1, rounds do
  local source = library .. "fib(" .. 14 + round % 5 .. ") + sum(steps)(" .. 60 + round % 40 .. ")"
  for k = 1, 40 do source = source .. " + sum(gcd(" .. round * k + 360 .. "))(20) * " .. k end
  local result = evaluate(parse(tokenize(source)), nil)
  total = (total * 31 + result) % 1000000007
  if round <= 3 then print(string.format("%d: %d", round, result)) end
end
print(string.format("%d", total))
