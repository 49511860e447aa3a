# Context switches: a producer hands values to a consumer one at a time.
TYPE_CHECKING = False  # Importing `typing` would be timed too.
if TYPE_CHECKING:
    from collections.abc import Iterator


def producer(n: int) -> "Iterator[int]":
    seed = 42
    for _ in range(n):
        seed = (seed * 1116 + 12345) % 1000003
        yield seed


def consumer(source: "Iterator[int]") -> int:
    check = 0
    for value in source:
        check = (check * 31 + value) % 1000003
    return check


print(consumer(producer(15000000)))
