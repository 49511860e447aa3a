# Table insertion and lookup with integer and hexadecimal string keys.
def one_round(n: int, r: int) -> int:
    total, by_int, by_name = 0, {}, {}
    for i in range(1, n + 1):
        k = (i * 7919 + r) % 1000003
        by_int[k] = i
        by_name["%x" % k] = i + r
    for i in range(1, n + 1):
        k = (i * 15838 + r) % 1000003
        total += by_int.get(k, 0)
        total += by_name.get("%x" % k, 0)
    return total


def main() -> None:
    check = 0
    for r in range(6):
        check = (check * 31 + one_round(50000, r)) % 1000003
    print(check)


main()
