#include "study/tune/trial.h"

#include <math.h>

struct trial_batch {
    struct evaluator *evaluator;
    struct trial *trials;
    struct replications replications;
    const char *demand_case; /* or NULL */
    struct compared_variant variant;
    struct comparison *comparison; /* of the trial being collected */
};

struct trial_run {
    struct run_summary *summary; /* NULL if the settings were refused */
    struct error refusal;
};

static void release_run(void *pointer)
{
    struct trial_run *outcome = pointer;
    summary_destroy(outcome->summary);
    free(outcome);
}

static struct run_summary *simulate(struct evaluator *evaluator, struct task *task, struct variant *variant,
                                    uint32_t replication, struct error *error)
{
    struct run_jobs jobs;
    struct records *records = NULL;
    if (trace_cache_jobs(&evaluator->trace_cache, variant, replication, &jobs, error))
        records = progress_simulate(&evaluator->progress, task,
                                    (struct run_request){.variant = variant,
                                                         .trace = jobs.trace,
                                                         .replication = replication,
                                                         .details = evaluator->problem.measured.details},
                                    error);
    const struct finished_run run = {variant, jobs.trace, records, replication, NULL};
    struct run_summary *summary = records ? summary_create(&run, &evaluator->problem.measured, NULL) : NULL;
    if (records && !summary)
        error_no_memory(error);
    records_destroy(records);
    trace_destroy(jobs.derived);
    return summary;
}

static void *work(void *context, struct task *task, struct error *error)
{
    const struct trial_batch *batch = context;
    const struct trial *trial = &batch->trials[task->index / batch->replications.count];
    const uint32_t nth = (uint32_t)(task->index % batch->replications.count);
    struct trial_run *outcome = calloc(1, sizeof *outcome);
    if (!outcome) {
        error_no_memory(error);
        return NULL;
    }
    if (trial->is_ruled_out)
        return outcome;
    struct variant *variant = problem_resolve(
        &batch->evaluator->problem,
        (struct tuned_settings){trial->as_written ? NULL : &trial->point, trial->division, batch->demand_case}, error);
    /* Values that are each right may not go together; that rules out the point, and not the search. */
    const bool is_refused = !variant && error->kind == ERROR_INPUT && !trial->as_written;
    if (variant)
        outcome->summary = simulate(batch->evaluator, task, variant, batch->replications.first + nth, error);
    variant_destroy(variant);
    if (outcome->summary) {
        outcome->summary->replication = nth + 1;
        task->bytes = summary_bytes(outcome->summary);
    } else if (is_refused) {
        outcome->refusal = *error;
    } else {
        free(outcome);
        return NULL;
    }
    return outcome;
}

static bool read_metric(const struct trial_batch *batch, const struct metric *metric, struct metric_value *out)
{
    *out = metric_read(metric, batch->comparison, 0);
    return !out->group || (out->group = arena_string(&batch->evaluator->arena, out->group));
}

/* A goal that is met and can be met no better, such as "at most 0", says nothing of how tight the setting is. */
static double excess_over(const struct goal *goal, double value, bool is_written)
{
    const double shortfall = goal_shortfall(goal, value);
    if (shortfall > 0)
        return fmin(shortfall, 1);
    return goal->bound > 0 && is_written ? -fabs(goal->bound - value) / fmax(value, goal->bound) : -1;
}

static struct estimate estimate_of(const struct trial_batch *batch, enum measure measure, const char *team)
{
    return metric_read(&(struct metric){.measure = measure, .kind = GROUP_TEAM, .group = team}, batch->comparison, 0)
        .estimate;
}

static bool read_portions(const struct trial_batch *batch, struct trial *trial)
{
    const struct dividing *dividing = &batch->evaluator->problem.dividing;
    trial->portions = arena_array(&batch->evaluator->arena, dividing->portion_count, sizeof *trial->portions);
    for (uint32_t i = 0; trial->portions && i < dividing->portion_count; i++) {
        const char *team = dividing->portions[i].team;
        const bool of_gpus = dividing->pools[dividing->portions[i].pool].resource == SIM_GPU;
        trial->portions[i] = (struct portion_outcome){
            estimate_of(batch, MEASURE_WAIT_MEAN, team),
            estimate_of(batch, of_gpus ? MEASURE_BORROWED_GPU_HOURS : MEASURE_BORROWED_CPU_HOURS, team),
            estimate_of(batch, MEASURE_JOBS, team).mean};
    }
    return trial->portions;
}

static bool read_trial(const struct trial_batch *batch, struct trial *trial)
{
    struct problem *problem = &batch->evaluator->problem;
    trial->cost = estimate_of(batch, MEASURE_PERIOD_COST, NULL);
    trial->wait = estimate_of(batch, MEASURE_WAIT_MEAN, NULL);
    trial->goals = arena_array(&batch->evaluator->arena, problem->goal_count, sizeof *trial->goals);
    if (!trial->goals || !read_portions(batch, trial) || !read_metric(batch, &problem->objective, &trial->objective))
        return false;
    const double objective = trial->objective.estimate.mean;
    trial->score = (struct score){.loss = problem->objective.higher_is_better ? -objective : objective, .excess = -1};
    for (size_t i = 0; i < (batch->demand_case ? problem->written_goal_count : problem->goal_count); i++) {
        if (!read_metric(batch, &problem->goals[i].metric, &trial->goals[i]))
            return false;
        const double value = trial->goals[i].estimate.mean;
        const bool is_written = i < problem->written_goal_count;
        if (trial->as_written && !is_written)
            problem->goals[i].bound = isnan(value) ? INFINITY : value;
        trial->score.excess = fmax(trial->score.excess, excess_over(&problem->goals[i], value, is_written));
    }
    /* A setting that storms or leaves jobs stuck cannot win, whatever its figures. */
    if (trial->objective.failure)
        trial->score.excess = 1;
    return true;
}

static bool collect(void *context, size_t index, void *pointer, struct error *error)
{
    struct trial_batch *batch = context;
    const struct trial_run *outcome = pointer;
    struct trial *trial = &batch->trials[index / batch->replications.count];
    if (!outcome->summary) {
        trial->score = (struct score){.loss = NAN, .excess = 1};
        if (!trial->refusal)
            trial->refusal = arena_string(&batch->evaluator->arena, outcome->refusal.message);
        return trial->refusal || error_no_memory(error);
    }
    batch->evaluator->runs++;
    if (!batch->comparison)
        batch->comparison = comparison_create(
            &(struct comparison_plan){.scenario_name = "", .variants = &batch->variant, .variant_count = 1});
    if (!batch->comparison || !comparison_add(batch->comparison, 0, outcome->summary))
        return error_no_memory(error);
    if (outcome->summary->replication < batch->replications.count)
        return true;
    const bool read = read_trial(batch, trial);
    comparison_destroy(batch->comparison);
    batch->comparison = NULL;
    return read || error_no_memory(error);
}

static bool run_in_case(struct evaluator *evaluator, struct trial *trials, size_t count,
                        struct replications replications, const char *demand_case, struct error *error)
{
    struct trial_batch batch = {.evaluator = evaluator,
                                .trials = trials,
                                .replications = replications,
                                .demand_case = demand_case,
                                .variant = {.name = "", .family = "", .replications = replications.count}};
    const struct stages stages = {.work = work, .collect = collect, .release = release_run, .context = &batch};
    const bool done = pipeline_run(&stages, count * replications.count, evaluator->threads, error);
    comparison_destroy(batch.comparison);
    return done;
}

static bool take_in_case(struct evaluator *evaluator, struct trial *trial, const struct trial *in_case, uint32_t index)
{
    const struct problem *problem = &evaluator->problem;
    if (!trial->cases && !(trial->cases = arena_array(&evaluator->arena, problem->cases.count, sizeof *trial->cases)))
        return false;
    trial->cases[index] = in_case->score;
    trial->score.excess = fmax(trial->score.excess, in_case->score.excess);
    for (size_t i = 0; !trial->refusal && !in_case->refusal && i < problem->written_goal_count; i++)
        if (excess_over(&problem->goals[i], in_case->goals[i].estimate.mean, true) >
            excess_over(&problem->goals[i], trial->goals[i].estimate.mean, true))
            trial->goals[i] = in_case->goals[i];
    return true;
}

bool trials_run(struct evaluator *evaluator, struct trial *trials, size_t count, struct replications replications,
                struct error *error)
{
    const struct axis *cases = &evaluator->problem.cases;
    if (!run_in_case(evaluator, trials, count, replications, NULL, error))
        return false;
    for (uint32_t index = 0; index < cases->count; index++) {
        struct trial *copies = arena_copy(&evaluator->arena, trials, count, sizeof *copies);
        if (!copies || !run_in_case(evaluator, copies, count, replications, cases->values[index], error))
            return copies ? false : error_no_memory(error);
        for (size_t i = 0; i < count; i++)
            if (!take_in_case(evaluator, &trials[i], &copies[i], index))
                return error_no_memory(error);
    }
    return true;
}
