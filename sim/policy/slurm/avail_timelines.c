/* Keeps the timelines of the avail cache up to date with the nodes' log. */
#include "policy/slurm/avail.h"

static bool out_of_memory(const struct avail_cache *avail_cache)
{
    sim_out_of_memory(avail_cache->nodes->sim);
    return false;
}

/* The nodes whose items in a timeline are out of date. */
struct stale_nodes {
    struct changed_nodes changed;
    uint64_t since;
    uint32_t preemptor; /* the timeline counts its victims as gone */
};

static struct stale_nodes stale_in(const struct avail_cache *avail_cache, const struct node_timeline *timeline,
                                   uint32_t preemptor)
{
    return (struct stale_nodes){nodes_changed(avail_cache->nodes, timeline->changes), timeline->changes, preemptor};
}

/* Gives each once, and adds it to the update. */
static inline bool next_to_update(struct avail_cache *avail_cache, struct stale_nodes *stale, uint32_t *node)
{
    while (changed_next(&stale->changed, node)) {
        if (!sim_set_has(avail_cache->update.nodes, *node) &&
            nodes_changed_for(avail_cache->nodes, stale->preemptor, *node, stale->since)) {
            sim_set_add(avail_cache->update.nodes, *node);
            return true;
        }
    }
    return false;
}

static bool finish_update(struct avail_cache *avail_cache, struct node_timeline *timeline)
{
    timeline->changes = avail_cache->nodes->changes;
    return timeline_update(timeline, &avail_cache->update, avail_cache->nodes->words);
}

static bool update_emptyings(struct avail_cache *avail_cache)
{
    const struct node_table *nodes = avail_cache->nodes;
    struct node_timeline *emptyings = &avail_cache->emptyings;
    if (emptyings->changes == nodes->changes)
        return true;
    struct stale_nodes stale = stale_in(avail_cache, emptyings, PREEMPTS_NOBODY);
    for (uint32_t node = 0; next_to_update(avail_cache, &stale, &node);)
        if (sim_set_has(avail_cache->uniform, node) &&
            !timeline_add(&avail_cache->update, nodes->occupancy->last_end[node], node))
            return false;
    return finish_update(avail_cache, emptyings) && timeline_sum_up(emptyings, nodes->words);
}

bool avail_update_openings(struct avail_cache *avail_cache, struct avail_bitmaps *avail, const struct slurm_job *job)
{
    const struct node_table *nodes = avail_cache->nodes;
    if (avail->openings.changes == nodes->changes)
        return true;
    struct stale_nodes stale = stale_in(avail_cache, &avail->openings, jobs_class(nodes->jobs, job)->preemptor);
    for (uint32_t node = 0; next_to_update(avail_cache, &stale, &node);) {
        const end_key from = nodes_usable_from(nodes, job, node);
        if (from != NO_END_KEY && !timeline_add(&avail_cache->update, from, node))
            return out_of_memory(avail_cache);
    }
    return (finish_update(avail_cache, &avail->openings) && timeline_sum_up(&avail->openings, nodes->words) &&
            (avail->most_tasks == 1 || update_emptyings(avail_cache))) ||
           out_of_memory(avail_cache);
}

static bool update_ends(struct avail_cache *avail_cache, struct node_timeline *ends, uint32_t preemptor)
{
    const struct node_table *nodes = avail_cache->nodes;
    const struct sim_occupant *occupants = nodes->occupancy->occupants;
    struct stale_nodes stale = stale_in(avail_cache, ends, preemptor);
    for (uint32_t node = 0; next_to_update(avail_cache, &stale, &node);)
        for (uint32_t i = nodes->occupancy->first[node]; i; i = occupants[i].next)
            if (!jobs_may_preempt(nodes->jobs, preemptor, jobs_find(nodes->jobs, occupants[i].job)) &&
                !timeline_add(&avail_cache->update, occupants[i].end, node))
                return false;
    return finish_update(avail_cache, ends);
}

const struct node_timeline *avail_ends(struct avail_cache *avail_cache, uint32_t preemptor)
{
    struct node_timeline *ends = &avail_cache->ends[preemptor];
    if (ends->changes == avail_cache->nodes->changes || update_ends(avail_cache, ends, preemptor))
        return ends;
    out_of_memory(avail_cache);
    return NULL;
}
