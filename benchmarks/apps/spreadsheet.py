# A spreadsheet that recalculates what an edit affects: three levels of classes, a mixin, listeners and exceptions.
from __future__ import annotations

from typing import Callable

ROWS, COLUMNS, EDITS = 60, 40, 3000


class Totals:
    evaluations = alarms = 0


seed, totals = 17, Totals()


def below(n: int) -> int:
    global seed
    seed = seed * 48271 % 2147483647
    return seed % n


class BadCell(Exception):
    pass


class Observable:
    listeners: list[Callable[[int], None]]

    def listen(self, f: Callable[[int], None]) -> None:
        self.listeners.append(f)

    def announce(self, value: int) -> None:
        for listener in self.listeners:
            listener(value)


class Cell:
    def __init__(self, value: int, stale: bool) -> None:
        self.value = value
        self.stale = stale
        self.dependents: list[Cell] = []

    def compute(self) -> int:
        return self.value

    def get(self) -> int:
        if self.stale:
            totals.evaluations += 1
            self.value = self.compute()
            self.stale = False
        return self.value

    def invalidate(self) -> None:
        if self.stale:
            return
        self.stale = True
        for dependent in self.dependents:
            dependent.invalidate()


class Input(Cell):
    def set(self, n: int) -> None:
        self.invalidate()
        self.value = n


class Formula(Cell):
    def __init__(self, sources: list[Cell]) -> None:
        super().__init__(0, True)
        self.sources = sources

    def combine(self, a: int, b: int) -> int:
        return a

    def compute(self) -> int:
        result = self.sources[0].get()
        for i in range(1, len(self.sources)):
            result = self.combine(result, self.sources[i].get())
        return result


class Sum(Formula):
    def combine(self, a: int, b: int) -> int:
        return (a + b) % 1000


class Spread(Formula):
    def combine(self, a: int, b: int) -> int:
        return a - b if a > b else b - a


class Share(Formula):
    def divide(self, a: int, b: int) -> int:
        if b == 0:
            raise BadCell("division by zero")
        return a // b

    def compute(self) -> int:
        a, b = self.sources[0].get(), self.sources[1].get()
        try:
            return self.divide(a, b % 40)
        except BadCell:
            return 1


class Gauge(Observable, Formula):
    def __init__(self, sources: list[Cell]) -> None:
        super().__init__(sources)
        self.listeners = []

    def combine(self, a: int, b: int) -> int:
        if b > 900:
            self.announce(b)
        return a if a > b else b


def alarm(level: int) -> None:
    totals.alarms += level - 900


def main() -> None:
    kinds: list[type[Formula]] = [Sum, Sum, Sum, Spread, Spread, Share, Gauge]
    inputs = [Input(below(1000), False) for _ in range(COLUMNS)]
    sheet: list[list[Cell]] = [list(inputs)]
    for r in range(1, ROWS):
        sheet.append([])
        for c in range(COLUMNS):
            sources = [sheet[r - 1][c]] + [sheet[below(r)][(c + below(3)) % COLUMNS] for _ in range(1 + below(3))]
            made = kinds[below(len(kinds))](sources)
            for source in sources:
                source.dependents.append(made)
            if isinstance(made, Observable):
                made.listen(alarm)
            sheet[r].append(made)
    check = 0
    for _ in range(EDITS):
        inputs[below(COLUMNS)].set(below(1000))
        for cell in sheet[-1]:
            check = (check * 31 + cell.get()) % 1000000007
    print(totals.evaluations, totals.alarms, check)


main()
