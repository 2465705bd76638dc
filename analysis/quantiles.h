/* Exact quantiles of many waits without sorting them. */
#ifndef ANALYSIS_QUANTILES_H
#define ANALYSIS_QUANTILES_H

#include <stddef.h>

enum quantile { P05, P25, P50, P75, P95, P99, QUANTILES };

extern const double QUANTILE_SHARES[QUANTILES];

/* Of `zeros` zeros and `count` values from 1 to 2^48, which are reordered. Interpolates linearly; NAN with no values.
 */
void quantiles_of(double *values, size_t count, size_t zeros, double out[QUANTILES]);

#endif
