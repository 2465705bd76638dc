#include "engine/period.h"

#include "engine/fleet/slots.h"

/* A job that waits this long on a cluster where nothing runs is stuck. Nodes that boot, fail or are short get longer.
 */
#define STUCK_AFTER SIM_HOUR
#define STUCK_AFTER_WITH_CHANGING_NODES (24 * SIM_HOUR)

sim_time period_end_of(const struct variant *variant, const struct trace *trace)
{
    if (variant->until != SIM_NEVER)
        return variant->until;
    return trace->jobs.count ? trace->jobs.items[trace->jobs.count - 1].submit : 0;
}

void period_note_waiting(struct sim *sim)
{
    if (sim->ended + sim->running == sim->arrived)
        return;
    for (sim_job job = 0; job < sim->arrived && !has_failed(sim); job++) {
        if (state_of(sim, job) >= SIM_JOB_RUNNING)
            continue;
        const sim_time saved = sim->saved_progress ? sim->saved_progress[job].work : 0, limit = limit_of(sim, job);
        const sim_time left = sim->jobs[job].runtime - saved;
        got_memory(sim, VECTOR_PUSH(sim->records->waiting, (struct waiting_work){left < limit ? left : limit, job}));
    }
}

static bool lacks_nodes_in_service(const struct sim *sim, const struct job_layout *layout)
{
    uint64_t nodes = 0;
    uint32_t counted = SIM_NONE;
    for (uint32_t i = 0; i < layout->eligible_count; i++) {
        const uint32_t nodeset = sim->cluster.groups[layout->eligible[i].group].nodeset;
        if (nodeset != counted)
            nodes += sim->cluster.nodesets[nodeset].node_count - sim->fleet->nodesets[nodeset].out;
        counted = nodeset;
    }
    return nodes < layout->nodes;
}

/* At `until`, a job that merely waits for its turn must be told from one that would have waited for ever. */
static bool is_stuck_at_until(const struct sim *sim, sim_job job, sim_time idle_since)
{
    const enum sim_job_state state = state_of(sim, job);
    if ((state != SIM_JOB_WAITING && state != SIM_JOB_ADMITTED) || sim->planned_until > sim->now)
        return false;
    const sim_time since = sim->jobs[job].submit > idle_since ? sim->jobs[job].submit : idle_since;
    if (!sim->windows && sim->now - since >= (sim->tracks_nodes ? STUCK_AFTER_WITH_CHANGING_NODES : STUCK_AFTER))
        return true;
    return lacks_nodes_in_service(sim, request_of(sim, job)->layout);
}

/* Idle dynamic nodes leave when their time is up, but for those on standby. */
static void release_idle_nodes(const struct sim *sim, uint32_t set, struct node_life *lives)
{
    const struct nodeset *nodeset = &sim->variant->nodesets[set];
    const struct nodeset_state *nodes = &sim->cluster.nodesets[set];
    uint32_t kept = 0;
    for (uint32_t i = 0; nodeset->idle_timeout != SIM_NEVER && i < nodes->node_count; i++) {
        const struct slot *slot = &sim->fleet->slots[nodes->first_node + i];
        if (slot->life == SIM_NONE || kept++ < nodeset->standby_count || i < nodeset->static_count)
            continue;
        const sim_time due = slot->release_at == SIM_NEVER ? sim->now + nodeset->idle_timeout : slot->release_at;
        lives[slot->life].ended = due > sim->now ? due : sim->now;
    }
}

static bool is_yet_to_be_delivered(const struct sim *sim, uint32_t set)
{
    return sim->cluster.nodesets[set].out_of_service && sim->cluster.nodesets[set].usable;
}

/* Nodesets are still delivered and retired. `lives` has room for the static nodes of those that are delivered. */
static void follow_services(struct sim *sim, struct node_life *lives, size_t *count)
{
    for (uint32_t set = 0; set < sim->variant->nodeset_count; set++) {
        const struct nodeset *nodeset = &sim->variant->nodesets[set];
        const struct nodeset_state *set_state = &sim->cluster.nodesets[set];
        const struct node_group *group = &sim->cluster.groups[set_state->first_group];
        for (uint32_t i = 0; is_yet_to_be_delivered(sim, set) && i < nodeset->static_count; i++)
            lives[(*count)++] = (struct node_life){.requested = nodeset->service.start,
                                                   .ready = nodeset->service.start + nodeset->boot_time,
                                                   .ended = SIM_NEVER,
                                                   .price = group->price,
                                                   .node = set_state->first_node + i,
                                                   .nodeset = set,
                                                   .type = group->type,
                                                   .reason = NODE_END_RUN};
    }
    for (struct node_life *life = lives; life < lives + *count; life++) {
        const sim_time end = sim->variant->nodesets[life->nodeset].service.end;
        life->ended = end < life->ended ? end : life->ended;
    }
}

/* The run may end before the period does. The nodes are still paid for. */
static void keep_lives(struct sim *sim)
{
    struct records *records = sim->records;
    size_t room = records->lives.count;
    for (uint32_t set = 0; set < sim->variant->nodeset_count; set++)
        room += is_yet_to_be_delivered(sim, set) ? sim->variant->nodesets[set].static_count : 0;
    records->lives_past_end = arena_array(&records->arena, room, sizeof(struct node_life));
    if (!got_memory(sim, records->lives_past_end))
        return;
    for (; records->count_past_end < records->lives.count; records->count_past_end++)
        records->lives_past_end[records->count_past_end] = records->lives.items[records->count_past_end];
    for (uint32_t set = 0; set < sim->variant->nodeset_count; set++)
        release_idle_nodes(sim, set, records->lives_past_end);
    follow_services(sim, records->lives_past_end, &records->count_past_end);
}

/* A blocked job is not itself stuck: it is held by its owner, or waits for one that is. */
static void find_stuck_jobs(struct sim *sim, bool cut_short, sim_time idle_since)
{
    for (sim_job job = 0; job < sim->arrived && !has_failed(sim); job++) {
        const enum sim_job_state state = state_of(sim, job);
        if (state > SIM_JOB_BLOCKED && state < SIM_JOB_COMPLETED &&
            (!cut_short || is_stuck_at_until(sim, job, idle_since)))
            got_memory(sim, VECTOR_PUSH(sim->records->stuck, job));
    }
}

void period_close(struct sim *sim, bool cut_short, sim_time idle_since)
{
    struct records *records = sim->records;
    records->job_count = cut_short ? sim->arrived : sim->job_count;
    if (records->eviction_storm) {
        records->period_end = records->end < records->period_end ? records->end : records->period_end;
        return;
    }
    if (!cut_short && sim->now <= records->period_end)
        period_note_waiting(sim);
    if (sim->ended < sim->arrived)
        find_stuck_jobs(sim, cut_short, idle_since);
    if (records->period_end > records->end)
        keep_lives(sim);
}
