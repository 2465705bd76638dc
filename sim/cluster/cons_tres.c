#include "cluster/cons_tres.h"
#include "base/heap.h"

/* Neighbouring nodesets of one weight. */
struct weight_range {
    uint32_t weight, first, end;
};

/* Nodes in a row that have one vacancy. */
struct node_stretch {
    uint32_t first, count;
    uint32_t tasks; /* of each node, like the offer */
    int32_t offer;
};

/* Usable nodes that follow one another. */
struct node_run {
    uint32_t first_stretch, end_stretch;
    int64_t tasks, offer;
    uint32_t taken; /* the tasks that it is to get */
};

struct ranked_run {
    int64_t offer;
    uint32_t run;
};

static inline bool offers_more(struct ranked_run a, struct ranked_run b)
{
    return (a.offer > b.offer) | ((a.offer == b.offer) & (a.run < b.run));
}

DEFINE_HEAP(run_heap, struct ranked_run, offers_more, HEAP_UNTRACKED)

struct cons_tres {
    struct weight_range *ranges; /* lightest first */
    uint32_t range_count;

    /* Of the nodes of one weight. Each array has room for all nodes. */
    struct node_stretch *stretches;
    struct node_run *runs;
    struct ranked_run *largest; /* a heap */
    uint32_t stretch_count, run_count;
};

struct best_fit {
    const struct selection *selection;
    struct cons_tres *memory;
    uint32_t missing; /* tasks */
    bool by_gpus;     /* a node's offer is only what the job would take of it */
    bool alike;       /* every node offers the same and takes one task, so vacancies are not asked for */
    bool least_loaded;
};

static int by_weight(const void *left, const void *right)
{
    const struct weight_range *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight < b->weight ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

static struct cons_tres *create(struct cluster *cluster)
{
    struct arena *arena = &cluster->arena;
    struct cons_tres made = {.ranges = arena_array(arena, cluster->variant->nodeset_count, sizeof *made.ranges),
                             .runs = arena_array(arena, cluster->node_count, sizeof *made.runs),
                             .stretches = arena_array(arena, cluster->node_count, sizeof *made.stretches),
                             .largest = arena_array(arena, cluster->node_count, sizeof *made.largest)};
    if (!made.ranges || !made.runs || !made.stretches || !made.largest)
        return NULL;
    struct weight_range *last = NULL;
    for (uint32_t set = 0; set < cluster->variant->nodeset_count; set++) {
        const struct nodeset_state *nodes = &cluster->nodesets[set];
        const uint32_t weight = cluster->variant->nodesets[set].weight;
        if (!nodes->node_count)
            continue;
        if (!last || last->weight != weight) {
            last = &made.ranges[made.range_count++];
            *last = (struct weight_range){.weight = weight, .first = nodes->first_node};
        }
        last->end = nodes->first_node + nodes->node_count;
    }
    qsort(made.ranges, made.range_count, sizeof *made.ranges, by_weight);
    return arena_copy(arena, &made, 1, sizeof made);
}

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* ---- Measuring the runs ---- */

static inline struct node_stretch stretch_of(const struct best_fit *fit, uint32_t first, uint32_t count,
                                             struct sim_vacancy vacancy)
{
    const uint32_t tasks = fit->selection->layout->tasks == 1 ? smaller(vacancy.tasks, 1) : vacancy.tasks;
    return (struct node_stretch){first, count, tasks,
                                 fit->by_gpus && !fit->least_loaded ? (int32_t)tasks : vacancy.free[SIM_CPU]};
}

/* The stretch that begins at the node. The nodes up to `end` are all usable. */
static inline struct node_stretch measure_stretch(const struct best_fit *fit, struct alike_vacancy *known,
                                                  uint32_t node, uint32_t end)
{
    const struct selection *selection = fit->selection;
    const sim_node_word *alike = selection->room ? NULL : selection->view->alike;
    if (fit->alike)
        return (struct node_stretch){node, end - node, 1, 1};
    if (!alike || !sim_set_has(alike, node))
        return stretch_of(fit, node, 1, selection_vacancy(selection, node));
    selection_visit_alike(selection, known, node);
    return stretch_of(fit, node, sim_set_next(alike, node, smaller(end, known->nodeset_end), false) - node,
                      known->vacancy);
}

static inline void add_run(const struct best_fit *fit, struct alike_vacancy *known, uint32_t first, uint32_t end)
{
    struct cons_tres *memory = fit->memory;
    struct node_run run = {.first_stretch = memory->stretch_count, .end_stretch = memory->stretch_count};
    while (first < end) {
        const struct node_stretch stretch = memory->stretches[run.end_stretch++] =
            measure_stretch(fit, known, first, end);
        run.tasks += (int64_t)stretch.tasks * stretch.count;
        run.offer += (int64_t)stretch.offer * stretch.count;
        first += stretch.count;
    }
    memory->stretch_count = run.end_stretch;
    memory->runs[memory->run_count++] = run;
}

/* Among nodes that are alike, none can beat the first exact fit. */
static void list_runs(const struct best_fit *fit, struct node_subset nodes, const struct weight_range *range,
                      const struct weight_range *ranges_end)
{
    struct alike_vacancy known = {0};
    fit->memory->stretch_count = fit->memory->run_count = 0;
    for (; range < ranges_end; range++) {
        const uint32_t from = range->first > nodes.first ? range->first : nodes.first;
        const uint32_t stop = smaller(range->end, nodes.end);
        for (uint32_t first = sim_set_next(nodes.set, from, stop, true); first < stop;) {
            const uint32_t end = sim_set_next(nodes.set, first, stop, false);
            add_run(fit, &known, first, end);
            if (fit->alike && end - first == fit->missing)
                return;
            first = sim_set_next(nodes.set, end, stop, true);
        }
    }
}

/* ---- Choosing among them ---- */

/* Of the runs that are left, the first with the least offer that has room for the tasks, or NULL. `*most` receives the
 * most room that any has. */
static struct node_run *smallest_with_room(const struct cons_tres *memory, uint32_t tasks, int64_t *most)
{
    struct node_run *best = NULL;
    int64_t most_tasks = 0;
    for (struct node_run *run = memory->runs; run < memory->runs + memory->run_count; run++) {
        const int64_t left = run->tasks - run->taken;
        most_tasks = left > most_tasks ? left : most_tasks;
        if (left >= tasks && (!best || run->offer < best->offer))
            best = run;
    }
    *most = most_tasks;
    return best;
}

/* Takes the largest runs whole, until the rest of the tasks fit in one. */
static void share_among_runs(struct best_fit *fit)
{
    struct cons_tres *memory = fit->memory;
    int64_t most = 0;
    struct node_run *last = smallest_with_room(memory, fit->missing, &most);
    size_t ranked = 0;
    for (uint32_t run = 0; !last && run < memory->run_count; run++)
        run_heap_push(memory->largest, ranked++, (struct ranked_run){memory->runs[run].offer, run}, NULL);
    for (; !last && ranked; last = smallest_with_room(memory, fit->missing, &most)) {
        while (ranked && fit->missing > most) {
            struct node_run *run = &memory->runs[run_heap_pop(memory->largest, ranked--, NULL).run];
            run->taken = (uint32_t)run->tasks;
            fit->missing -= run->taken;
        }
    }
    if (last) {
        last->taken = fit->missing;
        fit->missing = 0;
    }
}

/* Fills one node after another. Returns how many tasks are left. */
static uint32_t fill_stretches(const struct best_fit *fit, const struct node_stretch *stretch,
                               const struct node_stretch *end, uint32_t tasks)
{
    for (; stretch < end && tasks; stretch++) {
        const bool whole = (uint64_t)stretch->count * stretch->tasks <= tasks;
        const uint32_t full = !stretch->tasks ? 0 : whole ? stretch->count : tasks / stretch->tasks;
        if (full)
            selection_add(fit->selection, stretch->first, full, stretch->tasks);
        tasks -= full * stretch->tasks;
        if (whole || !tasks)
            continue;
        selection_add(fit->selection, stretch->first + full, 1, tasks);
        return 0;
    }
    return tasks;
}

/* The tasks go to the tightest node that has room for all of them, else to the nodes in order. */
static void take_from(const struct best_fit *fit, const struct node_run *run)
{
    const struct node_stretch *first = fit->memory->stretches + run->first_stretch;
    const struct node_stretch *end = fit->memory->stretches + run->end_stretch, *tightest = NULL;
    for (const struct node_stretch *stretch = first; run->taken < run->tasks && stretch < end; stretch++)
        if (stretch->tasks >= run->taken && (!tightest || stretch->offer < tightest->offer))
            tightest = stretch;
    fill_stretches(fit, tightest ? tightest : first, end, run->taken);
}

static void take_best_fit(struct best_fit *fit)
{
    share_among_runs(fit);
    for (const struct node_run *run = fit->memory->runs; run < fit->memory->runs + fit->memory->run_count; run++)
        if (run->taken)
            take_from(fit, run);
}

static int by_largest_offer(const void *left, const void *right)
{
    const struct node_stretch *a = left, *b = right;
    if (a->offer != b->offer)
        return a->offer > b->offer ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

static void take_least_loaded(struct best_fit *fit)
{
    struct node_stretch *stretches = fit->memory->stretches;
    qsort(stretches, fit->memory->stretch_count, sizeof *stretches, by_largest_offer);
    fit->missing = fill_stretches(fit, stretches, stretches + fit->memory->stretch_count, fit->missing);
}

static void take_by_weight(struct best_fit *fit, struct node_subset nodes)
{
    const struct weight_range *const end = fit->memory->ranges + fit->memory->range_count;
    for (const struct weight_range *first = fit->memory->ranges, *next = first; first < end && fit->missing;
         first = next) {
        while (next < end && next->weight == first->weight)
            next++;
        list_runs(fit, nodes, first, next);
        if (fit->least_loaded)
            take_least_loaded(fit);
        else
            take_best_fit(fit);
    }
}

/* Whether each node that the job can use is an empty one of a single type. */
static bool takes_equal_nodes(const struct variant *variant, const struct job_layout *layout)
{
    return variant->type_count == 1 &&
           (layout->exclusive || layout->task_groups[0].need[SIM_CPU] == variant->types[0].allocatable[SIM_CPU]);
}

static uint32_t take_nodes(const struct selection *selection, struct node_subset nodes, uint32_t tasks,
                           bool least_loaded)
{
    struct selector *selector = selection->selector;
    struct cluster *cluster = selector->cluster;
    const struct job_layout *layout = selection->layout;
    if (!selector->cons_tres)
        selector->cons_tres = create(cluster);
    cluster->out_of_memory |= !selector->cons_tres;
    if (!selector->cons_tres)
        return tasks;
    struct best_fit fit = {.selection = selection,
                           .memory = selector->cons_tres,
                           .missing = tasks,
                           .by_gpus = layout->counted[SIM_GPU] > 0 && !layout->exclusive,
                           .least_loaded = least_loaded};
    const bool one_to_a_node = layout->distinct || layout->tasks == 1 || selection->view->most_tasks == 1;
    fit.alike = one_to_a_node && !least_loaded && (fit.by_gpus || takes_equal_nodes(cluster->variant, layout));
    if (!cluster->elastic) {
        take_by_weight(&fit, nodes);
        return fit.missing;
    }
    const struct node_subset round = {selector->round, nodes.first, nodes.end};
    sim_set_without(selector->round, nodes.set, cluster->off, selector->words);
    take_by_weight(&fit, round);
    sim_set_both(selector->round, nodes.set, cluster->off, selector->words);
    take_by_weight(&fit, round);
    return fit.missing;
}

uint32_t cons_tres_take(const struct selection *selection, struct node_subset nodes, uint32_t tasks)
{
    return take_nodes(selection, nodes, tasks, false);
}

uint32_t cons_tres_take_least_loaded(const struct selection *selection, struct node_subset nodes, uint32_t tasks)
{
    return take_nodes(selection, nodes, tasks, true);
}
