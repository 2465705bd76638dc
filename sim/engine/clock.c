#include "engine/clock.h"

#include "engine/admitted.h"
#include "engine/attempts.h"
#include "engine/blocking.h"
#include "engine/causes.h"
#include "engine/fleet/fleet.h"
#include "engine/jobs.h"
#include "engine/notices.h"
#include "engine/period.h"
#include "engine/prefetch.h"
#include "engine/restore.h"
#include "engine/settings.h"
#include "engine/shortcuts.h"
#include "engine/topology.h"
#include "engine/windows.h"
#include "model/limits.h"

enum {
    INSTANTS_BETWEEN_REPORTS = 8192,
    MOST_ROUNDS = 100000, /* of decisions in one instant, beside a few for each job */
    /* With nothing running and nothing to come, faults and wake-ups could go on for ever. */
    MOST_STALLED_TIMERS = 10000,
    MOST_STALLED_TIMERS_A_NODE = 20,
    MOST_STALLED_WAKES = 10000000,
};

static void apply_event(struct sim *sim, uint32_t index)
{
    const struct change *change = &sim->variant->changes[index];
    sim->hierarchy = &change->hierarchy;
    if (change->section_count) {
        settings_apply_event(sim, change);
        ledger_hierarchy(sim->ledger, sim->now, sim->hierarchy);
    }
    shortcuts_prepare(sim, index);
    fleet_apply_event(sim, change);
    shortcuts_review(sim, index);
    notify(sim, NOTICE_CHANGE, SIM_NONE);
}

static void fire_timers(struct sim *sim)
{
    while (timers_next(&sim->timers) == sim->now && sim->ended < sim->job_count && !has_failed(sim)) {
        const struct timer timer = timers_take(&sim->timers);
        if (timer_kind(timer) == TIMER_JOB_END || timer_kind(timer) == TIMER_LAUNCH) {
            attempt_on_timer(sim, timer_subject(timer));
            continue;
        }
        sim->deferring = true;
        if (timer_kind(timer) == TIMER_EVENT)
            apply_event(sim, timer_subject(timer));
        else if (timer_kind(timer) == TIMER_WINDOW)
            windows_on_timer(sim, timer_subject(timer));
        else if (timer_kind(timer) == TIMER_CANCEL || timer_kind(timer) == TIMER_BEGIN)
            blocking_on_timer(sim, timer);
        else if (timer_kind(timer) == TIMER_PATIENCE)
            topology_on_timer(sim, timer_subject(timer));
        else
            fleet_on_timer(sim, timer);
        notices_deliver(sim);
    }
}

static void update_fleet(struct sim *sim, void (*update)(struct sim *))
{
    sim->deferring = true;
    update(sim);
    notices_deliver(sim);
}

static void decide(struct sim *sim)
{
    sim->needs_schedule = false;
    sim->deferring = sim->deciding = true;
    sim->policy->schedule(sim->policy_state);
    sim->deciding = false;
    if (sim->admitted && !has_failed(sim))
        admitted_place(sim);
    notices_deliver(sim);
}

static bool has_arrival(const struct sim *sim, uint32_t end)
{
    return sim->arrived < end && sim->jobs[sim->arrived].submit <= sim->now;
}

static void run_instant(struct sim *sim, uint32_t arrivals_end)
{
    uint64_t rounds = 0;
    if (sim->wake == sim->now) {
        sim->wake = SIM_NEVER;
        sim->needs_schedule = true;
    }
    do {
        fire_timers(sim);
        if (sim->tracks_nodes && sim->ended < sim->job_count && !has_failed(sim))
            update_fleet(sim, fleet_before_decisions);
        while (has_arrival(sim, arrivals_end) && !has_failed(sim)) {
            prefetch_arriving_job(sim);
            job_arrive(sim, sim->arrived++);
        }
        if (sim->ended == sim->job_count || has_failed(sim))
            return;
        if (sim->needs_schedule)
            decide(sim);
        if (sim->tracks_nodes && !sim->needs_schedule && timers_next(&sim->timers) > sim->now && !has_failed(sim))
            update_fleet(sim, fleet_after_decisions);
        if (++rounds > MOST_ROUNDS + 4 * (uint64_t)sim->job_count)
            sim_fail(sim, "its decisions at %s do not come to rest", duration_format(sim->now).text);
    } while (sim->needs_schedule || timers_next(&sim->timers) == sim->now);
}

static sim_time next_instant(const struct sim *sim)
{
    const sim_time timer = timers_next(&sim->timers), next = timer < sim->wake ? timer : sim->wake;
    const sim_time arrival = sim->arrived < sim->job_count ? sim->jobs[sim->arrived].submit : SIM_NEVER;
    return arrival < next ? arrival : next;
}

struct watchdog {
    uint64_t timers, wakes;
};

static bool has_stalled(const struct sim *sim, struct watchdog *watchdog, sim_time next)
{
    if (sim->arrived < sim->job_count || sim->running || sim->last_end == sim->now || next <= sim->planned_until) {
        watchdog->timers = watchdog->wakes = 0;
        return false;
    }
    ++*(next == timers_next(&sim->timers) ? &watchdog->timers : &watchdog->wakes);
    return watchdog->timers > MOST_STALLED_TIMERS + (uint64_t)MOST_STALLED_TIMERS_A_NODE * sim->cluster.node_count ||
           watchdog->wakes > MOST_STALLED_WAKES;
}

bool clock_run(struct sim *sim)
{
    const struct run_request *request = sim->request;
    struct watchdog watchdog = {0};
    struct prefetcher prefetcher = {0};
    plan_until(sim, fleet_last_planned_change(sim));
    if (sim->windows)
        windows_begin(sim);
    for (uint32_t i = 0; i < sim->variant->change_count; i++)
        set_timer(sim, sim->variant->changes[i].at, TIMER_EVENT, i);
    /* Jobs that were running when the history begins are decided on before any other arrives. */
    if (sim->trace->running_at_start) {
        const uint32_t displaced = restore_running_jobs(sim);
        run_instant(sim, sim->trace->running_at_start);
        restore_warn(sim, displaced);
    }
    for (uint64_t instants = 1; !has_failed(sim); instants++) {
        prefetch_ending_jobs(&prefetcher, sim);
        run_instant(sim, sim->job_count);
        if (sim->causes && !has_failed(sim))
            causes_review(sim);
        if (has_failed(sim))
            break;
        if (sim->records->eviction_storm)
            return true;
        const sim_time next = next_instant(sim);
        if (sim->ended == sim->job_count || next >= SIM_NEVER || has_stalled(sim, &watchdog, next))
            break;
        if (next > sim->records->period_end && sim->now <= sim->records->period_end)
            period_note_waiting(sim);
        if (next > sim->variant->until)
            return true;
        if (next > MOST_TIME && !sim->running && sim->arrived == sim->job_count)
            break;
        if (next > MOST_TIME)
            error_input(sim->error, "the run passes the limit of 1,000 simulated years; set until in [scenario]");
        assert(next > sim->now);
        if (sim->causes && sim->allowed)
            causes_advance(sim, next);
        sim->now = next;
        if (instants % INSTANTS_BETWEEN_REPORTS == 0 && request->progress &&
            !request->progress(request->context, (struct run_progress){sim->arrived, sim->running, sim->ended}) &&
            !has_failed(sim))
            error_system(sim->error, "the run was given up");
    }
    return false;
}
