/* Power saving: the scans that power idle nodes down and let them be woken again, and the rates of both. It is
 * _do_power_work() in src/slurmctld/power_save.c.
 *
 * Invariant: a node is in at most one of the sets `idle`, `overdue` and `powering_down`. */
#ifndef POLICY_SLURM_POWER_SAVE_H
#define POLICY_SLURM_POWER_SAVE_H

#include "base/ordered.h"
#include "policy/slurm/node_table.h"

/* Each rate caps a count of nodes, which decays at every scan. Nodes are woken at scans that may still lie ahead. */
struct resume_count {
    double nodes;
    sim_time scan; /* the latest that wakes a node */
};

struct power_save {
    struct node_table *nodes;
    const struct slurm_config *config;
    sim_time last_scan;
    sim_time prompted_scan; /* in the second after a change; SIM_NEVER if there was none */
    struct ordered_pool pool;
    uint32_t idle, powering_down; /* ordered sets of nodes, by when their timeout is over */
    uint32_t *item_of;            /* by node: its entry in one of them */
    sim_node_word *overdue;       /* idle for long enough, but held up by SuspendRate */
    bool any_overdue;
    double suspended; /* as of `counted_at` */
    sim_time counted_at;
    struct resume_count resumed;
};

/* Those that return bool give false when out of memory, unless they say otherwise. */
bool power_init(struct power_save *power, struct node_table *nodes);
void power_free(struct power_save *power);

/* Some node has changed its state, or a job has come or gone on it. */
void power_note_change(struct power_save *power, sim_time now);

/* The engine has changed the node's state. */
void power_update(struct power_save *power, uint32_t node, sim_time now);

/* A dynamic node will have been idle for its timeout at `due`, unless it gets a job. */
bool power_note_idle(struct power_save *power, uint32_t node, sim_time due);

/* Counts the chosen nodes that are off against ResumeRate in *resumed, and says when the last can be up; 0 if the rate
 * holds up none. */
sim_time power_plan_resume(const struct power_save *power, const sim_node_word *chosen, sim_time now,
                           struct resume_count *resumed);

/* What is left of such a count after that time, with a scan every 10 s and one at the end. */
double power_decayed(double count, sim_time span);

/* Scans if a scan is due. Returns whether a node was powered down or can be woken again. */
bool power_scan(struct power_save *power, sim_time now);

/* The next scan that may find something to do, or SIM_NEVER. */
sim_time power_next_scan(const struct power_save *power, sim_time now);

#endif
