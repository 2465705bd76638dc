#include "policy/slurm/acct_policy.h"

double acct_policy_used(const struct acct_limits *limits, const struct acct_limit *limit)
{
    const double used = limits->counters.items[limit->counter].used;
    if (limit->measure != LIMIT_RUN_MINUTES)
        return used;
    const double unit = limit->kind == SIM_MEMORY ? 1 : SIM_WHOLE;
    return floor(used / (60 * unit)) * unit;
}

double acct_policy_added(const struct acct_limit *limit, const struct slurm_job *job)
{
    const double amount = (double)job->details->wanted.of[limit->kind];
    return limit->measure == LIMIT_RUN_MINUTES ? amount * (double)job->span / SIM_MINUTE : amount;
}

static bool would_pass(const struct acct_limits *limits, const struct acct_limit *limit, double added)
{
    const double used = acct_policy_used(limits, limit);
    return added > 0 && used > 0 && used + added > (double)limit->most;
}

const struct acct_limit *acct_policy_passed(const struct acct_limits *limits, const struct slurm_job *job)
{
    const struct acct_limit *on_nodes = NULL;
    if (!job->limits)
        return NULL;
    for (const struct acct_limit *limit = job->limits->begin[LIMIT_RUNNING];
         limit != job->limits->begin[LIMIT_RUN_MINUTES + 1]; limit++) {
        if (!would_pass(limits, limit, acct_policy_added(limit, job)))
            continue;
        if (!acct_limit_is_on_nodes(limit))
            return limit;
        on_nodes = on_nodes ? on_nodes : limit;
    }
    return on_nodes;
}

bool acct_policy_allows_nodes(const struct acct_limits *limits, const struct slurm_job *job,
                              const sim_node_word *chosen, size_t words)
{
    if (!job->limits)
        return true;
    FOR_EACH_LIMIT(limit, job->limits, LIMIT_RUNNING)
    {
        const sim_node_word *counted = limits->counters.items[limit->counter].nodes;
        if (!counted)
            continue;
        const uint32_t added = sim_set_count_both(chosen, chosen, words, UINT32_MAX) -
                               sim_set_count_both(chosen, counted, words, UINT32_MAX);
        if (would_pass(limits, limit, (double)added * SIM_WHOLE))
            return false;
    }
    return true;
}

void acct_policy_keep_counted_nodes(const struct acct_limits *limits, const struct slurm_job *job, sim_node_word *nodes,
                                    size_t words)
{
    if (!job->limits)
        return;
    FOR_EACH_LIMIT(limit, job->limits, LIMIT_RUNNING)
    {
        if (acct_limit_is_on_nodes(limit) && would_pass(limits, limit, acct_policy_added(limit, job)))
            sim_set_both(nodes, nodes, limits->counters.items[limit->counter].nodes, words);
    }
}

/* Sets the seconds of the job's limit that are still in the balances. */
static void set_run_seconds(struct acct_limits *limits, struct slurm_job *job, int64_t seconds)
{
    const double factor = limits->config->qoses[job->qos].usage_factor;
    FOR_EACH_LIMIT(limit, job->limits, LIMIT_RUN_MINUTES)
    {
        limits->counters.items[limit->counter].used +=
            round((double)job->held.of[limit->kind] * factor) * (double)(seconds - job->run_seconds);
    }
    job->run_seconds = seconds;
}

static void mark_node(struct acct_counter *counter, uint32_t node, bool counted)
{
    counter->used += (counted - sim_set_has(counter->nodes, node)) * SIM_WHOLE;
    sim_set_put(counter->nodes, node, counted);
}

void acct_policy_begin(struct acct_limits *limits, struct slurm_job *job)
{
    if (!job->limits)
        return;
    FOR_EACH_LIMIT(limit, job->limits, LIMIT_RUNNING)
    {
        struct acct_counter *counter = &limits->counters.items[limit->counter];
        if (!counter->nodes) {
            counter->used += (double)job->held.of[limit->kind];
            continue;
        }
        FOR_EACH_NODE_OF(node, job)
        {
            mark_node(counter, node, true);
        }
    }
    set_run_seconds(limits, job, job->span / SIM_SECOND);
}

static bool is_counted_on(const struct job_table *jobs, const struct sim_occupancy *occupancy, uint32_t counter,
                          uint32_t node)
{
    for (uint32_t i = occupancy->first[node]; i; i = occupancy->occupants[i].next) {
        FOR_EACH_LIMIT(limit, jobs_find(jobs, occupancy->occupants[i].job)->limits, LIMIT_RUNNING)
        {
            if (limit->counter == counter)
                return true;
        }
    }
    return false;
}

void acct_policy_end(const struct job_table *jobs, const struct sim_occupancy *occupancy, struct slurm_job *job)
{
    if (!job->limits)
        return;
    FOR_EACH_LIMIT(limit, job->limits, LIMIT_RUNNING)
    {
        struct acct_counter *counter = &jobs->limits->counters.items[limit->counter];
        if (!counter->nodes) {
            counter->used -= (double)job->held.of[limit->kind];
            continue;
        }
        FOR_EACH_NODE_OF(node, job)
        {
            mark_node(counter, node, is_counted_on(jobs, occupancy, limit->counter, node));
        }
    }
    set_run_seconds(jobs->limits, job, 0);
}

void acct_policy_tick(struct acct_limits *limits, struct slurm_job *job, sim_time tick)
{
    if (job->launched && tick > job->start && acct_list_has(job->limits, LIMIT_RUN_MINUTES))
        set_run_seconds(limits, job, later_of(job->start + job->span - tick, 0) / SIM_SECOND);
}
