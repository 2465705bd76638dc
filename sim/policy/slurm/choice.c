#include "policy/slurm/choice.h"

#include "model/variant.h"

struct stretch {
    uint32_t weight, first, end;
};

struct block {
    uint32_t first, end;
    int64_t tasks, offer;
};

/* One job's choice in progress. */
struct choice {
    struct chooser *chooser;
    const struct avail_bitmaps *avail;
    const struct slurm_job *job;
    end_key gone;
    uint32_t missing;
    bool by_gpus; /* a node's offer is only what the job would take of it */
    bool alike;   /* every node offers the same and takes one task, so vacancies are not worked out */
    bool least_loaded;
};

static int compare_stretches(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight < b->weight ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

bool chooser_init(struct chooser *chooser, const struct node_table *nodes)
{
    struct sim *sim = nodes->sim;
    *chooser = (struct chooser){
        .nodes = nodes,
        .stretches = sim_allocate(sim, nodes->variant->nodeset_count, sizeof *chooser->stretches),
        .blocks = sim_allocate(sim, nodes->count, sizeof *chooser->blocks),
        .loads = sim_allocate(sim, nodes->count, sizeof *chooser->loads),
        .spare = sim_allocate(sim, nodes->count, sizeof *chooser->spare),
        .vacancies = sim_allocate(sim, nodes->count, sizeof *chooser->vacancies),
        .round = nodes_new_set(nodes),
        .chosen = nodes_new_set(nodes),
        .tasks = sim_allocate(sim, nodes->count, sizeof *chooser->tasks),
    };
    if (sim_has_failed(sim))
        return false;
    struct stretch *last = NULL;
    for (uint32_t i = 0; i < nodes->variant->nodeset_count; i++) {
        const struct nodeset *nodeset = &nodes->variant->nodesets[i];
        const uint32_t count = nodeset->static_count + nodeset->dynamic_count;
        if (count == 0)
            continue;
        if (!last || last->weight != nodeset->weight) {
            last = &chooser->stretches[chooser->stretch_count++];
            *last = (struct stretch){.weight = nodeset->weight, .first = nodes->first_of[i]};
        }
        last->end = nodes->first_of[i] + count;
    }
    qsort(chooser->stretches, chooser->stretch_count, sizeof *chooser->stretches, compare_stretches);
    return true;
}

static void take(struct choice *choice, uint32_t node)
{
    const uint32_t room = choice->alike ? 1 : choice->chooser->vacancies[node].tasks;
    const uint32_t tasks = room < choice->missing ? room : choice->missing;
    set_add(choice->chooser->chosen, node);
    choice->chooser->tasks[node] = tasks;
    choice->missing -= tasks;
}

static int64_t offer_of(const struct choice *choice, uint32_t node)
{
    const struct vacancy *vacancy = &choice->chooser->vacancies[node];
    return choice->by_gpus ? (int64_t)vacancy->tasks : vacancy->cpus;
}

static struct block measure(const struct choice *choice, uint32_t first, uint32_t end)
{
    if (choice->alike)
        return (struct block){first, end, end - first, end - first};
    struct block block = {.first = first, .end = end};
    for (uint32_t node = first; node < end; node++) {
        choice->chooser->vacancies[node] =
            avail_vacancy(choice->avail, choice->chooser->nodes, choice->job, node, choice->gone);
        block.tasks += choice->chooser->vacancies[node].tasks;
        block.offer += offer_of(choice, node);
    }
    return block;
}

/* Returns how many blocks the stretches have. Among nodes that are alike, none can beat the first exact fit. */
static size_t cut_blocks(const struct choice *choice, const node_word *usable, const struct stretch *stretch,
                         const struct stretch *stretches_end)
{
    struct block *blocks = choice->chooser->blocks;
    size_t count = 0;
    for (; stretch < stretches_end; stretch++)
        for (uint32_t first = set_next(usable, stretch->first, stretch->end, true); first < stretch->end;) {
            const uint32_t end = set_next(usable, first, stretch->end, false);
            if (choice->alike && end - first == choice->missing) {
                blocks[0] = measure(choice, first, end);
                return 1;
            }
            blocks[count++] = measure(choice, first, end);
            first = set_next(usable, end, stretch->end, true);
        }
    return count;
}

/* The smallest that is enough, else the largest; the first on a tie. A block that is used up has no tasks. */
static struct block *best_block(struct block *blocks, size_t count, uint32_t missing)
{
    struct block *best = NULL;
    int64_t best_score = INT64_MIN;
    for (struct block *block = blocks; block < blocks + count; block++) {
        const int64_t score = block->tasks >= missing ? INT64_MAX - block->offer : block->offer;
        if (block->tasks > 0 && score > best_score) {
            best = block;
            best_score = score;
        }
    }
    return best;
}

static void take_from(struct choice *choice, struct block *block)
{
    uint32_t tightest = SIM_NONE;
    for (uint32_t node = block->first; node < block->end && !choice->alike; node++)
        if (choice->chooser->vacancies[node].tasks >= choice->missing &&
            (tightest == SIM_NONE || offer_of(choice, node) < offer_of(choice, tightest)))
            tightest = node;
    if (tightest != SIM_NONE)
        take(choice, tightest);
    for (uint32_t node = block->first; node < block->end && choice->missing > 0; node++)
        take(choice, node);
    block->tasks = 0;
}

static void take_least_loaded(struct choice *choice, size_t block_count)
{
    struct chooser *chooser = choice->chooser;
    size_t count = 0;
    for (const struct block *block = chooser->blocks; block < chooser->blocks + block_count; block++)
        for (uint32_t node = block->first; node < block->end; node++)
            chooser->loads[count++] = (struct sortable){.major = -(int64_t)chooser->vacancies[node].cpus, .id = node};
    sortables_sort(chooser->loads, chooser->spare, count);
    for (size_t i = 0; i < count && choice->missing > 0; i++)
        take(choice, chooser->loads[i].id);
}

static void choose_by_weight(struct choice *choice, const node_word *usable)
{
    struct chooser *chooser = choice->chooser;
    const struct stretch *end = chooser->stretches + chooser->stretch_count;
    for (const struct stretch *first = chooser->stretches, *next = first; first < end && choice->missing > 0;
         first = next) {
        while (next < end && next->weight == first->weight)
            next++;
        const size_t count = cut_blocks(choice, usable, first, next);
        if (choice->least_loaded) {
            take_least_loaded(choice, count);
            continue;
        }
        for (size_t used = 0; used < count && choice->missing > 0; used++)
            take_from(choice, best_block(chooser->blocks, count, choice->missing));
    }
}

/* Whether each node that the class can use is an empty one of a single type. */
static bool takes_equal_nodes(const struct node_table *nodes, const struct task_class *class)
{
    return nodes->variant->type_count == 1 &&
           (class->exclusive || class->each[SIM_CPU] == nodes->variant->types[0].allocatable[SIM_CPU]);
}

void choose_nodes(struct chooser *chooser, const struct avail_bitmaps *avail, const struct slurm_job *job,
                  const node_word *usable, end_key gone)
{
    const struct node_table *nodes = chooser->nodes;
    const struct task_class *class = jobs_class(nodes->jobs, job);
    struct choice choice = {.chooser = chooser,
                            .avail = avail,
                            .job = job,
                            .gone = gone,
                            .missing = job->tasks,
                            .by_gpus = job->details->wanted.of[SIM_GPU] > 0 && !class->exclusive,
                            .least_loaded = nodes->jobs->config->partitions[job->partition].least_loaded};
    choice.alike =
        avail->most_tasks == 1 && !choice.least_loaded && (choice.by_gpus || takes_equal_nodes(nodes, class));
    set_clear(chooser->chosen, nodes->words);
    if (!nodes->elastic) {
        choose_by_weight(&choice, usable);
        return;
    }
    set_without(chooser->round, usable, nodes->off, nodes->words);
    choose_by_weight(&choice, chooser->round);
    set_both(chooser->round, usable, nodes->off, nodes->words);
    choose_by_weight(&choice, chooser->round);
}
