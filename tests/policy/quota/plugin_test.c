/* The policy needs nothing that a plug-in cannot have. */
#include "tests/study/example.h"

#include <criterion/criterion.h>

TestSuite(quota_plugin, .init = example_begin, .fini = session_end, .timeout = 600);

/* The copy holds no header of the engine, the cluster or the model, so the build fails if the policy includes one. */
static const char *const BUILD =
    "mkdir -p copy/policy && cp -r \"$PROJECT/sim/base\" copy && cp -r \"$PROJECT/sim/policy/quota\" copy/policy && "
    "sed -i 's/\\.name = \"quota\"/.name = \"kueue\"/' copy/policy/quota/quota.c && "
    "grep -q kueue copy/policy/quota/quota.c && "
    "cc -shared -fPIC -D_GNU_SOURCE -Dpolicy_quota=simcluster_policy -I\"$PROJECT/include\" -Icopy -o kueue.so "
    "copy/policy/quota/*.c $(for f in arena vector names hash_table text units words; do echo copy/base/$f.c; done) "
    "-lm";

static const char *const SCENARIO =
    "[instance box]\ngpus = 8\ncpus = 8\nmemory_gib = 8\nprice = 1\n"
    "[nodeset n]\ninstance_types = box\nstatic_node_count = 3\n"
    "[team busy]\nquota.box = 8 gpus\nborrow_limit = 200\n[team calm]\nquota.box = 16 gpus\n"
    "[workload busy]\nteam = busy\nduration = 1d\narrivals = poisson(12/h)\nruntime = exponential(40m)\ntotal_gpus = "
    "2\n"
    "[workload calm]\nteam = calm\nduration = 1d\narrivals = poisson(1/h)\nruntime = exponential(30m)\ntotal_gpus = 8\n"
    "[event polite]\nat = 12h\nteam.calm.reclaim = never\n";

Test(quota_plugin, under_another_name_it_gives_the_same_reports)
{
    session_write("sharing.ini", SCENARIO);
    cr_assert_eq(session_run(BUILD), 0);
    expect_command("simcluster sharing.ini -q -o built-in && "
                   "simcluster sharing.ini -q -o plugged --plugin kueue.so --set scheduler.policy=kueue && "
                   "for f in built-in/*.csv; do cmp $f plugged/${f#*/} || exit; done && "
                   "cat plugged/borrowing.csv",
                   0, ",calm,busy,box,");
    expect_command("cat plugged/evictions.csv", 0, ",calm,busy,");
}
