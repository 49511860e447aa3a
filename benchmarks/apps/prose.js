// Text from a Markov chain, wrapped into lines, then packed and unpacked with LZW. Table keys are built strings.
const chapters = 12, chapterWords = 20000;
let seed = 5;

function below(n) {
  seed = seed * 48271 % 2147483647;
  return seed % n;
}

function makeCorpus(count) {
  const syllables = ["ka", "lo", "mi", "ren", "tu", "sha", "or", "ve", "dan", "is", "po", "que"];
  const vocabulary = [], corpus = [];
  for (let i = 0; i < 600; i++) {
    let word = "";
    for (let n = 1 + below(3); n > 0; n--) word += syllables[below(syllables.length)];
    vocabulary.push(word);
  }
  for (let i = 0; i < count; i++) corpus.push(vocabulary[below(below(below(600) + 1) + 1)]);
  return corpus;
}

// The words that follow each pair of words. The corpus is read as a circle.
function learn(corpus) {
  const followers = new Map(), n = corpus.length;
  for (let i = 0; i < n; i++) {
    const pair = corpus[i] + " " + corpus[(i + 1) % n];
    if (!followers.has(pair)) followers.set(pair, []);
    followers.get(pair).push(corpus[(i + 2) % n]);
  }
  return followers;
}

function compose(followers, first, second, count) {
  const lines = [];
  let line = "";
  for (let i = 0; i < count; i++) {
    const choices = followers.get(first + " " + second);
    first = second;
    second = choices[below(choices.length)];
    if (line.length + second.length >= 72) {
      lines.push(line);
      line = "";
    }
    line = line === "" ? second[0].toUpperCase() + second.slice(1) : line + " " + second;
  }
  lines.push(line);
  return lines.join("\n");
}

function pack(text) {
  const known = new Map(), codes = [];
  for (let i = 1; i < 128; i++) known.set(String.fromCharCode(i), i);
  let phrase = "";
  for (let i = 0; i < text.length; i++) {
    const longer = phrase + text[i];
    if (known.has(longer)) {
      phrase = longer;
    } else {
      codes.push(known.get(phrase));
      known.set(longer, known.size + 1);
      phrase = text[i];
    }
  }
  codes.push(known.get(phrase));
  return codes;
}

function unpack(codes) {
  const phrases = [""];
  for (let i = 1; i < 128; i++) phrases.push(String.fromCharCode(i));
  let previous = phrases[codes[0]], text = previous;
  for (let i = 1; i < codes.length; i++) {
    const phrase = codes[i] < phrases.length ? phrases[codes[i]] : previous + previous[0];
    text += phrase;
    phrases.push(previous + phrase[0]);
    previous = phrase;
  }
  return text;
}

const corpus = makeCorpus(150000), followers = learn(corpus);
let characters = 0, check = 0;
for (let chapter = 0; chapter < chapters; chapter++) {
  const text = compose(followers, corpus[chapter], corpus[chapter + 1], chapterWords);
  const codes = pack(text);
  if (unpack(codes) !== text) throw new Error(`chapter ${chapter} changed`);
  characters += text.length;
  for (const code of codes) check = (check * 31 + code) % 1000000007;
  if (chapter < 3) console.log(`${text.slice(0, 40)}... ${codes.length}`);
}
console.log(`${followers.size} ${characters} ${check}`);
