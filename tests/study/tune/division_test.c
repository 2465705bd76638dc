#include "study/tune/tune.h"
#include "tests/docs/session.h"
#include "tests/study/example.h"

#include <criterion/criterion.h>
#include <math.h>

TestSuite(division, .init = example_begin, .fini = session_end, .timeout = 600);

enum { TEAMS = 4, STEPS = 14, BUDGET = 70 };

#define FLEET "[instance g]\ngpus = 2\ncpus = 8\nprice = 1\n[nodeset n]\ninstance_types = g\nstatic_node_count = 14\n"

static struct text scenario_of(unsigned seed, const char *strategy, const char *more)
{
    struct text ini = {0};
    text_printf(&ini, "[scenario]\nseed = %u\n" FLEET, seed);
    for (unsigned team = 0; team < TEAMS; team++)
        text_printf(&ini,
                    "[team t%u]\nquota.g = 25%%\nstrategy = %s\n[workload t%u]\nteam = t%u\njobs = %u\narrivals = "
                    "poisson(%u/h)\n"
                    "runtime = lognormal(%um, 0.8)\ngpus = choice(1, 2)\ncheckpoint = 5m\n",
                    team, strategy, team, team, 20 * (team + 1), team + 1, 60 + 40 * ((team + seed) % 3));
    text_printf(&ini, "[tune]\nminimize = wait_mean\ndivide.g = fleet\n%s", more);
    return ini;
}

static void run_tuning(struct tuning *tuning, const struct text *ini)
{
    struct error error;
    const struct scenario_source source = {.path = "divide.ini", .text = text_string(ini)};
    cr_assert(tune_prepare(tuning, (struct tune_request){.source = &source, .budget = BUDGET, .threads = 1}, &error),
              "%s", error.message);
    cr_assert(tune_run(tuning, (struct progress_listener){0}, &error), "%s", error.message);
}

/* Over all 286 divisions that give each team a step. */
static double best_by_enumeration(struct tuning *tuning)
{
    double best = INFINITY;
    struct error error;
    for (int64_t a = 1; a < STEPS; a++)
        for (int64_t b = 1; a + b < STEPS; b++)
            for (int64_t c = 1; a + b + c < STEPS; c++) {
                struct trial trial = {.division = (const int64_t[]){a, b, c, STEPS - a - b - c}};
                cr_assert(trials_run(&tuning->evaluator, &trial, 1, (struct replications){1, 1}, &error));
                best = score_is_acceptable(trial.score) ? fmin(best, trial.score.loss) : best;
            }
    return best;
}

static void expect_near_the_best(const char *strategy)
{
    for (unsigned seed = 1; seed <= 4; seed++) {
        struct text ini = scenario_of(seed, strategy, "");
        struct tuning tuning;
        run_tuning(&tuning, &ini);
        const double best = best_by_enumeration(&tuning);
        cr_expect(best > 0 && tuning.best->score.loss <= 1.02 * best, "seed %u: %g against %g", seed,
                  tuning.best->score.loss, best);
        cr_expect_leq(tuning.trial_count, BUDGET);
        tune_free(&tuning);
        text_free(&ini);
    }
}

Test(division, is_near_the_best_without_lending)
{
    expect_near_the_best("dont_lend");
}

Test(division, is_near_the_best_with_lending)
{
    expect_near_the_best("lend_and_borrow");
}

Test(division, keeps_the_sum_the_bounds_and_the_limit_on_moves)
{
    struct text ini = scenario_of(1, "dont_lend", "floor.t0 = 5 gpus\nceiling.t3 = 9\nmove_at_most = 2 gpus\n");
    struct tuning tuning;
    run_tuning(&tuning, &ini);
    cr_expect_gt(tuning.trial_count, 3);
    for (const struct trial *trial = tuning.trials; trial < tuning.trials + tuning.trial_count; trial++) {
        int64_t sum = 0, moved = 0;
        for (int team = 0; team < TEAMS; team++) {
            sum += trial->division[team];
            moved += llabs(trial->division[team] - tuning.trials->division[team]);
        }
        cr_expect(sum == STEPS && moved <= 2 && trial->division[0] >= 3 && trial->division[3] <= 4);
    }
    tune_free(&tuning);
    text_free(&ini);
}

static void expect_tuning(const char *more, int status, const char *words)
{
    struct text ini = scenario_of(1, "dont_lend", more);
    session_write("d.ini", text_string(&ini));
    expect_command("simcluster tune d.ini --trials 24 -o out", status, words);
    text_free(&ini);
}

Test(division, tells_who_gains_and_writes_a_page)
{
    expect_tuning("", 0, "gains most from another 2 gpus");
    expect_command("cat out/report.html", 0, "What changes for each team");
    expect_command("cat out/report.html", 0, "simcluster export kueue");
}

Test(division, follows_a_tuned_fleet)
{
    expect_tuning("nodeset.n.static_node_count = 3 | 20\n", 0, "floors and widest jobs need 8 gpus");
    expect_command("simcluster check out/tuned.ini", 0, "quotas add up to 40 GPUs");
}

Test(division, a_goal_must_hold_in_every_case)
{
    expect_tuning("[goals]\nwait_mean = at most 4h\n", 0, "meets wait_mean");
    expect_tuning("across.trace.demand = 0.5 | 8\n[goals]\nwait_mean = at most 4h\n", 3, "at 0.5: ");
}

Test(division, mistakes_are_refused)
{
    expect_tuning("floor.nobody = 2\n", 2, "no team nobody");
    expect_tuning("ceiling.t1 = 1 gpu\n", 2, "above its ceiling");
    expect_tuning("floor.* = 8 gpus\n", 2, "only 28 gpus to divide");
    expect_tuning("divide.h = 8\n", 2, "names the type h");
}
