/* The controller's picture of the nodes: which can be given out, who is on each and until when. */
#ifndef POLICY_SLURM_NODE_TABLE_H
#define POLICY_SLURM_NODE_TABLE_H

#include "policy/slurm/end_key.h"
#include "policy/slurm/job_table.h"
#include "policy/slurm/node_set.h"

/* A job on one node. */
struct tenant {
    end_key end;
    int32_t holds[SIM_BASIC_RESOURCES];
    uint32_t slot;
    uint32_t next; /* on the node, by end; 0 after the last */
    bool irregular;
};

struct node_table {
    struct sim *sim;
    const struct variant *variant;
    const struct job_table *jobs;
    const struct sim_node *all;
    const uint32_t *first_of; /* by nodeset */
    uint32_t count, unavailable;
    size_t words;
    bool elastic; /* some nodeset has dynamic nodes */

    node_word *available; /* neither down nor powering down */
    node_word *off;       /* available, but has to be woken */
    node_word *powering_down;
    node_word *partitions; /* see nodes_of_partition */

    uint32_t *first_tenant;
    end_key *last_end;             /* by node: that of its last tenant, or 0 */
    VECTOR(struct tenant) tenants; /* from 1 */
    uint32_t unused_tenant;

    /* The latest changes, so that what is derived from the nodes is brought up to date only when it is used. */
    uint32_t *log;
    uint64_t log_mask, changes;
    uint64_t supply_changes; /* counts what may have changed which nodes can be woken */
};

struct vacancy {
    uint32_t tasks; /* at most 1 where a job's tasks go on distinct nodes */
    int32_t cpus;
};

/* Those that return bool or a pointer give false or NULL when out of memory. */
bool nodes_init(struct node_table *nodes, const struct job_table *jobs);
void nodes_free(struct node_table *nodes);

/* An empty set in the run's memory. */
node_word *nodes_new_set(const struct node_table *nodes);

static inline const node_word *nodes_of_partition(const struct node_table *nodes, uint32_t partition)
{
    return nodes->partitions + partition * nodes->words;
}

/* Takes in the node's state in the engine, and in `powering_down`. */
void nodes_update(struct node_table *nodes, uint32_t node);

/* Puts a job on its spans, or takes it off. */
bool nodes_occupy(struct node_table *nodes, const struct slurm_job *job);
void nodes_vacate(struct node_table *nodes, const struct slurm_job *job);

/* What jobs can get of it; one that is off counts as its nodeset's first type. */
const int32_t *nodes_size(const struct node_table *nodes, uint32_t node);

/* Nodesets may draw on one supply, so that nodes which could each be woken cannot be woken together. This is the last
 * such node of the set, or SIM_NONE. */
uint32_t nodes_last_contested(const struct node_table *nodes, const node_word *set);

/* The room for a job on an available node. */
struct vacancy nodes_vacancy(const struct node_table *nodes, const struct slurm_job *job, uint32_t node, end_key gone);

/* The least `gone`, from GONE_PREEMPTABLE on, with which the node has room for a task; or NO_DEPARTURE. */
end_key nodes_usable_from(const struct node_table *nodes, const struct slurm_job *job, uint32_t node);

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
