#include "tests/policy/slurm/twin/twin.h"

/* ---- The queue ---- */

static sim_job first_task(const struct twin *twin, const struct slurm_job *job)
{
    return job->array == SIM_NONE ? job->id : twin->reader.arrays[job->array].first - 1;
}

static bool is_ahead(const struct twin *twin, const struct slurm_job *a, const struct slurm_job *b)
{
    const struct slurm_partition *partitions = twin->config.partitions;
    if ((a->window == SIM_NONE) != (b->window == SIM_NONE))
        return b->window == SIM_NONE;
    if (partitions[a->partition].tier != partitions[b->partition].tier)
        return partitions[a->partition].tier > partitions[b->partition].tier;
    if (twin->config.multifactor && (a->priority != b->priority || a->submit != b->submit))
        return a->priority != b->priority ? a->priority > b->priority : a->submit < b->submit;
    if (first_task(twin, a) != first_task(twin, b))
        return first_task(twin, a) < first_task(twin, b);
    return a->position != b->position ? a->position < b->position : a->id < b->id;
}

static bool is_outranked(const struct twin *twin, const struct slurm_job *job, job_mask others)
{
    EACH_BIT(other, twin->config.preempt_type == PREEMPT_TYPE_QOS ? others : 0)
    {
        const bool *preempts = twin->config.qoses[twin->jobs[other].qos].preempts;
        if (preempts && preempts[job->qos])
            return true;
    }
    return false;
}

static bool *array_skipped(struct twin_entries *left, const struct slurm_job *job)
{
    return job->array == SIM_NONE || job->requeued ? NULL : &left->array_skipped[job->array][job->partition];
}

void twin_skip_rest_of_array(struct twin_entries *left, const struct slurm_job *job)
{
    if (array_skipped(left, job))
        *array_skipped(left, job) = true;
}

static struct slurm_job *take_any(struct twin *twin, struct twin_entries *left)
{
    const job_mask all = (left->first | left->second) & twin->waiting;
    struct slurm_job *first = NULL;
    EACH_BIT(id, all)
    {
        if (is_outranked(twin, &twin->jobs[id], all))
            continue;
        if (left->first & BIT(id) && (!first || is_ahead(twin, &twin->jobs[id], first)))
            first = &twin->jobs[id];
        if (left->second & BIT(id) && (!first || is_ahead(twin, &twin->second[id], first)))
            first = &twin->second[id];
    }
    if (first)
        *(first == &twin->jobs[first->id] ? &left->first : &left->second) &= ~BIT(first->id);
    return first;
}

/* Takes the first entry that is to be tried off `left`; NULL if there is none. */
struct slurm_job *twin_take_first(struct twin *twin, struct twin_entries *left)
{
    struct slurm_job *job = take_any(twin, left);
    while (job && (twin_throttled(twin, job) || (array_skipped(left, job) && *array_skipped(left, job))))
        job = take_any(twin, left);
    return job;
}

bool twin_is_firm(const struct acct_limit *limit)
{
    return limit && limit->kind != TRES_NODE;
}

bool twin_fits_when_empty(const struct twin *twin, const struct slurm_job *job, node_mask allowed)
{
    return twin->powering_down & twin_partition(twin, job->partition) ||
           twin_place(twin, job, allowed, twin->placed).nodes;
}

/* ---- The main pass ---- */

static bool meets_exclusive_use(const struct twin *twin, const struct slurm_job *job, node_mask allowed)
{
    bool elastic = false, meets = false;
    for (uint32_t i = 0; i < sim_nodeset_count(twin->sim); i++)
        elastic |= sim_nodeset_info(twin->sim, i).dynamic_count > 0;
    EACH_BIT(other, twin->placed)
    {
        EACH_BIT(node, twin->placements[other].nodes & allowed)
        {
            meets |= sim_node_room_when_empty(twin->sim, job->id, twin->first_node + node) > 0 &&
                     (sim_job_tasks(twin->sim, job->id).exclusive || sim_job_tasks(twin->sim, other).exclusive);
        }
    }
    return meets && twin->config.preempt_type == PREEMPT_TYPE_NONE &&
           (!elastic || twin_fits_when_empty(twin, job, twin_possible(twin, job)));
}

struct main_state {
    node_mask open;
    uint64_t failed_partitions, failed_windows;
};

static void fail(const struct twin *twin, struct main_state *state, const struct slurm_job *job, bool whole_partition)
{
    if (job->window != SIM_NONE && !whole_partition) {
        state->failed_windows |= BIT(job->window);
        return;
    }
    state->failed_partitions |= BIT(job->partition);
    state->open &= ~twin_partition(twin, job->partition);
}

/* Returns whether the job started. */
static bool try_in_main_pass(struct twin *twin, struct main_state *state, struct slurm_job *job)
{
    if (job->window != SIM_NONE ? state->failed_windows & BIT(job->window)
                                : state->failed_partitions & BIT(job->partition))
        return false;
    const struct acct_limit *limit = twin_limit(twin, job, 0);
    if (!limit && __builtin_popcount(state->open & twin_partition(twin, job->partition)) < (int)job->details->nodes) {
        fail(twin, state, job, true);
        return false;
    }
    const node_mask allowed = state->open & twin_possible(twin, job) & twin_left_by_windows(twin, job, twin->now);
    const enum twin_start result = twin_is_firm(limit) ? TWIN_NO_ROOM : twin_start(twin, job, allowed);
    if (result == TWIN_STARTED)
        return true;
    if (limit || result == TWIN_OVER_NODE_LIMIT) {
        if (twin->config.parameters.of[ASSOC_LIMIT_STOP])
            fail(twin, state, job, false);
    } else if (twin_fits_when_empty(twin, job, allowed) || meets_exclusive_use(twin, job, allowed)) {
        twin_preempt(twin, job, allowed);
        fail(twin, state, job, false);
    }
    return false;
}

void twin_main_pass(struct twin *twin, bool whole_queue)
{
    struct main_state state = {.open = ~twin->down & ~twin->powering_down};
    struct twin_entries left = {.first = twin->waiting, .second = twin->waiting & twin->has_second};
    struct slurm_job *job = NULL;
    for (int64_t depth = 0; (whole_queue || depth <= twin->config.parameters.of[DEFAULT_QUEUE_DEPTH]) &&
                            (job = twin_take_first(twin, &left));
         depth++)
        if (!try_in_main_pass(twin, &state, job))
            twin_skip_rest_of_array(&left, job);
}
