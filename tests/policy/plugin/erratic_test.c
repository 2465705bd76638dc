/* A plug-in that calls the engine at random, in ways that no built-in policy does. */
#include "tests/support/simulate.h"

#include "base/random.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(erratic_policy, .timeout = 600);

enum { SEEDS = 300, CALLS_A_DECISION = 6, CALLS = 1500, CARELESS_CALLS = 20 };

struct erratic {
    struct sim *sim;
    gsl_rng *random;
    uint32_t calls_left;
};

static uint64_t seed;
static bool turns_careless;

static uint32_t below(struct erratic *self, uint32_t end)
{
    return (uint32_t)gsl_rng_uniform_int(self->random, end);
}

static void *create(struct sim *sim)
{
    struct erratic *self = sim_allocate(sim, 1, sizeof *self);
    *self = (struct erratic){.sim = sim, .random = random_open_small((struct random_source){seed, 1, "calls", "", 0})};
    self->calls_left = turns_careless ? below(self, CALLS / 10) : CALLS;
    return self;
}

static void destroy(void *state)
{
    gsl_rng_free(((struct erratic *)state)->random);
}

static void submit(void *state, sim_job job)
{
    struct erratic *self = state;
    sim_tag(self->sim, job, below(self, 3));
}

static void start_on_any_nodes(struct erratic *self, sim_job job)
{
    const uint32_t nodes = sim_node_count(self->sim), from = below(self, nodes);
    const struct sim_tasks tasks = sim_job_tasks(self->sim, job);
    struct sim_span spans[16];
    uint32_t count = 0, left = tasks.count;
    cr_assert_leq(nodes, COUNT_OF(spans));
    for (uint32_t i = 0; i < nodes && left; i++) {
        const uint32_t node = (from + i) % nodes, room = sim_node_room(self->sim, job, node);
        if (room) {
            spans[count] = (struct sim_span){node, 1, room < left ? room : left};
            left -= spans[count++].tasks;
        }
    }
    if (!left)
        sim_start_on(self->sim, job, spans, count);
}

static void backfill(struct erratic *self, sim_job job)
{
    struct sim *sim = self->sim;
    sim_forecast_begin(sim, below(self, sim_job_count(sim)), SIM_NONE);
    for (sim_job other = 0; other < sim_job_count(sim); other++) {
        const enum sim_job_state state = sim_job_state(sim, other);
        if (state >= SIM_JOB_STARTING && state <= SIM_JOB_STOPPING && below(self, 2))
            sim_forecast_without(sim, other);
    }
    sim_forecast_room(sim, below(self, sim_node_count(sim)));
    sim_start_guarded(sim, job, sim_now(sim) + SIM_SECOND * below(self, 600));
}

static void decide_on_waiting(struct erratic *self, sim_job job)
{
    const uint32_t type = below(self, sim_type_count(self->sim)), way = below(self, 4);
    if (way == 0) {
        const bool fits = sim_fits(self->sim, job, SIM_NONE);
        cr_assert_eq(sim_start(self->sim, job), fits, "seed %lu", seed);
    } else if (way == 1) {
        start_on_any_nodes(self, job);
    } else if (way == 2) {
        backfill(self, job);
    } else if (sim_job_demand(self->sim, job, type)) {
        sim_admit(self->sim, job, type);
    }
}

static void call_within_the_rules(struct erratic *self)
{
    struct sim *sim = self->sim;
    const sim_job job = below(self, sim_job_count(sim)), by = below(self, sim_job_count(sim));
    const enum sim_job_state state = sim_job_state(sim, job);
    if (state == SIM_JOB_WAITING)
        decide_on_waiting(self, job);
    else if (state >= SIM_JOB_ADMITTED && state <= SIM_JOB_RUNNING && !below(self, 4))
        (below(self, 8) ? sim_preempt : sim_cancel)(sim, job, below(self, 2) ? by : SIM_NONE);
    else if (below(self, 2))
        sim_power_down(sim, below(self, sim_node_count(sim)));
    else
        sim_place_admitted(sim);
}

/* Mostly a number that exists, since those get past the first check. */
static uint32_t any(struct erratic *self, uint32_t count)
{
    return below(self, 8) ? below(self, count + 1) : UINT32_MAX - below(self, 2);
}

static void ask_carelessly(struct erratic *self, sim_job job, uint32_t node, uint32_t type)
{
    struct sim *sim = self->sim;
    uint32_t count;
    sim_job_info(sim, job);
    sim_job_name(sim, job);
    sim_job_demand(sim, job, type);
    sim_job_tasks(sim, job);
    sim_fits(sim, job, type);
    sim_node_room(sim, job, node);
    sim_node_room_when_empty(sim, job, node);
    sim_nodes_obtainable(sim, job, any(self, 2));
    sim_type_obtainable(sim, type);
    if (below(self, 4))
        return;
    sim_job_attempt(sim, job);
    sim_job_nodes(sim, job, &count);
    sim_forecast_room(sim, node);
    sim_type_ready(sim, type);
    sim_team_name(sim, any(self, 1));
}

static void call_carelessly(struct erratic *self)
{
    struct sim *sim = self->sim;
    const sim_job job = any(self, sim_job_count(sim));
    const uint32_t node = any(self, sim_node_count(sim)), type = any(self, sim_type_count(sim));
    const struct sim_span spans[] = {{node, any(self, 2), any(self, 3)}, {any(self, 4), 1, 1}};
    // clang-format off
    switch (below(self, 10)) {
    case 0: sim_start(sim, job); break;
    case 1: sim_start_on(sim, job, spans, below(self, 3)); break;
    case 2: sim_admit(sim, job, type); break;
    case 3: sim_preempt(sim, job, any(self, sim_job_count(sim))); break;
    case 4: sim_forecast_begin(sim, job, type); break;
    case 5: (below(self, 2) ? sim_forecast_with : sim_forecast_without)(sim, job); break;
    case 6: sim_start_guarded(sim, job, below(self, 2) ? INT64_MIN : sim_now(sim)); break;
    case 7: sim_tag(sim, job, any(self, 3)); break;
    default: ask_carelessly(self, job, node, type);
    }
    // clang-format on
}

static void expect_no_node_overcommitted(struct sim *sim)
{
    for (uint32_t node = 0; node < sim_node_count(sim); node++)
        for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
            if (sim_nodes(sim)[node].free[resource] < 0)
                cr_assert_fail("seed %lu: node %u is overcommitted", seed, node);
}

static void schedule(void *state)
{
    struct erratic *self = state;
    for (int i = 0; i < CALLS_A_DECISION && self->calls_left; i++, self->calls_left--)
        call_within_the_rules(self);
    if (self->calls_left) {
        sim_wake_at(self->sim, sim_now(self->sim) + SIM_SECOND * (1 + below(self, 30)));
    } else if (turns_careless) {
        for (int i = 0; i < CARELESS_CALLS; i++)
            call_carelessly(self);
        if (!below(self, 3))
            sim_fail(self->sim, "enough");
    }
    expect_no_node_overcommitted(self->sim);
}

static const struct sim_policy ERRATIC = {.version = SIM_POLICY_VERSION,
                                          .name = "erratic",
                                          .create = create,
                                          .destroy = destroy,
                                          .submit = submit,
                                          .schedule = schedule};

static void write_scenario(struct text *out)
{
    static const char *const PLACEMENTS[] = {"pack", "spread", "first_fit", "least_fragmentation"};
    text_clear(out);
    text_printf(
        out,
        "[scenario]\nseed = %lu\n"
        "[scheduler]\npolicy = erratic\nplacement = %s\npreemption_grace = %d\n"
        "[instance big]\ncpus = 16\ngpus = 4\n%s"
        "[instance small]\ncpus = 8\ngpus = 2\nspeed = 0.5\n"
        "[nodeset a]\ninstance_types = big, small\nstatic_node_count = 2\n%s"
        "[nodeset b]\ninstance_types = small\nstatic_node_count = 2\nmax_dynamic_node_count = %d\n"
        "[workload w]\njobs = 16\narrivals = poisson(120/h)\nruntime = uniform(0, 5m)\ncheckpoint = 1m\n"
        "nodes = choice(1: 4, 2: 2, 3: 1, 20: 1)\ngpus = choice(0.5: 1, 1: 1, 2: 1, 4: 1)\ncpus = 2\n"
        "[workload x]\njobs = 8\narrivals = poisson(60/h)\nruntime = 2m\ntasks = choice(1: 1, 5: 1)\ncpus = 3\n",
        seed, PLACEMENTS[seed % 4], seed % 3 ? 0 : 20, seed % 5 ? "" : "available = 0: 3, 4m: 1, 8m: 4\n",
        seed % 7 < 3 ? "" : "max_dynamic_node_count = 3\nmarket = spot\nspot_notice = 30\nmtbf = 30m\n",
        seed % 11 < 5 ? 0 : 2);
}

Test(erratic_policy, any_calls_within_the_rules_give_a_sound_run)
{
    struct text ini = {0};
    size_t completed = 0, preemptions = 0;
    for (seed = 1; seed <= SEEDS; seed++) {
        write_scenario(&ini);
        struct simulated run = simulate_with(&ERRATIC, DETAIL_ATTEMPTS | DETAIL_CAUSES, text_string(&ini), NULL);
        for (size_t i = 0; i < run.trace->jobs.count; i++) {
            const struct job_record *job = &run.records->jobs[i];
            sim_time by_cause = 0;
            for (int cause = 0; cause < SIM_CAUSES; cause++)
                by_cause += run.records->waits[i][cause];
            cr_assert(by_cause == job->wait && job->state >= SIM_JOB_COMPLETED, "seed %lu, job %zu", seed, i);
            completed += job->state == SIM_JOB_COMPLETED;
            preemptions += job->preemptions;
        }
        simulated_free(&run);
    }
    text_free(&ini);
    cr_expect(completed > SEEDS && preemptions > SEEDS, "%zu completed, %zu preemptions", completed, preemptions);
}

Test(erratic_policy, any_other_calls_end_in_an_error_and_touch_no_wrong_memory)
{
    struct text ini = {0};
    turns_careless = true;
    for (seed = 1; seed <= SEEDS; seed++) {
        write_scenario(&ini);
        const struct error error = simulate_refusal(&ERRATIC, text_string(&ini), NULL);
        cr_assert(strstr(error.message, "policy 'erratic'"), "seed %lu: %s", seed, error.message);
    }
    text_free(&ini);
}
