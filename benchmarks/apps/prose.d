// Text from a Markov chain, wrapped into lines, then packed and unpacked with LZW. Table keys are built strings.
val chapters = 12, chapter_words = 20000;
var seed = 5;

fun below (n) {
  seed = seed * 48271 % 2147483647;
  return seed % n;
}

fun make_corpus (count) {
  val syllables = ["ka", "lo", "mi", "ren", "tu", "sha", "or", "ve", "dan", "is", "po", "que"];
  val vocabulary = [], corpus = [];
  for (var i = 0; i < 600; i++) {
    var word = "";
    for (var n = 1 + below (3); n > 0; n--) word = word @ syllables[below (#syllables)];
    ins (vocabulary, word);
  }
  for (i = 0; i < count; i++) ins (corpus, vocabulary[below (below (below (600) + 1) + 1)]);
  return corpus;
}

// The words that follow each pair of words. The corpus is read as a circle.
fun learn (corpus) {
  val followers = tab [], n = #corpus;
  for (var i = 0; i < n; i++) {
    val pair = corpus[i] @ " " @ corpus[(i + 1) % n];
    if (!(pair in followers)) followers[pair] = [];
    ins (followers[pair], corpus[(i + 2) % n]);
  }
  return followers;
}

fun compose (followers, first, second, count) {
  var text = new "", line = "";
  for (var i = 0; i < count; i++) {
    val choices = followers[first @ " " @ second];
    first = second;
    second = choices[below (#choices)];
    if (#line + #second >= 72) {
      insv (text, line @ "\n");
      line = "";
    }
    line = #line == 0 ? toupper (subv (second, 0, 1)) @ subv (second, 1) : line @ " " @ second;
  }
  return insv (text, line);
}

fun pack (text) {
  val known = tab [], codes = [];
  for (var i = 1; i < 128; i++) known["" @ char (i)] = i;
  var phrase = "";
  for (i = 0; i < #text; i++) {
    val longer = phrase @ text[i];
    if (longer in known)
      phrase = longer;
    else {
      val code = #known + 1;
      ins (codes, known[phrase]);
      known[longer] = code;
      phrase = "" @ text[i];
    }
  }
  return ins (codes, known[phrase]);
}

fun unpack (codes) {
  val phrases = [""];
  for (var i = 1; i < 128; i++) ins (phrases, "" @ char (i));
  var previous = phrases[codes[0]], text = new previous;
  for (i = 1; i < #codes; i++) {
    val phrase = codes[i] < #phrases ? phrases[codes[i]] : previous @ previous[0];
    insv (text, phrase);
    ins (phrases, previous @ phrase[0]);
    previous = phrase;
  }
  return text;
}

val corpus = make_corpus (150000), followers = learn (corpus);
var characters = 0, check = 0;
for (var chapter = 0; chapter < chapters; chapter++) {
  val text = compose (followers, corpus[chapter], corpus[chapter + 1], chapter_words);
  val codes = pack (text);
  if (unpack (codes) != text) throw error ("chapter " @ chapter @ " changed");
  characters += #text;
  for (var i = 0; i < #codes; i++) check = (check * 31 + codes[i]) % 1000000007;
  if (chapter < 3) putln (subv (text, 0, 40), "... ", #codes);
}
putln (#followers, " ", characters, " ", check);
