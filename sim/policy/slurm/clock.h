/* When the controller's passes fall due. Passes are on whole seconds.
 *
 * The controller need not be woken for a pass that can start nothing. Such a pass still counts as run, since it sets
 * the time of the next. */
#ifndef POLICY_SLURM_CLOCK_H
#define POLICY_SLURM_CLOCK_H

#include "policy/slurm/config.h"

/* A pass that runs once it has been asked for and some time has gone by since the last. */
struct spaced_pass {
    sim_time spacing;
    sim_time last, due; /* due is SIM_NEVER until it is asked for */
};

struct clock {
    const struct slurm_config *config;
    struct spaced_pass after_end, after_submission, backfill;
    sim_time full_due;  /* SIM_NEVER if nothing has changed since the last pass over the whole queue */
    sim_time full_from; /* the instant for earlier ones has gone by */
    sim_time next_tick; /* of priorities */
};

enum main_depth { MAIN_PASS_NONE, MAIN_PASS_SHALLOW, MAIN_PASS_FULL };

void clock_init(struct clock *clock, const struct slurm_config *config);

/* Call it before the others. `ticking` says whether priority ticks since the last call changed anything. */
void clock_advance(struct clock *clock, sim_time now, bool ticking);

/* The last two include the first. */
void clock_note_change(struct clock *clock, sim_time now);
void clock_note_end(struct clock *clock, sim_time now);
void clock_note_submission(struct clock *clock, sim_time now);

/* The pass that is due now, which then counts as run. */
enum main_depth clock_take_main(struct clock *clock, sim_time now);
bool clock_take_backfill(struct clock *clock, sim_time now);

/* SIM_NEVER if no pass has been asked for. */
sim_time clock_next_pass(const struct clock *clock);

/* After a change, every kind of pass has run within this time. */
sim_time clock_longest_wait(const struct clock *clock);

#endif
