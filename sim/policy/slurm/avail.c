#include "policy/slurm/avail.h"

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

static bool assign_entry(struct avail_cache *avail_cache, uint32_t task_class)
{
    const struct node_table *nodes = avail_cache->nodes;
    while (avail_cache->entry_of.count <= task_class)
        if (!VECTOR_PUSH(avail_cache->entry_of, 0)) {
            sim_out_of_memory(nodes->sim);
            return false;
        }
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
