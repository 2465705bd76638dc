#include "tests/docs/session.h"

#include <criterion/criterion.h>

TestSuite(init, .init = session_begin, .fini = session_end, .timeout = 600);

Test(init, the_starter_completes_every_job_in_every_variant_with_no_warning)
{
    cr_assert_eq(session_run("simcluster init 'my study'"), 0);
    cr_assert_eq(session_run("cd 'my study' && simcluster scenario.ini --quiet && "
                             "cut -d, -f1,3,4 results/starter/summary.csv"),
                 0);
    cr_expect_str_eq(session_output(), "variant,jobs,completed\nbase,38,38\nno-lending,38,38\nno-quotas,38,38\n");
}

Test(init, a_file_that_is_there_is_kept_and_no_half_is_left)
{
    session_write("jobs.csv", "mine\n");
    cr_expect_eq(session_run("simcluster init"), 2);
    cr_expect_eq(session_run("cat jobs.csv && test ! -e scenario.ini"), 0);
    cr_expect_str_eq(session_output(), "mine\n");
}
