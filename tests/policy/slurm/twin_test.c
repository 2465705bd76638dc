#include "tests/policy/slurm/twin/twin.h"
#include "tests/support/simulate.h"

#include "base/text.h"

#include <criterion/criterion.h>
#include <gsl/gsl_rng.h>

TestSuite(slurm_twin, .timeout = 600);

enum feature { PREEMPTION = 1, LIMITS = 2, CLOUD = 4, ODD_SHAPES = 8 };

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
    if (draft->features & CLOUD)
        ADD_ONE_OF(draft, ini, "", "mtbf = 40m\nrepair_time = 3m\n");
    text_printf(&draft->ini, "[nodeset c]\ninstance_types = %s\nstatic_node_count = %u\n", other, 1 + below(draft, 3));
    if (draft->features & CLOUD) {
        text_printf(&draft->ini, "max_dynamic_node_count = 5\nboot_time = %u\n", 10 + below(draft, 60));
        text_printf(&draft->ini, "idle_timeout = %u\n", below(draft, 60));
    }
    text_printf(&draft->ini, "[partition wide]\nnodesets = b, c\n");
    ADD_ONE_OF(draft, ini, "", "", "LLN = yes\n", "TRESBillingWeights = CPU=1, GRES/gpu=4\n");
    text_printf(&draft->ini, "[partition narrow]\nnodesets = b\n");
    ADD_ONE_OF(draft, ini, "priority_tier = 2\n", "priority_tier = 2\n", "priority_job_factor = 3\n");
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
               ",bf_max_job_part=3", ",bf_max_job_assoc=1", ",bf_max_job_start=1", ",default_queue_depth=2");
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
        ADD_ONE_OF(draft, ini, "PreemptMode = requeue\n", "PreemptMode = requeue\n", "PreemptMode = cancel\n");
    }
    text_printf(&draft->ini, "[qos low]\n[qos high]\npriority = 2\npreempt = normal\n[qos normal]\npriority = 1\n"
                             "preempt = low\n");
    if (draft->features & LIMITS) {
        ADD_ONE_OF(draft, ini, "", "MaxTRESPerUser = cpu=24\n", "GrpJobs = 3\n");
        ADD_ONE_OF(draft, ini, "[team t0]\nGrpTRES = cpu=32\n", "[team t0]\nMaxJobs = 1\n");
    }
}

static void draw_job(struct draft *draft, unsigned submit)
{
    const unsigned runtime = 5 + below(draft, 240);
    text_printf(&draft->csv, "%u%s,%u,", submit, draft->features & ODD_SHAPES ? ONE_OF(draft, "", ".4") : "", runtime);
    if (below(draft, 12))
        text_printf(&draft->csv, "%u", (runtime / 60 + below(draft, 5)) * 60 + (runtime < 60 ? 50 : 0));
    text_printf(&draft->csv, ",t%u", below(draft, 2));
    text_printf(&draft->csv, ",u%u", below(draft, 3));
    ADD_ONE_OF(draft, csv, ",wide", ",wide", ",narrow");
    ADD_ONE_OF(draft, csv, ",low", ",normal", ",high");
    if (draft->features & ODD_SHAPES && below(draft, 2)) {
        ADD_ONE_OF(draft, csv, ",,5,1,0,1,no\n", ",,9,2,0,2,no\n", ",,6,1,1,1,no\n", ",1,,1,0.5,1,no\n",
                   ",1,,2,0.3,1,no\n", ",,11,1,0,1,yes\n");
        return;
    }
    ADD_ONE_OF(draft, csv, ",1,", ",1,", ",2,", ",3,");
    ADD_ONE_OF(draft, csv, ",8,0,4,no\n", ",8,4,4,no\n", ",4,0,4,no\n", ",2,1,4,no\n", ",3,2,4,no\n", ",1,0,14,no\n",
               ",1,0,1,yes\n");
}

static struct simulated run_under(const char *policy, const struct draft *draft, unsigned seed)
{
    struct text ini = {0};
    text_printf(&ini, "%s[scenario]\nseed = %u\n[scheduler]\npolicy = %s\npreemption_grace = %u\n",
                text_string(&draft->ini), seed, policy, seed % 4 ? 0 : 25);
    struct simulated run = simulate_with(&slurm_twin, DETAIL_ATTEMPTS, text_string(&ini), text_string(&draft->csv));
    text_free(&ini);
    return run;
}

struct coverage {
    unsigned overtakings, preemptions, lives;
};

static void compare(unsigned features, unsigned seed, struct coverage *coverage)
{
    struct draft draft = {.random = gsl_rng_alloc(gsl_rng_mt19937), .features = features};
    gsl_rng_set(draft.random, seed * 16 + features);
    draw_machines(&draft);
    draw_settings(&draft);
    text_printf(&draft.csv,
                "submit,runtime,time_limit,team,user,partition,qos,nodes,tasks,cpus,gpus,memory_gib,exclusive\n");
    for (unsigned job = 0, submit = 0; job < 36; job++, submit += below(&draft, 3) ? below(&draft, 10 + seed % 40) : 0)
        draw_job(&draft, submit);

    struct simulated fast = run_under("slurm", &draft, seed), plain = run_under("twin", &draft, seed);
    cr_assert(same_schedule(&fast, &plain), "seed %u:\n%s\n%s", seed, text_string(&draft.ini), text_string(&draft.csv));
    for (size_t job = 1; job < fast.trace->jobs.count; job++) {
        coverage->overtakings += fast.records->jobs[job].start < fast.records->jobs[job - 1].start;
        coverage->preemptions += fast.records->jobs[job].preemptions;
    }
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
    cr_expect_geq(coverage.preemptions, features & PREEMPTION ? seeds : 0);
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

Test(slurm_twin, agrees_on_everything_at_once)
{
    expect_as_the_twin(PREEMPTION | LIMITS | CLOUD | ODD_SHAPES);
}
