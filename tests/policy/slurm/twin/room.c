#include "tests/policy/slurm/twin/twin.h"

static const struct sim_node *node_at(const struct twin *twin, uint32_t node)
{
    return &sim_nodes(twin->sim)[twin->first_node + node];
}

node_mask twin_partition(const struct twin *twin, uint32_t partition)
{
    const struct sim_partition_info model = sim_partition_info(twin->sim, partition);
    node_mask nodes = 0;
    for (uint32_t node = 0; node < twin->node_count; node++)
        for (uint32_t i = 0; i < model.nodeset_count; i++)
            nodes |= (node_mask)(model.nodesets[i] == node_at(twin, node)->nodeset) << node;
    return nodes;
}

node_mask twin_possible(const struct twin *twin, const struct slurm_job *job)
{
    const node_mask candidates = twin_partition(twin, job->partition) & ~twin->powering_down;
    uint32_t woken[TWIN_NODES] = {0};
    node_mask possible = 0;
    EACH_BIT(node, candidates)
    {
        const struct sim_node *own = node_at(twin, node);
        if (own->state == SIM_NODE_OFF ? woken[own->nodeset]++ < sim_nodes_obtainable(twin->sim, job->id, own->nodeset)
                                       : own->state != SIM_NODE_DOWN)
            possible |= 1U << node;
    }
    return possible;
}

job_mask twin_preemptable(const struct twin *twin, const struct slurm_job *job)
{
    job_mask victims = 0;
    EACH_BIT(other, twin->placed)
    {
        if (jobs_may_preempt(&twin->reader, jobs_class(&twin->reader, job)->preemptor, &twin->jobs[other]))
            victims |= BIT(other);
    }
    return victims;
}

size_t twin_sorted(const struct twin *twin, job_mask jobs, job_order *before, sim_job *out)
{
    size_t count = 0;
    EACH_BIT(job, jobs)
    {
        size_t at = count++;
        for (; at > 0 && before(twin, &twin->jobs[job], &twin->jobs[out[at - 1]]); at--)
            out[at] = out[at - 1];
        out[at] = job;
    }
    return count;
}

/* What each node could give the job. */
struct offers {
    uint32_t room[TWIN_NODES];
    int64_t cpus[TWIN_NODES], offer[TWIN_NODES], weight[TWIN_NODES];
};

static int64_t free_cpus(const struct twin *twin, uint32_t node, job_mask gone)
{

    const struct sim_node *own = node_at(twin, node);
    const uint32_t type = own->type != SIM_NONE ? own->type : sim_nodeset_type(twin->sim, own->nodeset, 0);
    int64_t cpus = sim_type_allocatable(twin->sim, type)[SIM_CPU];
    EACH_BIT(job, twin->placed & ~gone)
    {
        cpus -= (int64_t)twin->placements[job].tasks[node] * sim_job_tasks(twin->sim, job).each[SIM_CPU];
    }
    return cpus;
}

static struct offers offers_for(const struct twin *twin, const struct slurm_job *job, node_mask allowed, job_mask gone)
{
    const struct sim_tasks tasks = sim_job_tasks(twin->sim, job->id);
    struct offers offers = {0};
    sim_forecast_begin(twin->sim, job->id, SIM_NONE);
    EACH_BIT(other, gone & ~twin->suspended)
    {
        sim_forecast_without(twin->sim, other);
    }
    EACH_BIT(node, allowed)
    {
        const bool off = node_at(twin, node)->state == SIM_NODE_OFF;
        uint32_t room = off ? sim_node_room(twin->sim, job->id, twin->first_node + node)
                            : sim_forecast_room(twin->sim, twin->first_node + node);
        offers.cpus[node] = room > 0 ? free_cpus(twin, node, gone) : 0;
        if (twin->config.suspends && !off)
            room = twin_gang_room(twin, job, node, gone, &offers.cpus[node]);
        offers.room[node] = tasks.distinct || tasks.count == 1 ? room > 0 : room;
        offers.offer[node] = tasks.each[SIM_GPU] > 0 && !tasks.exclusive ? offers.room[node] : offers.cpus[node];
        offers.weight[node] =
            sim_nodeset_info(twin->sim, node_at(twin, node)->nodeset).weight + (off ? INT64_C(1) << 40 : 0);
    }
    return offers;
}

struct run_of_nodes {
    uint32_t first, end, room;
    int64_t offer, weight;
};

static bool is_better(const struct run_of_nodes *a, const struct run_of_nodes *b, uint32_t missing)
{
    if (a->weight != b->weight)
        return a->weight < b->weight;
    if ((a->room >= missing) != (b->room >= missing))
        return a->room >= missing;
    return a->room >= missing ? a->offer < b->offer : a->offer > b->offer;
}

/* Under LLN each node is a block of its own, and the one with most free CPUs is best. */
static struct run_of_nodes best_run(const struct offers *offers, uint32_t missing, bool least_loaded)
{
    struct run_of_nodes best = {0};
    for (uint32_t node = 0; node < TWIN_NODES;) {
        struct run_of_nodes run = {.first = node, .end = node, .weight = offers->weight[node]};
        while (run.end < TWIN_NODES && offers->room[run.end] > 0 && offers->weight[run.end] == run.weight &&
               !(least_loaded && run.end > node)) {
            run.room += offers->room[run.end];
            run.offer += (least_loaded ? offers->cpus : offers->offer)[run.end++];
        }
        if (run.room > 0 && (best.room == 0 || is_better(&run, &best, least_loaded ? UINT32_MAX : missing)))
            best = run;
        node = run.end > node ? run.end : node + 1;
    }
    return best;
}

struct placement_plan twin_place(const struct twin *twin, const struct slurm_job *job, node_mask allowed, job_mask gone)
{
    struct offers offers = offers_for(twin, job, allowed, gone);
    struct placement_plan plan = {0};
    for (uint32_t missing = job->tasks; missing > 0;) {
        const struct run_of_nodes run =
            best_run(&offers, missing, twin->config.partitions[job->partition].least_loaded);
        if (run.room == 0)
            return (struct placement_plan){0};
        uint32_t tightest = SIM_NONE;
        for (uint32_t node = run.first; node < run.end; node++)
            if (offers.room[node] >= missing && (tightest == SIM_NONE || offers.offer[node] < offers.offer[tightest]))
                tightest = node;
        for (uint32_t node = tightest == SIM_NONE ? run.first : tightest; node < run.end && missing > 0; node++) {
            plan.tasks[node] = offers.room[node] < missing ? offers.room[node] : missing;
            plan.nodes |= 1U << node;
            missing -= plan.tasks[node];
            offers.room[node] = 0;
        }
    }
    return plan;
}

static sim_time end_of_job(const struct slurm_job *job)
{
    return later_of(round_up(job->end, SIM_SECOND), SIM_SECOND);
}

static bool ends_before(const struct twin *twin, const struct slurm_job *a, const struct slurm_job *b)
{
    (void)twin;
    return end_of_job(a) < end_of_job(b);
}

static sim_time forecast_by_batches(const struct twin *twin, const struct slurm_job *job, node_mask allowed,
                                    struct placement_plan *plan)
{
    const sim_time first_window = 30 * SIM_SECOND, linear = parameter_seconds(&twin->config, BF_WINDOW_LINEAR);
    job_mask gone = twin_preemptable(twin, job);
    sim_job running[TWIN_JOBS];
    const size_t count = twin_sorted(twin, twin->placed & ~gone, ends_before, running);
    sim_time base = 0, window = first_window, last = 0;
    for (size_t i = 0; i < count; i++) {
        const sim_time next = i + 1 < count ? end_of_job(&twin->jobs[running[i + 1]]) : SIM_NEVER;
        const bool touches = twin->placements[running[i]].nodes & allowed;
        if (touches) {
            last = end_of_job(&twin->jobs[running[i]]);
            base = base ? base : last + first_window - (last + twin->config.epoch) % first_window;
            gone |= BIT(running[i]);
        }
        if (next != SIM_NEVER && !(touches && next > base + window))
            continue;
        *plan = twin_place(twin, job, allowed, gone);
        if (plan->nodes && last > twin->now)
            return last;
        if (plan->nodes)
            return later_of(last + twin->config.over_time_limit + twin->config.kill_wait, twin->now + SIM_SECOND);
        do
            window += linear > 0 ? linear : window;
        while (next != SIM_NEVER && next > base + window);
    }
    return SIM_NEVER;
}

sim_time twin_forecast(struct twin *twin, const struct slurm_job *job, node_mask allowed, struct placement_plan *plan)
{
    *plan = twin_place(twin, job, allowed, 0);
    twin->yielding = twin_suspendable(twin, job);
    if (!plan->nodes)
        *plan = twin_place(twin, job, allowed, twin_preemptable(twin, job));
    const sim_time start = plan->nodes ? twin->now : forecast_by_batches(twin, job, allowed, plan);
    twin->yielding = 0;
    return start;
}
