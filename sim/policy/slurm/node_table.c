#include "policy/slurm/node_table.h"

sim_node_word *nodes_new_set(const struct node_table *nodes)
{
    return sim_allocate(nodes->sim, nodes->words, sizeof(sim_node_word));
}

static void read_nodesets(struct node_table *nodes)
{
    for (uint32_t i = 0; i < nodes->nodeset_count; i++) {
        nodes->nodesets[i] = sim_nodeset_info(nodes->sim, i);
        nodes->elastic |= nodes->nodesets[i].dynamic_count > 0;
    }
    for (uint32_t p = 0; p < sim_partition_count(nodes->sim); p++) {
        const struct sim_partition_info partition = sim_partition_info(nodes->sim, p);
        for (uint32_t i = 0; i < partition.nodeset_count; i++) {
            const struct sim_nodeset_info *nodeset = &nodes->nodesets[partition.nodesets[i]];
            sim_set_put_range(nodes->partitions + p * nodes->words, nodeset->first_node,
                              nodeset->static_count + nodeset->dynamic_count, true);
        }
    }
}

/* A job with no time limit is planned with its true end, which only the engine knows. A restored job has no record
 * yet. */
static int64_t end_key_of_job(void *context, sim_job id, sim_time true_end)
{
    struct slurm_job *job = jobs_find(context, id);
    if (!job)
        return end_key_of(true_end, id);
    if (job->end == SIM_NEVER)
        job->end = true_end;
    return end_key_of(job->end, id);
}

bool nodes_init(struct node_table *nodes, struct job_table *jobs)
{
    struct sim *sim = jobs->sim;
    const uint32_t count = sim_node_count(sim);
    *nodes = (struct node_table){.sim = sim,
                                 .jobs = jobs,
                                 .all = sim_nodes(sim),
                                 .occupancy = sim_track_occupancy(sim, end_key_of_job, jobs),
                                 .count = count,
                                 .unavailable = count,
                                 .nodeset_count = sim_nodeset_count(sim),
                                 .words = sim_set_words(count),
                                 .supply_changes = 1};
    while (nodes->log_mask < count)
        nodes->log_mask = nodes->log_mask * 2 + 1;
    nodes->nodesets = sim_allocate(sim, nodes->nodeset_count, sizeof *nodes->nodesets);
    nodes->available = nodes_new_set(nodes);
    nodes->powering_down = nodes_new_set(nodes);
    nodes->off = nodes_new_set(nodes);
    nodes->partitions = sim_allocate(sim, nodes->words * sim_partition_count(sim), sizeof(sim_node_word));
    nodes->log = sim_allocate(sim, nodes->log_mask + 1, sizeof *nodes->log);
    nodes->firm_changes = sim_allocate(sim, jobs->preemptor_count, sizeof *nodes->firm_changes);
    if (!nodes->firm_changes)
        return false;
    for (uint32_t rank = 0; !jobs->config->suspends && rank + 1 < jobs->preemptor_count; rank++)
        if (jobs->preemptor_of[rank] != PREEMPTS_NOBODY)
            nodes->firm_changes[jobs->preemptor_of[rank]] = sim_allocate(sim, count, sizeof(uint64_t));
    if (jobs->config->suspends)
        nodes->gang = gang_create(jobs, nodes->occupancy);
    if (sim_has_failed(sim))
        return false;
    read_nodesets(nodes);
    for (uint32_t node = 0; node < count; node++)
        nodes_update(nodes, node);
    return true;
}

static void log_change(struct node_table *nodes, uint32_t node)
{
    nodes->log[nodes->changes++ & nodes->log_mask] = node;
}

void nodes_update(struct node_table *nodes, uint32_t node)
{
    const enum sim_node_state state = nodes->all[node].state;
    const bool available = state != SIM_NODE_DOWN && !sim_set_has(nodes->powering_down, node);
    nodes->unavailable += (uint32_t)(sim_set_has(nodes->available, node) - available);
    sim_set_put(nodes->available, node, available);
    sim_set_put(nodes->off, node, available && state == SIM_NODE_OFF);
    nodes->supply_changes++;
    log_change(nodes, node);
    for (uint32_t preemptor = 1; preemptor < nodes->jobs->preemptor_count; preemptor++)
        if (nodes->firm_changes[preemptor])
            nodes->firm_changes[preemptor][node] = nodes->changes;
}

void nodes_log_job(struct node_table *nodes, const struct slurm_job *job)
{
    FOR_EACH_NODE_OF(node, job)
    {
        log_change(nodes, node);
    }
    for (uint32_t preemptor = 1; preemptor < nodes->jobs->preemptor_count; preemptor++) {
        if (!nodes->firm_changes[preemptor] || jobs_may_preempt(nodes->jobs, preemptor, job))
            continue;
        FOR_EACH_NODE_OF(node, job)
        {
            nodes->firm_changes[preemptor][node] = nodes->changes;
        }
    }
}

static bool share_a_supply(const struct node_table *nodes, uint32_t a, uint32_t b)
{
    for (uint32_t i = 0; i < nodes->nodesets[a].type_count; i++)
        for (uint32_t j = 0; j < nodes->nodesets[b].type_count; j++)
            if (sim_nodeset_type(nodes->sim, a, i) == sim_nodeset_type(nodes->sim, b, j))
                return true;
    return nodes->nodesets[a].compute != SIM_NONE && nodes->nodesets[a].compute == nodes->nodesets[b].compute;
}

/* The nodeset's last node in the set that is off, or SIM_NONE. */
static uint32_t last_off(const struct node_table *nodes, const sim_node_word *set, uint32_t index)
{
    const struct sim_nodeset_info *nodeset = &nodes->nodesets[index];
    const uint32_t first = nodeset->first_node, end = first + nodeset->static_count + nodeset->dynamic_count;
    uint32_t last = SIM_NONE;
    for (uint32_t node = sim_set_next(set, first, end, true); node < end; node = sim_set_next(set, node + 1, end, true))
        last = sim_set_has(nodes->off, node) ? node : last;
    return last;
}

uint32_t nodes_last_contested(const struct node_table *nodes, const sim_node_word *set)
{
    for (uint32_t later = nodes->nodeset_count - 1; later > 0; later--) {
        const uint32_t node = last_off(nodes, set, later);
        for (uint32_t earlier = 0; node != SIM_NONE && earlier < later; earlier++)
            if (share_a_supply(nodes, earlier, later) && last_off(nodes, set, earlier) != SIM_NONE)
                return node;
    }
    return SIM_NONE;
}

struct preemptor_view {
    const struct job_table *jobs;
    uint32_t preemptor;
};

static bool is_preemptable(const void *context, sim_job id)
{
    const struct preemptor_view *view = context;
    return jobs_may_preempt(view->jobs, view->preemptor, jobs_find(view->jobs, id));
}

static bool is_removed_in_trial(const void *context, sim_job id)
{
    return jobs_find(((const struct preemptor_view *)context)->jobs, id)->removed_in_trial;
}

static struct sim_removal removal_of(const struct preemptor_view *view, end_key gone)
{
    if (gone == GONE_IN_TRIAL)
        return (struct sim_removal){0, is_removed_in_trial, view};
    return (struct sim_removal){gone, view->preemptor != PREEMPTS_NOBODY ? is_preemptable : NULL, view};
}

struct sim_vacancy nodes_vacancy(const struct node_table *nodes, const struct slurm_job *job, uint32_t node,
                                 end_key gone)
{
    const struct preemptor_view view = {nodes->jobs, jobs_class(nodes->jobs, job)->preemptor};
    const struct sim_removal removal = removal_of(&view, gone);
    const struct sim_removal *any = gone == GONE_NONE || gone == GONE_SUSPENDABLE ? NULL : &removal;
    return nodes->gang ? gang_vacancy(nodes->gang, job, node, gone, any)
                       : sim_node_vacancy(nodes->sim, job->id, node, any);
}

static end_key usable_from_by_trial(const struct node_table *nodes, const struct slurm_job *job, uint32_t node)
{
    const struct sim_occupant *all = nodes->occupancy->occupants;
    end_key gone = GONE_PREEMPTABLE;
    for (uint32_t i = nodes->occupancy->first[node]; nodes_vacancy(nodes, job, node, gone).tasks == 0;
         i = all[i].next) {
        if (!i)
            return NO_END_KEY;
        gone = all[i].end;
    }
    return gone;
}

end_key nodes_usable_from(const struct node_table *nodes, const struct slurm_job *job, uint32_t node)
{
    if (!sim_set_has(nodes->available, node))
        return NO_END_KEY;
    if (nodes->gang)
        return usable_from_by_trial(nodes, job, node);
    const struct preemptor_view view = {nodes->jobs, jobs_class(nodes->jobs, job)->preemptor};
    const struct sim_removal removal = removal_of(&view, GONE_PREEMPTABLE);
    return sim_node_usable_from(nodes->sim, job->id, node, &removal);
}
