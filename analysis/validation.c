#include "analysis/validation.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#define DAY (24 * SIM_HOUR)

/* Pairs are counted among this many groups at most: the first. */
enum { MOST_RANKED_GROUPS = 2000 };

struct compared_job {
    uint32_t group;
    sim_job job;
};

struct validator {
    struct validation *validation;
    const struct variant *variant;
    const struct trace *trace;
    const struct records *records;
    struct compared_job *jobs;
    size_t job_count;
    double *recorded, *simulated; /* room for one group's waits */
    enum sim_resource size_resource;
    sim_time period;
};

bool waits_are_close(double a, double b)
{
    return fabs(a - b) <= fmax(CLOSE_SECONDS, CLOSE_SHARE * fmax(a, b));
}

static double recorded_wait(const struct validator *validator, sim_job job)
{
    return (double)validator->trace->recorded_waits.items[job] / SIM_SECOND;
}

static double simulated_wait(const struct validator *validator, sim_job job)
{
    return (double)(validator->records->jobs[job].start - validator->trace->jobs.items[job].submit) / SIM_SECOND;
}

static const struct request_record *request_of(const struct validator *validator, sim_job job)
{
    return &validator->records->requests[validator->trace->jobs.items[job].request];
}

enum exclusion validation_exclusion(const struct variant *variant, const struct trace *trace,
                                    const struct records *records, sim_job job)
{
    if (job < trace->running_at_start)
        return EXCLUDED_RUNNING;
    if (!trace->recorded_waits.count || trace->recorded_waits.items[job] < 0)
        return EXCLUDED_NO_RECORD;
    if (trace->jobs.items[job].submit < variant->warmup)
        return EXCLUDED_WARMUP;
    return records->jobs[job].start < 0 ? EXCLUDED_NEVER_STARTED : EXCLUDED_NOT;
}

static void select_jobs(struct validator *validator)
{
    struct validation *validation = validator->validation;
    size_t *const counts[] = {[EXCLUDED_RUNNING] = &validation->running_at_start,
                              [EXCLUDED_NO_RECORD] = &validation->without_record,
                              [EXCLUDED_WARMUP] = &validation->in_warmup,
                              [EXCLUDED_NEVER_STARTED] = &validation->never_started};
    for (sim_job job = 0; job < validator->trace->jobs.count; job++) {
        const enum exclusion exclusion =
            validation_exclusion(validator->variant, validator->trace, validator->records, job);
        if (exclusion == EXCLUDED_NOT)
            validator->jobs[validator->job_count++].job = job;
        else
            ++*counts[exclusion];
    }
}

static sim_time submit_of(const struct validator *validator, size_t position)
{
    return validator->trace->jobs.items[validator->jobs[position].job].submit;
}

/* The jobs must still be in the order of their submits. */
static void compare_moving_means(const struct validator *validator)
{
    const sim_time window = 14 * DAY, last = submit_of(validator, validator->job_count - 1);
    struct moving_mean *result = &validator->validation->moving_mean;
    double recorded = 0, simulated = 0;
    size_t first = 0, end = 0;
    for (sim_time from = submit_of(validator, 0); from + window <= last; from += SIM_HOUR) {
        for (; submit_of(validator, end) < from + window; end++) {
            recorded += recorded_wait(validator, validator->jobs[end].job);
            simulated += simulated_wait(validator, validator->jobs[end].job);
        }
        for (; submit_of(validator, first) < from; first++) {
            recorded -= recorded_wait(validator, validator->jobs[first].job);
            simulated -= simulated_wait(validator, validator->jobs[first].job);
        }
        if (first == end)
            continue;
        result->windows++;
        result->recorded += recorded / (double)(end - first);
        result->error += fabs(simulated - recorded) / (double)(end - first);
    }
    result->recorded /= fmax((double)result->windows, 1);
    result->error /= fmax((double)result->windows, 1);
}

/* ---- Groups ---- */

static void choose_scales(struct validator *validator)
{
    size_t with_gpus = 0;
    for (size_t i = 0; i < validator->job_count; i++)
        with_gpus += request_of(validator, validator->jobs[i].job)->demand[SIM_GPU] > 0;
    validator->size_resource = 2 * with_gpus > validator->job_count ? SIM_GPU : SIM_CPU;

    const sim_time span = validator->trace->jobs.items[validator->jobs[validator->job_count - 1].job].submit;
    const bool weeks = span >= 56 * DAY, days = span >= 4 * DAY;
    validator->period = weeks ? 7 * DAY : days ? DAY : SIM_HOUR;
    validator->validation->period_name = weeks ? "week" : days ? "day" : "hour";
}

/* Up to 1, up to 4, up to 16, ... */
static uint32_t size_class(int64_t thousandths)
{
    uint32_t rank = 0;
    for (int64_t most = SIM_WHOLE; most < thousandths; most *= 4)
        rank++;
    return rank;
}

static uint32_t group_of(const struct validator *validator, enum wait_grouping grouping, sim_job job)
{
    const struct request_record *request = request_of(validator, job);
    switch (grouping) {
    case COMPARE_BY_TEAM:
        return request->team;
    case COMPARE_BY_PARTITION:
        return request->partition;
    case COMPARE_BY_SIZE:
        return size_class(request->demand[validator->size_resource]);
    case COMPARE_BY_PERIOD:
        return (uint32_t)(validator->trace->jobs.items[job].submit / validator->period);
    default:
        return 0;
    }
}

static const char *group_name(const struct validator *validator, enum wait_grouping grouping, uint32_t group)
{
    struct validation *validation = validator->validation;
    const char *unit = validator->size_resource == SIM_GPU ? "GPU" : "CPU";
    switch (grouping) {
    case COMPARE_BY_TEAM:
        return validator->variant->hierarchy.teams[group].holder.name;
    case COMPARE_BY_PARTITION:
        return validator->variant->partitions[group].name;
    case COMPARE_BY_SIZE:
        return group ? arena_printf(&validation->arena, "%lld to %lld %ss", (1LL << 2 * (group - 1)) + 1,
                                    1LL << 2 * group, unit)
                     : arena_printf(&validation->arena, "up to 1 %s", unit);
    case COMPARE_BY_PERIOD:
        return arena_printf(&validation->arena, "%s %u", validation->period_name, group + 1);
    default:
        return "all jobs";
    }
}

static struct wait_figures sort_and_summarise(double *waits, size_t count)
{
    gsl_sort(waits, 1, count);
    return (struct wait_figures){.mean = gsl_stats_mean(waits, 1, count),
                                 .p50 = gsl_stats_quantile_from_sorted_data(waits, 1, count, 0.5),
                                 .p95 = gsl_stats_quantile_from_sorted_data(waits, 1, count, 0.95),
                                 .max = waits[count - 1]};
}

static double distance_between(const double *a, const double *b, size_t count)
{
    size_t largest = 0;
    for (size_t in_a = 0, in_b = 0; in_a < count && in_b < count;) {
        const double wait = fmax(fmin(a[in_a], b[in_b]), CLOSE_SECONDS);
        while (in_a < count && a[in_a] <= wait)
            in_a++;
        while (in_b < count && b[in_b] <= wait)
            in_b++;
        const size_t gap = in_a > in_b ? in_a - in_b : in_b - in_a;
        largest = gap > largest ? gap : largest;
    }
    return (double)largest / (double)count;
}

static struct wait_group summarise_group(const struct validator *validator, const struct compared_job *jobs,
                                         size_t count)
{
    size_t close = 0;
    for (size_t i = 0; i < count; i++) {
        validator->recorded[i] = recorded_wait(validator, jobs[i].job);
        validator->simulated[i] = simulated_wait(validator, jobs[i].job);
        close += waits_are_close(validator->recorded[i], validator->simulated[i]);
    }
    struct wait_group group = {.jobs = count, .close_share = (double)close / (double)count};
    group.recorded = sort_and_summarise(validator->recorded, count);
    group.simulated = sort_and_summarise(validator->simulated, count);
    group.distance = distance_between(validator->recorded, validator->simulated, count);
    return group;
}

static int by_group(const void *left, const void *right)
{
    const struct compared_job *a = left, *b = right;
    return a->group != b->group ? (a->group > b->group) - (a->group < b->group) : (a->job > b->job) - (a->job < b->job);
}

static int by_most_jobs(const void *left, const void *right)
{
    const struct wait_group *a = left, *b = right;
    return a->jobs != b->jobs ? (a->jobs < b->jobs) - (a->jobs > b->jobs) : strcmp(a->name, b->name);
}

static void count_pairs(struct grouped_waits *grouped)
{
    const struct wait_group *const first = grouped->groups.items;
    const size_t count = grouped->groups.count < MOST_RANKED_GROUPS ? grouped->groups.count : MOST_RANKED_GROUPS;
    for (const struct wait_group *a = first; a < first + count; a++)
        for (const struct wait_group *b = first; a->jobs >= FEWEST_JOBS_TO_JUDGE && b < a; b++) {
            if (b->jobs < FEWEST_JOBS_TO_JUDGE || waits_are_close(a->recorded.mean, b->recorded.mean))
                continue;
            grouped->pairs++;
            grouped->pairs_alike += (a->recorded.mean - b->recorded.mean) * (a->simulated.mean - b->simulated.mean) > 0;
        }
}

static bool compare_by(const struct validator *validator, enum wait_grouping grouping)
{
    struct compared_job *jobs = validator->jobs;
    struct grouped_waits *grouped = &validator->validation->by[grouping];
    for (size_t i = 0; i < validator->job_count; i++)
        jobs[i].group = group_of(validator, grouping, jobs[i].job);
    qsort(jobs, validator->job_count, sizeof *jobs, by_group);
    for (size_t first = 0, end = 0; first < validator->job_count; first = end) {
        while (end < validator->job_count && jobs[end].group == jobs[first].group)
            end++;
        struct wait_group group = summarise_group(validator, jobs + first, end - first);
        group.name = group_name(validator, grouping, jobs[first].group);
        if (!group.name || !VECTOR_PUSH(grouped->groups, group))
            return false;
    }
    if (grouping == COMPARE_BY_TEAM)
        qsort(grouped->groups.items, grouped->groups.count, sizeof *grouped->groups.items, by_most_jobs);
    count_pairs(grouped);
    return true;
}

/* ---- The worst misses ---- */

static double miss_of(const struct validator *validator, sim_job job)
{
    return fabs(recorded_wait(validator, job) - simulated_wait(validator, job));
}

static bool find_misses(const struct validator *validator)
{
    struct validation *validation = validator->validation;
    sim_job worst[WORST_MISSES + 1] = {0};
    for (size_t i = 0; i < validator->job_count; i++) {
        const sim_job job = validator->jobs[i].job;
        if (waits_are_close(recorded_wait(validator, job), simulated_wait(validator, job)))
            continue;
        size_t place = validation->miss_count;
        for (; place && miss_of(validator, worst[place - 1]) < miss_of(validator, job); place--)
            worst[place] = worst[place - 1];
        worst[place] = job;
        validation->miss_count += validation->miss_count < WORST_MISSES;
    }
    for (size_t i = 0; i < validation->miss_count; i++) {
        struct short_text scratch;
        validation->misses[i] = (struct wait_miss){
            .id = arena_string(&validation->arena, trace_job_id(validator->trace, worst[i], &scratch)),
            .team = group_name(validator, COMPARE_BY_TEAM, request_of(validator, worst[i])->team),
            .submit = validator->trace->jobs.items[worst[i]].submit,
            .recorded = recorded_wait(validator, worst[i]),
            .simulated = simulated_wait(validator, worst[i]),
        };
        if (!validation->misses[i].id)
            return false;
    }
    return true;
}

/* ---- The whole ---- */

static bool compare_jobs(struct validator *validator, struct error *error)
{
    const struct validation *validation = validator->validation;
    const struct where where = {validator->trace->file, 0};
    select_jobs(validator);
    if (!validator->job_count && (validation->never_started || validation->in_warmup))
        return error_at(error, where,
                        "no job with a recorded wait started in the simulation after the warm-up; "
                        "`simcluster check` lists the jobs that can never run");
    if (!validator->job_count)
        return error_at(error, where,
                        "the trace records no waits to compare with; it needs a recorded_start column, "
                        "Start in sacct output, or field 3 in SWF");
    compare_moving_means(validator);
    choose_scales(validator);
    bool compared = find_misses(validator);
    for (enum wait_grouping grouping = COMPARE_ALL; compared && grouping < WAIT_GROUPINGS; grouping++)
        compared = compare_by(validator, grouping);
    return compared || error_no_memory(error);
}

bool validation_compute(struct validation *validation, const struct variant *variant, const struct trace *trace,
                        const struct records *records, struct error *error)
{
    *validation = (struct validation){0};
    struct arena scratch = {0};
    struct validator validator = {
        validation,
        variant,
        trace,
        records,
        .jobs = arena_array(&scratch, trace->jobs.count, sizeof *validator.jobs),
        .recorded = arena_array(&scratch, trace->jobs.count, sizeof *validator.recorded),
        .simulated = arena_array(&scratch, trace->jobs.count, sizeof *validator.simulated),
    };
    const bool computed = validator.jobs && validator.recorded && validator.simulated ? compare_jobs(&validator, error)
                                                                                      : error_no_memory(error);
    arena_free(&scratch);
    return computed;
}

void validation_free(struct validation *validation)
{
    for (enum wait_grouping grouping = COMPARE_ALL; grouping < WAIT_GROUPINGS; grouping++)
        VECTOR_FREE(validation->by[grouping].groups);
    arena_free(&validation->arena);
}
