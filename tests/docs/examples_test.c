#include "tests/docs/session.h"

#include <criterion/criterion.h>

TestSuite(examples, .init = session_begin, .fini = session_end, .timeout = 600);

Test(examples, the_manual_quotes_what_its_commands_print)
{
    cr_expect_eq(system("tests/docs/transcripts.sh \"$SIMCLUSTER\""), 0);
}

Test(examples, each_trace_is_what_its_model_gives)
{
    cr_expect_eq(session_run("for model in traces/*.ini; do "
                             "simcluster trace generate $model | cmp - ${model%.ini}.csv || exit; done"),
                 0, "%s", session_output());
}

/* A first replication is enough to show that a scenario is valid, and that it leaves no job out. */
Test(examples, each_scenario_runs_all_of_its_jobs)
{
    cr_expect_eq(session_run("for scenario in scenarios/*.ini; do "
                             "simcluster $scenario --set scenario.replications=1 --reports summary --quiet -o out && "
                             "awk -F, -v file=$scenario 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next } "
                             "$at[\"jobs\"] < 100 || $at[\"completed\"] != $at[\"jobs\"] { print file, $0; exit 1 }' "
                             "out/summary.csv || exit; done"),
                 0, "%s", session_output());
}
