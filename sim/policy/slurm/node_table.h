/* The controller's bitmaps of nodes, as in src/slurmctld/node_mgr.c, and the room on a node with some jobs gone.
 *
 * Who is on each node is the engine's table (simcluster/occupancy.h), ordered by our end keys.
 * Invariant: whatever changes the room on a node, or the end of a job on it, adds the node to the log. */
#ifndef POLICY_SLURM_NODE_TABLE_H
#define POLICY_SLURM_NODE_TABLE_H

#include "policy/slurm/gang.h"

struct node_table {
    struct sim *sim;
    struct job_table *jobs;
    const struct sim_node *all;
    const struct sim_occupancy *occupancy;
    struct gang *gang; /* NULL unless jobs may be suspended */
    struct sim_nodeset_info *nodesets;
    uint32_t count, unavailable, nodeset_count;
    size_t words;
    bool elastic; /* some nodeset has dynamic nodes */

    sim_node_word *available; /* avail_node_bitmap: neither down nor powering down */
    sim_node_word *off;       /* available, but has to be woken */
    sim_node_word *powering_down;
    sim_node_word *partitions; /* see nodes_of_partition */

    /* The latest changes, so that what is derived from the nodes is brought up to date only when it is used. */
    uint32_t *log;
    uint64_t log_mask, changes;
    /* By preemptor, then node: `changes` after the latest that it cannot undo by preempting. NULL where every change
     * counts. */
    uint64_t **firm_changes;
    uint64_t supply_changes; /* counts what may have changed which nodes can be woken */
};

/* Memory is the run's. False once the run has failed. The table must not move. */
bool nodes_init(struct node_table *nodes, struct job_table *jobs);

/* An empty set in the run's memory, or NULL. */
sim_node_word *nodes_new_set(const struct node_table *nodes);

static inline const sim_node_word *nodes_of_partition(const struct node_table *nodes, uint32_t partition)
{
    return nodes->partitions + partition * nodes->words;
}

/* Takes in the node's state in the engine, and in `powering_down`. */
void nodes_update(struct node_table *nodes, uint32_t node);

/* A job has come to its nodes or left them, is expected to end at another time, or is about to lose its exemption. */
void nodes_log_job(struct node_table *nodes, const struct slurm_job *job);

/* Nodesets may draw on one supply, so that nodes which could each be woken cannot be woken together. This is the last
 * such node of the set, or SIM_NONE. */
uint32_t nodes_last_contested(const struct node_table *nodes, const sim_node_word *set);

/* The room for a job on an available node. */
struct sim_vacancy nodes_vacancy(const struct node_table *nodes, const struct slurm_job *job, uint32_t node,
                                 end_key gone);

/* The least `gone`, from GONE_PREEMPTABLE on, with which the node has room for a task; or NO_END_KEY. */
end_key nodes_usable_from(const struct node_table *nodes, const struct slurm_job *job, uint32_t node);

/* False if the node is as it was after the first `since` changes, once all that the preemptor may preempt is gone. */
static inline bool nodes_changed_for(const struct node_table *nodes, uint32_t preemptor, uint32_t node, uint64_t since)
{
    return since == 0 || !nodes->firm_changes[preemptor] || nodes->firm_changes[preemptor][node] > since;
}

/* Walks the nodes that changed after the first `since` changes, some perhaps twice; all of them if `since` is 0. */
struct changed_nodes {
    const uint32_t *log; /* NULL: all nodes */
    uint64_t mask, at, end;
};

static inline struct changed_nodes nodes_changed(const struct node_table *nodes, uint64_t since)
{
    if (since == 0 || nodes->changes - since >= nodes->count)
        return (struct changed_nodes){.end = nodes->count};
    return (struct changed_nodes){nodes->log, nodes->log_mask, since, nodes->changes};
}

static inline bool changed_next(struct changed_nodes *changed, uint32_t *node)
{
    if (changed->at == changed->end)
        return false;
    *node = changed->log ? changed->log[changed->at & changed->mask] : (uint32_t)changed->at;
    changed->at++;
    return true;
}

#endif
