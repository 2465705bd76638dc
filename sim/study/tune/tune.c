#include "study/tune/tune.h"

#include "model/limits.h"
#include "study/loaded_variant.h"

#include <math.h>

enum { LEAST_BUDGET = 64, MOST_DEFAULT_BUDGET = 400, LEAST_FRESH_REPLICATIONS = 5 };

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
                      problem_read(problem, source, variant, &evaluator->arena, error);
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
    const double size = space_size(problem->space);
    const double usual = fmin(fmax(SHARE_SEARCHED * size, LEAST_BUDGET), MOST_DEFAULT_BUDGET);
    tuning->budget = (size_t)fmin(request.budget ? (double)request.budget : usual, size);
    tuning->fresh = (struct replications){.first = problem->replications + 1,
                                          .count = (uint32_t)fmax(problem->replications, LEAST_FRESH_REPLICATIONS)};
    return tuning->budget * problem->replications <= MOST_RUNS ||
           error_input(error,
                       "%zu settings of %u replications pass the limit of %d runs; lower --trials or the "
                       "replications",
                       tuning->budget, problem->replications, MOST_RUNS);
}

static bool try_proposals(struct tuning *tuning, struct bayes_search *search, struct replications replications,
                          struct error *error)
{
    size_t count;
    for (const struct point *points; (points = search_propose(search, &count));) {
        if (!count)
            return true;
        struct trial *trials = tuning->trials + tuning->trial_count;
        for (size_t i = 0; i < count; i++)
            trials[i].point = points[i];
        if (!trials_run(&tuning->evaluator, trials, count, replications, error))
            return false;
        for (size_t i = 0; i < count; i++)
            search_learn(search, trials[i].score);
        tuning->trial_count += count;
    }
    return error_no_memory(error);
}

static bool search_space(struct tuning *tuning, struct error *error)
{
    struct evaluator *evaluator = &tuning->evaluator;
    const struct replications replications = {.first = 1, .count = evaluator->problem.replications};
    tuning->as_written = (struct trial){.as_written = true};
    if (!trials_run(evaluator, &tuning->as_written, 1, replications, error))
        return false;
    tuning->trials = arena_array(&evaluator->arena, tuning->budget, sizeof *tuning->trials);
    struct bayes_search *search = search_create(evaluator->problem.space, tuning->budget, evaluator->problem.seed);
    const bool done =
        tuning->trials && search ? try_proposals(tuning, search, replications, error) : error_no_memory(error);
    search_destroy(search);
    return done;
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
        (tuning->budget + 1) * evaluator->problem.replications + (size_t)(MOST_CONFIRMATIONS + 1) * tuning->fresh.count;
    return search_space(tuning, error) && find_front(tuning, error) &&
           (!score_is_acceptable(tuning->best->score) || confirm(tuning, error));
}

void tune_free(struct tuning *tuning)
{
    trace_cache_free(&tuning->evaluator.trace_cache);
    warnings_free(&tuning->evaluator.warnings);
    arena_free(&tuning->evaluator.arena);
    scenario_destroy(tuning->scenario);
    *tuning = (struct tuning){0};
}
