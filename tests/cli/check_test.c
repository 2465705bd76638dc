#include "tests/docs/session.h"

#include <criterion/criterion.h>
#include <string.h>

static void write_site(void)
{
    session_begin();
    session_write("site.ini", "[trace]\nfile = jobs.csv\n"
                              "[instance box]\ncpus = 16\nmemory_gib = 64\ngpus = 4\n"
                              "[nodeset n]\ninstance_types = box\nstatic_node_count = 2\n"
                              "[team a]\nquota.box = 4 gpus\n[team b]\nquota.box = 2 instances\n"
                              "[variant open]\nscheduler.policy = easy\n");
    session_write("jobs.csv", "id,team,submit,runtime,gpus\n"
                              "1,a,0,2h,4\n2,b,30m,1h,2\nhuge,b,40m,1h,5\nstray,c,1h,1h,1\n");
}

TestSuite(check, .init = write_site, .fini = session_end, .timeout = 600);

static void expect_words(const char *words)
{
    cr_expect(strstr(session_output(), words), "no \"%s\" in:\n%s", words, session_output());
}

Test(check, shows_capacity_quotas_load_and_jobs_that_can_never_run)
{
    cr_assert_eq(session_run("simcluster check site.ini | tr -s ' '; test ! -e results"), 0);
    expect_words("Capacity: 8 GPUs, 32 CPUs, 128 GiB\n");
    expect_words("a 1 box 4 gpus, 16 cpus, 64 gib 2 gpus, 8 cpus, 32 gib unlimited\n");
    expect_words("box: quotas add up to 12 GPUs; static nodes hold 8, so they cannot all be met\n");
    expect_words("a 1 8.0 0.0 2.00\n");
    expect_words("Offered load on the nodes: GPUs 1.25 (above 1");
    expect_words("Jobs that can never run: 2\n");
    expect_words("(job huge)");
    expect_words("team c has no quota (job stray)");
    expect_words("open easy 8 32 4 1\n");
}

Test(check, finds_a_mistake_in_any_variant_or_point_of_a_sweep)
{
    static const char *const MISTAKES[][2] = {
        {"[variant v]\nnodeset.n.instance_types = bux\n", "more.ini:4:"},
        {"[variant v]\ntrace.file = absent.csv\n", "more.ini:4:"},
        {"[sweep]\nteam.a.borrow_limit = 10 | lots\n", "more.ini:4:"},
        {"[sweep]\ntrace.file = jobs.csv | absent.csv\n", "more.ini:4:"},
        {"[goals]\nwait_p59 = at most 1h\n", "more.ini:4:"},
        {"[tune]\nminimize = cost\nnodeset.m.static_node_count = 1..4\n", "more.ini:5:"},
    };
    for (size_t i = 0; i < COUNT_OF(MISTAKES); i++) {
        struct text ini = {0};
        text_printf(&ini, "[scenario]\ninclude = site.ini\n%s", MISTAKES[i][0]);
        session_write("more.ini", text_string(&ini));
        text_free(&ini);
        cr_expect_eq(session_run("simcluster check more.ini"), 2, "%s", MISTAKES[i][0]);
        expect_words(MISTAKES[i][1]);
    }
}
