#include "engine/occupancy.h"

#include "engine/misuse.h"

#include <string.h>

const struct sim_occupancy *sim_track_occupancy(struct sim *sim, sim_end_key_of *end_key, void *context)
{
    if (!may_see_nodes(sim, __func__) ||
        ((sim->occupancy || sim->policy_state) && !misuse(sim, __func__, "only create() may call it, and once")))
        return NULL;
    struct occupancy *table = sim->occupancy = sim_allocate(sim, 1, sizeof *table);
    if (!table)
        return NULL;
    *table = (struct occupancy){.first = sim_allocate(sim, sim->cluster.node_count, sizeof *table->first),
                                .last_end = sim_allocate(sim, sim->cluster.node_count, sizeof *table->last_end),
                                .end_key = end_key,
                                .context = context};
    got_memory(sim, VECTOR_PUSH(table->occupants, (struct sim_occupant){0}));
    table->shown = (struct sim_occupancy){table->first, table->last_end, table->occupants.items};
    return has_failed(sim) ? NULL : &table->shown;
}

void occupancy_free(struct sim *sim)
{
    if (!sim->occupancy)
        return;
    VECTOR_FREE(sim->occupancy->occupants);
    names_free(&sim->occupancy->task_shapes);
}

static bool insert(struct occupancy *table, uint32_t node, struct sim_occupant occupant)
{
    uint32_t index = table->unused;
    if (index)
        table->unused = table->occupants.items[index].next;
    else if (VECTOR_PUSH(table->occupants, occupant))
        index = (uint32_t)table->occupants.count - 1;
    else
        return false;
    struct sim_occupant *all = table->occupants.items;
    uint32_t *link = &table->first[node];
    while (*link && all[*link].end < occupant.end)
        link = &all[*link].next;
    occupant.next = *link;
    all[index] = occupant;
    *link = index;
    if (!occupant.next)
        table->last_end[node] = occupant.end;
    return true;
}

/* For a job's second allocation on one node. */
static void add_to_occupant(struct occupancy *table, uint32_t node, const struct sim_occupant *more)
{
    struct sim_occupant *all = table->occupants.items;
    uint32_t index = table->first[node];
    while (index && all[index].job != more->job)
        index = all[index].next;
    for (int r = 0; index && r < SIM_BASIC_RESOURCES; r++)
        all[index].holds[r] += more->holds[r];
}

void occupancy_add(struct sim *sim, const struct attempt *attempt)
{
    struct occupancy *table = sim->occupancy;
    const int64_t end =
        table->end_key ? table->end_key(table->context, attempt->job, attempt->expected_end) : attempt->expected_end;
    struct sim_occupant occupant = {.end = end > 1 ? end : 1,
                                    .job = attempt->job,
                                    .plain = layout_is_plain(attempt->layout),
                                    .suspended = attempt->holds_nothing};
    for (size_t i = 0; i < attempt->held.count; i++) {
        const struct allocation *allocation = &attempt->held.items[i];
        const struct node_amounts amounts =
            allocation_amounts(attempt->layout, allocation, sim->cluster.groups[allocation->eligible->group].size);
        memcpy(occupant.holds, amounts.of, sizeof occupant.holds);
        for (uint32_t node = allocation->first; node < allocation->first + allocation->count; node++)
            if (allocation->repeat)
                add_to_occupant(table, node, &occupant);
            else
                got_memory(sim, insert(table, node, occupant));
    }
    table->shown.occupants = table->occupants.items;
}

static void unlink_job(struct occupancy *table, uint32_t node, sim_job job)
{
    struct sim_occupant *all = table->occupants.items;
    uint32_t *link = &table->first[node];
    int64_t before = 0;
    for (; *link && all[*link].job != job; link = &all[*link].next)
        before = all[*link].end;
    const uint32_t index = *link;
    if (!index)
        return;
    *link = all[index].next;
    if (!*link)
        table->last_end[node] = before;
    all[index].next = table->unused;
    table->unused = index;
}

void occupancy_remove(struct sim *sim, const struct attempt *attempt)
{
    for (size_t i = 0; i < attempt->held.count; i++) {
        const struct allocation *allocation = &attempt->held.items[i];
        for (uint32_t node = allocation->first; !allocation->repeat && node < allocation->first + allocation->count;
             node++)
            unlink_job(sim->occupancy, node, attempt->job);
    }
}

void sim_renew_end_key(struct sim *sim, sim_job job)
{
    if (!sim->occupancy || !holds_nodes(sim, __func__, job))
        return;
    occupancy_remove(sim, attempt_of(sim, job));
    occupancy_add(sim, attempt_of(sim, job));
}
