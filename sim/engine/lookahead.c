/* What a policy may ask about nodes and room, now and in a forecast. */
#include "cluster/fit.h"
#include "cluster/provider.h"
#include "engine/allowed.h"
#include "engine/misuse.h"

static inline const struct job_layout *layout_asked_for(const struct sim *sim, const char *call, sim_job job)
{
    return is_job(sim, call, job) ? request_of(sim, job)->layout : NULL;
}

inline bool sim_fits(struct sim *sim, sim_job job, uint32_t type)
{
    const struct job_layout *layout = layout_asked_for(sim, "sim_fits", job);
    if (layout && is_stale(sim, job))
        return true;
    if (layout && sim->allowed)
        return allowed_layout_that_fits(sim, job, type, REACH_NEW);
    if (!layout || (type == SIM_NONE && !sim->policy->single_type))
        return layout && fit_now(&sim->cluster, layout, REACH_NEW);
    for (uint32_t cursor = 0; (layout = next_layout(sim, request_of(sim, job)->shape, type, &cursor));)
        if (fit_now(&sim->cluster, layout, REACH_NEW))
            return true;
    return false;
}

bool sim_fits_on_ready_nodes(struct sim *sim, sim_job job, uint32_t type)
{
    struct layout_walk walk = {.type = type, .at = sim->now};
    const struct job_layout *layout = layout_asked_for(sim, __func__, job);
    while (layout && (layout = next_allowed_layout(sim, job, &walk)) && !fit_now(&sim->cluster, layout, REACH_READY))
        continue;
    return layout;
}

/* The job's layouts if it starts at that time; with SIM_NEVER, those of its shape. */
static inline void add_targets(struct sim *sim, sim_time at)
{
    struct layout_walk walk = {.type = sim->forecast_type, .at = at};
    const uint32_t shape = request_of(sim, sim->forecast_job)->shape;
    for (const struct job_layout *layout;
         (layout = at == SIM_NEVER ? next_layout(sim, shape, walk.type, &walk.cursor)
                                   : next_allowed_layout(sim, sim->forecast_job, &walk));)
        forecast_add(&sim->forecast, layout);
}

bool sim_forecast_begin(struct sim *sim, sim_job job, uint32_t type)
{
    sim->forecast_job = layout_asked_for(sim, __func__, job) ? job : SIM_NONE;
    sim->forecast_type = type;
    forecast_begin(&sim->forecast);
    sim->forecasting = !has_failed(sim);
    if (sim->forecast_job != SIM_NONE && sim->cluster.counts_only && type == SIM_NONE && !sim->policy->single_type)
        forecast_add(&sim->forecast, request_of(sim, job)->layout);
    else if (sim->forecast_job != SIM_NONE)
        add_targets(sim, hides_nodes(sim) ? sim->now : SIM_NEVER);
    return forecast_fits(&sim->forecast);
}

static bool forecast_holds_at(struct sim *sim, sim_time at)
{
    struct layout_walk walk = {.type = sim->forecast_type, .at = at};
    for (size_t i = 0; i < sim->forecast.targets.count; i++)
        if (sim->forecast.targets.items[i].layout != next_allowed_layout(sim, sim->forecast_job, &walk))
            return false;
    return !next_allowed_layout(sim, sim->forecast_job, &walk);
}

/* Where the job's nodes are others at that time, the forecast begins again without the same jobs. */
static void move_forecast(struct sim *sim, sim_time at)
{
    if (forecast_holds_at(sim, at))
        return;
    const uint64_t before = sim->forecast.serial;
    forecast_begin(&sim->forecast);
    add_targets(sim, at);
    for (size_t i = 1; i < sim->attempts.count; i++) {
        struct attempt *attempt = sim->attempts.items[i];
        if (attempt->absent_in != before || sim->attempt_of[attempt->job] != i)
            continue;
        attempt->absent_in = sim->forecast.serial;
        forecast_charge(&sim->forecast, attempt->layout, &attempt->held, -1);
    }
}

sim_time sim_forecast_first_fit(struct sim *sim, sim_time from, sim_time until)
{
    /* Windows that repeat would go on for ever for a job that lacks nodes for some other reason. */
    enum { MOST_OPENINGS = 1000 };
    if (!in_forecast(sim, __func__) || sim->forecast_job == SIM_NONE)
        return SIM_NEVER;
    const sim_time length = sim_job_length(sim, sim->forecast_job);
    sim_time at = from > sim->now ? from : sim->now;
    for (int opening = 0; at < until && at < SIM_NEVER && opening < MOST_OPENINGS && !has_failed(sim); opening++) {
        move_forecast(sim, at);
        if (forecast_fits(&sim->forecast))
            return at;
        at = sim_job_next_opening(sim, sim->forecast_job, at, length);
    }
    return SIM_NEVER;
}

static inline bool charge_snapshot(struct sim *sim, const char *call, sim_job job, int sign)
{
    if (!in_forecast(sim, call) || !holds_nodes(sim, call, job))
        return false;
    struct attempt *attempt = attempt_of(sim, job);
    if ((attempt->absent_in == sim->forecast.serial) != (sign > 0))
        return misuse_of_job(sim, call, job,
                             sign > 0 ? "is in the forecast already" : "is out of the forecast already");
    attempt->absent_in = sign > 0 ? 0 : sim->forecast.serial;
    if (!attempt->holds_nothing)
        forecast_charge(&sim->forecast, attempt->layout, &attempt->held, sign);
    return forecast_fits(&sim->forecast);
}

bool sim_forecast_without(struct sim *sim, sim_job running)
{
    return charge_snapshot(sim, __func__, running, -1);
}

bool sim_forecast_with(struct sim *sim, sim_job running)
{
    return charge_snapshot(sim, __func__, running, 1);
}

uint32_t sim_node_count(const struct sim *sim)
{
    return sim->cluster.node_count;
}

const struct sim_node *sim_nodes(struct sim *sim)
{
    may_see_nodes(sim, __func__);
    return sim->cluster.resources.nodes;
}

static uint32_t room_if_requested(const struct sim *sim, const struct job_layout *layout, uint32_t node)
{
    const struct eligible_group *eligible =
        provider_first_eligible(&sim->cluster, layout, sim->cluster.resources.nodes[node].nodeset);
    return eligible ? eligible->room : 0;
}

uint32_t sim_node_room(struct sim *sim, sim_job job, uint32_t node)
{
    const struct job_layout *layout = layout_asked_for(sim, __func__, job);
    if (!layout || !is_node(sim, __func__, node) || !may_see_nodes(sim, __func__) ||
        (hides_nodes(sim) && !allowed_has_node(sim, job, node)))
        return 0;
    const enum sim_node_state state = sim->cluster.resources.nodes[node].state;
    if (state == SIM_NODE_DOWN || state == SIM_NODE_OFF)
        return state == SIM_NODE_OFF ? room_if_requested(sim, layout, node) : 0;
    const struct eligible_group *eligible = layout->eligible_of[sim->cluster.group_of[node]];
    return eligible ? resources_room(&sim->cluster.resources, node, layout, eligible, 0) : 0;
}

uint32_t sim_forecast_room(struct sim *sim, uint32_t node)
{
    if (!in_forecast(sim, __func__) || !is_node(sim, __func__, node) || !may_see_nodes(sim, __func__))
        return 0;
    const enum sim_node_state state = sim->cluster.resources.nodes[node].state;
    if (state == SIM_NODE_DOWN)
        return 0;
    if (state != SIM_NODE_OFF)
        return forecast_room(&sim->forecast, node);
    for (size_t i = 0; i < sim->forecast.targets.count; i++)
        if (layout_allows(sim->forecast.targets.items[i].layout, node))
            return room_if_requested(sim, sim->forecast.targets.items[i].layout, node);
    return 0;
}

uint32_t sim_node_room_when_empty(struct sim *sim, sim_job job, uint32_t node)
{
    const struct job_layout *layout = layout_asked_for(sim, __func__, job);
    if (!layout || !is_node(sim, __func__, node))
        return 0;
    const uint32_t group = sim->cluster.group_of[node];
    if (group != SIM_NONE)
        return layout->eligible_of[group] ? layout->eligible_of[group]->room : 0;
    const struct nodeset_state *set_state = &sim->cluster.nodesets[sim->cluster.resources.nodes[node].nodeset];
    uint32_t room = room_if_requested(sim, layout, node);
    for (uint32_t other = set_state->first_group; !room && other < set_state->first_group + set_state->group_count;
         other++)
        room = layout->eligible_of[other] ? layout->eligible_of[other]->room : 0;
    return room;
}

uint32_t sim_nodes_obtainable(struct sim *sim, sim_job job, uint32_t nodeset)
{
    const struct job_layout *layout = layout_asked_for(sim, __func__, job);
    if (!layout || (nodeset >= sim->variant->nodeset_count && !misuse(sim, __func__, "there is no such nodeset")))
        return 0;
    return provider_nodes(&sim->cluster, layout, nodeset);
}

uint32_t sim_uniform_places(const struct sim *sim)
{
    return sim->counting.outage_events ? 0 : sim->cluster.places;
}

bool sim_type_obtainable(const struct sim *sim, uint32_t type)
{
    const struct cluster *cluster = &sim->cluster;
    for (uint32_t index = 0; index < cluster->group_count; index++) {
        const struct node_group *group = &cluster->groups[index];
        const struct nodeset_state *set_state = &cluster->nodesets[group->nodeset];
        if (type >= sim->variant->type_count || !group_is_of(cluster, index, type))
            continue;
        if (group->by_state[SIM_NODE_READY].node_count || group->by_state[SIM_NODE_BOOTING].node_count ||
            (set_state->off.count && !(group->fallback && set_state->fallback_barred) && provider_left(cluster, index)))
            return true;
    }
    return false;
}

struct sim_amounts sim_type_ready(const struct sim *sim, uint32_t type)
{
    struct sim_amounts sum = {{0}};
    if (!is_type(sim, __func__, type))
        return sum;
    for (const struct node_group *group = sim->cluster.groups; group < sim->cluster.groups + sim->cluster.group_count;
         group++) {
        const int64_t nodes = group_is_of(&sim->cluster, (uint32_t)(group - sim->cluster.groups), type)
                                  ? group->by_state[SIM_NODE_READY].node_count
                                  : 0;
        for (int r = 0; nodes && r < SIM_RESOURCES; r++)
            sum.of[r] +=
                nodes * (r == SIM_CPU || r == SIM_MEMORY ? sim->variant->types[group->type].size[r] : group->size[r]);
    }
    return sum;
}
