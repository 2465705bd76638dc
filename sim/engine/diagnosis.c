#include "engine/diagnosis.h"

#include "cluster/countables.h"
#include "cluster/families.h"
#include "cluster/fit.h"
#include "cluster/provider.h"
#include "engine/allowed.h"

/* From the furthest from starting to the nearest. */
enum fit_result { TOO_LITTLE_FREE, FRAGMENTED, SCATTERED, NODES_MISSING, NODES_ON_REQUEST, FITS };

/* The first of these that holds. None begins to hold as tasks grow, so a size between two that agree agrees too. */
enum fit_test {
    FITS_ON_READY,
    FITS_WITH_BOOTING,
    FITS_WITH_NEW,
    FITS_ACROSS_DOMAINS,
    FITS_WITH_MISSING,
    FITS_IN_TOTAL,
    FITS_NOWHERE
};

static enum fit_test first_test_passed(struct sim *sim, const struct job_layout *layout)
{
    struct cluster *cluster = &sim->cluster;
    if (fit_now(cluster, layout, REACH_READY))
        return FITS_ON_READY;
    if (sim->tracks_nodes && fit_now(cluster, layout, REACH_NEW))
        return fit_now(cluster, layout, REACH_BOOTING) ? FITS_WITH_BOOTING : FITS_WITH_NEW;
    if (!countables_suffice(cluster, layout))
        return FITS_NOWHERE;
    if (layout->constrained && fit_room(cluster, layout, 0, REACH_READY, layout->tasks) >= layout->tasks)
        return FITS_ACROSS_DOMAINS;
    const uint64_t missing = sim->tracks_nodes ? provider_room(cluster, layout, OFFER_MISSING) : 0;
    if (missing && fit_with(cluster, layout, REACH_BOOTING, missing))
        return FITS_WITH_MISSING;
    return fit_in_total(cluster, layout) ? FITS_IN_TOTAL : FITS_NOWHERE;
}

static enum sim_cause cause_of(enum fit_result result)
{
    static const enum sim_cause causes[] = {
        [TOO_LITTLE_FREE] = SIM_WAIT_CAPACITY, [FRAGMENTED] = SIM_WAIT_FRAGMENTATION,
        [SCATTERED] = SIM_WAIT_FRAGMENTATION,  [NODES_MISSING] = SIM_WAIT_PROVISIONING,
        [NODES_ON_REQUEST] = SIM_WAIT_ORDER,   [FITS] = SIM_WAIT_ORDER};
    return causes[result];
}

/* How a job fits on the best of its layouts. */
struct best_fit {
    enum fit_result result;
    uint32_t tests_failed; /* on all of them; two sizes agree on each layout if they agree on this */
};

/* With a size, the job's tasks count as that large. */
static struct best_fit best_fit(struct sim *sim, sim_job job, const struct task_size *size, struct layout_walk walk)
{
    static const enum fit_result results[] = {[FITS_ON_READY] = FITS,
                                              [FITS_WITH_BOOTING] = NODES_MISSING,
                                              [FITS_WITH_NEW] = NODES_ON_REQUEST,
                                              [FITS_ACROSS_DOMAINS] = SCATTERED,
                                              [FITS_WITH_MISSING] = NODES_MISSING,
                                              [FITS_IN_TOTAL] = FRAGMENTED,
                                              [FITS_NOWHERE] = TOO_LITTLE_FREE};
    struct best_fit best = {TOO_LITTLE_FREE, 0};
    for (const struct job_layout *layout; (layout = next_allowed_layout(sim, job, &walk));) {
        struct resized_layout resized;
        const enum fit_test test = !layout->allowed || allowed_nodes_suffice(sim, layout)
                                       ? first_test_passed(sim, size ? layout_resize(&resized, layout, *size) : layout)
                                       : FITS_NOWHERE;
        best.result = results[test] > best.result ? results[test] : best.result;
        best.tests_failed += test;
    }
    return best;
}

static bool windows_leave_too_few_nodes(struct sim *sim, sim_job job, uint32_t type)
{
    struct layout_walk walk = {.type = type, .at = sim->now};
    const struct job_layout *layout;
    while ((layout = next_allowed_layout(sim, job, &walk)) && !allowed_nodes_suffice(sim, layout))
        continue;
    return !layout;
}

/* All that a diagnosis takes from the nodes. */
struct node_findings {
    struct best_fit fit, without_windows;
    uint32_t window; /* the one to blame, or SIM_NONE */
};

/* A window is the cause if it leaves the job too few nodes even when they are empty, or if the job would fit but for
 * it. */
static struct node_findings look_at_nodes(struct sim *sim, sim_job job, const struct task_size *size, uint32_t type)
{
    struct layout_walk walk = {.type = type, .at = sim->now};
    struct node_findings findings = {.fit = best_fit(sim, job, size, walk)};
    findings.window = sim->windows && findings.fit.result < NODES_MISSING ? allowed_first_obstacle(sim, job) : SIM_NONE;
    if (findings.window == SIM_NONE || windows_leave_too_few_nodes(sim, job, type))
        return findings;
    walk.ignore_windows = true;
    findings.without_windows = best_fit(sim, job, size, walk);
    findings.window = findings.without_windows.result >= NODES_ON_REQUEST ? findings.window : SIM_NONE;
    return findings;
}

static const struct diagnosis over_limit = {.cause = SIM_WAIT_QUOTA, .for_quota = true};

static struct diagnosis diagnosis_of(struct sim_hold hold, const struct node_findings *findings)
{
    enum fit_result best = findings->fit.result;
    if (findings->window != SIM_NONE)
        return (struct diagnosis){.cause = SIM_WAIT_CAPACITY, .by_window = true, .window = findings->window};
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
        return over_limit;
    const struct node_findings findings = look_at_nodes(sim, job, NULL, hold.type);
    return diagnosis_of(hold, &findings);
}

/* ---- A range of sizes ---- */

static bool hold_at_size(struct sim *sim, sim_job job, struct task_size size, struct sim_hold *hold)
{
    const int64_t tasks = request_of(sim, job)->layout->tasks;
    *hold = (struct sim_hold){.type = SIM_NONE};
    return !sim->policy->diagnose ||
           sim->policy->diagnose_resized(sim->policy_state, job, size.of[0] * tasks, size.of[1] * tasks, hold);
}

static bool same_hold(struct sim_hold a, struct sim_hold b)
{
    return a.over_limit == b.over_limit && a.nothing_to_lend == b.nothing_to_lend &&
           a.nodes_missing == b.nodes_missing && a.by_topology == b.by_topology && a.type == b.type;
}

/* Whether larger tasks are sure to get the same diagnosis, however they fit. */
static bool is_final(const struct sim *sim, struct sim_hold hold, const struct node_findings *findings)
{
    if (sim->windows || sim->tracks_nodes)
        return false;
    return findings->fit.result == TOO_LITTLE_FREE || (hold.nothing_to_lend && findings->fit.result != FITS);
}

/* The hold gets no better as tasks grow. */
bool diagnose_sizes(struct sim *sim, sim_job job, struct task_sizes sizes, struct diagnosis *out)
{
    struct sim_hold hold, of_most;
    *out = over_limit;
    if (!hold_at_size(sim, job, sizes.least, &hold))
        return false;
    if (hold.over_limit)
        return true;
    if (!hold_at_size(sim, job, sizes.most, &of_most) || !same_hold(hold, of_most))
        return false;
    const struct node_findings least = look_at_nodes(sim, job, &sizes.least, hold.type);
    *out = diagnosis_of(hold, &least);
    if (is_final(sim, hold, &least))
        return true;
    const struct node_findings most = look_at_nodes(sim, job, &sizes.most, hold.type);
    return least.fit.tests_failed == most.fit.tests_failed &&
           least.without_windows.tests_failed == most.without_windows.tests_failed;
}
