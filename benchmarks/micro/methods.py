# Method calls on a base class and on a derived class that overrides one.
class Counter:
    def __init__(self, total: int) -> None:
        self.total = total

    def value(self) -> int:
        return self.total

    def add(self, n: int) -> None:
        self.total += n
        if self.total >= 1000003:
            self.total -= 1000003


class SkippingCounter(Counter):
    def __init__(self, total: int, period: int) -> None:
        Counter.__init__(self, total)
        self.period = period
        self.calls = 0

    def add(self, n: int) -> None:
        self.calls += 1
        if self.calls < self.period:
            Counter.add(self, n)
        else:
            self.calls = 0


def run(n: int) -> None:
    a, b = Counter(1), SkippingCounter(2, 3)
    for _ in range(n):
        a.add(b.value())
        b.add(a.value())
    print(a.value(), b.value())


run(16000000)
