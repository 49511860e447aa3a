# Vector indexing and unpredictable branches: heapsort of floats.
def sift_down(a: list[float], root: int, n: int) -> None:
    item = a[root]
    child = 2 * root + 1
    while child < n:
        if child + 1 < n and a[child] < a[child + 1]:
            child += 1
        if item >= a[child]:
            break
        a[root] = a[child]
        root = child
        child = 2 * root + 1
    a[root] = item


def heapsort(a: list[float]) -> None:
    n = len(a)
    for i in range(n // 2 - 1, -1, -1):
        sift_down(a, i, n)
    for i in range(n - 1, 0, -1):
        a[0], a[i] = a[i], a[0]
        sift_down(a, 0, i)


def run(n: int, rounds: int) -> int:
    seed, check, a = 42, 0, [0.0] * n
    for _ in range(rounds):
        for i in range(n):
            seed = (seed * 1116 + 12345) % 1000003
            a[i] = seed / 1000003.0
        heapsort(a)
        for x in a:
            check = (check * 31 + int(x * 1000000.0)) % 1000003
    return check


print(run(100000, 10))
