# Moments and a quickselect median over vectors of floats.
from math import sqrt


def sample(n: int, seed: int) -> tuple[list[float], int]:
    v = [0.0] * n
    for i in range(n):
        seed = (seed * 1116 + 12345) % 1000003
        u = seed / 1000003.0
        v[i] = 100.0 * u * u
    return v, seed


def moments(v: list[float]) -> list[float]:
    n = len(v)
    total = m1 = m2 = m3 = m4 = 0.0
    for x in v:
        total += x
    mean = total / n
    for x in v:
        d = x - mean
        m1 += abs(d)
        m2 += d * d
        m3 += d * d * d
        m4 += d * d * d * d
    variance = m2 / (n - 1)
    sigma = sqrt(variance)
    return [mean, m1 / n, sigma, m3 / (n * variance * sigma), m4 / (n * variance * variance)]


def median(v: list[float]) -> float:
    k, lo, hi = len(v) // 2, 0, len(v) - 1
    while lo < hi:
        pivot, i, j = v[k], lo, hi
        while i <= j:
            while v[i] < pivot:
                i += 1
            while v[j] > pivot:
                j -= 1
            if i <= j:
                v[i], v[j] = v[j], v[i]
                i += 1
                j -= 1
        if j < k:
            lo = i
        if k < i:
            hi = j
    return v[k]


def main() -> None:
    names = ["mean", "deviation", "sigma", "skew", "kurtosis", "median"]
    seed, totals = 42, [0.0] * 6
    for _ in range(150):
        v, seed = sample(50001, seed)
        for i, m in enumerate(moments(v)):
            totals[i] += m
        totals[5] += median(v)
    for name, total in zip(names, totals):
        print("%s %.6f" % (name, total))


main()
