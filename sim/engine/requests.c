#include "engine/requests.h"

#include "base/words.h"
#include "engine/past.h"
#include "engine/site_rules.h"
#include "engine/topology.h"
#include "engine/windows.h"

#include <assert.h>
#include <string.h>

static const char *const filter_reasons[] = {
    [FILTER_FEATURES] = "no node has the features that it asks for",
    [FILTER_STORAGE] = "no nodeset mounts its storage",
    [FILTER_TYPE] = "no node is of an instance type that it accepts",
    [FILTER_MODEL] = "no node has a GPU model that it accepts",
    [FILTER_TAINTS] = "every node that it may use has a taint that it does not tolerate",
    [FILTER_MIG] = "no node has its MIG profile",
    [FILTER_LEVEL] = "no node that it may use has the topology level that it names",
    [FILTER_SLICE_LEVEL] = "the level of its slices is above its own topology level",
    [FILTER_SIZE] = "larger than any node that it may use",
    [FILTER_COUNT] = "needs more nodes than the cluster can have",
    [FILTER_COUNTABLES] = "needs more of a [resource] than its total",
    [FILTER_SLICE_SIZE] = "its slice size does not divide its tasks",
    [FILTER_DOMAIN] = "the domains of its topology level are too small even when they are empty",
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

static struct where first_job_of(const struct sim *sim, uint32_t request)
{
    const struct job *job = sim->jobs;
    while (job->request != request)
        job++;
    return (struct where){job->line ? sim->trace->file : NULL, job->line};
}

static bool refuse_class(struct sim *sim, uint32_t request, const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (uint32_t i = 0; i < sim->variant->priority_class_count; i++)
        suggestion_offer(&suggestion, sim->variant->priority_classes[i].name);
    const struct where where = first_job_of(sim, request);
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
    if (teams)
        hierarchy_match_teams(sim->hierarchy, named, teams);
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
        record->refused_types &= layout->type < 64 ? ~(UINT64_C(1) << layout->type) : UINT64_MAX;
        for (uint32_t i = 0; i < layout->eligible_count; i++) {
            const uint32_t type = sim->cluster.groups[layout->eligible[i].group].type;
            record->refused_types &= type < 64 ? ~(UINT64_C(1) << type) : UINT64_MAX;
        }
    }
}

/* ---- Partitions, windows and features ---- */

/* The lists of partitions that requests name, each made once. */
struct partition_lists {
    struct names lists;
    VECTOR(const uint32_t *) kept; /* by list */
    VECTOR(uint32_t) joined;       /* by list: its number for shapes_intern() */
    uint32_t *scratch;
};

/* Into the scratch space, without repeats and unknown names. Slurm writes commas between them. */
static uint32_t list_partitions(const struct variant *variant, const char *names, uint32_t *out)
{
    uint32_t count = 0;
    if (!names || !variant->partitions_declared) {
        out[count++] = variant->default_partition;
        return count;
    }
    for (struct slice list = slice_of(names), part, name; slice_next(&list, '|', &part);)
        while (slice_next(&part, ',', &name)) {
            uint32_t partition = 0, earlier = 0;
            while (partition < variant->partition_count && !slice_equals(name, variant->partitions[partition].name))
                partition++;
            while (earlier < count && out[earlier] != partition)
                earlier++;
            if (partition < variant->partition_count && earlier == count)
                out[count++] = partition;
        }
    return count;
}

/* Returns why a job of the shape can never run, or NULL. */
static const char *check_shape(struct sim *sim, uint32_t shape)
{
    uint32_t cursor = 0;
    if (shape == SIM_NONE)
        return "";
    if (!sim->shapes.all.items[shape].any)
        return filter_reasons[sim->shapes.all.items[shape].filter];
    return next_layout(sim, shape, SIM_NONE, &cursor) ? NULL : "needs more nodes than any one instance type can have";
}

/* Keeps those that could hold the request, or else the first. */
static uint32_t drop_unfit_partitions(struct sim *sim, const struct request *asked, uint32_t *partitions,
                                      uint32_t count)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; count > 1 && i < count; i++)
        if (!check_shape(sim, shapes_intern(&sim->shapes, asked, partitions[i])))
            partitions[kept++] = partitions[i];
    return kept ? kept : 1;
}

/* Sets the request's partitions and shape from the list in the scratch space. */
static void take_partitions(struct sim *sim, struct partition_lists *lists, uint32_t count, const struct request *asked,
                            struct resolved_request *resolved)
{
    const uint32_t list = names_intern(&lists->lists, lists->scratch, count * sizeof *lists->scratch);
    if (list == lists->kept.count) {
        const uint32_t *kept = arena_copy(&sim->arena, lists->scratch, count, sizeof *kept);
        const uint32_t joined =
            count > 1 ? shapes_join_partitions(&sim->shapes, lists->scratch, count) : *lists->scratch;
        got_memory(sim, kept && VECTOR_PUSH(lists->kept, kept) && VECTOR_PUSH(lists->joined, joined));
    }
    resolved->shape = SIM_NONE;
    if (!got_memory(sim, list != NO_NAME) || has_failed(sim))
        return;
    resolved->partitions = lists->kept.items[list];
    resolved->partition_count = count;
    resolved->partition = resolved->partitions[0];
    resolved->max_time = max_time_of(sim, resolved->partition);
    resolved->shape = shapes_intern(&sim->shapes, asked, lists->joined.items[list]);
}

static const char *there_is_no(struct sim *sim, const char *kind, uint32_t word)
{
    const char *reason = arena_printf(&sim->arena, "there is no %s '%s'", kind, trace_word(sim->trace, word));
    return got_memory(sim, reason) ? reason : "";
}

/* Returns why the request can never run, or NULL. */
static const char *find_layout(struct sim *sim, struct partition_lists *lists, const struct request *asked,
                               struct resolved_request *resolved)
{
    const uint32_t listed = list_partitions(sim->variant, trace_word(sim->trace, asked->partition), lists->scratch);
    const char *window = sim->windows ? trace_word(sim->trace, asked->reservation) : NULL;
    resolved->window = window ? windows_find(sim, window) : SIM_NONE;
    if (!listed)
        lists->scratch[0] = sim->variant->default_partition;
    asked = site_rules_apply(sim, asked, lists->scratch[0]);
    take_partitions(sim, lists, drop_unfit_partitions(sim, asked, lists->scratch, listed), asked, resolved);
    if (!listed)
        return there_is_no(sim, "partition", asked->partition);
    if (window && resolved->window == SIM_NONE)
        return there_is_no(sim, "reservation", asked->reservation);
    const char *refusal = check_shape(sim, resolved->shape);
    resolved->layout = refusal ? NULL : sim->shapes.all.items[resolved->shape].any;
    return refusal;
}

/* For jobs that really ran. Leaves the request without a layout if nothing helps. */
static void find_relaxed_layout(struct sim *sim, struct partition_lists *lists, const struct request *asked,
                                struct resolved_request *resolved)
{
    struct request known = *asked;
    if (!list_partitions(sim->variant, trace_word(sim->trace, asked->partition), lists->scratch))
        known.partition = NO_NAME;
    if (resolved->window == SIM_NONE)
        known.reservation = NO_NAME;
    const struct request *relaxed = arena_copy(&sim->arena, &known, 1, sizeof known);
    got_memory(sim, relaxed);
    for (uint32_t step = 0; relaxed && find_layout(sim, lists, relaxed, resolved); step++)
        relaxed = past_relaxed_request(sim, &known, step);
    resolved->is_relaxed = resolved->layout;
}

static void warn_of_unknown_resources(struct sim *sim, const char *resources)
{
    int64_t amount;
    for (struct slice list = slice_of(resources), name; countable_next(&list, &name, &amount);)
        if (amount && countables_find(&sim->variant->countables, name) == SIM_NONE)
            sim_warn(sim,
                     "the jobs' requests for %.*s are ignored, since no node has it in extra_resources and it has no "
                     "[resource] section",
                     SLICE_ARGUMENTS(name));
}

static bool check_constraints(struct sim *sim, uint32_t request)
{
    const struct request *asked = trace_request(sim->trace, request);
    if (asked->resources != NO_NAME)
        warn_of_unknown_resources(sim, trace_word(sim->trace, asked->resources));
    const char *features = trace_word(sim->trace, asked->features);
    if (asked->reservation != NO_NAME && !sim->windows)
        sim_warn(sim, "the reservations that jobs name are ignored, since the scenario has no [reservation]");
    if (features && !sim->variant->features_declared)
        sim_warn(sim, "the features that jobs ask for are ignored, since no nodeset has `features`");
    const enum constraint_form form =
        features && sim->variant->features_declared ? constraint_form(features) : CONSTRAINT_EXACT;
    if (form == CONSTRAINT_LOOSENED)
        sim_warn(sim, "in the jobs' features, [a|b] is read as a|b, and a count such as a*2 is ignored");
    return form != CONSTRAINT_MALFORMED ||
           error_at(sim->error, first_job_of(sim, request),
                    "features \"%.200s\" is not a constraint; write such as ib&amd, amd|intel or zone=a", features);
}

/* ---- All requests ---- */

static void resolve_request(struct sim *sim, struct partition_lists *lists, const double totals[], uint32_t request)
{
    const struct request *asked = trace_request(sim->trace, request);
    struct resolved_request *resolved = &sim->requests[request];
    struct request_record *record = &sim->records->requests[request];
    if (!resolve_priority(sim, request, &resolved->priority) || !check_constraints(sim, request))
        return;
    const char *refusal = find_layout(sim, lists, asked, resolved);
    if (refusal && sim->runs_recorded_jobs)
        find_relaxed_layout(sim, lists, asked, resolved);
    *record =
        (struct request_record){resolved->team, resolved->partition, resolved->priority, .refused_types = UINT64_MAX};
    if (resolved->layout) {
        measure(sim, totals, resolved, record);
        return;
    }
    assert(refusal);
    resolved->refusal = reason_of(sim, refusal);
    record->nodes = asked->flags & REQUEST_DISTINCT_NODES ? asked->count : 1;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        record->demand[r] = request_total(asked, (enum sim_resource)r);
}

bool requests_resolve(struct sim *sim)
{
    const size_t count = sim->trace->requests.texts.count;
    const uint32_t *teams = match_teams(sim);
    sim->requests = sim_allocate(sim, count, sizeof *sim->requests);
    sim->records->requests = arena_array(&sim->records->arena, count, sizeof *sim->records->requests);
    if (!got_memory(sim, teams && sim->requests && sim->records->requests))
        return false;
    topology_take_team_speeds(sim, teams);
    double totals[SIM_BASIC_RESOURCES] = {0};
    add_up_cluster(&sim->cluster, totals);

    struct partition_lists lists = {.scratch = sim_allocate(sim, sim->variant->partition_count, sizeof(uint32_t))};
    for (uint32_t request = 0; request < count && !has_failed(sim); request++) {
        sim->requests[request].part = 1;
        sim->requests[request].team = teams[trace_request(sim->trace, request)->team];
        resolve_request(sim, &lists, totals, request);
    }
    names_free(&lists.lists);
    VECTOR_FREE(lists.kept);
    VECTOR_FREE(lists.joined);
    if (has_failed(sim))
        return false;
    for (sim_job job = 0; sim->variant->placement == PLACEMENT_LEAST_FRAGMENTATION && job < sim->job_count; job++)
        sim->shapes.all.items[request_of(sim, job)->shape].job_count++;
    return true;
}
