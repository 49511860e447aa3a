# Small calls and float division in inner loops: a matrix norm by power iteration.
from math import sqrt


def entry(i: int, j: int) -> float:
    return 1.0 / ((i + j) * (i + j + 1) // 2 + i + 1)


def times(v: list[float]) -> list[float]:
    n = len(v)
    result = [0.0] * n
    for i in range(n):
        total = 0.0
        for j in range(n):
            total += entry(i, j) * v[j]
        result[i] = total
    return result


def times_transposed(v: list[float]) -> list[float]:
    n = len(v)
    result = [0.0] * n
    for i in range(n):
        total = 0.0
        for j in range(n):
            total += entry(j, i) * v[j]
        result[i] = total
    return result


def dot(a: list[float], b: list[float]) -> float:
    total = 0.0
    for x, y in zip(a, b):
        total += x * y
    return total


def main() -> None:
    current = [1.0] * 1400
    for _ in range(20):
        previous = current
        current = times_transposed(times(previous))
    print("%.12f" % sqrt(dot(current, previous) / dot(previous, previous)))


main()
