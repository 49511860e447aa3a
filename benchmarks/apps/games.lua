-- Recursive search: four in a row by alpha-beta, and sudoku by backtracking.
local width, height, depth, plies = 7, 6, 8, 10
local order, directions = { 4, 3, 5, 2, 6, 1, 7 }, { { 1, 0 }, { 0, 1 }, { 1, 1 }, { 1, -1 } }
local floor = math.floor

local function matrix(rows, columns, value)
  local result = {}
  for r = 1, rows do
    result[r] = {}
    for c = 1, columns do result[r][c] = value end
  end
  return result
end

local Board = {}
Board.__index = Board
function Board.new()
  return setmetatable({ cells = matrix(width, height, 0), filled = matrix(1, width, 0)[1], nodes = 0 }, Board)
end
function Board:play(x, player)
  self.filled[x] = self.filled[x] + 1
  self.cells[x][self.filled[x]] = player
end
function Board:undo(x)
  self.cells[x][self.filled[x]] = 0
  self.filled[x] = self.filled[x] - 1
end
function Board:run(x, y, dx, dy, player)
  local n = 0
  while true do
    x, y = x + dx, y + dy
    if x < 1 or x > width or y < 1 or y > height or self.cells[x][y] ~= player then return n end
    n = n + 1
  end
end
-- What a stone in column x is worth to the player: 1000 if it wins.
function Board:gain(x, player)
  local worth, y = 3 - math.abs(x - 4), self.filled[x] + 1
  for d = 1, #directions do
    local dx, dy = directions[d][1], directions[d][2]
    local n = self:run(x, y, dx, dy, player) + self:run(x, y, -dx, -dy, player)
    if n >= 3 then return 1000 end
    worth = worth + n * n
  end
  return worth
end
function Board:search(player, left, alpha, beta)
  self.nodes = self.nodes + 1
  local best = -5000
  for i = 1, width do
    if alpha >= beta then break end
    local x = order[i]
    if self.filled[x] < height then
      local score = self:gain(x, player)
      if score < 1000 and left > 1 then
        self:play(x, player)
        score = score - self:search(3 - player, left - 1, score - beta, score - alpha)
        self:undo(x)
      end
      if score > best then
        best = score
        if left == depth then self.choice = x end
        if score > alpha then alpha = score end
      end
    end
  end
  return best
end

local function sudoku(puzzle)
  local grid, tries = {}, 0
  local in_row, in_column, in_box = matrix(9, 9, false), matrix(9, 9, false), matrix(9, 9, false)
  local function units(at)
    return in_row[floor(at / 9) + 1], in_column[at % 9 + 1], in_box[floor(at / 27) * 3 + floor(at % 9 / 3) + 1]
  end
  local function mark(at, digit, used)
    local row, column, box = units(at)
    row[digit], column[digit], box[digit] = used, used, used
  end
  local function solve(at)
    while at < 81 and grid[at + 1] ~= 0 do at = at + 1 end
    if at == 81 then return true end
    local row, column, box = units(at)
    for digit = 1, 9 do
      if not (row[digit] or column[digit] or box[digit]) then
        tries = tries + 1
        grid[at + 1] = digit
        mark(at, digit, true)
        if solve(at + 1) then return true end
        mark(at, digit, false)
      end
    end
    grid[at + 1] = 0
    return false
  end
  for i = 1, 81 do
    grid[i] = tonumber(puzzle:sub(i, i)) or 0
    if grid[i] ~= 0 then mark(i - 1, grid[i], true) end
  end
  solve(0)
  return table.concat(grid, "", 1, 18) .. " " .. tries
end

local game, moves = Board.new(), ""
for ply = 0, plies - 1 do
  game:search(1 + ply % 2, depth, -5000, 5000)
  game:play(game.choice, 1 + ply % 2)
  moves = moves .. game.choice - 1
end
print(moves .. " " .. game.nodes)
print(sudoku("8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."))
print(sudoku(".......12........3..23..4....18....5.6..7.8.......9.....85.....9...4.5..47...6..."))
