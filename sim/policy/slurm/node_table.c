#include "policy/slurm/node_table.h"

#include "engine/inspect.h"

node_word *nodes_new_set(const struct node_table *nodes)
{
    return sim_allocate(nodes->sim, nodes->words, sizeof(node_word));
}

static void fill_partitions(struct node_table *nodes)
{
    const struct variant *variant = nodes->variant;
    for (uint32_t p = 0; p < variant->partition_count; p++)
        for (uint32_t i = 0; i < variant->partitions[p].nodeset_count; i++) {
            const uint32_t index = variant->partitions[p].nodesets[i];
            const struct nodeset *nodeset = &variant->nodesets[index];
            for (uint32_t n = 0; n < nodeset->static_count + nodeset->dynamic_count; n++)
                set_add(nodes->partitions + p * nodes->words, nodes->first_of[index] + n);
        }
}

bool nodes_init(struct node_table *nodes, const struct job_table *jobs)
{
    struct sim *sim = jobs->sim;
    const uint32_t count = sim_node_count(sim);
    *nodes = (struct node_table){.sim = sim,
                                 .variant = inspect_variant(sim),
                                 .jobs = jobs,
                                 .all = sim_nodes(sim),
                                 .first_of = inspect_records(sim)->first_node,
                                 .count = count,
                                 .unavailable = count,
                                 .words = (count + WORD_NODES - 1) / WORD_NODES,
                                 .supply_changes = 1};
    while (nodes->log_mask < count)
        nodes->log_mask = nodes->log_mask * 2 + 1;
    nodes->available = nodes_new_set(nodes);
    nodes->powering_down = nodes_new_set(nodes);
    nodes->off = nodes_new_set(nodes);
    nodes->partitions = sim_allocate(sim, nodes->words * nodes->variant->partition_count, sizeof(node_word));
    nodes->first_tenant = sim_allocate(sim, count, sizeof *nodes->first_tenant);
    nodes->last_end = sim_allocate(sim, count, sizeof *nodes->last_end);
    nodes->log = sim_allocate(sim, nodes->log_mask + 1, sizeof *nodes->log);
    if (sim_has_failed(sim) || !VECTOR_PUSH(nodes->tenants, (struct tenant){0}))
        return false;
    for (uint32_t i = 0; i < nodes->variant->nodeset_count; i++)
        nodes->elastic |= nodes->variant->nodesets[i].dynamic_count > 0;
    fill_partitions(nodes);
    for (uint32_t node = 0; node < count; node++)
        nodes_update(nodes, node);
    return true;
}

void nodes_free(struct node_table *nodes)
{
    VECTOR_FREE(nodes->tenants);
}

static void log_change(struct node_table *nodes, uint32_t node)
{
    nodes->log[nodes->changes++ & nodes->log_mask] = node;
}

void nodes_update(struct node_table *nodes, uint32_t node)
{
    const enum sim_node_state state = nodes->all[node].state;
    const bool available = state != SIM_NODE_DOWN && !set_has(nodes->powering_down, node);
    nodes->unavailable += (uint32_t)(set_has(nodes->available, node) - available);
    set_put(nodes->available, node, available);
    set_put(nodes->off, node, available && state == SIM_NODE_OFF);
    nodes->supply_changes++;
    log_change(nodes, node);
}

static bool add_tenant(struct node_table *nodes, uint32_t node, struct tenant tenant)
{
    uint32_t index = nodes->unused_tenant;
    if (index)
        nodes->unused_tenant = nodes->tenants.items[index].next;
    else if (VECTOR_PUSH(nodes->tenants, tenant))
        index = (uint32_t)nodes->tenants.count - 1;
    else
        return false;
    struct tenant *tenants = nodes->tenants.items;
    uint32_t *link = &nodes->first_tenant[node];
    while (*link && tenants[*link].end < tenant.end)
        link = &tenants[*link].next;
    tenant.next = *link;
    tenants[index] = tenant;
    *link = index;
    if (!tenant.next)
        nodes->last_end[node] = tenant.end;
    log_change(nodes, node);
    return true;
}

bool nodes_occupy(struct node_table *nodes, const struct slurm_job *job)
{
    const struct task_class *class = jobs_class(nodes->jobs, job);
    struct tenant tenant = {
        .end = end_key_of(job->end, job->id), .slot = jobs_slot(nodes->jobs, job), .irregular = class->irregular};
    for (const struct sim_span *span = job->spans.items; span < job->spans.items + job->spans.count; span++) {
        for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
            tenant.holds[r] = (int32_t)((int64_t) class->each[r] * span->tasks);
        for (uint32_t node = span->first; node < span->first + span->count; node++)
            if (!add_tenant(nodes, node, tenant))
                return false;
    }
    return true;
}

void nodes_vacate(struct node_table *nodes, const struct slurm_job *job)
{
    const uint32_t slot = jobs_slot(nodes->jobs, job);
    struct tenant *tenants = nodes->tenants.items;
    for (const struct sim_span *span = job->spans.items; span < job->spans.items + job->spans.count; span++)
        for (uint32_t node = span->first; node < span->first + span->count; node++) {
            uint32_t *link = &nodes->first_tenant[node];
            end_key before = 0;
            for (; tenants[*link].slot != slot; link = &tenants[*link].next)
                before = tenants[*link].end;
            const uint32_t index = *link;
            *link = tenants[index].next;
            if (!*link)
                nodes->last_end[node] = before;
            tenants[index].next = nodes->unused_tenant;
            nodes->unused_tenant = index;
            log_change(nodes, node);
        }
}

const int32_t *nodes_size(const struct node_table *nodes, uint32_t node)
{
    const struct sim_node *own = &nodes->all[node];
    const uint32_t type = own->type != SIM_NONE ? own->type : nodes->variant->nodesets[own->nodeset].types[0].type;
    return nodes->variant->types[type].allocatable;
}

static bool share_a_supply(const struct nodeset *a, const struct nodeset *b)
{
    for (uint32_t i = 0; i < a->type_count; i++)
        for (uint32_t j = 0; j < b->type_count; j++)
            if (a->types[i].type == b->types[j].type)
                return true;
    return a->compute != SIM_NONE && a->compute == b->compute;
}

/* The nodeset's last node in the set that is off, or SIM_NONE. */
static uint32_t last_off(const struct node_table *nodes, const node_word *set, uint32_t index)
{
    const struct nodeset *nodeset = &nodes->variant->nodesets[index];
    const uint32_t first = nodes->first_of[index], end = first + nodeset->static_count + nodeset->dynamic_count;
    uint32_t last = SIM_NONE;
    for (uint32_t node = set_next(set, first, end, true); node < end; node = set_next(set, node + 1, end, true))
        last = set_has(nodes->off, node) ? node : last;
    return last;
}

uint32_t nodes_last_contested(const struct node_table *nodes, const node_word *set)
{
    const struct nodeset *nodesets = nodes->variant->nodesets;
    for (uint32_t later = nodes->variant->nodeset_count - 1; later > 0; later--) {
        const uint32_t node = last_off(nodes, set, later);
        for (uint32_t earlier = 0; node != SIM_NONE && earlier < later; earlier++)
            if (share_a_supply(&nodesets[earlier], &nodesets[later]) && last_off(nodes, set, earlier) != SIM_NONE)
                return node;
    }
    return SIM_NONE;
}

static bool is_gone(const struct node_table *nodes, const struct tenant *tenant, uint32_t preemptor, end_key gone)
{
    const struct slurm_job *job = &nodes->jobs->slots.items[tenant->slot];
    if (gone < GONE_PREEMPTABLE)
        return gone == GONE_IN_TRIAL && job->removed_in_trial;
    return tenant->end <= gone || (preemptor != PREEMPTS_NOBODY && jobs_may_preempt(nodes->jobs, preemptor, job));
}

static uint32_t room_by_engine(const struct node_table *nodes, const struct slurm_job *job, uint32_t node, end_key gone)
{
    const struct tenant *tenants = nodes->tenants.items;
    sim_forecast_begin(nodes->sim, job->id, SIM_NONE);
    for (uint32_t i = nodes->first_tenant[node]; i; i = tenants[i].next)
        if (is_gone(nodes, &tenants[i], jobs_class(nodes->jobs, job)->preemptor, gone))
            sim_forecast_without(nodes->sim, nodes->jobs->slots.items[tenants[i].slot].id);
    return sim_forecast_room(nodes->sim, node);
}

static bool covers(const int32_t free[], const struct task_class *class)
{
    return free[SIM_GPU] >= class->each[SIM_GPU] && free[SIM_CPU] >= class->each[SIM_CPU] &&
           free[SIM_MEMORY] >= class->each[SIM_MEMORY];
}

static uint32_t room_in(const int32_t free[], const struct task_class *class, uint32_t when_empty)
{
    if (class->distinct)
        return when_empty > 0 && covers(free, class);
    uint32_t room = when_empty;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        if ((int64_t) class->each[r] * room > free[r])
            room = (uint32_t)(free[r] / class->each[r]);
    return room;
}

struct vacancy nodes_vacancy(const struct node_table *nodes, const struct slurm_job *job, uint32_t node, end_key gone)
{
    const struct task_class *class = jobs_class(nodes->jobs, job);
    const struct tenant *tenants = nodes->tenants.items;
    int32_t free[SIM_BASIC_RESOURCES];
    memcpy(free, nodes->all[node].free, sizeof free);
    bool any_gone = false, any_left = false, irregular = class->irregular;
    for (uint32_t i = gone == GONE_NONE ? 0 : nodes->first_tenant[node]; i; i = tenants[i].next) {
        irregular |= tenants[i].irregular;
        if (!is_gone(nodes, &tenants[i], class->preemptor, gone)) {
            any_left = true;
            continue;
        }
        any_gone = true;
        for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
            free[r] += tenants[i].holds[r];
    }

    struct vacancy vacancy = {.cpus = free[SIM_CPU]};
    if (!nodes->first_tenant[node] || (any_gone && !any_left))
        vacancy.cpus = nodes_size(nodes, node)[SIM_CPU];
    if (!any_gone)
        vacancy.tasks = sim_node_room(nodes->sim, job->id, node);
    else if (!any_left)
        vacancy.tasks = sim_node_room_when_empty(nodes->sim, job->id, node);
    else if (irregular)
        vacancy.tasks = room_by_engine(nodes, job, node, gone);
    else if (!class->exclusive)
        vacancy.tasks = room_in(free, class, sim_node_room_when_empty(nodes->sim, job->id, node));
    if (class->distinct && vacancy.tasks > 1)
        vacancy.tasks = 1;
    return vacancy;
}

static end_key usable_from_by_trial(const struct node_table *nodes, const struct slurm_job *job, uint32_t node)
{
    end_key gone = GONE_PREEMPTABLE;
    for (uint32_t i = nodes->first_tenant[node]; i && nodes_vacancy(nodes, job, node, gone).tasks == 0;
         i = nodes->tenants.items[i].next)
        gone = nodes->tenants.items[i].end;
    return gone;
}

end_key nodes_usable_from(const struct node_table *nodes, const struct slurm_job *job, uint32_t node)
{
    if (!set_has(nodes->available, node))
        return NO_END_KEY;
    if (sim_node_room(nodes->sim, job->id, node) > 0)
        return GONE_PREEMPTABLE;
    if (!nodes->first_tenant[node] || sim_node_room_when_empty(nodes->sim, job->id, node) == 0)
        return NO_END_KEY;
    const struct task_class *class = jobs_class(nodes->jobs, job);
    const struct tenant *tenants = nodes->tenants.items;
    bool by_trial = class->irregular || class->preemptor != PREEMPTS_NOBODY;
    for (uint32_t i = nodes->first_tenant[node]; i; i = tenants[i].next)
        by_trial |= tenants[i].irregular;
    if (by_trial)
        return usable_from_by_trial(nodes, job, node);
    int32_t free[SIM_BASIC_RESOURCES];
    memcpy(free, nodes->all[node].free, sizeof free);
    for (const struct tenant *tenant = &tenants[nodes->first_tenant[node]];; tenant = &tenants[tenant->next]) {
        for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
            free[r] += tenant->holds[r];
        if (!tenant->next || (!class->exclusive && covers(free, class)))
            return tenant->end;
    }
}
