# Recursive search: four in a row by alpha-beta, and sudoku by backtracking.
WIDTH, HEIGHT, DEPTH, PLIES = 7, 6, 8, 10
ORDER, DIRECTIONS = [3, 2, 4, 1, 5, 0, 6], [(1, 0), (0, 1), (1, 1), (1, -1)]


class Board:
    def __init__(self) -> None:
        self.cells = [[0] * HEIGHT for _ in range(WIDTH)]
        self.filled = [0] * WIDTH
        self.nodes = 0
        self.choice = -1

    def play(self, x: int, player: int) -> None:
        self.cells[x][self.filled[x]] = player
        self.filled[x] += 1

    def undo(self, x: int) -> None:
        self.filled[x] -= 1
        self.cells[x][self.filled[x]] = 0

    def run(self, x: int, y: int, dx: int, dy: int, player: int) -> int:
        n = 0
        while 0 <= x + dx < WIDTH and 0 <= y + dy < HEIGHT and self.cells[x + dx][y + dy] == player:
            x, y, n = x + dx, y + dy, n + 1
        return n

    def gain(self, x: int, player: int) -> int:
        """What a stone in column x is worth to the player: 1000 if it wins."""
        worth, y = 3 - abs(x - 3), self.filled[x]
        for dx, dy in DIRECTIONS:
            n = self.run(x, y, dx, dy, player) + self.run(x, y, -dx, -dy, player)
            if n >= 3:
                return 1000
            worth += n * n
        return worth

    def search(self, player: int, left: int, alpha: int, beta: int) -> int:
        self.nodes += 1
        best = -5000
        for x in ORDER:
            if alpha >= beta:
                break
            if self.filled[x] == HEIGHT:
                continue
            score = self.gain(x, player)
            if score < 1000 and left > 1:
                self.play(x, player)
                score -= self.search(3 - player, left - 1, score - beta, score - alpha)
                self.undo(x)
            if score > best:
                best, alpha = score, max(alpha, score)
                if left == DEPTH:
                    self.choice = x
        return best


def sudoku(puzzle: str) -> str:
    grid = [0 if c == "." else int(c) for c in puzzle]
    in_row, in_column, in_box = ([[False] * 10 for _ in range(9)] for _ in range(3))
    tries = 0

    def mark(at: int, digit: int, used: bool) -> None:
        in_row[at // 9][digit] = used
        in_column[at % 9][digit] = used
        in_box[at // 27 * 3 + at % 9 // 3][digit] = used

    def solve(at: int) -> bool:
        nonlocal tries
        while at < 81 and grid[at] != 0:
            at += 1
        if at == 81:
            return True
        row, column, box = in_row[at // 9], in_column[at % 9], in_box[at // 27 * 3 + at % 9 // 3]
        for digit in range(1, 10):
            if row[digit] or column[digit] or box[digit]:
                continue
            tries += 1
            grid[at] = digit
            mark(at, digit, True)
            if solve(at + 1):
                return True
            mark(at, digit, False)
        grid[at] = 0
        return False

    for at, digit in enumerate(grid):
        mark(at, digit, True)
    solve(0)
    return f"{''.join(map(str, grid[:18]))} {tries}"


game, moves = Board(), ""
for ply in range(PLIES):
    game.search(1 + ply % 2, DEPTH, -5000, 5000)
    game.play(game.choice, 1 + ply % 2)
    moves += str(game.choice)
print(moves, game.nodes)
print(sudoku("8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."))
print(sudoku(".......12........3..23..4....18....5.6..7.8.......9.....85.....9...4.5..47...6..."))
