#include <stdio.h>
#include <stdlib.h>

int main(void) {
    const char *numbers[] = {"7", "1234", "-20000", "9876543210"};
    long sum = 0;
    for (long i = 0; i < 30000000; i++) sum += strtol(numbers[i & 3], NULL, 10);
    printf("%ld\n", sum);
    return 0;
}
