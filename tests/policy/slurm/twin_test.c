#include "tests/policy/slurm/twin/twin.h"
#include "tests/support/simulate.h"

#include "base/text.h"
#include "policy/registry.h"
#include "policy/slurm/slurm.h"

#include <criterion/criterion.h>
#include <gsl/gsl_rng.h>
#include <stdio.h>
#include <string.h>

TestSuite(slurm_twin, .timeout = 600);

enum feature { PREEMPTION = 1, LIMITS = 2, CLOUD = 4, ODD_SHAPES = 8, CALENDAR = 16, SUSPENSION = 32, BATCHES = 64 };

struct draft {
    gsl_rng *random;
    unsigned features;
    struct text ini, csv;
};

static unsigned below(struct draft *draft, unsigned count)
{
    return (unsigned)gsl_rng_uniform_int(draft->random, count);
}

#define ONE_OF(draft, ...)                                                                                             \
    ((const char *[]){__VA_ARGS__})[below(draft, sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *))]
#define ADD_ONE_OF(draft, text, ...) text_printf(&(draft)->text, "%s", ONE_OF(draft, __VA_ARGS__))

/* The unused nodes in front put the others across the border between two words of a node set. */
static void draw_machines(struct draft *draft)
{
    text_printf(&draft->ini, "[instance big]\ncpus = 8\nmemory_gib = 32\ngpus = 4\n"
                             "[instance small]\ncpus = 4\nmemory_gib = 16\ngpus = 2\n");
    const char *other = ONE_OF(draft, "small", "big");
    if (draft->features & CLOUD)
        ADD_ONE_OF(draft, ini, "", "available = 0: 9, 5m: 1, 20m: 9\n");
    text_printf(&draft->ini, "[nodeset a]\ninstance_types = big\nstatic_node_count = %u\n", 56 + below(draft, 8));
    text_printf(&draft->ini, "[nodeset b]\ninstance_types = big\nstatic_node_count = %u\n", 3 + below(draft, 5));
    ADD_ONE_OF(draft, ini, "", "", "weight = 5\n");
    text_printf(&draft->ini, "features = fast\n");
    if (draft->features & CLOUD)
        ADD_ONE_OF(draft, ini, "", "mtbf = 40m\nrepair_time = 3m\n");
    text_printf(&draft->ini, "[nodeset c]\ninstance_types = %s\nstatic_node_count = %u\n", other, 1 + below(draft, 3));
    if (draft->features & CLOUD) {
        text_printf(&draft->ini, "max_dynamic_node_count = 5\nboot_time = %u\n", 10 + below(draft, 60));
        text_printf(&draft->ini, "idle_timeout = %u\n", below(draft, 60));
    }
    text_printf(&draft->ini, "[partition wide]\nnodesets = b, c\n");
    ADD_ONE_OF(draft, ini, "", "", "LLN = yes\n", "TRESBillingWeights = CPU=1, GRES/gpu=4\n");
    if (draft->features & PREEMPTION)
        ADD_ONE_OF(draft, ini, "", "", "GraceTime = 20\n", "GraceTime = 45\n");
    if (draft->features & LIMITS)
        ADD_ONE_OF(draft, ini, "", "QOS = shared\n", "DefaultTime = 3\n", "MaxNodes = 2\n");
    text_printf(&draft->ini, "[partition narrow]\nnodesets = b\n");
    ADD_ONE_OF(draft, ini, "priority_tier = 2\n", "priority_tier = 2\n", "priority_job_factor = 3\n");
    if (draft->features & LIMITS)
        ADD_ONE_OF(draft, ini, "", "", "max_time = 4m\n", "OverSubscribe = EXCLUSIVE\n");
}

static void draw_calendar(struct draft *draft)
{
    text_printf(&draft->ini, "[reservation service]\nstart = %u\nduration = %u\n", 200 + below(draft, 900),
                20 + below(draft, 200));
    ADD_ONE_OF(draft, ini, "", "nodes = b-[0-1]\n", "nodes = b-[0-2], c-0\n", "nodes = b-2\nevery = 15m\n");
    text_printf(&draft->ini, "[reservation course]\nnodes = b-[0-1]\nteams = t0, t1\nstart = %u\nduration = %u\n",
                50 + below(draft, 300), 100 + below(draft, 300));
    ADD_ONE_OF(draft, ini, "", "every = 20m\n");
    text_printf(&draft->ini, "[event out]\nat = %u\nnodeset.b.%s = 2\n", 100 + below(draft, 400),
                ONE_OF(draft, "drained", "down"));
    text_printf(&draft->ini, "[event back]\nat = %u\nnodeset.b.drained = 0\nnodeset.b.down = 0\n",
                500 + below(draft, 400));
}

static void draw_qoses(struct draft *draft)
{
    text_printf(&draft->ini, "[qos shared]\nMaxTRESPerUser = cpu=32\nGrpTRES = node=5\n[qos low]\n");
    if (draft->features & PREEMPTION)
        ADD_ONE_OF(draft, ini, "", "GraceTime = 35\n", "PreemptExemptTime = 00:00:50\n", "preempt_mode = requeue\n");
    if (draft->features & LIMITS)
        ADD_ONE_OF(draft, ini, "", "Flags = NoReserve\n", "Flags = PartitionTimeLimit, OverPartQOS\nGrpTRES = node=3\n",
                   "MaxWall = 4\n");
    text_printf(&draft->ini, "[qos high]\npriority = 2\npreempt = normal\n[qos normal]\npriority = 1\npreempt = low\n");
    if (!(draft->features & LIMITS))
        return;
    ADD_ONE_OF(draft, ini, "", "MaxTRESPerUser = cpu=24\n", "GrpJobs = 3\n", "MaxJobsAccruePerUser = 1\n",
               "MaxSubmitJobsPerUser = 3\n");
    text_printf(&draft->ini, "[team t0]\n");
    ADD_ONE_OF(draft, ini, "GrpTRES = cpu=32\n", "MaxJobs = 1\n", "GrpTRESRunMins = cpu=150\n", "GrpTRES = node=3\n",
               "GrpJobsAccrue = 2\n");
}

static void draw_settings(struct draft *draft)
{
    text_printf(&draft->ini, "[slurm]\nResumeRate = 0\nepoch = %u\n", below(draft, 1000));
    ADD_ONE_OF(draft, ini, "", "", "", "", "", "SchedulerType = sched/builtin\n");
    ADD_ONE_OF(draft, ini, "", "", "OverTimeLimit = 1\n", "SuspendRate = 1\n", "SuspendTimeout = 5\n");
    text_printf(&draft->ini, "SchedulerParameters = bf_continue");
    ADD_ONE_OF(draft, ini, "", ",bf_interval=7", ",bf_interval=90,sched_interval=20", ",batch_sched_delay=0");
    ADD_ONE_OF(draft, ini, "", ",bf_resolution=1", ",bf_resolution=200", ",bf_window=6", ",bf_window_linear=20");
    ADD_ONE_OF(draft, ini, "", "", "", ",bf_max_job_test=4", ",bf_job_part_count_reserve=1", ",bf_max_job_user=2",
               ",bf_max_job_part=3", ",bf_max_job_assoc=1", ",bf_max_job_start=1", ",bf_max_job_user_part=1",
               ",bf_node_space_size=5", ",default_queue_depth=2");
    if (draft->features & CALENDAR)
        ADD_ONE_OF(draft, ini, "", ",bf_one_resv_per_job", ",bf_max_job_array_resv=2");
    ADD_ONE_OF(draft, ini, "\n", "\n", ",assoc_limit_stop\n", ",preempt_youngest_first\n");
    if (below(draft, 3)) {
        text_printf(&draft->ini, "PriorityType = priority/multifactor\nPriorityMaxAge = 10\nPriorityWeightQOS = 100\n"
                                 "PriorityWeightPartition = 100\nPriorityDecayHalfLife = 10\n");
        ADD_ONE_OF(draft, ini, "", "PriorityCalcPeriod = 1\n", "PriorityCalcPeriod = 00:00:20\n");
        ADD_ONE_OF(draft, ini, "", "PriorityWeightAge = 1000\n");
        ADD_ONE_OF(draft, ini, "PriorityWeightJobSize = 5000\n", "PriorityWeightFairshare = 1000\n");
    }
    if (draft->features & PREEMPTION) {
        ADD_ONE_OF(draft, ini, "PreemptType = preempt/qos\n", "PreemptType = preempt/partition_prio\n");
        text_printf(&draft->ini, "PreemptMode = %s\n",
                    draft->features & SUSPENSION ? "SUSPEND,GANG" : ONE_OF(draft, "requeue", "requeue", "cancel"));
    }
}

/* All cells but the runtime, which is drawn for each task of an array. */
static void draw_request(struct draft *draft, unsigned submit, unsigned longest, bool may_list_two)
{
    text_printf(&draft->csv, "%u%s,", submit, draft->features & ODD_SHAPES ? ONE_OF(draft, "", ".4") : "");
    if (below(draft, 12))
        text_printf(&draft->csv, "%u", (longest / 60 + below(draft, 5)) * 60 + (longest < 60 ? 50 : 0));
    text_printf(&draft->csv, ",t%u", below(draft, 2));
    text_printf(&draft->csv, ",u%u,", below(draft, 3));
    text_printf(&draft->csv, "%s",
                may_list_two && !below(draft, 4) ? ONE_OF(draft, "wide|narrow", "narrow|wide")
                                                 : ONE_OF(draft, "wide", "wide", "narrow"));
    ADD_ONE_OF(draft, csv, ",low", ",normal", ",high");
    if (draft->features & ODD_SHAPES && below(draft, 2)) {
        ADD_ONE_OF(draft, csv, ",,5,1,0,1,no", ",,9,2,0,2,no", ",,6,1,1,1,no", ",1,,1,0.5,1,no", ",1,,2,0.3,1,no",
                   ",,11,1,0,1,yes");
    } else {
        ADD_ONE_OF(draft, csv, ",1,", ",1,", ",2,", ",3,");
        ADD_ONE_OF(draft, csv, ",8,0,4,no", ",8,4,4,no", ",4,0,4,no", ",2,1,4,no", ",3,2,4,no", ",1,0,14,no",
                   ",1,0,1,yes");
    }
    const unsigned term = draft->features & CALENDAR ? below(draft, 12) : 12;
    text_printf(&draft->csv, ",%s,%s,", term == 0 ? "fast" : "", term == 1 || term == 2 ? "course" : "");
    if (term == 3)
        text_printf(&draft->csv, "%u", submit + 1 + below(draft, 200));
    text_printf(&draft->csv, ",");
    if (term == 4)
        text_printf(&draft->csv, "%u", submit + 1 + below(draft, 300));
}

/* Returns the rows that it adds. Limits on age may give an array's tasks different priorities, and so mix the tasks'
 * entries in two partitions, for which Slurm has no rule. */
static unsigned draw_job(struct draft *draft, unsigned submit, unsigned number)
{
    const unsigned longest = 5 + below(draft, 240),
                   tasks = draft->features & BATCHES || (draft->features & CALENDAR && !below(draft, 8))
                               ? 3 + below(draft, 4)
                               : 1;
    const size_t begin = draft->csv.bytes.count;
    draw_request(draft, submit, longest, draft->features & CALENDAR && (tasks == 1 || !(draft->features & LIMITS)));
    if (tasks > 1 && !(draft->features & BATCHES))
        text_printf(&draft->csv, ",a%u,%s", number, ONE_OF(draft, "", "1", "2"));
    else
        text_printf(&draft->csv, ",,");
    char row[200];
    snprintf(row, sizeof row, "%s", text_string(&draft->csv) + begin);
    text_printf(&draft->csv, ",%u\n", longest);
    for (unsigned task = 1; task < tasks; task++)
        text_printf(&draft->csv, "%s,%u\n", row, 1 + below(draft, longest));
    return tasks;
}

/* A real cluster recycles the cache of avail bitmaps only at tens of thousands of nodes. */
static void *create_with_small_cache(struct sim *sim)
{
    return slurm_create_with_cache(sim, 3);
}

static struct simulated run_under(const char *policy, const struct draft *draft, unsigned seed)
{
    struct text ini = {0};
    text_printf(&ini, "%s[scenario]\nseed = %u\n[scheduler]\npolicy = %s\npreemption_grace = %u\n",
                text_string(&draft->ini), seed, policy, seed % 4 ? 0 : 25);
    struct sim_policy cramped = policy_slurm;
    cramped.name = "cramped";
    cramped.keys = NULL;
    cramped.create = create_with_small_cache;
    struct simulated run = simulate_with(strcmp(policy, "twin") == 0 ? &slurm_twin : &cramped, DETAIL_ATTEMPTS,
                                         text_string(&ini), text_string(&draft->csv));
    text_free(&ini);
    return run;
}

struct coverage {
    unsigned overtakings, preemptions, lives, suspensions, cancelled, in_windows;
};

static void compare(unsigned features, unsigned seed, struct coverage *coverage)
{
    struct draft draft = {.random = gsl_rng_alloc(gsl_rng_mt19937), .features = features};
    gsl_rng_set(draft.random, seed * 64 + features);
    draw_machines(&draft);
    draw_settings(&draft);
    draw_qoses(&draft);
    if (features & CALENDAR)
        draw_calendar(&draft);
    text_printf(&draft.csv, "submit,time_limit,team,user,partition,qos,nodes,tasks,cpus,gpus,memory_gib,exclusive,"
                            "features,reservation,eligible,cancelled,array,array_limit,runtime\n");
    for (unsigned job = 0, submit = 0; job < (features & BATCHES ? TWIN_JOBS - 6 : 36);
         submit += below(&draft, 3) ? below(&draft, 10 + seed % 40) : 0)
        job += draw_job(&draft, submit, job);

    struct simulated fast = run_under(seed % 2 ? "slurm" : "cramped", &draft, seed),
                     plain = run_under("twin", &draft, seed);
    cr_assert(same_schedule(&fast, &plain), "seed %u, %s:\n%s\n%s", seed, first_difference(&fast, &plain).message,
              text_string(&draft.ini), text_string(&draft.csv));
    for (size_t job = 1; job < fast.trace->jobs.count; job++) {
        coverage->overtakings += fast.records->jobs[job].start < fast.records->jobs[job - 1].start;
        coverage->preemptions += fast.records->jobs[job].preemptions;
        coverage->cancelled += fast.records->jobs[job].state == SIM_JOB_CANCELLED;
        coverage->in_windows += fast.records->jobs[job].start >= 0 &&
                                trace_request(fast.trace, fast.trace->jobs.items[job].request)->reservation != NO_NAME;
    }
    coverage->suspensions += (unsigned)fast.records->suspensions.count;
    cr_assert_eq(fast.records->lives.count, plain.records->lives.count, "seed %u", seed);
    for (size_t i = 0; i < fast.records->lives.count; i++) {
        cr_assert_eq(fast.records->lives.items[i].ended, plain.records->lives.items[i].ended, "seed %u", seed);
        coverage->lives += fast.records->lives.items[i].reason == NODE_END_IDLE;
    }
    simulated_free(&fast);
    simulated_free(&plain);
    text_free(&draft.ini);
    text_free(&draft.csv);
    gsl_rng_free(draft.random);
}

/* SLURM_TWIN_SEEDS asks for a longer search. */
static void expect_as_the_twin(unsigned features)
{
    const char *asked = getenv("SLURM_TWIN_SEEDS");
    const unsigned seeds = asked ? (unsigned)strtoul(asked, NULL, 10) : 40;
    struct coverage coverage = {0};
    for (unsigned seed = 1; seed <= seeds; seed++)
        compare(features, seed, &coverage);
    cr_expect_gt(coverage.overtakings, 4 * seeds);
    cr_expect_geq(coverage.preemptions, (features & (PREEMPTION | SUSPENSION)) == PREEMPTION ? seeds / 2 : 0);
    cr_expect_geq(coverage.suspensions, features & SUSPENSION ? seeds / 2 : 0);
    cr_expect_geq(coverage.cancelled, features & CALENDAR ? seeds / 2 : 0);
    cr_expect_geq(coverage.in_windows, features & CALENDAR ? seeds / 2 : 0);
    cr_expect_geq(coverage.lives, features & CLOUD ? seeds : 0);
}

Test(slurm_twin, agrees_on_backfill_and_priorities)
{
    expect_as_the_twin(0);
}

Test(slurm_twin, agrees_on_preemption_and_limits)
{
    expect_as_the_twin(PREEMPTION | LIMITS);
}

Test(slurm_twin, agrees_on_power_saving_shortages_and_failures)
{
    expect_as_the_twin(CLOUD);
}

Test(slurm_twin, agrees_on_tasks_and_parts_of_gpus)
{
    expect_as_the_twin(ODD_SHAPES | PREEMPTION);
}

Test(slurm_twin, agrees_on_windows_outages_arrays_and_partitions)
{
    expect_as_the_twin(CALENDAR);
}

Test(slurm_twin, agrees_on_deep_queues_with_batches_of_like_jobs)
{
    expect_as_the_twin(BATCHES | ODD_SHAPES);
    expect_as_the_twin(BATCHES | PREEMPTION | LIMITS);
}

Test(slurm_twin, agrees_on_suspension)
{
    expect_as_the_twin(PREEMPTION | SUSPENSION);
}

Test(slurm_twin, agrees_on_suspension_with_limits_and_windows)
{
    expect_as_the_twin(PREEMPTION | SUSPENSION | LIMITS | CALENDAR);
}

Test(slurm_twin, agrees_on_everything_at_once)
{
    expect_as_the_twin(PREEMPTION | LIMITS | CLOUD | ODD_SHAPES | CALENDAR);
}
