// Recursive search: four in a row by alpha-beta, and sudoku by backtracking.
val width = 7, height = 6, depth = 8, plies = 10;
val order = [3, 2, 4, 1, 5, 0, 6], directions = [[1, 0], [0, 1], [1, 1], [1, -1]];

class board () {
  val cells = [], filled = [width : 0];
  var nodes = 0, choice = -1;
  for (var column = 0; column < width; column++) ins (cells, [height : 0]);

  fun play (x, player) {
    cells[x][filled[x]] = player;
    filled[x]++;
  }
  fun undo (x) {
    filled[x]--;
    cells[x][filled[x]] = 0;
  }
  fun run (x, y, dx, dy, player) {
    var n = 0;
    for (;; n++) {
      x += dx;
      y += dy;
      if (x < 0 || x >= width || y < 0 || y >= height || cells[x][y] != player) return n;
    }
  }
  // What a stone in column x is worth to the player: 1000 if it wins.
  fun gain (x, player) {
    var worth = 3 - (x > 3 ? x - 3 : 3 - x);
    for (var d = 0; d < #directions; d++) {
      val [dx, dy] = directions[d];
      val n = run (x, filled[x], dx, dy, player) + run (x, filled[x], -dx, -dy, player);
      if (n >= 3) return 1000;
      worth += n * n;
    }
    return worth;
  }
  fun search (player, left, alpha, beta) {
    nodes++;
    var best = -5000;
    for (var i = 0; i < width && alpha < beta; i++) {
      val x = order[i];
      if (filled[x] == height) continue;
      var score = gain (x, player);
      if (score < 1000 && left > 1) {
        play (x, player);
        score -= search (3 - player, left - 1, score - beta, score - alpha);
        undo (x);
      }
      if (score > best) {
        best = score;
        if (left == depth) choice = x;
        if (score > alpha) alpha = score;
      }
    }
    return best;
  }
}

fun sudoku (puzzle) {
  val grid = map (fun (c) { c == '.' ? 0 : c - '0'; }, puzzle);
  val in_row = [], in_column = [], in_box = [];
  var tries = 0;
  fun mark (at, digit, used) {
    in_row[at / 9][digit] = used;
    in_column[at % 9][digit] = used;
    in_box[at / 27 * 3 + at % 9 / 3][digit] = used;
  }
  fun solve (at) {
    for (; at < 81 && grid[at] != 0;) at++;
    if (at == 81) return 1;
    val row = in_row[at / 9], column = in_column[at % 9], box = in_box[at / 27 * 3 + at % 9 / 3];
    for (var digit = 1; digit <= 9; digit++) {
      if (row[digit] || column[digit] || box[digit]) continue;
      tries++;
      grid[at] = digit;
      mark (at, digit, 1);
      if (solve (at + 1)) return 1;
      mark (at, digit, 0);
    }
    grid[at] = 0;
    return 0;
  }
  for (var i = 0; i < 9; i++) {
    ins (in_row, [10 : 0]);
    ins (in_column, [10 : 0]);
    ins (in_box, [10 : 0]);
  }
  for (i = 0; i < 81; i++) mark (i, grid[i], 1);
  solve (0);
  return fold (fun (text, digit) { text @ digit; }, subv (grid, 0, 18), "") @ " " @ tries;
}

val game = board ();
var moves = "";
for (var ply = 0; ply < plies; ply++) {
  game.search (1 + ply % 2, depth, -5000, 5000);
  game.play (game.choice, 1 + ply % 2);
  moves @= game.choice;
}
putln (moves, " ", game.nodes);
putln (sudoku ("8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."));
putln (sudoku (".......12........3..23..4....18....5.6..7.8.......9.....85.....9...4.5..47...6..."));
