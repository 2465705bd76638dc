#include "tests/policy/slurm/twin/twin.h"

#include "policy/slurm/allocation.h"
#include "policy/slurm/power_save.h"

#include <criterion/criterion.h>

static void *twin_create(struct sim *sim)
{
    struct twin *twin = sim_allocate(sim, 1, sizeof *twin);
    cr_assert_leq(sim_job_count(sim), TWIN_JOBS);
    cr_assert(slurm_config_read(&twin->config, sim) && account_tree_build(&twin->accounts, sim, &twin->config));
    acct_limits_init(&twin->limits, sim, &twin->config, &twin->accounts);
    cr_assert(pending_counts_init(&twin->counts, &twin->limits));
    cr_assert(fair_tree_init(&twin->tree, sim, &twin->config, &twin->accounts) &&
              jobs_init(&twin->reader, sim, &twin->config, &twin->accounts, &twin->limits));
    cr_assert(sim_track_occupancy(sim, NULL, NULL)); /* jobs_read() asks for task shapes */
    twin->sim = sim;
    twin->node_count = sim_node_count(sim) < TWIN_NODES ? sim_node_count(sim) : TWIN_NODES;
    twin->first_node = sim_node_count(sim) - twin->node_count;
    for (uint32_t node = 0; node < TWIN_NODES; node++)
        twin->idle_until[node] = SIM_NEVER;
    for (uint32_t node = 0; node < twin->node_count; node++)
        twin->down |= (node_mask)(sim_nodes(sim)[twin->first_node + node].state == SIM_NODE_DOWN) << node;
    twin->node_changes[0] = twin->node_changes[1] = twin->last_full = twin->last_main = twin->last_tried = -SIM_NEVER;
    twin->changed = true;
    sim_wake_at(sim, SIM_SECOND);
    return twin;
}

static void twin_destroy(void *state)
{
    struct twin *twin = state;
    jobs_free(&twin->reader);
    pending_counts_free(&twin->counts);
    acct_limits_free(&twin->limits);
    account_tree_free(&twin->accounts);
}

static struct twin *at_present(void *state)
{
    struct twin *twin = state;
    const sim_time last_tick = twin->tree.tick;
    twin->now = sim_now(twin->sim);
    fair_tree_advance(&twin->tree, twin->now);
    if (twin->tree.tick == last_tick || !twin->config.multifactor)
        return twin;
    twin->changed |= twin->waiting != 0 && (priorities_move(&twin->config) || twin->limits.has[LIMIT_RUN_MINUTES]);
    EACH_BIT(id, twin->known & ~twin->placed)
    {
        twin->jobs[id].priority = priority_of(&twin->tree, &twin->jobs[id]);
        if (twin->has_second & BIT(id))
            twin->second[id].priority = priority_of(&twin->tree, &twin->second[id]);
    }
    return twin;
}

static const char *twin_reject(void *state, sim_job id)
{
    struct twin *twin = at_present(state);
    struct submission *submission = &twin->submission;
    submission_check(&twin->reader, &twin->counts, id, submission);
    if (submission->fate != SUBMISSION_REFUSED)
        pending_counts_add(&twin->counts, id, submission->limits);
    if (submission->fate == SUBMISSION_PENDING_FOR_GOOD)
        twin->changed |= !pending_counts_accrues_at_once(&twin->counts, id);
    return submission->fate == SUBMISSION_ACCEPTED ? NULL : submission->why;
}

static uint32_t count_overlaps(const struct twin *twin, sim_job id)
{
    uint32_t count = 0;
    for (uint32_t window = 0; window < sim_window_count(twin->sim); window++) {
        count += twin_overlaps(twin, &twin->jobs[id], window, twin->now);
        count += twin->has_second & BIT(id) && twin_overlaps(twin, &twin->second[id], window, twin->now);
    }
    return count;
}

static void begin_to_accrue(void *context, sim_job id)
{
    struct twin *twin = context;
    twin->jobs[id].accrues_from = twin->second[id].accrues_from = twin->now;
}

static void make_eligible(struct twin *twin, sim_job id)
{
    if (pending_counts_accrues_at_once(&twin->counts, id))
        begin_to_accrue(twin, id);
    twin->overlaps[id] = count_overlaps(twin, id);
    twin->waiting |= BIT(id);
    twin->changed = true;
}

static void twin_submit(void *state, sim_job id)
{
    struct twin *twin = at_present(state);
    struct slurm_job *job = &twin->jobs[id], *second = &twin->second[id];
    if (twin->known & BIT(id)) {
        /* It keeps the limit that it was started with, in both partitions. */
        const struct sim_job_info info = sim_job_info(twin->sim, id);
        jobs_read_times(&twin->reader, &info, job);
        jobs_read_times(&twin->reader, &info, second);
        job->submit = second->submit = twin->now;
        job->eligible = twin->now + twin->config.requeue_delay;
        job->accrues_from = second->accrues_from = SIM_NEVER;
        job->requeued = second->requeued = true;
        return;
    }
    struct slurm_job *first = submission_admit(&twin->reader, id);
    const struct slurm_job *next = jobs_next_entry(&twin->reader, first, first);
    *job = *first;
    *second = next ? *next : *first;
    twin->has_second = next ? twin->has_second | BIT(id) : twin->has_second & ~BIT(id);
    jobs_forget(&twin->reader, first);
    job->priority = priority_of(&twin->tree, job);
    second->priority = priority_of(&twin->tree, second);
    twin->known |= BIT(id);
    make_eligible(twin, id);
    twin->asked |= sim_job_block(twin->sim, id) != SIM_BLOCK_BEGIN && sim_job_block(twin->sim, id) != SIM_BLOCK_WINDOW;
}

static void twin_withdraw(void *state, sim_job id)
{
    struct twin *twin = at_present(state);
    twin->known &= ~BIT(id);
    twin->waiting &= ~BIT(id);
    twin->changed = true;
    pending_counts_stop_accruing(&twin->counts, id);
    if (sim_job_state(twin->sim, id) == SIM_JOB_CANCELLED)
        pending_counts_remove(&twin->counts, id);
}

static void twin_release(void *state, sim_job id)
{
    struct twin *twin = at_present(state);
    struct slurm_job *job = &twin->jobs[id];

    if (job->launched)
        fair_tree_end(&twin->tree, job->association, job->usage_rate, job->start, twin->now);
    job->launched = job->preempted = false;
    twin->placed &= ~BIT(id);
    twin->suspended &= ~BIT(id);
    if (sim_job_state(twin->sim, id) != SIM_JOB_WAITING)
        twin->known &= ~BIT(id);
    if (sim_job_state(twin->sim, id) >= SIM_JOB_COMPLETED)
        pending_counts_remove(&twin->counts, id);
    twin->ended = twin->asked = true;
    twin_note_node_change(twin);
}

static void twin_on_launch(void *state, sim_job id)
{
    struct twin *twin = at_present(state);
    twin_launch(twin, &twin->jobs[id]);
}

static void twin_change(void *state, uint32_t subject)
{
    struct twin *twin = at_present(state);
    twin->changed = true;
    for (uint32_t i = 0; subject == SIM_NONE && i < sim_nodeset_count(twin->sim); i++)
        twin->asked |= sim_nodeset_info(twin->sim, i).dynamic_count > 0;
    if (subject == SIM_NONE)
        return;
    twin_note_node_change(twin);
    const enum sim_node_state node_state = sim_nodes(twin->sim)[subject].state;
    const node_mask node = 1U << (subject - twin->first_node), was_out = twin->down | twin->powering_down;
    twin->down = node_state == SIM_NODE_DOWN ? twin->down | node : twin->down & ~node;
    if (node_state != SIM_NODE_OFF)
        twin->powering_down &= ~node;
    twin->asked |= was_out != (twin->down | twin->powering_down);
}

static void look_at_pending_jobs(struct twin *twin)
{
    for (sim_job id = 0; id < sim_job_count(twin->sim); id++) {
        if (sim_job_cancel_time(twin->sim, id) == twin->now && sim_job_state(twin->sim, id) >= SIM_JOB_COMPLETED)
            twin->changed |= pending_counts_remove(&twin->counts, id);
        if (!(twin->known & ~twin->placed & BIT(id)) || twin->jobs[id].eligible > twin->now)
            continue;
        if (!(twin->waiting & BIT(id)))
            make_eligible(twin, id);
        const uint32_t overlaps = count_overlaps(twin, id);
        twin->changed |= overlaps > twin->overlaps[id] || (twin->jobs[id].preempts_from == twin->now && twin->now > 0);
        twin->overlaps[id] = overlaps;
    }
    for (uint32_t i = 0; i < sim_window_count(twin->sim); i++) {
        const struct sim_window *window = sim_window(twin->sim, i);
        const sim_time past = twin->now - window->start - window->duration;
        twin->changed |=
            twin->now > twin->last_seen && (past == 0 || (past > 0 && window->every && past % window->every == 0));
    }
    twin->last_seen = twin->now;
}

/* Returns whether any was killed. */
static bool look_at_running_jobs(struct twin *twin)
{
    bool killed = false;
    EACH_BIT(id, twin->placed)
    {
        struct slurm_job *job = &twin->jobs[id];
        if (job->launched && job->exempt && twin->now >= job->start + jobs_exempt_time(&twin->reader, job)) {
            job->exempt = false;
            twin->changed = true;
        }
        if (!job->launched || twin->now % (30 * SIM_SECOND) != 0 || twin->now <= job->window_end)
            continue;
        const sim_time every = sim_window(twin->sim, job->window)->every;
        if (every && twin->last_tried >= job->window_end) {
            job->window_end += every;
        } else {
            sim_time_out(twin->sim, id);
            killed = true;
        }
    }
    return killed;
}

static void scan_power(struct twin *twin)
{
    const sim_time second = twin->now / SIM_SECOND;
    const bool prompted =
        second - 1 == twin->node_changes[0] / SIM_SECOND || second - 1 == twin->node_changes[1] / SIM_SECOND;
    if (!prompted && twin->now < twin->last_scan + 10 * SIM_SECOND)
        return;
    twin->powered_down = power_decayed(twin->powered_down, twin->now - twin->last_scan);
    twin->last_scan = twin->now;
    for (uint32_t node = 0; node < twin->node_count; node++) {
        if (twin->powering_down & BIT(node) && twin->now > twin->off_until[node]) {
            twin->powering_down &= ~(1U << node);
            twin_note_node_change(twin);
        }
        const bool within_rate =
            twin->config.suspend_rate == 0 || round(twin->powered_down) < twin->config.suspend_rate;
        if (twin->now <= twin->idle_until[node] || !within_rate)
            continue;
        twin->idle_until[node] = SIM_NEVER;
        if (sim_power_down(twin->sim, twin->first_node + node)) {
            twin->powered_down++;
            twin->powering_down |= 1U << node;
            twin->off_until[node] =
                twin->now + twin->config.suspend_timeouts[sim_nodes(twin->sim)[twin->first_node + node].nodeset];
            twin_note_node_change(twin);
        }
    }
}

static void begin_pass(struct twin *twin)
{
    if (!twin->waiting)
        return;
    twin->last_tried = twin->now;
    pending_counts_give_places(&twin->counts, begin_to_accrue, twin);
}

static void run_passes(struct twin *twin)
{
    /* The twin is not called at time 0 unless a job waits, but the first pass is then all the same. */
    if (twin->now && twin->last_full < 0)
        twin->last_full = twin->last_main = 0;
    const struct slurm_config *config = &twin->config;
    const bool full = twin->now % parameter_seconds(config, SCHED_INTERVAL) == 0 && twin->now > twin->last_full;
    if (full || (twin->asked && twin->now >= twin->last_main + parameter_seconds(config, BATCH_SCHED_DELAY))) {
        twin->last_full = full ? twin->now : twin->last_full;
        twin->last_main = twin->now;
        twin->asked = false;
        begin_pass(twin);
        twin_main_pass(twin, full);
        if (twin_evict(twin))
            return;
    }
    if (config->backfill && twin->changed &&
        twin->now >= twin->last_backfill + parameter_seconds(config, BF_INTERVAL)) {
        twin->last_backfill = twin->now;
        twin->changed = false;
        begin_pass(twin);
        twin_backfill_pass(twin);
        twin_evict(twin);
    }
}

static void twin_schedule(void *state)
{
    struct twin *twin = at_present(state);
    look_at_pending_jobs(twin);
    if (look_at_running_jobs(twin))
        return;
    if (twin->ended)
        twin_resume(twin);
    twin->ended = false;
    if (twin->now % SIM_SECOND == 0) {
        scan_power(twin);
        run_passes(twin);
    }
    sim_time next = round_up(twin->now + 1, SIM_SECOND);
    EACH_BIT(id, twin->known & ~twin->placed & ~twin->waiting)
    {
        next = earlier_of(next, twin->jobs[id].eligible);
    }
    sim_wake_at(twin->sim, next);
}

static sim_time twin_delay(void *state, enum sim_moment moment, uint32_t subject, sim_time due)
{
    struct twin *twin = state;
    if (moment == SIM_MOMENT_RELEASE) {
        twin->idle_until[subject - twin->first_node] = due;
        return SIM_NEVER;
    }
    const struct slurm_job *job = &twin->jobs[subject];
    const sim_time overdue = job->limit_end + twin->config.over_time_limit;
    return moment == SIM_MOMENT_OVERDUE
               ? overdue
               : round_up(moment == SIM_MOMENT_LAUNCH ? due + SIM_SECOND : overdue, 30 * SIM_SECOND);
}

const struct sim_policy slurm_twin = {
    .version = SIM_POLICY_VERSION,
    .name = "twin",
    .create = twin_create,
    .destroy = twin_destroy,
    .capabilities = SIM_PLANS_AROUND_WINDOWS | SIM_APPLIES_ARRAY_LIMITS | SIM_APPLIES_TIME_LIMITS,
    .prepare = allocation_prepare,
    .reject = twin_reject,
    .submit = twin_submit,
    .withdraw = twin_withdraw,
    .release = twin_release,
    .launch = twin_on_launch,
    .change = twin_change,
    .schedule = twin_schedule,
    .delay = twin_delay,
};
