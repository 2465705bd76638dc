#include "engine/jobs.h"

#include "cluster/provider.h"
#include "engine/allowed.h"
#include "engine/attempts.h"
#include "engine/blocking.h"
#include "engine/causes.h"
#include "engine/dependencies.h"
#include "engine/fleet/fleet.h"
#include "engine/notices.h"
#include "engine/past.h"
#include "engine/requests.h"
#include "engine/story.h"
#include "engine/topology.h"

#include <stdio.h>

static const char *const BROKEN_DEPENDENCY = "a job that it comes after cannot complete";

static bool can_still_be_supplied(struct sim *sim, uint32_t shape)
{
    uint32_t cursor = 0;
    for (const struct job_layout *layout; (layout = next_layout(sim, shape, SIM_NONE, &cursor));)
        if (provider_room(&sim->cluster, layout, OFFER_EVER) >= layout->tasks)
            return true;
    return false;
}

inline uint16_t job_refusal(struct sim *sim, sim_job job)
{
    const struct resolved_request *resolved = request_of(sim, job);
    if (!resolved->layout)
        return resolved->refusal;
    const char *by_record = sim->trace->terms.count || sim->runs_recorded_jobs || job < sim->trace->running_at_start
                                ? past_job_arrives(sim, job)
                                : NULL;
    if (by_record)
        return reason_of(sim, by_record);
    if (resolved->partition_count > 1
            ? resolved->window == SIM_NONE && !allowed_ever(sim, job)
            : limit_of(sim, job) > resolved->max_time && past_is_too_long_for(sim, job, resolved->partition))
        return reason_of(sim, "its time limit is above its partition's max_time");
    const uint16_t by_window = sim->windows ? blocking_refusal(sim, job) : 0;
    if (by_window)
        return by_window;
    if (sim->supply_varies && !can_still_be_supplied(sim, resolved->shape))
        return reason_of(sim, "needs more nodes than can be had from its arrival on");
    const char *reason = sim->policy->reject ? sim->policy->reject(sim->policy_state, job) : NULL;
    if (reason)
        return reason_of(sim, *reason ? reason : "refused by the policy");
    /* The policy may just have given it a limit that is too long for the gaps between windows. */
    return sim->windows && sim->given_limits && sim->given_limits[job] ? blocking_refusal(sim, job) : 0;
}

static inline void count_waiting(struct sim *sim, sim_job job, int sign)
{
    if (sim->tracks_nodes)
        fleet_count_waiting(sim, job, sign);
}

inline void job_begin_wait(struct sim *sim, sim_job job)
{
    sim->job_records[job].wait -= sim->now;
    count_waiting(sim, job, 1);
    ledger_waiting(sim->ledger, sim->now, sim->jobs[job].request, 1);
}

inline void job_end_wait(struct sim *sim, sim_job job)
{
    sim->job_records[job].wait += sim->now;
    count_waiting(sim, job, -1);
    ledger_waiting(sim->ledger, sim->now, sim->jobs[job].request, -1);
    if (sim->causes)
        causes_leave(sim, job);
}

inline void job_enqueue(struct sim *sim, sim_job job)
{
    sim->job_records[job].state = SIM_JOB_WAITING;
    if (sim->insists_until)
        topology_begin_patience(sim, job);
    if (sim->causes)
        causes_join(sim, job, 0);
    notify(sim, NOTICE_SUBMIT, job);
}

void job_arrive(struct sim *sim, sim_job job)
{
    sim->job_records[job] = (struct job_record){.start = -1, .end = -1, .state = SIM_JOB_BLOCKED};
    if (job == sim->watched)
        story_event(sim, "Submitted.");
    if (sim->policy->arrive)
        sim->policy->arrive(sim->policy_state, job);
    const enum readiness readiness = sim->dependencies ? dependencies_of(sim->dependencies, job) : DEPENDENCIES_MET;
    uint16_t refusal = job_refusal(sim, job);
    if (!refusal && readiness == DEPENDENCIES_BROKEN)
        refusal = reason_of(sim, BROKEN_DEPENDENCY);
    if (refusal) {
        job_conclude(sim, job, SIM_JOB_REJECTED, refusal);
    } else if (sim->blocking) {
        blocking_arrive(sim, job, readiness == DEPENDENCIES_OPEN);
    } else {
        job_begin_wait(sim, job);
        job_enqueue(sim, job);
    }
}

void job_arrive_running(struct sim *sim, sim_job job)
{
    sim->job_records[job] = (struct job_record){.start = -1, .end = -1, .state = SIM_JOB_WAITING};
    if (job == sim->watched) {
        char sentence[80];
        snprintf(sentence, sizeof sentence, "It is already running, for %s.",
                 duration_describe(trace_past(sim->trace, job).elapsed).text);
        story_event(sim, sentence);
    }
    if (sim->policy->arrive)
        sim->policy->arrive(sim->policy_state, job);
    /* The policy may count the job when it checks it, but cannot refuse it. */
    job_refusal(sim, job);
    if (sim->order && sim->order->submit)
        sim->order->submit(sim->order_state, job);
    if (sim->blocking)
        blocking_arrive_running(sim, job);
    job_begin_wait(sim, job);
    attempt_begin_restored(sim, attempt_of(sim, job));
    if (!has_failed(sim))
        sim->policy->restore(sim->policy_state, job);
    sim->needs_schedule = true;
}

static void set_last_state(struct sim *sim, sim_job job, enum sim_job_state state, uint16_t reason)
{
    assert(state >= SIM_JOB_COMPLETED && sim->ended < sim->job_count);
    sim->job_records[job].state = (uint8_t)state;
    sim->job_records[job].reason = reason;
    sim->ended++;
    if (job == sim->watched)
        story_concluded(sim);
    if (sim->dependencies)
        got_memory(sim, dependencies_settle(sim->dependencies, job, state == SIM_JOB_COMPLETED));
}

/* A dependent that is given up ends here again, and the outer call goes on for it. */
static void tell_dependents(struct sim *sim)
{
    sim->telling_dependents = true;
    for (sim_job job; (job = dependencies_next_decided(sim->dependencies)) != SIM_NONE;) {
        if (state_of(sim, job) != SIM_JOB_BLOCKED)
            continue;
        if (dependencies_of(sim->dependencies, job) == DEPENDENCIES_BROKEN) {
            set_last_state(sim, job, SIM_JOB_REJECTED, reason_of(sim, BROKEN_DEPENDENCY));
            continue;
        }
        blocking_advance(sim, job);
    }
    sim->telling_dependents = false;
}

inline void job_conclude(struct sim *sim, sim_job job, enum sim_job_state state, uint16_t reason)
{
    set_last_state(sim, job, state, reason);
    if (sim->blocking)
        blocking_job_ended(sim, job);
    if (sim->dependencies && !sim->telling_dependents)
        tell_dependents(sim);
}

void jobs_close(struct sim *sim, bool cut_short)
{
    if (sim->ended == sim->job_count)
        return;
    const char *cut_off = sim->records->eviction_storm ? "cut off by an eviction storm" : "cut off by until";
    const uint16_t reason = reason_of(sim, cut_short ? cut_off : "could make no progress");
    if (!cut_short)
        sim_warn(sim, "%u %s no progress and ended as unfinished; `simcluster explain` tells why a job waited",
                 sim->job_count - sim->ended, sim->job_count - sim->ended == 1 ? "job made" : "jobs made");
    const sim_time until = sim->records->end > sim->records->period_end ? sim->records->end : sim->records->period_end;
    for (sim_job job = 0; job < sim->job_count; job++) {
        const enum sim_job_state state = state_of(sim, job);
        if (state >= SIM_JOB_COMPLETED)
            continue;
        if (state == SIM_JOB_FUTURE) {
            sim->job_records[job] = (struct job_record){.start = -1, .end = -1};
        } else if (state == SIM_JOB_BLOCKED) {
            blocking_charge(sim, job, until);
        } else if (state < SIM_JOB_RUNNING) {
            sim->job_records[job].wait += until;
            if (sim->causes)
                causes_abandon(sim, job, until);
        }
        set_last_state(sim, job, SIM_JOB_UNFINISHED, reason);
    }
}
