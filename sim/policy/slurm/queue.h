/* The eligible jobs, in the order in which the passes take them.
 *
 * "A job that may preempt the other goes first" is no total order among QOSs. So under preempt/qos each QOS has a
 * lane, and the next job is the best among the lanes that no lane with jobs left may preempt. */
#ifndef POLICY_SLURM_QUEUE_H
#define POLICY_SLURM_QUEUE_H

#include "policy/slurm/priority.h"

struct lane {
    VECTOR(struct sortable) jobs; /* sorted from `head` on; the item is a slot */
    size_t head;
};

struct queue {
    const struct jobs *jobs;
    struct lane *lanes;
    uint32_t lane_count;
    size_t count;
    sim_time tick; /* that the priorities are of */
    VECTOR(struct sortable) spare;
};

/* A place in the queue: how many jobs of each lane have been passed. Only queue_take() may change the queue under it.
 */
typedef size_t *queue_cursor;

/* Those that return bool or a pointer give false or NULL when out of memory. */
bool queue_init(struct queue *queue, const struct jobs *jobs);
void slurm_queue_free(struct queue *queue);
bool slurm_queue_add(struct queue *queue, const struct slurm_job *job);

/* Gives every job its priority as of the tree's latest tick, unless that has been done. */
void queue_reprioritize(struct queue *queue, struct fair_tree *tree);

/* Memory is the run's. */
queue_cursor queue_cursor_create(const struct queue *queue);
void queue_rewind(const struct queue *queue, queue_cursor cursor);

/* NULL at the end. */
struct slurm_job *queue_next(const struct queue *queue, queue_cursor cursor);

/* Removes the job that the cursor has just given. */
void queue_take(struct queue *queue, const struct slurm_job *job, queue_cursor cursor);

#endif
