#include "tests/study/example.h"

#include <criterion/criterion.h>

TestSuite(command, .init = example_begin, .fini = session_end, .timeout = 600);

Test(command, every_command_has_help_with_examples_within_100_columns)
{
    session_write(
        "help.sh",
        "walk() {\n"
        "    text=$(simcluster $1 --help) || exit\n"
        "    echo \"$text\" | grep -E '.{101}' && exit 1\n"
        "    inner=$(echo \"$text\" | sed -n '/^commands/,/^$/s/^  \\([a-z]*\\( [a-z][a-z]*\\)*\\)  .*/\\1/p')\n"
        "    echo \"$text\" | grep -q \"^  .*simcluster $1\" || [ -n \"$inner\" ] || exit\n"
        "    echo \"$1\"\n"
        "    echo \"$inner\" | while read -r name; do [ -z \"$name\" ] || walk \"$name\" || exit; done\n"
        "}\n"
        "walk ''\n");
    expect_command("sh help.sh", 0, "trace generate\n");
    expect_command("simcluster --version", 0, "simcluster " SIMCLUSTER_VERSION "\n");
}

Test(command, bad_usage_exits_with_2_and_says_what_would_be_right)
{
    static const char *const cases[][2] = {
        {"simcluster", "usage: simcluster SCENARIO.ini"},
        {"simcluster chek study.ini", "did you mean \"check\"?"},
        {"simcluster -q check study.ini", "write the command \"check\" before its options"},
        {"simcluster study.ini jobs.csv", "takes one scenario"},
        {"simcluster absent.ini", "absent.ini: "},
        {"simcluster study.ini --reprots summary", "did you mean --reports?"},
        {"simcluster study.ini --reports sumary", "there is no report \"sumary\"; choose from summary"},
        {"simcluster study.ini -o", "--output needs a value"},
        {"simcluster study.ini -o a -o b", "--output is given twice"},
        {"simcluster study.ini -j 0", "give a whole number from 1"},
        {"simcluster study.ini --shard 2/2", "with I from 0 to N - 1"},
        {"simcluster study.ini --set seed", "write PATH=VALUE"},
        {"simcluster study.ini --variant eazy", "did you mean \"easy\"?"},
        {"simcluster merge", "needs DIR..."},
        {"simcluster sbatch study.ini --shards 19", "the study has only 18 runs"},
        {"simcluster tune study.ini", "tune needs a [tune] section"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_command(cases[i][0], 2, cases[i][1]);
    cr_expect_not(path_exists("results"));
}

Test(command, writes_only_the_chosen_reports_and_is_silent_when_quiet)
{
    cr_assert_eq(session_run("simcluster study.ini -q && simcluster study.ini -q --reports summary,teams.csv && "
                             "ls -A results/study"),
                 0);
    cr_expect_str_eq(session_output(), "simcluster.json\nsummary.csv\nteams.csv\n");
}

Test(command, the_name_of_a_scenario_cannot_lead_out_of_results)
{
    expect_command("simcluster study.ini --set scenario.name=../up --reports summary", 2, "cannot name a folder");
}

#define BUILD_PLUGIN "cc -shared -fPIC -I\"$PROJECT/include\" -o p.so "

Test(command, a_plugin_is_a_variant_beside_the_built_in_policies_and_only_when_asked_for)
{
    cr_assert_eq(session_run("printf '[variant mine]\\nscheduler.policy = aging\\n' >> study.ini && " BUILD_PLUGIN
                             "\"$PROJECT/docs/examples/aging.c\""),
                 0);
    expect_command("simcluster study.ini", 2, "aging");
    expect_command("simcluster study.ini --plugin p.so -q -o out && cat out/summary.csv", 0, "\nmine,3,32,32,");
    expect_command("simcluster study.ini --plugin p.so --plugin p.so", 2, "there is already a policy \"aging\"");
}

Test(command, a_plugin_may_give_only_a_queue_order)
{
    cr_assert_eq(session_run(BUILD_PLUGIN "\"$PROJECT/docs/examples/wait_by_size.c\""), 0);
    expect_command("simcluster study.ini --plugin p.so --set scheduler.policy=easy "
                   "--set scheduler.order_plugin=wait-by-size -q -o out && cat out/summary.csv",
                   0, "\nbase,3,32,32,");
}

Test(command, what_is_no_plugin_is_refused)
{
    expect_command("simcluster study.ini --plugin jobs.csv", 2, "cannot load the plug-in");
    expect_command("echo 'int other;' > p.c && " BUILD_PLUGIN "p.c && simcluster study.ini --plugin p.so", 2,
                   "p.so: not a plug-in");
    expect_command("echo 'int simcluster_policy[99] = {99};' > p.c && " BUILD_PLUGIN
                   "p.c && simcluster study.ini --plugin p.so",
                   2, "built for version 99");
}
