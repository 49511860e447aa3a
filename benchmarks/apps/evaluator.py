# A small functional language: tokenizer, recursive-descent parser and tree-walking evaluator.
from __future__ import annotations

from dataclasses import dataclass
from typing import Any

ROUNDS = 60
PRECEDENCE = {"<": 1, "=": 1, "+": 2, "-": 2, "*": 3, "/": 3, "%": 3}


@dataclass
class Scope:
    name: str
    value: Any
    outer: Scope | None


@dataclass
class Procedure:
    param: str
    body: Tree
    scope: Scope | None


class Tree:
    def evaluate(self, names: Scope | None) -> Any:
        raise NotImplementedError


@dataclass
class Number(Tree):
    value: int

    def evaluate(self, names: Scope | None) -> int:
        return self.value


@dataclass
class Variable(Tree):
    name: str

    def evaluate(self, names: Scope | None) -> Any:
        while names is not None:
            if names.name == self.name:
                return names.value
            names = names.outer
        raise NameError(f"unbound {self.name}")


@dataclass
class Binary(Tree):
    op: str
    left: Tree
    right: Tree

    def evaluate(self, names: Scope | None) -> Any:
        op, a, b = self.op, self.left.evaluate(names), self.right.evaluate(names)
        if op == "+":
            return a + b
        if op == "-":
            return a - b
        if op == "*":
            return a * b
        if op == "/":
            return a // b
        if op == "%":
            return a % b
        return int(a < b if op == "<" else a == b)


@dataclass
class Branch(Tree):
    test: Tree
    yes: Tree
    no: Tree

    def evaluate(self, names: Scope | None) -> Any:
        return (self.yes if self.test.evaluate(names) else self.no).evaluate(names)


@dataclass
class Apply(Tree):
    callee: Tree
    arg: Tree

    def evaluate(self, names: Scope | None) -> Any:
        f = self.callee.evaluate(names)
        return f.body.evaluate(Scope(f.param, self.arg.evaluate(names), f.scope))


@dataclass
class Lambda(Tree):
    param: str
    body: Tree

    def evaluate(self, names: Scope | None) -> Procedure:
        return Procedure(self.param, self.body, names)


@dataclass
class Binding(Tree):
    name: str
    value: Tree
    body: Tree

    def evaluate(self, names: Scope | None) -> Any:
        inner = Scope(self.name, None, names)
        inner.value = self.value.evaluate(inner)
        return self.body.evaluate(inner)


def tokenize(text: str) -> list[tuple[str, str]]:
    tokens, i = [], 0
    while i < len(text):
        c, start = text[i], i
        i += 1
        if c.isdigit():
            while i < len(text) and text[i].isdigit():
                i += 1
            tokens.append(("number", text[start:i]))
        elif c.isalpha():
            while i < len(text) and text[i].isalpha():
                i += 1
            tokens.append(("word", text[start:i]))
        elif c != " ":
            tokens.append(("symbol", c))
    tokens.append(("end", "$"))
    return tokens


class Parser:
    def __init__(self, tokens: list[tuple[str, str]]) -> None:
        self.tokens = tokens
        self.at = 0

    def take(self) -> tuple[str, str]:
        self.at += 1
        return self.tokens[self.at - 1]

    def expect(self, text: str) -> None:
        if self.take()[1] != text:
            raise SyntaxError(f"expected {text}")

    def until(self, text: str) -> Tree:
        tree = self.expression(1)
        self.expect(text)
        return tree

    def primary(self) -> Tree:
        kind, text = self.take()
        if kind == "number":
            return Number(int(text))
        if text == "(":
            return self.until(")")
        if text == "if":
            return Branch(self.until("then"), self.until("else"), self.expression(1))
        if text == "let":
            name = self.take()[1]
            self.expect("=")
            return Binding(name, self.until("in"), self.expression(1))
        if text == "fn":
            return Lambda(self.take()[1], self.expression(1))
        if kind == "word":
            return Variable(text)
        raise SyntaxError(f"unexpected {text}")

    def expression(self, level: int) -> Tree:
        left = self.primary()
        while self.tokens[self.at][1] == "(":
            self.at += 1
            left = Apply(left, self.until(")"))
        while PRECEDENCE.get(self.tokens[self.at][1], 0) >= level:
            op = self.take()[1]
            left = Binary(op, left, self.expression(PRECEDENCE[op] + 1))
        return left


LIBRARY = (
    "let fib = fn n if n < 2 then n else fib(n - 1) + fib(n - 2) in "
    "let gcd = fn a fn b if b = 0 then a else gcd(b)(a % b) in "
    "let steps = fn n if n = 1 then 0 else 1 + steps(if n % 2 then 3 * n + 1 else n / 2) in "
    "let sum = fn f fn n if n = 0 then 0 else f(n) + sum(f)(n - 1) in "
)

total = 0
for turn in range(1, ROUNDS + 1):
    source = f"{LIBRARY}fib({14 + turn % 5}) + sum(steps)({60 + turn % 40})"
    source += "".join(f" + sum(gcd({turn * k + 360}))(20) * {k}" for k in range(1, 41))
    result = Parser(tokenize(source)).until("$").evaluate(None)
    total = (total * 31 + result) % 1000000007
    if turn <= 3:
        print(f"{turn}: {result}")
print(total)
