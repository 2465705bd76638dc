#include "cluster/constraints.h"

#include "cluster/room.h"

#include <math.h>

struct topology_need constraints_of(const struct variant *variant, const struct trace *trace,
                                    const struct request *request)
{
    struct topology_need need = {0};
    struct written_topology written;
    struct slice level;
    const char *topology = trace_word(trace, request->topology), *slice = trace_word(trace, request->slice);
    const char *switches = trace_word(trace, request->switches);
    if (topology && topology_request_parse(slice_of(topology), &written) && written.mode != TOPOLOGY_UNCONSTRAINED) {
        need.mode = written.mode;
        need.level = topology_level(&variant->topology, written.level);
        need.patience = written.patience;
    }
    if (slice && topology_slice_parse(slice_of(slice), &need.slice_size, &level))
        need.slice_level = topology_level(&variant->topology, level);
    if (switches)
        (void)topology_switches_parse(slice_of(switches), &need.most_switches, &need.switch_wait);
    need.segment_size = request->segment_size;
    return need;
}

enum node_filter constraints_filter(const struct topology_need *need, const struct nodeset *nodeset)
{
    const uint32_t height = level_height(&nodeset->levels, need->level);
    const uint32_t slice_height = level_height(&nodeset->levels, need->slice_level);
    if (height == SIM_NONE || slice_height == SIM_NONE)
        return FILTER_LEVEL;
    return need->mode != TOPOLOGY_UNCONSTRAINED && slice_height > height ? FILTER_SLICE_LEVEL : FILTER_SIZE;
}

enum node_filter constraints_settle(struct cluster *cluster, struct job_layout *layout)
{
    const struct topology_need *need = &layout->topology;
    layout->by_domains = cluster->rule->by_domains || need->mode != TOPOLOGY_UNCONSTRAINED || need->slice_size;
    /* Kueue's rule knows only tasks that are alike, so where they differ a count by the smaller ones proves nothing. */
    layout->constrained = need->mode == TOPOLOGY_REQUIRED || need->slice_size > 1 ||
                          (cluster->rule->by_domains && layout->task_group_count > 1);
    if (need->slice_size && layout->tasks % need->slice_size)
        return FILTER_SLICE_SIZE;
    if (layout->by_domains && !domain_state_create(cluster))
        return FILTER_DOMAIN;
    return !layout->constrained || room_suffices(cluster->domains, layout, room_when_empty(cluster, layout))
               ? FILTER_COUNT
               : FILTER_DOMAIN;
}

const double *span_speeds_create(struct cluster *cluster, const char *list)
{
    double *speeds =
        list && domain_state_create(cluster) ? arena_array(&cluster->arena, MOST_LEVELS, sizeof *speeds) : NULL;
    cluster->out_of_memory |= list && !speeds;
    if (!speeds)
        return NULL;
    for (uint32_t level = 0; level < MOST_LEVELS; level++)
        speeds[level] = 1;
    struct slice rest = slice_of(list), name;
    for (double speed; span_speed_next(&rest, &name, &speed);) {
        const uint32_t level = topology_level(&cluster->variant->topology, name);
        if (level != SIM_NONE)
            speeds[level] = speed;
    }
    return speeds;
}

double span_speed_at_worst(const struct cluster *cluster, const struct job_layout *layout)
{
    double speed = 1;
    for (uint32_t i = 0; layout->span_speeds && i < layout->eligible_count; i++) {
        const struct level_list *levels =
            &cluster->variant->nodesets[cluster->groups[layout->eligible[i].group].nodeset].levels;
        const uint32_t held_at =
            layout->topology.mode == TOPOLOGY_REQUIRED ? level_height(levels, layout->topology.level) : SIM_NONE;
        for (uint32_t level = 0; level < cluster->variant->topology.level_count; level++)
            speed = level_height(levels, level) < held_at ? fmin(speed, layout->span_speeds[level]) : speed;
    }
    return speed;
}

uint32_t smallest_common_domain(const struct cluster *cluster, const struct allocation *allocations, size_t count)
{
    const struct domain_tree *tree = cluster->domains->tree;
    uint32_t common = allocations->first;
    for (const struct allocation *own = allocations; own < allocations + count; own++)
        for (uint32_t node = own->first; common != tree->root && node < own->first + own->count; node++)
            common = domain_widen(tree, common, node);
    return common;
}

double span_speed_on(const struct cluster *cluster, const struct job_layout *layout,
                     const struct allocation *allocations, size_t count)
{
    const struct domain_tree *tree = cluster->domains->tree;
    const uint32_t common = smallest_common_domain(cluster, allocations, count);
    double speed = 1;
    /* An allocation is within one nodeset, so its first node stands for all. */
    for (const struct allocation *own = allocations; own < allocations + count; own++)
        for (uint32_t vertex = own->first; vertex != common; vertex = tree->vertices[vertex].parent)
            speed = fmin(speed, layout->span_speeds[tree->vertices[vertex].level]);
    return speed;
}

static void count_tasks(const struct domain_state *state, const struct allocation *allocations, size_t count,
                        int64_t sign)
{
    for (const struct allocation *own = allocations; own < allocations + count; own++)
        for (uint32_t node = own->first; node < own->first + own->count; node++)
            room_add(state->tree, state->placed, node, (int64_t)own->tasks * sign);
}

bool constraints_hold(struct cluster *cluster, const struct job_layout *layout, const struct allocation *allocations,
                      size_t count)
{
    count_tasks(cluster->domains, allocations, count, 1);
    const bool hold = room_suffices(cluster->domains, layout, cluster->domains->placed);
    count_tasks(cluster->domains, allocations, count, -1);
    return hold;
}
