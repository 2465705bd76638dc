#include "study/tune/search.h"

#include "base/random.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

/* The size of a batch follows from the budget, never from the threads, so that any machine finds the same. */
enum { LEAST_BATCH = 4, MOST_BATCHES = 48, CANDIDATES = 600, ELITE = 8, EARLY_ROUNDS = 6, ADAPT_EVERY = 3 };

struct search_candidate {
    struct point point;
    double acquisition;
};

struct bayes_search {
    struct space space;
    size_t budget, proposed, scored, rounds;
    struct point *points;
    struct score *scores;
    size_t *ranking; /* of the scored points, best first */
    struct names seen;
    gsl_rng *random;
    struct surrogate loss, excess;
    struct search_candidate candidates[CANDIDATES];
};

bool score_is_better(struct score a, struct score b)
{
    if (score_is_acceptable(a) != score_is_acceptable(b))
        return score_is_acceptable(a);
    if (score_is_acceptable(a) ? a.loss != b.loss : a.excess == b.excess)
        return a.loss < b.loss;
    return a.excess < b.excess;
}

double space_size(struct space space)
{
    double size = 1;
    for (uint32_t i = 0; i < space.axis_count; i++)
        size *= space.axes[i].count;
    return size;
}

struct bayes_search *search_create(struct space space, size_t budget, uint64_t seed)
{
    struct bayes_search *search = calloc(1, sizeof *search);
    if (!search)
        return NULL;
    search->space = space;
    search->budget = (size_t)fmin((double)budget, space_size(space));
    search->points = calloc(search->budget, sizeof *search->points);
    search->scores = calloc(search->budget, sizeof *search->scores);
    search->ranking = calloc(search->budget, sizeof *search->ranking);
    search->random = random_open((struct random_source){.seed = seed, .purpose = "tune", .name = ""});
    surrogate_begin(&search->loss, space);
    surrogate_begin(&search->excess, space);
    if (search->points && search->scores && search->ranking && search->random)
        return search;
    search_destroy(search);
    return NULL;
}

void search_destroy(struct bayes_search *search)
{
    if (!search)
        return;
    free(search->points);
    free(search->scores);
    free(search->ranking);
    names_free(&search->seen);
    gsl_rng_free(search->random);
    free(search);
}

void search_learn(struct bayes_search *search, struct score score)
{
    size_t place = search->scored;
    for (; place && score_is_better(score, search->scores[search->ranking[place - 1]]); place--)
        search->ranking[place] = search->ranking[place - 1];
    search->ranking[place] = search->scored;
    search->scores[search->scored++] = score;
}

static uint32_t draw_below(struct bayes_search *search, size_t count)
{
    return (uint32_t)gsl_rng_uniform_int(search->random, count);
}

static bool is_new(const struct bayes_search *search, const struct point *point)
{
    return names_find(&search->seen, point, sizeof *point) == NO_NAME;
}

/* Proposes the point, or else the first new one after it as the space is counted through. */
static bool propose(struct bayes_search *search, struct point point)
{
    while (!is_new(search, &point))
        for (uint32_t i = search->space.axis_count; i-- > 0;)
            if ((point.on[i] = (point.on[i] + 1) % search->space.axes[i].count))
                break;
    search->points[search->proposed++] = point;
    return names_intern(&search->seen, &point, sizeof point) != NO_NAME;
}

static bool propose_all(struct bayes_search *search)
{
    for (size_t i = 0; i < search->budget; i++)
        if (!propose(search, i ? search->points[i - 1] : (struct point){0}))
            return false;
    return true;
}

/* A Latin hypercube: each axis is cut into as many stretches as there are points, and each stretch gets one. */
static bool propose_latin_hypercube(struct bayes_search *search, size_t count)
{
    struct point *points = search->points;
    for (uint32_t axis = 0; axis < search->space.axis_count; axis++) {
        for (size_t i = 0; i < count; i++) {
            const double share = ((double)i + gsl_rng_uniform(search->random)) / (double)count;
            const size_t other = draw_below(search, i + 1);
            points[i].on[axis] = points[other].on[axis];
            points[other].on[axis] = (uint32_t)(share * search->space.axes[axis].count);
        }
    }
    for (size_t i = 0; i < count; i++)
        if (!propose(search, points[i]))
            return false;
    return true;
}

/* Past what a surrogate holds: the best half of that, and an even choice of the rest. */
static size_t sample_at(const struct bayes_search *search, size_t index)
{
    const size_t half = MOST_SAMPLES / 2;
    if (search->scored <= MOST_SAMPLES || index < half)
        return search->ranking[index];
    return search->ranking[half + (index - half) * (search->scored - half) / half];
}

/* Losses span decades where a cluster is overloaded, so their logarithms are fitted; asinh takes 0 and less too. */
static void compress_losses(double *losses, size_t count)
{
    double sizes[MOST_SAMPLES], worst = -INFINITY;
    size_t size_count = 0;
    for (size_t i = 0; i < count; i++) {
        worst = fmax(worst, losses[i]);
        if (fabs(losses[i]) > 0)
            sizes[size_count++] = fabs(losses[i]);
    }
    gsl_sort(sizes, 1, size_count);
    const double unit = size_count ? sizes[size_count / 4] / 4 : 1;
    for (size_t i = 0; i < count; i++)
        losses[i] = isfinite(worst) ? asinh((isnan(losses[i]) ? worst : losses[i]) / unit) : 0;
}

static void fit_surrogates(struct bayes_search *search)
{
    const size_t count = search->scored < MOST_SAMPLES ? search->scored : MOST_SAMPLES;
    for (size_t i = 0; i < count; i++) {
        const size_t sample = sample_at(search, i);
        search->loss.points[i] = search->excess.points[i] = search->points[sample];
        search->loss.values[i] = search->scores[sample].loss;
        /* Undoes the squeeze towards -1 and 1, which hides the slope far from a bound. */
        search->excess.values[i] = atanh(0.98 * search->scores[sample].excess);
    }
    search->loss.count = search->excess.count = count;
    compress_losses(search->loss.values, count);
    const bool adapt = search->rounds <= EARLY_ROUNDS || search->rounds % ADAPT_EVERY == 0;
    surrogate_fit(&search->loss, adapt);
    surrogate_fit(&search->excess, adapt);
}

/* Most steps along a range are short, and some cross it. */
static uint32_t step_along(struct bayes_search *search, const struct axis *axis, uint32_t from)
{
    if (!axis->ordered)
        return draw_below(search, axis->count);
    const double length = floor(pow(axis->count, pow(gsl_rng_uniform(search->random), 2)));
    return (uint32_t)fmin(fmax(from + (draw_below(search, 2) ? length : -length), 0), axis->count - 1);
}

/* A third come from anywhere, a third from near the best point, and a third from near another good one. */
static struct point draw_candidate(struct bayes_search *search, size_t index)
{
    const struct space space = search->space;
    const size_t rank = index % 3 == 1 ? 0 : draw_below(search, search->scored < ELITE ? search->scored : ELITE);
    struct point point = search->points[search->ranking[rank]];
    const uint32_t certain = draw_below(search, space.axis_count);
    for (uint32_t i = 0; i < space.axis_count; i++) {
        if (index % 3 == 0)
            point.on[i] = draw_below(search, space.axes[i].count);
        else if (i == certain || draw_below(search, space.axis_count + 1) < 2)
            point.on[i] = step_along(search, &space.axes[i], point.on[i]);
    }
    return point;
}

static double expected_improvement(struct prediction prediction, double best)
{
    const double z = (best - prediction.mean) / prediction.spread;
    return prediction.spread * (z * gsl_cdf_ugaussian_P(z) + gsl_ran_ugaussian_pdf(z));
}

/* The first sample of each surrogate is the best point. Until one meets the goals, only they count. */
static double acquisition_at(const struct bayes_search *search, const struct point *point)
{
    const struct prediction excess = surrogate_predict(&search->excess, point);
    if (!score_is_acceptable(search->scores[search->ranking[0]]))
        return expected_improvement(excess, search->excess.values[0]);
    return expected_improvement(surrogate_predict(&search->loss, point), search->loss.values[0]) *
           gsl_cdf_ugaussian_P(-excess.mean / excess.spread);
}

static bool propose_promising(struct bayes_search *search, size_t count)
{
    struct search_candidate *candidates = search->candidates;
    fit_surrogates(search);
    for (size_t i = 0; i < CANDIDATES; i++) {
        candidates[i].point = draw_candidate(search, i);
        candidates[i].acquisition =
            is_new(search, &candidates[i].point) ? acquisition_at(search, &candidates[i].point) : 0;
    }
    while (count--) {
        size_t best = draw_below(search, CANDIDATES);
        for (size_t i = 0; i < CANDIDATES; i++)
            if (candidates[i].acquisition > candidates[best].acquisition)
                best = i;
        const struct point chosen = candidates[best].point;
        if (!propose(search, chosen))
            return false;
        /* The rest of the batch should learn something else. */
        for (size_t i = 0; i < CANDIDATES; i++)
            candidates[i].acquisition *=
                sqrt(1 - fmin(surrogate_correlation(&search->loss, &chosen, &candidates[i].point),
                              surrogate_correlation(&search->excess, &chosen, &candidates[i].point)));
    }
    return true;
}

static bool propose_batch(struct bayes_search *search)
{
    const size_t left = search->budget - search->proposed;
    if (search->rounds++) {
        const size_t batch = search->budget / MOST_BATCHES > LEAST_BATCH ? search->budget / MOST_BATCHES : LEAST_BATCH;
        return propose_promising(search, batch < left ? batch : left);
    }
    if ((double)search->budget == space_size(search->space))
        return propose_all(search);
    return propose_latin_hypercube(search, (search->budget + 4) / 5);
}

const struct point *search_propose(struct bayes_search *search, size_t *count)
{
    const size_t first = search->proposed;
    if (first < search->budget && !propose_batch(search))
        return NULL;
    *count = search->proposed - first;
    return search->points + first;
}
