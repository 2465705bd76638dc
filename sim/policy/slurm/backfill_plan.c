#include "policy/slurm/backfill_plan.h"

#include "policy/slurm/will_run.h"

/* Under assoc_limit_stop, the guess at when a limit will let a job start if the plan gives no better one. */
#define LIMIT_GUESS (500 * SIM_SECOND)

static const struct backfill_reservation no_reservation = {SIM_NEVER, SIM_NEVER, NULL};

bool backfill_plan_init(struct backfill_plan *planner, struct controller *controller)
{
    *planner = (struct backfill_plan){
        .controller = controller,
        .plan.words = controller->nodes.words,
        .reservations = sim_allocate(controller->sim, controller->config.partition_count, sizeof(uint32_t)),
        .allowed = nodes_new_set(&controller->nodes),
    };
    return planner->reservations && planner->allowed;
}

void backfill_plan_free(struct backfill_plan *planner)
{
    node_space_free(&planner->plan);
}

bool backfill_plan_begin(struct backfill_plan *planner)
{
    const struct controller *controller = planner->controller;
    memset(planner->reservations, 0, controller->config.partition_count * sizeof *planner->reservations);
    if (node_space_begin(&planner->plan, controller->now))
        return true;
    sim_out_of_memory(controller->sim);
    return false;
}

void backfill_plan_allowed_now(struct backfill_plan *planner, const struct avail_bitmaps *avail,
                               const struct slurm_job *job, sim_node_word *allowed)
{
    const sim_time now = planner->controller->now;
    node_space_allowed(&planner->plan, avail->possible, now, now + job->span, allowed);
}

static struct backfill_reservation search(struct backfill_plan *planner, struct avail_bitmaps *avail,
                                          const struct slurm_job *job)
{
    struct controller *controller = planner->controller;
    const struct slurm_config *config = &controller->config;
    const sim_time step = parameter_seconds(config, BF_RESOLUTION);
    const sim_time horizon = controller->now + config->parameters.of[BF_WINDOW] * SIM_MINUTE;
    for (sim_time from = controller->now; from <= horizon;) {
        const sim_time retry =
            node_space_allowed(&planner->plan, avail->possible, from, from + job->span, planner->allowed);
        const sim_time deadline = earlier_of(retry, horizon);
        const struct will_run_result forecast = will_run_test(controller, avail, job, planner->allowed, deadline);
        sim_time start = later_of(from, forecast.start);
        if (start == controller->now && controller_limit(controller, job))
            start = retry != SIM_NEVER ? retry : start + LIMIT_GUESS;
        if (start > deadline) {
            from = retry;
            continue;
        }
        const struct sim_selection *chosen =
            avail_select(&controller->avail_cache, avail, job, controller->usable, forecast.gone);
        if (!chosen)
            break;
        const sim_time begin = wall_floor(config, start, step);
        const sim_time end = later_of(wall_floor(config, start + job->span, step), begin + step);
        if (node_space_overlaps(&planner->plan, chosen->nodes, begin, end)) {
            from = start > from ? start : start + step;
            continue;
        }
        if (!node_space_reserve(&planner->plan, chosen->nodes, begin, end))
            sim_out_of_memory(controller->sim);
        return (struct backfill_reservation){start, begin, chosen->nodes};
    }
    return no_reservation;
}

bool backfill_plan_is_full(const struct backfill_plan *planner, const struct slurm_job *job)
{
    const int64_t most = planner->controller->config.parameters.of[BF_JOB_PART_COUNT_RESERVE];
    return most > 0 && planner->reservations[job->partition] >= most;
}

struct backfill_reservation backfill_plan_reserve(struct backfill_plan *planner, const struct slurm_job *job)
{
    if (backfill_plan_is_full(planner, job))
        return no_reservation;
    struct avail_bitmaps *avail = avail_for_job(&planner->controller->avail_cache, job);
    const struct backfill_reservation reservation = avail ? search(planner, avail, job) : no_reservation;
    planner->reservations[job->partition] += reservation.start != SIM_NEVER;
    return reservation;
}
