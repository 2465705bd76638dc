#include "engine/diagnosis.h"

#include "cluster/countables.h"
#include "cluster/families.h"
#include "cluster/fit.h"
#include "cluster/provider.h"
#include "engine/allowed.h"

/* From the furthest from starting to the nearest. */
enum fit_result { TOO_LITTLE_FREE, FRAGMENTED, SCATTERED, NODES_MISSING, NODES_ON_REQUEST, FITS };

static enum fit_result fit_result_of(struct sim *sim, const struct job_layout *layout)
{
    struct cluster *cluster = &sim->cluster;
    if (fit_now(cluster, layout, REACH_READY))
        return FITS;
    if (sim->tracks_nodes && fit_now(cluster, layout, REACH_NEW))
        return fit_now(cluster, layout, REACH_BOOTING) ? NODES_MISSING : NODES_ON_REQUEST;
    if (!countables_suffice(cluster, layout))
        return TOO_LITTLE_FREE;
    if (layout->constrained && fit_room(cluster, layout, 0, REACH_READY, layout->tasks) >= layout->tasks)
        return SCATTERED;
    const uint64_t missing = sim->tracks_nodes ? provider_room(cluster, layout, OFFER_MISSING) : 0;
    if (missing && fit_with(cluster, layout, REACH_BOOTING, missing))
        return NODES_MISSING;
    return fit_in_total(cluster, layout) ? FRAGMENTED : TOO_LITTLE_FREE;
}

static enum sim_cause cause_of(enum fit_result result)
{
    static const enum sim_cause causes[] = {
        [TOO_LITTLE_FREE] = SIM_WAIT_CAPACITY, [FRAGMENTED] = SIM_WAIT_FRAGMENTATION,
        [SCATTERED] = SIM_WAIT_FRAGMENTATION,  [NODES_MISSING] = SIM_WAIT_PROVISIONING,
        [NODES_ON_REQUEST] = SIM_WAIT_ORDER,   [FITS] = SIM_WAIT_ORDER};
    return causes[result];
}

static enum fit_result best_fit(struct sim *sim, sim_job job, struct layout_walk walk)
{
    enum fit_result best = TOO_LITTLE_FREE;
    for (const struct job_layout *layout; (layout = next_allowed_layout(sim, job, &walk));) {
        const enum fit_result result =
            !layout->allowed || allowed_nodes_suffice(sim, layout) ? fit_result_of(sim, layout) : TOO_LITTLE_FREE;
        best = result > best ? result : best;
    }
    return best;
}

/* A window is the cause if it leaves the job too few nodes even when they are empty, or if the job would fit but for
 * it. Returns that window, or SIM_NONE. */
static uint32_t window_to_blame(struct sim *sim, sim_job job, uint32_t type, enum fit_result best)
{
    const uint32_t window = sim->windows && best < NODES_MISSING ? allowed_first_obstacle(sim, job) : SIM_NONE;
    if (window == SIM_NONE)
        return SIM_NONE;
    struct layout_walk walk = {.type = type, .at = sim->now};
    const struct job_layout *layout;
    while ((layout = next_allowed_layout(sim, job, &walk)) && !allowed_nodes_suffice(sim, layout))
        continue;
    const struct layout_walk without_windows = {.type = type, .at = sim->now, .ignore_windows = true};
    return !layout || best_fit(sim, job, without_windows) >= NODES_ON_REQUEST ? window : SIM_NONE;
}

static struct diagnosis diagnosis_of(struct sim_hold hold, enum fit_result best)
{
    if (hold.over_limit)
        return (struct diagnosis){.cause = SIM_WAIT_QUOTA, .for_quota = true};
    if (hold.nodes_missing && best == NODES_ON_REQUEST)
        best = NODES_MISSING;
    if (hold.nothing_to_lend && best != NODES_MISSING)
        return (struct diagnosis){.cause = SIM_WAIT_CAPACITY, .for_quota = best == FITS};
    if (hold.by_topology && best >= NODES_ON_REQUEST)
        best = SCATTERED;
    return (struct diagnosis){.cause = cause_of(best), .by_topology = best == SCATTERED};
}

struct diagnosis diagnose(struct sim *sim, sim_job job)
{
    const bool is_admitted = state_of(sim, job) == SIM_JOB_ADMITTED;
    if (state_of(sim, job) == SIM_JOB_STARTING || (is_admitted && attempt_of(sim, job)->claims))
        return (struct diagnosis){.cause = SIM_WAIT_PROVISIONING};
    struct sim_hold hold = {.type = SIM_NONE};
    if (is_admitted)
        hold = (struct sim_hold){.nodes_missing = true, .type = attempt_of(sim, job)->layout->type};
    else if (sim->policy->diagnose)
        sim->policy->diagnose(sim->policy_state, job, &hold);
    if (hold.over_limit)
        return diagnosis_of(hold, TOO_LITTLE_FREE);
    const enum fit_result best = best_fit(sim, job, (struct layout_walk){.type = hold.type, .at = sim->now});
    const uint32_t window = window_to_blame(sim, job, hold.type, best);
    if (window != SIM_NONE)
        return (struct diagnosis){.cause = SIM_WAIT_CAPACITY, .by_window = true, .window = window};
    return diagnosis_of(hold, best);
}

/* ---- A range of sizes ---- */

static bool hold_at_size(struct sim *sim, sim_job job, struct task_size size, struct sim_hold *hold)
{
    const int64_t tasks = request_of(sim, job)->layout->tasks;
    *hold = (struct sim_hold){.type = SIM_NONE};
    return !sim->policy->diagnose ||
           sim->policy->diagnose_resized(sim->policy_state, job, size.of[0] * tasks, size.of[1] * tasks, hold);
}

static enum fit_result best_fit_at_size(struct sim *sim, sim_job job, uint32_t type, struct task_size size)
{
    enum fit_result best = TOO_LITTLE_FREE;
    struct layout_walk walk = {.type = type, .at = sim->now};
    for (const struct job_layout *layout; (layout = next_allowed_layout(sim, job, &walk));) {
        struct resized_layout resized;
        const enum fit_result result = fit_result_of(sim, layout_resize(&resized, layout, size));
        best = result > best ? result : best;
    }
    return best;
}

static bool same_hold(struct sim_hold a, struct sim_hold b)
{
    return a.over_limit == b.over_limit && a.nothing_to_lend == b.nothing_to_lend &&
           a.nodes_missing == b.nodes_missing && a.by_topology == b.by_topology && a.type == b.type;
}

/* On static nodes, neither the hold nor the fit gets better as tasks grow. */
bool diagnose_sizes(struct sim *sim, sim_job job, struct task_sizes sizes, struct diagnosis *out)
{
    struct sim_hold hold, of_most;
    if (!hold_at_size(sim, job, sizes.least, &hold))
        return false;
    if (!hold.over_limit && !(hold_at_size(sim, job, sizes.most, &of_most) && same_hold(hold, of_most)))
        return false;
    const enum fit_result best = hold.over_limit ? TOO_LITTLE_FREE : best_fit_at_size(sim, job, hold.type, sizes.least);
    *out = diagnosis_of(hold, best);
    if (best == TOO_LITTLE_FREE || (hold.nothing_to_lend && best != FITS))
        return true;
    return best == best_fit_at_size(sim, job, hold.type, sizes.most);
}
