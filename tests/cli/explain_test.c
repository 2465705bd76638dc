#include "tests/docs/session.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(explain, .init = session_begin, .fini = session_end, .timeout = 600);

static void write_site(const char *jobs)
{
    session_write("site.ini", "[trace]\nfile = jobs.csv\n[instance g]\ncpus = 8\nmemory_gib = 64\ngpus = 8\n"
                              "[nodeset n]\ninstance_types = g\nstatic_node_count = 1\n"
                              "[team a]\nquota.g = 4 gpus\nborrow_limit = 100\n[team b]\nquota.g = 4 gpus\n");
    session_write("jobs.csv", jobs);
}

static void expect_said(const char *words)
{
    cr_expect(strstr(session_output(), words), "no \"%s\" in\n%s", words, session_output());
}

Test(explain, tells_of_the_longest_wait_with_its_evictor_and_its_total)
{
    write_site("id,team,submit,runtime,gpus\nborrower,a,0,1h,8\nowner,b,10m,20m,4\n");
    cr_expect_eq(session_run("simcluster explain site.ini"), 0);
    expect_said("Job borrower of team a (variant base, policy quota)\nIt needs 8 GPUs for 1h.\n");
    expect_said("0d 00:00:00  Submitted. Admitted on g. Starts on n-0 (g).\n");
    expect_said("0d 00:10:00  Evicted by job owner of team b");
    expect_said("\n               Waits 20m for capacity.");
    expect_said("0d 01:30:00  Completes.\n\nIt waited 20m in all, and was evicted 1 time:\n");
}

Test(explain, cuts_a_long_story_unless_all_is_asked_for)
{
    struct text jobs = {0};
    text_printf(&jobs, "id,team,submit,runtime,gpus\nborrower,a,0,1h,8\n");
    for (int owner = 1; owner <= 50; owner++)
        text_printf(&jobs, "o%d,b,%dm,1m,4\n", owner, 5 * owner);
    write_site(text_string(&jobs));
    text_free(&jobs);
    cr_expect_eq(session_run("simcluster explain site.ini borrower"), 0);
    cr_expect_null(strstr(session_output(), "job o25 "));
    expect_said("Waits 1m for capacity, as before.");
    expect_said("job o50 ");
    expect_said("evicted 50 times");
    expect_said("--all tells the whole story.");
    cr_expect_eq(session_run("simcluster explain site.ini borrower --all | grep -c -e Evicted -e --all"), 0);
    cr_expect_str_eq(session_output(), "50\n");
}

Test(explain, gives_the_reason_for_a_rejection)
{
    write_site("id,team,submit,runtime,gpus\nwide,a,0,1h,9\n");
    cr_expect_eq(session_run("simcluster explain site.ini wide"), 0);
    expect_said("Rejected: ");
    cr_expect_null(strstr(session_output(), "did not wait"));
}

Test(explain, counts_mig_partitions_as_such)
{
    cr_expect_eq(session_run("simcluster explain scenarios/mig.ini notebooks-1 --variant mig"), 0);
    expect_said("It needs 1 MIG partition of 1g.10gb, 2 CPUs, 16 GiB for ");
}

Test(explain, refuses_an_unknown_id)
{
    write_site("id,team,submit,runtime,gpus\nonly,a,0,1h,1\n");
    cr_expect_eq(session_run("simcluster explain site.ini other"), 2);
    expect_said("jobs.csv: no job has the id \"other\"");
}
