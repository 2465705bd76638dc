#include "cluster/provider.h"

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint32_t left_of(const struct capacity_limit *capacity)
{
    return capacity->limit > capacity->held ? capacity->limit - capacity->held : 0;
}

static uint32_t compute_of(const struct cluster *cluster, const struct node_group *group)
{
    return cluster->variant->nodesets[group->nodeset].compute;
}

uint32_t provider_left(const struct cluster *cluster, uint32_t group)
{
    const struct node_group *own = &cluster->groups[group];
    if (cluster->nodesets[own->nodeset].out_of_service)
        return 0;
    const uint32_t of_type = left_of(&cluster->types[own->type]), compute = compute_of(cluster, own);
    return compute == SIM_NONE ? of_type : smaller(of_type, left_of(&cluster->computes[compute]));
}

uint32_t provider_first_group(const struct cluster *cluster, uint32_t nodeset)
{
    const struct nodeset_state *set_state = &cluster->nodesets[nodeset];
    const uint32_t choices = set_state->fallback_barred ? 1 : set_state->group_count;
    for (uint32_t group = set_state->first_group; group < set_state->first_group + choices; group++)
        if (provider_left(cluster, group))
            return group;
    return SIM_NONE;
}

const struct eligible_group *provider_first_eligible(const struct cluster *cluster, const struct job_layout *layout,
                                                     uint32_t nodeset)
{
    const struct nodeset_state *set_state = &cluster->nodesets[nodeset];
    for (uint32_t group = set_state->first_group; group < set_state->first_group + set_state->group_count; group++) {
        const struct eligible_group *eligible = layout->eligible_of[group];
        if (eligible && !(eligible->second_choice && set_state->fallback_barred) && provider_left(cluster, group))
            return eligible;
    }
    return NULL;
}

uint32_t provider_nodes(const struct cluster *cluster, const struct job_layout *layout, uint32_t nodeset)
{
    const struct nodeset_state *set_state = &cluster->nodesets[nodeset];
    const uint32_t compute = cluster->variant->nodesets[nodeset].compute;
    const uint32_t most = smaller(count_allowed(layout, &set_state->off, set_state->first_node),
                                  compute == SIM_NONE ? UINT32_MAX : left_of(&cluster->computes[compute]));
    uint32_t nodes = 0;
    for (uint32_t group = set_state->first_group; group < set_state->first_group + set_state->group_count; group++) {
        const struct eligible_group *eligible = layout->eligible_of[group];
        if (eligible && !(eligible->second_choice && set_state->fallback_barred))
            nodes += smaller(provider_left(cluster, group), most - nodes);
    }
    return nodes;
}

/* What an eligible group could have if no other took any, by the limit that it shares with each kind of neighbour. */
struct offer_bounds {
    uint32_t own, nodeset, type, compute;
};

static struct offer_bounds bounds_of(const struct cluster *cluster, const struct job_layout *layout,
                                     const struct eligible_group *eligible, enum offer_scope offer)
{
    const struct node_group *group = &cluster->groups[eligible->group];
    const struct nodeset_state *set_state = &cluster->nodesets[group->nodeset];
    const struct capacity_limit *type = &cluster->types[group->type];
    const uint32_t compute = compute_of(cluster, group);
    struct offer_bounds bounds = {UINT32_MAX, set_state->missing, UINT32_MAX, UINT32_MAX};
    if (offer == OFFER_NOW) {
        bounds.own =
            set_state->out_of_service || (eligible->second_choice && set_state->fallback_barred) ? 0 : UINT32_MAX;
        bounds.nodeset = count_allowed(layout, &set_state->off, set_state->first_node);
        bounds.type = left_of(type);
        bounds.compute = compute == SIM_NONE ? UINT32_MAX : left_of(&cluster->computes[compute]);
    } else if (offer == OFFER_MISSING) {
        bounds.own = set_state->out_of_service ? 0 : UINT32_MAX;
    } else {
        bounds.own = group->most;
        bounds.nodeset = set_state->usable;
        bounds.type = type->peak > type->held ? type->peak : type->held;
        bounds.compute = compute == SIM_NONE ? UINT32_MAX : cluster->computes[compute].limit;
    }
    return bounds;
}

static uint32_t less_by(uint32_t bound, uint32_t taken)
{
    return bound > taken ? bound - taken : 0;
}

/* Takes what earlier eligible groups were offered off the limits that this one shares with them. */
static uint32_t bound_after_earlier(const struct cluster *cluster, const struct job_layout *layout, uint32_t position,
                                    struct offer_bounds bounds)
{
    const struct node_group *group = &cluster->groups[layout->eligible[position].group];
    for (uint32_t i = 0; i < position; i++) {
        const uint32_t taken = cluster->offer_scratch[i];
        if (!taken)
            continue;
        const struct node_group *earlier = &cluster->groups[layout->eligible[i].group];
        if (earlier->nodeset == group->nodeset)
            bounds.nodeset = less_by(bounds.nodeset, taken);
        if (earlier->type == group->type)
            bounds.type = less_by(bounds.type, taken);
        if (compute_of(cluster, earlier) == compute_of(cluster, group))
            bounds.compute = less_by(bounds.compute, taken);
    }
    return smaller(smaller(bounds.own, bounds.nodeset), smaller(bounds.type, bounds.compute));
}

const uint32_t *provider_offer(struct cluster *cluster, const struct job_layout *layout, enum offer_scope offer)
{
    uint32_t wanted = layout->tasks;
    for (uint32_t i = 0; i < layout->eligible_count; i++) {
        const struct eligible_group *eligible = &layout->eligible[i];
        const struct offer_bounds bounds = bounds_of(cluster, layout, eligible, offer);
        uint32_t nodes = 0;
        if (wanted && bounds.nodeset && bounds.type)
            nodes = smaller((wanted + eligible->room - 1) / eligible->room,
                            bound_after_earlier(cluster, layout, i, bounds));
        cluster->offer_scratch[i] = nodes;
        wanted = less_by(wanted, nodes * eligible->room);
    }
    return cluster->offer_scratch;
}

uint64_t provider_room(struct cluster *cluster, const struct job_layout *layout, enum offer_scope offer)
{
    const uint32_t *nodes = provider_offer(cluster, layout, offer);
    uint64_t room = 0;
    for (uint32_t i = 0; i < layout->eligible_count; i++)
        room += (uint64_t)nodes[i] * layout->eligible[i].room;
    return room;
}
