#include "study/atomic_replace.h"
#include "study/journal.h"
#include "tests/study/example.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(resume, .init = example_begin, .fini = session_end, .timeout = 600);

#define STUDY "simcluster study.ini --set scenario.seed=1"

static bool die_in_the_eighth_run(void *context, double runs_done, size_t run_count)
{
    (void)context, (void)run_count;
    return runs_done < 7.5 || raise(SIGKILL);
}

static void leave_seven_runs(void)
{
    const pid_t child = fork();
    if (!child)
        _exit(
            example_run("1", (struct simcluster_options){.folder = "out", .on_progress = die_in_the_eighth_run}, NULL));
    int status;
    cr_assert(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
}

static void expect_to_finish_after(const char *runs_kept)
{
    expect_command(STUDY " -o out", 0, runs_kept ? runs_kept : "");
    cr_expect(runs_kept || !strstr(session_output(), "already done"));
    expect_command(STUDY " -q -o whole && diff -r out whole", 0, "");
}

Test(resume, a_killed_study_goes_on_to_the_same_bytes)
{
    leave_seven_runs();
    expect_to_finish_after("7 of 18 runs were already done");
}

Test(resume, half_written_rows_and_entries_are_dropped)
{
    leave_seven_runs();
    cr_assert_eq(
        session_run("cd out/" STAGED_FOLDER " && printf base,2,3 >> teams.csv && truncate -s -5 " JOURNAL_FILE), 0);
    expect_to_finish_after("6 of 18 runs were already done");
}

Test(resume, a_run_whose_rows_were_lost_is_run_again)
{
    leave_seven_runs();
    cr_assert_eq(session_run("truncate -s -1 out/" STAGED_FOLDER "/summary.csv"), 0);
    expect_to_finish_after("6 of 18 runs were already done");
}

Test(resume, nothing_is_kept_once_the_trace_has_changed)
{
    leave_seven_runs();
    cr_assert_eq(session_run("sed -i s/900/901/ jobs.csv"), 0);
    expect_to_finish_after(NULL);
}

Test(resume, nothing_is_kept_once_the_scenario_has_changed)
{
    leave_seven_runs();
    cr_assert_eq(session_run("sed -i 's/0 | 100/0 | 99/' study.ini"), 0);
    expect_to_finish_after(NULL);
}
