#include "input/workload/arrivals.h"
#include "input/workload/fit.h"
#include "tests/input/workload/derived.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(fit, .timeout = 600);

enum { JOBS, WORK, AT_NIGHT, AT_WEEKENDS, OF_TEAM_A, OF_TEAM_A_AT_NIGHT, LIMITS, FIGURES };

static void measure(const struct trace *trace, double figures[FIGURES])
{
    for (const struct job *job = trace->jobs.items; job < trace->jobs.items + trace->jobs.count; job++) {
        const struct request *request = trace_request(trace, job->request);
        figures[JOBS]++;
        figures[WORK] += (double)(request->count * request->each[SIM_GPU] * job->runtime);
        figures[AT_NIGHT] += job->submit % ONE_DAY < 8 * SIM_HOUR;
        figures[AT_WEEKENDS] += job->submit % ONE_WEEK >= 5 * ONE_DAY;
        const bool of_team_a = strcmp(trace->teams.texts.items[request->team], "a") == 0;
        figures[OF_TEAM_A] += of_team_a;
        figures[OF_TEAM_A_AT_NIGHT] += of_team_a && job->submit % ONE_DAY < 8 * SIM_HOUR;
        figures[LIMITS] += (double)job->time_limit;
    }
}

static void expect_fit_alike(const char *ini, double tolerance)
{
    struct trace *real = derived(ini, NULL, 1);
    struct text model = {0};
    struct error error;
    cr_assert(workload_fit(real, &model, &error));
    struct trace *drawn = derived(text_string(&model), NULL, 1);
    double expected[FIGURES] = {0}, got[FIGURES] = {0};
    measure(real, expected);
    measure(drawn, got);
    for (int figure = 0; figure < FIGURES; figure++)
        cr_expect_float_eq(got[figure] / expected[figure], 1, tolerance, "figure %d is %g for %g with\n%s", figure,
                           got[figure], expected[figure], text_string(&model));
    trace_destroy(drawn);
    text_free(&model);
    trace_destroy(real);
}

Test(fit, a_fitted_model_gives_jobs_like_those_it_was_fitted_to)
{
    expect_fit_alike("[workload w]\nduration = 12w\narrivals = bursty(15/h, 2)\ndaily = peak(14h, 0.6)\n"
                     "weekly = 2, 2, 2, 2, 2, 1, 1\nteam = choice(a: 1, b: 2)\ngpus = 8\n"
                     "nodes = choice(1: 6, 2: 3, 16: 1)\nruntime = lognormal(30m, 1)\n"
                     "size_correlation = 0.5\noverestimate = uniform(1, 4)\n",
                     0.1);
}

#define FOUR_WEEKS "duration = 4w\narrivals = poisson(15/h)\ngpus = 1\n"

Test(fit, keeps_limits_where_short_jobs_overestimate_most)
{
    expect_fit_alike(
        "[workload w]\n" FOUR_WEEKS "team = a\nruntime = loguniform(5s, 4h)\ntime_limit = loguniform(4h, 2d)\n", 0.15);
}

Test(fit, keeps_each_teams_own_hours)
{
    expect_fit_alike("[workload a]\n" FOUR_WEEKS "team = a\ndaily = peak(3h, 0.9)\nruntime = 1h\ntime_limit = 2h\n"
                     "[workload b]\n" FOUR_WEEKS "team = b\ndaily = peak(15h, 0.9)\nruntime = 1h\ntime_limit = 2h\n",
                     0.1);
}

Test(fit, needs_enough_jobs_to_show_a_rate)
{
    struct trace *trace = derived("[trace]\n", "submit,runtime\n0,1\n5,1\n", 1);
    struct text model = {0};
    struct error error;
    cr_expect_not(workload_fit(trace, &model, &error));
    cr_expect(strstr(error.message, "at least 10 jobs"));
    trace_destroy(trace);
}
