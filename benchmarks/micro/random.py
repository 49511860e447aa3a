# Calls of a linear congruential generator whose seed lives outside the function.
seed = 42


def next_random(scale: float) -> float:
    global seed
    seed = (seed * 1116 + 12345) % 1000003
    return scale * seed / 1000003.0


def run(n: int) -> float:
    total = 0.0
    for _ in range(n):
        total += next_random(100.0)
    return total


result = run(60000000)
print("%d %.3f" % (seed, result))
