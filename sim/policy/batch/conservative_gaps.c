#include "policy/batch/conservative_gaps.h"

enum { SLOT_BITS = 3 };

struct known_gaps {
    uint64_t changes; /* of the node, when they were found; never 0 */
    uint32_t type;
    struct leading_need need;
    struct gap_summary summary;
};

#define FOR_EACH_BOOKED_NODE(node, booking)                                                                            \
    for (size_t span = 0; span < (booking)->spans.count; span++)                                                       \
        for (uint32_t node = (booking)->spans.items[span].first, end = (node) + (booking)->spans.items[span].count;    \
             (node) < end; (node)++)

void gaps_create(struct plan_gaps *gaps, struct sim *sim, const struct node_profile *profiles)
{
    *gaps = (struct plan_gaps){.sim = sim,
                               .nodes = sim_nodes(sim),
                               .profiles = profiles,
                               .of_node = sim_allocate(sim, sim_node_count(sim), sizeof *gaps->of_node),
                               .last_freed = SIM_NONE};
}

static void make_last_freed(struct plan_gaps *gaps, uint32_t node)
{
    struct node_gaps *all = gaps->of_node, *own = &all[node];
    if (own->freed_at)
        all[own->freed_later].freed_earlier = own->freed_earlier;
    if (own->freed_at && own->freed_earlier != SIM_NONE)
        all[own->freed_earlier].freed_later = own->freed_later;
    if (gaps->last_freed != SIM_NONE)
        all[gaps->last_freed].freed_later = node;
    own->freed_earlier = gaps->last_freed;
    gaps->last_freed = node;
}

void gaps_note_freed(struct plan_gaps *gaps, const struct booking *booking)
{
    gaps->frees++;
    FOR_EACH_BOOKED_NODE(node, booking)
    {
        if (gaps->last_freed != node)
            make_last_freed(gaps, node);
        gaps->of_node[node].freed_at = gaps->frees;
        gaps->of_node[node].changes++;
    }
}

void gaps_note_reserved(struct plan_gaps *gaps, const struct booking *booking)
{
    FOR_EACH_BOOKED_NODE(node, booking)
    {
        gaps->of_node[node].changes++;
    }
}

void gaps_begin_search(struct plan_gaps *gaps, const struct booking *booking)
{
    gaps->searches++;
    if (booking->start == SIM_NEVER)
        return;
    FOR_EACH_BOOKED_NODE(node, booking)
    {
        gaps->of_node[node].own_in = gaps->searches;
    }
}

sim_time gaps_earliest_chance(struct plan_gaps *gaps, const struct room_search *search, uint32_t node)
{
    struct node_gaps *own = &gaps->of_node[node];
    const struct sim_node *machine = &gaps->nodes[node];
    if (!own->changes || own->own_in == gaps->searches || search->closes != SIM_NEVER ||
        machine->state > SIM_NODE_BOOTING)
        return search->now;
    if (!own->known)
        own->known = sim_allocate(gaps->sim, 1 << SLOT_BITS, sizeof *own->known);
    if (!own->known)
        return search->now;
    const struct leading_need need = leading_need_of(search->booking);
    struct known_gaps *known = &own->known[((uint32_t)need.amount + need.resource) * 0x9e3779b1U >> (32 - SLOT_BITS)];
    if (known->changes != own->changes || known->type != machine->type || known->need.amount != need.amount ||
        known->need.resource != need.resource) {
        const struct node_offer offer = {.profile = &gaps->profiles[node],
                                         .capacity = sim_node_capacity(gaps->sim, search->booking->job, node),
                                         .node = node};
        *known = (struct known_gaps){own->changes, machine->type, need, offer_summarize(&offer, search)};
    }
    return gap_earliest_start(&known->summary, search->length);
}
