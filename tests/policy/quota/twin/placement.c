/* The nodes as topology-aware scheduling sees them, added up afresh for each question. */
#include "tests/policy/quota/twin/state.h"

struct twin_rooms {
    uint32_t of[TWIN_NODES];
};

static struct twin_placement placement_of(const struct sim_span *spans, uint32_t count)
{
    struct twin_placement placement = {{0}};
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t node = spans[i].first; node < spans[i].first + spans[i].count; node++)
            placement.tasks[node] = spans[i].tasks;
    return placement;
}

static void add_held(const struct twin *twin, sim_job job, const struct twin_placement *placement,
                     int64_t held[TWIN_NODES][KINDS])
{
    const struct sim_tasks tasks = sim_job_tasks(twin->sim, job);
    for (uint32_t node = 0; node < sim_node_count(twin->sim); node++)
        for (uint32_t kind = 0; kind < KINDS; kind++)
            held[node][kind] += (int64_t)placement->tasks[node] * tasks.each[kind];
}

static struct twin_rooms rooms_for(const struct twin *twin, sim_job job, uint32_t type, bool when_empty)
{
    int64_t held[TWIN_NODES][KINDS] = {{0}};
    for (sim_job other = 0; !when_empty && other < twin->job_count; other++) {
        const enum sim_job_state state = sim_job_state(twin->sim, other);
        if (twin->jobs[other].removed || (state != SIM_JOB_RUNNING && state != SIM_JOB_STOPPING))
            continue;
        uint32_t count = 0;
        const struct sim_span *spans = sim_job_nodes(twin->sim, other, &count);
        const struct twin_placement placement = placement_of(spans, count);
        add_held(twin, other, &placement, held);
    }
    for (uint32_t i = 0; !when_empty && i < twin->booking_count; i++)
        add_held(twin, twin->bookings[i]->job, &twin->bookings[i]->placement, held);
    const struct sim_tasks tasks = sim_job_tasks(twin->sim, job);
    struct twin_rooms rooms = {{0}};
    for (uint32_t node = 0; node < sim_node_count(twin->sim); node++) {
        const struct sim_node *own = &sim_nodes(twin->sim)[node];
        int64_t room = own->type == type && own->state == SIM_NODE_READY ? INT32_MAX : 0;
        for (uint32_t kind = 0; kind < KINDS; kind++)
            if (tasks.each[kind])
                room =
                    lesser(room, (sim_type_allocatable(twin->sim, type)[kind] - held[node][kind]) / tasks.each[kind]);
        rooms.of[node] = (uint32_t)positive(room);
    }
    return rooms;
}

static struct sim_vacancy vacancy(void *context, uint32_t node)
{
    return (struct sim_vacancy){.tasks = ((const struct twin_rooms *)context)->of[node]};
}

/* The choice among given rooms has a twin of its own, in tests/cluster. */
bool twin_place_admitted(const struct twin *twin, sim_job job, uint32_t type, bool when_empty,
                         struct twin_placement *out)
{
    struct twin_rooms rooms = rooms_for(twin, job, type, when_empty);
    sim_node_word nodes[1] = {0};
    for (uint32_t node = 0; node < sim_node_count(twin->sim); node++)
        sim_set_put(nodes, node, rooms.of[node]);
    const struct sim_selection *chosen = sim_select_nodes(
        twin->sim, job, &(struct sim_availability){.nodes = nodes, .vacancy = vacancy, .context = &rooms});
    *out = placement_of(chosen ? chosen->spans : NULL, chosen ? chosen->span_count : 0);
    return chosen;
}

bool twin_placement_stands(const struct twin *twin, const struct twin_plan *plan)
{
    const struct twin_rooms rooms = rooms_for(twin, plan->job, plan->type, false);
    for (uint32_t node = 0; node < sim_node_count(twin->sim); node++)
        if (rooms.of[node] < plan->placement.tasks[node])
            return false;
    return true;
}

void twin_admit_on_placement(const struct twin *twin, const struct twin_plan *plan)
{
    struct sim_span spans[TWIN_NODES];
    uint32_t count = 0;
    for (uint32_t node = 0; node < sim_node_count(twin->sim); node++)
        if (plan->placement.tasks[node])
            spans[count++] = (struct sim_span){node, 1, plan->placement.tasks[node]};
    sim_admit_on(twin->sim, plan->job, plan->type, spans, count);
}
