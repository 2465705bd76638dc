#include "study/tune/division_search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 4 };

/* A portion's total wait at three quotas around its present one. */
struct wait_curve {
    int64_t below, above; /* steps from the present */
    double at_below, at_present, at_above;
};

struct transfer {
    uint32_t from, to;
    double gain;
};

struct division_run {
    struct tuning *tuning;
    const struct dividing *dividing;
    const struct trial *best;
    const int64_t *origin; /* from which moves are counted */
    struct wait_curve *curves;
    struct names seen;
    size_t left; /* of the budget */
    struct error *error;
};

static int64_t *copy_steps(struct evaluator *evaluator, const int64_t *steps, struct error *error)
{
    const uint32_t count = evaluator->problem.dividing.portion_count;
    int64_t *copy = steps ? arena_copy(&evaluator->arena, steps, count, sizeof *copy)
                          : arena_array(&evaluator->arena, count, sizeof *copy);
    if (!copy)
        error_no_memory(error);
    return copy;
}

const int64_t *division_at(struct evaluator *evaluator, const struct point *point, const double *weights,
                           struct error *error)
{
    int64_t *steps = copy_steps(evaluator, NULL, error);
    struct variant *variant =
        steps ? problem_resolve(&evaluator->problem, (struct tuned_settings){.point = point}, error) : NULL;
    const bool fits = variant && dividing_fit(&evaluator->problem.dividing, variant, weights, steps, error);
    variant_destroy(variant);
    return fits ? steps : NULL;
}

static struct replications search_replications(const struct tuning *tuning)
{
    return (struct replications){.first = 1, .count = tuning->evaluator.problem.replications};
}

static bool is_allowed(const struct division_run *run, const int64_t *steps)
{
    int64_t moved = 0;
    for (uint32_t i = 0; i < run->dividing->portion_count; i++) {
        const struct portion *own = &run->dividing->portions[i];
        if (steps[i] < own->floor || steps[i] > own->ceiling)
            return false;
        moved += steps[i] < run->origin[i] ? (run->origin[i] - steps[i]) * run->dividing->pools[own->pool].step : 0;
    }
    return moved <= run->dividing->most_moved;
}

/* Queues a trial, unless the division was tried or the budget is used up. Returns how many it queued. */
static size_t propose(struct division_run *run, const int64_t *steps, size_t queued)
{
    const size_t known = run->seen.texts.count;
    if (!steps || !run->left || !is_allowed(run, steps) ||
        names_intern(&run->seen, steps, run->dividing->portion_count * sizeof *steps) != known)
        return 0;
    run->tuning->trials[run->tuning->trial_count + queued] =
        (struct trial){.point = run->best->point, .division = steps};
    run->left--;
    return 1;
}

static bool try_queued(struct division_run *run, size_t count)
{
    struct tuning *tuning = run->tuning;
    struct trial *trials = tuning->trials + tuning->trial_count;
    if (run->error->kind != ERROR_NONE ||
        (count && !trials_run(&tuning->evaluator, trials, count, search_replications(tuning), run->error)))
        return false;
    tuning->trial_count += count;
    for (size_t i = 0; i < count; i++)
        run->best = score_is_better(trials[i].score, run->best->score) ? &trials[i] : run->best;
    return true;
}

/* ---- Slopes ---- */

static double total_wait(const struct trial *trial, uint32_t portion)
{
    const double total = trial->refusal ? NAN : trial->portions[portion].wait.mean * trial->portions[portion].jobs;
    return isnan(total) ? 0 : total;
}

/* The probes need not keep the sum, since they are no candidates. Returns the longest reach, or 0 on failure. */
static int64_t probe(struct division_run *run, double reach)
{
    struct evaluator *evaluator = &run->tuning->evaluator;
    const int64_t *present = run->best->division;
    int64_t *steps[] = {copy_steps(evaluator, present, run->error), copy_steps(evaluator, present, run->error)};
    int64_t longest = 1, balance = 0;
    if (!steps[0] || !steps[1])
        return 0;
    for (uint32_t i = 0; i < run->dividing->portion_count; i++) {
        const struct portion *own = &run->dividing->portions[i];
        const int64_t length = (int64_t)fmax(1, round(reach * (double)present[i]));
        struct wait_curve *curve = &run->curves[i];
        curve->above = length;
        curve->below = present[i] - length < own->floor ? present[i] - own->floor : length;
        steps[balance > 0][i] += curve->above;
        steps[balance <= 0][i] -= curve->below;
        balance += balance > 0 ? -length : length;
        longest = length > longest ? length : longest;
    }
    struct trial probes[] = {{.point = run->best->point, .division = steps[0]},
                             {.point = run->best->point, .division = steps[1]}};
    run->left -= run->left < COUNT_OF(probes) ? run->left : COUNT_OF(probes);
    if (!trials_run(evaluator, probes, COUNT_OF(probes), search_replications(run->tuning), run->error))
        return 0;
    for (uint32_t i = 0; i < run->dividing->portion_count; i++) {
        const bool first_has_more = steps[0][i] > present[i];
        run->curves[i].at_present = total_wait(run->best, i);
        run->curves[i].at_above = total_wait(&probes[!first_has_more], i);
        run->curves[i].at_below = total_wait(&probes[first_has_more], i);
    }
    return longest;
}

/* Waits fall about exponentially with the quota. Infinite beyond what was probed. */
static double predicted_wait(const struct wait_curve *curve, int64_t offset)
{
    if (offset > curve->above || -offset > curve->below)
        return INFINITY;
    const double share = offset > 0 ? (double)offset / (double)curve->above
                         : offset   ? (double)-offset / (double)curve->below
                                    : 0;
    return (curve->at_present + 1) *
           pow(((offset > 0 ? curve->at_above : curve->at_below) + 1) / (curve->at_present + 1), share);
}

static double predicted_gain(const struct division_run *run, const int64_t *steps, uint32_t portion, int64_t change)
{
    const int64_t offset = steps[portion] - run->best->division[portion];
    return predicted_wait(&run->curves[portion], offset) - predicted_wait(&run->curves[portion], offset + change);
}

/* The best single step within a pool by the curves; with no gain if there is none. */
static struct transfer best_transfer(const struct division_run *run, const struct quota_pool *pool,
                                     const int64_t *steps)
{
    struct transfer best = {SIM_NONE, SIM_NONE, 0};
    for (uint32_t i = pool->first; i < pool->first + pool->count; i++)
        if (steps[i] < run->dividing->portions[i].ceiling &&
            (best.to == SIM_NONE || predicted_gain(run, steps, i, 1) > predicted_gain(run, steps, best.to, 1)))
            best.to = i;
    for (uint32_t i = pool->first; i < pool->first + pool->count; i++)
        if (i != best.to &&
            (best.from == SIM_NONE || predicted_gain(run, steps, i, -1) > predicted_gain(run, steps, best.from, -1)))
            best.from = i;
    if (best.to != SIM_NONE)
        best.gain = predicted_gain(run, steps, best.to, 1) + predicted_gain(run, steps, best.from, -1);
    return best;
}

/* Makes at most that many of the best steps in each pool. Returns the most that it made in one. */
static int64_t descend(const struct division_run *run, int64_t *steps, int64_t most)
{
    int64_t longest = 0;
    for (const struct quota_pool *pool = run->dividing->pools;
         steps && pool < run->dividing->pools + run->dividing->pool_count; pool++)
        for (int64_t made = 1; made <= most; made++) {
            const struct transfer transfer = best_transfer(run, pool, steps);
            if (transfer.gain <= 0)
                break;
            steps[transfer.from]--;
            steps[transfer.to]++;
            if (!is_allowed(run, steps)) {
                steps[transfer.from]++;
                steps[transfer.to]--;
                break;
            }
            longest = made > longest ? made : longest;
        }
    return longest;
}

static bool follow_slopes(struct division_run *run)
{
    struct evaluator *evaluator = &run->tuning->evaluator;
    for (double reach = 0.5; run->left;) {
        const struct trial *before = run->best;
        const int64_t longest = probe(run, reach);
        if (!longest)
            return false;
        int64_t *whole = copy_steps(evaluator, before->division, run->error),
                *half = copy_steps(evaluator, before->division, run->error);
        descend(run, half, descend(run, whole, INT32_MAX) / 2);
        size_t count = propose(run, whole, 0);
        count += propose(run, half, count);
        if (!try_queued(run, count))
            return false;
        if (run->best == before && longest == 1)
            break;
        reach /= run->best == before ? 2 : 1;
    }
    return true;
}

/* ---- Transfers between two teams ---- */

static int by_gain(const void *left, const void *right)
{
    const struct transfer *a = left, *b = right;
    if (a->gain != b->gain)
        return a->gain > b->gain ? -1 : 1;
    return a->from != b->from ? (a->from > b->from) - (a->from < b->from) : (a->to > b->to) - (a->to < b->to);
}

static bool misses_a_goal(const struct division_run *run, uint32_t portion)
{
    const struct problem *problem = &run->tuning->evaluator.problem;
    for (size_t i = 0; !run->best->refusal && i < problem->goal_count; i++) {
        const struct metric_value *value = &run->best->goals[i];
        if (value->group && strcmp(value->group, run->dividing->portions[portion].team) == 0 &&
            goal_shortfall(&problem->goals[i], value->estimate.mean) > 0)
            return true;
    }
    return false;
}

/* By the last slopes, but first those to a team that misses a goal. */
static size_t list_transfers(const struct division_run *run, struct transfer *transfers)
{
    const struct portion *portions = run->dividing->portions;
    size_t count = 0;
    for (uint32_t to = 0; to < run->dividing->portion_count; to++) {
        const double gain = misses_a_goal(run, to) ? 1e18 : predicted_gain(run, run->best->division, to, 1);
        for (uint32_t from = 0; from < run->dividing->portion_count; from++)
            if (from != to && portions[from].pool == portions[to].pool)
                transfers[count++] =
                    (struct transfer){from, to, gain + fmax(predicted_gain(run, run->best->division, from, -1), -1e17)};
    }
    qsort(transfers, count, sizeof *transfers, by_gain);
    return count;
}

/* Stops at the first batch that gains. */
static bool try_transfers(struct division_run *run, struct transfer *transfers, int64_t length)
{
    const struct trial *before = run->best;
    const size_t count = list_transfers(run, transfers);
    for (size_t next = 0; next < count && run->left && run->best == before;) {
        size_t queued = 0;
        for (; next < count && queued < BATCH; next++) {
            int64_t *steps = copy_steps(&run->tuning->evaluator, before->division, run->error);
            if (!steps)
                return false;
            steps[transfers[next].from] -= length;
            steps[transfers[next].to] += length;
            queued += propose(run, steps, queued);
        }
        if (!try_queued(run, queued))
            return false;
    }
    return true;
}

/* Gangs make waits fall in jumps, so where no single step gains, longer ones are tried. */
static bool exchange(struct division_run *run)
{
    enum { LONGEST = 8 };
    const size_t portions = run->dividing->portion_count;
    struct transfer *transfers = malloc(portions * portions * sizeof *transfers);
    bool done = transfers || error_no_memory(run->error);
    for (int64_t length = 1; done && transfers && run->left && length <= LONGEST;) {
        const struct trial *before = run->best;
        done = try_transfers(run, transfers, length) && (run->best == before || !run->left || probe(run, 0));
        length = run->best == before ? length + 1 : 1;
    }
    free(transfers);
    return done;
}

bool division_search(struct tuning *tuning, const struct trial *start, size_t budget, struct error *error)
{
    struct evaluator *evaluator = &tuning->evaluator;
    const struct dividing *dividing = &evaluator->problem.dividing;
    struct division_run run = {
        tuning,         dividing,
        start,          .curves = arena_array(&evaluator->arena, dividing->portion_count, sizeof *run.curves),
        .left = budget, .error = error};
    double *weights = arena_array(&evaluator->arena, dividing->portion_count, sizeof *weights);
    if (!weights || !run.curves ||
        names_intern(&run.seen, start->division, dividing->portion_count * sizeof *start->division) == NO_NAME) {
        names_free(&run.seen);
        return error_no_memory(error);
    }
    error->kind = ERROR_NONE;
    for (uint32_t i = 0; i < dividing->portion_count; i++)
        weights[i] = dividing->portions[i].written;
    run.origin = division_at(evaluator, &start->point, weights, error);
    for (uint32_t i = 0; i < dividing->portion_count; i++)
        weights[i] = dividing->portions[i].work;
    const bool done = run.origin &&
                      try_queued(&run, propose(&run, division_at(evaluator, &start->point, weights, error), 0)) &&
                      follow_slopes(&run) && exchange(&run);
    names_free(&run.seen);
    return done;
}

bool division_measure_margins(struct tuning *tuning, struct error *error)
{
    struct evaluator *evaluator = &tuning->evaluator;
    const struct dividing *dividing = &evaluator->problem.dividing;
    const size_t count = 2 * (size_t)dividing->portion_count + 1;
    struct trial *trials = arena_array(&evaluator->arena, count, sizeof *trials);
    if (!trials)
        return error_no_memory(error);
    for (size_t i = 0; i < count; i++) {
        int64_t *steps = copy_steps(evaluator, tuning->winner->division, error);
        if (!steps)
            return false;
        if (i + 1 < count)
            steps[i / 2] += i % 2 ? -(steps[i / 2] > dividing->portions[i / 2].floor) : 1;
        trials[i] = (struct trial){.point = tuning->winner->point, .division = steps};
    }
    tuning->margins = trials;
    return trials_run(evaluator, trials, count, search_replications(tuning), error);
}
