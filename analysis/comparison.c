/* Folding runs into a comparison. */
#include "analysis/comparison_state.h"

#include <string.h>

static void lay_out_columns(struct comparison *comparison)
{
    for (int level = 0; level < LEVEL_COUNT; level++) {
        const enum measure_scope scope = level == RUN_LEVEL    ? SCOPE_RUN
                                         : level == GROUP_TEAM ? SCOPE_TEAM
                                                               : SCOPE_GROUP;
        struct level_columns *columns = &comparison->columns[level];
        for (int measure = 0; measure < MEASURE_SLOTS; measure++)
            columns->of[measure] = (int16_t)(MEASURES[measure].scope & scope ? (int)columns->count++ : -1);
    }
}

struct comparison *comparison_create(const struct comparison_plan *plan)
{
    struct comparison *comparison = calloc(1, sizeof *comparison);
    if (!comparison)
        return NULL;
    comparison->plan = *plan;
    comparison->variants = calloc(plan->variant_count, sizeof *comparison->variants);
    if (!comparison->variants) {
        free(comparison);
        return NULL;
    }
    lay_out_columns(comparison);
    return comparison;
}

static void sample_free(struct sample *sample)
{
    for (int level = 0; level < LEVEL_COUNT; level++)
        free(sample->cells[level]);
}

static void pending_free(struct pending_replication *pending)
{
    for (size_t i = 0; i < pending->early.count; i++)
        sample_free(&pending->early.items[i]);
    VECTOR_FREE(pending->early);
    sample_free(&pending->baseline);
}

void comparison_destroy(struct comparison *comparison)
{
    if (!comparison)
        return;
    for (uint32_t i = 0; i < comparison->plan.variant_count; i++) {
        for (int level = 0; level < LEVEL_COUNT; level++)
            free(comparison->variants[i].cells[level]);
        free(comparison->variants[i].ranked);
        summary_destroy(comparison->variants[i].first);
    }
    for (size_t i = 0; i < comparison->pending.count; i++)
        pending_free(&comparison->pending.items[i]);
    VECTOR_FREE(comparison->pending);
    for (enum group_kind kind = 0; kind < GROUP_KINDS; kind++)
        names_free(&comparison->groups[kind]);
    free(comparison->variants);
    free(comparison);
}

static bool is_storm(const struct run_summary *summary)
{
    return summary->overall.of[MEASURE_EVICTION_STORM] > 0;
}

static bool sample_level(struct comparison *comparison, int level, const struct group_list *groups,
                         struct sample *sample)
{
    const struct level_columns *columns = &comparison->columns[level];
    struct names *names = level == RUN_LEVEL ? NULL : &comparison->groups[level];
    for (size_t i = 0; names && i < groups->count; i++)
        if (names_intern(names, groups->items[i].name, strlen(groups->items[i].name)) == NO_NAME)
            return false;
    const size_t rows = names ? names->texts.count : 1;
    double *cells = sample->cells[level] = calloc(rows * columns->count + 1, sizeof *cells);
    if (!cells)
        return false;
    sample->group_counts[level] = (uint32_t)rows;
    for (size_t i = 0; i < rows * columns->count; i++)
        cells[i] = NAN;
    for (size_t i = 0; i < groups->count; i++) {
        const struct group_summary *group = &groups->items[i];
        double *row =
            cells + (size_t)(names ? names_find(names, group->name, strlen(group->name)) : 0) * columns->count;
        for (int measure = 0; measure < MEASURE_SLOTS; measure++)
            if (columns->of[measure] >= 0)
                row[columns->of[measure]] = group->measures.of[measure];
    }
    return true;
}

/* A run that stopped early has short waits and a small bill, which must not pass for its figures. */
static struct measures usable_measures(const struct run_summary *summary)
{
    if (!is_storm(summary))
        return summary->overall;
    struct measures measures = unknown_measures();
    measures.of[MEASURE_EVICTION_STORM] = summary->overall.of[MEASURE_EVICTION_STORM];
    measures.of[MEASURE_EVICTION_STORM_TIME] = summary->overall.of[MEASURE_EVICTION_STORM_TIME];
    return measures;
}

static bool take_sample(struct comparison *comparison, const struct run_summary *summary, struct sample *sample)
{
    struct group_summary overall = {.measures = usable_measures(summary)};
    bool taken = sample_level(comparison, RUN_LEVEL, &(struct group_list){&overall, 1, 1}, sample);
    for (int kind = 0; taken && kind < GROUP_KINDS; kind++) {
        taken = sample_level(comparison, kind, &summary->groups[kind], sample);
        if (is_storm(summary))
            sample->group_counts[kind] = 0;
    }
    return taken;
}

static bool add_values(struct comparison *comparison, const struct sample *sample)
{
    struct variant_moments *variant = &comparison->variants[sample->variant];
    for (int level = 0; level < LEVEL_COUNT; level++) {
        const size_t width = comparison->columns[level].count;
        const size_t had = variant->group_counts[level] * width, needs = sample->group_counts[level] * width;
        if (needs > had) {
            struct measure_moments *cells = reallocarray(variant->cells[level], needs, sizeof *cells);
            if (!cells)
                return false;
            memset(cells + had, 0, (needs - had) * sizeof *cells);
            variant->cells[level] = cells;
            variant->group_counts[level] = sample->group_counts[level];
        }
        for (size_t i = 0; i < needs; i++)
            moments_add(&variant->cells[level][i].values, sample->cells[level][i]);
    }
    return true;
}

static void add_differences(struct comparison *comparison, const struct sample *sample, const struct sample *baseline)
{
    for (int level = 0; level < LEVEL_COUNT; level++) {
        struct measure_moments *cells = comparison->variants[sample->variant].cells[level];
        const uint32_t own = sample->group_counts[level], other = baseline->group_counts[level];
        for (size_t i = 0; i < (size_t)(own < other ? own : other) * comparison->columns[level].count; i++)
            moments_add(&cells[i].differences, sample->cells[level][i] - baseline->cells[level][i]);
    }
}

static struct pending_replication *find_pending(struct comparison *comparison, uint32_t replication)
{
    for (size_t i = comparison->pending.count; i-- > 0;)
        if (comparison->pending.items[i].replication == replication)
            return &comparison->pending.items[i];
    struct pending_replication pending = {.replication = replication};
    for (uint32_t i = 0; i < comparison->plan.variant_count; i++)
        pending.missing += comparison->plan.variants[i].replications >= replication;
    return VECTOR_PUSH(comparison->pending, pending) ? &comparison->pending.items[comparison->pending.count - 1] : NULL;
}

/* Takes the sample's cells if it needs them later. */
static bool pair(struct comparison *comparison, uint32_t replication, struct sample *sample)
{
    const struct comparison_plan *plan = &comparison->plan;
    if (replication > plan->variants[plan->baseline].replications)
        return true;
    struct pending_replication *pending = find_pending(comparison, replication);
    if (!pending)
        return false;
    if (pending->baseline.cells[RUN_LEVEL]) {
        add_differences(comparison, sample, &pending->baseline);
    } else if (sample->variant == plan->baseline) {
        add_differences(comparison, sample, sample);
        for (size_t i = 0; i < pending->early.count; i++)
            add_differences(comparison, &pending->early.items[i], sample);
        pending->baseline = *sample;
        *sample = (struct sample){0};
    } else {
        if (!VECTOR_PUSH(pending->early, *sample))
            return false;
        *sample = (struct sample){0};
    }
    if (--pending->missing == 0) {
        pending_free(pending);
        *pending = comparison->pending.items[--comparison->pending.count];
    }
    return true;
}

static bool keep_first(struct comparison *comparison, uint32_t variant, const struct run_summary *summary)
{
    struct run_summary **first = &comparison->variants[variant].first;
    if (summary->replication != 1 || *first || !is_featured(&comparison->plan, variant))
        return true;
    *first = summary_copy_without_groups(summary);
    return *first;
}

static bool keep_ranked(struct comparison *comparison, uint32_t variant, const struct run_summary *summary)
{
    struct variant_moments *moments = &comparison->variants[variant];
    const uint32_t replications = comparison->plan.variants[variant].replications;
    if (comparison->plan.variant_count == 1 || summary->replication > replications)
        return true;
    if (!moments->ranked) {
        moments->ranked = calloc(replications, sizeof *moments->ranked);
        if (!moments->ranked)
            return false;
        for (size_t i = 0; i < replications * COUNT_OF(RANKED); i++)
            moments->ranked[i / COUNT_OF(RANKED)][i % COUNT_OF(RANKED)] = NAN;
    }
    for (size_t i = 0; !is_storm(summary) && i < COUNT_OF(RANKED); i++)
        moments->ranked[summary->replication - 1][i] = summary->overall.of[RANKED[i]];
    return true;
}

/* Format 1 did not count stuck jobs, but without `until` nothing else cuts a job off. */
static bool has_stuck_jobs(const struct compared_variant *variant, const double *of)
{
    return isnan(of[MEASURE_STUCK]) ? !variant->has_until && of[MEASURE_UNFINISHED] > 0 : of[MEASURE_STUCK] > 0;
}

static void note_run(struct comparison *comparison, uint32_t variant, const struct run_summary *summary)
{
    struct variant_moments *moments = &comparison->variants[variant];
    const enum run_failure failure = is_storm(summary) ? FAILURE_STORM
                                     : has_stuck_jobs(&comparison->plan.variants[variant], summary->overall.of)
                                         ? FAILURE_STUCK_JOBS
                                         : FAILURE_NONE;
    moments->failure = failure > moments->failure ? failure : moments->failure;
    moments->run_count++;
    comparison->uses_gpus |= summary->resource == SIM_GPU;
    comparison->has_period |= !isnan(summary->overall.of[MEASURE_PERIOD_CPU_UTILIZATION]);
    comparison->kinds_left_out |= summary->kinds_left_out;
    comparison->start_limits = summary->start_limits;
}

bool comparison_add(struct comparison *comparison, uint32_t variant, const struct run_summary *summary)
{
    struct sample sample = {.variant = variant};
    note_run(comparison, variant, summary);
    const bool added = keep_first(comparison, variant, summary) && keep_ranked(comparison, variant, summary) &&
                       take_sample(comparison, summary, &sample) && add_values(comparison, &sample) &&
                       pair(comparison, summary->replication, &sample);
    sample_free(&sample);
    return added;
}
