# Text from a Markov chain, wrapped into lines, then packed and unpacked with LZW. Table keys are built strings.
CHAPTERS, CHAPTER_WORDS = 12, 20000
seed = 5


def below(n: int) -> int:
    global seed
    seed = seed * 48271 % 2147483647
    return seed % n


def make_corpus(count: int) -> list[str]:
    syllables = ["ka", "lo", "mi", "ren", "tu", "sha", "or", "ve", "dan", "is", "po", "que"]
    vocabulary = ["".join([syllables[below(len(syllables))] for _ in range(1 + below(3))]) for _ in range(600)]
    return [vocabulary[below(below(below(600) + 1) + 1)] for _ in range(count)]


def learn(corpus: list[str]) -> dict[str, list[str]]:
    """The words that follow each pair of words. The corpus is read as a circle."""
    followers: dict[str, list[str]] = {}
    n = len(corpus)
    for i in range(n):
        followers.setdefault(corpus[i] + " " + corpus[(i + 1) % n], []).append(corpus[(i + 2) % n])
    return followers


def compose(followers: dict[str, list[str]], first: str, second: str, count: int) -> str:
    lines, line = [], ""
    for _ in range(count):
        choices = followers[first + " " + second]
        first, second = second, choices[below(len(choices))]
        if len(line) + len(second) >= 72:
            lines.append(line)
            line = ""
        line = line + " " + second if line else second[0].upper() + second[1:]
    lines.append(line)
    return "\n".join(lines)


def pack(text: str) -> list[int]:
    known = {chr(i): i for i in range(1, 128)}
    codes, phrase = [], ""
    for c in text:
        longer = phrase + c
        if longer in known:
            phrase = longer
        else:
            codes.append(known[phrase])
            known[longer] = len(known) + 1
            phrase = c
    codes.append(known[phrase])
    return codes


def unpack(codes: list[int]) -> str:
    phrases = [chr(i) for i in range(128)]
    previous = phrases[codes[0]]
    parts = [previous]
    for code in codes[1:]:
        phrase = phrases[code] if code < len(phrases) else previous + previous[0]
        parts.append(phrase)
        phrases.append(previous + phrase[0])
        previous = phrase
    return "".join(parts)


def main() -> None:
    corpus = make_corpus(150000)
    followers = learn(corpus)
    characters = check = 0
    for chapter in range(CHAPTERS):
        text = compose(followers, corpus[chapter], corpus[chapter + 1], CHAPTER_WORDS)
        codes = pack(text)
        if unpack(codes) != text:
            raise ValueError(f"chapter {chapter} changed")
        characters += len(text)
        for code in codes:
            check = (check * 31 + code) % 1000000007
        if chapter < 3:
            print(f"{text[:40]}... {len(codes)}")
    print(len(followers), characters, check)


main()
