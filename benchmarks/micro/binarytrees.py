# Allocation and garbage collection: many short-lived trees beside a long-lived one.
class Node:
    __slots__ = ("item", "left", "right")

    def __init__(self, item: int, left: "Node | None", right: "Node | None") -> None:
        self.item = item
        self.left = left
        self.right = right


def build(item: int, depth: int) -> Node:
    if depth == 0:
        return Node(item, None, None)
    return Node(item, build(item + 1, depth - 1), build(item + depth, depth - 1))


def total(tree: Node) -> int:
    if tree.left is None:
        return tree.item
    return tree.item + total(tree.left) + total(tree.right)  # type: ignore[arg-type]


def run(max_depth: int) -> None:
    kept = build(0, max_depth)
    for depth in range(4, max_depth + 1, 4):
        count = 7 << (max_depth - depth)
        check = 0
        for i in range(count):
            check = (check * 31 + total(build(i, depth))) % 1000003
        print(depth, count, check)
    print(total(kept))


run(16)
