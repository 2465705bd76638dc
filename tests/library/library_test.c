#include "simcluster/simcluster.h"
#include "tests/study/example.h"

#include <criterion/criterion.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

TestSuite(library, .timeout = 600);

static const char SCENARIO[] = "[nodeset gpu]\ninstance_types = p4d.24xlarge\nstatic_node_count = 1\n"
                               "[variant wide]\nnodeset.gpu.static_node_count = 2\n"
                               "[goals]\nwait_max = at most 1m\n";
static const char JOBS[] = "id,team,submit,runtime,gpus\n17,a,0,600,8\nlate,b,100,600,8\n";

static struct simcluster *open_example(void)
{
    struct simcluster *scenario = simcluster_open_text(SCENARIO, NULL);
    cr_assert(scenario && simcluster_set_trace(scenario, JOBS, NULL));
    return scenario;
}

Test(library, results_are_read_by_name_and_outlive_the_handle)
{
    struct simcluster *scenario = open_example();
    struct simcluster_results *results = simcluster_run(scenario, NULL, NULL);
    simcluster_close(scenario);
    cr_assert_not_null(results);
    cr_expect_str_eq(simcluster_variant(results, 1), "wide");
    cr_expect_str_eq(simcluster_team(results, 1), "b");
    cr_expect(!simcluster_variant(results, 2) && !simcluster_team(results, 2) && !simcluster_warning(results, 0));
    const struct simcluster_estimate wait = simcluster_mean(results, "base", NULL, "wait_mean");
    cr_expect(wait.mean == 250 && wait.replications == 1 && isnan(wait.low));
    cr_expect_eq(simcluster_difference(results, "wide", "b", "wait_mean").mean, -500);
    cr_expect(isnan(simcluster_mean(results, "base", "nobody", "wait_mean").mean));
    cr_expect(isnan(simcluster_mean(results, "base", NULL, "nothing").mean));
    cr_expect(simcluster_meets_goals(results, "wide") && !simcluster_meets_goals(results, "base"));
    simcluster_results_free(results);
}

Test(library, a_mistake_is_a_value_and_a_later_override_replaces_it)
{
    struct simcluster *scenario = open_example();
    struct simcluster_error error;
    cr_assert(simcluster_set(scenario, "scheduler.policy", "eazy", NULL));
    cr_expect_null(simcluster_run(scenario, NULL, &error));
    cr_expect(error.fault == SIMCLUSTER_BAD_INPUT && strstr(error.message, "eazy"), "%s", error.message);
    cr_assert(simcluster_set(scenario, "scheduler.policy", "fcfs", NULL) && simcluster_select(scenario, "wide", NULL));
    struct simcluster_results *results = simcluster_run(scenario, NULL, &error);
    cr_assert_not_null(results, "%s", error.message);
    cr_expect(strcmp(simcluster_variant(results, 0), "wide") == 0 && !simcluster_variant(results, 1));
    simcluster_results_free(results);
    simcluster_close(scenario);
}

static void list_jobs(void *context, const struct simcluster_run *run)
{
    text_printf(context, "%s %g:", simcluster_run_variant(run), simcluster_run_measure(run, "b", "wait_max"));
    struct simcluster_job job;
    for (size_t i = 0; simcluster_run_job(run, i, &job); i++)
        text_printf(context, " %s/%s %s at %d", job.team, job.id, job.state, (int)(job.end / SIM_SECOND));
    text_printf(context, "\n");
}

Test(library, a_hook_sees_each_job_of_each_run)
{
    struct simcluster *scenario = open_example();
    struct text seen = {0};
    simcluster_results_free(simcluster_run(
        scenario, &(struct simcluster_options){.threads = 1, .on_run = list_jobs, .context = &seen}, NULL));
    cr_expect_str_eq(text_string(&seen), "base 500: a/17 completed at 600 b/late completed at 1200\n"
                                         "wide 0: a/17 completed at 600 b/late completed at 700\n");
    text_free(&seen);
    simcluster_close(scenario);
}

static bool stop_halfway(void *context, double runs_done, size_t run_count)
{
    *(double *)context = runs_done;
    return 2 * runs_done < (double)run_count;
}

Test(library, the_progress_hook_can_stop_a_study, .init = example_begin, .fini = session_end)
{
    double last = 0;
    struct simcluster_error error;
    cr_assert_not(example_run("1", (struct simcluster_options){.on_progress = stop_halfway, .context = &last}, &error));
    cr_expect_str_eq(error.message, "stopped before the end");
    cr_expect_float_eq(last, EXAMPLE_RUNS / 2.0, 0.01);
}

struct caller {
    const struct simcluster *scenario;
    pthread_t thread;
    char folder[16];
    bool done;
};

static void *call(void *pointer)
{
    struct caller *caller = pointer;
    struct simcluster_results *results =
        simcluster_run(caller->scenario, &(struct simcluster_options){.threads = 2, .folder = caller->folder}, NULL);
    caller->done = results;
    simcluster_results_free(results);
    return NULL;
}

Test(library, threads_that_share_a_handle_write_what_the_command_writes, .init = example_begin, .fini = session_end)
{
    struct simcluster *scenario = simcluster_open_file("study.ini", NULL);
    struct caller callers[4];
    for (size_t i = 0; i < COUNT_OF(callers); i++) {
        callers[i] = (struct caller){.scenario = scenario};
        snprintf(callers[i].folder, sizeof callers[i].folder, "thread-%zu", i);
        cr_assert_eq(pthread_create(&callers[i].thread, NULL, call, &callers[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(callers); i++)
        pthread_join(callers[i].thread, NULL);
    cr_assert_eq(session_run("simcluster study.ini -o command"), 0);
    for (size_t i = 0; i < COUNT_OF(callers); i++)
        cr_expect(callers[i].done && folder_checksum(callers[i].folder) == folder_checksum("command"));
    simcluster_close(scenario);
}
