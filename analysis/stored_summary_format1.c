/* Format 1 stored a run's summary as raw structs. These are their layouts, which must never change. */
#include "analysis/chart_data.h"
#include "analysis/stored_summary.h"

#include <string.h>

static const char *const V1_MEASURES[] = {"quota_gpus",
                                          "quota_cpus",
                                          "quota_memory_gib",
                                          "jobs",
                                          "completed",
                                          "timeout",
                                          "rejected",
                                          "unfinished",
                                          "skipped",
                                          "makespan",
                                          "wait_mean",
                                          "wait_p50",
                                          "wait_p95",
                                          "wait_p99",
                                          "wait_max",
                                          "slowdown_mean",
                                          "cpu_utilization",
                                          "gpu_utilization",
                                          "memory_utilization",
                                          "cpu_hours",
                                          "gpu_hours",
                                          "borrowed_gpu_hours",
                                          "preemptions",
                                          "eviction_loops",
                                          "eviction_storm",
                                          "lost_gpu_hours",
                                          "fairness",
                                          "cost",
                                          "lent_gpu_hours",
                                          "borrowed_cpu_hours",
                                          "lent_cpu_hours",
                                          "lost_cpu_hours",
                                          "interruptions",
                                          "warmup_jobs",
                                          "node_hours",
                                          "cost_useful",
                                          "cost_lost",
                                          "cost_booting",
                                          "cost_idle",
                                          "cost_per_useful_gpu_hour",
                                          "cost_per_useful_cpu_hour",
                                          "fallback_node_share",
                                          "fallback_gpu_share",
                                          "fallback_cpu_share",
                                          "fallback_extra_time",
                                          "fallback_extra_cost"};

enum {
    V1_POINTS = 200,
    V1_TEAMS = 8,
    V1_TYPES = 6,
    V1_PRIORITIES = 8,
    V1_SIZES = 32,
    V1_CAUSES = 6,
    V1_IDLE_CAUSES = 4,
    V1_CURVES = 5
};

struct v1_team {
    uint64_t name; /* an offset in the block */
    double measures[COUNT_OF(V1_MEASURES)];
};

/* The teams follow, then the charts if there are any, then the names. */
struct v1_head {
    uint64_t size, charts, setup;
    uint32_t replication, team_count, resource, flags;
    double measures[COUNT_OF(V1_MEASURES)];
};

struct v1_jobs {
    double jobs, completed, timeout, rejected, unfinished, warmup, preemptions, last_end, slowdown_mean;
    double wait_total, wait_mean, wait_max, wait_quantiles[6], wait_causes[V1_CAUSES];
};

struct v1_charted_team {
    uint64_t team;
    struct v1_jobs jobs;
    int64_t reclaim_total, reclaim_longest, reclaim_count;
    float curves[V1_CURVES][V1_POINTS];
};

struct v1_charts {
    int64_t start, step, end;
    uint32_t point_count, unused, team_count, type_count;
    uint64_t priority_count;
    struct v1_charted_team all, teams[V1_TEAMS]; /* the team of `all` waited longest for its own quota */
    struct v1_jobs sizes[V1_SIZES];
    struct {
        char name[64];
        struct v1_jobs jobs;
    } priorities[V1_PRIORITIES];
    struct {
        char name[64];
        float nodes[V1_POINTS];
    } types[V1_TYPES];
    float capacity[V1_POINTS], cost_rate[V1_POINTS];
    double idle_gpu_hours[V1_IDLE_CAUSES];
    double loan_hours[V1_TEAMS + 2][V1_TEAMS + 1]; /* after the teams: all others, then unallocated capacity */
};

static void take_measures(const double *stored, struct measures *measures)
{
    for (size_t i = 0; i < COUNT_OF(V1_MEASURES); i++)
        measures->of[measure_named(V1_MEASURES[i])] = stored[i];
}

static struct job_stats stats_of(const struct v1_jobs *jobs)
{
    struct job_stats stats = {.jobs = jobs->jobs, .rejected = jobs->rejected};
    memcpy(stats.wait_quantiles, jobs->wait_quantiles, sizeof jobs->wait_quantiles);
    memcpy(stats.wait_causes, jobs->wait_causes, sizeof jobs->wait_causes);
    return stats;
}

/* Sizes and priorities were measured only for the charts, and so only in the first replication. */
static bool take_group(struct run_summary *summary, enum group_kind kind, const char *name, const struct v1_jobs *jobs)
{
    if (!(jobs->jobs > 0))
        return true;
    struct measures *measures = summary_add_group(summary, kind, name);
    if (!measures)
        return false;
    double *of = measures->of;
    of[MEASURE_JOBS] = jobs->jobs;
    of[MEASURE_COMPLETED] = jobs->completed;
    of[MEASURE_TIMEOUT] = jobs->timeout;
    of[MEASURE_REJECTED] = jobs->rejected;
    of[MEASURE_UNFINISHED] = jobs->unfinished;
    of[MEASURE_PREEMPTIONS] = jobs->preemptions;
    of[MEASURE_SLOWDOWN_MEAN] = jobs->slowdown_mean;
    of[MEASURE_WAIT_MEAN] = jobs->wait_mean;
    of[MEASURE_WAIT_P50] = jobs->wait_quantiles[P50];
    of[MEASURE_WAIT_P95] = jobs->wait_quantiles[P95];
    of[MEASURE_WAIT_P99] = jobs->wait_quantiles[P99];
    of[MEASURE_WAIT_MAX] = jobs->wait_max;
    const struct job_stats stats = stats_of(jobs);
    chart_waits(&summary->charts, kind, name, &stats);
    return true;
}

static bool take_groups(const struct v1_charts *old, struct run_summary *summary)
{
    static const char NUMBERED[] = "priority ";
    bool taken = true;
    for (uint32_t i = 0; taken && i < V1_SIZES; i++)
        taken = take_group(summary, GROUP_SIZE, size_class_name(i).text, &old->sizes[i]);
    for (uint64_t i = 0; taken && i < old->priority_count; i++) {
        const char *name = old->priorities[i].name;
        name += strncmp(name, NUMBERED, strlen(NUMBERED)) == 0 ? strlen(NUMBERED) : 0;
        taken = take_group(summary, GROUP_PRIORITY, name, &old->priorities[i].jobs);
    }
    return taken;
}

static void take_curve(const struct v1_charts *old, const float *points, struct array_name name,
                       struct named_arrays *charts)
{
    double *values = arrays_add(charts, name, old->point_count);
    for (uint32_t i = 0; values && i < old->point_count; i++)
        values[i] = points[i];
}

static void take_cluster(const struct v1_charts *old, struct named_arrays *charts)
{
    const struct time_axis axis = {old->start, old->step, old->end, old->point_count};
    chart_add_axis(charts, NULL, axis);
    chart_add_axis(charts, TEAMS_TIME, axis);
    for (enum curve curve = 0; curve < CURVE_LENT; curve++)
        take_curve(old, curve == CURVE_QUOTA ? old->capacity : old->all.curves[curve],
                   (struct array_name){CHART_CLUSTER_USE, NULL, CURVE_NAMES[curve]}, charts);
    for (uint32_t i = 0; i < old->type_count; i++)
        take_curve(old, old->types[i].nodes, (struct array_name){CHART_NODES, old->types[i].name, NULL}, charts);
    take_curve(old, old->cost_rate, (struct array_name){CHART_COST_RATE, NULL, NULL}, charts);
    const struct job_stats all = stats_of(&old->all.jobs);
    chart_causes(charts, NULL, &all);
    for (int cause = 0; cause < V1_IDLE_CAUSES; cause++)
        arrays_add_to(charts, (struct array_name){CHART_IDLE, NULL, IDLE_CAUSE_NAMES[cause]},
                      old->idle_gpu_hours[cause]);
}

static void take_teams(const struct v1_charts *old, struct run_summary *summary)
{
    struct group_summary *teams = summary->groups[GROUP_TEAM].items;
    const char *names[V1_TEAMS + 2] = {[V1_TEAMS] = OTHER_TEAMS, UNALLOCATED};
    summary->overall.of[MEASURE_RECLAIM_WAIT_MAX] = (double)old->all.reclaim_longest / SIM_SECOND;
    if (old->all.reclaim_longest)
        teams[old->all.team].measures.of[MEASURE_RECLAIM_WAIT_MAX] = summary->overall.of[MEASURE_RECLAIM_WAIT_MAX];
    for (uint32_t i = 0; i < old->team_count; i++) {
        const struct v1_charted_team *team = &old->teams[i];
        const struct job_stats stats = stats_of(&team->jobs);
        names[i] = teams[team->team].name;
        teams[team->team].measures.of[MEASURE_RECLAIM_WAIT_MAX] = (double)team->reclaim_longest / SIM_SECOND;
        chart_waits(&summary->charts, GROUP_TEAM, names[i], &stats);
        for (enum curve curve = 0; curve <= CURVE_LENT; curve++)
            take_curve(old, team->curves[curve], (struct array_name){CHART_TEAM_USE, names[i], CURVE_NAMES[curve]},
                       &summary->charts);
    }
    for (int lender = 0; lender < V1_TEAMS + 2; lender++)
        for (int borrower = 0; borrower <= V1_TEAMS; borrower++)
            if (old->loan_hours[lender][borrower] > 0)
                arrays_add_to(&summary->charts, (struct array_name){CHART_LOAN, names[lender], names[borrower]},
                              old->loan_hours[lender][borrower]);
}

static bool charts_are_sound(const struct v1_charts *old, size_t teams)
{
    bool sound = old->point_count <= V1_POINTS && old->team_count <= V1_TEAMS && old->type_count <= V1_TYPES &&
                 old->priority_count <= V1_PRIORITIES && (!old->all.reclaim_longest || old->all.team < teams);
    for (uint32_t i = 0; sound && i < old->team_count; i++)
        sound = old->teams[i].team < teams;
    for (uint32_t i = 0; sound && i < old->type_count; i++)
        sound = memchr(old->types[i].name, '\0', sizeof old->types[i].name);
    for (uint32_t i = 0; sound && i < old->priority_count; i++)
        sound = memchr(old->priorities[i].name, '\0', sizeof old->priorities[i].name);
    return sound;
}

static enum decoding take_charts(const char *bytes, size_t size, struct run_summary *summary)
{
    if (size < sizeof(struct v1_charts))
        return DECODING_DAMAGED;
    const struct v1_charts *old = arena_copy(&summary->arena, bytes, 1, sizeof *old);
    if (!old)
        return DECODING_NO_MEMORY;
    if (!charts_are_sound(old, summary->groups[GROUP_TEAM].count))
        return DECODING_DAMAGED;
    take_cluster(old, &summary->charts);
    take_teams(old, summary);
    return take_groups(old, summary) && !summary->charts.failed ? DECODED : DECODING_NO_MEMORY;
}

static enum decoding migrate(const char *bytes, size_t size, struct run_summary *summary)
{
    struct v1_head head;
    if (size < sizeof head)
        return DECODING_DAMAGED;
    memcpy(&head, bytes, sizeof head);
    if (head.size != size || head.resource > SIM_CPU || !head.replication || head.charts > size ||
        head.team_count > (size - sizeof head) / sizeof(struct v1_team))
        return DECODING_DAMAGED;
    summary->setup = head.setup & SETUP_BITS;
    summary->replication = head.replication;
    summary->resource = head.resource;
    summary->flags = head.flags;
    take_measures(head.measures, &summary->overall);
    for (uint32_t i = 0; i < head.team_count; i++) {
        struct v1_team team;
        memcpy(&team, bytes + sizeof head + i * sizeof team, sizeof team);
        if (team.name >= size || !memchr(bytes + team.name, '\0', size - team.name))
            return DECODING_DAMAGED;
        struct measures *measures = summary_add_group(summary, GROUP_TEAM, bytes + team.name);
        if (!measures)
            return DECODING_NO_MEMORY;
        take_measures(team.measures, measures);
    }
    return head.charts ? take_charts(bytes + head.charts, size - head.charts, summary) : DECODED;
}

enum decoding summary_decode_format1(const char *bytes, size_t size, struct run_summary **out)
{
    *out = summary_create_empty();
    const enum decoding result = *out ? migrate(bytes, size, *out) : DECODING_NO_MEMORY;
    if (result != DECODED) {
        summary_destroy(*out);
        *out = NULL;
    }
    return result;
}
