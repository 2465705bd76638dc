#include "engine/diagnosis.h"

#include "cluster/countables.h"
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
        return (struct diagnosis){.cause = SIM_WAIT_QUOTA, .for_quota = true};
    enum fit_result best = best_fit(sim, job, (struct layout_walk){.type = hold.type, .at = sim->now});
    const uint32_t window = window_to_blame(sim, job, hold.type, best);
    if (window != SIM_NONE)
        return (struct diagnosis){.cause = SIM_WAIT_CAPACITY, .by_window = true, .window = window};
    if (hold.nodes_missing && best == NODES_ON_REQUEST)
        best = NODES_MISSING;
    if (hold.nothing_to_lend && best != NODES_MISSING)
        return (struct diagnosis){.cause = SIM_WAIT_CAPACITY, .for_quota = best == FITS};
    if (hold.by_topology && best >= NODES_ON_REQUEST)
        best = SCATTERED;
    return (struct diagnosis){.cause = cause_of(best), .by_topology = best == SCATTERED};
}
