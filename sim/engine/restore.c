#include "engine/restore.h"

#include "base/host_list.h"
#include "cluster/fit.h"
#include "cluster/provider.h"
#include "engine/attempts.h"
#include "engine/fleet/fleet.h"
#include "engine/jobs.h"
#include "engine/past.h"
#include "model/hosts.h"
#include "model/limits.h"
#include "model/trace_past.h"

/* The recorded nodes of one job. */
struct recorded_nodes {
    struct sim *sim;
    VECTOR(struct sim_span) spans; /* one for each node; `tasks` is 0 where the record does not say */
    uint32_t tasks_each;
};

static struct slice hosts_of(const struct sim *sim, sim_job job)
{
    return trace_past(sim->trace, job).hosts;
}

bool restore_is_wanted(const struct sim *sim)
{
    for (sim_job job = 0; sim->policy->restore && job < sim->trace->running_at_start; job++)
        if (hosts_of(sim, job).length)
            return true;
    return false;
}

/* A record gives a job's totals, which need not have been equal on its nodes. NULL if it has none. */
static const struct job_layout *uneven_layout(struct sim *sim, sim_job job)
{
    const struct resolved_request *resolved = request_of(sim, job);
    if (!resolved->layout || resolved->layout->tasks == 1)
        return NULL;
    const struct shape shape = sim->shapes.all.items[resolved->shape];
    const struct request *tasks = past_totals_as_tasks(sim, shape.request);
    const uint32_t uneven = tasks ? shapes_intern(&sim->shapes, tasks, shape.partition) : SIM_NONE;
    return uneven == SIM_NONE ? NULL : sim->shapes.all.items[uneven].any;
}

void restore_prepare(struct sim *sim)
{
    for (sim_job job = 0; sim->policy->restore && job < sim->trace->running_at_start && !has_failed(sim); job++)
        if (hosts_of(sim, job).length)
            uneven_layout(sim, job);
}

/* ---- Reading the record ---- */

static bool add_node(void *context, const char *host)
{
    struct recorded_nodes *nodes = context;
    const uint32_t node = variant_node_named(nodes->sim->variant, host);
    return node != SIM_NONE && nodes->spans.count < nodes->sim->cluster.node_count &&
           got_memory(nodes->sim, VECTOR_PUSH(nodes->spans, (struct sim_span){node, 1, nodes->tasks_each}));
}

static int by_node(const void *left, const void *right)
{
    const struct sim_span *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

/* False unless the cluster has all of them. */
static bool read_nodes(struct recorded_nodes *nodes, struct slice hosts)
{
    nodes->spans.count = 0;
    for (struct slice item, names; host_list_next(&hosts, &item);) {
        int64_t tasks = 0;
        if (!slice_next(&item, '*', &names))
            continue;
        if (item.length && (!integer_parse(slice_trim(item), &tasks) || tasks < 1 || tasks > MOST_TASKS))
            return false;
        nodes->tasks_each = (uint32_t)tasks;
        if (host_list_expand(names, MOST_NODES, add_node, nodes) != HOSTS_VISITED)
            return false;
    }
    if (nodes->spans.count)
        qsort(nodes->spans.items, nodes->spans.count, sizeof *nodes->spans.items, by_node);
    return nodes->spans.count;
}

/* A record may name a nodeset or an instance type in place of nodes. */
static const struct job_layout *layout_on_named_type(struct sim *sim, sim_job job)
{
    const struct variant *variant = sim->variant;
    const struct slice name = hosts_of(sim, job);
    uint32_t type = SIM_NONE;
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        type = slice_equals(name, variant->nodesets[i].name) ? variant->nodesets[i].types[0].type : type;
    for (uint32_t i = 0; i < variant->type_count; i++)
        type = slice_equals(name, variant->types[i].name) ? i : type;
    return type == SIM_NONE ? NULL : shapes_layout(&sim->shapes, request_of(sim, job)->shape, type);
}

/* ---- Taking the nodes ---- */

static void take_choice(struct sim *sim, sim_job job, const struct job_layout *layout)
{
    struct attempt *attempt = attempt_open(sim, job, layout);
    if (!attempt || has_failed(sim))
        return;
    sim->job_records[job].start = -1;
    sim->attempt_of[job] = attempt->index;
    attempt_take(sim, attempt);
}

static bool take_nodes(struct sim *sim, sim_job job, const struct job_layout *layout,
                       const struct recorded_nodes *nodes)
{
    for (size_t i = 0; layout && i < nodes->spans.count; i++) {
        const struct sim_node *node = &sim->cluster.resources.nodes[nodes->spans.items[i].first];
        const struct eligible_group *supplied =
            node->state == SIM_NODE_OFF ? provider_first_eligible(&sim->cluster, layout, node->nodeset) : NULL;
        if (supplied)
            fleet_power_on(sim, nodes->spans.items[i].first, supplied->group);
    }
    if (!layout || !place_on_recorded(&sim->placer, layout, nodes->spans.items, (uint32_t)nodes->spans.count))
        return false;
    take_choice(sim, job, layout);
    return true;
}

static void take_any_of_type(struct sim *sim, sim_job job)
{
    const struct job_layout *layout = layout_on_named_type(sim, job);
    if (!layout || !fit_now(&sim->cluster, layout, REACH_NEW) || !place_choose(&sim->placer, layout, REACH_NEW))
        return;
    for (size_t i = 0; i < sim->placer.fresh.count; i++)
        fleet_power_on(sim, sim->placer.fresh.items[i].node, sim->placer.fresh.items[i].group);
    sim->placer.fresh.count = 0;
    take_choice(sim, job, layout);
}

/* The less a record says of where a job's parts are, the later the job gets its turn. */
enum restore_turn { TURN_KNOWN_PARTS, TURN_TOTALS, TURN_TYPE_ONLY, TURNS };

static void take_turn(struct sim *sim, sim_job job, enum restore_turn turn, struct recorded_nodes *nodes)
{
    const struct job_layout *layout = request_of(sim, job)->layout;
    if (!layout || sim->attempt_of[job] || !hosts_of(sim, job).length)
        return;
    if (turn == TURN_TYPE_ONLY) {
        take_any_of_type(sim, job);
        return;
    }
    const struct job_layout *uneven = uneven_layout(sim, job);
    if ((turn == TURN_TOTALS) == (uneven != NULL) && read_nodes(nodes, hosts_of(sim, job)) &&
        !take_nodes(sim, job, layout, nodes))
        take_nodes(sim, job, uneven, nodes);
}

uint32_t restore_running_jobs(struct sim *sim)
{
    if (!restore_is_wanted(sim))
        return 0;
    struct recorded_nodes nodes = {.sim = sim};
    for (enum restore_turn turn = 0; turn < TURNS; turn++)
        for (sim_job job = 0; job < sim->trace->running_at_start && !has_failed(sim); job++)
            take_turn(sim, job, turn, &nodes);
    VECTOR_FREE(nodes.spans);

    uint32_t displaced = 0;
    while (sim->arrived < sim->trace->running_at_start && !has_failed(sim)) {
        const sim_job job = sim->arrived++;
        displaced += !sim->attempt_of[job] && hosts_of(sim, job).length;
        (sim->attempt_of[job] ? job_arrive_running : job_arrive)(sim, job);
    }
    return displaced;
}

void restore_warn(struct sim *sim, uint32_t displaced)
{
    uint32_t waiting = 0;
    for (sim_job job = 0; job < sim->trace->running_at_start; job++)
        waiting += sim->job_records[job].start < 0 && state_of(sim, job) <= SIM_JOB_ADMITTED;
    if (displaced > waiting)
        sim_warn(sim,
                 "%u of the jobs that were running at time 0 do not fit on their recorded nodes, and run on others",
                 displaced - waiting);
    if (displaced && waiting)
        sim_warn(sim, "%u of the jobs that were running at time 0 find no room, and wait", waiting);
}
