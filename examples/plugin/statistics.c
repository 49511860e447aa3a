/* A plugin. Build and run it in this folder with:
 *
 *     dino --print-header > d_api.h
 *     cc -shared -fPIC -o statistics.so statistics.c
 *     dino -L statistics.so statistics.d
 */

#include "d_api.h"

/* The largest value that `mean` has seen. */
val_t record;

/* mean (items, measure): the mean of measure (item) over a vector. */
val_t mean(int count, val_t *args) {
    if (count != 2) return dino_raise("parnumber", "mean takes a vector and a function");
    size_t length = dino_length(args[0]);
    if (length == 0) return dino_raise("parvalue", "an empty vector has no mean");
    double sum = 0;
    for (size_t i = 0; i < length && !dino_failed(); i++) {
        val_t item = dino_at(args[0], (long)i);
        double size = dino_to_float(dino_call(args[1], 1, &item));
        if (size > dino_to_float(record)) record = dino_float(size);
        sum += size;
    }
    return dino_float(sum / (double)length);
}
