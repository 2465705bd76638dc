#include "base/random.h"
#include "base/text.h"
#include "input/workload/arrivals.h"
#include "tests/input/workload/derived.h"

#include <criterion/criterion.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

static struct text history;

/* Four weeks from a Monday. Team a works on weekdays from 9 to 17, and b at all times. */
static void write_history(void)
{
    gsl_rng *random = random_open((struct random_source){1, 1, "test", "demand", 0});
    text_printf(&history, "id,submit,runtime,team,user,gpus\n");
    for (int id = 0, minute = 0; minute < 4 * 7 * 24 * 60; minute += 20) {
        const int day = minute / (24 * 60) % 7, hour = minute / 60 % 24;
        for (int team = !(day < 5 && hour >= 9 && hour < 17); team < 2; team++)
            text_printf(&history, "%d,%d,%.0f,%c,ann,%d\n", ++id, 1735516800 + minute * 60,
                        1 + gsl_ran_lognormal(random, 7, 1), 'a' + team, 1 << gsl_rng_uniform_int(random, 4));
    }
    gsl_rng_free(random);
}

static void free_history(void)
{
    text_free(&history);
}

TestSuite(demand, .init = write_history, .fini = free_history, .timeout = 600);

struct team_work {
    double jobs, total, by_hour[HOURS_PER_WEEK], by_week[16];
};

static const char *team_of(const struct trace *trace, const struct job *job)
{
    return trace->teams.texts.items[trace_request(trace, job->request)->team];
}

static struct team_work work_in(const char *ini, const char *csv, const char *team, uint32_t replication)
{
    struct trace *trace = derived(ini, csv, replication);
    struct team_work work = {0};
    for (const struct job *job = trace->jobs.items; job < trace->jobs.items + trace->jobs.count; job++) {
        if (strcmp(team_of(trace, job), team) != 0)
            continue;
        const double amount = (double)job->runtime * (double)request_total(trace_request(trace, job->request), SIM_GPU);
        work.jobs++;
        work.total += amount;
        work.by_hour[job->submit / SIM_HOUR % HOURS_PER_WEEK] += amount;
        work.by_week[job->submit / ONE_WEEK] += amount;
    }
    trace_destroy(trace);
    return work;
}

static struct team_work work_of(const char *ini, const char *team)
{
    return work_in(ini, text_string(&history), team, 1);
}

static void describe_jobs(const char *ini, const char *team, struct text *out)
{
    struct trace *trace = derived(ini, text_string(&history), 1);
    for (sim_job i = 0; i < trace->jobs.count; i++) {
        const struct job *job = &trace->jobs.items[i];
        struct short_text scratch;
        if (!team || strcmp(team_of(trace, job), team) == 0)
            text_printf(out, "%s %ld %ld %s\n", trace_job_id(trace, i, &scratch), job->submit, job->runtime,
                        team_of(trace, job));
    }
    trace_destroy(trace);
}

static void expect_same_jobs(const char *ini, const char *other, const char *team)
{
    struct text a = {0}, b = {0};
    describe_jobs(ini, team, &a);
    describe_jobs(other, team, &b);
    cr_expect(a.bytes.count > 1000 && strcmp(text_string(&a), text_string(&b)) == 0, "%s", other);
    text_free(&a);
    text_free(&b);
}

#define MODEL                                                                                                          \
    "[workload w]\nteam = m\nduration = 4w\narrivals = poisson(10/h)\nruntime = 1h\ngpus = 1\nweekly = "               \
    "1,1,1,1,1,0,0\n"

Test(demand, of_one_changes_nothing)
{
    expect_same_jobs(MODEL, MODEL "[trace]\ndemand = 1\n[team a]\ndemand = 100%\n", NULL);
    expect_same_jobs(MODEL, MODEL "[trace]\ndemand = ramp(0: 1, 1w: 1)\n", NULL);
    expect_same_jobs(
        MODEL, MODEL "[trace]\ndemand = 0.5\n[team a]\ndemand = 2\n[team b]\ndemand = 2\n[team m]\ndemand = 2\n", NULL);
}

Test(demand, of_two_doubles_the_work_of_every_hour_of_the_week_and_leaves_other_teams_alone)
{
    const struct team_work before = work_of("", "a"), after = work_of("[team a]\ndemand = 2\n", "a");
    cr_expect_eq(after.jobs, 2 * before.jobs);
    for (int hour = 0; hour < HOURS_PER_WEEK; hour++)
        cr_expect_eq(after.by_hour[hour], 2 * before.by_hour[hour], "hour %d", hour);
    for (int week = 0; week < 5; week++)
        cr_expect_eq(after.by_week[week], 2 * before.by_week[week]);
    expect_same_jobs("", "[team a]\ndemand = 2\n", "b");
}

Test(demand, a_fraction_gives_that_share_of_the_work_in_every_replication_and_on_average)
{
    const double before = work_of("", "a").total;
    double sum = 0;
    for (uint32_t replication = 1; replication <= 20; replication++) {
        const double ratio = work_in("[trace]\ndemand = 1.3\n", text_string(&history), "a", replication).total / before;
        cr_expect_float_eq(ratio, 1.3, 0.06);
        sum += ratio;
    }
    cr_expect_float_eq(sum / 20, 1.3, 0.01);
    cr_expect_float_eq(work_of("[team a]\ndemand = 0.3\n", "a").total / before, 0.3, 0.06);
}

Test(demand, a_model_draws_new_jobs_and_keeps_its_cycle)
{
    const struct team_work before = work_in(MODEL, NULL, "m", 1);
    const struct team_work after = work_in(MODEL "[team m]\ndemand = 2\n", NULL, "m", 1);
    cr_expect_float_eq(after.total / before.total, 2, 0.06);
    cr_expect_neq(after.jobs, 2 * before.jobs);
    cr_expect_eq(after.by_hour[5 * 24 + 12], 0);
    cr_expect_float_eq(work_in(MODEL "[team n]\njobs_like = m\n", NULL, "n", 1).total / before.total, 1, 0.06);
}

Test(demand, steps_and_ramps_follow_times_and_dates)
{
    const struct team_work before = work_of("", "b");
    const struct team_work steps = work_of("[team b]\ndemand = 1w: 2, 2025-01-20: 0\n", "b");
    const struct team_work ramp = work_of("[team b]\ndemand = ramp(1w: 0, 3w: 2)\n", "b");
    const double stepped[] = {1, 2, 2, 0}, ramped[] = {0, 0.5, 1.5, 2};
    for (int week = 0; week < 4; week++) {
        cr_expect_eq(steps.by_week[week], stepped[week] * before.by_week[week]);
        cr_expect_float_eq(ramp.by_week[week] / before.by_week[week], ramped[week], 0.15);
    }
}

Test(demand, a_new_team_has_the_old_ones_rhythm_but_not_its_weeks)
{
    const char *ini = "[team a]\ndemand = 0\n[team c]\njobs_like = a\n";
    const struct team_work old = work_of("", "a"), new = work_of(ini, "c");
    for (int hour = 0; hour < HOURS_PER_WEEK; hour++)
        cr_expect_eq(new.by_hour[hour], old.by_hour[hour]);
    cr_expect_neq(new.by_week[0], old.by_week[0]);
    struct trace *trace = derived(ini, text_string(&history), 1);
    cr_expect_eq(trace->teams.texts.count, 2);
    cr_expect_neq(names_find(&trace->users, "ann@c", 5), NO_NAME);
    cr_expect_eq(trace_skipped_rows(trace), old.jobs);
    trace_destroy(trace);
}

Test(demand, a_longer_horizon_repeats_or_draws_whole_weeks)
{
    const struct team_work before = work_of("", "a"), after = work_of("[trace]\nextend_to = 2025-03-10\n", "a");
    const struct team_work drawn = work_of("[trace]\nextend_to = 10w\nresample = weeks\n", "b");
    for (int week = 0; week < 12; week++) {
        cr_expect_eq(after.by_week[week], week < 10 ? before.by_week[week % 4] : 0, "week %d", week);
        cr_expect_eq(drawn.by_week[week] > 0, week < 10);
    }
}

Test(demand, copies_depend_on_copies)
{
    struct trace *trace = derived("[trace]\ndemand = 2\n", "id,submit,runtime,after\nx,0,1,\ny,2h,1,x\n", 1);
    cr_assert_eq(trace->dependencies.count, 2);
    for (int i = 0; i < 2; i++) {
        struct short_text job, after;
        cr_expect_str_eq(trace_job_id(trace, trace->dependencies.items[i].job, &job) + 1,
                         trace_job_id(trace, trace->dependencies.items[i].after, &after) + 1);
    }
    trace_destroy(trace);
}

Test(demand, rules_fill_in_and_replace_by_team_and_size)
{
    struct trace *trace = derived("[rule big]\ntotal_gpus = 16..\ndefault.checkpoint = 1h\nset.priority = 7\n"
                                  "[rule b]\nteam = b\ndefault.instance_types = x, y\ndefault.priority = low\n",
                                  "submit,runtime,team,nodes,gpus,checkpoint,priority\n"
                                  "0,1,a,2,8,,high\n1,1,b,2,8,5m,\n2,1,b,1,8,,\n3,1,a,1,8,,\n",
                                  1);
    const char *const expected[] = {"3600000 7 - -", "300000 7 - x| y", "0 0 low x| y", "0 0 - -"};
    for (int i = 0; i < 4; i++) {
        const struct request *request = trace_request(trace, trace->jobs.items[i].request);
        const char *class = trace_word(trace, request->priority_class),
                   *types = trace_word(trace, request->instance_types);
        char found[64];
        snprintf(found, sizeof found, "%ld %d %s %s", request->checkpoint, request->priority, class ? class : "-",
                 types ? types : "-");
        cr_expect_str_eq(found, expected[i]);
    }
    cr_expect_eq(trace->requests.texts.count, 4);
    cr_expect_eq(trace->warnings.count, 0);
    trace_destroy(trace);
}

static void expect_warning(const char *ini, const char *part)
{
    struct trace *trace = derived(ini, text_string(&history), 1);
    cr_expect(trace->warnings.count && strstr(trace->warnings.lines[0], part), "%s", ini);
    trace_destroy(trace);
}

Test(demand, keys_that_do_nothing_say_so_and_wrong_ones_are_refused)
{
    expect_warning("[team z]\ndemand = 2\n", ":2: demand has no effect");
    expect_warning("[team z]\njobs_like = q\n", "gets no jobs");
    expect_warning("[rule r]\ntotal_gpus = 99\nset.priority = 1\n", "changes no job");
    expect_warning("[rule r]\nteam = a, q\nset.priority = 1\n", "team q");
    const char *csv = text_string(&history);
    expect_not_derived("[trace]\ndemand = +30%\n", csv, "write a factor");
    expect_not_derived("[trace]\ndemand = 2w: 1, 1w: 2\n", csv, "not later");
    expect_not_derived("[trace]\ndemand = 900\n[team a]\ndemand = 900\n", csv, "limit");
    expect_not_derived("[trace]\nextend_to = 1w\n", csv, "before the last job");
    expect_not_derived("[rule r]\nset.runtime = 1\n", csv, "a rule cannot give");
}
