#include "analysis/job_stats.h"

#include <math.h>
#include <string.h>

const char *const STATE_NAMES[SIM_JOB_CANCELLED + 1] = {
    [SIM_JOB_COMPLETED] = "completed",   [SIM_JOB_TIMEOUT] = "timeout",     [SIM_JOB_REJECTED] = "rejected",
    [SIM_JOB_UNFINISHED] = "unfinished", [SIM_JOB_CANCELLED] = "cancelled",
};

const char *const OUTCOME_NAMES[OUTCOME_UNFINISHED + 1] = {
    [OUTCOME_COMPLETED] = "completed",     [OUTCOME_TIMEOUT] = "timeout", [OUTCOME_PREEMPTED] = "preempted",
    [OUTCOME_INTERRUPTED] = "interrupted", [OUTCOME_FAILED] = "failed",   [OUTCOME_UNFINISHED] = "unfinished",
};

const char *const NODE_END_NAMES[NODE_END_RUN + 1] = {
    [NODE_END_IDLE] = "idle",     [NODE_END_INTERRUPTED] = "interrupted",
    [NODE_END_FAILED] = "failed", [NODE_END_EXPIRED] = "expired",
    [NODE_END_RUN] = "end",
};

const char *const CAUSE_NAMES[SIM_CAUSES] = {
    [SIM_WAIT_DEPENDENCY] = "dependency",       [SIM_WAIT_QUOTA] = "quota",
    [SIM_WAIT_PROVISIONING] = "provisioning",   [SIM_WAIT_CAPACITY] = "capacity",
    [SIM_WAIT_FRAGMENTATION] = "fragmentation", [SIM_WAIT_ORDER] = "order",
};

const char *const IDLE_CAUSE_NAMES[IDLE_CAUSES] = {
    [IDLE_NO_DEMAND] = "no_demand",   [IDLE_LOCKED_IN_QUOTA] = "locked_in_quota",
    [IDLE_FRAGMENTED] = "fragmented", [IDLE_HELD] = "held_for_waiting_job",
    [IDLE_RESERVED] = "reserved",
};

/* Slowdown counts a shorter job as this long. */
#define SHORTEST_RUNTIME (10 * SIM_SECOND)

struct sums {
    uint32_t states[SIM_JOB_CANCELLED + 1];
    uint32_t warmup;
    uint32_t delayed; /* jobs with a wait above 0 */
    uint64_t preemptions;
    sim_time last_end, longest_wait;
    double size, sized_wait; /* in the main resource */
    double wait, slowdown, causes[SIM_CAUSES], topology;
};

/* The waits above 0, in the order of the trace. */
struct delays {
    double *waits;
    uint32_t *groups; /* NULL with one group */
    size_t count;
};

static inline double slowdown_of(const struct finished_run *run, const struct job *job, sim_time end)
{
    sim_time limit = job->time_limit;
    if (limit == SIM_NEVER)
        limit = run->variant->partitions[run->records->requests[job->request].partition].max_time;
    const sim_time cut = job->runtime < limit ? job->runtime : limit;
    const sim_time runtime = cut > SHORTEST_RUNTIME ? cut : SHORTEST_RUNTIME;
    const sim_time response = end - job->submit;
    return (double)(response > runtime ? response : runtime) / (double)runtime;
}

static inline bool wait_counts(const struct job_record *record)
{
    return record->state != SIM_JOB_REJECTED && record->state != SIM_JOB_CANCELLED;
}

/* Whether a job waited is as good as random, so this loop does not branch on it. */
static void add_jobs(const struct finished_run *run, struct job_grouping grouping, size_t first, struct sums *groups,
                     struct delays *delays)
{
    const uint32_t resource = run->records->accounts->resource;
    size_t delayed = 0;
    for (size_t i = first; i < run->records->job_count; i++) {
        const struct job_record *record = &run->records->jobs[i];
        const uint32_t group = group_of_job(run->trace, grouping, i);
        struct sums *sums = &groups[group];
        sums->states[record->state]++;
        sums->preemptions += record->preemptions;
        if (!wait_counts(record))
            continue;
        const double size = (double)run->records->requests[run->trace->jobs.items[i].request].demand[resource];
        sums->size += size;
        sums->sized_wait += size * (double)record->wait;
        sums->wait += (double)record->wait;
        sums->longest_wait = record->wait > sums->longest_wait ? record->wait : sums->longest_wait;
        sums->last_end = record->end > sums->last_end ? record->end : sums->last_end;
        if (record->end >= 0)
            sums->slowdown += slowdown_of(run, &run->trace->jobs.items[i], record->end);
        delays->waits[delayed] = (double)record->wait;
        if (delays->groups)
            delays->groups[delayed] = group;
        sums->delayed += record->wait > 0;
        delayed += record->wait > 0;
    }
    delays->count = delayed;
}

static void add_causes(const struct finished_run *run, struct job_grouping grouping, size_t first, struct sums *groups)
{
    for (size_t i = first; run->records->waits && i < run->records->job_count; i++) {
        if (!wait_counts(&run->records->jobs[i]))
            continue;
        double *causes = groups[group_of_job(run->trace, grouping, i)].causes;
        for (int cause = 0; cause < SIM_CAUSES; cause++)
            causes[cause] += (double)run->records->waits[i][cause];
        if (run->records->topology_waits)
            groups[group_of_job(run->trace, grouping, i)].topology += (double)run->records->topology_waits[i];
    }
}

/* Returns the number of jobs in the warm-up. */
static size_t add_warmup(const struct finished_run *run, struct job_grouping grouping, struct sums *groups)
{
    size_t i = 0;
    for (; i < run->records->job_count && run->trace->jobs.items[i].submit < run->variant->warmup; i++) {
        struct sums *sums = &groups[group_of_job(run->trace, grouping, i)];
        sums->warmup++;
        if (run->records->jobs[i].end > sums->last_end)
            sums->last_end = run->records->jobs[i].end;
    }
    return i;
}

static void add_sums(struct sums *all, const struct sums *part)
{
    for (int state = 0; state <= SIM_JOB_CANCELLED; state++)
        all->states[state] += part->states[state];
    for (int cause = 0; cause < SIM_CAUSES; cause++)
        all->causes[cause] += part->causes[cause];
    all->topology += part->topology;
    all->warmup += part->warmup;
    all->delayed += part->delayed;
    all->preemptions += part->preemptions;
    all->size += part->size;
    all->sized_wait += part->sized_wait;
    all->wait += part->wait;
    all->slowdown += part->slowdown;
    all->last_end = part->last_end > all->last_end ? part->last_end : all->last_end;
    all->longest_wait = part->longest_wait > all->longest_wait ? part->longest_wait : all->longest_wait;
}

static struct job_stats stats_from(const struct sums *sums, double *waits)
{
    const uint32_t ended = sums->states[SIM_JOB_COMPLETED] + sums->states[SIM_JOB_TIMEOUT];
    const uint32_t accepted = ended + sums->states[SIM_JOB_UNFINISHED];
    struct job_stats stats = {
        .jobs = accepted + sums->states[SIM_JOB_REJECTED] + sums->states[SIM_JOB_CANCELLED],
        .cancelled = sums->states[SIM_JOB_CANCELLED],
        .completed = sums->states[SIM_JOB_COMPLETED],
        .timeout = sums->states[SIM_JOB_TIMEOUT],
        .rejected = sums->states[SIM_JOB_REJECTED],
        .unfinished = sums->states[SIM_JOB_UNFINISHED],
        .warmup = sums->warmup,
        .preemptions = (double)sums->preemptions,
        .last_end = (double)sums->last_end / SIM_SECOND,
        .slowdown_mean = ended ? sums->slowdown / ended : NAN,
        .wait_total = sums->wait / SIM_SECOND,
        .wait_mean = accepted ? sums->wait / SIM_SECOND / accepted : NAN,
        .wait_weighted_mean = sums->size > 0 ? sums->sized_wait / SIM_SECOND / sums->size : NAN,
        .wait_max = accepted ? (double)sums->longest_wait / SIM_SECOND : NAN,
    };
    quantiles_of(waits, sums->delayed, accepted - sums->delayed, stats.wait_quantiles);
    for (int q = 0; q < QUANTILES; q++)
        stats.wait_quantiles[q] /= SIM_SECOND;
    for (int cause = 0; cause < SIM_CAUSES; cause++)
        stats.wait_causes[cause] = sums->causes[cause] / SIM_SECOND;
    stats.wait_topology = sums->topology / SIM_SECOND;
    return stats;
}

static void *large_array(size_t count, size_t size)
{
    void *array = malloc((count + 1) * size);
    if (array)
        prefer_huge_pages(array, count * size);
    return array;
}

static bool describe_groups(const struct sums *sums, uint32_t count, const struct delays *delays,
                            struct job_stats *stats)
{
    double *grouped = large_array(delays->count, sizeof *grouped);
    size_t *ends = calloc((size_t)count + 1, sizeof *ends);
    const bool allocated = grouped && ends;
    if (allocated) {
        for (uint32_t group = 0; group < count; group++)
            ends[group + 1] = ends[group] + sums[group].delayed;
        for (size_t i = 0; i < delays->count; i++)
            grouped[ends[delays->groups[i]]++] = delays->waits[i];
        for (uint32_t group = 0; group < count; group++)
            stats[group] = stats_from(&sums[group], grouped + ends[group] - sums[group].delayed);
    }
    free(grouped);
    free(ends);
    return allocated;
}

static bool describe(const struct finished_run *run, struct job_grouping grouping, struct sums *sums,
                     struct delays *delays, struct job_stats *stats)
{
    const size_t first = add_warmup(run, grouping, sums);
    add_jobs(run, grouping, first, sums, delays);
    add_causes(run, grouping, first, sums);
    for (uint32_t group = 0; group < grouping.count; group++)
        add_sums(&sums[grouping.count], &sums[group]);
    if (delays->groups && !describe_groups(sums, grouping.count, delays, stats))
        return false;
    stats[grouping.count] = stats_from(&sums[grouping.count], delays->waits);
    if (!delays->groups)
        stats[0] = stats[grouping.count];
    return true;
}

struct job_stats *job_stats_by(const struct finished_run *run, struct job_grouping grouping)
{
    const size_t jobs = run->records->job_count;
    const bool grouped = grouping.count > 1;
    struct job_stats *stats = calloc((size_t)grouping.count + 1, sizeof *stats);
    struct sums *sums = calloc((size_t)grouping.count + 1, sizeof *sums);
    struct delays delays = {.waits = large_array(jobs, sizeof(double)),
                            .groups = grouped ? large_array(jobs, sizeof(uint32_t)) : NULL};
    if (!stats || !sums || !delays.waits || (grouped && !delays.groups) ||
        !describe(run, grouping, sums, &delays, stats)) {
        free(stats);
        stats = NULL;
    }
    free(sums);
    free(delays.waits);
    free(delays.groups);
    return stats;
}

void count_started_within(const struct finished_run *run, struct job_grouping grouping, sim_time limit, double *counts)
{
    memset(counts, 0, ((size_t)grouping.count + 1) * sizeof *counts);
    for (size_t i = 0; i < run->records->job_count; i++) {
        const sim_time submit = run->trace->jobs.items[i].submit, start = run->records->jobs[i].start;
        if (submit >= run->variant->warmup && start >= 0 && start - submit <= limit) {
            counts[group_of_job(run->trace, grouping, i)]++;
            counts[grouping.count]++;
        }
    }
}
