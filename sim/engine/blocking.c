#include "engine/blocking.h"

#include "base/text.h"
#include "engine/allowed.h"
#include "engine/causes.h"
#include "engine/jobs.h"
#include "engine/misuse.h"
#include "engine/story.h"
#include "engine/windows.h"
#include "engine/withdrawal.h"

struct blocked_job {
    sim_time since; /* when it was blocked, or when it was let go */
    sim_time held_until;
    sim_job next_in_array;
    uint8_t block; /* enum sim_block */
    bool counts_in_array;
};

/* At most `array_limit` tasks are with the policy at a time, so that no policy can run more. */
struct array_throttle {
    uint32_t submitted;
    sim_job first, last; /* the tasks that it blocks */
    bool releasing;
};

struct blocking {
    struct blocked_job *jobs;
    struct array_throttle *arrays;
    VECTOR(sim_job) * in_window; /* by window: the jobs that name it and may not have ended */
};

void blocking_create(struct sim *sim)
{
    const bool needed = sim->windows || sim->trace->terms.count || sim->dependencies;
    struct blocking *blocking = needed ? sim_allocate(sim, 1, sizeof *blocking) : NULL;
    if (!blocking)
        return;
    blocking->jobs = sim_allocate(sim, sim->job_count, sizeof *blocking->jobs);
    blocking->arrays = sim_allocate(sim, sim_array_count(sim), sizeof *blocking->arrays);
    blocking->in_window = sim_allocate(sim, sim_window_count(sim), sizeof *blocking->in_window);
    if (has_failed(sim))
        return;
    for (uint32_t i = 0; i < sim_array_count(sim); i++)
        blocking->arrays[i].first = SIM_NONE;
    sim->blocking = blocking;
}

void blocking_free(struct sim *sim)
{
    for (uint32_t i = 0; sim->blocking && i < sim_window_count(sim); i++)
        VECTOR_FREE(sim->blocking->in_window[i]);
}

/* ---- Reasons ---- */

static uint16_t window_reason(struct sim *sim, const char *before, uint32_t window, const char *after)
{
    struct text text = {0};
    text_printf(&text, "%sreservation %s%s", before, sim->windows->all[window].name, after);
    const uint16_t reason = got_memory(sim, !text.failed) ? reason_of(sim, text_string(&text)) : 0;
    text_free(&text);
    return reason;
}

/* Why the job can never run from now on, or 0. */
static uint16_t reason_to_give_up(struct sim *sim, sim_job job)
{
    const uint32_t own = request_of(sim, job)->window;
    if (own != SIM_NONE) {
        const struct sim_window *window = &sim->windows->all[own];
        const bool is_over =
            sim_window_start(window, window->announced > sim->now ? window->announced : sim->now) == SIM_NEVER;
        return is_over ? window_reason(sim, "", own, " is over") : 0;
    }
    const uint32_t obstacle = sim->windows ? allowed_shut_out_by(sim, job) : SIM_NONE;
    return obstacle == SIM_NONE ? 0 : window_reason(sim, "too long for the gaps between occurrences of ", obstacle, "");
}

uint16_t blocking_refusal(struct sim *sim, sim_job job)
{
    const uint32_t own = request_of(sim, job)->window;
    if (own != SIM_NONE && !windows_admit(sim, own, job))
        return window_reason(sim, "", own, " is not for its team or user");
    if (own != SIM_NONE && !allowed_ever(sim, job))
        return window_reason(sim, "needs more nodes than it can use in ", own, "");
    return reason_to_give_up(sim, job);
}

/* ---- Blocking and letting go ---- */

void blocking_charge(struct sim *sim, sim_job job, sim_time until)
{
    static const enum sim_cause causes[] = {[SIM_BLOCK_DEPENDENCY] = SIM_WAIT_DEPENDENCY,
                                            [SIM_BLOCK_BEGIN] = SIM_WAIT_DEPENDENCY,
                                            [SIM_BLOCK_WINDOW] = SIM_WAIT_DEPENDENCY,
                                            [SIM_BLOCK_ARRAY] = SIM_WAIT_QUOTA};
    struct blocked_job *own = &sim->blocking->jobs[job];
    if (until <= own->since)
        return;
    sim->job_records[job].wait += until - own->since;
    if (sim->causes)
        sim->records->waits[job][causes[own->block]] += until - own->since;
    if (job == sim->watched)
        story_blocked(sim, own->block, causes[own->block], own->since, until);
    own->since = until;
}

static bool takes_array_slot(struct sim *sim, sim_job job)
{
    const struct job_terms terms = trace_terms(sim->trace, job);
    struct blocked_job *own = &sim->blocking->jobs[job];
    if (terms.array == NO_NAME || own->counts_in_array || sim->policy->capabilities & SIM_APPLIES_ARRAY_LIMITS)
        return true;
    struct array_throttle *array = &sim->blocking->arrays[terms.array];
    if (!terms.array_limit || array->submitted < terms.array_limit || job < sim->trace->running_at_start) {
        array->submitted++;
        return own->counts_in_array = true;
    }
    *(array->first == SIM_NONE ? &array->first : &sim->blocking->jobs[array->last].next_in_array) = job;
    array->last = job;
    own->next_in_array = SIM_NONE;
    return false;
}

static bool window_is_closed(const struct sim *sim, sim_job job)
{
    const uint32_t window = request_of(sim, job)->window;
    return window != SIM_NONE && windows_open_until(sim, window, sim->now) < 0;
}

static enum sim_block next_block(struct sim *sim, sim_job job)
{
    const sim_time begin = job < sim->trace->running_at_start ? 0 : sim_job_eligible(sim, job);
    const sim_time held_until = sim->blocking->jobs[job].held_until, eligible = held_until > begin ? held_until : begin;
    if (eligible > sim->now) {
        set_timer(sim, eligible, TIMER_BEGIN, job);
        plan_until(sim, eligible);
        return SIM_BLOCK_BEGIN;
    }
    if (window_is_closed(sim, job))
        return SIM_BLOCK_WINDOW;
    return takes_array_slot(sim, job) ? SIM_BLOCK_NONE : SIM_BLOCK_ARRAY;
}

void blocking_advance(struct sim *sim, sim_job job)
{
    assert(state_of(sim, job) == SIM_JOB_BLOCKED);
    blocking_charge(sim, job, sim->now);
    const uint16_t reason = sim->now > sim->jobs[job].submit ? reason_to_give_up(sim, job) : 0;
    if (reason) {
        job_conclude(sim, job, SIM_JOB_UNFINISHED, reason);
        return;
    }
    const enum sim_block block = next_block(sim, job);
    if (block) {
        sim->blocking->jobs[job].block = (uint8_t)block;
        return;
    }
    job_begin_wait(sim, job);
    job_enqueue(sim, job);
}

void blocking_arrive(struct sim *sim, sim_job job, bool has_open_dependencies)
{
    const sim_time cancel_delay = trace_terms(sim->trace, job).cancel_delay;
    const uint32_t window = request_of(sim, job)->window;
    sim->blocking->jobs[job] =
        (struct blocked_job){.since = sim->now, .block = has_open_dependencies ? SIM_BLOCK_DEPENDENCY : SIM_BLOCK_NONE};
    if (!cancel_delay) {
        job_conclude(sim, job, SIM_JOB_CANCELLED, 0);
        return;
    }
    if (cancel_delay != SIM_NEVER) {
        set_timer(sim, sim->now + cancel_delay, TIMER_CANCEL, job);
        plan_until(sim, sim->now + cancel_delay);
    }
    if (window != SIM_NONE)
        got_memory(sim, VECTOR_PUSH(sim->blocking->in_window[window], job));
    if (!has_open_dependencies)
        blocking_advance(sim, job);
}

void blocking_arrive_running(struct sim *sim, sim_job job)
{
    const uint32_t window = request_of(sim, job)->window;
    takes_array_slot(sim, job);
    if (window != SIM_NONE)
        got_memory(sim, VECTOR_PUSH(sim->blocking->in_window[window], job));
}

void blocking_hold(struct sim *sim, sim_job job, sim_time until)
{
    sim->blocking->jobs[job].held_until = until;
}

bool blocking_allows_requeue(struct sim *sim, sim_job job)
{
    sim->blocking->jobs[job].since = sim->now;
    sim->blocking->jobs[job].block = SIM_BLOCK_NONE;
    return sim->blocking->jobs[job].held_until <= sim->now && !window_is_closed(sim, job) &&
           !reason_to_give_up(sim, job);
}

/* A task that is let go may be given up at once, which ends here again; the outer call goes on for it. */
void blocking_job_ended(struct sim *sim, sim_job job)
{
    struct blocking *blocking = sim->blocking;
    if (!blocking->jobs[job].counts_in_array)
        return;
    struct array_throttle *array = &blocking->arrays[trace_terms(sim->trace, job).array];
    array->submitted--;
    if (array->releasing)
        return;
    array->releasing = true;
    while (array->first != SIM_NONE && array->submitted < trace_terms(sim->trace, array->first).array_limit) {
        const sim_job task = array->first;
        array->first = blocking->jobs[task].next_in_array;
        if (state_of(sim, task) == SIM_JOB_BLOCKED)
            blocking_advance(sim, task);
    }
    array->releasing = false;
}

/* ---- Taking jobs back ---- */

static bool is_pending(const struct sim *sim, sim_job job)
{
    return state_of(sim, job) >= SIM_JOB_WAITING && state_of(sim, job) <= SIM_JOB_STARTING;
}

static void take_back(struct sim *sim, sim_job job)
{
    job_withdraw(sim, job);
    sim->blocking->jobs[job].since = sim->now;
}

void blocking_on_timer(struct sim *sim, struct timer timer)
{
    const sim_job job = timer_subject(timer);
    if (timer_kind(timer) == TIMER_CANCEL && is_pending(sim, job))
        take_back(sim, job);
    if (state_of(sim, job) != SIM_JOB_BLOCKED)
        return;
    if (timer_kind(timer) == TIMER_BEGIN) {
        blocking_advance(sim, job);
        return;
    }
    blocking_charge(sim, job, sim->now);
    job_conclude(sim, job, SIM_JOB_CANCELLED, 0);
}

void blocking_window_changed(struct sim *sim, uint32_t window)
{
    __typeof__(sim->blocking->in_window) jobs = &sim->blocking->in_window[window];
    const bool is_open = windows_open_until(sim, window, sim->now) >= 0;
    size_t kept = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        const sim_job job = jobs->items[i];
        if (!is_open && is_pending(sim, job)) {
            take_back(sim, job);
            blocking_advance(sim, job);
        } else if (state_of(sim, job) == SIM_JOB_BLOCKED && sim->blocking->jobs[job].block == SIM_BLOCK_WINDOW) {
            blocking_advance(sim, job);
        }
        if (state_of(sim, job) < SIM_JOB_COMPLETED)
            jobs->items[kept++] = job;
    }
    jobs->count = kept;
}

void blocking_give_up_shut_out_jobs(struct sim *sim)
{
    for (sim_job job = 0; job < sim->arrived && !has_failed(sim); job++) {
        const uint16_t reason =
            is_pending(sim, job) && request_of(sim, job)->window == SIM_NONE ? reason_to_give_up(sim, job) : 0;
        if (reason) {
            take_back(sim, job);
            job_conclude(sim, job, SIM_JOB_UNFINISHED, reason);
        }
    }
}

/* ---- The public calls ---- */

sim_time sim_job_eligible(const struct sim *sim, sim_job job)
{
    return is_job(sim, __func__, job) ? sim->jobs[job].submit + trace_terms(sim->trace, job).begin_delay : 0;
}

sim_time sim_job_cancel_time(const struct sim *sim, sim_job job)
{
    const sim_time delay = is_job(sim, __func__, job) ? trace_terms(sim->trace, job).cancel_delay : SIM_NEVER;
    return delay == SIM_NEVER ? SIM_NEVER : sim->jobs[job].submit + delay;
}

uint32_t sim_array_count(const struct sim *sim)
{
    return (uint32_t)sim->trace->arrays.texts.count;
}

uint32_t sim_job_array(const struct sim *sim, sim_job job)
{
    return is_job(sim, __func__, job) ? trace_terms(sim->trace, job).array : SIM_NONE;
}

uint32_t sim_job_array_limit(const struct sim *sim, sim_job job)
{
    return is_job(sim, __func__, job) ? trace_terms(sim->trace, job).array_limit : 0;
}

enum sim_block sim_job_block(const struct sim *sim, sim_job job)
{
    if (!is_job(sim, __func__, job) || !sim->blocking || job >= sim->arrived)
        return SIM_BLOCK_NONE;
    const bool is_blocked = state_of(sim, job) == SIM_JOB_BLOCKED;
    return is_blocked || sim->blocking->jobs[job].since == sim->now ? sim->blocking->jobs[job].block : SIM_BLOCK_NONE;
}
