#include "engine/idle_gpus.h"

#include "engine/windows.h"

void idle_tally_create(struct sim *sim, struct idle_tally *tally)
{
    if (sim->windows)
        tally->counted = sim_allocate(sim, sim_set_words(sim->cluster.node_count), sizeof *tally->counted);
}

void idle_tally_free(struct idle_tally *tally)
{
    VECTOR_FREE(tally->windows);
}

/* Only what comes before the end of an attempt is sure to lie within the run, so the records are written then. */
void idle_tally_begin(struct sim *sim, struct idle_tally *tally)
{
    const sim_time from = tally->since > sim->variant->warmup ? tally->since : sim->variant->warmup;
    const double elapsed = sim->now > from ? (double)(sim->now - from) : 0;
    tally->topology_sum += (double)tally->topology_idle * elapsed;
    tally->topology_wanted = 0;
    if (sim->last_end == sim->now)
        sim->records->topology_idle_gpu_hours = tally->topology_sum / (double)(SIM_WHOLE * SIM_HOUR);
    for (int cause = 0; cause < IDLE_CAUSES; cause++) {
        tally->sums[cause] += (double)tally->idle[cause] * elapsed;
        tally->wanted[cause] = 0;
        if (sim->last_end == sim->now)
            sim->records->idle_gpu_hours[cause] = tally->sums[cause] / (double)(SIM_WHOLE * SIM_HOUR);
    }
    for (size_t i = 0; i < tally->windows.count; i++) {
        struct window_tally *own = &tally->windows.items[i];
        *own = (struct window_tally){.window = own->window,
                                     .wait_sum = own->wait_sum + own->jobs * elapsed,
                                     .idle_sum = own->idle_sum + (double)own->idle * elapsed};
        if (sim->last_end != sim->now)
            continue;
        sim->records->windows[own->window].wait_hours += own->wait_sum / SIM_HOUR;
        sim->records->windows[own->window].idle_gpu_hours += own->idle_sum / (double)(SIM_WHOLE * SIM_HOUR);
    }
    if (sim->last_end == sim->now)
        tally->windows.count = 0;
    tally->since = sim->now;
}

/* NULL when out of memory. */
static struct window_tally *tally_of(struct sim *sim, struct idle_tally *tally, uint32_t window)
{
    for (size_t i = tally->windows.count; i-- > 0;)
        if (tally->windows.items[i].window == window)
            return &tally->windows.items[i];
    return got_memory(sim, VECTOR_PUSH(tally->windows, (struct window_tally){.window = window}))
               ? &tally->windows.items[tally->windows.count - 1]
               : NULL;
}

void idle_tally_add(struct sim *sim, struct idle_tally *tally, struct diagnosis diagnosis, uint32_t jobs,
                    int64_t gpus_each)
{
    tally->topology_wanted += diagnosis.by_topology ? gpus_each * jobs : 0;
    if (!diagnosis.by_window) {
        const enum idle_cause other = diagnosis.cause == SIM_WAIT_FRAGMENTATION ? IDLE_FRAGMENTED : IDLE_HELD;
        tally->wanted[diagnosis.for_quota ? IDLE_LOCKED_IN_QUOTA : other] += gpus_each * jobs;
        return;
    }
    struct window_tally *own = tally_of(sim, tally, diagnosis.window);
    if (own) {
        own->jobs += jobs;
        own->wanted += gpus_each * jobs;
    }
}

static int64_t free_gpus_of(const struct sim *sim, uint32_t node)
{
    const struct node_resources *resources = &sim->cluster.resources;
    if (resources->nodes[node].type == SIM_NONE || resources->nodes[node].state == SIM_NODE_BOOTING)
        return 0;
    struct sim_amounts free = {.of[SIM_GPU] = resources->nodes[node].free[SIM_GPU]};
    for (int i = 0; resources->mig && i < SIM_MIG_PROFILES; i++)
        free.of[SIM_MIG + i] = resources->mig[node][i];
    return gpu_equivalent(&sim->variant->types[resources->nodes[node].type], &free);
}

static int64_t take(int64_t *left, int64_t wanted)
{
    const int64_t taken = wanted < *left ? wanted : *left;
    *left -= taken;
    return taken;
}

/* A window gets the GPUs that are idle on its nodes while it is open. It gets others as far as the jobs that it holds
 * back want more than those. */
static void share_among_windows(struct sim *sim, struct idle_tally *tally, int64_t *left)
{
    const uint32_t open = *left ? windows_between(sim, sim->now, sim->now + 1) : 0;
    if (open)
        sim_set_clear(tally->counted, sim_set_words(sim->cluster.node_count));
    for (uint32_t i = 0; i < open; i++) {
        struct window_tally *own = tally_of(sim, tally, sim->windows->found[i]);
        if (!own)
            return;
        SIM_FOR_EACH_NODE(node, sim->windows->all[own->window].nodes, sim->cluster.node_count)
        {
            own->idle += sim_set_has(tally->counted, node) ? 0 : take(left, free_gpus_of(sim, node));
            sim_set_add(tally->counted, node);
        }
    }
    for (size_t i = 0; i < tally->windows.count; i++) {
        struct window_tally *own = &tally->windows.items[i];
        own->idle += take(left, own->wanted > own->idle ? own->wanted - own->idle : 0);
        tally->idle[IDLE_RESERVED] += own->idle;
    }
}

/* Idle GPUs go to the causes in turn, each taking no more than its jobs ask for. */
void idle_tally_finish(struct sim *sim, struct idle_tally *tally)
{
    int64_t left = sim->gpus_ready > sim->gpus_used ? sim->gpus_ready - sim->gpus_used : 0;
    tally->idle[IDLE_RESERVED] = 0;
    if (sim->windows)
        share_among_windows(sim, tally, &left);
    for (int cause = IDLE_LOCKED_IN_QUOTA; cause <= IDLE_HELD; cause++)
        tally->idle[cause] = take(&left, tally->wanted[cause]);
    tally->idle[IDLE_NO_DEMAND] = left;
    /* Fragmentation within nodes takes its share first. */
    const int64_t beyond = tally->idle[IDLE_FRAGMENTED] - (tally->wanted[IDLE_FRAGMENTED] - tally->topology_wanted);
    tally->topology_idle = beyond > 0 ? beyond : 0;
}
