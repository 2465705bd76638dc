#include "tests/study/example.h"

#include <criterion/criterion.h>

TestSuite(shards, .init = example_begin, .fini = session_end, .timeout = 600);

#define TWO_SHARDS "for i in 0 1; do simcluster study.ini -q --shard $i/2 -o s$i || exit; done"

Test(shards, reports_and_text_are_the_same_on_any_number_of_threads)
{
    expect_command("for j in 1 2 5; do simcluster study.ini --every-run -j $j -o out > out.txt && mv out.txt out && "
                   "mv out j$j || exit; done; diff -r j1 j2 && diff -r j1 j5 && wc -l < j1/summary.csv",
                   0, "19\n");
}

Test(shards, merged_in_any_order_and_without_the_inputs_they_equal_one_run)
{
    expect_command("printf '[goals]\\nwait_mean = at most 1w\\n' >> study.ini && "
                   "simcluster study.ini -o out > one.txt && mv out one && "
                   "for i in 0 1 2 3; do simcluster study.ini -q --shard $i/4 -o s$i || exit; done && "
                   "rm study.ini jobs.csv && simcluster merge s2 s0 s3 s1 -o out > merged.txt && "
                   "diff -r one out && diff one.txt merged.txt && ls out",
                   0, "goals.csv");
}

Test(shards, options_carry_over_and_a_shard_may_be_empty)
{
    expect_command(
        "set -- study.ini -q --variant easy --reports summary,jobs --every-run --set scenario.replications=1; "
        "simcluster \"$@\" -o one && for i in 0 1 2 3; do simcluster \"$@\" --shard $i/4 || exit; done && "
        "simcluster merge -q results/study/shard-* && diff -r -x 'shard-*' one results/study",
        0, "");
}

Test(shards, a_finished_one_is_not_run_again_unless_its_goals_have_changed)
{
    expect_command(TWO_SHARDS " && simcluster study.ini --shard 1/2 -o s1", 0, "9 of 9 runs were already done");
    expect_command("printf '[goals]\\ncompleted = at most 1\\n' >> study.ini && " TWO_SHARDS
                   " && simcluster merge s0 s1",
                   3, "completed at most 1");
}

Test(shards, a_missing_repeated_or_foreign_one_is_an_error)
{
    cr_assert_eq(session_run(TWO_SHARDS), 0);
    expect_command("simcluster merge s0 -o out", 2, "1 of the 2 shards is missing: 1/2");
    expect_command("cp -r s0 copy && simcluster merge s0 s1 copy -o out", 2, "copy: shard 0/2 is repeated");
    expect_command("simcluster study.ini -q --shard 1/3 -o third && simcluster merge s0 third -o out", 2,
                   "third: one of 3 shards");
    expect_command(
        "simcluster study.ini -q --shard 1/2 --set scenario.seed=2 -o seed && simcluster merge s0 seed -o out", 2,
        "seed: a shard of another study");
    expect_command("sed -i s/900/901/ jobs.csv && simcluster study.ini -q --shard 1/2 -o trace && "
                   "simcluster merge s0 trace -o out",
                   2, "trace: a shard of another study");
    expect_command("simcluster merge s0 traces -o out", 2, "traces: holds no finished shard");
    expect_command("echo >> s1/jobs.csv && simcluster merge s0 s1 -o out", 2, "s1/jobs.csv: missing or changed");
    cr_expect_not(path_exists("out"));
}

Test(shards, one_is_not_replaced_by_another_or_by_the_merge)
{
    expect_command(TWO_SHARDS " && simcluster study.ini --shard 1/2 -o s0", 2, "s0: holds shard 0/2");
    expect_command("simcluster merge s0 s1 -o s1", 2, "s1: holds shard 1/2");
}

/* Stands in for sbatch: notes its arguments, and runs the job at once, for each task of the array. */
static const char SBATCH[] = "#!/bin/sh\n"
                             "echo \"$*\" >> \"$SCRATCH/submitted\"\n"
                             "job=$(cat)\n"
                             "last=$(echo \"$*\" | sed -n 's/.*--array=0-\\([0-9]*\\).*/\\1/p')\n"
                             "for task in $(seq 0 \"${last:-0}\"); do\n"
                             "    SLURM_ARRAY_TASK_ID=$task sh -c \"$job\" >&2 || exit\n"
                             "done\n"
                             "echo '41;cluster'\n";

Test(shards, the_sbatch_script_keeps_odd_names_as_text)
{
    session_write("build/sbatch", SBATCH);
    expect_command(
        "chmod +x build/sbatch; odd='a b'\\''$(touch x)*'; mv study.ini \"$odd.ini\"; "
        "set -- \"$odd.ini\" --set 'team.*.fair_share_weight=2' --every-run; "
        "simcluster sbatch \"$@\" --shards 3 -o \"$odd\" > submit.sh && (cd / && sh \"$SCRATCH/submit.sh\" -p cpu) && "
        "simcluster \"$@\" -q -o one && diff -r -x shards-3 one \"$odd\" && cat submitted",
        0, "--dependency=afterok:41 --kill-on-invalid-dep=yes -p cpu");
    cr_expect_not(path_exists("x"));
}
