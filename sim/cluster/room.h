/* Room by domain: how many of a job's largest tasks each vertex of the domain tree has room for, and whether that meets
 * what the job asks of the topology (Kueue's pkg/cache/scheduler/tas_flavor_snapshot.go, fillInCounts).
 *
 * A table of room is an array by vertex. Its invariant is that a domain's entry is the sum of its children's. */
#ifndef CLUSTER_ROOM_H
#define CLUSTER_ROOM_H

#include "base/names.h"
#include "cluster/cluster.h"
#include "cluster/domains.h"

/* What the selector keeps for domains. It is made once some job or the placement needs it. */
struct domain_state {
    const struct domain_tree *tree;
    int64_t *scratch[2];         /* tables */
    int64_t *slices;             /* by vertex; see room_slices() */
    int64_t *placed;             /* a table that is all 0 between uses */
    int64_t *counts, *distances; /* by vertex, for Slurm's rules */
    struct sim_span *picks;      /* and their nodes so far; `count` is the room that each had */
    uint32_t pick_count;

    /* Tables of the present, one for each class of task that is in use. Each catches up on the log when it is read. */
    struct names classes;
    VECTOR(uint32_t) table_of; /* by class and reach; may be out of date */
    struct present_table *tables;
    uint32_t table_count, most_tables, next_reused;

    VECTOR(uint32_t) supplied;            /* groups, while new nodes are counted */
    VECTOR(struct domain_share) lists[2]; /* for choosing */
    sim_node_word *within;                /* empty between uses */
};

/* Sets the cluster's `domains`, if that is NULL. Running out of memory, here and below, sets the cluster's flag; this
 * call then returns false. */
bool domain_state_create(struct cluster *cluster);
void domain_state_free(struct domain_state *state);

/* A zeroed table in the cluster's arena, or NULL. */
int64_t *room_table_create(struct cluster *cluster);
void room_table_copy(const struct domain_tree *tree, int64_t *to, const int64_t *from);

static inline void room_add(const struct domain_tree *tree, int64_t *room, uint32_t node, int64_t more)
{
    for (uint32_t vertex = node; more && vertex != SIM_NONE; vertex = tree->vertices[vertex].parent)
        room[vertex] += more;
}

/* Works out the domains' entries from the nodes'. */
void room_sum_up(const struct domain_tree *tree, int64_t *room);

/* The slices that each vertex at or above the slice level has room for. Valid until the next call. */
const int64_t *room_slices(const struct domain_state *state, const struct job_layout *layout, const int64_t *room);

bool room_suffices(const struct domain_state *state, const struct job_layout *layout, const int64_t *room);

/* Layouts of one class have the same room on every node. */
uint32_t room_class_of(struct cluster *cluster, const struct job_layout *layout);

/* The room on ready nodes, or with a greater reach on booting ones too.  It holds until the cluster changes, or another
 * class is asked about. */
const int64_t *room_at_present(struct cluster *cluster, const struct job_layout *layout, enum node_reach reach);

/* `room`, and the room on those nodes that are off and that the provider would supply together. A job that must stay in
 * one domain may have the whole supply in each. Nodes in `withheld`, which may be NULL, use up supply but give no room.
 * The result is the first scratch table. */
const int64_t *room_with_new_nodes(struct cluster *cluster, const struct job_layout *layout, const int64_t *room,
                                   const sim_node_word *withheld);

/* The room on ready and booting nodes if they had no jobs. The result is the second scratch table. */
const int64_t *room_without_jobs(struct cluster *cluster, const struct job_layout *layout);

/* The room if every node were there and empty. The result is the first scratch table. */
const int64_t *room_when_empty(struct cluster *cluster, const struct job_layout *layout);

#endif
