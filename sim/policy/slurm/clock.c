#include "policy/slurm/clock.h"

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

void clock_init(struct clock *clock, const struct slurm_config *config)
{
    const sim_time delay = parameter_seconds(config, BATCH_SCHED_DELAY);
    *clock = (struct clock){
        .config = config,
        .after_end = {.due = SIM_NEVER},
        .after_submission = {.spacing = delay, .last = -delay, .due = SIM_NEVER},
        .backfill = {.spacing = parameter_seconds(config, BF_INTERVAL), .due = SIM_NEVER},
        .full_due = SIM_NEVER,
        .next_tick = config->calc_period,
    };
    /* The controller's start is a change, so the first backfill pass is one interval after it. */
    clock_note_change(clock, 0);
}

static void pass_over(struct clock *clock, sim_time now)
{
    take(&clock->after_end, now - 1);
    take(&clock->after_submission, now - 1);
    take(&clock->backfill, now - 1);
    if (clock->full_due < now)
        clock->full_due = SIM_NEVER;
}

void clock_advance(struct clock *clock, sim_time now, bool ticking)
{
    for (; ticking && clock->next_tick <= now; clock->next_tick += clock->config->calc_period) {
        pass_over(clock, clock->next_tick);
        clock_note_change(clock, clock->next_tick);
    }
    if (clock->next_tick <= now)
        clock->next_tick = round_up(now + 1, clock->config->calc_period);
    pass_over(clock, now);
}

static bool has_main_pass(const struct clock *clock)
{
    return clock->config->parameters.of[SCHED_INTERVAL] >= 0;
}

void clock_note_change(struct clock *clock, sim_time now)
{
    if (clock->config->backfill)
        ask_for(&clock->backfill, now);
    if (clock->full_due == SIM_NEVER && has_main_pass(clock))
        clock->full_due = round_up(later_of(now, clock->full_from),
                                   later_of(parameter_seconds(clock->config, SCHED_INTERVAL), SIM_SECOND));
}

void clock_note_end(struct clock *clock, sim_time now)
{
    if (has_main_pass(clock))
        ask_for(&clock->after_end, now);
    clock_note_change(clock, now);
}

void clock_note_submission(struct clock *clock, sim_time now)
{
    if (has_main_pass(clock))
        ask_for(&clock->after_submission, now);
    clock_note_change(clock, now);
}

enum main_depth clock_take_main(struct clock *clock, sim_time now)
{
    const bool ended = take(&clock->after_end, now), submitted = take(&clock->after_submission, now);
    clock->full_from = now + 1;
    if (clock->full_due > now)
        return ended || submitted ? MAIN_PASS_SHALLOW : MAIN_PASS_NONE;
    clock->full_due = SIM_NEVER;
    return MAIN_PASS_FULL;
}

bool clock_take_backfill(struct clock *clock, sim_time now)
{
    return take(&clock->backfill, now);
}

sim_time clock_next_pass(const struct clock *clock)
{
    return earlier_of(earlier_of(clock->after_end.due, clock->after_submission.due),
                      earlier_of(clock->backfill.due, clock->full_due));
}

sim_time clock_longest_wait(const struct clock *clock)
{
    return later_of(later_of(clock->backfill.spacing, clock->after_submission.spacing),
                    parameter_seconds(clock->config, SCHED_INTERVAL)) +
           SIM_SECOND;
}
