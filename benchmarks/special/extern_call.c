#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    unsigned *seed = calloc(1, sizeof *seed);
    double sum = 0;
    for (long i = 0; i < 50000000; i++) sum += ldexp(0.5, rand_r(seed) & 7);
    printf("%.1f\n", sum);
    free(seed);
    return 0;
}
