# Tail-recursive factorial with an accumulator, modulo a prime.
def fact(n: int, acc: int) -> int:
    if n <= 1:
        return acc
    return fact(n - 1, acc * n % 1000003)


def run(n: int) -> int:
    acc = 1
    for i in range(n):
        acc = (fact(10 + i % 20, acc) + i) % 1000003
    return acc


print(run(1500000))
