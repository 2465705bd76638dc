#include "tests/study/example.h"

#include <criterion/criterion.h>

TestSuite(sweep, .init = example_begin, .fini = session_end, .timeout = 600);

Test(sweep, crosses_its_lines_with_each_other_and_the_variants)
{
    cr_assert_eq(session_run("echo 'trace.load = 1..2' >> study.ini && simcluster study.ini -q -o out && "
                             "cut -d, -f2- out/variants.csv"),
                 0);
    cr_expect_str_eq(session_output(), "family,team.*.borrow_limit,trace.load\nbase,,\neasy,,\n"
                                       "base,0,1\nbase,0,2\nbase,100,1\nbase,100,2\n"
                                       "easy,0,1\neasy,0,2\neasy,100,1\neasy,100,2\n");
}

Test(sweep, a_point_gives_what_its_settings_give_alone)
{
    expect_command(
        "simcluster study.ini -q -o out && grep '^base .*=100,' out/summary.csv | cut -d, -f2- > point && "
        "sed -i '/^.variant/,$d' study.ini && simcluster study.ini -q --set 'team.*.borrow_limit=100' -o out && "
        "tail -n +2 out/summary.csv | cut -d, -f2- | diff point - && wc -l < point",
        0, "3\n");
}

Test(sweep, per_job_files_cover_the_first_replication_of_named_variants_unless_asked)
{
#define RUNS_IN_JOBS_CSV " -q -o out && tail -n +2 out/jobs.csv | cut -d, -f1,2 | uniq"
    cr_assert_eq(session_run("simcluster study.ini" RUNS_IN_JOBS_CSV), 0);
    cr_expect_str_eq(session_output(), "base,1\neasy,1\n");
    expect_command("simcluster study.ini --every-run" RUNS_IN_JOBS_CSV " | wc -l", 0, "18\n");
}

Test(sweep, a_wrong_value_or_too_many_runs_is_refused_before_any_run)
{
    expect_command("(cat study.ini; echo 'scheduler.policy = easy | hard') > s.ini; simcluster s.ini", 2, "s.ini:23: ");
    expect_command("(cat study.ini; echo 'scenario.seed = 1..100000') > s.ini; simcluster s.ini", 2,
                   "s.ini:23: the study has at least 1200006 runs");
    cr_expect_not(path_exists("results"));
}

Test(sweep, a_warning_that_many_runs_give_is_listed_once_for_each_named_variant_and_a_new_one_is_not_lost)
{
    session_write("stuck.ini", "[scenario]\nreplications = 2\n[trace]\nfile = jobs.csv\n"
                               "[instance box]\ngpus = 8\ncpus = 8\nprice = 1\n"
                               "[nodeset n]\ninstance_types = box\nstatic_node_count = 1\n"
                               "[event closed]\nat = 1\nnodeset.n.drained = 1\n"
                               "[variant fcfs]\nscheduler.policy = fcfs\n"
                               "[sweep]\nnodeset.n.market = on_demand | spot\n");
    cr_assert_eq(session_run("simcluster stuck.ini -q 2>&1 | cut -c1-28"), 0);
    cr_expect_str_eq(session_output(),
                     "warning: the cost is unknown\nwarning: base: 1 job made no\nwarning: fcfs: 1 job made no\n"
                     "warning: and 8 more\n");
}

size_t allocated_bytes(void) __asm__("__sanitizer_get_current_allocated_bytes");

struct held {
    size_t early, late;
};

static void note_memory(void *context, const struct simcluster_run *run)
{
    struct held *held = context;
    size_t *most = simcluster_run_replication(run) <= 10 ? &held->early : &held->late;
    if (allocated_bytes() > *most)
        *most = allocated_bytes();
}

Test(sweep, memory_does_not_grow_with_the_replications)
{
    struct held held = {0};
    cr_assert_eq(session_run("sed -i 's/^replications.*/replications = 100/' study.ini"), 0);
    const struct simcluster_options options = {
        .folder = "out", .reports = "summary,teams,comparison", .on_run = note_memory, .context = &held};
    cr_assert(example_run("1", options, NULL));
    /* Keeping only the summaries of the later runs would take ten times the allowance. */
    cr_expect(held.late && held.late < held.early + 60000, "%zu bytes, then %zu", held.early, held.late);
}
