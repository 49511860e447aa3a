# Shortest routes on a road map with a binary heap, then a round trip by dynamic programming.
# The state is in top-level variables.
SIDE = 220
STOPS = 15
TOWNS, FAR = SIDE * SIDE, 1000000000
seed, settled = 7, 0
roads: list[list[tuple[int, int]]] = [[] for _ in range(TOWNS)]
heap: list[tuple[int, int]] = []


def below(n: int) -> int:
    global seed
    seed = seed * 48271 % 2147483647
    return seed % n


def connect(a: int, b: int, length: int) -> None:
    roads[a].append((b, length))
    roads[b].append((a, length))


def push(item: tuple[int, int]) -> None:
    at = len(heap)
    heap.append(item)
    while at > 0 and heap[(at - 1) >> 1][0] > item[0]:
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at] = item


def pop() -> tuple[int, int]:
    top, item = heap[0], heap.pop()
    if not heap:
        return top
    at, child = 0, 1
    while child < len(heap):
        if child + 1 < len(heap) and heap[child + 1][0] < heap[child][0]:
            child += 1
        if heap[child][0] >= item[0]:
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = item
    return top


def explore(start: int) -> list[int]:
    global settled
    distance = [FAR] * TOWNS
    distance[start] = 0
    push((0, start))
    while heap:
        so_far, town = pop()
        if so_far > distance[town]:
            continue
        settled += 1
        for to, length in roads[town]:
            if so_far + length < distance[to]:
                distance[to] = so_far + length
                push((distance[to], to))
    return distance


for i in range(TOWNS):
    if i % SIDE + 1 < SIDE:
        connect(i, i + 1, 10 + below(90))
    if i + SIDE < TOWNS:
        connect(i, i + SIDE, 10 + below(90))
    if below(200) == 0:
        connect(i, below(TOWNS), 500 + below(2000))

places = [below(TOWNS) for _ in range(STOPS)]
between = []
for place in places:
    reach = explore(place)
    between.append([reach[other] for other in places])

# best[visited][last]: the shortest way from stop 0 through the set `visited`, ending at `last`.
sets = 1 << STOPS
best = [[FAR] * STOPS for _ in range(sets)]
best[1][0] = 0
for i in range(1, sets, 2):
    for j in range(STOPS):
        if best[i][j] == FAR:
            continue
        for k in range(STOPS):
            if not (i >> k) & 1 and best[i][j] + between[j][k] < best[i | (1 << k)][k]:
                best[i | (1 << k)][k] = best[i][j] + between[j][k]

print("settled", settled)
print("round trip", min(best[sets - 1][j] + between[j][0] for j in range(1, STOPS)))
