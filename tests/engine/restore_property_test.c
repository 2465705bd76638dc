/* A run that is stopped at a random instant, and started again from the queue as it was then, goes on as it did. */
#include "base/random.h"
#include "policy/registry.h"
#include "tests/support/drawn.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <string.h>

TestSuite(restore_property, .timeout = 600);

enum { SEEDS = 150, MOST_DRAWN_JOBS = 50 };

/* What the policy saw when it was first asked to decide at or after `from`. */
static struct snapshot {
    const struct sim_policy *policy;
    struct sim *sim;
    sim_time from, at;
    enum sim_job_state states[MOST_DRAWN_JOBS];
    struct text hosts[MOST_DRAWN_JOBS];
} snapshot;

static void list_hosts(struct sim *sim, sim_job job, struct text *out)
{
    uint32_t count = 0;
    const struct sim_span *spans = sim_job_nodes(sim, job, &count);
    for (const struct sim_span *span = spans; span < spans + count; span++)
        for (uint32_t node = span->first; node < span->first + span->count; node++) {
            const struct sim_nodeset_info nodeset = sim_nodeset_info(sim, sim_nodes(sim)[node].nodeset);
            text_printf(out, "%s%s-%u*%u", out->bytes.count ? "," : "", nodeset.name, node - nodeset.first_node,
                        span->tasks);
        }
}

static void *create_watching(struct sim *sim)
{
    snapshot.sim = sim;
    return snapshot.policy->create(sim);
}

static void schedule_watching(void *state)
{
    struct sim *sim = snapshot.sim;
    if (!snapshot.at && sim_now(sim) >= snapshot.from) {
        snapshot.at = sim_now(sim);
        for (sim_job job = 0; job < sim_job_count(sim); job++)
            if ((snapshot.states[job] = sim_job_state(sim, job)) == SIM_JOB_RUNNING)
                list_hosts(sim, job, &snapshot.hosts[job]);
    }
    snapshot.policy->schedule(state);
}

static struct simulated run_and_take_snapshot(const struct drawn *drawn, const struct sim_policy *policy, sim_time from)
{
    static struct sim_policy watching;
    watching = *policy;
    watching.name = "watching";
    watching.counts_places = false;
    watching.capabilities &= ~(uint64_t)SIM_IGNORES_NODES;
    watching.create = create_watching;
    watching.schedule = schedule_watching;
    snapshot = (struct snapshot){.policy = policy, .from = from};
    return drawn_simulate(drawn, "watching", &watching, DETAIL_ATTEMPTS);
}

/* The jobs that had not ended, with their true runtimes. */
static struct drawn restored_from(const struct drawn *drawn, const struct simulated *whole)
{
    struct drawn restored = {.seed = drawn->seed};
    struct slice rows = slice_of(text_string(&drawn->csv)), row;
    text_printf(&restored.ini, "[trace]\nhistory_start = %" PRId64 "ms\n%s", snapshot.at, text_string(&drawn->ini));
    slice_next(&rows, '\n', &row);
    text_printf(&restored.csv, "%.*s,recorded_start,recorded_hosts\n", SLICE_ARGUMENTS(row));
    for (sim_job job = 0; slice_next(&rows, '\n', &row) && row.length; job++) {
        if (snapshot.states[job] == SIM_JOB_RUNNING)
            text_printf(&restored.csv, "%.*s,%" PRId64 "ms,\"%s\"\n", SLICE_ARGUMENTS(row),
                        whole->records->jobs[job].start, text_string(&snapshot.hosts[job]));
        else if (snapshot.states[job] < SIM_JOB_COMPLETED)
            text_printf(&restored.csv, "%.*s,,\n", SLICE_ARGUMENTS(row));
        text_free(&snapshot.hosts[job]);
    }
    return restored;
}

/* Gives every line with that key another value. */
static void set_all(struct text *ini, const char *key, const char *value)
{
    struct text edited = {0};
    for (struct slice rest = slice_of(text_string(ini)), line; slice_next(&rest, '\n', &line) && line.length;)
        if (strncmp(line.text, key, strlen(key)) == 0)
            text_printf(&edited, "%s = %s\n", key, value);
        else
            text_printf(&edited, "%.*s\n", SLICE_ARGUMENTS(line));
    text_free(ini);
    *ini = edited;
}

/* Empties the fourth cell of each job's row. A runtime of 0 becomes 5, since such a job too ends before its plan. */
static void drop_time_limits(struct text *csv)
{
    struct text edited = {0};
    unsigned cell = 0, line = 0;
    for (const char *c = text_string(csv); *c; c++) {
        cell = *c == '\n' ? 0 : cell + (*c == ',');
        line += *c == '\n';
        text_append(&edited, cell == 2 && *c == '0' && c[-1] == ',' ? "5" : c, !line || cell != 3 || *c == ',');
    }
    text_free(csv);
    *csv = edited;
}

static const struct attempt_record *attempt_of_job(const struct simulated *run, const struct job_record *job)
{
    for (size_t i = 0; i < run->records->attempts.count; i++)
        if (&run->records->jobs[run->records->attempts.items[i].job] == job)
            return &run->records->attempts.items[i];
    return NULL;
}

static bool same_nodes(const struct simulated *a, const struct job_record *in_a, const struct simulated *b,
                       const struct job_record *in_b)
{
    const struct attempt_record *first = attempt_of_job(a, in_a), *second = attempt_of_job(b, in_b);
    if (!first || !second)
        return first == second;
    return first->range_count == second->range_count &&
           memcmp(&a->records->ranges.items[first->first_range], &b->records->ranges.items[second->first_range],
                  first->range_count * sizeof(struct node_range)) == 0;
}

static sim_time since_snapshot(sim_time time)
{
    return time < 0 ? -1 : time > snapshot.at ? time - snapshot.at : 0;
}

static void expect_same_future(const struct drawn *restored, const struct simulated *whole,
                               const struct simulated *rest)
{
    struct short_text scratch;
    for (sim_job job = 0; job < rest->trace->jobs.count; job++) {
        const char *id = trace_job_id(rest->trace, job, &scratch);
        const struct job_record *was = job_named(whole, id), *is = &rest->records->jobs[job];
        cr_assert(is->state == was->state && is->start == since_snapshot(was->start) &&
                      is->end == since_snapshot(was->end) && same_nodes(whole, was, rest, is),
                  "%s starts at %" PRId64 ", not %" PRId64 ", or ends or lies otherwise; " DRAWN_FORMAT, id, is->start,
                  since_snapshot(was->start), DRAWN_ARGUMENTS(restored));
    }
}

/* Returns whether the snapshot had both running and waiting jobs. */
static bool check_one(struct drawn *drawn, const struct sim_policy *policy)
{
    gsl_rng *random = random_open((struct random_source){drawn->seed, 0, "test", "instant", 0});
    const sim_time from = 1 + (sim_time)gsl_rng_uniform_int(random, 500 * SIM_SECOND);
    gsl_rng_free(random);
    /* A snapshot has neither past use, nor the work that a job has done on a faster or slower node. */
    set_all(&drawn->ini, "past_use_weight", "0");
    set_all(&drawn->ini, "speed", "1");
    struct simulated whole = run_and_take_snapshot(drawn, policy, from);
    bool telling = false;
    if (snapshot.at) {
        struct drawn restored = restored_from(drawn, &whole);
        struct simulated rest = drawn_simulate(&restored, policy->name, NULL, DETAIL_ATTEMPTS);
        const uint32_t running = rest.trace->running_at_start;
        expect_same_future(&restored, &whole, &rest);
        telling = running && running < rest.trace->jobs.count && !rest.trace->jobs.items[running].submit;
        simulated_free(&rest);
        drawn_free(&restored);
    }
    simulated_free(&whole);
    drawn_free(drawn);
    return telling;
}

static void check_policy(const struct sim_policy *policy)
{
    static const unsigned FEATURES[] = {0, DRAWN_UNIFORM, DRAWN_QUEUE_RULES};
    unsigned telling = 0;
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        struct drawn drawn = drawn_create(seed, FEATURES[seed % COUNT_OF(FEATURES)]);
        telling += check_one(&drawn, policy);
    }
    cr_expect_gt(telling, SEEDS / 2);
}

Test(restore_property, fcfs)
{
    check_policy(&policy_fcfs);
}

Test(restore_property, easy)
{
    check_policy(&policy_easy);
}

/* A snapshot lacks the promised starts. They follow from it where jobs end as planned, and are served as they came. */
Test(restore_property, conservative)
{
    unsigned telling = 0;
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        struct drawn drawn = drawn_create(seed, seed % 2 ? DRAWN_UNIFORM : 0);
        drop_time_limits(&drawn.csv);
        set_all(&drawn.ini, "order", "submit");
        telling += check_one(&drawn, &policy_conservative);
    }
    cr_expect_gt(telling, SEEDS / 2);
}
