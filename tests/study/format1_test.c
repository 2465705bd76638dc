/* fixtures/format1.tar.gz was written by the release that had format 1, and must never be made again by a later one. It
 * holds study.ini and jobs.csv, the study's results in `whole`, and its shards in `shard-0` and `shard-1`. The `few-`
 * folders are the same for `--variant slurm --reports summary,jobs --every-run`. */
#include "tests/study/example.h"

#include <criterion/criterion.h>

/* Fails unless each line of the first file begins the same line of the second, which may have further cells. */
static const char BEGINS[] =
    "#!/bin/sh\n"
    "awk 'NR == FNR { old[++lines] = $0; next }\n"
    "     $0 != old[FNR] && index($0, old[FNR] \",\") != 1 { print FILENAME \":\" FNR; exit 1 }\n"
    "     END { if (FNR != lines) exit 1 }' \"$1\" \"$2\"\n";

static void unpack(void)
{
    example_begin();
    session_write("begins", BEGINS);
    cr_assert_eq(session_run("tar -xzf \"$PROJECT/tests/study/fixtures/format1.tar.gz\""), 0);
}

TestSuite(format1, .init = unpack, .fini = session_end, .timeout = 600);

Test(format1, shards_merge_into_every_row_and_figure_that_they_held)
{
    expect_command("simcluster merge shard-1 shard-0 -o out", 0, "Mean wait by priority");
    expect_command("for file in whole/*.csv; do name=${file#whole/}; [ $name = comparison.csv ] || "
                   "sh begins $file out/$name || { echo $name; exit 1; }; done",
                   0, "");
    expect_command("! grep -vxFf out/comparison.csv whole/comparison.csv", 0, "");
    expect_command("cmp whole/scenario.resolved.ini out/scenario.resolved.ini", 0, "");
}

Test(format1, the_merged_page_keeps_its_charts)
{
    expect_command(
        "simcluster merge -q shard-0 shard-1 -o out && for id in use waits causes idle loans fleet teams; do "
        "grep -q \"<section id=.$id\" out/report.html || { echo $id; exit 1; }; done",
        0, "");
}

Test(format1, a_later_measure_is_unknown_and_every_row_has_every_column)
{
    expect_command("simcluster merge -q few-0 few-1 -o out && sh begins few-whole/jobs.csv out/jobs.csv && ls out", 0,
                   "jobs.csv\nsimcluster.json\nsummary.csv\n");
    expect_command(
        "awk -F, 'NR == 1 { n = NF; for (i = 1; i <= NF; i++) if ($i == \"wait_weighted_mean\") at = i; next }"
        " NF != n || $at != \"\" { exit 1 } END { print NR, (at > 0) }' out/summary.csv",
        0, "7 1");
    expect_command("grep -c '\"two$' out/jobs.csv", 0, "6");
    expect_command(
        "simcluster merge -q shard-0 shard-1 -o all && grep ^base,run,all,wait_weighted_mean all/comparison.csv", 0,
        "wait_weighted_mean,0,,,,base,,,,baseline");
}

Test(format1, a_result_folder_is_known_as_ours_and_its_scenario_gives_the_same_schedule)
{
    expect_command(
        "cp -r whole kept && sed \"s|^file = .*|file = jobs.csv|\" whole/scenario.resolved.ini > again.ini && "
        "simcluster again.ini -q -o whole && sh begins kept/runs.csv whole/runs.csv && ls whole",
        0, "groups.csv");
}

Test(format1, a_damaged_shard_or_a_mix_of_releases_is_refused)
{
    expect_command("printf x | dd of=shard-0/shard.journal bs=1 seek=500 conv=notrunc 2>/dev/null; "
                   "simcluster merge shard-0 shard-1 -o out",
                   2, "shard-0/shard.journal");
    expect_command("simcluster study.ini -q --shard 1/2 -o new && simcluster merge shard-1 new -o out", 2,
                   "version of simcluster must all be the same");
}
