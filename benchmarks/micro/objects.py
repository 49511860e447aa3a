# Creation of short-lived objects, the last eight kept alive in a ring.
class Point:
    __slots__ = ("x", "y")

    def __init__(self, x: int, y: int) -> None:
        self.x = x
        self.y = y


def run(n: int) -> int:
    ring = [Point(i, 1) for i in range(8)]
    for i in range(n):
        old = ring[i % 8]
        ring[i % 8] = Point(old.y, (old.x + old.y + i) % 1000003)
    check = 0
    for p in ring:
        check = (check * 31 + p.x + p.y) % 1000003
    return check


print(run(15000000))
