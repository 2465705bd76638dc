#include "policy/slurm/pass_timers.h"

static void ask_for(struct spaced_pass *pass, sim_time now)
{
    if (pass->due == SIM_NEVER)
        pass->due = later_of(round_up(now, SIM_SECOND), pass->last + pass->spacing);
}

static bool take(struct spaced_pass *pass, sim_time by)
{
    if (pass->due > by)
        return false;
    pass->last = pass->due;
    pass->due = SIM_NEVER;
    return true;
}

void pass_timers_init(struct pass_timers *pass_timers, const struct slurm_config *config)
{
    const sim_time delay = parameter_seconds(config, BATCH_SCHED_DELAY);
    *pass_timers = (struct pass_timers){
        .config = config,
        .shallow = {.spacing = delay, .last = -delay, .due = SIM_NEVER},
        .backfill = {.spacing = parameter_seconds(config, BF_INTERVAL), .due = SIM_NEVER},
        .full_due = SIM_NEVER,
        .next_tick = config->calc_period,
    };
    /* The controller's start is a change, so the first backfill pass is one interval after it. */
    pass_timers_note_change(pass_timers, 0);
}

static void pass_over(struct pass_timers *pass_timers, sim_time now)
{
    take(&pass_timers->shallow, now - 1);
    take(&pass_timers->backfill, now - 1);
    if (pass_timers->full_due < now)
        pass_timers->full_due = SIM_NEVER;
}

void pass_timers_advance(struct pass_timers *pass_timers, sim_time now, bool ticking)
{
    for (; ticking && pass_timers->next_tick <= now; pass_timers->next_tick += pass_timers->config->calc_period) {
        pass_over(pass_timers, pass_timers->next_tick);
        pass_timers_note_change(pass_timers, pass_timers->next_tick);
    }
    if (pass_timers->next_tick <= now)
        pass_timers->next_tick = round_up(now + 1, pass_timers->config->calc_period);
    pass_over(pass_timers, now);
}

static bool has_main_pass(const struct pass_timers *pass_timers)
{
    return pass_timers->config->parameters.of[SCHED_INTERVAL] >= 0;
}

static sim_time full_interval(const struct pass_timers *pass_timers)
{
    return later_of(parameter_seconds(pass_timers->config, SCHED_INTERVAL), SIM_SECOND);
}

void pass_timers_note_change(struct pass_timers *pass_timers, sim_time now)
{
    if (pass_timers->config->backfill)
        ask_for(&pass_timers->backfill, now);
    if (pass_timers->full_due == SIM_NEVER && has_main_pass(pass_timers))
        pass_timers->full_due = round_up(later_of(now, pass_timers->full_from), full_interval(pass_timers));
}

/* The pass over the whole queue runs in every interval, whether or not we wake for it. It spaces the others too, and
 * takes their place if it comes first. */
void pass_timers_ask_for_main(struct pass_timers *pass_timers, sim_time now)
{
    pass_timers_note_change(pass_timers, now);
    if (!has_main_pass(pass_timers))
        return;
    struct spaced_pass *shallow = &pass_timers->shallow;
    const sim_time last_full = pass_timers->full_due - full_interval(pass_timers);
    if (last_full >= 0)
        shallow->last = later_of(shallow->last, last_full);
    ask_for(shallow, now);
    if (shallow->due >= pass_timers->full_due)
        shallow->due = SIM_NEVER;
}

enum main_depth pass_timers_take_main(struct pass_timers *pass_timers, sim_time now)
{
    const bool asked = take(&pass_timers->shallow, now);
    pass_timers->full_from = now + 1;
    if (pass_timers->full_due > now)
        return asked ? MAIN_PASS_SHALLOW : MAIN_PASS_NONE;
    pass_timers->full_due = SIM_NEVER;
    return MAIN_PASS_FULL;
}

bool pass_timers_take_backfill(struct pass_timers *pass_timers, sim_time now)
{
    return take(&pass_timers->backfill, now);
}

sim_time pass_timers_next_pass(const struct pass_timers *pass_timers)
{
    return earlier_of(pass_timers->shallow.due, earlier_of(pass_timers->backfill.due, pass_timers->full_due));
}

sim_time pass_timers_longest_wait(const struct pass_timers *pass_timers)
{
    return later_of(later_of(pass_timers->backfill.spacing, pass_timers->shallow.spacing),
                    parameter_seconds(pass_timers->config, SCHED_INTERVAL)) +
           SIM_SECOND;
}
