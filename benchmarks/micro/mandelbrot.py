# Scalar float arithmetic: escape times over the Mandelbrot set.
def escape_time(cx: float, cy: float) -> int:
    x = y = xx = yy = 0.0
    for i in range(200):
        y = 2.0 * x * y + cy
        x = xx - yy + cx
        xx = x * x
        yy = y * y
        if xx + yy > 4.0:
            return i
    return 200


def run(n: int) -> None:
    inside = check = 0
    for row in range(n):
        for col in range(n):
            t = escape_time(2.5 * col / n - 2.0, 2.5 * row / n - 1.25)
            if t == 200:
                inside += 1
            check = (check * 31 + t) % 1000003
    print(inside, check)


run(900)
