// Counts the words of standard input in a table, and prints the commonest:
//   dino examples/word_frequency.d < README.md

// stdin: It was the best of times, it was the worst of times,
// stdin: it was the age of wisdom. It was, it is said.

val counts = tab [];
for (val line of stdin)
  for (val word of re.split (tolower (line), "[^a-z']+"))
    if (#word > 0) counts[word] = word in counts ? counts[word] + 1 : 1;

val ranked = sort (keys (counts), fun (a, b) { counts[a] == counts[b] ? cmpv (a, b) : counts[b] - counts[a]; });
for (val word of ranked[:4]) putln ($"{counts[word]:%4d} {word}");

// expect:    5 it
// expect:    4 was
// expect:    3 of
// expect:    3 the
