#include "policy/slurm/avail.h"
#include "base/processor.h"
#include "policy/slurm/topology.h"

enum { CACHE_BYTES = 128 << 20, FEWEST_ENTRIES = 4 };

bool avail_init(struct avail_cache *avail_cache, const struct node_table *nodes, uint32_t most_entries)
{
    *avail_cache = (struct avail_cache){.nodes = nodes};
    const size_t entry_bytes = (6 * nodes->words + 9 * (size_t)nodes->count + nodes->nodeset_count) * 8;
    const size_t affordable = FEWEST_ENTRIES + CACHE_BYTES / entry_bytes;
    avail_cache->most_entries = affordable < most_entries ? (uint32_t)affordable : most_entries;
    avail_cache->entries = sim_allocate(nodes->sim, avail_cache->most_entries, sizeof *avail_cache->entries);
    avail_cache->ends = sim_allocate(nodes->sim, nodes->jobs->preemptor_count, sizeof *avail_cache->ends);
    avail_cache->update.nodes = nodes_new_set(nodes);
    avail_cache->alike = nodes_new_set(nodes);
    avail_cache->uniform = nodes_new_set(nodes);
    for (uint32_t i = 0; avail_cache->uniform && !nodes->gang && i < nodes->nodeset_count; i++) {
        const struct sim_nodeset_info *nodeset = &nodes->nodesets[i];
        if (nodeset->type_count == 1 && nodeset->dynamic_count == 0)
            sim_set_put_range(avail_cache->uniform, nodeset->first_node, nodeset->static_count, true);
    }
    return !sim_has_failed(nodes->sim);
}

void avail_free(struct avail_cache *avail_cache)
{
    for (uint32_t i = 0; i < avail_cache->entry_count; i++)
        timeline_free(&avail_cache->entries[i].openings);
    for (uint32_t i = 0; avail_cache->ends && i < avail_cache->nodes->jobs->preemptor_count; i++)
        timeline_free(&avail_cache->ends[i]);
    timeline_free(&avail_cache->emptyings);
    VECTOR_FREE(avail_cache->entry_of);
    VECTOR_FREE(avail_cache->update.list);
    VECTOR_FREE(avail_cache->update.merged);
}

static bool out_of_memory(const struct avail_cache *avail_cache)
{
    sim_out_of_memory(avail_cache->nodes->sim);
    return false;
}

static bool assign_entry(struct avail_cache *avail_cache, uint32_t task_class)
{
    const struct node_table *nodes = avail_cache->nodes;
    while (avail_cache->entry_of.count <= task_class)
        if (!VECTOR_PUSH(avail_cache->entry_of, 0))
            return out_of_memory(avail_cache);
    const bool fresh = avail_cache->entry_count < avail_cache->most_entries;
    const uint32_t index = fresh ? avail_cache->entry_count++ : avail_cache->next_reused++ % avail_cache->most_entries;
    struct avail_bitmaps *avail = &avail_cache->entries[index];
    if (fresh) {
        avail->usable = nodes_new_set(nodes);
        avail->preempting = nodes_new_set(nodes);
        avail->capable = nodes_new_set(nodes);
        avail->possible = nodes_new_set(nodes);
        avail->off_room = sim_allocate(nodes->sim, nodes->nodeset_count, sizeof *avail->off_room);
        avail->empty = nodes_new_set(nodes);
        avail->has_known = nodes_new_set(nodes);
        avail->known = sim_allocate(nodes->sim, nodes->count, sizeof *avail->known);
    }
    /* An entry that lacks some of its memory must not be found again. */
    avail->task_class = sim_has_failed(nodes->sim) ? SIM_NONE : task_class;
    avail->changes = avail->supply_changes = avail->openings.changes = 0;
    avail->most_tasks = 1;
    avail_cache->entry_of.items[task_class] = index;
    return !sim_has_failed(nodes->sim);
}

/* Keeps the first `count` of the nodes from `first` to `end` that are off. */
static void keep_off_nodes(const struct node_table *nodes, sim_node_word *set, uint32_t first, uint32_t end,
                           uint32_t count)
{
    for (uint32_t node = first; node < end; node += SIM_WORD_NODES - node % SIM_WORD_NODES) {
        const uint32_t base = node - node % SIM_WORD_NODES;
        sim_node_word surplus = nodes->off[node / SIM_WORD_NODES] >> (node - base) << (node - base);
        if (end - base < SIM_WORD_NODES)
            surplus &= ((sim_node_word)1 << (end - base)) - 1;
        const uint32_t here = (uint32_t)__builtin_popcountll(surplus);
        if (here <= count) {
            count -= here;
            continue;
        }
        for (; count > 0; count--)
            surplus &= surplus - 1;
        set[node / SIM_WORD_NODES] &= ~surplus;
    }
}

static void take_in_supply(const struct node_table *nodes, struct avail_bitmaps *avail, const struct slurm_job *job)
{
    sim_set_both(avail->possible, nodes->available, nodes_of_partition(nodes, job->partition), nodes->words);
    avail->supply_changes = nodes->supply_changes;
    for (uint32_t i = 0; nodes->elastic && i < nodes->nodeset_count; i++) {
        const struct sim_nodeset_info *nodeset = &nodes->nodesets[i];
        const uint32_t end = nodeset->first_node + nodeset->static_count + nodeset->dynamic_count;
        const uint32_t first = sim_set_next(nodes->off, end - nodeset->dynamic_count, end, true);
        if (first == end)
            continue;
        keep_off_nodes(nodes, avail->possible, first, end, sim_nodes_obtainable(nodes->sim, job->id, i));
        /* The type that they would be depends on the supply, and the log does not tell of that. */
        const uint32_t room = nodes_vacancy(nodes, job, first, GONE_NONE).tasks;
        if (room != avail->off_room[i])
            avail->changes = avail->openings.changes = 0;
        avail->off_room[i] = room;
    }
}

/* Most nodes of a busy cluster plainly lack something, which needs no call to the engine. */
static inline bool has_room_now(const struct node_table *nodes, const struct task_class *class,
                                const struct slurm_job *job, uint32_t node)
{
    if (nodes->gang)
        return nodes_vacancy(nodes, job, node, GONE_NONE).tasks > 0;
    const struct sim_node *own = &nodes->all[node];
    bool lacks = class->exclusive;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        lacks |= own->free[r] < class->each[r];
    return !(lacks && own->jobs) && sim_node_room(nodes->sim, job->id, node) > 0;
}

/* With `same_machines`, only jobs have come and gone. */
static void take_in_changes(const struct avail_cache *avail_cache, struct avail_bitmaps *avail,
                            const struct slurm_job *job, bool same_machines)
{
    const struct node_table *nodes = avail_cache->nodes;
    const struct task_class *class = jobs_class(nodes->jobs, job);
    struct changed_nodes changed = nodes_changed(nodes, avail->changes);
    for (uint32_t node = 0; changed_next(&changed, &node);) {
        if (!same_machines) {
            const uint32_t most =
                sim_set_has(nodes->available, node) ? sim_node_room_when_empty(nodes->sim, job->id, node) : 0;
            sim_set_put(avail->capable, node, most > 0);
            if (!class->distinct && most > avail->most_tasks)
                avail->most_tasks = most;
        }
        const bool capable = sim_set_has(avail->capable, node);
        sim_set_put(avail->usable, node, capable && has_room_now(nodes, class, job, node));
        sim_set_put(avail->empty, node, sim_set_has(avail_cache->uniform, node) && !nodes->all[node].jobs);
        if (class->preemptor != PREEMPTS_NOBODY && nodes_changed_for(nodes, class->preemptor, node, avail->changes))
            sim_set_put(avail->preempting, node,
                        capable && nodes_vacancy(nodes, job, node, GONE_PREEMPTABLE).tasks > 0);
        sim_set_put(avail->has_known, node, false);
    }
    avail->changes = nodes->changes;
}

struct avail_bitmaps *avail_for_job(struct avail_cache *avail_cache, const struct slurm_job *job)
{
    const uint32_t class = job->task_class;
    if ((class >= avail_cache->entry_of.count ||
         avail_cache->entries[avail_cache->entry_of.items[class]].task_class != class) &&
        !assign_entry(avail_cache, class))
        return NULL;
    struct avail_bitmaps *avail = &avail_cache->entries[avail_cache->entry_of.items[class]];
    const bool same_supply = avail->supply_changes == avail_cache->nodes->supply_changes;
    if (!same_supply)
        take_in_supply(avail_cache->nodes, avail, job);
    if (avail->changes != avail_cache->nodes->changes)
        take_in_changes(avail_cache, avail, job, same_supply && !avail_cache->nodes->elastic);
    return avail;
}

/* The selector's view of the nodes for one job. */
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
