/* Advance reservations, here called windows, as the passes see them: job_test_resv() and find_resv_end() in
 * src/slurmctld/reservation.c.
 *
 * Invariant: as in Slurm, only the current or next occurrence of a window exists. windows_advance() keeps it so. */
#ifndef POLICY_SLURM_WINDOWS_H
#define POLICY_SLURM_WINDOWS_H

#include "policy/slurm/node_table.h"

struct window_occurrence {
    sim_time start, end;
    const struct sim_window *window;
    uint32_t number;
};

struct slurm_windows {
    const struct node_table *nodes;
    struct window_occurrence *known; /* that are announced and not over, by start */
    uint32_t count;
    sim_time valid_until;
};

/* Memory is the run's; false if there is none. */
bool windows_init(struct slurm_windows *windows, const struct node_table *nodes);

/* Returns whether the known occurrences have changed. */
bool windows_advance(struct slurm_windows *windows, sim_time now);

/* Narrows `nodes` to those that the windows leave to the job if it starts at `at`. Returns the first other window that
 * takes any of them, or NULL. */
const struct window_occurrence *windows_narrow(const struct slurm_windows *windows, const struct slurm_job *job,
                                               sim_time at, sim_node_word *nodes);

/* The time from `at` on at which backfill tries the job: past the windows that take its whole partition. SIM_NEVER if
 * it is to be dropped. */
sim_time windows_first_try(const struct slurm_windows *windows, const struct slurm_job *job, sim_time at);

/* When backfill tries a job again that lost nodes to a window at `at`; SIM_NEVER if no window ends after that. */
sim_time windows_retry(const struct slurm_windows *windows, sim_time at);

/* The first time after `now` at which the job's limit reaches into one more window, or SIM_NEVER. */
sim_time windows_next_overlap(const struct slurm_windows *windows, const struct slurm_job *job, sim_time now);

#endif
