/* A value, or a distribution of values, as a [workload] writes it: `8`, `lognormal(40m, 1.2)`, `choice(a: 3, b: 1)`.
 *
 * Every draw is a quantile. So one random number gives one draw whatever the distribution, a variant that changes a
 * parameter moves each job's value the same way, and two columns can be correlated without changing either. */
#ifndef INPUT_WORKLOAD_DISTRIBUTION_H
#define INPUT_WORKLOAD_DISTRIBUTION_H

#include "base/arena.h"
#include "base/words.h"

#define MIB_PER_GIB 1024.0

/* Of the last three, a curve gives whole numbers. */
enum draw_kind {
    DRAW_DURATION, /* in milliseconds */
    DRAW_FACTOR,
    DRAW_AMOUNT,
    DRAW_MEMORY, /* in GiB */
    DRAW_WORD,   /* any text */
};

struct draw {
    double number;    /* finite and not negative; 0 for a word */
    const char *text; /* the value as written, or NULL if it comes from a curve */
};

/* Lives in the arena. NULL with *error set on failure; the message names no place. */
const struct distribution *distribution_parse(struct slice text, enum draw_kind kind, struct arena *arena,
                                              struct error *error);

/* The value that `share` of all draws lie below; 0 < share < 1. */
struct draw distribution_at(const struct distribution *distribution, double share);

bool distribution_is_constant(const struct distribution *distribution);

/* Approximate: the mean of evenly spaced quantiles. */
double distribution_mean(const struct distribution *distribution);

#endif
