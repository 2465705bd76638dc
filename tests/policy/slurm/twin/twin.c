#include "tests/policy/slurm/twin/twin.h"

#include <criterion/criterion.h>

static void *twin_create(struct sim *sim)
{
    struct twin *twin = sim_allocate(sim, 1, sizeof *twin);
    cr_assert_leq(sim_job_count(sim), TWIN_JOBS);
    cr_assert(slurm_config_read(&twin->config, sim) && account_tree_build(&twin->accounts, sim, &twin->config));
    acct_policy_init(&twin->limits, &twin->config, &twin->accounts);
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
    twin->node_changes[0] = twin->node_changes[1] = twin->last_full = twin->last_batch = -SIM_NEVER;
    twin->changed = true;
    sim_wake_at(sim, SIM_SECOND);
    return twin;
}

static void twin_destroy(void *state)
{
    struct twin *twin = state;
    jobs_free(&twin->reader);
    acct_policy_free(&twin->limits);
    account_tree_free(&twin->accounts);
}

static struct twin *at_present(void *state)
{
    struct twin *twin = state;
    const sim_time last_tick = twin->tree.tick;
    twin->now = sim_now(twin->sim);
    fair_tree_advance(&twin->tree, twin->now);
    if (twin->tree.tick == last_tick || !priorities_move(&twin->config))
        return twin;
    twin->changed |= twin->waiting != 0;
    EACH_BIT(id, twin->known & ~twin->placed)
    {
        twin->jobs[id].priority = priority_of(&twin->tree, &twin->jobs[id]);
    }
    return twin;
}

static void twin_submit(void *state, sim_job id)
{
    struct twin *twin = at_present(state);
    struct slurm_job *job = &twin->jobs[id];
    if (twin->known & BIT(id)) {
        job->submit = twin->now;
        job->eligible = twin->now + twin->config.requeue_delay;
        return;
    }
    cr_assert(jobs_read(&twin->reader, id, job));
    job->eligible = twin->now;
    job->priority = priority_of(&twin->tree, job);
    twin->known |= BIT(id);
    twin->waiting |= BIT(id);
    twin->submitted = twin->changed = true;
}

static void twin_release(void *state, sim_job id)
{
    struct twin *twin = at_present(state);
    struct slurm_job *job = &twin->jobs[id];
    acct_policy_count(&twin->limits, job->caps, &job->held, -1);
    if (job->launched)
        fair_tree_end(&twin->tree, job->association, job->usage_rate, job->start, twin->now);
    job->launched = job->preempted = false;
    twin->placed &= ~BIT(id);
    if (sim_job_state(twin->sim, id) >= SIM_JOB_COMPLETED)
        twin->known &= ~BIT(id);
    twin->ended = true;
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
    twin->submitted |= subject == SIM_NONE;
    if (subject == SIM_NONE)
        return;
    twin_note_node_change(twin);
    const enum sim_node_state node_state = sim_nodes(twin->sim)[subject].state;
    const node_mask node = 1U << (subject - twin->first_node), was_out = twin->down | twin->powering_down;
    twin->down = node_state == SIM_NODE_DOWN ? twin->down | node : twin->down & ~node;
    if (node_state != SIM_NODE_OFF)
        twin->powering_down &= ~node;
    twin->submitted |= (was_out & ~twin->down & ~twin->powering_down) != 0;
}

static void admit_held_jobs(struct twin *twin)
{
    EACH_BIT(id, twin->known & ~twin->placed)
    {
        const struct slurm_job *job = &twin->jobs[id];
        if (job->eligible > twin->now)
            continue;
        twin->changed |= !(twin->waiting & BIT(id)) || (job->preempts_from == twin->now && twin->now > 0);
        twin->waiting |= BIT(id);
    }
}

static void scan_power(struct twin *twin)
{
    const sim_time second = twin->now / SIM_SECOND;
    const bool prompted =
        second - 1 == twin->node_changes[0] / SIM_SECOND || second - 1 == twin->node_changes[1] / SIM_SECOND;
    if (!prompted && twin->now < twin->last_scan + 10 * SIM_SECOND)
        return;
    twin->last_scan = twin->now;
    twin->suspended *= twin->suspend_minute == twin->now / SIM_MINUTE;
    twin->suspend_minute = twin->now / SIM_MINUTE;
    for (uint32_t node = 0; node < twin->node_count; node++) {
        if (twin->powering_down & BIT(node) && twin->now > twin->off_until[node]) {
            twin->powering_down &= ~(1U << node);
            twin_note_node_change(twin);
        }
        const bool within_rate = twin->config.suspend_rate == 0 || twin->suspended < twin->config.suspend_rate;
        if (twin->now <= twin->idle_until[node] || !within_rate)
            continue;
        twin->idle_until[node] = SIM_NEVER;
        if (sim_power_down(twin->sim, twin->first_node + node)) {
            twin->suspended++;
            twin->powering_down |= 1U << node;
            twin->off_until[node] = twin->now + twin->config.suspend_timeout;
            twin_note_node_change(twin);
        }
    }
}

static void run_passes(struct twin *twin)
{
    const struct slurm_config *config = &twin->config;
    const bool full = twin->now % parameter_seconds(config, SCHED_INTERVAL) == 0 && twin->now > twin->last_full;
    const bool batch = twin->submitted && twin->now >= twin->last_batch + parameter_seconds(config, BATCH_SCHED_DELAY);
    if (full || batch || twin->ended) {
        twin->last_full = full ? twin->now : twin->last_full;
        twin->last_batch = batch ? twin->now : twin->last_batch;
        twin->submitted &= !batch;
        twin->ended = false;
        twin_main_pass(twin, full);
        if (twin_evict(twin))
            return;
    }
    if (config->backfill && twin->changed &&
        twin->now >= twin->last_backfill + parameter_seconds(config, BF_INTERVAL)) {
        twin->last_backfill = twin->now;
        twin->changed = false;
        twin_backfill_pass(twin);
        twin_evict(twin);
    }
}

static void twin_schedule(void *state)
{
    struct twin *twin = at_present(state);
    admit_held_jobs(twin);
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
    return round_up(moment == SIM_MOMENT_LAUNCH ? due + SIM_SECOND
                                                : job->start + job->span + twin->config.over_time_limit,
                    30 * SIM_SECOND);
}

const struct sim_policy slurm_twin = {
    .version = SIM_POLICY_VERSION,
    .name = "twin",
    .create = twin_create,
    .destroy = twin_destroy,
    .submit = twin_submit,
    .release = twin_release,
    .launch = twin_on_launch,
    .change = twin_change,
    .schedule = twin_schedule,
    .delay = twin_delay,
};
