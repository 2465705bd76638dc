/* What a policy may ask the engine to do. */
#include "cluster/fit.h"
#include "engine/admitted.h"
#include "engine/allowed.h"
#include "engine/attempts.h"
#include "engine/causes.h"
#include "engine/fleet/fleet.h"
#include "engine/misuse.h"
#include "engine/topology.h"
#include "engine/withdrawal.h"

void sim_wake_at(struct sim *sim, sim_time at)
{
    if (at > sim->now || misuse(sim, __func__, "the time is not in the future"))
        sim->wake = at < SIM_NEVER ? at : SIM_NEVER;
}

/* A job that must stay on one type takes the first that has ready nodes for it, before it has any booted. */
static inline const struct job_layout *layout_that_fits(struct sim *sim, sim_job job)
{
    const struct job_layout *layout = request_of(sim, job)->layout;
    if (!sim->policy->single_type && !sim->allowed)
        return fit_now(&sim->cluster, layout, REACH_NEW) ? layout : NULL;
    for (int reach = sim->policy->single_type ? REACH_READY : REACH_NEW; reach < REACHES; reach++)
        for (struct layout_walk walk = {.type = SIM_NONE, .at = sim->now};
             (layout = next_allowed_layout(sim, job, &walk));)
            if (fit_now(&sim->cluster, layout, (enum node_reach)reach))
                return layout;
    return NULL;
}

static inline bool start_on_choice(struct sim *sim, sim_job job, const struct job_layout *layout)
{
    struct attempt *attempt = attempt_open(sim, job, layout);
    if (!attempt || has_failed(sim))
        return false;
    sim->forecasting = false;
    place_attach_fresh(&sim->placer);
    attempt_take(sim, attempt);
    attempt_commit(sim, attempt);
    return true;
}

/* What a start or an admission gives if the job is not waiting or nothing may be decided. */
static bool start_if_stale(struct sim *sim, sim_job job)
{
    return !has_failed(sim) && is_stale(sim, job) && stale_entry_start(sim, job);
}

bool sim_start(struct sim *sim, sim_job job)
{
    if (!may_decide(sim, __func__) || !is_waiting(sim, __func__, job))
        return start_if_stale(sim, job);
    const struct job_layout *layout = layout_that_fits(sim, job);
    return layout && place_choose(&sim->placer, layout, REACH_NEW) && start_on_choice(sim, job, layout);
}

static bool choice_is_within(const struct sim *sim, const sim_node_word *nodes)
{
    for (size_t i = 0; nodes && i < sim->placer.chosen.count; i++) {
        const uint32_t first = sim->placer.chosen.items[i].first, end = first + sim->placer.chosen.items[i].count;
        if (sim_set_next(nodes, first, end, false) < end)
            return false;
    }
    return true;
}

static bool choice_is_allowed(struct sim *sim, sim_job job)
{
    for (uint32_t position = 0; position < request_of(sim, job)->partition_count; position++)
        if (choice_is_within(sim, sim_job_allowed_nodes(sim, job, position, sim->now, sim_job_length(sim, job))))
            return true;
    return false;
}

bool sim_start_on(struct sim *sim, sim_job job, const struct sim_span *spans, uint32_t span_count)
{
    if (!may_decide(sim, __func__) || !is_waiting(sim, __func__, job) || !may_see_nodes(sim, __func__))
        return start_if_stale(sim, job);
    const struct job_layout *layout = layout_at(sim, job, request_of(sim, job)->layout, sim->now);
    switch (place_on_spans(&sim->placer, layout, spans, spans ? span_count : 0)) {
    case PLACE_CHOSEN:
        return (!sim->allowed || choice_is_allowed(sim, job)) && start_on_choice(sim, job, layout);
    case PLACE_NO_ROOM:
        return misuse_of_job(sim, __func__, job, "has no room on those nodes");
    case PLACE_SPANS_DOMAINS:
        return misuse_of_job(sim, __func__, job,
                             "would leave the domains that it requires; choose its nodes with sim_select_nodes()");
    case PLACE_MISCOUNTED:
        return misuse_of_job(sim, __func__, job, "needs other numbers of tasks, on nodes that exist, each named once");
    default:
        return false;
    }
}

/* Whether the forecast's job would still fit beside the attempt; if so, the attempt stays in the snapshot. */
static bool leaves_room(struct sim *sim, const struct attempt *attempt)
{
    forecast_charge(&sim->forecast, attempt->layout, &attempt->held, 1);
    if (forecast_fits(&sim->forecast))
        return true;
    forecast_charge(&sim->forecast, attempt->layout, &attempt->held, -1);
    return false;
}

static void undo_start(struct sim *sim, struct attempt *attempt)
{
    place_give_back(&sim->cluster, attempt->layout, &attempt->held);
    forecast_uncover(&sim->forecast, &sim->placer);
    place_detach_fresh(&sim->placer);
    attempt_discard(sim, attempt);
}

/* Where a count decides, most refusals need no trial. */
static bool surely_delays(const struct sim *sim, sim_job job, const struct job_layout *layout, sim_time shadow)
{
    const sim_time limit = limit_of(sim, job);
    return limit != SIM_NEVER && sim->now + limit > shadow && sim->forecast.targets.count == 1 &&
           sim->forecast.targets.items[0].layout->tasks > sim->forecast.free_places - layout->tasks;
}

bool sim_start_guarded(struct sim *sim, sim_job job, sim_time shadow)
{
    if (shadow >= SIM_NEVER)
        return sim_start(sim, job);
    if (!may_decide(sim, __func__) || !is_waiting(sim, __func__, job) || !in_forecast(sim, __func__))
        return start_if_stale(sim, job);
    const struct job_layout *layout = layout_that_fits(sim, job);
    if (layout && sim->cluster.counts_only && surely_delays(sim, job, layout, shadow))
        return false;
    struct attempt *attempt =
        layout && place_choose(&sim->placer, layout, REACH_NEW) ? attempt_open(sim, job, layout) : NULL;
    if (!attempt)
        return false;
    const uint64_t gains = sim->cluster.gains;
    forecast_prepare(&sim->forecast);
    place_attach_fresh(&sim->placer);
    forecast_cover(&sim->forecast, &sim->placer);
    attempt_take(sim, attempt);
    if (attempt->expected_end <= shadow) {
        attempt->absent_in = sim->forecast.serial;
    } else if (!leaves_room(sim, attempt)) {
        undo_start(sim, attempt);
        sim->cluster.gains = gains;
        return false;
    }
    attempt_commit(sim, attempt);
    return true;
}

void sim_admit(struct sim *sim, sim_job job, uint32_t type)
{
    if (!may_decide(sim, __func__) || !is_waiting(sim, __func__, job)) {
        start_if_stale(sim, job);
        return;
    }
    const struct job_layout *layout = shapes_layout(&sim->shapes, request_of(sim, job)->shape, type);
    if (layout)
        admitted_add(sim, job, layout);
    else
        misuse_of_job(sim, __func__, job, "cannot run on that instance type");
}

void sim_place_admitted(struct sim *sim)
{
    if (may_decide(sim, __func__) && sim->admitted)
        admitted_place(sim);
}

static void stop(struct sim *sim, const char *call, sim_job victim, sim_job by, bool cancel)
{
    if (!may_decide(sim, call) || !is_job(sim, call, victim) || (by != SIM_NONE && !is_job(sim, call, by)))
        return;
    if (state_of(sim, victim) >= SIM_JOB_ADMITTED && state_of(sim, victim) <= SIM_JOB_RUNNING)
        attempt_preempt(sim, attempt_of(sim, victim), by, cancel);
    else
        misuse_of_job(sim, call, victim, "is not admitted, starting or running");
}

void sim_preempt(struct sim *sim, sim_job victim, sim_job by)
{
    stop(sim, __func__, victim, by, false);
}

void sim_cancel(struct sim *sim, sim_job victim, sim_job by)
{
    stop(sim, __func__, victim, by, true);
}

void sim_give_up(struct sim *sim, sim_job job, const char *reason)
{
    if (!may_decide(sim, __func__) || !is_job(sim, __func__, job))
        return;
    if (state_of(sim, job) == SIM_JOB_ADMITTED || state_of(sim, job) == SIM_JOB_STARTING)
        attempt_give_up(sim, attempt_of(sim, job), reason ? reason : "given up by the policy");
    else
        misuse_of_job(sim, __func__, job, "is not admitted or starting");
}

bool sim_power_down(struct sim *sim, uint32_t node)
{
    return may_decide(sim, __func__) && is_node(sim, __func__, node) && fleet_power_down(sim, node);
}

void sim_tag(struct sim *sim, sim_job job, uint32_t tag)
{
    if (is_waiting(sim, __func__, job) && sim->causes)
        causes_join(sim, job, tag);
}
