/* Random streams. Each source of chance has its own, so that variants see the same jobs and faults. */
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include <gsl/gsl_rng.h>
#include <stdint.h>

struct random_source {
    uint64_t seed;
    uint32_t replication;
    const char *purpose; /* "arrivals", "failures" */
    const char *name;    /* whose: a workload, a nodeset */
    uint64_t index;      /* which of them: a node slot */
};

/* Has GSL return its errors and not abort. Opening a generator does so too. */
void random_prepare(void);

/* A well-mixed, non-zero 32-bit seed for gsl_rng_set. */
uint32_t random_seed(struct random_source source);

/* An mt19937 generator for the source, to be freed with gsl_rng_free; NULL when out of memory. */
gsl_rng *random_open(struct random_source source);

/* The same with 24 bytes of state (taus2), for sources that come by the hundred thousand. */
gsl_rng *random_open_small(struct random_source source);

#endif
