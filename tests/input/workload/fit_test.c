#include "input/workload/arrivals.h"
#include "input/workload/fit.h"
#include "tests/input/workload/derived.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(fit, .timeout = 60);

enum { JOBS, WORK, AT_NIGHT, AT_WEEKENDS, OF_TEAM_A, LIMITS, FIGURES };

static void measure(const struct trace *trace, double figures[FIGURES])
{
    for (const struct job *job = trace->jobs.items; job < trace->jobs.items + trace->jobs.count; job++) {
        const struct request *request = trace_request(trace, job->request);
        figures[JOBS]++;
        figures[WORK] += (double)(request->count * request->each[SIM_GPU] * job->runtime);
        figures[AT_NIGHT] += job->submit % ONE_DAY < 8 * SIM_HOUR;
        figures[AT_WEEKENDS] += job->submit % ONE_WEEK >= 5 * ONE_DAY;
        figures[OF_TEAM_A] += strcmp(trace->teams.texts.items[request->team], "a") == 0;
        figures[LIMITS] += (double)job->time_limit;
    }
}

Test(fit, a_fitted_model_gives_jobs_like_those_it_was_fitted_to)
{
    struct trace *real = derived("[workload w]\nduration = 12w\narrivals = bursty(15/h, 2)\ndaily = peak(14h, 0.6)\n"
                                 "weekly = 2, 2, 2, 2, 2, 1, 1\nteam = choice(a: 1, b: 2)\ngpus = 8\n"
                                 "nodes = choice(1: 6, 2: 3, 16: 1)\nruntime = lognormal(30m, 1)\n"
                                 "size_correlation = 0.5\noverestimate = uniform(1, 4)\n",
                                 NULL, 1);
    struct text model = {0};
    struct error error;
    cr_assert(workload_fit(real, &model, &error));
    struct trace *drawn = derived(text_string(&model), NULL, 1);
    double expected[FIGURES] = {0}, got[FIGURES] = {0};
    measure(real, expected);
    measure(drawn, got);
    for (int figure = 0; figure < FIGURES; figure++)
        cr_expect_float_eq(got[figure] / expected[figure], 1, 0.1, "figure %d of\n%s", figure, text_string(&model));
    trace_destroy(drawn);
    text_free(&model);
    trace_destroy(real);
}

Test(fit, keeps_limits_where_short_jobs_overestimate_most)
{
    struct trace *real = derived("[workload w]\njobs = 20000\narrivals = poisson(15/h)\ngpus = 1\n"
                                 "runtime = loguniform(5s, 4h)\ntime_limit = loguniform(4h, 2d)\n",
                                 NULL, 1);
    struct text model = {0};
    struct error error;
    cr_assert(workload_fit(real, &model, &error));
    struct trace *drawn = derived(text_string(&model), NULL, 1);
    double expected[FIGURES] = {0}, got[FIGURES] = {0};
    measure(real, expected);
    measure(drawn, got);
    cr_expect_float_eq(got[LIMITS] / expected[LIMITS], 1, 0.15, "%s", text_string(&model));
    cr_expect(strstr(text_string(&model), "limit_correlation = -0.9"), "%s", text_string(&model));
    trace_destroy(drawn);
    text_free(&model);
    trace_destroy(real);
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
