#include "cluster/cons_tres.h"

/* Neighbouring nodesets of one weight. */
struct weight_range {
    uint32_t weight, first, end;
};

/* Usable nodes that follow one another. */
struct node_run {
    uint32_t first, end;
    int64_t tasks, offer;
};

struct cons_tres {
    struct weight_range *ranges; /* lightest first */
    uint32_t range_count;
    struct node_run *runs;
    struct sim_vacancy *vacancies; /* by node */
    uint32_t *by_load;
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
                             .vacancies = arena_array(arena, cluster->node_count, sizeof *made.vacancies),
                             .by_load = arena_array(arena, cluster->node_count, sizeof *made.by_load)};
    if (!made.ranges || !made.runs || !made.vacancies || !made.by_load)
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

static void take(struct best_fit *fit, uint32_t node)
{
    const uint32_t tasks = smaller(fit->memory->vacancies[node].tasks, fit->missing);
    if (tasks)
        selection_add(fit->selection, node, 1, tasks);
    fit->missing -= tasks;
}

/* In order, with neighbours that take as many tasks in one span. */
static void take_in_order(struct best_fit *fit, uint32_t first, uint32_t end)
{
    const struct sim_vacancy *vacancies = fit->memory->vacancies;
    while (first < end && fit->missing) {
        const uint32_t tasks = smaller(vacancies[first].tasks, fit->missing);
        uint32_t count = 1;
        fit->missing -= tasks;
        for (; first + count < end && vacancies[first + count].tasks == tasks && fit->missing >= tasks; count++)
            fit->missing -= tasks;
        if (tasks)
            selection_add(fit->selection, first, count, tasks);
        first += count;
    }
}

static int64_t offer_of(const struct best_fit *fit, uint32_t node)
{
    const struct sim_vacancy *vacancy = &fit->memory->vacancies[node];
    return fit->by_gpus ? (int64_t)vacancy->tasks : vacancy->free[SIM_CPU];
}

static struct node_run measure(const struct best_fit *fit, uint32_t first, uint32_t end)
{
    if (fit->alike)
        return (struct node_run){first, end, end - first, end - first};
    struct node_run run = {.first = first, .end = end};
    struct sim_vacancy *vacancies = fit->memory->vacancies;
    for (uint32_t node = first; node < end;) {
        const uint32_t alike = selection_alike_until(fit->selection, node, end);
        struct sim_vacancy vacancy = selection_vacancy(fit->selection, node);
        if (fit->selection->layout->tasks == 1)
            vacancy.tasks = smaller(vacancy.tasks, 1);
        for (uint32_t other = node; other < alike; other++)
            vacancies[other] = vacancy;
        run.tasks += (int64_t)vacancy.tasks * (alike - node);
        run.offer += offer_of(fit, node) * (alike - node);
        node = alike;
    }
    return run;
}

/* Returns how many runs the ranges have. Among nodes that are alike, none can beat the first exact fit. */
static size_t list_runs(const struct best_fit *fit, struct node_subset nodes, const struct weight_range *range,
                        const struct weight_range *ranges_end)
{
    struct node_run *runs = fit->memory->runs;
    size_t count = 0;
    for (; range < ranges_end; range++) {
        const uint32_t from = range->first > nodes.first ? range->first : nodes.first;
        const uint32_t stop = smaller(range->end, nodes.end);
        for (uint32_t first = sim_set_next(nodes.set, from, stop, true); first < stop;) {
            const uint32_t end = sim_set_next(nodes.set, first, stop, false);
            if (fit->alike && end - first == fit->missing) {
                runs[0] = measure(fit, first, end);
                return 1;
            }
            runs[count++] = measure(fit, first, end);
            first = sim_set_next(nodes.set, end, stop, true);
        }
    }
    return count;
}

/* The smallest that is enough, else the largest; the first on a tie. A run that is used up has no tasks. */
static struct node_run *best_run(struct node_run *runs, size_t count, uint32_t missing)
{
    struct node_run *best = NULL;
    int64_t best_score = INT64_MIN;
    for (struct node_run *run = runs; run < runs + count; run++) {
        const int64_t score = run->tasks >= missing ? INT64_MAX - run->offer : run->offer;
        if (run->tasks > 0 && score > best_score) {
            best = run;
            best_score = score;
        }
    }
    return best;
}

static void take_from(struct best_fit *fit, struct node_run *run)
{
    run->tasks = 0;
    if (fit->alike) {
        const uint32_t count = smaller(run->end - run->first, fit->missing);
        selection_add(fit->selection, run->first, count, 1);
        fit->missing -= count;
        return;
    }
    uint32_t tightest = SIM_NONE;
    const uint32_t most = fit->selection->view->most_tasks;
    for (uint32_t node = run->first; node < run->end && (!most || fit->missing <= most); node++)
        if (fit->memory->vacancies[node].tasks >= fit->missing &&
            (tightest == SIM_NONE || offer_of(fit, node) < offer_of(fit, tightest)))
            tightest = node;
    if (tightest != SIM_NONE)
        take(fit, tightest);
    take_in_order(fit, run->first, run->end);
}

static int by_free_cpus(const void *left, const void *right, void *context)
{
    const struct sim_vacancy *vacancies = context;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (vacancies[a].free[SIM_CPU] != vacancies[b].free[SIM_CPU])
        return vacancies[a].free[SIM_CPU] > vacancies[b].free[SIM_CPU] ? -1 : 1;
    return (a > b) - (a < b);
}

static void take_least_loaded(struct best_fit *fit, size_t run_count)
{
    struct cons_tres *memory = fit->memory;
    size_t count = 0;
    for (const struct node_run *run = memory->runs; run < memory->runs + run_count; run++)
        for (uint32_t node = run->first; node < run->end; node++)
            memory->by_load[count++] = node;
    qsort_r(memory->by_load, count, sizeof *memory->by_load, by_free_cpus, memory->vacancies);
    for (size_t i = 0; i < count && fit->missing; i++)
        take(fit, memory->by_load[i]);
}

static void take_by_weight(struct best_fit *fit, struct node_subset nodes)
{
    const struct weight_range *const end = fit->memory->ranges + fit->memory->range_count;
    for (const struct weight_range *first = fit->memory->ranges, *next = first; first < end && fit->missing;
         first = next) {
        while (next < end && next->weight == first->weight)
            next++;
        const size_t count = list_runs(fit, nodes, first, next);
        if (fit->least_loaded) {
            take_least_loaded(fit, count);
            continue;
        }
        for (struct node_run *run; fit->missing && (run = best_run(fit->memory->runs, count, fit->missing));)
            take_from(fit, run);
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
