# Nested documents written as JSON text and read back by a hand-written parser.
from __future__ import annotations

from typing import Union

Value = Union[None, int, str, list["Value"], dict[str, "Value"]]

ROUNDS = 160
NAMES = ["id", "name", "tags", "owner", "items", "price", "note", "parent", "size", "links"]
PHRASES = ["plain", "two words", 'a "quoted" part', "back\\slash", "line\nbreak", "a rather longer piece of text"]
seed = 11


def below(n: int) -> int:
    global seed
    seed = seed * 48271 % 2147483647
    return seed % n


def generate(depth: int) -> Value:
    kind = below(3) if depth == 0 else 3 + below(2) if depth > 4 else below(5)
    if kind == 0:
        return below(200000) - 100000
    if kind == 1:
        return PHRASES[below(len(PHRASES))] + str(below(100))
    if kind == 2:
        return None
    if kind == 3:
        return [generate(depth - 1) for _ in range(2 + below(6))]
    first = below(4)
    return {NAMES[k]: generate(depth - 1) for k in range(first + 1 + below(6), first - 1, -1)}


def write(out: list[str], value: Value) -> list[str]:
    if value is None:
        out.append("null")
    elif isinstance(value, int):
        out.append(str(value))
    elif isinstance(value, str):
        out.append('"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"')
    elif isinstance(value, list):
        for i, element in enumerate(value):
            out.append("," if i else "[")
            write(out, element)
        out.append("]")
    else:
        separator = "{"
        for key, member in value.items():
            out.append(separator)
            write(out, key)
            out.append(": ")
            write(out, member)
            separator = ","
        out.append("}")
    return out


class Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def peek(self) -> str:
        while self.text[self.at] == " ":
            self.at += 1
        return self.text[self.at]

    def accept(self, c: str) -> bool:
        if self.peek() != c:
            return False
        self.at += 1
        return True

    def expect(self, c: str) -> None:
        if not self.accept(c):
            raise SyntaxError(f"expected {c} at {self.at}")

    def string(self) -> str:
        self.expect('"')
        text, result, start, at = self.text, "", self.at, self.at
        while text[at] != '"':
            if text[at] == "\\":
                result += text[start:at] + ("\n" if text[at + 1] == "n" else text[at + 1])
                at, start = at + 1, at + 2
            at += 1
        self.at = at + 1
        return result + text[start:at]

    def number(self) -> int:
        sign, n = -1 if self.accept("-") else 1, 0
        while "0" <= self.text[self.at] <= "9":
            n = n * 10 + ord(self.text[self.at]) - 48
            self.at += 1
        return sign * n

    def value(self) -> Value:
        if self.accept("["):
            elements = [self.value()]
            while self.accept(","):
                elements.append(self.value())
            self.expect("]")
            return elements
        if self.accept("{"):
            record = {}
            while True:
                key = self.string()
                self.expect(":")
                record[key] = self.value()
                if not self.accept(","):
                    break
            self.expect("}")
            return record
        if self.peek() == '"':
            return self.string()
        if not self.text.startswith("null", self.at):
            return self.number()
        self.at += 4
        return None


def weigh(value: Value) -> int:
    if value is None:
        return 1
    if isinstance(value, int):
        return value
    if isinstance(value, str):
        return len(value)
    total = 0
    if isinstance(value, list):
        for i, element in enumerate(value):
            total += weigh(element) + i
    else:
        for key, member in value.items():
            total += weigh(member) + len(key)
    return total


def main() -> None:
    length = weight = 0
    for _ in range(ROUNDS):
        text = "".join(write([], generate(7)))
        length += len(text)
        weight += weigh(Parser(text).value())
    print(length, weight)


main()
