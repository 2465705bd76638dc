/* Limits, throttles and windows, each worked out from the running jobs whenever it is asked for. */
#include "tests/policy/slurm/twin/twin.h"

static job_mask counted_in(const struct twin *twin, const struct acct_limit *limit)
{
    job_mask jobs = 0;
    EACH_BIT(id, twin->placed)
    {
        FOR_EACH_LIMIT(own, twin->jobs[id].limits, limit->measure)
        {
            jobs |= own->counter == limit->counter ? BIT(id) : 0;
        }
    }
    return jobs;
}

static node_mask nodes_of(const struct twin *twin, job_mask jobs)
{
    node_mask nodes = 0;
    EACH_BIT(id, jobs)
    {
        nodes |= twin->placements[id].nodes;
    }
    return nodes;
}

static int64_t seconds_left(const struct twin *twin, const struct slurm_job *job)
{
    const sim_time ran = job->launched && twin->config.multifactor ? later_of(twin->tree.tick - job->start, 0) : 0;
    return later_of(job->span - ran, 0) / SIM_SECOND;
}

static bool would_pass(const struct twin *twin, const struct slurm_job *job, const struct acct_limit *limit,
                       node_mask nodes)
{
    const job_mask others = counted_in(twin, limit);
    const bool minutes = limit->measure == LIMIT_RUN_MINUTES;
    int64_t used = 0, added = job->details->wanted.of[limit->kind];
    EACH_BIT(id, others)
    {
        used += twin->jobs[id].held.of[limit->kind] * (minutes ? seconds_left(twin, &twin->jobs[id]) : 1);
    }
    if (minutes) {
        used = used / (INT64_C(60) * SIM_WHOLE) * SIM_WHOLE;
        added = added * job->span / SIM_MINUTE;
    } else if (limit->kind == TRES_NODE) {
        used = (int64_t)__builtin_popcount(nodes_of(twin, others)) * SIM_WHOLE;
        added = nodes ? (int64_t)__builtin_popcount(nodes & ~nodes_of(twin, others)) * SIM_WHOLE : added;
    }
    return added > 0 && used > 0 && used + added > limit->most;
}

const struct acct_limit *twin_limit(const struct twin *twin, const struct slurm_job *job, node_mask nodes)
{
    for (int on_nodes = 0; job->limits && on_nodes < 2; on_nodes++)
        for (const struct acct_limit *limit = job->limits->begin[0]; limit != job->limits->begin[LIMIT_SUBMITTED];
             limit++)
            if ((limit->kind == TRES_NODE) == on_nodes && would_pass(twin, job, limit, nodes))
                return limit;
    return NULL;
}

node_mask twin_counted_nodes(const struct twin *twin, const struct slurm_job *job)
{
    node_mask nodes = UINT32_MAX;
    FOR_EACH_LIMIT(limit, job->limits, LIMIT_RUNNING)
    {
        if (limit->kind == TRES_NODE && would_pass(twin, job, limit, 0))
            nodes &= nodes_of(twin, counted_in(twin, limit));
    }
    return nodes;
}

bool twin_throttled(const struct twin *twin, const struct slurm_job *job)
{
    const uint32_t limit = sim_job_array_limit(twin->sim, job->id);
    uint32_t running = 0;
    EACH_BIT(id, twin->placed)
    {
        running += twin->jobs[id].array == job->array;
    }
    return job->array != SIM_NONE && limit > 0 && running >= limit;
}

node_mask twin_window_nodes(const struct twin *twin, uint32_t window)
{
    node_mask nodes = 0;
    for (uint32_t node = 0; node < twin->node_count; node++)
        nodes |= (node_mask)sim_set_has(sim_window(twin->sim, window)->nodes, twin->first_node + node) << node;
    return nodes;
}

sim_time twin_window_end(const struct twin *twin, uint32_t window)
{
    const struct sim_window *own = sim_window(twin->sim, window);
    sim_time end = own->start + own->duration;
    while (own->every && end <= twin->now)
        end += own->every;
    return end > twin->now ? end : -1;
}

bool twin_overlaps(const struct twin *twin, const struct slurm_job *job, uint32_t window, sim_time at)
{
    const sim_time end = twin_window_end(twin, window);
    return end > at && end - sim_window(twin->sim, window)->duration < at + job->span;
}

node_mask twin_left_by_windows(const struct twin *twin, const struct slurm_job *job, sim_time at)
{
    node_mask nodes = job->window == SIM_NONE ? UINT32_MAX : twin_window_nodes(twin, job->window);
    for (uint32_t window = 0; window < sim_window_count(twin->sim); window++)
        if (window != job->window && twin_overlaps(twin, job, window, at))
            nodes &= ~twin_window_nodes(twin, window);
    return nodes;
}
