#include "engine/diagnosis.h"

#include "cluster/fit.h"
#include "cluster/provider.h"
#include "engine/requests.h"

/* From the furthest from starting to the nearest. */
enum fit_result { TOO_LITTLE_FREE, FRAGMENTED, NODES_MISSING, NODES_ON_REQUEST, FITS };

static enum fit_result fit_result_of(struct sim *sim, const struct job_layout *layout)
{
    struct cluster *cluster = &sim->cluster;
    if (fit_now(cluster, layout, REACH_READY))
        return FITS;
    if (sim->tracks_nodes && fit_now(cluster, layout, REACH_NEW))
        return fit_now(cluster, layout, REACH_BOOTING) ? NODES_MISSING : NODES_ON_REQUEST;
    const uint64_t missing = sim->tracks_nodes ? provider_room(cluster, layout, OFFER_MISSING) : 0;
    if (missing && fit_with(cluster, layout, REACH_BOOTING, missing))
        return NODES_MISSING;
    return fit_in_total(cluster, layout) ? FRAGMENTED : TOO_LITTLE_FREE;
}

static enum sim_cause cause_of(enum fit_result result)
{
    static const enum sim_cause causes[] = {[TOO_LITTLE_FREE] = SIM_WAIT_CAPACITY,
                                            [FRAGMENTED] = SIM_WAIT_FRAGMENTATION,
                                            [NODES_MISSING] = SIM_WAIT_PROVISIONING,
                                            [NODES_ON_REQUEST] = SIM_WAIT_ORDER,
                                            [FITS] = SIM_WAIT_ORDER};
    return causes[result];
}

static enum sim_cause cause_of_admitted(struct sim *sim, const struct attempt *attempt)
{
    const enum fit_result result = attempt->claims ? NODES_MISSING : fit_result_of(sim, attempt->layout);
    return cause_of(result == NODES_ON_REQUEST ? NODES_MISSING : result);
}

struct diagnosis diagnose(struct sim *sim, sim_job job)
{
    if (state_of(sim, job) == SIM_JOB_STARTING)
        return (struct diagnosis){SIM_WAIT_PROVISIONING, false};
    if (state_of(sim, job) == SIM_JOB_ADMITTED)
        return (struct diagnosis){cause_of_admitted(sim, attempt_of(sim, job)), false};
    struct sim_hold hold = {.type = SIM_NONE};
    if (sim->policy->diagnose)
        sim->policy->diagnose(sim->policy_state, job, &hold);
    if (hold.over_limit)
        return (struct diagnosis){SIM_WAIT_QUOTA, true};
    enum fit_result best = TOO_LITTLE_FREE;
    uint32_t cursor = 0;
    for (const struct job_layout *layout;
         (layout = next_layout(sim, request_of(sim, job)->shape, hold.type, &cursor));) {
        const enum fit_result result = fit_result_of(sim, layout);
        best = result > best ? result : best;
    }
    if (hold.nodes_missing && best == NODES_ON_REQUEST)
        best = NODES_MISSING;
    if (hold.nothing_to_lend && best != NODES_MISSING)
        return (struct diagnosis){SIM_WAIT_CAPACITY, best == FITS};
    return (struct diagnosis){cause_of(best), false};
}
