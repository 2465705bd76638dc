#include "cluster/provider.h"

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint32_t left_of(const struct allowance *allowance)
{
    return allowance->limit > allowance->held ? allowance->limit - allowance->held : 0;
}

static uint32_t compute_of(const struct cluster *cluster, const struct group *group)
{
    return cluster->variant->nodesets[group->nodeset].compute;
}

uint32_t provider_left(const struct cluster *cluster, uint32_t group)
{
    const struct group *own = &cluster->groups[group];
    const uint32_t of_type = left_of(&cluster->types[own->type]), compute = compute_of(cluster, own);
    return compute == SIM_NONE ? of_type : smaller(of_type, left_of(&cluster->computes[compute]));
}

uint32_t provider_first_group(const struct cluster *cluster, uint32_t nodeset)
{
    const struct rack *rack = &cluster->racks[nodeset];
    const uint32_t choices = rack->fallback_barred ? 1 : rack->group_count;
    for (uint32_t group = rack->first_group; group < rack->first_group + choices; group++)
        if (provider_left(cluster, group))
            return group;
    return SIM_NONE;
}

const struct site *provider_first_site(const struct cluster *cluster, const struct layout *layout, uint32_t nodeset)
{
    const struct rack *rack = &cluster->racks[nodeset];
    for (uint32_t group = rack->first_group; group < rack->first_group + rack->group_count; group++) {
        const struct site *site = layout->site_of[group];
        if (site && !(site->second_choice && rack->fallback_barred) && provider_left(cluster, group))
            return site;
    }
    return NULL;
}

uint32_t provider_nodes(const struct cluster *cluster, const struct layout *layout, uint32_t nodeset)
{
    const struct rack *rack = &cluster->racks[nodeset];
    const uint32_t compute = cluster->variant->nodesets[nodeset].compute;
    const uint32_t most =
        smaller(rack->off.count, compute == SIM_NONE ? UINT32_MAX : left_of(&cluster->computes[compute]));
    uint32_t nodes = 0;
    for (uint32_t group = rack->first_group; group < rack->first_group + rack->group_count; group++) {
        const struct site *site = layout->site_of[group];
        if (site && !(site->second_choice && rack->fallback_barred))
            nodes += smaller(provider_left(cluster, group), most - nodes);
    }
    return nodes;
}

/* What a site could have if no other took any, by the limit that it shares with each kind of neighbour. */
struct bounds {
    uint32_t own, nodeset, type, compute;
};

static struct bounds bounds_of(const struct cluster *cluster, const struct site *site, enum offer offer)
{
    const struct group *group = &cluster->groups[site->group];
    const struct rack *rack = &cluster->racks[group->nodeset];
    const struct allowance *type = &cluster->types[group->type];
    const uint32_t compute = compute_of(cluster, group);
    struct bounds bounds = {UINT32_MAX, rack->missing, UINT32_MAX, UINT32_MAX};
    if (offer == OFFER_NOW) {
        bounds.own = site->second_choice && rack->fallback_barred ? 0 : UINT32_MAX;
        bounds.nodeset = rack->off.count;
        bounds.type = left_of(type);
        bounds.compute = compute == SIM_NONE ? UINT32_MAX : left_of(&cluster->computes[compute]);
    } else if (offer == OFFER_EVER) {
        bounds.own = group->most;
        bounds.nodeset = rack->usable;
        bounds.type = type->peak > type->held ? type->peak : type->held;
        bounds.compute = compute == SIM_NONE ? UINT32_MAX : cluster->computes[compute].limit;
    }
    return bounds;
}

static uint32_t less_by(uint32_t bound, uint32_t taken)
{
    return bound > taken ? bound - taken : 0;
}

/* Takes what earlier sites were offered off the limits that this one shares with them. */
static uint32_t bound_after_earlier(const struct cluster *cluster, const struct layout *layout, uint32_t position,
                                    struct bounds bounds)
{
    const struct group *group = &cluster->groups[layout->sites[position].group];
    for (uint32_t i = 0; i < position; i++) {
        const uint32_t taken = cluster->site_scratch[i];
        if (!taken)
            continue;
        const struct group *earlier = &cluster->groups[layout->sites[i].group];
        if (earlier->nodeset == group->nodeset)
            bounds.nodeset = less_by(bounds.nodeset, taken);
        if (earlier->type == group->type)
            bounds.type = less_by(bounds.type, taken);
        if (compute_of(cluster, earlier) == compute_of(cluster, group))
            bounds.compute = less_by(bounds.compute, taken);
    }
    return smaller(smaller(bounds.own, bounds.nodeset), smaller(bounds.type, bounds.compute));
}

const uint32_t *provider_offer(struct cluster *cluster, const struct layout *layout, enum offer offer)
{
    uint32_t wanted = layout->tasks;
    for (uint32_t i = 0; i < layout->site_count; i++) {
        const struct site *site = &layout->sites[i];
        const struct bounds bounds = bounds_of(cluster, site, offer);
        uint32_t nodes = 0;
        if (wanted && bounds.nodeset && bounds.type)
            nodes = smaller((wanted + site->room - 1) / site->room, bound_after_earlier(cluster, layout, i, bounds));
        cluster->site_scratch[i] = nodes;
        wanted = less_by(wanted, nodes * site->room);
    }
    return cluster->site_scratch;
}

uint64_t provider_room(struct cluster *cluster, const struct layout *layout, enum offer offer)
{
    const uint32_t *nodes = provider_offer(cluster, layout, offer);
    uint64_t room = 0;
    for (uint32_t i = 0; i < layout->site_count; i++)
        room += (uint64_t)nodes[i] * layout->sites[i].room;
    return room;
}
