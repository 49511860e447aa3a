# Element-wise arithmetic and sums over float and integer vectors.
def run(n: int, rounds: int) -> None:
    x = [(i % 13) * 0.25 for i in range(n)]
    y = [(i % 11) * 0.5 for i in range(n)]
    a = [i % 1021 for i in range(n)]
    b = [i % 17 for i in range(n)]
    float_sum, int_sum = 0.0, 0
    for r in range(rounds):
        k = r % 7 + 1
        factor, float_dot, int_dot = float(k), 0.0, 0
        for i in range(n):
            yi = y[i]
            x[i] = xi = yi * factor - x[i]
            float_dot += xi * yi
        for i in range(n):
            bi = b[i]
            a[i] = ai = (a[i] + bi * k) % 1024
            int_dot += ai * bi
        float_sum += float_dot
        int_sum = (int_sum * 31 + int_dot) % 1000003
    print("%.3f %d" % (float_sum, int_sum))


run(4000, 14000)
