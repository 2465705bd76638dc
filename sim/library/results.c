#include "library/results.h"

#include <assert.h>
#include <math.h>
#include <string.h>

typedef struct estimate estimator(const struct comparison *, uint32_t variant, uint32_t team, enum measure);

static uint32_t find_variant(const struct simcluster_results *results, const char *name)
{
    return name ? names_find(&results->variants, name, strlen(name)) : NO_NAME;
}

bool results_index(struct simcluster_results *results, struct error *error)
{
    const struct comparison_plan *plan = &results->study.plan.compared;
    for (uint32_t i = 0; i < plan->variant_count; i++)
        if (names_intern(&results->variants, plan->variants[i].name, strlen(plan->variants[i].name)) == NO_NAME)
            return error_no_memory(error);
    return true;
}

void simcluster_results_free(struct simcluster_results *results)
{
    if (!results)
        return;
    names_free(&results->variants);
    study_free(&results->study);
    free(results);
}

const char *simcluster_variant(const struct simcluster_results *results, size_t index)
{
    return index < results->variants.texts.count ? results->variants.texts.items[index] : NULL;
}

const char *simcluster_team(const struct simcluster_results *results, size_t index)
{
    const struct comparison *comparison = results->study.comparison;
    return index < comparison_group_count(comparison, GROUP_TEAM) ? comparison_group_name(comparison, (uint32_t)index)
                                                                  : NULL;
}

const char *simcluster_warning(const struct simcluster_results *results, size_t index)
{
    return index < results->study.warnings.count ? results->study.warnings.lines[index] : NULL;
}

const char *simcluster_measure(size_t index)
{
    return index < MEASURE_COUNT ? MEASURES[index].name : NULL;
}

static struct simcluster_estimate estimate_by_name(const struct simcluster_results *results, estimator *estimate,
                                                   const char *variant_name, const char *team_name,
                                                   const char *measure_name)
{
    const uint32_t variant = find_variant(results, variant_name);
    const uint32_t team =
        team_name ? comparison_find_group(results->study.comparison, GROUP_TEAM, team_name) : SIM_NONE;
    const enum measure measure = measure_named(measure_name);
    if (variant == NO_NAME || (team_name && team == NO_NAME) || measure == MEASURE_COUNT)
        return (struct simcluster_estimate){.mean = NAN, .low = NAN, .high = NAN};
    const struct estimate found = estimate(results->study.comparison, variant, team, measure);
    return (struct simcluster_estimate){
        .mean = found.mean, .low = found.low, .high = found.high, .replications = found.count};
}

struct simcluster_estimate simcluster_mean(const struct simcluster_results *results, const char *variant,
                                           const char *team, const char *measure)
{
    return estimate_by_name(results, comparison_mean, variant, team, measure);
}

struct simcluster_estimate simcluster_difference(const struct simcluster_results *results, const char *variant,
                                                 const char *team, const char *measure)
{
    return estimate_by_name(results, comparison_difference, variant, team, measure);
}

bool simcluster_meets_goals(const struct simcluster_results *results, const char *variant)
{
    const uint32_t index = find_variant(results, variant);
    return index != NO_NAME && goals_are_met(results->study.goals, results->study.comparison, index);
}

const char *simcluster_run_variant(const struct simcluster_run *run)
{
    return run->finished->variant->name;
}

uint32_t simcluster_run_replication(const struct simcluster_run *run)
{
    return run->finished->replication;
}

double simcluster_run_measure(const struct simcluster_run *run, const char *team, const char *measure)
{
    const struct run_summary *summary = run->finished->summary;
    const enum measure index = measure_named(measure);
    if (index == MEASURE_COUNT)
        return NAN;
    const struct measures *measures = team ? summary_find_group(summary, GROUP_TEAM, team) : &summary->overall;
    return measures ? measures->of[index] : NAN;
}

bool simcluster_run_job(const struct simcluster_run *run, size_t index, struct simcluster_job *out)
{
    static const char *const states[] = {[SIM_JOB_COMPLETED] = "completed",
                                         [SIM_JOB_TIMEOUT] = "timeout",
                                         [SIM_JOB_REJECTED] = "rejected",
                                         [SIM_JOB_UNFINISHED] = "unfinished",
                                         [SIM_JOB_CANCELLED] = "cancelled"};
    const struct finished_run *finished = run->finished;
    if (index >= finished->records->job_count)
        return false;
    const struct job *job = &finished->trace->jobs.items[index];
    const struct job_record *record = &finished->records->jobs[index];
    struct short_text scratch;
    *out = (struct simcluster_job){
        .id = trace_job_id(finished->trace, (sim_job)index, &scratch),
        .team = finished->variant->hierarchy.teams[finished->records->requests[job->request].team].holder.name,
        .state = states[record->state],
        .reason = record->reason ? finished->records->reasons.texts.items[record->reason] : "",
        .submit = job->submit,
        .start = record->start,
        .end = record->end,
        .wait = record->wait,
        .preemptions = record->preemptions};
    static_assert(sizeof out->id_room >= sizeof scratch.text, "a numeric id must fit");
    if ((uintptr_t)out->id - (uintptr_t)scratch.text < sizeof scratch.text)
        out->id = memcpy(out->id_room, out->id, strlen(out->id) + 1);
    return true;
}
