/* Calibration of generated histories whose truth is known. */
#include "tests/docs/session.h"
#include "tests/support/simulate.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

TestSuite(calibrate, .init = session_begin, .fini = session_end, .timeout = 600);

#define DAY (24 * SIM_HOUR)

#define CPU_NODES                                                                                                      \
    "[instance cpu]\ncpus = 1\nmemory_gib = 1\n[nodeset n]\ninstance_types = cpu\nstatic_node_count = 60\n"
#define GPU_NODES                                                                                                      \
    "[instance g]\ncpus = 64\nmemory_gib = 512\ngpus = 8\n[nodeset n]\ninstance_types = g\nstatic_node_count = 8\n"
#define TWO_PARTITIONS                                                                                                 \
    CPU_NODES "[instance g]\ncpus = 64\nmemory_gib = 512\ngpus = 8\n[nodeset g]\ninstance_types = g\n"                 \
              "static_node_count = 8\n[partition cpu]\nnodesets = n\n[partition gpu]\nnodesets = g\n"

#define TIMES                                                                                                          \
    "duration = 84d\nruntime = clamp(lognormal(1h, 1.1), 1m, 11h)\noverestimate = loguniform(1.1, 4)\n"                \
    "limit_steps = 30m, 2h, 4h, 12h\nresolution = 1s\nuser = choice(a: 6, b: 2, c, d, e, f, g, h)\n"
#define CPU_JOBS                                                                                                       \
    "[workload cpu]\n" TIMES "arrivals = bursty(95/d, 2)\ntasks = choice(1: 8, 2: 4, 4: 4, 8: 3, 16: 2, 32: 1)\n"
#define GPU_JOBS                                                                                                       \
    "[workload gpu]\n" TIMES "arrivals = bursty(150/d, 2)\ntotal_gpus = choice(1: 8, 2: 4, 4: 4, 8: 3, 16: 1)\n"

enum { PLANTED_OUTAGES = 12, PLANTED_JOB_LIMIT = 6 };

static sim_time planted_start(int outage)
{
    return (4 + outage * 6) * DAY + outage * SIM_HOUR * 7;
}

static sim_time planted_end(int outage)
{
    return planted_start(outage) + (8 + outage * 11 % 29) * SIM_HOUR;
}

/* Every second outage is announced. */
static void plant_outages(struct text *ini, const char *keys)
{
    for (int i = 0; i < PLANTED_OUTAGES; i++)
        text_printf(ini, "[reservation r%d]\nstart = %s\nduration = %s\nannounced = %s\n%s", i,
                    duration_format(planted_start(i)).text, duration_format(planted_end(i) - planted_start(i)).text,
                    duration_format(i % 2 ? 0 : planted_start(i)).text, keys);
}

/* Runs the truth, and writes its jobs with their waits and a scenario that knows only `stated`. */
static void write_history(const char *truth, const char *stated)
{
    struct simulated run = simulate_with(NULL, 0, truth, NULL);
    struct text text = {0};
    text_printf(&text, "submit,runtime,time_limit,user,partition,tasks,total_gpus,recorded_wait\n");
    for (sim_job job = 0; job < run.trace->jobs.count; job++) {
        const struct job *own = &run.trace->jobs.items[job];
        const struct request *request = trace_request(run.trace, own->request);
        const char *partition = trace_word(run.trace, request->partition);
        cr_assert_geq(run.records->jobs[job].start, 0);
        text_printf(&text, "%ld,%ld,%ld,%s,%s,", own->submit / SIM_SECOND, own->runtime / SIM_SECOND,
                    own->time_limit / SIM_SECOND, run.trace->users.texts.items[own->user], partition ? partition : "");
        if (request->total[SIM_GPU])
            text_printf(&text, ",%ld,", request->total[SIM_GPU] / SIM_WHOLE);
        else
            text_printf(&text, "%u,,", request->count);
        text_printf(&text, "%ld\n", (run.records->jobs[job].start - own->submit) / SIM_SECOND);
    }
    session_write("jobs.csv", text_string(&text));
    text_clear(&text);
    text_printf(&text, "[trace]\nfile = jobs.csv\n%s", stated);
    session_write("site.ini", text_string(&text));
    session_write("truth.ini", truth);
    text_free(&text);
    simulated_free(&run);
    cr_assert_eq(session_run("simcluster calibrate site.ini > calibrated.ini"), 0, "%s", session_output());
}

static void expect_output(const char *words)
{
    cr_expect(strstr(session_output(), words), "\"%s\" is not in:\n%s", words, session_output());
}

static void expect_nothing_found(void)
{
    expect_output("Unexplained wait: 0% of the recorded wait (0% before)");
    cr_expect_eq(session_run("grep -Ev '^(;|$|include = )' calibrated.ini"), 0);
    cr_expect_str_eq(session_output(), "[scenario]\n");
}

Test(calibrate, finds_nothing_under_plain_easy)
{
    write_history(CPU_NODES CPU_JOBS, CPU_NODES);
    expect_nothing_found();
    write_history(GPU_NODES GPU_JOBS, GPU_NODES);
    expect_nothing_found();
}

Test(calibrate, keeps_what_the_scenario_states_and_finds_nothing_beside_it)
{
    static const char *const policies[] = {"policy = fcfs\n",
                                           "policy = easy\nmax_jobs_per_user = 3\norder = largest\n"};
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        struct text stated = {0}, truth = {0};
        text_printf(&stated, CPU_NODES "[scheduler]\n%s[event out]\nat = 20d\nnodeset.n.drained = 12\n", policies[i]);
        plant_outages(&stated, "");
        text_printf(&truth, "%s" CPU_JOBS, text_string(&stated));
        write_history(text_string(&truth), text_string(&stated));
        expect_nothing_found();
        text_free(&stated);
        text_free(&truth);
    }
}

struct outage_tally {
    int planted_found, announced_found;
    sim_time reported, reported_rightly;
};

static struct outage_tally tally_outages(const struct variant *calibrated)
{
    struct outage_tally tally = {0};
    for (int i = 0; i < PLANTED_OUTAGES; i++) {
        sim_time covered = 0;
        bool announced = false;
        for (const struct reservation *window = calibrated->reservations;
             window < calibrated->reservations + calibrated->reservation_count; window++) {
            const sim_time end = window->start + window->duration;
            const sim_time both = (end < planted_end(i) ? end : planted_end(i)) -
                                  (window->start > planted_start(i) ? window->start : planted_start(i));
            covered += both > 0 ? both : 0;
            announced |= both > 0 && window->announced < window->start;
            tally.reported += i ? 0 : window->duration;
        }
        tally.planted_found += 2 * covered > planted_end(i) - planted_start(i);
        tally.announced_found += announced && i % 2;
        tally.reported_rightly += covered;
    }
    return tally;
}

static struct simulated simulate_file(const char *file, int nodes)
{
    cr_assert_eq(session_run("pwd -P | tr -d '\\n'"), 0);
    struct text ini = {0};
    text_printf(&ini, "[scenario]\ninclude = %s/%s\n[nodeset n]\nstatic_node_count = %d\n", session_output(), file,
                nodes);
    const struct simulated run = simulate_with(NULL, 0, text_string(&ini), NULL);
    text_free(&ini);
    return run;
}

static double mean_wait(const char *file, int nodes)
{
    struct simulated run = simulate_file(file, nodes);
    double sum = 0;
    for (sim_job job = 0; job < run.trace->jobs.count; job++)
        sum += (double)run.records->jobs[job].wait / (double)run.trace->jobs.count;
    simulated_free(&run);
    return sum;
}

/* Checks the findings on one history, and returns the error of the predicted effect of 10% more nodes. */
static double calibrate_planted_history(int seed)
{
    struct text truth = {0};
    text_printf(&truth, "[scenario]\nseed = %d\n", seed);
    text_printf(&truth,
                CPU_NODES CPU_JOBS "[scheduler]\nmax_jobs_per_user = %d\norder = weighted\npast_use_weight = 24\n"
                                   "[event out]\nat = 14d\nnodeset.n.drained = 12\n"
                                   "[event back]\nat = 28d\nnodeset.n.drained = 0\n",
                PLANTED_JOB_LIMIT);
    plant_outages(&truth, "");
    write_history(text_string(&truth), CPU_NODES);
    text_free(&truth);

    struct simulated run = simulate_file("calibrated.ini", 60);
    const struct outage_tally tally = tally_outages(run.variant);
    cr_expect_geq(tally.planted_found, 9);
    cr_expect_geq(tally.announced_found, 4);
    cr_expect_geq((double)tally.reported_rightly / (double)tally.reported, 0.75);
    const struct section *scheduler = settings_section(&run.variant->settings, "scheduler", NULL);
    cr_expect_eq(section_number(scheduler, "max_jobs_per_user"), PLANTED_JOB_LIMIT);
    simulated_free(&run);
    cr_expect_eq(session_run("grep -c 'drained = 12$' calibrated.ini"), 0);

    const double real = mean_wait("truth.ini", 60), calibrated = mean_wait("calibrated.ini", 60);
    cr_expect(calibrated > 0.8 * real && calibrated < 1.2 * real, "the ratio is %.2f", calibrated / real);
    const double effect = mean_wait("truth.ini", 66) / real, predicted = mean_wait("calibrated.ini", 66) / calibrated;
    return fabs(effect - predicted);
}

/* Moving the submits by a minute changes one run's effect by 0.03, so the bound is held on the mean of three. */
Test(calibrate, finds_planted_outages_lost_nodes_and_a_limit_and_predicts_the_effect_of_more_nodes)
{
    const double errors[] = {calibrate_planted_history(1), calibrate_planted_history(2), calibrate_planted_history(3)};
    cr_expect_lt((errors[0] + errors[1] + errors[2]) / 3, 0.05, "%.3f, %.3f, %.3f", errors[0], errors[1], errors[2]);
}

Test(calibrate, finds_the_outages_of_one_partition_of_gpus)
{
    struct text truth = {0};
    text_printf(&truth, TWO_PARTITIONS CPU_JOBS "partition = cpu\n" GPU_JOBS "partition = gpu\n");
    plant_outages(&truth, "nodes = g\n");
    write_history(text_string(&truth), TWO_PARTITIONS);
    text_free(&truth);
    struct simulated run = simulate_file("calibrated.ini", 60);
    cr_expect_geq(tally_outages(run.variant).planted_found, 9);
    simulated_free(&run);
    cr_expect_eq(session_run("grep '^nodes =' calibrated.ini | sort -u"), 0);
    cr_expect_str_eq(session_output(), "nodes = g\n");
}

/* The record is plain EASY's, but that every twentieth job came 12 hours before the scheduler could see it. */
Test(calibrate, does_not_take_held_jobs_for_outages_and_calls_their_wait_unexplained)
{
    write_history(CPU_NODES CPU_JOBS, CPU_NODES);
    cr_assert_eq(session_run("awk -F, -v OFS=, 'NR % 20 == 0 && $1 > 43200 { $1 -= 43200; $8 += 43200 } 1' jobs.csv "
                             "> held.csv && simcluster calibrate site.ini --set trace.file=held.csv > calibrated.ini"),
                 0, "%s", session_output());
    const char *line = strstr(session_output(), "Unexplained wait: ");
    cr_assert(line);
    cr_expect_gt(strtol(line + strlen("Unexplained wait: "), NULL, 10), 10, "%s", session_output());
    struct simulated run = simulate_file("calibrated.ini", 60);
    cr_expect(strstr(run.trace->file, "held.csv"), "--set must be carried over");
    cr_expect_lt((double)tally_outages(run.variant).reported, 0.005 * 84 * DAY);
    simulated_free(&run);
}

Test(calibrate, warns_when_much_of_the_machine_is_taken_out)
{
    write_history(CPU_NODES CPU_JOBS, "[instance cpu]\ncpus = 1\nmemory_gib = 1\n[nodeset n]\ninstance_types = cpu\n"
                                      "static_node_count = 120\n");
    expect_output("Warning: over 20% of the machine was taken out.");
}

Test(calibrate, says_why_it_cannot_work)
{
    session_write("site.ini", "[trace]\nfile = jobs.csv\n" CPU_NODES);
    session_write("jobs.csv", "submit,runtime\n0,10\n");
    cr_expect_eq(session_run("simcluster calibrate site.ini"), 2);
    expect_output("jobs.csv: calibrate needs 20 jobs that can run and have a recorded wait, and finds 0");
    cr_expect_eq(session_run("simcluster calibrate site.ini --set trace.load=2"), 2);
    expect_output("`load` moves arrivals");
}
