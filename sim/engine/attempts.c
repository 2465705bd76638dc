#include "engine/attempts.h"

#include "cluster/constraints.h"

#include "engine/admitted.h"
#include "engine/allowed.h"
#include "engine/blocking.h"
#include "engine/causes.h"
#include "engine/fleet/fleet.h"
#include "engine/holdings.h"
#include "engine/jobs.h"
#include "engine/notices.h"
#include "engine/occupancy.h"
#include "engine/past.h"
#include "engine/requests.h"
#include "engine/story.h"
#include "engine/suspension.h"
#include "engine/windows.h"

#include <math.h>

/* A job whose nodes were lost this often in a row before it saved any work is given up. */
enum { MOST_FAILED_ATTEMPTS = 1000 };

/* So is one that this often got nodes whose whole life is too short for it, since placement will go on choosing them.
 */
enum { MOST_DOOMED_ATTEMPTS = 2 };

/* ---- Starting ---- */

static struct attempt *create_attempt(struct sim *sim)
{
    struct attempt *attempt = sim_allocate(sim, 1, sizeof *attempt);
    if (!attempt || !got_memory(sim, VECTOR_PUSH(sim->attempts, attempt)))
        return NULL;
    attempt->index = (uint32_t)sim->attempts.count - 1;
    return attempt;
}

inline struct attempt *attempt_open(struct sim *sim, sim_job job, const struct job_layout *layout)
{
    struct attempt *attempt = sim->spare_attempts ? sim->spare_attempts : create_attempt(sim);
    if (!attempt)
        return NULL;
    sim->spare_attempts = attempt->next_spare;
    attempt->layout = layout->unrestricted;
    attempt->job = job;
    attempt->start = attempt->expected_end = attempt->due = SIM_NEVER;
    attempt->evictor = attempt->record = SIM_NONE;
    attempt->cancelled = attempt->claims = attempt->holds_nothing = false;
    attempt->ran_before = 0;
    attempt->absent_in = 0;
    attempt->held.count = attempt->uses.count = attempt->spans.count = 0;
    return attempt;
}

void attempt_discard(struct sim *sim, struct attempt *attempt)
{
    attempt->next_spare = sim->spare_attempts;
    sim->spare_attempts = attempt;
}

static inline void set_start(const struct sim *sim, struct attempt *attempt, sim_time start)
{
    const sim_time limit = limit_of(sim, attempt->job);
    attempt->start = start;
    attempt->expected_end = start + (limit == SIM_NEVER ? attempt->duration : limit);
    const uint32_t window = request_of(sim, attempt->job)->window;
    const sim_time closes = window == SIM_NONE ? -1 : windows_open_until(sim, window, sim->now);
    if (closes >= 0 && closes < attempt->expected_end)
        attempt->expected_end = closes > start ? closes : start;
}

inline void attempt_take(struct sim *sim, struct attempt *attempt)
{
    const sim_job job = attempt->job;
    place_take(&sim->placer, attempt->layout, &attempt->held);
    holdings_measure(sim, attempt);
    attempt->span_speed = attempt->layout->span_speeds
                              ? span_speed_on(&sim->cluster, attempt->layout, attempt->held.items, attempt->held.count)
                              : 1;
    attempt->speed *= attempt->span_speed;
    attempt->overhead = sim->job_records[job].start < 0 ? 0 : sim->variant->restart_overhead;
    attempt->duration = attempt->overhead + working_time(sim, job, attempt->speed);
    const struct interrupted_run *lost_run = sim->interruptions ? past_next_interruption(sim, job) : NULL;
    if (lost_run)
        attempt->duration = lost_run->length;
    set_start(sim, attempt, sim->tracks_nodes ? fleet_ready_time(sim, &attempt->held) : sim->now);
}

static inline struct ledger_attempt ledger_view(const struct sim *sim, const struct attempt *attempt)
{
    return (struct ledger_attempt){.team = request_of(sim, attempt->job)->team,
                                   .job = &sim->jobs[attempt->job],
                                   .uses = attempt->uses.items,
                                   .use_count = (uint32_t)attempt->uses.count,
                                   .start = attempt->start + attempt->ran_before,
                                   .evictor = SIM_NONE};
}

static inline void count_running(struct sim *sim, const struct attempt *attempt, int sign)
{
    sim->running += (uint32_t)sign;
    for (size_t i = 0; i < attempt->uses.count; i++)
        sim->gpus_used += sign * attempt->uses.items[i].amounts[SIM_GPU];
}

static inline void set_due(struct sim *sim, struct attempt *attempt, sim_time due, enum outcome outcome)
{
    attempt->due = due;
    attempt->outcome = outcome;
    set_timer(sim, due, TIMER_JOB_END, attempt->job);
}

static inline void launch(struct sim *sim, struct attempt *attempt)
{
    const sim_job job = attempt->job;
    struct job_record *record = &sim->job_records[job];
    const bool was_put_off = record->state != SIM_JOB_WAITING;
    job_end_wait(sim, job);
    record->state = SIM_JOB_RUNNING;
    record->start = record->start < 0 ? sim->now : record->start;
    const uint32_t type = attempt->uses.count ? attempt->uses.items[0].type + 1 : 0;
    record->type = type < UINT8_MAX ? (uint8_t)type : UINT8_MAX;
    attempt->delayed = false;
    const sim_time completion = sim->now + attempt->duration;
    const struct interrupted_run *lost_run = sim->interruptions ? past_next_interruption(sim, job) : NULL;
    if (lost_run)
        set_due(sim, attempt, completion < attempt->expected_end ? completion : attempt->expected_end,
                lost_run->node_lost ? OUTCOME_FAILED : OUTCOME_INTERRUPTED);
    else if (completion <= attempt->expected_end)
        set_due(sim, attempt, completion, OUTCOME_COMPLETED);
    else
        set_due(sim, attempt, attempt->expected_end, OUTCOME_TIMEOUT);

    count_running(sim, attempt, 1);
    const struct ledger_attempt view = ledger_view(sim, attempt);
    ledger_attempt_began(sim->ledger, &view);
    if (sim->request->details & DETAIL_ATTEMPTS)
        holdings_record(sim, attempt);
    if (job == sim->watched)
        story_launched(sim, attempt);
    if (was_put_off)
        notify(sim, NOTICE_LAUNCH, job);
}

inline void attempt_commit(struct sim *sim, struct attempt *attempt)
{
    sim->attempt_of[attempt->job] = attempt->index;
    if (sim->occupancy)
        occupancy_add(sim, attempt);
    attempt->booting = sim->tracks_nodes ? fleet_occupy(sim, attempt) : 0;
    if (!attempt->booting) {
        launch(sim, attempt);
        return;
    }
    sim->job_records[attempt->job].state = SIM_JOB_STARTING;
    if (sim->causes)
        causes_regroup(sim, attempt->job);
}

void attempt_begin_restored(struct sim *sim, struct attempt *attempt)
{
    set_start(sim, attempt, sim->now);
    attempt_commit(sim, attempt);
}

static sim_time delayed(struct sim *sim, enum sim_moment moment, sim_job job)
{
    const sim_time at = sim->policy->delay ? sim->policy->delay(sim->policy_state, moment, job, sim->now) : sim->now;
    return at < sim->now ? sim->now : at > SIM_NEVER ? SIM_NEVER : at;
}

void attempt_node_ready(struct sim *sim, struct attempt *attempt)
{
    if (--attempt->booting)
        return;
    attempt->due = delayed(sim, SIM_MOMENT_LAUNCH, attempt->job);
    set_start(sim, attempt, attempt->due);
    set_timer(sim, attempt->due, TIMER_LAUNCH, attempt->job);
}

/* ---- Stopping ---- */

/* The running time, after the restart overhead, that checkpoints have saved. */
static sim_time saved_time(const struct sim *sim, const struct attempt *attempt)
{
    const sim_time interval = trace_request(sim->trace, sim->jobs[attempt->job].request)->checkpoint;
    const sim_time working = sim->now - attempt->start - attempt->overhead;
    return interval && working > 0 ? working - working % interval : 0;
}

sim_time attempt_unsaved(const struct sim *sim, const struct attempt *attempt)
{
    if (attempt->start > sim->now)
        return 0;
    const sim_time saved = saved_time(sim, attempt);
    return sim->now - attempt->start - (saved ? attempt->overhead + saved : 0);
}

static inline void stop_running(struct sim *sim, const struct attempt *attempt, enum outcome outcome, sim_time lost)
{
    const sim_job evictor = outcome == OUTCOME_PREEMPTED ? attempt->evictor : SIM_NONE;
    struct ledger_attempt view = ledger_view(sim, attempt);
    view.outcome = outcome;
    view.lost = lost;
    view.speed = attempt->speed;
    view.slowed = holdings_slowdown(sim, attempt, sim->now - view.start);
    view.evictor = evictor == SIM_NONE ? SIM_NONE : request_of(sim, evictor)->team;
    ledger_attempt_ended(sim->ledger, sim->now, &view);
    count_running(sim, attempt, -1);
    sim->last_end = sim->now;
    if (attempt->record != SIM_NONE) {
        struct attempt_record *record = &sim->records->attempts.items[attempt->record];
        record->end = sim->now;
        record->outcome = outcome;
        record->preempted_by = evictor;
    }
}

void attempt_count_pause(struct sim *sim, const struct attempt *attempt, int sign)
{
    struct ledger_attempt view = ledger_view(sim, attempt);
    count_running(sim, attempt, sign);
    if (sign > 0) {
        ledger_attempt_began(sim->ledger, &view);
        return;
    }
    view.outcome = OUTCOME_UNFINISHED;
    view.slowed = holdings_slowdown(sim, attempt, sim->now - view.start);
    ledger_attempt_ended(sim->ledger, sim->now, &view);
}

static inline void give_back(struct sim *sim, struct attempt *attempt)
{
    if (!attempt->holds_nothing)
        place_give_back(&sim->cluster, attempt->layout, &attempt->held);
    sim->forecasting = false;
    attempt->due = SIM_NEVER;
    if (sim->occupancy)
        occupancy_remove(sim, attempt);
    if (sim->tracks_nodes)
        fleet_vacate(sim, attempt);
}

/* The policy hears of the release before any job that comes after this one is submitted. */
static inline void conclude(struct sim *sim, const struct attempt *attempt, enum sim_job_state state, uint16_t reason)
{
    const sim_job job = attempt->job;
    sim->job_records[job].state = (uint8_t)state;
    notify(sim, NOTICE_RELEASE, attempt->index);
    job_conclude(sim, job, state, reason);
}

/* The job's wait has begun again, or never ended. */
static void requeue(struct sim *sim, const struct attempt *attempt, const char *reason_to_give_up)
{
    const sim_job job = attempt->job;
    if (reason_to_give_up)
        got_memory(sim, VECTOR_PUSH(sim->records->stuck, job));
    if (attempt->cancelled || reason_to_give_up) {
        job_end_wait(sim, job);
        conclude(sim, attempt, SIM_JOB_UNFINISHED,
                 reason_of(sim, reason_to_give_up ? reason_to_give_up : "cancelled by a preemption"));
        return;
    }
    if (sim->reduced)
        sim->reduced[job] = NULL;
    const bool is_blocked = sim->blocking && !blocking_allows_requeue(sim, job);
    sim->job_records[job].state = is_blocked ? SIM_JOB_BLOCKED : SIM_JOB_WAITING;
    notify(sim, NOTICE_RELEASE, attempt->index);
    if (!is_blocked) {
        job_enqueue(sim, job);
        return;
    }
    job_end_wait(sim, job);
    blocking_advance(sim, job);
}

/* Ends a running attempt before its work is done, and keeps what was saved. Returns whether anything was. */
static bool cut_short(struct sim *sim, struct attempt *attempt, enum outcome outcome)
{
    const sim_job job = attempt->job;
    suspension_end(sim, attempt);
    const sim_time saved = saved_time(sim, attempt), lost = attempt_unsaved(sim, attempt);
    if (job == sim->watched)
        story_stopped(sim, attempt, outcome, lost);
    stop_running(sim, attempt, outcome, lost);
    give_back(sim, attempt);
    job_begin_wait(sim, job);
    sim->job_records[job].preemptions += outcome == OUTCOME_PREEMPTED;
    if (!attempt->start && job < sim->trace->running_at_start)
        past_lose_elapsed_time(sim, job);
    if (!sim->saved_progress && (saved || outcome != OUTCOME_PREEMPTED))
        sim->saved_progress = sim_allocate(sim, sim->job_count, sizeof *sim->saved_progress);
    if (saved && sim->saved_progress) {
        const sim_time work =
            sim->saved_progress[job].work + llround((double)saved * attempt->speed * request_of(sim, job)->part);
        sim->saved_progress[job] =
            (struct saved_progress){.work = work < sim->jobs[job].runtime ? work : sim->jobs[job].runtime};
    }
    return saved > 0;
}

/* A controller that kills late lets a job that needs only a little longer complete. */
static bool put_off_kill(struct sim *sim, struct attempt *attempt)
{
    attempt->delayed = true;
    const sim_time kill = delayed(sim, SIM_MOMENT_KILL, attempt->job), completion = attempt->start + attempt->duration;
    if (kill == sim->now)
        return false;
    const bool in_time = completion <= kill && (!(sim->policy->capabilities & SIM_APPLIES_TIME_LIMITS) ||
                                                completion <= delayed(sim, SIM_MOMENT_OVERDUE, attempt->job));
    set_due(sim, attempt, completion <= kill ? completion : kill, in_time ? OUTCOME_COMPLETED : OUTCOME_TIMEOUT);
    return true;
}

static inline void finish(struct sim *sim, struct attempt *attempt, enum outcome outcome)
{
    stop_running(sim, attempt, outcome, 0);
    give_back(sim, attempt);
    sim->job_records[attempt->job].end = sim->now;
    conclude(sim, attempt, outcome == OUTCOME_COMPLETED ? SIM_JOB_COMPLETED : SIM_JOB_TIMEOUT, 0);
}

void attempt_time_out(struct sim *sim, struct attempt *attempt)
{
    suspension_end(sim, attempt);
    finish(sim, attempt, OUTCOME_TIMEOUT);
}

/* Its nodes took so long to boot that the job would now run into a window. */
static void miss_launch(struct sim *sim, struct attempt *attempt)
{
    if (attempt->job == sim->watched)
        story_event(sim, "Its nodes are ready, but it would now run into a reservation, so it gives them back.");
    give_back(sim, attempt);
    requeue(sim, attempt, NULL);
}

void attempt_abandon(struct sim *sim, struct attempt *attempt)
{
    if (sim->reduced)
        sim->reduced[attempt->job] = NULL;
    (state_of(sim, attempt->job) == SIM_JOB_ADMITTED ? admitted_withdraw : give_back)(sim, attempt);
    notify(sim, NOTICE_RELEASE, attempt->index);
}

static void lose_recorded_run(struct sim *sim, struct attempt *attempt)
{
    const sim_job job = attempt->job;
    blocking_hold(sim, job, sim->now + past_next_interruption(sim, job)->hold);
    cut_short(sim, attempt, attempt->outcome);
    sim->interruptions[job]++;
    requeue(sim, attempt, NULL);
}

void attempt_on_timer(struct sim *sim, sim_job job)
{
    struct attempt *attempt = attempt_of(sim, job);
    if (!attempt || attempt->due != sim->now || attempt->suspension)
        return;
    if (state_of(sim, job) == SIM_JOB_STARTING) {
        (!sim->windows || allowed_to_launch(sim, attempt) ? launch : miss_launch)(sim, attempt);
    } else if (attempt->outcome == OUTCOME_PREEMPTED) {
        cut_short(sim, attempt, OUTCOME_PREEMPTED);
        requeue(sim, attempt, NULL);
    } else if (attempt->outcome == OUTCOME_INTERRUPTED || attempt->outcome == OUTCOME_FAILED) {
        lose_recorded_run(sim, attempt);
    } else if (attempt->outcome == OUTCOME_COMPLETED || attempt->delayed || !put_off_kill(sim, attempt)) {
        finish(sim, attempt, attempt->outcome);
    }
}

void attempt_give_up(struct sim *sim, struct attempt *attempt, const char *reason)
{
    (state_of(sim, attempt->job) == SIM_JOB_ADMITTED ? admitted_withdraw : give_back)(sim, attempt);
    requeue(sim, attempt, reason);
}

void attempt_preempt(struct sim *sim, struct attempt *attempt, sim_job by, bool cancel)
{
    attempt_preempt_at(sim, attempt, by, cancel, sim->now + sim->variant->preemption_grace);
}

void attempt_preempt_at(struct sim *sim, struct attempt *attempt, sim_job by, bool cancel, sim_time at)
{
    const sim_job job = attempt->job;
    const enum sim_job_state state = state_of(sim, job);
    const bool runs = state == SIM_JOB_RUNNING || state == SIM_JOB_STOPPING;
    attempt->evictor = by;
    attempt->cancelled = cancel;
    if (runs && at > sim->now && !attempt->suspension) {
        sim->job_records[job].state = SIM_JOB_STOPPING;
        if (at < attempt->due)
            set_due(sim, attempt, at, OUTCOME_PREEMPTED);
        return;
    }
    if (runs) {
        cut_short(sim, attempt, OUTCOME_PREEMPTED);
    } else {
        if (job == sim->watched)
            story_stopped(sim, attempt, OUTCOME_PREEMPTED, 0);
        (state == SIM_JOB_ADMITTED ? admitted_withdraw : give_back)(sim, attempt);
    }
    requeue(sim, attempt, NULL);
}

/* Whether even a new node of the group would expire before the job has ended or saved any work. */
static bool outlasts(const struct sim *sim, const struct attempt *attempt, const struct eligible_group *eligible)
{
    const sim_time checkpoint = trace_request(sim->trace, sim->jobs[attempt->job].request)->checkpoint;
    const sim_time life = sim->variant->nodesets[sim->cluster.groups[eligible->group].nodeset].max_duration;
    const double working = (double)(attempt->duration - attempt->overhead) * attempt->speed / eligible->speed;
    const sim_time left = life - sim->variant->restart_overhead;
    return life != SIM_NEVER && limit_of(sim, attempt->job) > life && working > (double)left &&
           (!checkpoint || checkpoint > left);
}

static bool outlasts_every_node(const struct sim *sim, const struct attempt *attempt)
{
    const struct job_layout *any = request_of(sim, attempt->job)->layout;
    for (uint32_t i = 0; i < any->eligible_count; i++)
        if (!outlasts(sim, attempt, &any->eligible[i]))
            return false;
    return true;
}

static bool outlasts_its_nodes(const struct sim *sim, const struct attempt *attempt)
{
    for (size_t i = 0; i < attempt->held.count; i++)
        if (outlasts(sim, attempt, attempt->held.items[i].eligible))
            return true;
    return false;
}

void attempt_lose_node(struct sim *sim, struct attempt *attempt, enum node_end why)
{
    const sim_job job = attempt->job;
    const enum outcome outcome = why == NODE_END_FAILED ? OUTCOME_FAILED : OUTCOME_INTERRUPTED;
    const char *give_up = NULL;
    if (state_of(sim, job) == SIM_JOB_STARTING) {
        if (job == sim->watched)
            story_stopped(sim, attempt, outcome, 0);
        give_back(sim, attempt);
    } else if (!cut_short(sim, attempt, outcome) && sim->saved_progress) {
        if (why == NODE_END_EXPIRED && outlasts_every_node(sim, attempt))
            give_up = "needs longer between checkpoints than its nodes' max_duration";
        else if (why == NODE_END_EXPIRED && outlasts_its_nodes(sim, attempt) &&
                 ++sim->saved_progress[job].doomed_attempts >= MOST_DOOMED_ATTEMPTS)
            give_up = "keeps getting nodes whose max_duration is too short for it; give it a partition without them";
        else if (++sim->saved_progress[job].failed_attempts >= MOST_FAILED_ATTEMPTS)
            give_up = "lost its nodes again and again before it could save any work";
    }
    if (give_up)
        sim_warn(sim, "a job can never finish and ended as unfinished: it %s", give_up);
    requeue(sim, attempt, give_up);
}

void attempts_close(struct sim *sim)
{
    for (size_t i = 1; i < sim->attempts.count; i++) {
        struct attempt *attempt = sim->attempts.items[i];
        suspension_end(sim, attempt);
        const enum sim_job_state state = state_of(sim, attempt->job);
        if (sim->attempt_of[attempt->job] == i && (state == SIM_JOB_RUNNING || state == SIM_JOB_STOPPING))
            stop_running(sim, attempt, OUTCOME_UNFINISHED, 0);
    }
}

void attempts_free(struct sim *sim)
{
    for (size_t i = 1; i < sim->attempts.count; i++) {
        VECTOR_FREE(sim->attempts.items[i]->held);
        VECTOR_FREE(sim->attempts.items[i]->uses);
        VECTOR_FREE(sim->attempts.items[i]->spans);
    }
    VECTOR_FREE(sim->attempts);
}
