#include "base/text.h"
#include "input/workload/arrivals.h"
#include "tests/input/workload/derived.h"

#include <criterion/criterion.h>

TestSuite(replay, .timeout = 600);

static const char CHAIN[] = "id,submit,runtime,after\na,0,10,\nb,100,10,a\nc,200,10,b\nd,300,10,\n";

Test(replay, the_window_is_cut_before_the_load_is_applied)
{
    struct trace *trace = derived("[trace]\nfrom = 100\nto = 300\nload = 2\n", CHAIN, 1);
    cr_assert_eq(trace->jobs.count, 2);
    cr_expect_eq(trace->jobs.items[0].submit, 0);
    cr_expect_eq(trace->jobs.items[1].submit, 50 * SIM_SECOND);
    cr_expect_eq(trace_skipped_rows(trace), 2);
    cr_assert_eq(trace->dependencies.count, 1, "b's dependency on a, which is left out, is met");
    cr_expect(trace->dependencies.items[0].job == 1 && trace->dependencies.items[0].after == 0);
    trace_destroy(trace);
}

Test(replay, the_window_may_be_dates_in_the_traces_zone)
{
    struct trace *trace = derived("[trace]\ntimezone = Europe/Paris\nfrom = 2025-03-02\nto = 2025-03-03\n",
                                  "submit,runtime\n2025-03-01 23:30,1\n2025-03-02 00:30,1\n2025-03-03 00:00,1\n", 1);
    cr_assert_eq(trace->jobs.count, 1);
    cr_expect_eq(trace->jobs.items[0].submit, SIM_HOUR / 2);
    trace_destroy(trace);
}

Test(replay, shaking_shifts_each_arrival_within_its_bound)
{
    struct trace *first = derived("[trace]\nresample = shake\nshake = 20\n", CHAIN, 1);
    struct trace *second = derived("[trace]\nresample = shake\nshake = 20\n", CHAIN, 2);
    for (int i = 0; i < 4; i++) {
        cr_expect_leq(llabs(first->jobs.items[i].submit - SIM_SECOND * 100 * i), 20 * SIM_SECOND);
        cr_expect_geq(first->jobs.items[i].submit, 0);
        cr_expect_neq(first->jobs.items[i].submit, second->jobs.items[i].submit);
    }
    trace_destroy(first);
    trace_destroy(second);
}

Test(replay, weeks_are_drawn_whole_for_each_user)
{
    enum { WEEKS = 8, USERS = 2 };
    struct text csv = {0};
    text_printf(&csv, "submit,runtime,user\n");
    for (int day = 0; day <= WEEKS * DAYS_PER_WEEK; day++)
        for (int user = 0; user < USERS; user++)
            text_printf(&csv, "%dd,%d,u%d\n", day, 1 + day / DAYS_PER_WEEK, user); /* the runtime tells the week */
    struct trace *trace = derived("[trace]\nresample = weeks\n", text_string(&csv), 1);
    cr_assert_eq(trace->jobs.count, (WEEKS * DAYS_PER_WEEK + 1) * (size_t)USERS);
    sim_time drawn[WEEKS + 1][USERS] = {{0}};
    for (const struct job *job = trace->jobs.items; job < trace->jobs.items + trace->jobs.count; job++) {
        sim_time *week = &drawn[job->submit / ONE_WEEK][job->user];
        cr_expect(!*week || *week == job->runtime);
        cr_expect_eq(job->submit % ONE_DAY, 0);
        *week = job->runtime;
    }
    int moved = 0, apart = 0;
    for (int week = 0; week < WEEKS; week++) {
        moved += drawn[week][0] != (week + 1) * SIM_SECOND;
        apart += drawn[week][0] != drawn[week][1];
    }
    cr_expect(moved > WEEKS / 2 && apart > WEEKS / 2);
    trace_destroy(trace);
    text_free(&csv);
}

Test(replay, mistakes_name_their_line)
{
    expect_not_derived("[trace]\nfrom = 1d\n", CHAIN, "model.ini:2: no job is submitted between");
    expect_not_derived("[trace]\nto = 2025-03-01\n", CHAIN, "model.ini:2: to is a date, but the trace has none");
    expect_not_derived("[trace]\nfrom = Monday\n", CHAIN, "is not a time");
    expect_not_derived("[trace]\nresample = weeks\n", CHAIN, "model.ini:2: resample = weeks needs two whole weeks");
}
