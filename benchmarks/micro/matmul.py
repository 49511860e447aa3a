# Multiplication of float matrices stored as vectors of rows.
def make_matrix(n: int, seed: int) -> list[list[float]]:
    m = []
    for _ in range(n):
        row = [0.0] * n
        for j in range(n):
            seed = (seed * 1116 + 12345) % 1000003
            row[j] = (seed % 64) / 16.0
        m.append(row)
    return m


def multiply(a: list[list[float]], b: list[list[float]]) -> list[list[float]]:
    n, c = len(a), []
    for i in range(n):
        row = [0.0] * n
        for k in range(n):
            factor, other = a[i][k], b[k]
            for j in range(n):
                row[j] += factor * other[j]
        c.append(row)
    return c


def checksum(m: list[list[float]]) -> float:
    total = 0.0
    for i, row in enumerate(m):
        for j, x in enumerate(row):
            total += x * ((i + 2 * j) % 7 + 1)
    return total


SIZE = 550
print("%.8f" % checksum(multiply(make_matrix(SIZE, 1), make_matrix(SIZE, 2))))
