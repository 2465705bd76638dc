/* Numbers and durations as people write them. Nothing here depends on the locale. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include "base/words.h"

#include <stdint.h>

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Each parser takes the whole trimmed slice, and returns false, leaving *out alone, if it is not one such value. */

/* Finite and decimal: 12, -0.5, 1e6. */
bool number_parse(struct slice text, double *out);

/* A whole number, which may be written 66.0 or 1e6. */
bool integer_parse(struct slice text, int64_t *out);

/* Milliseconds, not negative: 90 (seconds), 1.5h, 1h30m, 7d, 2w, 250ms, 2 hours, 00:10:00, 10:00 (minutes and
 * seconds, as in Slurm), 2-12:00:00, 2-12, and pandas's 2 days 12:00:00. */
bool duration_parse(struct slice text, int64_t *out);

/* MiB, rounded up, from 16Gi, 4000M or 2 GiB. A bare number is in units of `bare_mib`. K, M, G and T are powers
 * of 1024, with or without `i` and `B`, as in Slurm. */
bool memory_parse(struct slice text, double bare_mib, int64_t *out);

struct short_text {
    char text[40];
};

/* Exact, so that duration_parse gives the value back: 1h30m. */
struct short_text duration_format(int64_t milliseconds);

/* For reading, to about three figures: 45s, 12m 5s, 3h 20m, 2d 4h. */
struct short_text duration_describe(int64_t milliseconds);

/* Thousandths as a decimal with no trailing zeros: 1500 is 1.5. */
struct short_text thousandths_format(int64_t thousandths);

#endif
