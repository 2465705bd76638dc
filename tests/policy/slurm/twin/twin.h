/* The Slurm policy written plainly: it wakes every second, runs every pass in full, and remembers nothing about room.
 * It shares only the settings, limits and priorities with the real one. */
#ifndef TESTS_POLICY_SLURM_TWIN_H
#define TESTS_POLICY_SLURM_TWIN_H

#include "policy/slurm/partitions.h"
#include "policy/slurm/priority.h"

extern const struct sim_policy slurm_twin;

/* Jobs may use only the cluster's last that many nodes. Bit n of a mask is the n-th of those. */
enum { TWIN_NODES = 24, TWIN_JOBS = 64 };
typedef uint32_t node_mask;

/* Bit j is job j. */
typedef uint64_t job_mask;

#define BIT(index) (UINT64_C(1) << (index))
#define EACH_BIT(index, mask)                                                                                          \
    for (uint32_t index = 0; (index) < 64 && (uint64_t)(mask) >> (index); (index)++)                                   \
        if ((mask)&BIT(index))

struct placement_plan {
    node_mask nodes; /* 0 if the job does not fit */
    uint32_t tasks[TWIN_NODES];
};

struct twin {
    struct sim *sim;
    sim_time now;
    struct slurm_config config;
    struct account_tree accounts;
    struct acct_policy limits;
    struct fair_tree tree;
    struct job_table reader;

    struct slurm_job jobs[TWIN_JOBS];
    struct placement_plan placements[TWIN_JOBS];
    job_mask known, waiting, placed;
    sim_job evictor[TWIN_JOBS];
    job_mask to_evict;

    uint32_t first_node, node_count;
    sim_time idle_until[TWIN_NODES], off_until[TWIN_NODES];
    node_mask down, powering_down;
    sim_time last_scan, node_changes[2]; /* the latest, and one in the second before */
    sim_time suspend_minute;
    uint32_t suspended;

    bool changed, ended, submitted;
    sim_time last_full, last_batch, last_backfill;
};

/* ---- room.c ---- */

node_mask twin_partition(const struct twin *twin, uint32_t partition);
node_mask twin_possible(const struct twin *twin, const struct slurm_job *job);
job_mask twin_preemptable(const struct twin *twin, const struct slurm_job *job);
struct placement_plan twin_place(const struct twin *twin, const struct slurm_job *job, node_mask allowed,
                                 job_mask gone);

/* SIM_NEVER if there is none. */
sim_time twin_forecast(const struct twin *twin, const struct slurm_job *job, node_mask allowed,
                       struct placement_plan *plan);

/* Lists the jobs by `before`, and returns their number. */
typedef bool job_order(const struct twin *twin, const struct slurm_job *a, const struct slurm_job *b);
size_t twin_sorted(const struct twin *twin, job_mask jobs, job_order *before, sim_job *out);

/* ---- steps.c ---- */

void twin_note_node_change(struct twin *twin);
void twin_launch(struct twin *twin, struct slurm_job *job);
bool twin_start(struct twin *twin, struct slurm_job *job, node_mask allowed);
void twin_preempt(struct twin *twin, struct slurm_job *job, node_mask allowed);

/* Returns whether any job has given up its nodes. */
bool twin_evict(struct twin *twin);

/* ---- passes.c ---- */

void twin_main_pass(struct twin *twin, bool whole_queue);
void twin_backfill_pass(struct twin *twin);

#endif
