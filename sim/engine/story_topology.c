/* What `explain` says about domains. */
#include "cluster/constraints.h"
#include "cluster/room.h"
#include "engine/topology.h"

static const char *level_name(const struct sim *sim, uint32_t level)
{
    return sim->variant->topology.level_names[level];
}

static void name_vertex(const struct sim *sim, uint32_t vertex, struct text *text)
{
    const struct cluster *cluster = &sim->cluster;
    if (vertex >= cluster->node_count) {
        text_printf(text, "%s", sim->variant->topology.domains[vertex - cluster->node_count].name);
        return;
    }
    const uint32_t nodeset = cluster->resources.nodes[vertex].nodeset;
    text_printf(text, "%s-%u", sim->variant->nodesets[nodeset].name, vertex - cluster->nodesets[nodeset].first_node);
}

static void tell_nodes(const struct sim *sim, const struct job_layout *layout, uint32_t domain, struct text *text)
{
    const struct vertex_list nodes = domain_nodes(sim->cluster.domains->tree, domain);
    uint32_t absent = 0, barred = 0, busy = 0;
    for (const uint32_t *node = nodes.items; node < nodes.items + nodes.count; node++) {
        const struct sim_node *own = &sim->cluster.resources.nodes[*node];
        if (own->state != SIM_NODE_READY)
            absent++;
        else if (!layout_allows(layout, *node) || !layout->eligible_of[sim->cluster.group_of[*node]])
            barred++;
        else
            busy += own->jobs > 0;
    }
    if (nodes.count == 1)
        return;
    text_printf(text, " Of its %u nodes, %u %s in use and %u %s not ready", nodes.count, busy, busy == 1 ? "is" : "are",
                absent, absent == 1 ? "is" : "are");
    if (barred)
        text_printf(text, ", and the job may not use %u", barred);
    text_printf(text, ".");
}

static bool may_use(const struct sim *sim, const struct job_layout *layout, uint32_t domain)
{
    const struct vertex_list nodes = domain_nodes(sim->cluster.domains->tree, domain);
    for (uint32_t i = 0; i < nodes.count; i++)
        for (uint32_t at = 0; at < layout->eligible_count; at++)
            if (sim->cluster.groups[layout->eligible[at].group].nodeset ==
                sim->cluster.resources.nodes[nodes.items[i]].nodeset)
                return true;
    return false;
}

/* Of the level's domains in `within`, the one that is nearest to having room for `unit` more tasks. */
static uint32_t nearest_domain(const struct sim *sim, const struct job_layout *layout, const int64_t *room,
                               uint32_t level, uint32_t within, int64_t unit)
{
    const struct domain_tree *tree = sim->cluster.domains->tree;
    const struct vertex_list domains = tree->levels[level];
    uint32_t best = SIM_NONE;
    for (const uint32_t *own = domains.items; own < domains.items + domains.count; own++)
        if (domain_holds(tree, within, *own) && (best == SIM_NONE || room[*own] % unit > room[best] % unit) &&
            may_use(sim, layout, *own))
            best = *own;
    return best;
}

static void tell_best(struct sim *sim, const struct job_layout *layout, const int64_t *room, uint32_t best,
                      struct text *text)
{
    text_printf(text, " The %s with the most room is ",
                level_name(sim, sim->cluster.domains->tree->vertices[best].level));
    name_vertex(sim, best, text);
    text_printf(text, ", which has room for %lld of its %u %s", (long long)room[best], layout->tasks,
                layout->tasks == 1 ? "task" : "tasks");
    if (room[best] < layout->tasks)
        text_printf(text, " and lacks %lld", (long long)(layout->tasks - room[best]));
    text_printf(text, ".");
    tell_nodes(sim, layout, best, text);
}

static void tell_slices(struct sim *sim, const struct job_layout *layout, const int64_t *room, uint32_t within,
                        struct text *text)
{
    const struct topology_need *need = &layout->topology;
    const char *level = level_name(sim, need->slice_level);
    text_printf(text, " It needs %u %s of %u tasks, each within one %s, and there is room for %lld.",
                layout_slices(layout), layout_slices(layout) == 1 ? "slice" : "slices", need->slice_size, level,
                (long long)room_slices(sim->cluster.domains, layout, room)[within]);
    const uint32_t best = nearest_domain(sim, layout, room, need->slice_level, within, need->slice_size);
    if (best == SIM_NONE)
        return;
    text_printf(text, " The %s that is nearest to one more is ", level);
    name_vertex(sim, best, text);
    text_printf(text, ", which lacks room for %lld.", (long long)(need->slice_size - room[best] % need->slice_size));
    tell_nodes(sim, layout, best, text);
}

void topology_tell_wait(struct sim *sim, const struct job_layout *layout, bool is_cause, struct text *text)
{
    const struct topology_need *need = &layout->topology;
    const struct level_list *levels =
        &sim->variant->nodesets[sim->cluster.groups[layout->eligible->group].nodeset].levels;
    const bool required = need->mode == TOPOLOGY_REQUIRED,
               by_policy = is_cause && !layout->constrained && levels->count;
    if (!required && need->slice_size <= 1 && !by_policy)
        return;
    const int64_t *room = room_at_present(&sim->cluster, layout, REACH_READY);
    const uint32_t root = sim->cluster.domains->tree->root;
    if (!by_policy && room_suffices(sim->cluster.domains, layout, room))
        return;
    const uint32_t best =
        required || by_policy
            ? nearest_domain(sim, layout, room, required ? need->level : levels->levels[levels->count - 1], root,
                             INT64_MAX)
            : root;
    if (required && need->patience)
        text_printf(text, " For its first %s it waits for room in one %s.", duration_describe(need->patience).text,
                    level_name(sim, need->level));
    else if (required)
        text_printf(text, " It must run within one %s.", level_name(sim, need->level));
    if (best != root && best != SIM_NONE)
        tell_best(sim, layout, room, best, text);
    if (need->slice_size > 1 && best != SIM_NONE && (best == root || room[best] >= layout->tasks))
        tell_slices(sim, layout, room, best, text);
}

void topology_tell_launch(const struct sim *sim, const struct attempt *attempt, struct text *text)
{
    if (!sim->cluster.domains)
        return;
    const uint32_t common = smallest_common_domain(&sim->cluster, attempt->held.items, attempt->held.count);
    const struct domain_tree *tree = sim->cluster.domains->tree;
    if (common != tree->root && common >= tree->node_count) {
        text_printf(text, " Its nodes are in one %s, ", level_name(sim, tree->vertices[common].level));
        name_vertex(sim, common, text);
        text_printf(text, ".");
    } else if (common == tree->root && sim->variant->topology.domain_count) {
        text_printf(text, " No one domain holds all its nodes.");
    }
    if (attempt->span_speed < 1)
        text_printf(text, " Its span_speed there is %g.", attempt->span_speed);
}
