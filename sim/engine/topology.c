#include "engine/topology.h"

#include "cluster/constraints.h"
#include "cluster/room.h"
#include "engine/admitted.h"
#include "engine/allowed.h"
#include "engine/misuse.h"
#include "engine/notices.h"
#include "model/limits.h"

/* ---- Requests ---- */

void topology_take_team_speeds(struct sim *sim, const uint32_t *teams)
{
    const size_t count = sim->trace->teams.texts.count;
    const char **speeds = sim->shapes.team_speeds = sim_allocate(sim, count, sizeof *speeds);
    for (size_t i = 0; speeds && i < count; i++)
        speeds[i] = sim->hierarchy->teams[teams[i]].span_speed;
}

static void warn_of_unknown_levels(struct sim *sim, const char *speeds)
{
    struct slice list = slice_of(speeds), level;
    for (double speed; span_speed_next(&list, &level, &speed);)
        if (topology_level(&sim->variant->topology, level) == SIM_NONE)
            sim_warn(sim, "the jobs' span_speed for %.*s has no effect, since no nodeset's topology has that level",
                     SLICE_ARGUMENTS(level));
}

void topology_check_requests(struct sim *sim)
{
    bool any_patient = false, any_for_slurm = false;
    for (uint32_t i = 0; i < sim->trace->requests.texts.count; i++) {
        const struct request *asked = trace_request(sim->trace, i);
        any_patient |= sim->requests[i].layout && sim->requests[i].layout->topology.patience;
        any_for_slurm |= asked->switches != NO_NAME || asked->segment_size;
        if (asked->span_speeds != NO_NAME)
            warn_of_unknown_levels(sim, trace_word(sim->trace, asked->span_speeds));
    }
    if (any_patient)
        sim->insists_until = sim_allocate(sim, sim->job_count, sizeof *sim->insists_until);
    if (any_for_slurm && !(sim->policy->capabilities & SIM_READS_SWITCHES))
        sim_warn(sim,
                 "the jobs' switches and segment_size have no effect under policy %s; the columns topology and slice "
                 "hold under every policy",
                 sim->policy->name);
}

/* ---- Patience ---- */

void topology_begin_patience(struct sim *sim, sim_job job)
{
    const sim_time patience = request_of(sim, job)->layout->topology.patience;
    if (!patience || (!sim->now && job < sim->trace->running_at_start))
        return;
    sim->insists_until[job] = sim->now + patience;
    set_timer(sim, sim->insists_until[job], TIMER_PATIENCE, job);
}

void topology_on_timer(struct sim *sim, sim_job job)
{
    const enum sim_job_state state = state_of(sim, job);
    if (sim->insists_until[job] != sim->now || (state != SIM_JOB_WAITING && state != SIM_JOB_ADMITTED))
        return;
    sim->forecasting = false;
    if (sim->policy->capabilities & SIM_PLANS_AROUND_WINDOWS)
        sim->needs_schedule = true;
    else
        notify(sim, NOTICE_CHANGE, SIM_NONE);
}

/* ---- Records ---- */

static void add_domain_use(struct sim *sim, uint32_t domain, int64_t gpus, int64_t cpus)
{
    struct records *records = sim->records;
    const uint32_t attempt = (uint32_t)records->attempts.count - 1;
    struct domain_use *last =
        records->domain_uses.count ? &records->domain_uses.items[records->domain_uses.count - 1] : NULL;
    if (records->domain_uses.count && last->attempt == attempt && last->domain == domain) {
        last->amounts[SIM_GPU] += gpus;
        last->amounts[SIM_CPU] += cpus;
    } else {
        got_memory(sim, VECTOR_PUSH(records->domain_uses,
                                    (struct domain_use){attempt, domain, {[SIM_GPU] = gpus, [SIM_CPU] = cpus}}));
    }
}

void topology_record(struct sim *sim, const struct attempt *attempt)
{
    const struct cluster *cluster = &sim->cluster;
    const struct domain_tree *tree = cluster->domains->tree;
    const uint32_t level =
        tree->vertices[smallest_common_domain(cluster, attempt->held.items, attempt->held.count)].level;
    got_memory(sim, VECTOR_PUSH(sim->records->spans,
                                (struct span_record){attempt->span_speed, level == LEVEL_ROOT ? SIM_NONE : level}));
    for (const struct allocation *own = attempt->held.items; own < attempt->held.items + attempt->held.count; own++) {
        const struct node_group *group = &cluster->groups[own->eligible->group];
        const struct node_amounts each = allocation_amounts(attempt->layout, own, group->size);
        struct sim_amounts amounts;
        for (int r = 0; r < SIM_RESOURCES; r++)
            amounts.of[r] = each.of[r];
        const int64_t gpus = gpu_equivalent(&sim->variant->types[group->type], &amounts);
        for (uint32_t node = own->first; node < own->first + own->count; node++)
            if (tree->vertices[node].parent != tree->root)
                add_domain_use(sim, tree->vertices[node].parent - tree->node_count, gpus, amounts.of[SIM_CPU]);
    }
}

/* ---- The public calls ---- */

uint32_t sim_nodeset_levels(const struct sim *sim, uint32_t nodeset)
{
    const bool exists = nodeset < sim->variant->nodeset_count || misuse(sim, __func__, "there is no such nodeset");
    return exists ? sim->variant->nodesets[nodeset].levels.count : 0;
}

struct sim_job_topology sim_job_topology(const struct sim *sim, sim_job job)
{
    const struct job_layout *layout = is_job(sim, __func__, job) ? request_of(sim, job)->layout : NULL;
    if (!layout)
        return (struct sim_job_topology){.switch_wait = SIM_NEVER};
    const struct topology_need *need = &layout->topology;
    return (struct sim_job_topology){.insists_until = sim->insists_until ? sim->insists_until[job] : 0,
                                     .switch_wait = need->most_switches ? need->switch_wait : SIM_NEVER,
                                     .most_switches = need->most_switches,
                                     .segment_size = need->segment_size};
}

static bool places_by_topology(const struct sim *sim, const char *call)
{
    return sim->cluster.rule->by_domains || misuse(sim, call, "it needs placement = topology");
}

static bool are_nodes(const struct sim *sim, const char *call, const struct sim_span *spans, uint32_t span_count)
{
    for (uint32_t i = 0; i < span_count; i++)
        if (!spans || !spans[i].tasks || spans[i].tasks > MOST_TASKS ||
            (uint64_t)spans[i].first + spans[i].count > sim->cluster.node_count)
            return misuse(sim, call, "each span needs tasks, on nodes that exist");
    return true;
}

const struct sim_selection *sim_forecast_select(struct sim *sim)
{
    struct selector *selector = sim->cluster.selector;
    const bool found = places_by_topology(sim, __func__) && in_forecast(sim, __func__) &&
                       forecast_select(&sim->forecast, &selector->for_policy);
    return found ? selector_publish(selector) : NULL;
}

bool sim_forecast_book(struct sim *sim, sim_job job, uint32_t type, const struct sim_span *spans, uint32_t span_count)
{
    if (!places_by_topology(sim, __func__) || !in_forecast(sim, __func__) || !is_job(sim, __func__, job) ||
        !are_nodes(sim, __func__, spans, span_count))
        return false;
    const struct job_layout *layout = shapes_layout(&sim->shapes, request_of(sim, job)->shape, type);
    if (!layout)
        return misuse_of_job(sim, __func__, job, "cannot run on that instance type");
    forecast_book(&sim->forecast, layout, spans, span_count);
    return forecast_fits(&sim->forecast);
}

const struct sim_selection *sim_select_when_empty(struct sim *sim, sim_job job, uint32_t type)
{
    struct cluster *cluster = &sim->cluster;
    if (!places_by_topology(sim, __func__) || !is_job(sim, __func__, job) || !request_of(sim, job)->layout)
        return NULL;
    struct layout_walk walk = {.type = type, .at = sim->now};
    for (const struct job_layout *layout; (layout = next_allowed_layout(sim, job, &walk));) {
        const int64_t *room = room_without_jobs(cluster, layout);
        const struct room_view view = {.ready = room, .up = room, .new_nodes = cluster->elastic};
        if (select_nodes_in(cluster->selector, layout, &view, &cluster->selector->for_policy))
            return selector_publish(cluster->selector);
    }
    return NULL;
}

void sim_admit_on(struct sim *sim, sim_job job, uint32_t type, const struct sim_span *spans, uint32_t span_count)
{
    if (!places_by_topology(sim, __func__) || !are_nodes(sim, __func__, spans, span_count))
        return;
    const bool waits = sim->deciding && job < sim->job_count && state_of(sim, job) == SIM_JOB_WAITING;
    struct layout_walk walk = {.type = type, .at = sim->now};
    for (const struct job_layout *layout; waits && (layout = next_allowed_layout(sim, job, &walk));)
        if (place_on_spans(&sim->placer, layout, spans, span_count) == PLACE_CHOSEN) {
            admitted_start_at_once(sim, job, layout);
            return;
        }
    sim_admit(sim, job, type);
}
