/* One team's pending workloads (pkg/cache/queue/cluster_queue.go). A workload is active or inadmissible, and the first
 * active one is the team's head.
 *
 * Invariant: a class is in the tree exactly while it has a waiting job. The sticky job, if there is one, waits. */
#ifndef POLICY_QUOTA_QUEUE_H
#define POLICY_QUOTA_QUEUE_H

#include "policy/quota/class_tree.h"

/* Where a job's next scan of its team's flavors begins, if not at the first: Kueue's LastAssignment. */
struct last_assignment {
    uint64_t set_in; /* a cycle */
    sim_job job;
    uint32_t next_flavor; /* a position among the team's flavors */
};

struct queue_head {
    struct equivalence_class *class; /* NULL if there is none */
    struct queued_job queued;
};

/* Starts zeroed, apart from what its tree needs. */
struct pending_queue {
    struct class_tree classes;
    struct queue_head sticky; /* goes first, because it has preempted others */
    VECTOR(struct last_assignment) last_assignments;
    uint64_t changed_in; /* the last cycle in or after which one of the team's jobs was admitted or released */
};

/* Returns false when out of memory. */
bool queue_add(struct pending_queue *queue, struct equivalence_class *class, struct queued_job job);

/* Returns false if the job was not in the queue. */
bool queue_remove(struct pending_queue *queue, struct equivalence_class *class, sim_job job);

struct queue_head queue_head(const struct pending_queue *queue);

/* Where the job's scan begins in that cycle; 0 if Kueue would find its last assignment outdated. */
uint32_t queue_next_flavor(const struct pending_queue *queue, sim_job job, uint64_t cycle);

/* Returns false when out of memory. */
bool queue_set_next_flavor(struct pending_queue *queue, sim_job job, uint32_t position, uint64_t cycle);

#endif
