/* Whatever goes wrong, a result folder reads as all of the earlier results or all of the new ones. */
#include "study/atomic_replace.h"
#include "tests/study/example.h"
#include "tests/study/sabotage.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(faults, .init = example_begin, .fini = session_end, .timeout = 600);

/* Each has a file that the other lacks, and one in common. */
static const struct simcluster_options OLD = {.folder = "out", .reports = "summary,jobs"};
static const struct simcluster_options NEW = {.folder = "out", .reports = "summary,teams"};

static uint32_t write_results(const char *seed, struct simcluster_options options)
{
    struct simcluster_error error;
    cr_assert(example_run(seed, options, &error), "%s", error.message);
    cr_assert_not(path_exists("out/" WORK_FOLDER));
    return folder_checksum("out");
}

static void shrink_to_two_runs(void)
{
    cr_assert_eq(session_run("sed -i 's/^jobs = 30/jobs = 8/; /^replications/d; /^.sweep/,$d' study.ini"), 0);
}

static int wait_for(pid_t child)
{
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    return status;
}

Test(faults, a_kill_before_any_change_to_the_folder_leaves_one_whole_set_and_the_next_run_tidies_up)
{
    shrink_to_two_runs();
    const uint32_t after = write_results("2", NEW), before = write_results("1", OLD);
    unsigned olds = 0, news = 0;
    for (unsigned spared = 0;; spared++) {
        const pid_t child = fork();
        if (!child) {
            sabotage_begin(SABOTAGE_KILL, spared);
            _exit(!example_run("2", NEW, NULL));
        }
        if (!WIFSIGNALED(wait_for(child)))
            break;
        const uint32_t found = folder_checksum("out");
        cr_assert(found == before || found == after, "a mix after %u changes", spared);
        olds += found == before;
        news += found == after;
        if (spared % 2)
            cr_assert_eq(write_results("2", NEW), after);
        cr_assert_eq(write_results("1", OLD), before);
    }
    cr_expect(olds > 10 && news > 5, "%u kills came before the switch and %u after", olds, news);
    cr_expect_eq(folder_checksum("out"), after);
}

/* Returns how many of the faults made the run fail. */
static unsigned strike_every_call(enum sabotage kind, struct simcluster_options options, const char *words)
{
    const uint32_t after = write_results("2", options), before = write_results("1", OLD);
    for (unsigned spared = 0, failures = 0;; spared++) {
        struct simcluster_error error;
        sabotage_begin(kind, spared);
        const bool done = example_run("2", options, &error);
        if (!sabotage_end())
            return failures;
        const uint32_t found = folder_checksum("out");
        cr_assert_eq(found, done ? after : before, "call %u: %s", spared, done ? "wrong results" : error.message);
        cr_assert(done || (error.fault == SIMCLUSTER_FAILED && strstr(error.message, words)), "call %u: %s", spared,
                  error.message);
        failures += !done;
        /* Otherwise the next run would resume, and skip calls. */
        if (done || path_exists("out/" WORK_FOLDER))
            cr_assert_eq(write_results("1", OLD), before);
    }
}

Test(faults, a_full_disk_at_any_change_to_the_folder)
{
    shrink_to_two_runs();
    cr_expect_gt(strike_every_call(SABOTAGE_SPACE, NEW, "No space left"), 10);
}

Test(faults, a_lack_of_memory_at_any_allocation)
{
    shrink_to_two_runs();
    cr_expect_gt(strike_every_call(SABOTAGE_MEMORY, (struct simcluster_options){.folder = "out"}, "memory"), 100);
}

Test(faults, a_lack_of_memory_at_any_allocation_of_the_other_policies)
{
    shrink_to_two_runs();
    cr_assert_eq(session_run("sed -i 's/= easy/= slurm/' study.ini && "
                             "printf '[scheduler]\\npolicy = conservative\\n' >> study.ini"),
                 0);
    cr_expect_gt(strike_every_call(SABOTAGE_MEMORY, NEW, "memory"), 100);
}

Test(faults, a_write_that_fails_at_any_size)
{
    const struct simcluster_options everything = {.folder = "out"};
    const uint32_t after = write_results("2", everything), before = write_results("1", OLD);
    struct rlimit usual;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    unsigned failures = 0;
    for (rlim_t bytes = 1;; bytes += bytes / 2 + 50, failures++) {
        struct simcluster_error error;
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max});
        const bool done = example_run("2", everything, &error);
        setrlimit(RLIMIT_FSIZE, &usual);
        if (done)
            break;
        cr_assert(error.fault == SIMCLUSTER_FAILED && strstr(error.message, "cannot write"), "%s", error.message);
        cr_assert_eq(folder_checksum("out"), before);
    }
    cr_expect_gt(failures, 10);
    cr_expect_eq(folder_checksum("out"), after, "each attempt went on from the runs that the last had finished");
}

Test(faults, a_file_system_without_links_gets_the_same_results)
{
    const uint32_t after = write_results("2", NEW);
    write_results("1", OLD);
    sabotage_begin(SABOTAGE_NO_LINKS, 0);
    cr_expect_eq(write_results("2", NEW), after);
    cr_expect(sabotage_end());
}

Test(faults, an_unwritable_folder)
{
    enum { NOBODY = 65534 };
    const uint32_t before = write_results("1", OLD);
    cr_assert_eq(session_run("chmod -R a+rX . && chmod a-w out"), 0);
    const pid_t child = fork();
    if (!child) {
        /* No permission stops root. */
        struct simcluster_error error;
        _exit((geteuid() == 0 && setuid(NOBODY) != 0) || example_run("2", NEW, &error) ||
              error.fault != SIMCLUSTER_FAILED ||
              strcmp(error.message, "out: cannot write results there: Permission denied") != 0);
    }
    cr_expect_eq(wait_for(child), 0);
    cr_expect_eq(folder_checksum("out"), before);
    chmod("out", 0755);
}

static bool run_another(void *context, double runs_done, size_t run_count)
{
    if (runs_done > (double)run_count / 2 && !*(bool *)context) {
        expect_command("simcluster study.ini -o out", 1, "out: another simcluster is writing there");
        *(bool *)context = true;
    }
    return true;
}

Test(faults, a_second_run_into_the_folder_is_refused_and_disturbs_nothing)
{
    const uint32_t after = write_results("2", NEW);
    write_results("1", OLD);
    bool tried = false;
    struct simcluster_options options = NEW;
    options.on_progress = run_another;
    options.context = &tried;
    cr_expect_eq(write_results("2", options), after);
    cr_expect(tried);
}

Test(faults, a_closed_pipe_or_a_full_standard_output_loses_no_report)
{
    const uint32_t whole = write_results("2", (struct simcluster_options){.folder = "out"});
    expect_command("mkfifo pipe && exec 3<>pipe 4>pipe 3<&- && simcluster study.ini --set scenario.seed=2 -o a >&4", 1,
                   "");
    cr_expect_str_empty(session_output());
    cr_expect_eq(folder_checksum("a"), whole);
    expect_command("simcluster study.ini --set scenario.seed=2 -o b >/dev/full", 1, "cannot write to standard output");
    cr_expect_eq(folder_checksum("b"), whole);
}

Test(faults, ctrl_c_ends_the_command_by_that_signal_and_says_how_to_go_on)
{
    const uint32_t before = write_results("1", OLD);
    /* Tests that were started in the background ignore it, and so would the command. */
    signal(SIGINT, SIG_DFL);
    expect_command("set -m; simcluster study.ini --set scenario.replications=100000 -o out & "
                   "until grep -qs ^base,2, out/" STAGED_FOLDER
                   "/summary.csv; do kill -0 $! || exit; sleep 0.02; done; "
                   "kill -INT $!; wait $!",
                   128 + SIGINT, "the same command goes on from there");
    cr_expect_eq(folder_checksum("out"), before);
}

Test(faults, files_of_the_user_are_never_replaced)
{
    expect_command("mkdir out && echo mine > out/summary.csv && simcluster study.ini -o out", 2,
                   "out/summary.csv: simcluster did not write this file");
    expect_command("mv out/summary.csv out/notes && simcluster study.ini -q -o out && cat out/notes", 0, "mine");
    expect_command("echo edited >> out/teams.csv && simcluster study.ini -o out", 2, "out/teams.csv: changed since");
    expect_command("tail -1 out/teams.csv", 0, "edited");
    expect_command("simcluster study.ini -o jobs.csv", 2, "jobs.csv: not a folder");
}

Test(faults, bad_input_leaves_no_folder)
{
    expect_command("echo third,a,never,1,1 >> jobs.csv && simcluster study.ini -o deep/out", 2, "jobs.csv:4:");
    cr_expect_not(path_exists("deep"));
}
