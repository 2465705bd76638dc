/* The cluster's indexes answer as the selector's general path does, under every placement and any mask. */
#include "cluster/fit.h"
#include "cluster/fragmentation.h"
#include "cluster/select.h"
#include "engine/state.h"
#include "tests/support/drawn.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(select, .timeout = 600);

enum { SEEDS = 400, MOST_TEST_NODES = 256, WORDS = MOST_TEST_NODES / SIM_WORD_NODES };

static struct {
    size_t chosen[PLACEMENT_LEAST_FRAGMENTATION + 1], refused, masked, weighed;
    const struct drawn *drawn;
} seen;

struct comparer {
    struct sim *sim;
    bool *waits;
    uint64_t noise;
    const struct job_layout *layout;
};

static struct sim_vacancy present_vacancy(void *context, uint32_t node)
{
    const struct comparer *comparer = context;
    const struct cluster *cluster = &comparer->sim->cluster;
    const struct sim_node *own = &cluster->resources.nodes[node];
    const struct eligible_group *eligible =
        own->state <= SIM_NODE_BOOTING ? comparer->layout->eligible_of[cluster->group_of[node]] : NULL;
    struct sim_vacancy vacancy = {
        .tasks = eligible ? resources_room(&cluster->resources, node, comparer->layout, eligible, 0) : 0};
    memcpy(vacancy.free, own->free, sizeof vacancy.free);
    return vacancy;
}

static void compare_choices(struct comparer *comparer, const struct node_choice *general)
{
    struct placer *placer = &comparer->sim->placer;
    int64_t tasks[MOST_TEST_NODES] = {0};
    place_choose(placer, comparer->layout, REACH_BOOTING);
    for (const struct allocation *own = placer->chosen.items; own < placer->chosen.items + placer->chosen.count; own++)
        for (uint32_t node = own->first; node < own->first + own->count; node++)
            tasks[node] += own->tasks;
    for (const struct sim_span *span = general->spans.items; span < general->spans.items + general->spans.count; span++)
        for (uint32_t node = span->first; node < span->first + span->count; node++)
            tasks[node] -= span->tasks;
    for (uint32_t node = 0; node < MOST_TEST_NODES; node++)
        if (tasks[node])
            cr_assert_fail("the paths differ on node %u; " DRAWN_FORMAT, node, DRAWN_ARGUMENTS(seen.drawn));
    seen.chosen[comparer->sim->variant->placement]++;
    seen.masked += comparer->layout->allowed != NULL;
}

static void compare(struct comparer *comparer, const struct job_layout *layout)
{
    struct cluster *cluster = &comparer->sim->cluster;
    sim_node_word nodes[WORDS] = {0};
    comparer->layout = layout;
    for (uint32_t node = 0; node < cluster->node_count; node++)
        sim_set_put(nodes, node, present_vacancy(comparer, node).tasks);
    const struct sim_availability view = {.nodes = nodes, .vacancy = present_vacancy, .context = comparer};
    struct node_choice *choice = &cluster->selector->for_policy;
    const bool fits = fit_now(cluster, layout, REACH_BOOTING);
    if (fits != select_fits(cluster->selector, layout, &view) ||
        fits != select_nodes(cluster->selector, layout, &view, choice))
        cr_assert_fail("the paths differ on whether it fits; " DRAWN_FORMAT, DRAWN_ARGUMENTS(seen.drawn));
    seen.refused += !fits;
    if (fits)
        compare_choices(comparer, choice);
    if (fits || !fit_now(cluster, layout, REACH_NEW))
        return;
    const struct placer *placer = &comparer->sim->placer;
    place_choose(&comparer->sim->placer, layout, REACH_NEW);
    for (size_t i = 0; i < placer->fresh.count; i++)
        cr_assert(layout_allows(layout, placer->fresh.items[i].node) &&
                  sim_set_has(cluster->off, placer->fresh.items[i].node));
}

static void compare_weighings(struct comparer *comparer)
{
    struct cluster *cluster = &comparer->sim->cluster;
    const struct job_layout *layout = comparer->layout;
    for (uint32_t node = 0; cluster->common_tasks && node < cluster->node_count; node++) {
        if (!present_vacancy(comparer, node).tasks)
            continue;
        struct allocation kept = {
            .first = node, .count = 1, .tasks = 1, .eligible = layout->eligible_of[cluster->group_of[node]]};
        struct allocation anew = kept;
        const int64_t rise = fragmentation_rise(cluster, &cluster->resources, layout, &kept);
        if (rise != fragmentation_rise_anew(cluster, &cluster->resources, layout, &anew) || kept.device != anew.device)
            cr_assert_fail("the cache is wrong about node %u; " DRAWN_FORMAT, node, DRAWN_ARGUMENTS(seen.drawn));
        seen.weighed++;
    }
}

static uint32_t draw_mask(struct comparer *comparer)
{
    sim_node_word allowed[WORDS] = {0};
    for (uint32_t node = 0; node < sim_node_count(comparer->sim); node++) {
        comparer->noise = comparer->noise * 6364136223846793005U + 1;
        sim_set_put(allowed, node, comparer->noise >> 62);
    }
    return shapes_node_mask(&comparer->sim->shapes, allowed);
}

static void *create(struct sim *sim)
{
    struct comparer *comparer = sim_allocate(sim, 1, sizeof *comparer);
    *comparer = (struct comparer){.sim = sim, .waits = sim_allocate(sim, sim_job_count(sim), sizeof(bool))};
    cr_assert_leq(sim_node_count(sim), MOST_TEST_NODES);
    sim->cluster.places = 0;
    return comparer;
}

static void submit(void *state, sim_job job)
{
    ((struct comparer *)state)->waits[job] = true;
}

/* A view knows only a job's largest task, so jobs whose tasks differ are not compared. */
static void schedule(void *state)
{
    struct comparer *comparer = state;
    struct sim *sim = comparer->sim;
    for (sim_job job = 0; job < sim_job_count(sim); job++) {
        const struct job_layout *layout = comparer->waits[job] ? request_of(sim, job)->layout : NULL;
        if (layout && layout->task_group_count == 1) {
            compare(comparer, layout);
            compare_weighings(comparer);
            compare(comparer, shapes_restrict(&sim->shapes, layout, draw_mask(comparer)));
        }
        if (layout && sim_start(sim, job))
            comparer->waits[job] = false;
    }
}

static const struct sim_policy comparing_policy = {
    .version = SIM_POLICY_VERSION, .name = "comparer", .create = create, .submit = submit, .schedule = schedule};

/* A first nodeset of 62 nodes, most of them drained, puts the others across the border between two words of a set. */
static void run_comparer(uint32_t seed, unsigned features)
{
    struct drawn drawn = drawn_create(seed, features);
    struct text ini = {0};
    text_printf(&ini, "[nodeset a]\ninstance_types = t0\nstatic_node_count = 62\ndrained = 60\n%s",
                text_string(&drawn.ini));
    text_free(&drawn.ini);
    drawn.ini = ini;
    seen.drawn = &drawn;
    struct simulated run = drawn_simulate(&drawn, "comparer", &comparing_policy, 0);
    seen.drawn = NULL;
    simulated_free(&run);
    drawn_free(&drawn);
}

Test(select, the_indexed_path_equals_the_general_one)
{
    for (uint32_t seed = 1; seed <= SEEDS; seed++)
        run_comparer(seed, DRAWN_GPU_PARTS | (seed % 3 ? 0 : DRAWN_ELASTIC));
    for (size_t placement = 0; placement < COUNT_OF(seen.chosen); placement++)
        cr_expect_gt(seen.chosen[placement], (size_t)SEEDS);
    cr_expect(seen.refused > SEEDS && seen.masked > SEEDS && seen.weighed > SEEDS);
}

/* `wide` has a reservation throughout. Putting `a` and `b` together leaves room for `c`. */
Test(select, conservative_keeps_to_the_placement_beside_reservations)
{
    static const char *const jobs = "id,submit,runtime,nodes,gpus,cpus\nlong,0,10h,1,1,1\nwide,1,1h,2,8,1\n"
                                    "a,10,1h,1,1,16\nb,20,1h,1,7,8\nc,30,1h,1,7,16\n";
    static const char *const cluster =
        "[instance big]\ncpus = 32\ngpus = 8\n[nodeset g]\ninstance_types = big\nstatic_node_count = "
        "2\n[scheduler]\npolicy = conservative\nplacement = least_fragmentation\n";
    struct simulated run = simulate(cluster, jobs);
    cr_expect_eq(start_of(&run, "c"), 30);
    simulated_free(&run);
}
