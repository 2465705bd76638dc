/* The Slurm policy written plainly: it wakes every second, runs every pass in full, and remembers nothing about room or
 * about what is in use of a limit. It shares with the real one only the settings, the priorities, the checks at
 * submission, and which limits hold for a job. */
#ifndef TESTS_POLICY_SLURM_TWIN_H
#define TESTS_POLICY_SLURM_TWIN_H

#include "policy/slurm/partitions.h"
#include "policy/slurm/priority.h"
#include "policy/slurm/submission.h"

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
    struct acct_limits limits;
    struct pending_counts counts;
    struct submission submission;
    struct fair_tree tree;
    struct job_table reader;

    /* A job has up to two entries. The one that started it is in `jobs`. */
    struct slurm_job jobs[TWIN_JOBS], second[TWIN_JOBS];
    job_mask has_second;
    uint32_t overlaps[TWIN_JOBS]; /* how many windows a waiting job's entries reach into */
    uint8_t cores[TWIN_JOBS][TWIN_NODES];
    job_mask suspended;
    job_mask yielding; /* whose cores twin_place() counts as free */
    struct placement_plan placements[TWIN_JOBS];
    job_mask known, waiting, placed;
    sim_job evictor[TWIN_JOBS];
    job_mask to_evict;

    uint32_t first_node, node_count;
    sim_time idle_until[TWIN_NODES], off_until[TWIN_NODES];
    node_mask down, powering_down;
    sim_time last_scan, node_changes[2]; /* the latest, and one in the second before */
    double powered_down;                 /* the count that SuspendRate caps */

    bool changed, ended, asked;
    sim_time last_full, last_main, last_backfill, last_tried, last_seen;
};

/* ---- room.c ---- */

node_mask twin_partition(const struct twin *twin, uint32_t partition);
node_mask twin_possible(const struct twin *twin, const struct slurm_job *job);
job_mask twin_preemptable(const struct twin *twin, const struct slurm_job *job);
struct placement_plan twin_place(const struct twin *twin, const struct slurm_job *job, node_mask allowed,
                                 job_mask gone);

/* SIM_NEVER if there is none. */
sim_time twin_forecast(struct twin *twin, const struct slurm_job *job, node_mask allowed, struct placement_plan *plan);

/* Lists the jobs by `before`, and returns their number. */
typedef bool job_order(const struct twin *twin, const struct slurm_job *a, const struct slurm_job *b);
size_t twin_sorted(const struct twin *twin, job_mask jobs, job_order *before, sim_job *out);

/* ---- rules.c ---- */

/* The first limit that the job would pass on these nodes, or with 0, on as many new ones as it needs. */
const struct acct_limit *twin_limit(const struct twin *twin, const struct slurm_job *job, node_mask nodes);

/* The nodes that each limit on nodes with no room for the job counts already. */
node_mask twin_counted_nodes(const struct twin *twin, const struct slurm_job *job);

bool twin_throttled(const struct twin *twin, const struct slurm_job *job);
node_mask twin_window_nodes(const struct twin *twin, uint32_t window);
bool twin_overlaps(const struct twin *twin, const struct slurm_job *job, uint32_t window, sim_time at);
sim_time twin_window_end(const struct twin *twin, uint32_t window);

/* The nodes that the windows leave to the job. */
node_mask twin_left_by_windows(const struct twin *twin, const struct slurm_job *job, sim_time at);

/* ---- gang.c ---- */

job_mask twin_suspendable(const struct twin *twin, const struct slurm_job *job);

/* The room for the job on a node, and its free CPUs, with twin->yielding. */
uint32_t twin_gang_room(const struct twin *twin, const struct slurm_job *job, uint32_t node, job_mask gone,
                        int64_t *cpus);

/* Sets twin->yielding to the jobs that it would have to suspend to fit, or to none if that is no help. */
void twin_choose_yielding(struct twin *twin, const struct slurm_job *job, node_mask allowed);
void twin_take_cores(struct twin *twin, const struct slurm_job *job);
void twin_resume(struct twin *twin);

/* ---- steps.c ---- */

enum twin_start { TWIN_STARTED, TWIN_NO_ROOM, TWIN_OVER_NODE_LIMIT };

void twin_note_node_change(struct twin *twin);
void twin_launch(struct twin *twin, struct slurm_job *job);
enum twin_start twin_start(struct twin *twin, struct slurm_job *job, node_mask allowed);
void twin_preempt(struct twin *twin, struct slurm_job *job, node_mask allowed);

/* Returns whether any job has given up its nodes. */
bool twin_evict(struct twin *twin);

/* ---- passes.c ---- */

enum { TWIN_PARTITIONS = 4 };

/* The entries that a pass has yet to take. */
struct twin_entries {
    job_mask first, second;
    bool array_skipped[TWIN_JOBS][TWIN_PARTITIONS];
};

struct slurm_job *twin_take_first(struct twin *twin, struct twin_entries *left);
void twin_skip_rest_of_array(struct twin_entries *left, const struct slurm_job *job);
bool twin_is_firm(const struct acct_limit *limit);
bool twin_fits_when_empty(const struct twin *twin, const struct slurm_job *job, node_mask allowed);
void twin_main_pass(struct twin *twin, bool whole_queue);

/* ---- backfill.c ---- */

void twin_backfill_pass(struct twin *twin);

#endif
