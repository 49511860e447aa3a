# String work: build lines of text, split them, count the words in a table and sort.
seed = 42


def below(n: int) -> int:
    global seed
    seed = (seed * 1116 + 12345) % 1000003
    return seed % n


def make_word() -> str:
    return "".join([chr(97 + below(26)) for _ in range(3 + below(7))])


def make_line(vocabulary: list[str], length: int) -> str:
    size = len(vocabulary)
    return " ".join([vocabulary[below(below(size) + 1)] for _ in range(length)])


def run(lines: int) -> None:
    vocabulary = [make_word() for _ in range(20000)]
    counts: dict[str, int] = {}
    for _ in range(lines):
        for word in make_line(vocabulary, 50).split(" "):
            counts[word] = counts.get(word, 0) + 1
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    check = 0
    for word in ranked:
        check = (check * 31 + counts[word] * len(word) + ord(word[0])) % 1000003
    for word in ranked[:5]:
        print(word, counts[word])
    print(len(ranked), check)


run(12000)
