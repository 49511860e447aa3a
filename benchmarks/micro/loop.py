# A counted loop with a tiny data-dependent body.
def main() -> None:
    n, limit = 150000000, 1000000007
    s = 1
    for i in range(n):
        s += i
        if s > limit:
            s -= limit - i
    print(s)


main()
