/* When the controller's passes fall due: _slurmctld_background() in src/slurmctld/controller.c, and backfill_agent() in
 * src/plugins/sched/backfill/backfill.c. Passes are on whole seconds.
 *
 * Invariant: the controller need not be woken for a pass that can start nothing, but such a pass still counts as run,
 * since it sets the time of the next. */
#ifndef POLICY_SLURM_PASS_TIMERS_H
#define POLICY_SLURM_PASS_TIMERS_H

#include "policy/slurm/config.h"

/* A pass that runs once it has been asked for and some time has gone by since the last. */
struct spaced_pass {
    sim_time spacing;
    sim_time last, due; /* due is SIM_NEVER until it is asked for */
};

struct pass_timers {
    const struct slurm_config *config;
    struct spaced_pass shallow, backfill; /* the first is the main pass after an end or a submission */
    sim_time full_due;  /* SIM_NEVER if nothing has changed since the last pass over the whole queue */
    sim_time full_from; /* the instant for earlier ones has gone by */
    sim_time next_tick; /* of priorities */
};

enum main_depth { MAIN_PASS_NONE, MAIN_PASS_SHALLOW, MAIN_PASS_FULL };

void pass_timers_init(struct pass_timers *pass_timers, const struct slurm_config *config);

/* Call it before the others. `ticking` says whether priority ticks since the last call changed anything. */
void pass_timers_advance(struct pass_timers *pass_timers, sim_time now, bool ticking);

/* A change calls for the next backfill pass and the next main pass over the whole queue. An end, a submission or a
 * change of a node's state also asks for a main pass of its own. */
void pass_timers_note_change(struct pass_timers *pass_timers, sim_time now);
void pass_timers_ask_for_main(struct pass_timers *pass_timers, sim_time now);

/* The pass that is due now, which then counts as run. */
enum main_depth pass_timers_take_main(struct pass_timers *pass_timers, sim_time now);
bool pass_timers_take_backfill(struct pass_timers *pass_timers, sim_time now);

/* SIM_NEVER if no pass has been asked for. */
sim_time pass_timers_next_pass(const struct pass_timers *pass_timers);

/* After a change, every kind of pass has run within this time. */
sim_time pass_timers_longest_wait(const struct pass_timers *pass_timers);

#endif
