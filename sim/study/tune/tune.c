#include "study/tune/tune.h"

#include "model/limits.h"
#include "study/loaded_variant.h"
#include "study/tune/division_search.h"

#include <math.h>

enum { LEAST_BUDGET = 64, BUDGET_FOR_A_PORTION = 6, MOST_DEFAULT_BUDGET = 400, LEAST_FRESH_REPLICATIONS = 5 };

/* With the confirmation, this stays within a tenth of the runs that trying everything would take. */
static const double SHARE_SEARCHED = 0.08;

static bool read_problem(struct evaluator *evaluator, const struct scenario_source *source, struct error *error)
{
    struct problem *problem = &evaluator->problem;
    struct run_jobs jobs = {0};
    struct variant *variant =
        scenario_resolve(problem->scenario, problem->variant, NULL, NULL, 0, &evaluator->warnings, error);
    const bool read = variant && trace_cache_read(&evaluator->trace_cache, variant, &evaluator->warnings, error) &&
                      trace_cache_jobs(&evaluator->trace_cache, variant, 1, &jobs, error) &&
                      problem_read(problem, source, variant, jobs.trace, &evaluator->arena, error);
    variant_destroy(variant);
    trace_destroy(jobs.derived);
    return read;
}

bool tune_prepare(struct tuning *tuning, struct tune_request request, struct error *error)
{
    *tuning = (struct tuning){.evaluator = {.trace_cache.lock = PTHREAD_MUTEX_INITIALIZER,
                                            .progress.lock = PTHREAD_MUTEX_INITIALIZER,
                                            .threads = request.threads}};
    struct problem *problem = &tuning->evaluator.problem;
    problem->scenario = tuning->scenario = scenario_load(request.source, error);
    if (!tuning->scenario ||
        (request.variant && !find_named_variant(tuning->scenario, request.variant, &problem->variant, error)) ||
        !read_problem(&tuning->evaluator, request.source, error))
        return false;
    const uint32_t portions = problem->dividing.portion_count;
    const double size = portions ? INFINITY : space_size(problem->space);
    const double wanted =
        fmax(SHARE_SEARCHED * space_size(problem->space), LEAST_BUDGET) + BUDGET_FOR_A_PORTION * portions;
    const double usual = fmin(wanted, MOST_DEFAULT_BUDGET);
    tuning->budget = (size_t)fmin(request.budget ? (double)request.budget : usual, size);
    tuning->fresh = (struct replications){.first = problem->replications + 1,
                                          .count = (uint32_t)fmax(problem->replications, LEAST_FRESH_REPLICATIONS)};
    return tuning->budget * problem->replications <= MOST_RUNS ||
           error_input(error,
                       "%zu settings of %u replications pass the limit of %d runs; lower --trials or the "
                       "replications",
                       tuning->budget, problem->replications, MOST_RUNS);
}

static const struct trial *best_so_far(const struct tuning *tuning)
{
    const struct trial *best = tuning->trials;
    for (const struct trial *trial = best; trial < tuning->trials + tuning->trial_count; trial++)
        best = !trial->refusal && (best->refusal || score_is_better(trial->score, best->score)) ? trial : best;
    return best;
}

/* A point may change the fleet, so each gets its own division, in the proportions of `weights`. */
static bool make_trial(struct evaluator *evaluator, struct trial *trial, const struct point *point,
                       const double *weights, struct error *error)
{
    *trial = (struct trial){.point = *point};
    if (!evaluator->problem.dividing.pool_count || (trial->division = division_at(evaluator, point, weights, error)))
        return true;
    if (error->kind != ERROR_INPUT)
        return false;
    trial->is_ruled_out = true;
    trial->refusal = arena_string(&evaluator->arena, error->message);
    return trial->refusal || error_no_memory(error);
}

static bool try_proposals(struct tuning *tuning, struct bayes_search *search, const double *weights,
                          struct error *error)
{
    const struct replications replications = {.first = 1, .count = tuning->evaluator.problem.replications};
    size_t count;
    for (const struct point *points; (points = search_propose(search, &count));) {
        if (!count)
            return true;
        struct trial *trials = tuning->trials + tuning->trial_count;
        for (size_t i = 0; i < count; i++)
            if (!make_trial(&tuning->evaluator, &trials[i], &points[i], weights, error))
                return false;
        if (!trials_run(&tuning->evaluator, trials, count, replications, error))
            return false;
        for (size_t i = 0; i < count; i++)
            search_learn(search, trials[i].score);
        tuning->trial_count += count;
    }
    return error_no_memory(error);
}

static bool search_points(struct tuning *tuning, size_t budget, const double *weights, struct error *error)
{
    const struct problem *problem = &tuning->evaluator.problem;
    struct bayes_search *search = search_create(problem->space, budget ? budget : 1, problem->seed);
    const bool done = search ? try_proposals(tuning, search, weights, error) : error_no_memory(error);
    search_destroy(search);
    return done;
}

/* The other keys and the division are searched in turn, since a better division may need fewer nodes. */
static bool search_in_turns(struct tuning *tuning, struct error *error)
{
    const struct problem *problem = &tuning->evaluator.problem;
    const struct dividing *dividing = &problem->dividing;
    const size_t turns = problem->space.axis_count && tuning->budget >= LEAST_BUDGET / 4 ? 2 : 1;
    double *weights = arena_array(&tuning->evaluator.arena, dividing->portion_count, sizeof *weights);
    if (!weights)
        return error_no_memory(error);
    for (uint32_t i = 0; i < dividing->portion_count; i++)
        weights[i] = dividing->portions[i].written;
    for (size_t turn = 1; turn <= turns; turn++) {
        if (!search_points(tuning, tuning->budget / turns / 2, weights, error))
            return false;
        const struct trial *start = best_so_far(tuning);
        if (start->refusal)
            return true;
        if (!division_search(tuning, start, tuning->budget * turn / turns - tuning->trial_count, error))
            return false;
        for (uint32_t i = 0; dividing->most_moved == SIM_UNLIMITED && i < dividing->portion_count; i++)
            weights[i] = (double)best_so_far(tuning)->division[i];
    }
    return true;
}

static bool search_space(struct tuning *tuning, struct error *error)
{
    struct evaluator *evaluator = &tuning->evaluator;
    const struct replications replications = {.first = 1, .count = evaluator->problem.replications};
    tuning->as_written = (struct trial){.as_written = true};
    if (!trials_run(evaluator, &tuning->as_written, 1, replications, error))
        return false;
    tuning->trials = arena_array(&evaluator->arena, tuning->budget, sizeof *tuning->trials);
    if (!tuning->trials)
        return error_no_memory(error);
    return evaluator->problem.dividing.pool_count ? search_in_turns(tuning, error)
                                                  : search_points(tuning, tuning->budget, NULL, error);
}

static int by_loss_then_excess(const void *left, const void *right)
{
    const struct trial *a = *(const struct trial *const *)left, *b = *(const struct trial *const *)right;
    if (a->score.loss != b->score.loss)
        return a->score.loss < b->score.loss ? -1 : 1;
    if (a->score.excess != b->score.excess)
        return a->score.excess < b->score.excess ? -1 : 1;
    return (a > b) - (a < b);
}

static bool find_front(struct tuning *tuning, struct error *error)
{
    struct evaluator *evaluator = &tuning->evaluator;
    const struct trial **front = arena_array(&evaluator->arena, tuning->trial_count, sizeof(const struct trial *));
    if (!front)
        return error_no_memory(error);
    const char *refusal = NULL;
    size_t count = 0, refused = 0;
    for (const struct trial *trial = tuning->trials; trial < tuning->trials + tuning->trial_count; trial++) {
        if (trial->refusal && !refused++)
            refusal = trial->refusal;
        if (!isnan(trial->score.loss))
            front[count++] = trial;
    }
    if (refused == tuning->trial_count)
        return error_input(error, "%s", refusal);
    if (refused)
        warn_at(&evaluator->warnings, (struct where){0}, "%zu of the settings tried are not valid; the first: %s",
                refused, refusal);
    if (!count)
        return error_at(error, evaluator->problem.objective.where,
                        "%s has no value in any run; a cost needs a price for each instance type",
                        evaluator->problem.objective.path);
    qsort(front, count, sizeof(const struct trial *), by_loss_then_excess);
    tuning->front = front;
    for (size_t i = 0; i < count; i++) {
        if (tuning->front_count && front[i]->score.excess >= front[tuning->front_count - 1]->score.excess)
            continue;
        if (!tuning->best || score_is_better(front[i]->score, tuning->best->score))
            tuning->best = front[i];
        front[tuning->front_count++] = front[i];
    }
    return true;
}

/* The best point usually lies on a bound, and was lucky. If it fails, the next has more slack, by half of what it
 * missed by. */
static bool confirm(struct tuning *tuning, struct error *error)
{
    if (!trials_run(&tuning->evaluator, &tuning->as_written, 1, tuning->fresh, error))
        return false;
    double most_excess = 0;
    for (size_t i = 0; i < tuning->front_count && tuning->confirmation_count < MOST_CONFIRMATIONS; i++) {
        const struct trial *candidate = tuning->front[i];
        if (candidate->score.excess > most_excess && i + 1 < tuning->front_count)
            continue;
        struct trial *again = &tuning->confirmations[tuning->confirmation_count++];
        again->point = candidate->point;
        again->division = candidate->division;
        if (!trials_run(&tuning->evaluator, again, 1, tuning->fresh, error))
            return false;
        if (score_is_acceptable(again->score)) {
            tuning->winner = again;
            break;
        }
        most_excess = candidate->score.excess - again->score.excess / 2;
    }
    return true;
}

bool tune_run(struct tuning *tuning, struct progress_listener listener, struct error *error)
{
    struct evaluator *evaluator = &tuning->evaluator;
    evaluator->progress.listener = listener;
    evaluator->progress.run_count =
        (tuning->budget + 1) * evaluator->problem.replications +
        (size_t)(MOST_CONFIRMATIONS + 1) * tuning->fresh.count +
        2 * (size_t)evaluator->problem.dividing.portion_count * evaluator->problem.replications;
    evaluator->progress.run_count *= 1 + evaluator->problem.cases.count;
    return search_space(tuning, error) && find_front(tuning, error) &&
           (!score_is_acceptable(tuning->best->score) || confirm(tuning, error)) &&
           (!tuning->winner || !tuning->winner->division || division_measure_margins(tuning, error));
}

void tune_free(struct tuning *tuning)
{
    trace_cache_free(&tuning->evaluator.trace_cache);
    warnings_free(&tuning->evaluator.warnings);
    arena_free(&tuning->evaluator.arena);
    scenario_destroy(tuning->scenario);
    *tuning = (struct tuning){0};
}
