# Map, filter and fold pipelines with anonymous functions that capture variables.
from functools import reduce


def pipeline(v: list[int], scale: int, offset: int, divisor: int) -> int:
    mixed = list(map(lambda x: (x * scale + offset) % 10007, v))
    kept = list(filter(lambda x: x % divisor != 0, mixed))
    shifted = list(map(lambda x: x + scale, kept))
    return reduce(lambda total, x: total + x, shifted, offset)


def run(rounds: int) -> int:
    v = [i * i % 1009 for i in range(1000)]
    check = 0
    for i in range(rounds):
        check = (check * 31 + pipeline(v, i % 97 + 1, check, i % 5 + 2)) % 1000003
    return check


print(run(7000))
