#include "policy/slurm/avail.h"
#include "policy/slurm/topology.h"

enum { CACHE_BYTES = 128 << 20, FEWEST_ENTRIES = 4 };

bool avail_init(struct avail_cache *avail_cache, const struct node_table *nodes, uint32_t most_entries)
{
    *avail_cache = (struct avail_cache){.nodes = nodes};
    const size_t entry_bytes = (4 * nodes->words + 4 * (size_t)nodes->count + nodes->nodeset_count) * 8;
    const size_t affordable = FEWEST_ENTRIES + CACHE_BYTES / entry_bytes;
    avail_cache->most_entries = affordable < most_entries ? (uint32_t)affordable : most_entries;
    avail_cache->entries = sim_allocate(nodes->sim, avail_cache->most_entries, sizeof *avail_cache->entries);
    avail_cache->ends = sim_allocate(nodes->sim, nodes->jobs->preemptor_count, sizeof *avail_cache->ends);
    avail_cache->update.nodes = nodes_new_set(nodes);
    return !sim_has_failed(nodes->sim);
}

void avail_free(struct avail_cache *avail_cache)
{
    for (uint32_t i = 0; i < avail_cache->entry_count; i++)
        VECTOR_FREE(avail_cache->entries[i].openings.list);
    for (uint32_t i = 0; avail_cache->ends && i < avail_cache->nodes->jobs->preemptor_count; i++)
        VECTOR_FREE(avail_cache->ends[i].list);
    VECTOR_FREE(avail_cache->entry_of);
    VECTOR_FREE(avail_cache->update.list);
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
        avail->emptied = sim_allocate(nodes->sim, nodes->count, sizeof *avail->emptied);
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

static void take_in_changes(const struct node_table *nodes, struct avail_bitmaps *avail, const struct slurm_job *job)
{
    const struct task_class *class = jobs_class(nodes->jobs, job);
    struct changed_nodes changed = nodes_changed(nodes, avail->changes);
    for (uint32_t node = 0; changed_next(&changed, &node);) {
        const uint32_t most =
            sim_set_has(nodes->available, node) ? sim_node_room_when_empty(nodes->sim, job->id, node) : 0;
        avail->emptied[node].tasks = SIM_NONE;
        sim_set_put(avail->capable, node, most > 0);
        sim_set_put(avail->usable, node, most > 0 && nodes_vacancy(nodes, job, node, GONE_NONE).tasks > 0);
        if (class->preemptor != PREEMPTS_NOBODY)
            sim_set_put(avail->preempting, node,
                        most > 0 && nodes_vacancy(nodes, job, node, GONE_PREEMPTABLE).tasks > 0);
        if (!class->distinct && most > avail->most_tasks)
            avail->most_tasks = most;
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
    if (avail->supply_changes != avail_cache->nodes->supply_changes)
        take_in_supply(avail_cache->nodes, avail, job);
    if (avail->changes != avail_cache->nodes->changes)
        take_in_changes(avail_cache->nodes, avail, job);
    return avail;
}

/* The selector's view of the nodes for one job. */
struct vacancy_query {
    const struct node_table *nodes;
    const struct avail_bitmaps *avail;
    const struct slurm_job *job;
    end_key gone;
};

static struct sim_vacancy vacancy_of(void *context, uint32_t node)
{
    const struct vacancy_query *query = context;
    if (query->nodes->occupancy->last_end[node] > (query->gone > 0 ? query->gone : 0))
        return nodes_vacancy(query->nodes, query->job, node, query->gone);
    struct sim_vacancy *emptied = &query->avail->emptied[node];
    if (emptied->tasks == SIM_NONE)
        *emptied = nodes_vacancy(query->nodes, query->job, node, GONE_ALL);
    return *emptied;
}

/* Nodes of one type that are empty by then are alike. */
static uint32_t alike_until(void *context, uint32_t node, uint32_t end)
{
    const struct vacancy_query *query = context;
    const struct sim_nodeset_info *nodeset = &query->nodes->nodesets[query->nodes->all[node].nodeset];
    const int64_t *last_end = query->nodes->occupancy->last_end;
    const end_key gone = query->gone > 0 ? query->gone : 0;
    if (last_end[node] > gone || nodeset->type_count > 1 || nodeset->dynamic_count)
        return node + 1;
    end = end < nodeset->first_node + nodeset->static_count ? end : nodeset->first_node + nodeset->static_count;
    while (++node < end && last_end[node] <= gone)
        continue;
    return node;
}

static inline struct sim_availability view_of(struct vacancy_query *query, const sim_node_word *usable)
{
    const struct slurm_config *config = query->nodes->jobs->config;
    const bool least_loaded = config->partitions[query->job->partition].least_loaded;
    /* Copying it is quicker than clearing a new one, and this is asked very often. */
    static const struct sim_availability usual = {
        .vacancy = vacancy_of, .alike_until = alike_until, .rule = SIM_SELECT_CONS_TRES};
    struct sim_availability view = usual;
    view.nodes = usable;
    view.context = query;
    view.most_tasks = query->avail->most_tasks;
    if (least_loaded)
        view.rule = SIM_SELECT_LEAST_LOADED;
    if (query->nodes->gang)
        view.alike_until = NULL;
    if (config->has_topology)
        topology_narrow_view(query->nodes->jobs, query->job, query->gone, &view);
    return view;
}

bool avail_is_enough(const struct avail_cache *avail_cache, const struct avail_bitmaps *avail,
                     const struct slurm_job *job, const sim_node_word *usable, end_key gone)
{
    struct vacancy_query query = {avail_cache->nodes, avail, job, gone};
    const struct sim_availability view = view_of(&query, usable);
    return sim_select_fits(avail_cache->nodes->sim, job->id, &view);
}

const struct sim_selection *avail_select(const struct avail_cache *avail_cache, const struct avail_bitmaps *avail,
                                         const struct slurm_job *job, const sim_node_word *usable, end_key gone)
{
    struct vacancy_query query = {avail_cache->nodes, avail, job, gone};
    const struct sim_availability view = view_of(&query, usable);
    return sim_select_nodes(avail_cache->nodes->sim, job->id, &view);
}

bool avail_fits(const struct avail_cache *avail_cache, const struct avail_bitmaps *avail, const struct slurm_job *job,
                const sim_node_word *allowed, end_key gone, sim_node_word *usable)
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
    sim_set_both(usable, with_room, allowed, avail_cache->nodes->words);
    return avail_is_enough(avail_cache, avail, job, usable, gone);
}

bool avail_update_openings(struct avail_cache *avail_cache, struct avail_bitmaps *avail, const struct slurm_job *job)
{
    const struct node_table *nodes = avail_cache->nodes;
    if (avail->openings.changes == nodes->changes)
        return true;
    struct timeline_update *update = &avail_cache->update;
    struct changed_nodes changed = nodes_changed(nodes, avail->openings.changes);
    for (uint32_t node = 0; changed_next(&changed, &node);) {
        if (sim_set_has(update->nodes, node))
            continue;
        sim_set_add(update->nodes, node);
        const end_key from = nodes_usable_from(nodes, job, node);
        if (from != NO_END_KEY && !VECTOR_PUSH(update->list, (struct timed_node){from, node}))
            return out_of_memory(avail_cache);
    }
    avail->openings.changes = nodes->changes;

    return timeline_update(&avail->openings, update, nodes->words) || out_of_memory(avail_cache);
}

void avail_add_openings(const struct avail_bitmaps *avail, size_t *opened, end_key gone, const sim_node_word *allowed,
                        sim_node_word *usable)
{
    const struct timed_node *openings = avail->openings.list.items;
    size_t at = *opened;
    for (const size_t end = timeline_count_by(&avail->openings, gone); at < end; at++)
        if (sim_set_has(allowed, openings[at].node))
            sim_set_add(usable, openings[at].node);
    *opened = at;
}

end_key avail_first_opening(const struct avail_bitmaps *avail, const sim_node_word *allowed, uint32_t count)
{
    const struct timed_node *openings = avail->openings.list.items;
    for (size_t i = 0; i < avail->openings.list.count; i++) {
        count -= sim_set_has(allowed, openings[i].node);
        if (count == 0)
            return openings[i].when;
    }
    return NO_END_KEY;
}

static bool update_ends(struct avail_cache *avail_cache, struct node_timeline *ends, uint32_t preemptor)
{
    const struct node_table *nodes = avail_cache->nodes;
    const struct sim_occupant *occupants = nodes->occupancy->occupants;
    struct timeline_update *update = &avail_cache->update;
    struct changed_nodes changed = nodes_changed(nodes, ends->changes);
    for (uint32_t node = 0; changed_next(&changed, &node);) {
        if (sim_set_has(update->nodes, node))
            continue;
        sim_set_add(update->nodes, node);
        for (uint32_t i = nodes->occupancy->first[node]; i; i = occupants[i].next)
            if (!jobs_may_preempt(nodes->jobs, preemptor, jobs_find(nodes->jobs, occupants[i].job)) &&
                !VECTOR_PUSH(update->list, (struct timed_node){occupants[i].end, node}))
                return false;
    }
    ends->changes = nodes->changes;
    return timeline_update(ends, update, nodes->words);
}

const struct node_timeline *avail_ends(struct avail_cache *avail_cache, uint32_t preemptor)
{
    struct node_timeline *ends = &avail_cache->ends[preemptor];
    if (ends->changes == avail_cache->nodes->changes || update_ends(avail_cache, ends, preemptor))
        return ends;
    out_of_memory(avail_cache);
    return NULL;
}
