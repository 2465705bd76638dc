#include "study/tune/tune.h"
#include "tests/study/example.h"

#include <criterion/criterion.h>
#include <math.h>

TestSuite(tune, .timeout = 600);

/* 20 x 10 x 10 = 2,000 settings. */
static const char MIX[] =
    "[instance committed]\ncpus = 8\ngpus = 2\nprice = 3\n"
    "[instance burst]\ncpus = 8\ngpus = 2\nprice = 5\n"
    "[nodeset committed]\ninstance_types = committed\nstatic_node_count = 20\n"
    "[nodeset burst]\ninstance_types = burst\nmax_dynamic_node_count = 5\nboot_time = 8m\nweight = 2\n"
    "[workload mix]\njobs = 150\narrivals = poisson(15/h)\nruntime = lognormal(30m, 0.6)\n"
    "gpus = choice(1: 60, 2: 40)\n"
    "[goals]\nwait_mean = at most 4m\n"
    "[tune]\nminimize = cost\n"
    "nodeset.committed.static_node_count = 1..20\n"
    "nodeset.burst.max_dynamic_node_count = 0..9\n"
    "nodeset.burst.idle_timeout = 2m..38m step 4m\n";

static struct tuning *tuned(struct tuning *tuning, size_t budget)
{
    static const struct scenario_source source = {.path = "mix.ini", .text = MIX};
    struct error error;
    cr_assert(tune_prepare(tuning, (struct tune_request){.source = &source, .budget = budget}, &error) &&
                  tune_run(tuning, (struct progress_listener){0}, &error),
              "%s", error.message);
    return tuning;
}

Test(tune, comes_within_1_percent_of_the_best_of_2000_settings_in_a_tenth_of_the_runs)
{
    struct tuning all, few;
    cr_assert_eq(tuned(&all, MOST_TRIALS)->trial_count, 2000);
    double least = INFINITY;
    size_t near_enough = 0;
    for (size_t i = 0; i < all.trial_count; i++)
        if (all.trials[i].goals[0].estimate.mean <= 240)
            least = fmin(least, all.trials[i].objective.estimate.mean);
    for (size_t i = 0; i < all.trial_count; i++)
        near_enough +=
            all.trials[i].goals[0].estimate.mean <= 240 && all.trials[i].objective.estimate.mean <= 1.01 * least;
    cr_expect_leq(near_enough, 10, "%zu settings would pass, so luck could do it", near_enough);

    cr_expect_leq(tuned(&few, 0)->evaluator.runs, 200);
    cr_expect_leq(few.best->goals[0].estimate.mean, 240);
    cr_expect_leq(few.best->objective.estimate.mean, 1.01 * least);
    cr_expect_gt(few.fresh.first, few.evaluator.problem.replications);
    tune_free(&all);
    tune_free(&few);
}

/* Four jobs of an hour and a node each, submitted together, at 10 an hour for a node. */
static void begin(void)
{
    example_begin();
    session_write("jobs.csv", "submit,runtime,nodes\n0,1h,1\n0,1h,1\n0,1h,1\n0,1h,1\n");
    session_write("base.ini", "[trace]\nfile = jobs.csv\n[instance box]\ncpus = 1\nprice = 10\n"
                              "[nodeset n]\ninstance_types = box\nstatic_node_count = 9\n");
}

#define TUNE(lines) "(cat base.ini; printf '" lines "') > s.ini; simcluster tune s.ini -o out"
#define FEWEST_NODES "[tune]\\nminimize = cost\\nnodeset.n.static_node_count = 3..6\\n"

Test(tune, writes_a_winner_that_runs_and_meets_the_goals, .init = begin, .fini = session_end)
{
    expect_command(TUNE("[goals]\\nwait_max = at most 10m\\n" FEWEST_NODES), 0,
                   "    nodeset.n.static_node_count = 4\n  cost: 40");
    expect_command("cd / && simcluster \"$SCRATCH/out/tuned.ini\" -o \"$SCRATCH/again\"", 0, "base meets all goals");
    expect_command("cut -d, -f1-3 out/trials.csv", 0,
                   "search,3,60\nsearch,4,40\nsearch,5,50\nsearch,6,60\nas_written,,90\nwinner,4,40\n");
}

Test(tune, names_the_goal_that_binds, .init = begin, .fini = session_end)
{
    expect_command(TUNE("[goals]\\nwait_max = at most 2h\\nmakespan = at most 30m\\n" FEWEST_NODES), 3,
                   "This goal binds: makespan at most 30m. The nearest that any came is 1h.");
    cr_expect_not(path_exists("out/tuned.ini"));
    expect_command(TUNE("[goals]\\nwait_max = at least 1m\\nmakespan = at most 1h\\n" FEWEST_NODES), 3,
                   "Each can be met, but not together");
}

Test(tune, does_not_save_by_rejecting_jobs, .init = begin, .fini = session_end)
{
    expect_command("echo 0,1h,6 >> jobs.csv; " TUNE(FEWEST_NODES), 0, "    nodeset.n.static_node_count = 6\n");
}

Test(tune, a_misspelt_path_or_measure_names_its_line, .init = begin, .fini = session_end)
{
    expect_command(TUNE("[tune]\\nminimize = cost\\nnodeset.n.static_nodes = 1..3\\n"), 2, "s.ini:11: ");
    expect_command(TUNE("[tune]\\nminimize = cots\\nnodeset.n.static_node_count = 1..3\\n"), 2, "s.ini:10: ");
}

Test(tune, finds_the_same_on_any_number_of_threads, .init = example_begin, .fini = session_end)
{
    session_write("mix.ini", MIX);
    expect_command(
        "for j in 1 3; do simcluster tune mix.ini --trials 30 -j $j -q -o out && mv out j$j; done; diff -r j1 j3 && "
        "grep -c ^search j1/trials.csv",
        0, "30\n");
}
