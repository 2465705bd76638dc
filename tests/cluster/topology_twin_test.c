/* The selector chooses the nodes that the plain twins choose, on random views of random topologies. */
#include "base/random.h"
#include "tests/cluster/topology_twins.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(topology_twin, .timeout = 600);

enum { SEEDS = 150, VIEWS = 6, JOBS = 40, MOST_TEST_TASKS = 14 };

static const uint32_t BLOCK_SIZES[][5] = {{3}, {2, 4, 8}, {3, 6}, {2, 8}, {3, 12, 24}};

static struct {
    enum sim_select_rule rule;
    struct twin_cluster cluster;
    gsl_rng *random;
    size_t placed, refused_with_room;
} trial;

static uint32_t below(uint32_t end)
{
    return (uint32_t)gsl_rng_uniform_int(trial.random, end);
}

static struct sim_vacancy vacancy(void *context, uint32_t node)
{
    (void)context;
    return (struct sim_vacancy){.tasks = trial.cluster.room[node]};
}

static bool ask_twin(struct sim *sim, sim_job job, const uint32_t sizes[], uint32_t out[])
{
    const uint32_t tasks = sim_job_tasks(sim, job).count;
    if (trial.rule == SIM_SELECT_PLACEMENT)
        return twin_kueue(&trial.cluster, trial.cluster.topology->jobs[job], tasks, out);
    return trial.rule == SIM_SELECT_TREE
               ? twin_tree(&trial.cluster, tasks, out)
               : twin_block(&trial.cluster, sizes, tasks, sim_job_topology(sim, job).segment_size, out);
}

static void compare(struct sim *sim, sim_job job)
{
    sim_node_word nodes[1] = {0};
    uint32_t expected[DRAWN_MOST_NODES] = {0}, chosen[DRAWN_MOST_NODES] = {0}, room = 0;
    for (uint32_t node = 0; node < sim_node_count(sim); node++) {
        room += trial.cluster.room[node] = below(3) ? 1 + below(trial.rule == SIM_SELECT_PLACEMENT ? 4 : 1) : 0;
        sim_set_put(nodes, node, trial.cluster.room[node]);
    }
    struct sim_availability view = {.nodes = nodes,
                                    .vacancy = vacancy,
                                    .rule = trial.rule,
                                    .block_sizes = BLOCK_SIZES[below(COUNT_OF(BLOCK_SIZES))]};
    while (view.block_sizes[view.block_size_count])
        view.block_size_count++;
    const bool fits = ask_twin(sim, job, view.block_sizes, expected);
    const struct sim_selection *selection = sim_select_nodes(sim, job, &view);
    for (uint32_t i = 0; selection && i < selection->span_count; i++)
        for (uint32_t offset = 0; offset < selection->spans[i].count; offset++)
            chosen[selection->spans[i].first + offset] = selection->spans[i].tasks;
    if (fits != (selection != NULL) || fits != sim_select_fits(sim, job, &view) ||
        (fits && memcmp(expected, chosen, sizeof chosen) != 0))
        cr_assert_fail("job %u on nodes %#llx; " DRAWN_FORMAT, job, (unsigned long long)nodes[0],
                       DRAWN_ARGUMENTS(&trial.cluster.topology->drawn));
    trial.placed += fits;
    trial.refused_with_room += !fits && room >= sim_job_tasks(sim, job).count;
}

static void *create(struct sim *sim)
{
    return sim;
}

static void submit(void *state, sim_job job)
{
    for (int view = 0; view < VIEWS; view++)
        compare(state, job);
}

static void schedule(void *state)
{
    (void)state;
}

static const struct sim_policy asking_policy = {
    .version = SIM_POLICY_VERSION, .name = "asker", .create = create, .submit = submit, .schedule = schedule};

/* Keeps the drawn domains, but gives all nodesets one type and one weight, and asks for larger jobs. */
static void simplify(struct drawn_topology *drawn)
{
    struct text ini = {0}, *csv = &drawn->drawn.csv;
    text_printf(&ini, "[instance t]\ncpus = 4\n");
    unsigned set = 0;
    for (const char *at = text_string(&drawn->drawn.ini); (at = strstr(at + 1, "static_node_count"));)
        text_printf(&ini, "[nodeset n%u]\ninstance_types = t\n%.*s", set++,
                    (int)(strchr(strchr(at, '\n') + 1, '\n') + 1 - at), at);
    text_printf(&ini, "[scheduler]\nplacement = %s\n", trial.rule == SIM_SELECT_PLACEMENT ? "topology" : "pack");
    text_free(&drawn->drawn.ini);
    drawn->drawn.ini = ini;
    text_clear(csv);
    text_printf(csv, "submit,runtime,%s,topology,slice,segment_size\n",
                trial.rule == SIM_SELECT_PLACEMENT ? "tasks" : "nodes");
    static const char *const levels[] = {"node", "rack", "block"};
    for (struct drawn_constraint *job = drawn->jobs; job < drawn->jobs + JOBS; job++) {
        text_printf(csv, "0,1,%u,",
                    (1 + below(MOST_TEST_TASKS / 2)) * (job->slice_size ? job->slice_size : 1 + below(2)));
        if (trial.rule != SIM_SELECT_PLACEMENT) {
            text_printf(csv, ",,%.0u\n", below(2) * below(4));
            continue;
        }
        if (job->required || job->preferred)
            text_printf(csv, "%s %s", job->required ? "required" : "preferred", levels[job->level]);
        text_printf(csv, ",%.0u %s,\n", job->slice_size, job->slice_size ? levels[job->slice_level] : "");
    }
}

static void compare_on_random_clusters(enum sim_select_rule rule)
{
    trial.rule = rule;
    trial.random = random_open((struct random_source){1, rule, "test", "views", 0});
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        struct drawn_topology drawn = drawn_topology_create(seed, 0, false);
        simplify(&drawn);
        trial.cluster.topology = &drawn;
        struct simulated run = drawn_simulate(&drawn.drawn, "asker", &asking_policy, 0);
        trial.cluster.topology = NULL;
        simulated_free(&run);
        drawn_free(&drawn.drawn);
    }
    gsl_rng_free(trial.random);
    cr_expect_gt(trial.placed, (size_t)SEEDS * JOBS);
    cr_expect_eq(trial.refused_with_room > SEEDS, rule != SIM_SELECT_TREE);
}

Test(topology_twin, kueue)
{
    compare_on_random_clusters(SIM_SELECT_PLACEMENT);
}

Test(topology_twin, slurm_tree)
{
    compare_on_random_clusters(SIM_SELECT_TREE);
}

Test(topology_twin, slurm_block)
{
    compare_on_random_clusters(SIM_SELECT_BLOCK);
}
