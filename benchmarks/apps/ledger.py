# A sales report: lines are formatted, split into records, filtered, grouped, sorted and printed.
from dataclasses import dataclass
from functools import reduce
from typing import Callable

MONTHS, SALES_PER_MONTH = 8, 25000
REGIONS = ["north", "south", "east", "west", "centre"]
seed = 23


def below(n: int) -> int:
    global seed
    seed = seed * 48271 % 2147483647
    return seed % n


@dataclass
class Sale:
    day: int
    region: str
    customer: str
    product: str
    quantity: int
    cents: int

    def amount(self) -> int:
        return self.quantity * self.cents


@dataclass
class Summary:
    key: str
    count: int
    total: int
    largest: int


View = Callable[[Sale], str]


def make_line() -> str:
    day, region, customer = 1 + below(28), REGIONS[below(len(REGIONS))], below(below(3000) + 1)
    product, quantity, cents = below(200), below(12), 99 + below(9000)
    return "%d,%s,customer-%04d,item%d,%d,%d" % (day, region, customer, product, quantity, cents)


def parse(line: str) -> Sale:
    day, region, customer, product, quantity, cents = line.split(",")
    return Sale(int(day), region, customer, product, int(quantity), int(cents))


def group_by(sales: list[Sale], key_of: View) -> dict[str, list[Sale]]:
    groups: dict[str, list[Sale]] = {}
    for sale in sales:
        groups.setdefault(key_of(sale), []).append(sale)
    return groups


def ranking(sales: list[Sale], key_of: View) -> list[Summary]:
    summaries = []
    for key, group in group_by(sales, key_of).items():
        amounts = [sale.amount() for sale in group]
        summaries.append(Summary(key, len(amounts), sum(amounts), max(amounts)))
    return sorted(summaries, key=lambda s: (-s.total, s.key))


def render(s: Summary) -> str:
    return "%-16s %6d %12.2f %9.2f" % (s.key.upper(), s.count, s.total / 100, s.largest / 100)


def digest(check: int, line: str) -> int:
    for c in line:
        check = (check * 31 + ord(c)) % 1000000007
    return check


VIEWS: list[View] = [
    lambda s: s.region,
    lambda s: s.customer,
    lambda s: s.region + "/" + s.product,
    lambda s: "week " + str((s.day - 1) // 7) + " " + s.product,
]


def main() -> None:
    check = 0
    for month in range(1, MONTHS + 1):
        lines = [make_line() for _ in range(SALES_PER_MONTH)]
        sales = [sale for sale in map(parse, lines) if sale.quantity > 0]
        for view in VIEWS:
            report = [render(summary) for summary in ranking(sales, view)]
            check = reduce(digest, report, check)
            if month == MONTHS:
                print(report[0])
        by_size = sorted(sales, key=Sale.amount)
        print(f"month {month}: median {by_size[len(by_size) // 2].amount()}")
    print(check)


main()
