#include "tests/policy/slurm/twin/twin.h"

#include <criterion/criterion.h>
#include <string.h>

void twin_note_node_change(struct twin *twin)
{
    if (twin->now / SIM_SECOND != twin->node_changes[0] / SIM_SECOND)
        twin->node_changes[1] = twin->node_changes[0];
    twin->node_changes[0] = twin->now;
    twin->changed = true;
}

static void set_times(const struct twin *twin, struct slurm_job *job)
{
    job->start = twin->now;
    job->limit_end = job->limit != SIM_NEVER ? twin->now + job->span : SIM_NEVER;
    job->end = job->limit != SIM_NEVER ? job->limit_end : sim_job_attempt(twin->sim, job->id).expected_end;
}

void twin_launch(struct twin *twin, struct slurm_job *job)
{
    set_times(twin, job);
    job->launched = twin->changed = true;
    job->usage_rate = usage_rate_of(&twin->config, job->qos, job->held.of[TRES_BILLING]);
    fair_tree_begin(&twin->tree, job->association, job->usage_rate, twin->now);
}

static void take_nodes(struct twin *twin, struct slurm_job *job)
{
    struct sim_span spans[TWIN_NODES];
    uint32_t count = 0;
    EACH_BIT(node, twin->placements[job->id].nodes)
    {
        spans[count++] = (struct sim_span){twin->first_node + node, 1, twin->placements[job->id].tasks[node]};
    }
    sim_set_time_limit(twin->sim, job->id, job->limit);
    cr_assert(sim_start_on(twin->sim, job->id, spans, count));
    twin->waiting &= ~BIT(job->id);
    twin->placed |= BIT(job->id);
    pending_counts_stop_accruing(&twin->counts, job->id);
    job->held = (struct tres){.of[TRES_JOBS] = 1, .of[TRES_NODE] = (int64_t)count * SIM_WHOLE};
    memcpy(job->held.of, sim_job_attempt(twin->sim, job->id).holds, SIM_BASIC_RESOURCES * sizeof(int64_t));
    job->held.of[TRES_BILLING] = billing_of(&twin->config, job->partition, &job->held);
    job->exempt = jobs_exempt_time(&twin->reader, job) > 0;
    job->window_end = job->window == SIM_NONE ? SIM_NEVER : twin_window_end(twin, job->window);
    set_times(twin, job);
    if (sim_job_state(twin->sim, job->id) != SIM_JOB_STARTING)
        twin_launch(twin, job);
    twin_note_node_change(twin);
}

static enum twin_start place_within_limits(struct twin *twin, const struct slurm_job *job, node_mask allowed)
{
    struct placement_plan *plan = &twin->placements[job->id];
    if (twin->config.suspends && !twin_place(twin, job, allowed, 0).nodes)
        twin_choose_yielding(twin, job, allowed);
    *plan = twin_place(twin, job, allowed, 0);
    if (!plan->nodes || !twin_limit(twin, job, plan->nodes))
        return plan->nodes ? TWIN_STARTED : TWIN_NO_ROOM;
    *plan = twin_place(twin, job, allowed & twin_counted_nodes(twin, job), 0);
    return plan->nodes && !twin_limit(twin, job, plan->nodes) ? TWIN_STARTED : TWIN_OVER_NODE_LIMIT;
}

enum twin_start twin_start(struct twin *twin, struct slurm_job *job, node_mask allowed)
{
    const enum twin_start result = place_within_limits(twin, job, allowed);
    if (result == TWIN_STARTED) {
        const struct slurm_job chosen = *job;
        *job = twin->jobs[chosen.id];
        twin->jobs[chosen.id] = chosen;
        if (twin->config.suspends)
            twin_take_cores(twin, &twin->jobs[chosen.id]);
        take_nodes(twin, &twin->jobs[chosen.id]);
    }
    twin->yielding = 0;
    return result;
}

static uint32_t rank_as_victim(const struct twin *twin, const struct slurm_job *job)
{
    return twin->config.preempt_type == PREEMPT_TYPE_QOS ? twin->config.qoses[job->qos].priority
                                                         : twin->config.partitions[job->partition].tier;
}

static bool is_victim_before(const struct twin *twin, const struct slurm_job *a, const struct slurm_job *b)
{
    if (twin->config.parameters.of[PREEMPT_YOUNGEST_FIRST])
        return a->start > b->start;
    if (rank_as_victim(twin, a) != rank_as_victim(twin, b))
        return rank_as_victim(twin, a) < rank_as_victim(twin, b);
    return a->held.of[TRES_NODE] < b->held.of[TRES_NODE];
}

static void reorder(const struct twin *twin, sim_job *order, size_t removed, node_mask chosen)
{
    sim_job sorted[TWIN_JOBS] = {order[removed - 1]};
    size_t count = 1;
    for (int overlap = TWIN_NODES; overlap >= 0; overlap--)
        for (size_t i = 0; i + 1 < removed; i++)
            if (__builtin_popcount(twin->placements[order[i]].nodes & chosen) == overlap)
                sorted[count++] = order[i];
    memcpy(order, sorted, removed * sizeof *order);
}

static void choose_victims(struct twin *twin, const struct slurm_job *job, node_mask allowed)
{
    job_mask candidates = 0, gone = 0;
    const job_mask preemptable = twin->now < job->preempts_from ? 0 : twin_preemptable(twin, job);
    EACH_BIT(other, preemptable)
    {
        candidates |= twin->placements[other].nodes & twin_partition(twin, job->partition) ? BIT(other) : 0;
    }
    sim_job order[TWIN_JOBS];
    const size_t count = twin_sorted(twin, candidates, is_victim_before, order);
    node_mask chosen = 0;
    for (size_t round = 0; round < 3 && round < count; round++) {
        size_t removed = 0;
        for (gone = 0, chosen = 0; !chosen && removed < count;) {
            gone |= BIT(order[removed++]);
            chosen = twin_place(twin, job, allowed, gone).nodes;
        }
        if (!chosen)
            return;
        reorder(twin, order, removed, chosen);
    }
    EACH_BIT(victim, gone)
    {
        if (twin->placements[victim].nodes & chosen &&
            (!twin->jobs[victim].preempted || twin->jobs[victim].grace_end <= twin->now)) {
            twin->jobs[victim].preempted = true;
            twin->jobs[victim].grace_end = SIM_NEVER;
            twin->evictor[victim] = job->id;
            twin->to_evict |= BIT(victim);
        }
        twin->jobs[job->id].preempts_from = twin->second[job->id].preempts_from =
            twin->now + twin->config.preempt_pause;
    }
}

void twin_preempt(struct twin *twin, struct slurm_job *job, node_mask allowed)
{
    twin->yielding = twin_suspendable(twin, job);
    choose_victims(twin, job, allowed);
    twin->yielding = 0;
}

bool twin_evict(struct twin *twin)
{
    bool released = false;
    EACH_BIT(id, twin->to_evict)
    {
        struct slurm_job *victim = &twin->jobs[id];
        const bool cancels = jobs_preempt_mode(&twin->reader, victim) == PREEMPT_MODE_CANCEL;
        const sim_time own = jobs_grace_time(&twin->reader, victim);
        sim_time grace_end = twin->now + (own == TIME_NOT_SET ? twin->config.grace : own);
        grace_end = sim_job_state(twin->sim, id) == SIM_JOB_STOPPING ? twin->now : grace_end;
        const bool by_check = own != TIME_NOT_SET && grace_end > twin->now;
        sim_preempt_at(twin->sim, id, twin->evictor[id], by_check ? round_up(grace_end, 30 * SIM_SECOND) : grace_end,
                       cancels);
        victim->end = earlier_of(victim->end, grace_end);
        victim->grace_end = by_check ? grace_end : SIM_NEVER;
        released |= sim_job_state(twin->sim, id) != SIM_JOB_STOPPING;
        twin->changed = true;
    }
    twin->to_evict = 0;
    return released;
}
