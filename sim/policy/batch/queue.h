/* The waiting jobs of fcfs and easy, kept in classes of like jobs so that a pass need not visit each job.
 *
 * Invariant: the jobs of a class keep their order among themselves for as long as they wait, in the queue's order and
 * in the backfill order alike, and their user's limits allow all of them or none. Under easy they also have one shape.
 * So the head of the queue is the first job of some class, and one refusal can answer for a whole class. */
#ifndef POLICY_BATCH_QUEUE_H
#define POLICY_BATCH_QUEUE_H

#include "base/names.h"
#include "policy/batch/order.h"
#include "policy/batch/user_limits.h"

/* How a job's expected end follows from its estimate. */
enum estimate_kind {
    ESTIMATE_LIMIT,   /* start + estimate */
    ESTIMATE_RUNTIME, /* it also depends on the nodes' speed */
    ESTIMATE_RERUN,   /* and on the work that it has saved */
    ESTIMATE_KINDS
};

struct batch_class;
typedef VECTOR(struct batch_class *) batch_class_list;

/* Unless an order or a limit reads sizes, the class of a family of shapes stands for all of them, and also keeps each
 * job in a part by shape.
 */
struct batch_class {
    uint32_t jobs;            /* an ordered set, in which a job's value is minus its estimate */
    uint32_t first;           /* its first entry, or ORDERED_EMPTY */
    struct ordered_key front; /* that job's place in the queue */
    uint32_t position;        /* in the queue's `in_use` or `in_windows`, or in the `parts` of its whole */
    uint32_t window;          /* the one that its jobs name, or SIM_NONE */
    uint32_t tasks;           /* of each job, if they have one shape */
    enum estimate_kind kind;
    struct sim_job_info like; /* one of its jobs */
    struct user_amounts demand;
    batch_class_list parts;    /* of a family: those with jobs */
    struct batch_class *whole; /* of a part: its family's class */
};

struct batch_queue {
    struct sim *sim;
    struct queue_order order;
    struct user_limits limits;
    struct ordered_pool pool;
    batch_class_list in_use;     /* the classes with jobs */
    batch_class_list in_windows; /* the same for jobs that name a window; each window is a queue of its own */
    struct batch_class *head;    /* the class of the first job that its user's limits allow, or NULL */

    bool by_shape, by_family;
    bool by_inputs; /* a class agrees in all that the orders read, and its set is ordered by submit time */
    bool is_plain;  /* neither that nor limits, so a class is found by shape, and `head` stays right between passes */
    struct batch_class **plain_classes; /* by shape and kind */

    struct names class_keys;
    VECTOR(struct batch_class *) keyed_classes; /* by index in class_keys */
    sim_job last_released;

    struct batch_entry {
        struct batch_class *class;
        uint32_t entry;
        uint32_t entry_in_whole;
    } * entries;          /* by job; NULL if no job can be withdrawn or be in a part */
    uint64_t *blocked_in; /* by window: the pass in which its first job did not fit */
    uint64_t passes;
};

/* Running out of memory, here and below, fails the run. The queue must not move, and is freed in either case. */
bool batch_queue_create(struct batch_queue *queue, struct sim *sim, bool backfills);
void batch_queue_free(struct batch_queue *queue);

/* The policy's hooks of the same names. The first returns the class that stands for the job, or NULL. */
struct batch_class *batch_queue_submit(struct batch_queue *queue, sim_job job);
void batch_queue_restore(struct batch_queue *queue, sim_job job);
void batch_queue_release(struct batch_queue *queue, sim_job job);
void batch_queue_withdraw(struct batch_queue *queue, sim_job job);
void batch_queue_diagnose(const struct batch_queue *queue, sim_job job, struct sim_hold *hold);
bool batch_queue_diagnose_resized(const struct batch_queue *queue, sim_job job, int64_t cpus, struct sim_hold *hold);

/* Brings the order and `head` up to date; each pass begins with it. */
void batch_queue_refresh(struct batch_queue *queue);

/* Starts the jobs that name windows, in order, until the first of each window does not fit. `started` is told of each
 * and must take it out. */
void batch_queue_serve_windows(struct batch_queue *queue,
                               void (*started)(void *context, struct batch_class *class, uint32_t entry),
                               void *context);

/* Says where a job that names a window stands. False, writing nothing, for other jobs. */
bool batch_queue_describe_window(const struct batch_queue *queue, sim_job job, char *text, size_t size);

/* Takes out a job that has been started. `head` is left as it was, until batch_queue_find_head(). */
void batch_queue_take(struct batch_queue *queue, struct batch_class *class, uint32_t entry);
void batch_queue_find_head(struct batch_queue *queue);

static inline bool batch_class_is_allowed(const struct batch_queue *queue, const struct batch_class *class)
{
    return user_limits_allow(&queue->limits, class->like.user, &class->demand);
}

/* An entry's place in the backfill order. */
struct ordered_key batch_queue_backfill_key(const struct batch_queue *queue, const struct batch_class *class,
                                            uint32_t entry);

/* The first entry of the class that comes after `passed` in the backfill order, or ORDERED_EMPTY. */
uint32_t batch_queue_first_after(const struct batch_queue *queue, const struct batch_class *class,
                                 struct ordered_key passed);

#endif
