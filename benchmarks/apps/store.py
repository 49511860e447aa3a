# A key-value store: an AVL tree of records behind a least-recently-used cache. The live heap is large.
from __future__ import annotations

from dataclasses import dataclass
from typing import Callable

RECORDS, REQUESTS = 120000, 300000
seed = 3


def below(n: int) -> int:
    global seed
    seed = seed * 48271 % 2147483647
    return seed % n


@dataclass
class Account:
    owner: str
    balance: int
    history: list[int]


@dataclass
class Node:
    key: int
    value: Account
    left: Node | None = None
    right: Node | None = None
    height: int = 1


def height_of(t: Node | None) -> int:
    return 0 if t is None else t.height


def measure(t: Node) -> Node:
    t.height = 1 + max(height_of(t.left), height_of(t.right))
    return t


def rotate_right(t: Node) -> Node:
    top = t.left
    assert top is not None
    t.left = top.right
    top.right = measure(t)
    return measure(top)


def rotate_left(t: Node) -> Node:
    top = t.right
    assert top is not None
    t.right = top.left
    top.left = measure(t)
    return measure(top)


def balance(t: Node) -> Node:
    lean = height_of(t.left) - height_of(t.right)
    if lean > 1 and t.left is not None:
        if height_of(t.left.left) < height_of(t.left.right):
            t.left = rotate_left(t.left)
        return rotate_right(t)
    if lean < -1 and t.right is not None:
        if height_of(t.right.right) < height_of(t.right.left):
            t.right = rotate_right(t.right)
        return rotate_left(t)
    return measure(t)


def insert(t: Node | None, key: int, value: Account) -> Node:
    if t is None:
        return Node(key, value)
    if key < t.key:
        t.left = insert(t.left, key, value)
    elif key > t.key:
        t.right = insert(t.right, key, value)
    else:
        t.value = value
    return balance(t)


def find(t: Node | None, key: int) -> Account | None:
    while t is not None:
        if key == t.key:
            return t.value
        t = t.left if key < t.key else t.right
    return None


def visit(t: Node | None, low: int, high: int, action: Callable[[Account], None]) -> None:
    if t is None:
        return
    if low < t.key:
        visit(t.left, low, high, action)
    if low <= t.key <= high:
        action(t.value)
    if t.key < high:
        visit(t.right, low, high, action)


class Link:
    def __init__(self, key: int, value: Account | None) -> None:
        self.key = key
        self.value = value
        self.older = self.newer = self

    def detach(self) -> None:
        self.older.newer = self.newer
        self.newer.older = self.older


class Cache:
    def __init__(self, capacity: int, load: Callable[[int], Account | None]) -> None:
        self.capacity = capacity
        self.load = load
        self.links: dict[int, Link] = {}
        self.ring = Link(-1, None)
        self.hits = 0

    def forget(self, key: int) -> None:
        if key in self.links:
            self.links.pop(key).detach()

    def fetch(self, key: int) -> Account | None:
        ring, link = self.ring, self.links.get(key)
        if link is not None:
            self.hits += 1
            link.detach()
        else:
            if len(self.links) == self.capacity:
                self.forget(ring.newer.key)
            link = self.links[key] = Link(key, self.load(key))
        link.older, link.newer = ring.older, ring
        ring.older.newer = link
        ring.older = link
        return link.value


def main() -> None:
    root: Node | None = None
    total, span = 0, 2 * RECORDS
    recent = Cache(20000, lambda key: find(root, key))

    def open_account(key: int) -> None:
        nonlocal root
        root = insert(root, key, Account("user" + str(key), below(1000), [key % 7, key % 11]))
        recent.forget(key)

    def audit(account: Account) -> None:
        nonlocal total
        total += account.balance + len(account.history)

    for _ in range(RECORDS):
        open_account(below(span))
    for _ in range(REQUESTS):
        kind, key = below(100), below(below(below(span) + 1) + 1)
        if kind < 15:
            open_account(below(span))
        elif kind < 17:
            visit(root, key, key + 60, audit)
        elif (found := recent.fetch(key)) is not None:
            total += len(found.owner)
            if kind < 40:
                found.balance += kind
                found.history.append(kind)
    print(height_of(root), recent.hits, total)


main()
