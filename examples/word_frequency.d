// Counts the words of standard input in a table, and prints the commonest:
//   dino examples/word_frequency.d < README.md

// stdin: It was the best of times, it was the worst of times,
// stdin: it was the age of wisdom. It was, it is said.

val counts = tab [];
var line, word;
// `try (statement, class)` is 0 if the statement throws that exception.
for (; try (line = getln (), eof);) {
  val words = re.split (tolower (line), "[^a-z']+");
  for (var i = 0; i < #words; i++) {
    word = words[i];
    if (#word > 0) counts[word] = word in counts ? counts[word] + 1 : 1;
  }
}

val ranked = sort (keys (counts), fun (a, b) { counts[a] == counts[b] ? cmpv (a, b) : counts[b] - counts[a]; });
for (var i = 0; i < 4 && i < #ranked; i++) putf ("%4d %s\n", counts[ranked[i]], ranked[i]);

// expect:    5 it
// expect:    4 was
// expect:    3 of
// expect:    3 the
