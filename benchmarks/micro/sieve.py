# Vector stores in tight loops: the sieve of Eratosthenes.
def count_primes(limit: int) -> int:
    count, flags = 0, [1] * (limit + 1)
    for i in range(2, limit + 1):
        if flags[i]:
            count += 1
            for k in range(i + i, limit + 1, i):
                flags[k] = 0
    return count


def main() -> None:
    check = 0
    for r in range(3000):
        check = (check * 31 + count_primes(10000 + r % 1000)) % 1000003
    print(check)


main()
