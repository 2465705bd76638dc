#include "tests/docs/session.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(validate, .init = session_begin, .fini = session_end, .timeout = 600);

static void write_site(void)
{
    session_write("site.ini", "[trace]\nfile = jobs.csv\n[instance cpu]\ncpus = 1\nmemory_gib = 1\n"
                              "[nodeset n]\ninstance_types = cpu\nstatic_node_count = 1\n");
}

/* Every hour, teams a and b each submit a job of 1000 s to the one node. The simulation has b wait for a. */
static void write_history(int wait_of_a, int wait_of_b)
{
    struct text csv = {0};
    text_printf(&csv, "team,submit,runtime,recorded_start\n");
    for (int submit = 0; submit < 40 * 3600; submit += 3600)
        text_printf(&csv, "a,%d,1000,%d\nb,%d,1000,%d\n", submit, submit + wait_of_a, submit, submit + wait_of_b);
    session_write("jobs.csv", text_string(&csv));
    text_free(&csv);
    write_site();
}

static void expect_verdicts(const char *expected)
{
    cr_expect_eq(session_run("simcluster validate site.ini | grep -E '^  (How|Which|One)' | cut -c33-39 | xargs"), 0);
    cr_expect_str_eq(session_output(), expected);
}

Test(validate, trusts_a_model_that_gives_the_record)
{
    write_history(0, 1000);
    expect_verdicts("yes yes yes\n");
}

Test(validate, tells_the_right_level_from_the_right_order)
{
    write_history(1000, 0);
    expect_verdicts("yes no no\n");
    write_history(500, 9000);
    expect_verdicts("no yes no\n");
}

Test(validate, writes_each_groups_figures)
{
    write_history(0, 3000);
    cr_expect_eq(session_run("simcluster validate site.ini --csv"), 0);
    cr_expect(session_printed("...\nall,all jobs,80,1500,1500,3000,3000,500,500,1000,1000,0.5,0.5,,\n"
                              "team,a,40,0,0,0,0,0,0,0,0,0,1,,\n"
                              "team,b,40,3000,3000,3000,3000,1000,1000,1000,1000,1,0,,\n...\n"),
              "%s", session_output());
}

Test(validate, refuses_a_trace_that_records_no_waits)
{
    write_site();
    session_write("jobs.csv", "submit,runtime\n0,10\n");
    cr_expect_eq(session_run("simcluster validate site.ini"), 2);
    cr_expect(strstr(session_output(), "jobs.csv: the trace records no waits"), "%s", session_output());
}

/* Nothing waits in the simulation. The record has 3500 s for the first of 16 daily jobs, which lies in 1 of 25 windows.
 */
Test(validate, gives_the_error_of_the_two_week_moving_mean)
{
    struct text csv = {0};
    text_printf(&csv, "submit,runtime,recorded_wait\n");
    for (int day = 0; day < 16; day++)
        text_printf(&csv, "%dd,10,%d\n", day, day ? 0 : 3500);
    session_write("jobs.csv", text_string(&csv));
    text_free(&csv);
    write_site();
    cr_expect_eq(session_run("simcluster validate site.ini --csv | grep '^all' | cut -d, -f14,15"), 0);
    cr_expect_str_eq(session_output(), "10,1\n");
    write_history(0, 1000);
    cr_expect_eq(session_run("simcluster validate site.ini | grep -c 'too short for a two-week'"), 0);
}

Test(validate, writes_a_page_with_both_waits_over_time_and_the_downtime_marked)
{
    write_history(0, 3000);
    cr_expect_eq(session_run("simcluster validate site.ini > /dev/null && grep -o 'path class=\"\\(line c.\\|p.\\)\"' "
                             "results/site-validation/validation.html | cut -d'\"' -f2 | xargs"),
                 0);
    cr_expect_str_eq(session_output(), "line c8 line c1 line c8 line c1\n");
    cr_expect_eq(session_run("printf '[reservation r]\\nstart = 39h\\nduration = 1h\\n' >> site.ini && "
                             "printf '[reservation s]\\nstart = 13h\\nduration = 6.5h\\n' >> site.ini && "
                             "simcluster validate site.ini --csv -o page > /dev/null && "
                             "grep -o 'path class=\"p8\" d=\"[^v]*' page/validation.html | head -n 1"),
                 0);
    cr_expect_str_eq(session_output(), "path class=\"p8\" d=\"M333 0.0H500\n");
}

Test(validate, fails_for_the_page_only_if_it_was_asked_for)
{
    write_history(0, 1000);
    cr_expect_eq(session_run("touch results && simcluster validate site.ini"), 0);
    cr_expect(strstr(session_output(), "warning: no page was written"), "%s", session_output());
    cr_expect_neq(session_run("simcluster validate site.ini -o results/page"), 0);
}
