/* This file is built against the headers of the first release, which fixtures/version1 keeps unchanged. */
#include "tests/library/fixtures/version1/simcluster/policy.h"
#include "tests/library/fixtures/version1/simcluster/simcluster.h"

#include "tests/docs/session.h"

#include <criterion/criterion.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

TestSuite(version1, .timeout = 600);

#define OLD "\"$PROJECT/tests/library/fixtures/version1\""

static void begin(void)
{
    char *project = getcwd(NULL, 0);
    cr_assert_eq(setenv("PROJECT", project, 1), 0);
    free(project);
    session_begin();
}

Test(version1, public_structs_and_constants_are_as_they_were, .init = begin, .fini = session_end)
{
    cr_expect_eq(session_run("cc -I" OLD " -o old " OLD "/layout.c && cc -I\"$PROJECT/include\" -o new " OLD
                             "/layout.c && ./old > old.txt && ./new | diff old.txt -"),
                 0, "%s", session_output());
}

Test(version1, a_plugin_that_was_built_then_runs_as_one_that_is_built_now, .init = begin, .fini = session_end)
{
    cr_expect_eq(session_run("cc -shared -fPIC -I" OLD " -o old.so " OLD "/aging.c && "
                             "cc -shared -fPIC -Wall -Werror -I\"$PROJECT/include\" -o new.so " OLD "/aging.c && "
                             "for one in old new; do simcluster \"$PROJECT/docs/examples/aging.ini\" --plugin $one.so "
                             "--variant aging --set scenario.replications=1 --reports runs -q -o $one || exit; done && "
                             "grep -q ^aging old/runs.csv && cmp old/runs.csv new/runs.csv"),
                 0, "%s", session_output());
}

/* ---- A program with a policy of its own, which delays every start by a setting ---- */

struct delaying {
    struct sim *sim;
    sim_time delay;
    sim_job next, submitted;
};

static void *create(struct sim *sim)
{
    struct delaying *state = sim_allocate(sim, 1, sizeof *state);
    const double seconds = sim_setting_number(sim, "nodeset", "n", "features") +
                           sim_setting_number(sim, "scheduler", NULL, "age_weight") +
                           sim_setting_number(sim, "reservation", NULL, "start");
    *state = (struct delaying){.sim = sim, .delay = (sim_time)seconds * SIM_SECOND};
    return state;
}

static void submit(void *state, sim_job job)
{
    ((struct delaying *)state)->submitted = job + 1;
}

static void schedule(void *context)
{
    struct delaying *state = context;
    if (sim_now(state->sim) < state->delay)
        sim_wake_at(state->sim, state->delay);
    while (sim_now(state->sim) >= state->delay && state->next < state->submitted && sim_start(state->sim, state->next))
        state->next++;
}

/* simcluster has since come to use these names itself. */
static const struct sim_key KEYS[] = {{"nodeset", "features", SIM_KEY_INTEGER, .fallback = "0"},
                                      {"scheduler", "age_weight", SIM_KEY_INTEGER, .fallback = "20"},
                                      {"reservation", "start", SIM_KEY_INTEGER, .fallback = "0"},
                                      {0}};

Test(version1, a_program_runs_its_own_policy_whose_table_ends_at_unreadable_memory)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    struct sim_policy *table = (void *)(pages + page - sizeof *table);
    *table = (struct sim_policy){SIM_POLICY_VERSION, "delaying",       KEYS,
                                 .create = create,   .submit = submit, .schedule = schedule};

    struct simcluster_error error = {0};
    struct simcluster *scenario =
        simcluster_open_text("[nodeset n]\ninstance_types = p4d.24xlarge\nstatic_node_count = 1\nfeatures = 100\n"
                             "[reservation]\nstart = 3\n[variant mine]\nscheduler.policy = delaying\n",
                             &error);
    cr_assert(scenario && simcluster_set_trace(scenario, "submit,runtime,features\n0,5,any\n", &error) &&
                  simcluster_add_policy(scenario, table, &error),
              "%s", error.message);
    struct simcluster_results *results = simcluster_run(scenario, NULL, &error);
    cr_assert_not_null(results, "%s", error.message);
    cr_expect_eq(simcluster_mean(results, "mine", NULL, "wait_mean").mean, 123);
    cr_expect_eq(simcluster_mean(results, "base", NULL, "wait_mean").mean, 0);
    simcluster_results_free(results);
    simcluster_close(scenario);
    munmap(pages, 2 * page);
}
