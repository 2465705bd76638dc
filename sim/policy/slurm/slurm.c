/* Slurm 22.05 with select/cons_tres, as docs/slurm.md describes it. */
#include "policy/slurm/slurm.h"

#include "policy/registry.h"
#include "policy/slurm/allocation.h"
#include "policy/slurm/describe.h"
#include "policy/slurm/keys.h"
#include "policy/slurm/main_pass.h"
#include "policy/slurm/pending.h"
#include "policy/slurm/running.h"
#include "policy/slurm/suspension.h"

#include <math.h>
#include <stdio.h>

enum { MOST_CACHE_ENTRIES = 4096, MOST_JOBS_TO_SCAN = 2000 };

struct slurm_state {
    struct controller controller;
    struct preemption preemption;
    struct main_pass main_pass;
    struct backfill backfill;
    bool stuck;             /* no job can start, in any order, until something other than priorities changes */
    sim_time last_activity; /* when something else last did */
    bool checks_submissions;
    bool restoring;   /* jobs that were running when the trace begins wait for their nodes */
    sim_job arriving; /* SIM_NONE where `simcluster check` asks about jobs that never arrive */
    struct submission submission;
};

static void slurm_destroy(void *state)
{
    struct slurm_state *slurm = state;
    backfill_free(&slurm->backfill);
    preemption_free(&slurm->preemption);
    controller_free(&slurm->controller);
}

void *slurm_create_with_cache(struct sim *sim, uint32_t most_entries)
{
    struct slurm_state *slurm = sim_allocate(sim, 1, sizeof *slurm);
    if (!slurm)
        return NULL;
    if (!controller_init(&slurm->controller, sim, most_entries) ||
        !main_pass_init(&slurm->main_pass, &slurm->controller, &slurm->preemption) ||
        !backfill_init(&slurm->backfill, &slurm->controller, &slurm->preemption)) {
        slurm_destroy(slurm);
        return NULL;
    }
    slurm->checks_submissions = submission_is_checked(&slurm->controller.jobs);
    slurm->arriving = SIM_NONE;
    return slurm;
}

static void *slurm_create(struct sim *sim)
{
    return slurm_create_with_cache(sim, MOST_CACHE_ENTRIES);
}

/* Begins each hook that reports a change. */
static struct controller *note_activity(struct slurm_state *slurm)
{
    slurm->stuck = false;
    controller_advance(&slurm->controller);
    slurm->last_activity = slurm->controller.now;
    return &slurm->controller;
}

static void slurm_arrive(void *state, sim_job id)
{
    ((struct slurm_state *)state)->arriving = id;
}

static const char *slurm_reject(void *state, sim_job id)
{
    struct slurm_state *slurm = state;
    struct controller *controller = &slurm->controller;
    if (!slurm->checks_submissions)
        return NULL;
    submission_check(&controller->jobs, &controller->pending_counts, id, &slurm->submission);
    if (id == slurm->arriving)
        pending_count_submission(note_activity(slurm), id, &slurm->submission);
    return slurm->submission.fate == SUBMISSION_ACCEPTED ? NULL : slurm->submission.why;
}

static void slurm_submit(void *state, sim_job id)
{
    struct slurm_state *slurm = state;
    pending_submit(note_activity(slurm), id);
    slurm->restoring |= slurm->controller.now == 0 && sim_job_was_running(slurm->controller.sim, id);
}

static void slurm_restore(void *state, sim_job id)
{
    running_restore(note_activity(state), id);
}

static void slurm_withdraw(void *state, sim_job id)
{
    pending_withdraw(note_activity(state), id);
}

static void slurm_release(void *state, sim_job id)
{
    struct controller *controller = note_activity(state);
    running_release(controller, jobs_find(&controller->jobs, id));
}

static void slurm_launch(void *state, sim_job id)
{
    struct controller *controller = note_activity(state);
    running_launch(controller, jobs_find(&controller->jobs, id));
}

/* A node that leaves service or returns to it calls for a pass as a submission does, and so does new supply. */
static void slurm_change(void *state, uint32_t node)
{
    struct controller *controller = note_activity(state);
    struct node_table *nodes = &controller->nodes;
    const uint32_t down = nodes->unavailable;
    if (node == SIM_NONE)
        nodes->supply_changes++;
    else
        power_update(&controller->power, node, controller->now);
    if (node == SIM_NONE ? nodes->elastic : nodes->unavailable != down)
        pass_timers_ask_for_main(&controller->pass_timers, controller->now);
    else
        pass_timers_note_change(&controller->pass_timers, controller->now);
}

/* On an idle cluster no job holds up another, so what the passes have left cannot be supplied. */
static bool is_stuck(struct slurm_state *slurm)
{
    struct controller *controller = &slurm->controller;
    /* Even a pass that starts nothing lets jobs gain age, and moves a repeating window on. */
    if (controller->pending_counts.may_place || controller->in_windows > 0)
        return false;
    const bool idle = controller->placed == 0 && controller->power.powering_down == ORDERED_EMPTY;
    if (idle && controller->windows.count == 0 && controller->nodes.unavailable == 0 &&
        controller->now > slurm->last_activity + pass_timers_longest_wait(&controller->pass_timers))
        return true;
    /* Passes read only the front of a long queue, so running them at each tick until the next end costs less. */
    if (controller->placed > 0 && controller->queue.count > MOST_JOBS_TO_SCAN)
        return false;
    job_queue_rewind(&controller->queue, slurm->main_pass.cursor);
    return !controller_any_has_room(controller, slurm->main_pass.cursor);
}

/* Returns whether victims have given up their nodes. The engine then reports them and calls again at this instant. */
static bool run_passes(struct slurm_state *slurm)
{
    struct controller *controller = &slurm->controller;
    const enum main_depth depth = pass_timers_take_main(&controller->pass_timers, controller->now);
    if (depth != MAIN_PASS_NONE && controller->queue.count > 0) {
        pending_begin_pass(controller);
        main_pass_run(&slurm->main_pass, depth == MAIN_PASS_FULL);
        if (preempt_signal_all(&slurm->preemption, controller))
            return true;
    }
    if (pass_timers_take_backfill(&controller->pass_timers, controller->now) && controller->queue.count > 0) {
        pending_begin_pass(controller);
        backfill_run(&slurm->backfill);
        return preempt_signal_all(&slurm->preemption, controller);
    }
    return false;
}

/* The passes and priority ticks at which a job might start. */
static sim_time next_chance(struct slurm_state *slurm)
{
    const struct controller *controller = &slurm->controller;
    if (controller->queue.count == 0 || slurm->stuck)
        return SIM_NEVER;
    const sim_time pass = pass_timers_next_pass(&controller->pass_timers), tick = controller->pass_timers.next_tick;
    if (pass <= tick || !controller->ticks_matter)
        return pass;
    slurm->stuck = is_stuck(slurm);
    return slurm->stuck ? SIM_NEVER : tick;
}

/* Returns whether a job was killed. */
static bool fire_timers(struct controller *controller)
{
    bool killed = false;
    while (controller_next_timer(controller) <= controller->now) {
        sim_job id = 0;
        const uint32_t timer = controller_take_timer(controller, &id);
        struct slurm_job *job = jobs_find(&controller->jobs, id);
        if (job && job->placed)
            killed |= running_on_timer(controller, job);
        else
            pending_on_timer(controller, id, timer);
    }
    return killed;
}

/* This pass is none of Slurm's, so it neither waits for another nor delays one. */
static void restore_running_jobs(struct slurm_state *slurm)
{
    slurm->restoring = false;
    main_pass_run(&slurm->main_pass, true);
    preempt_signal_all(&slurm->preemption, &slurm->controller);
    sim_wake_at(slurm->controller.sim, 1);
}

static void slurm_schedule(void *state)
{
    struct slurm_state *slurm = state;
    struct controller *controller = &slurm->controller;
    controller_advance(controller);
    if (slurm->restoring) {
        restore_running_jobs(slurm);
        return;
    }
    if (controller->windows_changed)
        pending_on_windows(note_activity(slurm));
    if (controller_next_timer(controller) <= controller->now && fire_timers(note_activity(slurm)))
        return;
    if (controller->may_resume)
        suspension_resume(controller);
    if (power_scan(&controller->power, controller->now))
        pass_timers_note_change(&note_activity(slurm)->pass_timers, controller->now);
    if (run_passes(slurm))
        return;
    if (controller->may_resume)
        suspension_resume(controller);
    const sim_time chore =
        earlier_of(controller_next_timer(controller), power_next_scan(&controller->power, controller->now));
    sim_wake_at(controller->sim, earlier_of(chore, next_chance(slurm)));
}

static sim_time slurm_delay(void *state, enum sim_moment moment, uint32_t subject, sim_time due)
{
    struct controller *controller = &((struct slurm_state *)state)->controller;
    if (moment == SIM_MOMENT_RELEASE) {
        if (!power_note_idle(&controller->power, subject, due))
            sim_out_of_memory(controller->sim);
        return SIM_NEVER;
    }
    const struct slurm_job *job = jobs_find(&controller->jobs, subject);
    /* ResumeProgram is called about a second after the nodes are given out. */
    if (moment == SIM_MOMENT_LAUNCH)
        return round_up(later_of(due, job->nodes_up) + SIM_SECOND, CHECK_PERIOD);
    /* The engine asks at the end of a job's window too, which running_on_timer() sees to. */
    const sim_time overdue = earlier_of(job->limit_end + controller->config.over_time_limit, SIM_NEVER);
    return moment == SIM_MOMENT_OVERDUE ? overdue : earlier_of(round_up(overdue, CHECK_PERIOD), SIM_NEVER);
}

static void slurm_diagnose(void *state, sim_job id, struct sim_hold *hold)
{
    struct controller *controller = &((struct slurm_state *)state)->controller;
    const struct slurm_job *job = jobs_find(&controller->jobs, id);
    hold->over_limit = pending_is_held(controller, job);
    if (hold->over_limit || controller->power.powering_down == ORDERED_EMPTY)
        return;
    const struct avail_bitmaps *avail = avail_for_job(&controller->avail_cache, job);
    hold->nodes_missing =
        avail && !avail_fits(&controller->avail_cache, avail, job, avail->possible, GONE_NONE, controller->usable);
}

/* Limits and nodes that are powering down may hold one size and not another. */
static bool slurm_diagnose_resized(void *state, sim_job id, int64_t cpus, int64_t memory, struct sim_hold *hold)
{
    (void)cpus, (void)memory;
    struct controller *controller = &((struct slurm_state *)state)->controller;
    const struct slurm_job *job = jobs_find(&controller->jobs, id);
    hold->over_limit = !job->queued || jobs_throttled(&controller->jobs, job);
    return hold->over_limit ||
           (!pending_may_meet_a_limit(controller, job) && controller->power.powering_down == ORDERED_EMPTY);
}

static void slurm_describe(void *state, sim_job id, char *text, size_t size)
{
    struct slurm_state *slurm = state;
    struct text sentences = {0};
    describe_wait(&slurm->backfill, jobs_find(&slurm->controller.jobs, id), &sentences);
    if (sentences.failed)
        sim_out_of_memory(slurm->controller.sim);
    snprintf(text, size, "%s", text_string(&sentences));
    text_free(&sentences);
}

static void slurm_finish(void *state)
{
    struct controller *controller = &((struct slurm_state *)state)->controller;

    fair_tree_advance(&controller->tree, sim_now(controller->sim));
    for (uint32_t i = 0; i < controller->accounts.all.count; i++) {
        const struct association *user = &controller->accounts.all.items[i];
        if (user->team == SIM_NONE)
            continue;
        const struct sim_standing standing = {.team = user->team,
                                              .user = user->user,
                                              .shares = user->shares == SHARES_OF_PARENT ? NAN : user->shares,
                                              .usage = fair_tree_usage(&controller->tree, i),
                                              .fair_share = fair_tree_factor(&controller->tree, i)};
        sim_report_standing(controller->sim, standing);
    }
}

const struct sim_policy policy_slurm = {
    .version = SIM_POLICY_VERSION,
    .name = "slurm",
    .keys = slurm_keys,
    .capabilities = SIM_TAKES_ORDER | SIM_PLANS_AROUND_WINDOWS | SIM_APPLIES_ARRAY_LIMITS | SIM_APPLIES_TIME_LIMITS |
                    SIM_READS_SWITCHES,
    .prepare = allocation_prepare,
    .create = slurm_create,
    .destroy = slurm_destroy,
    .arrive = slurm_arrive,
    .reject = slurm_reject,
    .submit = slurm_submit,
    .restore = slurm_restore,
    .withdraw = slurm_withdraw,
    .release = slurm_release,
    .launch = slurm_launch,
    .change = slurm_change,
    .schedule = slurm_schedule,
    .delay = slurm_delay,
    .diagnose = slurm_diagnose,
    .diagnose_resized = slurm_diagnose_resized,
    .describe = slurm_describe,
    .finish = slurm_finish,
};
