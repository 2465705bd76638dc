/* Fitting single keys of a [workload] to samples. Each writer appends whole lines; samples are not empty. */
#ifndef INPUT_WORKLOAD_FIT_CURVES_H
#define INPUT_WORKLOAD_FIT_CURVES_H

#include "base/text.h"
#include "input/workload/distribution.h"
#include "simcluster/types.h"

struct samples {
    double *values;
    size_t count;
};

/* `arrivals`, `daily` and `weekly` for rising submit times from `start` to `start + span`. */
void fit_arrivals(struct samples submits, sim_time start, sim_time span, struct text *out);

/* A value, a choice if the samples take few values, else their quantiles. Sorts them. */
void fit_distribution(const char *key, struct samples samples, enum draw_kind kind, struct text *out);

/* The commonest limits and the longest, with others between them where many jobs fall. Sorts the samples. */
void fit_limit_steps(struct samples limits, struct text *out);

/* The correlation at which `a` times `b` has the given mean, unless that is 0. Sorts the samples. */
void fit_correlation(const char *key, struct samples a, struct samples b, double mean_product, struct text *out);

#endif
