#include "policy/slurm/planner.h"

#include "engine/inspect.h"
#include "policy/slurm/forecast.h"

/* Under assoc_limit_stop, the guess at when a limit will let a job start if the plan gives no better one. */
#define LIMIT_GUESS (500 * SIM_SECOND)

static const struct reservation no_reservation = {SIM_NEVER, SIM_NEVER};

bool planner_init(struct planner *planner, struct controller *controller)
{
    *planner = (struct planner){
        .controller = controller,
        .plan.words = controller->nodes.words,
        .reservations = sim_allocate(controller->sim, controller->config.partition_count, sizeof(uint32_t)),
        .allowed = nodes_new_set(&controller->nodes),
    };
    return planner->reservations && planner->allowed;
}

void planner_free(struct planner *planner)
{
    slurm_plan_free(&planner->plan);
}

bool planner_begin(struct planner *planner)
{
    const struct controller *controller = planner->controller;
    memset(planner->reservations, 0, controller->config.partition_count * sizeof *planner->reservations);
    if (plan_begin(&planner->plan, controller->now))
        return true;
    run_out_of_memory(controller->sim);
    return false;
}

void planner_allowed_now(struct planner *planner, const struct view *view, const struct slurm_job *job,
                         node_word *allowed)
{
    const sim_time now = planner->controller->now;
    plan_allowed(&planner->plan, view->possible, now, now + job->span, allowed);
}

static struct reservation search(struct planner *planner, struct view *view, const struct slurm_job *job)
{
    struct controller *controller = planner->controller;
    const struct slurm_config *config = &controller->config;
    const sim_time step = parameter_seconds(config, BF_RESOLUTION);
    const sim_time horizon = controller->now + config->parameters.of[BF_WINDOW] * SIM_MINUTE;
    for (sim_time from = controller->now; from <= horizon;) {
        const sim_time retry = plan_allowed(&planner->plan, view->possible, from, from + job->span, planner->allowed);
        const sim_time deadline = earlier_of(retry, horizon);
        const struct start_forecast forecast = forecast_start(controller, view, job, planner->allowed, deadline);
        sim_time start = later_of(from, forecast.start);
        if (start == controller->now && controller_limit(controller, job))
            start = retry != SIM_NEVER ? retry : start + LIMIT_GUESS;
        if (start > deadline) {
            from = retry;
            continue;
        }
        choose_nodes(&controller->chooser, view, job, controller->usable, forecast.gone);
        const sim_time begin = wall_floor(config, start, step);
        const sim_time end = later_of(wall_floor(config, start + job->span, step), begin + step);
        if (plan_overlaps(&planner->plan, controller->chooser.chosen, begin, end)) {
            from = start > from ? start : start + step;
            continue;
        }
        if (!plan_reserve(&planner->plan, controller->chooser.chosen, begin, end))
            run_out_of_memory(controller->sim);
        return (struct reservation){start, begin};
    }
    return no_reservation;
}

bool planner_is_full(const struct planner *planner, const struct slurm_job *job)
{
    const int64_t most = planner->controller->config.parameters.of[BF_JOB_PART_COUNT_RESERVE];
    return most > 0 && planner->reservations[job->partition] >= most;
}

struct reservation planner_reserve(struct planner *planner, const struct slurm_job *job)
{
    if (planner_is_full(planner, job))
        return no_reservation;
    struct view *view = outlook_view(&planner->controller->outlook, job);
    const struct reservation reservation = view ? search(planner, view, job) : no_reservation;
    planner->reservations[job->partition] += reservation.start != SIM_NEVER;
    return reservation;
}
