/* Under every policy and placement, no required job and no slice ever spans its level. */
#include "policy/registry.h"
#include "tests/engine/invariants.h"
#include "tests/support/drawn_topology.h"

#include <criterion/criterion.h>

TestSuite(topology_property, .timeout = 600);

enum { SEEDS = 120, STATIC = DRAWN_GPU_PARTS | DRAWN_LINKS };

static struct {
    const struct sim_policy *policy;
    struct sim *sim;
    const struct drawn_topology *drawn;
    size_t required, sliced, spread;
} watch;

/* Fills in the job's tasks by domain, and returns in how many domains it has any. */
static uint32_t count_by_domain(sim_job job, enum drawn_level level, uint32_t tasks[DRAWN_MOST_NODES])
{
    uint32_t count = 0, domains = 0;
    const struct sim_span *spans = sim_job_nodes(watch.sim, job, &count);
    for (const struct sim_span *span = spans; span < spans + count; span++)
        for (uint32_t node = span->first; node < span->first + span->count; node++) {
            uint32_t *own = &tasks[watch.drawn->domain_of[level][node]];
            domains += !*own;
            *own += span->tasks;
        }
    return domains;
}

static void check_job(sim_job job)
{
    const struct drawn_constraint *asked = &watch.drawn->jobs[job];
    uint32_t by_level[DRAWN_MOST_NODES] = {0}, by_slice[DRAWN_MOST_NODES] = {0};
    const uint32_t domains = count_by_domain(job, asked->level, by_level);
    if (asked->required && domains != 1)
        cr_assert_fail("job j%u spans its level; " DRAWN_FORMAT, job, DRAWN_ARGUMENTS(&watch.drawn->drawn));
    count_by_domain(job, asked->slice_level, by_slice);
    for (uint32_t domain = 0; asked->slice_size && domain < DRAWN_MOST_NODES; domain++)
        if (by_slice[domain] % asked->slice_size)
            cr_assert_fail("a slice of j%u is split; " DRAWN_FORMAT, job, DRAWN_ARGUMENTS(&watch.drawn->drawn));
    watch.required += asked->required && sim_job_tasks(watch.sim, job).count > 1;
    watch.sliced += asked->slice_size > 1;
    watch.spread += asked->preferred && domains > 1;
}

static void *create(struct sim *sim)
{
    watch.sim = sim;
    return watch.policy->create(sim);
}

/* The engine calls it again after admitted jobs have been placed, so it sees every attempt that lasts. */
static void schedule(void *state)
{
    watch.policy->schedule(state);
    for (sim_job job = 0; job < sim_job_count(watch.sim); job++)
        if (sim_job_state(watch.sim, job) == SIM_JOB_STARTING || sim_job_state(watch.sim, job) == SIM_JOB_RUNNING)
            check_job(job);
}

static void check_topology_is_part_of_fragmentation(const struct simulated *run)
{
    const struct records *records = run->records;
    for (size_t job = 0; job < run->trace->jobs.count; job++)
        cr_assert(records->topology_waits[job] >= 0 &&
                  records->topology_waits[job] <= records->waits[job][SIM_WAIT_FRAGMENTATION]);
    cr_assert_leq(records->topology_idle_gpu_hours, records->idle_gpu_hours[IDLE_FRAGMENTED] + 1e-9);
}

static void hold_constraints(const struct sim_policy *policy)
{
    struct sim_policy watcher = *policy;
    watcher.name = "watcher";
    watcher.counts_places = false;
    watcher.capabilities &= ~(uint64_t)SIM_IGNORES_NODES;
    watcher.create = create;
    watcher.schedule = schedule;
    watch.policy = policy;
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        struct drawn_topology drawn =
            drawn_topology_create(seed, seed % 2 ? STATIC : STATIC | DRAWN_ELASTIC, seed % 4 < 2);
        watch.drawn = &drawn;
        struct simulated run = drawn_simulate(&drawn.drawn, policy->name, NULL, ALL_DETAILS);
        struct simulated watched = drawn_simulate(&drawn.drawn, "watcher", &watcher, 0);
        const char *broken = broken_invariant(&run);
        cr_assert_null(broken, "%s; " DRAWN_FORMAT, broken, DRAWN_ARGUMENTS(&drawn.drawn));
        cr_assert(same_schedule(&run, &watched), "the reports change a decision; " DRAWN_FORMAT,
                  DRAWN_ARGUMENTS(&drawn.drawn));
        check_topology_is_part_of_fragmentation(&run);
        simulated_free(&run);
        simulated_free(&watched);
        drawn_free(&drawn.drawn);
        watch.drawn = NULL;
    }
    cr_expect(watch.required > SEEDS && watch.sliced > SEEDS && watch.spread > SEEDS / 4);
}

#define CONSTRAINTS(name)                                                                                              \
    Test(topology_property, name)                                                                                      \
    {                                                                                                                  \
        hold_constraints(&policy_##name);                                                                              \
    }

CONSTRAINTS(fcfs)
CONSTRAINTS(easy)
CONSTRAINTS(conservative)
CONSTRAINTS(quota)
CONSTRAINTS(slurm)
