# Swaps in small integer vectors: pancake flips over every permutation.
def count_flips(perm: list[int], work: list[int], n: int) -> int:
    for i in range(n):
        work[i] = perm[i]
    flips = 0
    while work[0] != 0:
        lo, hi = 0, work[0]
        while lo < hi:
            work[lo], work[hi] = work[hi], work[lo]
            lo += 1
            hi -= 1
        flips += 1
    return flips


def run(n: int) -> None:
    perm, work, counts = list(range(n)), [0] * n, [0] * n
    most, check, level = 0, 0, 1
    while level < n:
        if counts[level] < level:
            other = 0 if level % 2 == 0 else counts[level]
            perm[other], perm[level] = perm[level], perm[other]
            counts[level] += 1
            level = 1
            flips = count_flips(perm, work, n)
            if flips > most:
                most = flips
            check = (check * 31 + flips) % 1000003
        else:
            counts[level] = 0
            level += 1
    print(most, check)


run(10)
