#include "policy/slurm/outlook.h"

#include "engine/inspect.h"

enum { VIEW_MEMORY = 128 << 20, FEWEST_VIEWS = 4, MOST_VIEWS = 4096 };

static size_t milestone_words(const struct outlook *outlook)
{
    return (outlook->nodes->count / outlook->stride + 1) * outlook->nodes->words;
}

bool outlook_init(struct outlook *outlook, const struct nodes *nodes)
{
    *outlook = (struct outlook){.nodes = nodes, .stride = nodes->words > 4 ? nodes->words : 4};
    const size_t view_bytes = (milestone_words(outlook) + 3 * (size_t)nodes->count + nodes->variant->nodeset_count) * 8;
    const size_t affordable = FEWEST_VIEWS + VIEW_MEMORY / view_bytes;
    outlook->most_views = affordable < MOST_VIEWS ? (uint32_t)affordable : MOST_VIEWS;
    outlook->views = sim_allocate(nodes->sim, outlook->most_views, sizeof *outlook->views);
    outlook->ends = sim_allocate(nodes->sim, nodes->jobs->preemptor_count, sizeof *outlook->ends);
    outlook->revision.nodes = nodes_new_set(nodes);
    return !sim_has_failed(nodes->sim);
}

void outlook_free(struct outlook *outlook)
{
    for (uint32_t i = 0; i < outlook->view_count; i++)
        VECTOR_FREE(outlook->views[i].openings.moments);
    for (uint32_t i = 0; outlook->ends && i < outlook->nodes->jobs->preemptor_count; i++)
        VECTOR_FREE(outlook->ends[i].moments);
    VECTOR_FREE(outlook->view_of);
    VECTOR_FREE(outlook->revision.moments);
}

static bool out_of_memory(const struct outlook *outlook)
{
    run_out_of_memory(outlook->nodes->sim);
    return false;
}

static bool assign_view(struct outlook *outlook, uint32_t task_class)
{
    const struct nodes *nodes = outlook->nodes;
    while (outlook->view_of.count <= task_class)
        if (!VECTOR_PUSH(outlook->view_of, 0))
            return out_of_memory(outlook);
    const bool fresh = outlook->view_count < outlook->most_views;
    const uint32_t index = fresh ? outlook->view_count++ : outlook->next_reused++ % outlook->most_views;
    struct view *view = &outlook->views[index];
    if (fresh) {
        view->usable = nodes_new_set(nodes);
        view->preempting = nodes_new_set(nodes);
        view->capable = nodes_new_set(nodes);
        view->possible = nodes_new_set(nodes);
        view->off_room = sim_allocate(nodes->sim, nodes->variant->nodeset_count, sizeof *view->off_room);
        view->emptied = sim_allocate(nodes->sim, nodes->count, sizeof *view->emptied);
        view->milestones = sim_allocate(nodes->sim, milestone_words(outlook), sizeof *view->milestones);
    }
    /* A view that lacks some of its memory must not be found again. */
    view->task_class = sim_has_failed(nodes->sim) ? SIM_NONE : task_class;
    view->changes = view->supply_changes = view->openings.changes = 0;
    view->most_tasks = 1;
    outlook->view_of.items[task_class] = index;
    return !sim_has_failed(nodes->sim);
}

/* Keeps the first `count` of the nodes from `first` to `end` that are off. */
static void keep_off_nodes(const struct nodes *nodes, node_word *set, uint32_t first, uint32_t end, uint32_t count)
{
    for (uint32_t node = first; node < end; node += WORD_NODES - node % WORD_NODES) {
        const uint32_t base = node - node % WORD_NODES;
        node_word surplus = nodes->off[node / WORD_NODES] >> (node - base) << (node - base);
        if (end - base < WORD_NODES)
            surplus &= ((node_word)1 << (end - base)) - 1;
        const uint32_t here = (uint32_t)__builtin_popcountll(surplus);
        if (here <= count) {
            count -= here;
            continue;
        }
        for (; count > 0; count--)
            surplus &= surplus - 1;
        set[node / WORD_NODES] &= ~surplus;
    }
}

static void take_in_supply(const struct nodes *nodes, struct view *view, const struct slurm_job *job)
{
    set_both(view->possible, nodes->available, nodes_of_partition(nodes, job->partition), nodes->words);
    view->supply_changes = nodes->supply_changes;
    for (uint32_t i = 0; nodes->elastic && i < nodes->variant->nodeset_count; i++) {
        const struct nodeset *nodeset = &nodes->variant->nodesets[i];
        const uint32_t end = nodes->first_of[i] + nodeset->static_count + nodeset->dynamic_count;
        const uint32_t first = set_next(nodes->off, end - nodeset->dynamic_count, end, true);
        if (first == end)
            continue;
        keep_off_nodes(nodes, view->possible, first, end, sim_nodes_obtainable(nodes->sim, job->id, i));
        /* The type that they would be depends on the supply, and the log does not tell of that. */
        const uint32_t room = sim_node_room(nodes->sim, job->id, first);
        if (room != view->off_room[i])
            view->changes = view->openings.changes = 0;
        view->off_room[i] = room;
    }
}

static void take_in_changes(const struct nodes *nodes, struct view *view, const struct slurm_job *job)
{
    const struct task_class *class = jobs_class(nodes->jobs, job);
    struct changed_nodes changed = nodes_changed(nodes, view->changes);
    for (uint32_t node = 0; changed_next(&changed, &node);) {
        const uint32_t most = set_has(nodes->available, node) ? sim_node_room_when_empty(nodes->sim, job->id, node) : 0;
        view->emptied[node].tasks = SIM_NONE;
        set_put(view->capable, node, most > 0);
        set_put(view->usable, node, most > 0 && sim_node_room(nodes->sim, job->id, node) > 0);
        if (class->preemptor != PREEMPTS_NOBODY)
            set_put(view->preempting, node, most > 0 && nodes_vacancy(nodes, job, node, GONE_PREEMPTABLE).tasks > 0);
        if (!class->distinct && most > view->most_tasks)
            view->most_tasks = most;
    }
    view->changes = nodes->changes;
}

struct view *outlook_view(struct outlook *outlook, const struct slurm_job *job)
{
    const uint32_t class = job->task_class;
    if ((class >= outlook->view_of.count || outlook->views[outlook->view_of.items[class]].task_class != class) &&
        !assign_view(outlook, class))
        return NULL;
    struct view *view = &outlook->views[outlook->view_of.items[class]];
    if (view->supply_changes != outlook->nodes->supply_changes)
        take_in_supply(outlook->nodes, view, job);
    if (view->changes != outlook->nodes->changes)
        take_in_changes(outlook->nodes, view, job);
    return view;
}

bool outlook_enough(const struct outlook *outlook, const struct view *view, const struct slurm_job *job,
                    const node_word *usable, departure gone)
{
    const struct nodes *nodes = outlook->nodes;
    const uint32_t count = set_count_both(usable, usable, nodes->words, job->tasks);
    if (count >= job->tasks || count < view_fewest_nodes(view, job))
        return count >= job->tasks;
    uint64_t room = 0;
    FOR_EACH_NODE(node, usable, nodes->count)
    {
        room += view_vacancy(view, nodes, job, node, gone).tasks;
        if (room >= job->tasks)
            return true;
    }
    return false;
}

bool outlook_fits(const struct outlook *outlook, const struct view *view, const struct slurm_job *job,
                  const node_word *allowed, departure gone, node_word *usable)
{
    const node_word *with_room = gone == GONE_NONE ? view->usable : gone == GONE_ALL ? view->capable : view->preempting;
    set_both(usable, with_room, allowed, outlook->nodes->words);
    return outlook_enough(outlook, view, job, usable, gone);
}

bool outlook_look_ahead(struct outlook *outlook, struct view *view, const struct slurm_job *job)
{
    const struct nodes *nodes = outlook->nodes;
    if (view->openings.changes == nodes->changes)
        return true;
    struct revision *revision = &outlook->revision;
    struct changed_nodes changed = nodes_changed(nodes, view->openings.changes);
    for (uint32_t node = 0; changed_next(&changed, &node);) {
        if (set_has(revision->nodes, node))
            continue;
        set_add(revision->nodes, node);
        const departure from = nodes_usable_from(nodes, job, node);
        if (from != NO_DEPARTURE && !VECTOR_PUSH(revision->moments, (struct moment){from, node}))
            return out_of_memory(outlook);
    }
    view->openings.changes = nodes->changes;
    view->milestone_count = 1;
    return timeline_revise(&view->openings, revision, nodes->words) || out_of_memory(outlook);
}

static const node_word *milestone(const struct outlook *outlook, struct view *view, size_t index)
{
    const size_t words = outlook->nodes->words;
    for (; view->milestone_count <= index; view->milestone_count++) {
        node_word *set = view->milestones + view->milestone_count * words;
        const struct moment *openings = view->openings.moments.items + (view->milestone_count - 1) * outlook->stride;
        set_copy(set, set - words, words);
        for (size_t i = 0; i < outlook->stride; i++)
            set_add(set, openings[i].node);
    }
    return view->milestones + index * words;
}

void outlook_usable_by(const struct outlook *outlook, struct view *view, departure gone, const node_word *allowed,
                       node_word *usable)
{
    const size_t count = timeline_count_by(&view->openings, gone), passed = count / outlook->stride;
    set_both(usable, milestone(outlook, view, passed), allowed, outlook->nodes->words);
    for (size_t i = passed * outlook->stride; i < count; i++) {
        const uint32_t node = view->openings.moments.items[i].node;
        usable[node / WORD_NODES] |= allowed[node / WORD_NODES] & (node_word)1 << (node % WORD_NODES);
    }
}

departure outlook_opening(const struct outlook *outlook, struct view *view, const node_word *allowed, uint32_t count)
{
    const size_t total = view->openings.moments.count;
    size_t low = 0, high = total / outlook->stride;
    uint32_t found = 0;
    while (low < high) {
        const size_t middle = (low + high + 1) / 2;
        const uint32_t usable = set_count_both(milestone(outlook, view, middle), allowed, outlook->nodes->words, count);
        if (usable < count) {
            low = middle;
            found = usable;
        } else {
            high = middle - 1;
        }
    }
    for (size_t i = low * outlook->stride; i < total; i++) {
        found += set_has(allowed, view->openings.moments.items[i].node);
        if (found == count)
            return view->openings.moments.items[i].when;
    }
    return NO_DEPARTURE;
}

static bool revise_ends(struct outlook *outlook, struct timeline *ends, uint32_t preemptor)
{
    const struct nodes *nodes = outlook->nodes;
    const struct tenant *tenants = nodes->tenants.items;
    struct revision *revision = &outlook->revision;
    struct changed_nodes changed = nodes_changed(nodes, ends->changes);
    for (uint32_t node = 0; changed_next(&changed, &node);) {
        if (set_has(revision->nodes, node))
            continue;
        set_add(revision->nodes, node);
        for (uint32_t i = nodes->first_tenant[node]; i; i = tenants[i].next)
            if (!jobs_may_preempt(nodes->jobs, preemptor, &nodes->jobs->slots.items[tenants[i].slot]) &&
                !VECTOR_PUSH(revision->moments, (struct moment){tenants[i].end, node}))
                return false;
    }
    ends->changes = nodes->changes;
    return timeline_revise(ends, revision, nodes->words);
}

const struct timeline *outlook_ends(struct outlook *outlook, uint32_t preemptor)
{
    struct timeline *ends = &outlook->ends[preemptor];
    if (ends->changes == outlook->nodes->changes || revise_ends(outlook, ends, preemptor))
        return ends;
    out_of_memory(outlook);
    return NULL;
}
