/* The eligible jobs, in the order in which the passes take them: build_job_queue() and sort_job_queue2() in
 * src/slurmctld/job_scheduler.c. Slurm sorts the whole queue for each pass; here only as much is sorted as is read.
 *
 * Entries whose priorities differ by age alone never pass one another, so they form a lane. A tick gives a new priority
 * to the first of each lane, and the others stay hidden until the one ahead of them has been read.
 *
 * "A job that may preempt the other goes first" is no total order among QOSs. So under preempt/qos each QOS has a queue
 * of its own, and the next job is the best among the QOSs that no QOS with jobs left may preempt.
 * Invariant: by the priorities of one tick, the front is sorted and comes before all other entries. Each of those is in
 * the heap, or hidden in a lane behind one that is. */
#ifndef POLICY_SLURM_JOB_QUEUE_H
#define POLICY_SLURM_JOB_QUEUE_H

#include "policy/slurm/job_lanes.h"
#include "policy/slurm/priority.h"

/* The item of a key is a slot. Both arrays have room for all entries. */
struct qos_queue {
    VECTOR(struct sort_key) front; /* from `head` on */
    size_t head;
    VECTOR(struct sort_key) heap;
    size_t count;
};

struct job_queue {
    const struct job_table *jobs;
    struct fair_tree *tree;
    struct qos_queue *by_qos;
    uint32_t qos_count;
    size_t count;
    sim_time tick; /* that the priorities are of */
    struct job_lanes lanes;
};

/* A place in the queue: how many jobs of each QOS have been passed. Only job_queue_remove() may change the queue under
 * it. */
typedef size_t *job_queue_cursor;

/* Those that return bool or a pointer give false or NULL when out of memory. */
bool job_queue_init(struct job_queue *queue, const struct job_table *jobs, struct fair_tree *tree);
void job_queue_free(struct job_queue *queue);

/* Nothing that its priority depends on may change until it is removed. */
bool job_queue_add(struct job_queue *queue, struct slurm_job *job);

/* The cursor, which may be NULL, keeps its place. The job's priority is left up to date. */
void job_queue_remove(struct job_queue *queue, struct slurm_job *job, job_queue_cursor cursor);

/* Orders the queue by the priorities of the tree's latest tick, unless that has been done. */
void job_queue_reprioritize(struct job_queue *queue);

/* Memory is the run's. */
job_queue_cursor job_queue_cursor_create(const struct job_queue *queue);
void job_queue_rewind(const struct job_queue *queue, job_queue_cursor cursor);

/* NULL at the end. */
struct slurm_job *job_queue_next(struct job_queue *queue, job_queue_cursor cursor);

/* Whether the test holds for some entry from the cursor on. They are tried in no particular order. */
bool job_queue_any(const struct job_queue *queue, const size_t *cursor,
                   bool (*test)(void *context, const struct slurm_job *job), void *context);

#endif
