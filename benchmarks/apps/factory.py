# A factory floor simulated tick by tick: a class hierarchy with polymorphic calls.
from __future__ import annotations

TICKS = 300000


class Random:
    def __init__(self, seed: int) -> None:
        self.seed = seed

    def below(self, n: int) -> int:
        self.seed = self.seed * 48271 % 2147483647
        return self.seed % n


class Part:
    def __init__(self, born: int, weight: int) -> None:
        self.born = born
        self.weight = weight
        self.defects = 0
        self.next: Part | None = None


class Queue:
    def __init__(self) -> None:
        self.head: Part | None = None
        self.tail: Part | None = None
        self.size = 0

    def push(self, p: Part) -> None:
        p.next = None
        if self.tail is None:
            self.head = p
        else:
            self.tail.next = p
        self.tail = p
        self.size += 1

    def pop(self) -> Part:
        p = self.head
        assert p is not None
        self.head = p.next
        if self.head is None:
            self.tail = None
        self.size -= 1
        return p


class Station:
    def __init__(self, name: str, output: Station | None = None) -> None:
        self.name = name
        self.output = output or self
        self.waiting = Queue()
        self.current: Part | None = None
        self.remaining = 0
        self.handled = 0

    def duration(self, p: Part) -> int:
        return 1

    def finish(self, p: Part, now: int) -> None:
        self.output.accept(p)

    def accept(self, p: Part) -> None:
        self.waiting.push(p)

    def load(self) -> int:
        return self.waiting.size + (0 if self.current is None else 1)

    def step(self, now: int) -> None:
        if self.current is None:
            if self.waiting.size == 0:
                return
            self.current = self.waiting.pop()
            self.remaining = self.duration(self.current)
        self.remaining -= 1
        if self.remaining == 0:
            p, self.current = self.current, None
            self.handled += 1
            self.finish(p, now)


class Machine(Station):
    def __init__(self, name: str, output: Station, dice: Random) -> None:
        super().__init__(name, output)
        self.dice = dice


class Supplier(Machine):
    def step(self, now: int) -> None:
        if self.dice.below(100) < 45:
            self.handled += 1
            self.output.accept(Part(now, 10 + self.dice.below(40)))


class Lathe(Machine):
    def duration(self, p: Part) -> int:
        return 1 + p.weight // 10

    def finish(self, p: Part, now: int) -> None:
        p.weight -= p.weight // 8
        if self.dice.below(10) == 0:
            p.defects += 1
        self.output.accept(p)


class Dispatcher(Station):
    def __init__(self, name: str, targets: list[Station]) -> None:
        super().__init__(name)
        self.targets = targets

    def finish(self, p: Part, now: int) -> None:
        best = self.targets[0]
        for i in range(1, len(self.targets)):
            if self.targets[i].load() < best.load():
                best = self.targets[i]
        best.accept(p)


class Inspector(Station):
    rework: Station

    def duration(self, p: Part) -> int:
        return 1 + p.defects

    def finish(self, p: Part, now: int) -> None:
        if p.defects > 0:
            p.defects -= 1
            self.rework.accept(p)
        else:
            self.output.accept(p)


class Warehouse(Station):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.weight = 0
        self.delay = 0

    def finish(self, p: Part, now: int) -> None:
        self.weight += p.weight
        self.delay += now - p.born


def add_line(floor: list[Station], name: str, store: Warehouse, dice: Random) -> None:
    check = Inspector(f"{name}-inspector", store)
    lathes: list[Station] = [Lathe(f"{name}-lathe{i}", check, dice) for i in range(3)]
    check.rework = router = Dispatcher(f"{name}-dispatcher", lathes)
    floor += [Supplier(f"{name}-supplier", router, dice), router, *lathes, check, store]


def main() -> None:
    dice = Random(2024)
    floor: list[Station] = []
    stores = [Warehouse(f"store{i}") for i in range(6)]
    for i, store in enumerate(stores):
        add_line(floor, f"line{i}", store, dice)
    for now in range(TICKS):
        for station in floor:
            station.step(now)
    for station in floor[:7]:
        print(station.name, station.handled)
    for store in stores:
        print(store.name, store.weight, store.delay)


main()
