/* The eligible jobs, in the order in which the passes take them: build_job_queue() and sort_job_queue2() in
 * src/slurmctld/job_scheduler.c. Slurm builds the queue for each pass; here it is kept sorted.
 *
 * "A job that may preempt the other goes first" is no total order among QOSs. So under preempt/qos each QOS has a queue
 * of its own, and the next job is the best among the QOSs that no QOS with jobs left may preempt.
 * Invariant: each of those queues is sorted by the priorities of one tick. */
#ifndef POLICY_SLURM_JOB_QUEUE_H
#define POLICY_SLURM_JOB_QUEUE_H

#include "policy/slurm/priority.h"

struct qos_queue {
    VECTOR(struct sort_key) jobs; /* sorted from `head` on; the item is a slot */
    size_t head;
};

struct job_queue {
    const struct job_table *jobs;
    struct qos_queue *by_qos;
    uint32_t qos_count;
    size_t count;
    sim_time tick; /* that the priorities are of */
};

/* A place in the queue: how many jobs of each QOS have been passed. Only job_queue_remove() may change the queue under
 * it. */
typedef size_t *job_queue_cursor;

/* Those that return bool or a pointer give false or NULL when out of memory. */
bool job_queue_init(struct job_queue *queue, const struct job_table *jobs);
void job_queue_free(struct job_queue *queue);
bool job_queue_add(struct job_queue *queue, struct slurm_job *job);

/* Gives every job its priority as of the tree's latest tick, unless that has been done. */
void job_queue_reprioritize(struct job_queue *queue, struct fair_tree *tree);

/* Memory is the run's. */
job_queue_cursor job_queue_cursor_create(const struct job_queue *queue);
void job_queue_rewind(const struct job_queue *queue, job_queue_cursor cursor);

/* NULL at the end. */
struct slurm_job *job_queue_next(const struct job_queue *queue, job_queue_cursor cursor);

/* The cursor, which may be NULL, keeps its place. */
void job_queue_remove(struct job_queue *queue, const struct slurm_job *job, job_queue_cursor cursor);

#endif
