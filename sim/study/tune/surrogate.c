#include "study/tune/surrogate.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* The least nugget also keeps the matrix positive definite, so that GSL never meets an error. */
static const double LEAST_LENGTH_SCALE = 0.04, MOST_LENGTH_SCALE = 12, LEAST_NUGGET = 1e-6, MOST_NUGGET = 0.3;
static const double LEAST_VARIANCE = 1e-18;

void surrogate_begin(struct surrogate *surrogate, struct space space)
{
    surrogate->space = space;
    surrogate->count = 0;
    surrogate->nugget = 1e-3;
    for (uint32_t i = 0; i < space.axis_count; i++)
        surrogate->length_scale[i] = 0.7;
}

/* Matérn's 3/2 kernel, since waits bend sharply where a cluster fills up. */
double surrogate_correlation(const struct surrogate *surrogate, const struct point *a, const struct point *b)
{
    double square = 0;
    for (uint32_t i = 0; i < surrogate->space.axis_count; i++) {
        if (a->on[i] == b->on[i])
            continue;
        const struct axis *axis = &surrogate->space.axes[i];
        const double apart = axis->ordered ? ((double)a->on[i] - b->on[i]) / (axis->count - 1) : 0.5;
        square += apart * apart / (surrogate->length_scale[i] * surrogate->length_scale[i]);
    }
    const double distance = sqrt(3 * square);
    return (1 + distance) * exp(-distance);
}

static void whiten(const struct surrogate *surrogate, double *values)
{
    const gsl_matrix_const_view factor =
        gsl_matrix_const_view_array(surrogate->factor, surrogate->count, surrogate->count);
    gsl_vector_view vector = gsl_vector_view_array(values, surrogate->count);
    gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasNonUnit, &factor.matrix, &vector.vector);
}

/* Returns the log-likelihood of the samples, up to a constant. */
static double solve(struct surrogate *surrogate)
{
    const size_t count = surrogate->count;
    for (size_t row = 0; row < count; row++) {
        for (size_t column = 0; column < row; column++)
            surrogate->factor[row * count + column] =
                surrogate_correlation(surrogate, &surrogate->points[row], &surrogate->points[column]);
        surrogate->factor[row * count + row] = 1 + surrogate->nugget;
        surrogate->whitened[row] = surrogate->values[row] - surrogate->mean;
    }
    gsl_matrix_view factor = gsl_matrix_view_array(surrogate->factor, count, count);
    gsl_linalg_cholesky_decomp1(&factor.matrix);
    whiten(surrogate, surrogate->whitened);
    double squares = 0, log_root_determinant = 0;
    for (size_t i = 0; i < count; i++) {
        squares += surrogate->whitened[i] * surrogate->whitened[i];
        log_root_determinant += log(surrogate->factor[i * count + i]);
    }
    surrogate->variance = fmax(squares / (double)count, LEAST_VARIANCE);
    return -0.5 * (double)count * log(surrogate->variance) - log_root_determinant;
}

static void step_towards_likelier(struct surrogate *surrogate, double *parameter, double step, double least,
                                  double most, double *likelihood)
{
    const double before = *parameter, others[] = {fmin(before * step, most), fmax(before / step, least)};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        *parameter = others[i];
        const double tried = solve(surrogate);
        if (tried > *likelihood) {
            *likelihood = tried;
            return;
        }
    }
    *parameter = before;
}

void surrogate_fit(struct surrogate *surrogate, bool adapt)
{
    surrogate->mean = gsl_stats_mean(surrogate->values, 1, surrogate->count);
    double likelihood = solve(surrogate);
    if (!adapt)
        return;
    for (uint32_t i = 0; i < surrogate->space.axis_count; i++)
        step_towards_likelier(surrogate, &surrogate->length_scale[i], 1.7, LEAST_LENGTH_SCALE, MOST_LENGTH_SCALE,
                              &likelihood);
    step_towards_likelier(surrogate, &surrogate->nugget, 5, LEAST_NUGGET, MOST_NUGGET, &likelihood);
    solve(surrogate);
}

struct prediction surrogate_predict(const struct surrogate *surrogate, const struct point *point)
{
    double correlation[MOST_SAMPLES], mean = surrogate->mean, unexplained = 1 + surrogate->nugget;
    for (size_t i = 0; i < surrogate->count; i++)
        correlation[i] = surrogate_correlation(surrogate, point, &surrogate->points[i]);
    whiten(surrogate, correlation);
    for (size_t i = 0; i < surrogate->count; i++) {
        mean += correlation[i] * surrogate->whitened[i];
        unexplained -= correlation[i] * correlation[i];
    }
    return (struct prediction){.mean = mean,
                               .spread = sqrt(surrogate->variance * fmax(unexplained, surrogate->nugget))};
}
