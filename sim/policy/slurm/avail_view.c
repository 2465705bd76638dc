/* The avail bitmaps as the node selector sees them. */
#include "policy/slurm/avail.h"

#include "base/processor.h"
#include "policy/slurm/topology.h"

struct vacancy_query {
    const struct node_table *nodes;
    const struct avail_bitmaps *avail;
    const struct slurm_job *job;
    end_key gone;
};

/* The vacancy stays the same between the ends of two of the node's jobs. */
static void learn_vacancy(const struct vacancy_query *query, uint32_t node, struct known_vacancy *known)
{
    const struct sim_occupancy *occupancy = query->nodes->occupancy;
    const uint32_t first = occupancy->first[node];
    const bool preempts =
        first && (query->nodes->gang || jobs_class(query->nodes->jobs, query->job)->preemptor != PREEMPTS_NOBODY);
    *known = (struct known_vacancy){preempts ? GONE_PREEMPTABLE : GONE_NONE, NO_END_KEY,
                                    nodes_vacancy(query->nodes, query->job, node, first ? query->gone : GONE_ALL)};
    if (preempts && query->gone == GONE_NONE) {
        known->from = GONE_NONE;
        known->until = GONE_PREEMPTABLE;
        return;
    }
    for (uint32_t i = first; i && known->until == NO_END_KEY; i = occupancy->occupants[i].next)
        *(occupancy->occupants[i].end <= query->gone ? &known->from : &known->until) = occupancy->occupants[i].end;
}

static struct sim_vacancy vacancy_of(void *context, uint32_t node)
{
    const struct vacancy_query *query = context;
    struct known_vacancy *known = &query->avail->known[node];
    if (query->gone < GONE_NONE)
        return nodes_vacancy(query->nodes, query->job, node, query->gone);
    if (!sim_set_has(query->avail->has_known, node) || query->gone < known->from || query->gone >= known->until) {
        learn_vacancy(query, node, known);
        sim_set_add(query->avail->has_known, node);
    }
    return known->vacancy;
}

/* As many as are known of the usable nodes that are empty by then and alike. */
static inline const sim_node_word *alike_nodes(const struct avail_cache *avail_cache, const struct vacancy_query *query,
                                               const sim_node_word *usable)
{
    if (query->gone == GONE_ALL)
        return avail_cache->uniform;
    if (query->gone <= GONE_PREEMPTABLE || query->avail->most_tasks == 1 ||
        avail_cache->emptyings.changes != query->nodes->changes)
        return query->avail->empty;
    timeline_nodes_by(&avail_cache->emptyings, query->gone, usable, avail_cache->alike);
    return avail_cache->alike;
}

ALWAYS_INLINED void fill_view(const struct avail_cache *avail_cache, struct vacancy_query *query,
                              struct sim_availability *view)
{
    const struct slurm_config *config = query->nodes->jobs->config;
    view->vacancy = vacancy_of;
    view->context = query;
    view->alike = alike_nodes(avail_cache, query, view->nodes);
    view->most_tasks = query->avail->most_tasks;
    view->rule =
        config->partitions[query->job->partition].least_loaded ? SIM_SELECT_LEAST_LOADED : SIM_SELECT_CONS_TRES;
    if (config->has_topology)
        topology_narrow_view(query->nodes->jobs, query->job, query->gone, view);
}

bool avail_is_enough(const struct avail_cache *avail_cache, const struct avail_bitmaps *avail,
                     const struct slurm_job *job, const sim_node_word *usable, end_key gone)
{
    struct vacancy_query query = {avail_cache->nodes, avail, job, gone};
    struct sim_availability view = {.nodes = usable};
    fill_view(avail_cache, &query, &view);
    return sim_select_fits(avail_cache->nodes->sim, job->id, &view);
}

const struct sim_selection *avail_select(const struct avail_cache *avail_cache, const struct avail_bitmaps *avail,
                                         const struct slurm_job *job, const sim_node_word *usable, end_key gone)
{
    struct vacancy_query query = {avail_cache->nodes, avail, job, gone};
    struct sim_availability view = {.nodes = usable};
    fill_view(avail_cache, &query, &view);
    return sim_select_nodes(avail_cache->nodes->sim, job->id, &view);
}

WITH_BIT_INSTRUCTIONS bool avail_fits(const struct avail_cache *avail_cache, const struct avail_bitmaps *avail,
                                      const struct slurm_job *job, const sim_node_word *allowed, end_key gone,
                                      sim_node_word *usable)
{
    if (gone == GONE_SUSPENDABLE) {
        sim_set_both(usable, avail->preempting, allowed, avail_cache->nodes->words);
        SIM_FOR_EACH_NODE(node, usable, avail_cache->nodes->count)
        {
            sim_set_put(usable, node, nodes_vacancy(avail_cache->nodes, job, node, gone).tasks > 0);
        }
        return avail_is_enough(avail_cache, avail, job, usable, gone);
    }
    const sim_node_word *with_room = gone == GONE_NONE  ? avail->usable
                                     : gone == GONE_ALL ? avail->capable
                                                        : avail->preempting;
    const uint32_t fewest = avail_fewest_nodes(avail, job);
    sim_set_both(usable, with_room, allowed, avail_cache->nodes->words);
    return sim_set_count_both(usable, usable, avail_cache->nodes->words, fewest) >= fewest &&
           avail_is_enough(avail_cache, avail, job, usable, gone);
}
