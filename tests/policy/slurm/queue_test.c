/* The queue is sorted only as far as it is read. On deep queues, that must give the order of a plain sort. */
#include "base/text.h"
#include "policy/registry.h"
#include "policy/slurm/controller.h"
#include "tests/policy/slurm/cases.h"

#include <stdlib.h>

TestSuite(slurm_queue, .timeout = 600);

static struct {
    unsigned state;
    size_t deepest, hidden;
} seen;

static bool goes_before(const struct slurm_config *config, const struct slurm_job *a, const struct slurm_job *b)
{
    const uint32_t a_tier = config->partitions[a->partition].tier, b_tier = config->partitions[b->partition].tier;
    if (a_tier != b_tier || a->priority != b->priority)
        return a_tier != b_tier ? a_tier > b_tier : a->priority > b->priority;
    if (a->submit != b->submit || a->id != b->id)
        return a->submit != b->submit ? a->submit < b->submit : a->id < b->id;
    return a->position < b->position;
}

static void expect_in_order(struct controller *controller)
{
    size_t cursor = 0, count = 0, queued = 0;
    job_queue_reprioritize(&controller->queue);
    for (size_t slot = 0; slot < controller->jobs.slots.count; slot++) {
        const struct slurm_job *job = &controller->jobs.slots.items[slot];
        queued += job->queued;
        seen.hidden += job->queued && job->place.part == PLACE_HIDDEN;
    }
    job_queue_rewind(&controller->queue, &cursor);
    for (const struct slurm_job *job, *ahead = NULL; (job = job_queue_next(&controller->queue, &cursor)); ahead = job) {
        const bool is_current =
            controller->tree.tick <= job->submit || job->priority == priority_of(&controller->tree, job);
        if (!job->queued || !is_current || (ahead && !goes_before(&controller->config, ahead, job)))
            cr_assert_fail("job %u is out of place at %lld", job->id, (long long)controller->now);
        count++;
    }
    cr_assert_eq(count, queued);
    seen.deepest = count > seen.deepest ? count : seen.deepest;
}

/* The policy's state begins with its controller. Reading the whole queue sorts it, so that is done only at times. */
static void schedule_and_check(void *state)
{
    policy_slurm.schedule(state);
    if (rand_r(&seen.state) % 60 == 0)
        expect_in_order(state);
}

static unsigned below(unsigned end)
{
    return (unsigned)rand_r(&seen.state) % end;
}

static void draw_jobs(struct text *csv, unsigned count)
{
    static const char *const PARTITIONS[] = {"low", "low", "low", "high", "low|high"};
    text_printf(csv, "submit,user,partition,cpus,eligible,cancelled,time_limit,runtime\n");
    for (unsigned job = 0, submit = 0; job < count; job++) {
        submit += below(4) ? 0 : below(12);
        text_printf(csv, "%u,u%u", submit, below(5));
        text_printf(csv, ",%s", PARTITIONS[below(COUNT_OF(PARTITIONS))]);
        text_printf(csv, ",%u,", 2U << below(3));
        if (!below(8))
            text_printf(csv, "%u", submit + 1 + below(400));
        text_printf(csv, ",");
        if (!below(8))
            text_printf(csv, "%u", submit + 401 + below(2000));
        text_printf(csv, ",120,%u\n", 10 + below(100));
    }
}

Test(slurm_queue, lanes_give_the_order_of_a_plain_sort)
{
    static const char *const SETTINGS[] = {"", "PriorityWeightJobSize = 3000\n",
                                           "PreemptType = preempt/partition_prio\nPreemptMode = requeue\n",
                                           "[qos normal]\nMaxJobsAccruePerUser = 20\n"};
    struct sim_policy checked = policy_slurm;
    checked.name = "checked";
    checked.keys = NULL;
    checked.schedule = schedule_and_check;
    for (unsigned seed = 0; seed < 2 * COUNT_OF(SETTINGS); seed++) {
        struct text ini = {0}, csv = {0};
        seen.state = seed;
        draw_jobs(&csv, seed ? 700 : 2600);
        text_printf(&ini,
                    "[scheduler]\npolicy = checked\n[instance cpu]\ncpus = 8\n"
                    "[nodeset n]\ninstance_types = cpu\nstatic_node_count = 3\n"
                    "[partition low]\ndefault = yes\n[partition high]\npriority_tier = 2\n"
                    "[slurm]\nSchedulerParameters = bf_max_job_test=20\nPriorityType = priority/multifactor\n"
                    "PriorityCalcPeriod = 1\nPriorityMaxAge = 30\nPriorityWeightAge = 500\n"
                    "PriorityWeightFairshare = 1000\n%s",
                    SETTINGS[seed % COUNT_OF(SETTINGS)]);
        struct simulated run = simulate_with(&checked, 0, text_string(&ini), text_string(&csv));
        simulated_free(&run);
        text_free(&ini);
        text_free(&csv);
    }
    cr_expect(seen.deepest > 2000 && seen.hidden > 10000, "%zu, %zu", seen.deepest, seen.hidden);
}
