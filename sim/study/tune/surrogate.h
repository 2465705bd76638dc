/* A Gaussian process: from a figure's values at some settings, a prediction with its spread at any other. */
#ifndef STUDY_TUNE_SURROGATE_H
#define STUDY_TUNE_SURROGATE_H

#include "study/axis.h"

enum { MOST_TUNED_AXES = 32, MOST_SAMPLES = 200 };

struct space {
    const struct axis *axes;
    uint32_t axis_count;
};

/* A place in a space: for each axis, which of its values. The rest is 0. */
struct point {
    uint32_t on[MOST_TUNED_AXES];
};

/* Large, so it belongs on the heap. Start it with surrogate_begin, then fill in the samples and fit it. */
struct surrogate {
    struct space space;
    size_t count;
    struct point points[MOST_SAMPLES];
    double values[MOST_SAMPLES];

    double length_scale[MOST_TUNED_AXES]; /* over what share of each axis the figure stays alike */
    double nugget;                        /* the share of its variance that no smooth curve explains */
    double mean, variance;
    double factor[MOST_SAMPLES * MOST_SAMPLES]; /* Cholesky's, of the samples' correlations */
    double whitened[MOST_SAMPLES];
};

struct prediction {
    double mean, spread; /* the spread is above 0 */
};

void surrogate_begin(struct surrogate *surrogate, struct space space);

/* Needs a sample or more. `adapt` also moves the length scales and the nugget towards the likeliest, at many times the
 * cost. */
void surrogate_fit(struct surrogate *surrogate, bool adapt);

struct prediction surrogate_predict(const struct surrogate *surrogate, const struct point *point);

/* From 1 for equal points down to 0. */
double surrogate_correlation(const struct surrogate *surrogate, const struct point *a, const struct point *b);

#endif
