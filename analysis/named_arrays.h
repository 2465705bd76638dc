/* Arrays of numbers, found by name, and their form in a file. Stored runs and the data of charts are made of these, so
 * a release can add one without changing how the others are read. */
#ifndef ANALYSIS_NAMED_ARRAYS_H
#define ANALYSIS_NAMED_ARRAYS_H

#include "base/names.h"
#include "base/text.h"

/* What the numbers are, whose they are, and which part of that: {"loan", "vision", "speech"}. NULL stands for "". */
struct array_name {
    const char *kind, *owner, *part;
};

struct named_array {
    struct array_name name;
    double *values;
    size_t count;
};

/* Starts zeroed, and owns its names and values. After running out of memory, `failed` stays set. */
struct named_arrays {
    VECTOR(struct named_array) list; /* in the order of adding */
    struct names keys;
    struct arena arena;
    bool failed;
};

/* The array's values, which are `count` zeros if it is new. NULL when out of memory. */
double *arrays_add(struct named_arrays *arrays, struct array_name name, size_t count);

/* Adds to an array of one number. */
void arrays_add_to(struct named_arrays *arrays, struct array_name name, double amount);

/* NULL if there is no such array, or if it has fewer than `count` values. */
const double *arrays_find(const struct named_arrays *arrays, struct array_name name, size_t count);

/* The first value of the array, or `otherwise`. */
double arrays_value(const struct named_arrays *arrays, struct array_name name, double otherwise);

void arrays_copy_one(struct named_arrays *arrays, const struct named_array *array);
void arrays_free(struct named_arrays *arrays);

/* Appends the three names, each with its NUL, then the count in 32 bits and the values, in this machine's byte order.
 */
void array_encode(struct text *out, struct array_name name, const double *values, size_t count);

/* Adds the arrays that array_encode wrote. False if the bytes are damaged, or, with `failed` set, for lack of memory.
 */
bool arrays_decode(struct named_arrays *arrays, const char *bytes, size_t size);

#endif
