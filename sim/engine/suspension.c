#include "engine/suspension.h"

#include "engine/attempts.h"
#include "engine/misuse.h"
#include "engine/occupancy.h"

static void renew_occupants(struct sim *sim, const struct attempt *attempt)
{
    sim->forecasting = false;
    if (!sim->occupancy)
        return;
    occupancy_remove(sim, attempt);
    occupancy_add(sim, attempt);
}

static bool open_record(struct sim *sim, struct attempt *attempt, sim_job by)
{
    struct records *records = sim->records;
    if (!records->suspended)
        records->suspended = arena_array(&records->arena, sim->job_count, sizeof *records->suspended);
    const struct suspension_record record = {sim->now, sim->now, attempt->job, by};
    if (!got_memory(sim, records->suspended && records->suspensions.count < SIM_NONE &&
                             VECTOR_PUSH(records->suspensions, record)))
        return false;
    attempt->suspension = (uint32_t)records->suspensions.count;
    return true;
}

void sim_suspend(struct sim *sim, sim_job victim, sim_job by)
{
    if (!may_decide(sim, __func__) || !is_job(sim, __func__, victim) || !is_job(sim, __func__, by) ||
        !may_see_nodes(sim, __func__))
        return;
    struct attempt *attempt = attempt_of(sim, victim);
    if (state_of(sim, victim) != SIM_JOB_RUNNING || attempt->suspension) {
        misuse_of_job(sim, __func__, victim, "is not running, or is suspended already");
        return;
    }
    if (!open_record(sim, attempt, by))
        return;
    attempt_count_pause(sim, attempt, -1);
    place_give_back(&sim->cluster, attempt->layout, &attempt->held);
    attempt->holds_nothing = true;
    renew_occupants(sim, attempt);
    if (victim == sim->watched)
        sim_explain(sim, victim, "Suspended for job %s of team %s.", sim_job_name(sim, by),
                    sim_team_name(sim, request_of(sim, by)->team));
}

void suspension_close_record(struct sim *sim, struct attempt *attempt)
{
    struct suspension_record *record = &sim->records->suspensions.items[attempt->suspension - 1];
    const sim_time pause = sim->now - record->from;
    record->to = sim->now;
    sim->records->suspended[attempt->job] += pause;
    attempt->suspension = 0;
    attempt->start += pause;
    attempt->expected_end += pause;
    attempt->due += pause;
    /* A kill that was put off until a check must wait for another now. */
    if (attempt->delayed && attempt->outcome != OUTCOME_COMPLETED) {
        attempt->delayed = false;
        attempt->due = sim->now;
    }
    attempt->ran_before = sim->now - attempt->start;
    attempt_count_pause(sim, attempt, 1);
}

/* A job's later allocations on one node follow its first. */
static uint32_t tasks_on_each_node(const allocation_list *held, size_t at, bool any_repeats)
{
    uint32_t tasks = held->items[at].tasks;
    for (size_t i = at + 1; any_repeats && i < held->count; i++)
        tasks += held->items[i].repeat && held->items[i].first == held->items[at].first ? held->items[i].tasks : 0;
    return tasks;
}

/* Makes the attempt's nodes the placer's choice, even those that were drained meanwhile. Its parts of GPUs may move. */
static bool choose_own_nodes(struct sim *sim, const struct attempt *attempt)
{
    const allocation_list *held = &attempt->held;
    bool any_repeats = false;
    for (size_t i = 0; i < held->count; i++)
        any_repeats |= held->items[i].repeat;
    sim->placer.chosen.count = sim->placer.fresh.count = 0;
    for (size_t i = 0; i < held->count; i++) {
        struct allocation own = held->items[i];
        if (own.repeat)
            continue;
        own.tasks = tasks_on_each_node(held, i, any_repeats);
        own.device = ANY_DEVICE;
        for (uint32_t node = own.first; node < own.first + own.count; node++)
            if (resources_room(&sim->cluster.resources, node, attempt->layout, own.eligible, own.task_group) <
                own.tasks)
                return false;
        if (!got_memory(sim, VECTOR_PUSH(sim->placer.chosen, own)))
            return false;
    }
    return true;
}

bool sim_resume(struct sim *sim, sim_job job)
{
    if (!may_decide(sim, __func__) || !holds_nodes(sim, __func__, job))
        return false;
    struct attempt *attempt = attempt_of(sim, job);
    if (!attempt->suspension)
        return misuse_of_job(sim, __func__, job, "is not suspended");
    if (!choose_own_nodes(sim, attempt))
        return false;
    const sim_time pause = sim->now - sim->records->suspensions.items[attempt->suspension - 1].from;
    place_take(&sim->placer, attempt->layout, &attempt->held);
    attempt->holds_nothing = false;
    suspension_end(sim, attempt);
    set_timer(sim, attempt->due, TIMER_JOB_END, job);
    renew_occupants(sim, attempt);
    sim_explain(sim, job, "Resumes after %s, with no work lost.", duration_describe(pause).text);
    return true;
}
