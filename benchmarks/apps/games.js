// Recursive search: four in a row by alpha-beta, and sudoku by backtracking.
const width = 7, height = 6, depth = 8, plies = 10;
const order = [3, 2, 4, 1, 5, 0, 6], directions = [[1, 0], [0, 1], [1, 1], [1, -1]];
const grid2 = (rows, columns, value) => Array.from({ length: rows }, () => new Array(columns).fill(value));

class Board {
  constructor() {
    this.cells = grid2(width, height, 0);
    this.filled = new Array(width).fill(0);
    this.nodes = 0;
    this.choice = -1;
  }
  play(x, player) { this.cells[x][this.filled[x]++] = player; }
  undo(x) { this.cells[x][--this.filled[x]] = 0; }
  run(x, y, dx, dy, player) {
    for (let n = 0; ; n++) {
      x += dx;
      y += dy;
      if (x < 0 || x >= width || y < 0 || y >= height || this.cells[x][y] !== player) return n;
    }
  }
  // What a stone in column x is worth to the player: 1000 if it wins.
  gain(x, player) {
    let worth = 3 - Math.abs(x - 3);
    for (let d = 0; d < directions.length; d++) {
      const dx = directions[d][0], dy = directions[d][1];
      const n = this.run(x, this.filled[x], dx, dy, player) + this.run(x, this.filled[x], 0 - dx, 0 - dy, player);
      if (n >= 3) return 1000;
      worth += n * n;
    }
    return worth;
  }
  search(player, left, alpha, beta) {
    this.nodes++;
    let best = -5000;
    for (let i = 0; i < width && alpha < beta; i++) {
      const x = order[i];
      if (this.filled[x] === height) continue;
      let score = this.gain(x, player);
      if (score < 1000 && left > 1) {
        this.play(x, player);
        score -= this.search(3 - player, left - 1, score - beta, score - alpha);
        this.undo(x);
      }
      if (score > best) {
        best = score;
        if (left === depth) this.choice = x;
        if (score > alpha) alpha = score;
      }
    }
    return best;
  }
}

function sudoku(puzzle) {
  const grid = [...puzzle].map((c) => c === "." ? 0 : Number(c));
  const inRow = grid2(9, 10, false), inColumn = grid2(9, 10, false), inBox = grid2(9, 10, false);
  const boxOf = (at) => Math.floor(at / 27) * 3 + Math.floor(at % 9 / 3);
  let tries = 0;
  function mark(at, digit, used) {
    inRow[Math.floor(at / 9)][digit] = used;
    inColumn[at % 9][digit] = used;
    inBox[boxOf(at)][digit] = used;
  }
  function solve(at) {
    while (at < 81 && grid[at] !== 0) at++;
    if (at === 81) return true;
    const row = inRow[Math.floor(at / 9)], column = inColumn[at % 9], box = inBox[boxOf(at)];
    for (let digit = 1; digit <= 9; digit++) {
      if (row[digit] || column[digit] || box[digit]) continue;
      tries++;
      grid[at] = digit;
      mark(at, digit, true);
      if (solve(at + 1)) return true;
      mark(at, digit, false);
    }
    grid[at] = 0;
    return false;
  }
  grid.forEach((digit, at) => mark(at, digit, true));
  solve(0);
  return `${grid.slice(0, 18).join("")} ${tries}`;
}

const game = new Board();
let moves = "";
for (let ply = 0; ply < plies; ply++) {
  game.search(1 + ply % 2, depth, -5000, 5000);
  game.play(game.choice, 1 + ply % 2);
  moves += game.choice;
}
console.log(`${moves} ${game.nodes}`);
console.log(sudoku("8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."));
console.log(sudoku(".......12........3..23..4....18....5.6..7.8.......9.....85.....9...4.5..47...6..."));
