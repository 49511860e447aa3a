# Big integer arithmetic: digits of pi by an unbounded spigot.
def run(n: int) -> None:
    q, r, t, k = 1, 0, 1, 1
    produced = check = last = 0
    while produced < n:
        low = q * 3 + r
        digit = low // t
        if low + q < t * (digit + 1):
            r = (r - t * digit) * 10
            q *= 10
            check = (check * 31 + digit) % 1000003
            last = (last * 10 + digit) % 100000000
            produced += 1
        else:
            r = (q * 2 + r) * (2 * k + 1)
            t *= 2 * k + 1
            q *= k
            k += 1
    print(last, check)


run(2000)
