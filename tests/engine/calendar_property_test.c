#include "tests/engine/calendar_invariants.h"
#include "tests/engine/invariants.h"
#include "tests/support/drawn_calendar.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(calendar_property, .timeout = 600);

enum { SEEDS = 40, STATIC = DRAWN_GPU_PARTS | DRAWN_LINKS, ELASTIC = STATIC | DRAWN_ELASTIC };

/* ---- A plain EASY that knows only the first version of policy.h, or also how to look past windows ---- */

struct plain_easy {
    struct sim *sim;
    bool *waiting, *running; /* by job */
};

static void *create(struct sim *sim)
{
    struct plain_easy *easy = sim_allocate(sim, 1, sizeof *easy);
    *easy =
        (struct plain_easy){sim, sim_allocate(sim, sim_job_count(sim), 1), sim_allocate(sim, sim_job_count(sim), 1)};
    return easy;
}

static void submit(void *state, sim_job job)
{
    struct plain_easy *easy = state;
    cr_assert_not(easy->waiting[job] || easy->running[job]);
    easy->waiting[job] = true;
}

static void release(void *state, sim_job job)
{
    struct plain_easy *easy = state;
    cr_assert(easy->running[job]);
    easy->running[job] = false;
}

static sim_time shadow_of(const struct plain_easy *easy, sim_job head)
{
    struct sim *sim = easy->sim;
    sim_forecast_begin(sim, head, SIM_NONE);
    for (sim_time from = sim_now(sim), gone = -1;;) {
        sim_time next = SIM_NEVER;
        for (sim_job job = 0; job < sim_job_count(sim); job++) {
            const bool holds = easy->running[job] && sim_job_nodes(sim, job, &(uint32_t){0});
            const sim_time end = holds ? sim_job_attempt(sim, job).expected_end : SIM_NEVER;
            next = end > gone && end < next ? end : next;
        }
        const sim_time shadow = sim_forecast_first_fit(sim, from, next);
        if (shadow != SIM_NEVER || next == SIM_NEVER)
            return shadow;
        for (sim_job job = 0; job < sim_job_count(sim); job++)
            if (easy->running[job] && sim_job_attempt(sim, job).expected_end == next)
                sim_forecast_without(sim, job);
        from = gone = next;
    }
}

/* It has no withdraw(), so it also meets jobs that have left the queue. */
static void schedule(void *state)
{
    struct plain_easy *easy = state;
    sim_time shadow = SIM_NEVER;
    bool has_head = false;
    for (sim_job job = 0; job < sim_job_count(easy->sim); job++) {
        if (!easy->waiting[job])
            continue;
        if (has_head ? sim_start_guarded(easy->sim, job, shadow) : sim_start(easy->sim, job)) {
            easy->waiting[job] = false;
            easy->running[job] = true;
        } else if (!has_head) {
            has_head = true;
            shadow = shadow_of(easy, job);
        }
    }
}

static const struct sim_policy PLAIN = {
    .version = 1, .name = "plain", .create = create, .submit = submit, .release = release, .schedule = schedule};

/* ---- The promises ---- */

static void hold_promises(const char *policy, unsigned features)
{
    size_t completed = 0, cancelled = 0, held_by_windows = 0;
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        struct drawn drawn = drawn_create(seed, features);
        drawn_add_calendar(&drawn, seed % 3 ? CALENDAR_ALL : CALENDAR_MAINTENANCE);
        struct simulated run = drawn_simulate(&drawn, policy, &PLAIN, ALL_DETAILS);
        struct simulated bare = drawn_simulate(&drawn, policy, &PLAIN, 0);
        const char *broken = broken_calendar_invariant(&run);
        broken = broken ? broken : broken_invariant(&run);
        cr_assert_null(broken, "%s; " DRAWN_FORMAT, broken, DRAWN_ARGUMENTS(&drawn));
        cr_assert(same_schedule(&run, &bare), "the reports change a decision; " DRAWN_FORMAT, DRAWN_ARGUMENTS(&drawn));
        for (sim_job job = 0; job < run.trace->jobs.count; job++) {
            completed += run.records->jobs[job].state == SIM_JOB_COMPLETED;
            cancelled += run.records->jobs[job].state == SIM_JOB_CANCELLED;
            held_by_windows += run.records->window_waits && run.records->window_waits[job];
        }
        simulated_free(&run);
        simulated_free(&bare);
        drawn_free(&drawn);
    }
    cr_expect(completed > (size_t)5 * SEEDS && cancelled > SEEDS / 2 && held_by_windows > SEEDS, "%zu %zu %zu",
              completed, cancelled, held_by_windows);
}

#define PROMISES(policy)                                                                                               \
    Test(calendar_property, policy##_starts_no_job_into_a_window)                                                      \
    {                                                                                                                  \
        hold_promises(#policy, STATIC);                                                                                \
        hold_promises(#policy, DRAWN_UNIFORM | DRAWN_LINKS);                                                           \
        hold_promises(#policy, ELASTIC);                                                                               \
    }

PROMISES(fcfs)
PROMISES(easy)
PROMISES(conservative)
PROMISES(quota)
PROMISES(plain)

static void order_by_submit(struct drawn *drawn)
{
    char *order = strstr(drawn->ini.bytes.items, "\norder = ");
    order[1] = ';';
}

/* The twin sees every node and tries every job. Easy skips jobs by class, and on uniform nodes only keeps counts. */
static void equals_plain_easy(unsigned features, unsigned parts)
{
    for (uint32_t seed = 1; seed <= 2 * SEEDS; seed++) {
        struct drawn drawn = drawn_create(seed, features);
        order_by_submit(&drawn);
        drawn_add_calendar(&drawn, parts);
        struct simulated plain = drawn_simulate(&drawn, "plain", &PLAIN, DETAIL_ATTEMPTS);
        struct simulated fast = drawn_simulate(&drawn, "easy", NULL, seed % 2 ? DETAIL_ATTEMPTS : 0);
        cr_assert(same_schedule(&plain, &fast), DRAWN_FORMAT, DRAWN_ARGUMENTS(&drawn));
        simulated_free(&plain);
        simulated_free(&fast);
        drawn_free(&drawn);
    }
}

Test(calendar_property, easy_equals_a_plain_twin_that_is_never_told_of_withdrawals)
{
    equals_plain_easy(STATIC, CALENDAR_MAINTENANCE | CALENDAR_TERMS | CALENDAR_CHOICES);
    equals_plain_easy(DRAWN_UNIFORM | DRAWN_LINKS, CALENDAR_MAINTENANCE | CALENDAR_TERMS);
}
