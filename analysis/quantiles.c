#include "analysis/quantiles.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

const double QUANTILE_SHARES[QUANTILES] = {0.05, 0.25, 0.5, 0.75, 0.95, 0.99};

/* A quantile lies between two ranks. Below WORTH_SIFTING values, clearing the buckets costs more than they save. */
enum { RANKS = 2 * QUANTILES, BUCKET_BITS = 6, BUCKETS = 49 << BUCKET_BITS, WORTH_SIFTING = 1000 };

/* The exponent and the first bits of the fraction, which ascend with the value. */
static inline size_t bucket_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (size_t)(bits >> (52 - BUCKET_BITS)) - ((size_t)1023 << BUCKET_BITS);
}

/* Moves to the front only the values whose bucket holds one of the ranks, and makes the ranks count among those. */
static size_t sift(double *values, size_t count, size_t ranks[RANKS])
{
    uint32_t sizes[BUCKETS] = {0};
    for (size_t i = 0; i < count; i++)
        sizes[bucket_of(values[i])]++;

    bool wanted[BUCKETS] = {false};
    size_t old_ranks[RANKS], before = 0, dropped = 0;
    memcpy(old_ranks, ranks, sizeof old_ranks);
    for (size_t bucket = 0; bucket < BUCKETS; before += sizes[bucket++]) {
        for (int i = 0; sizes[bucket] && i < RANKS; i++) {
            if (old_ranks[i] >= before && old_ranks[i] < before + sizes[bucket]) {
                wanted[bucket] = true;
                ranks[i] -= dropped;
            }
        }
        dropped += wanted[bucket] ? 0 : sizes[bucket];
    }

    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = values[i];
        if (wanted[bucket_of(value)]) {
            values[i] = values[kept];
            values[kept++] = value;
        }
    }
    return kept;
}

void quantiles_of(double *values, size_t count, size_t zeros, double out[QUANTILES])
{
    const size_t total = count + zeros;
    if (!count) {
        for (int q = 0; q < QUANTILES; q++)
            out[q] = total ? 0 : NAN;
        return;
    }
    size_t ranks[RANKS];
    bool is_zero[RANKS];
    for (size_t i = 0; i < RANKS; i++) {
        const double place = QUANTILE_SHARES[i / 2] * (double)(total - 1);
        const size_t rank = (size_t)(i % 2 ? ceil(place) : place);
        is_zero[i] = rank < zeros;
        ranks[i] = is_zero[i] ? 0 : rank - zeros;
    }
    if (count >= WORTH_SIFTING)
        count = sift(values, count, ranks);
    for (size_t q = 0; q < QUANTILES; q++) {
        const double low = is_zero[2 * q] ? 0 : gsl_stats_select(values, 1, count, ranks[2 * q]);
        const double high = is_zero[2 * q + 1] ? 0 : gsl_stats_select(values, 1, count, ranks[2 * q + 1]);
        const double place = QUANTILE_SHARES[q] * (double)(total - 1);
        out[q] = low + (high - low) * (place - floor(place));
    }
}
