#include "engine/requests.h"

#include "base/words.h"

#include <string.h>

static const char *const filter_reasons[] = {
    [FILTER_STORAGE] = "no nodeset mounts its storage",
    [FILTER_TYPE] = "no node is of an instance type that it accepts",
    [FILTER_MODEL] = "no node has a GPU model that it accepts",
    [FILTER_MIG] = "no node has its MIG profile",
    [FILTER_SIZE] = "larger than any node that it may use",
    [FILTER_COUNT] = "needs more nodes than the cluster can have",
};

uint16_t reason_of(struct sim *sim, const char *text)
{
    struct names *reasons = &sim->records->reasons;
    if (reasons->texts.count >= UINT16_MAX && names_find(reasons, text, strlen(text)) == NO_NAME)
        text = "(too many different reasons)";
    const uint32_t reason = names_intern(reasons, text, strlen(text));
    return got_memory(sim, reason != NO_NAME) ? (uint16_t)reason : 0;
}

const struct job_layout *next_layout(struct sim *sim, uint32_t shape, uint32_t type, uint32_t *cursor)
{
    if (type != SIM_NONE || !sim->policy->single_type)
        return (*cursor)++ ? NULL : shapes_layout(&sim->shapes, shape, type);
    while (*cursor < sim->variant->type_count) {
        const struct job_layout *layout = shapes_layout(&sim->shapes, shape, (*cursor)++);
        if (layout)
            return layout;
    }
    return NULL;
}

static uint32_t partition_named(const struct variant *variant, const char *name)
{
    if (!name || !variant->partitions_declared)
        return variant->default_partition;
    /* Slurm lists every partition that a job would take. */
    struct slice list = slice_of(name), item;
    while (slice_next(&list, ',', &item))
        for (uint32_t i = 0; i < variant->partition_count; i++)
            if (slice_equals(item, variant->partitions[i].name))
                return i;
    return SIM_NONE;
}

static bool refuse_class(struct sim *sim, uint32_t request, const char *name)
{
    const struct job *job = sim->jobs;
    while (job->request != request)
        job++;
    struct suggestion suggestion = {.typed = name};
    for (uint32_t i = 0; i < sim->variant->priority_class_count; i++)
        suggestion_offer(&suggestion, sim->variant->priority_classes[i].name);
    const struct where where = {job->line ? sim->trace->file : NULL, job->line};
    if (suggestion.nearest)
        return error_at(sim->error, where, "unknown priority class '%s'; did you mean '%s'?", name, suggestion.nearest);
    return error_at(sim->error, where,
                    "unknown priority class '%s'; add it to priority_classes in [scheduler], or write a number", name);
}

static bool resolve_priority(struct sim *sim, uint32_t request, int32_t *priority)
{
    const struct request *asked = trace_request(sim->trace, request);
    const char *name = trace_word(sim->trace, asked->priority_class);
    const struct priority_class *classes = sim->variant->priority_classes, *found = NULL;
    *priority = asked->priority;
    if (!name)
        return true;
    for (uint32_t i = 0; i < sim->variant->priority_class_count; i++)
        if (!strcmp(classes[i].name, name) || (!found && same_word(classes[i].name, name)))
            found = &classes[i];
    if (!found)
        return refuse_class(sim, request, name);
    *priority = found->weight;
    return true;
}

/* By the trace's teams. */
static const uint32_t *match_teams(struct sim *sim)
{
    const struct names *named = &sim->trace->teams;
    uint32_t *teams = sim_allocate(sim, named->texts.count, sizeof *teams);
    for (uint32_t team = 0; teams && team < sim->hierarchy->team_count; team++) {
        const char *name = sim->hierarchy->teams[team].holder.name;
        const uint32_t in_trace = names_find(named, name, strlen(name));
        if (in_trace != NO_NAME)
            teams[in_trace] = team;
    }
    return teams;
}

static void add_up_cluster(const struct cluster *cluster, double totals[])
{
    for (uint32_t set = 0; set < cluster->variant->nodeset_count; set++) {
        const struct nodeset_state *set_state = &cluster->nodesets[set];
        const struct instance_type *type = &cluster->variant->types[cluster->groups[set_state->first_group].type];
        for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
            totals[r] += (double)set_state->node_count * type->size[r];
    }
}

static void measure(struct sim *sim, const double totals[], struct resolved_request *resolved,
                    struct request_record *record)
{
    record->nodes = resolved->layout->nodes;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++) {
        record->demand[r] = resolved->layout->counted[r];
        const double share = totals[r] > 0 ? (double)record->demand[r] / totals[r] : 0;
        resolved->size = share > resolved->size ? share : resolved->size;
    }
    uint32_t cursor = 0;
    for (const struct job_layout *layout; (layout = next_layout(sim, resolved->shape, SIM_NONE, &cursor));) {
        for (uint32_t i = 0; i < layout->eligible_count; i++) {
            const uint32_t type = sim->cluster.groups[layout->eligible[i].group].type;
            record->refused_types &= type < 64 ? ~(UINT64_C(1) << type) : UINT64_MAX;
        }
    }
}

/* Returns why the request can never run, or NULL. */
static const char *find_layout(struct sim *sim, const struct request *asked, struct resolved_request *resolved)
{
    const uint32_t partition = partition_named(sim->variant, trace_word(sim->trace, asked->partition));
    resolved->partition = partition == SIM_NONE ? sim->variant->default_partition : partition;
    resolved->max_time = sim->variant->partitions[resolved->partition].max_time;
    resolved->shape = shapes_intern(&sim->shapes, asked, resolved->partition);
    if (resolved->shape == SIM_NONE)
        return "";
    if (partition == SIM_NONE) {
        const char *reason =
            arena_printf(&sim->arena, "there is no partition '%s'", trace_word(sim->trace, asked->partition));
        return got_memory(sim, reason) ? reason : "";
    }
    const struct shape *shape = &sim->shapes.all.items[resolved->shape];
    uint32_t cursor = 0;
    if (!shape->any)
        return filter_reasons[shape->filter];
    if (!next_layout(sim, resolved->shape, SIM_NONE, &cursor))
        return "needs more nodes than any one instance type can have";
    resolved->layout = shape->any;
    return NULL;
}

bool requests_resolve(struct sim *sim)
{
    const size_t count = sim->trace->requests.texts.count;
    const uint32_t *teams = match_teams(sim);
    sim->requests = sim_allocate(sim, count, sizeof *sim->requests);
    sim->records->requests = arena_array(&sim->records->arena, count, sizeof *sim->records->requests);
    if (!got_memory(sim, teams && sim->requests && sim->records->requests))
        return false;
    double totals[SIM_BASIC_RESOURCES] = {0};
    add_up_cluster(&sim->cluster, totals);

    for (uint32_t request = 0; request < count && !has_failed(sim); request++) {
        const struct request *asked = trace_request(sim->trace, request);
        struct resolved_request *resolved = &sim->requests[request];
        struct request_record *record = &sim->records->requests[request];
        resolved->team = teams[asked->team];
        if (!resolve_priority(sim, request, &resolved->priority))
            return false;
        const char *refusal = find_layout(sim, asked, resolved);
        *record = (struct request_record){resolved->team, resolved->partition, resolved->priority,
                                          .refused_types = UINT64_MAX};
        if (!refusal) {
            measure(sim, totals, resolved, record);
            continue;
        }
        resolved->refusal = reason_of(sim, refusal);
        record->nodes = asked->flags & REQUEST_DISTINCT_NODES ? asked->count : 1;
        for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
            record->demand[r] = request_total(asked, (enum sim_resource)r);
    }
    if (has_failed(sim))
        return false;
    for (sim_job job = 0; sim->variant->placement == PLACEMENT_LEAST_FRAGMENTATION && job < sim->job_count; job++)
        sim->shapes.all.items[request_of(sim, job)->shape].job_count++;
    return true;
}
