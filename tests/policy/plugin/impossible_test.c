/* A plug-in that asks for something impossible ends the run with an error that names it and the call. */
#include "tests/support/simulate.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(impossible_requests, .timeout = 600);

static const char SCENARIO[] = "[instance box]\ncpus = 4\n"
                               "[nodeset n]\ninstance_types = box\nstatic_node_count = 2\n"
                               "[scheduler]\npolicy = faulty\n";
static const char JOBS[] = "id,submit,runtime,nodes\nfirst,0,10,1\nsecond,0,10,1\nwide,0,10,2\nlater,50,10,1\n";
enum { FIRST, SECOND, WIDE, LATER, NO_JOB };

static void (*in_submit)(struct sim *), (*in_schedule)(struct sim *);

static void *create(struct sim *sim)
{
    return sim;
}

static void submit(void *sim, sim_job job)
{
    (void)job;
    if (in_submit)
        in_submit(sim);
}

static void schedule(void *sim)
{
    if (in_schedule)
        in_schedule(sim);
}

static const struct sim_policy FAULTY = {
    .version = SIM_POLICY_VERSION, .name = "faulty", .create = create, .submit = submit, .schedule = schedule};

static void expect_error(const char *words)
{
    const struct error error = simulate_refusal(&FAULTY, SCENARIO, JOBS);
    cr_expect(strstr(error.message, "'faulty'") && strstr(error.message, words), "%s", error.message);
}

#define SPANS(...) (const struct sim_span[]){__VA_ARGS__}, COUNT_OF(((const struct sim_span[]){__VA_ARGS__}))

/* A test whose policy makes the calls in that hook. */
#define REFUSED(name, hook, words, ...)                                                                                \
    static void name(struct sim *sim)                                                                                  \
    {                                                                                                                  \
        __VA_ARGS__;                                                                                                   \
    }                                                                                                                  \
    Test(impossible_requests, name)                                                                                    \
    {                                                                                                                  \
        (hook) = name;                                                                                                 \
        expect_error(words);                                                                                           \
    }

// clang-format off
REFUSED(starting_twice, in_schedule, "sim_start(): job first is not waiting",
        sim_start(sim, FIRST), sim_start(sim, FIRST))
REFUSED(starting_before_the_submit, in_schedule, "job later is not waiting", sim_start(sim, LATER))
REFUSED(starting_no_job, in_schedule, "no job number 4", sim_start(sim, NO_JOB))
REFUSED(starting_outside_schedule, in_submit, "only schedule()", sim_start(sim, FIRST))
REFUSED(a_full_node, in_schedule, "sim_start_on(): job second has no room",
        sim_start_on(sim, FIRST, SPANS({0, 1, 1})), sim_start_on(sim, SECOND, SPANS({0, 1, 1})))
REFUSED(a_node_that_is_not_there, in_schedule, "sim_start_on()", sim_start_on(sim, FIRST, SPANS({2, 1, 1})))
REFUSED(nodes_that_wrap_around, in_schedule, "sim_start_on()", sim_start_on(sim, WIDE, SPANS({UINT32_MAX, 2, 1})))
REFUSED(too_few_nodes, in_schedule, "sim_start_on()", sim_start_on(sim, WIDE, SPANS({0, 1, 1})))
REFUSED(one_node_twice, in_schedule, "sim_start_on()", sim_start_on(sim, WIDE, SPANS({0, 1, 1}, {0, 1, 1})))
REFUSED(no_nodes, in_schedule, "sim_start_on()", sim_start_on(sim, FIRST, NULL, 1))
REFUSED(admitting_on_no_type, in_schedule, "sim_admit()", sim_admit(sim, FIRST, 7))
REFUSED(preempting_a_waiting_job, in_schedule, "sim_preempt(): job first", sim_preempt(sim, FIRST, SECOND))
REFUSED(waking_now, in_schedule, "sim_wake_at()", sim_wake_at(sim, sim_now(sim)))
REFUSED(guarding_no_forecast, in_schedule, "no forecast", sim_start_guarded(sim, FIRST, SIM_HOUR))
REFUSED(forecasting_without_a_job_twice, in_schedule, "sim_forecast_without(): job first",
        sim_start(sim, FIRST), sim_forecast_begin(sim, WIDE, SIM_NONE), sim_forecast_without(sim, FIRST),
        sim_forecast_without(sim, FIRST))
REFUSED(the_attempt_of_a_waiting_job, in_schedule, "holds no nodes", sim_job_attempt(sim, FIRST))
REFUSED(starting_and_stopping_for_ever, in_schedule, "do not come to rest",
        sim_start(sim, FIRST), sim_preempt(sim, FIRST, SECOND))
REFUSED(its_own_error_counts_first, in_schedule, "gave up at 3",
        sim_fail(sim, "gave up at %d", 3), sim_start(sim, NO_JOB))
// clang-format on

Test(impossible_requests, a_policy_that_starts_nothing_leaves_its_jobs_unfinished)
{
    struct simulated run = simulate_with(&FAULTY, DETAIL_CAUSES, SCENARIO, JOBS);
    for (sim_job job = FIRST; job < NO_JOB; job++)
        cr_expect_eq(run.records->jobs[job].state, SIM_JOB_UNFINISHED);
    simulated_free(&run);
}
