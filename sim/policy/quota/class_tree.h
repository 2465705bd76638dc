/* The equivalence classes of one team that have waiting jobs, in the order of the queue. Kueue keeps a heap of active
 * workloads and a map of inadmissible ones (pkg/cache/queue/cluster_queue.go). Here both are one balanced tree (a
 * treap), so that a long stretch of classes can be made inadmissible, or searched, without a visit to each.
 *
 * Invariant: each class sums up its subtree. A class is inadmissible if its stamp is the current `requeue`, or if it
 * lies in a subtree whose count says that all are. So a new `requeue` makes every class active at no cost. */
#ifndef POLICY_QUOTA_CLASS_TREE_H
#define POLICY_QUOTA_CLASS_TREE_H

#include "base/vector.h"
#include "simcluster/types.h"

struct queued_job {
    sim_time timestamp; /* its submit time, unless it was requeued with a later one */
    sim_job job;
};

static inline bool queued_before(struct queued_job a, struct queued_job b)
{
    return a.timestamp != b.timestamp ? a.timestamp < b.timestamp : a.job < b.job;
}

/* What a job asks for: by flavor, an array of amounts, or NULL where it cannot run. */
typedef const int64_t *const *flavor_demands;

struct class_subtree {
    uint32_t count;
    uint32_t inadmissible; /* holds only if `counted_in` is the current requeue */
    uint64_t counted_in;
    uint64_t groups; /* the bits of its classes' groups */
    int32_t lowest_priority;
    int64_t *least; /* by cell, the least that a class asks for; NULL if the team needs none (see size_groups.h) */
};

/* Jobs of one team and priority that ask for the same. They are tried, and found inadmissible, together. */
struct equivalence_class {
    struct equivalence_class *left, *right;
    struct queued_job first; /* with the priority, its place in the tree */
    int32_t priority;
    uint32_t heap_key;        /* balances the tree */
    uint64_t inadmissible_in; /* a requeue */
    uint64_t group_bit;
    struct class_subtree subtree;
    const int64_t *least; /* by cell; SIM_UNLIMITED on a flavor where it cannot run */

    VECTOR(struct queued_job) jobs; /* a heap of those that wait */
    flavor_demands demand;
    uint32_t min_tasks;      /* 0 unless its jobs may be admitted in part; `least` is then of that size */
    flavor_demands *reduced; /* by tasks above min_tasks; each is made on demand */
    const struct size_group *group;
    struct best_case *best_cases; /* by flavor; NULL until it first has to wait */
    uint64_t best_cases_in;       /* an epoch */
    sim_time viable_until;        /* a job that arrives from then on can never be admitted */
    uint32_t team;
    sim_job example;
};

/* Starts zeroed, apart from its last two members. */
struct class_tree {
    struct equivalence_class *root;
    const uint64_t *requeue; /* the current one of the team's cohort tree; never 0 */
    uint32_t cell_count;
};

void class_tree_insert(struct class_tree *tree, struct equivalence_class *class);
void class_tree_remove(struct class_tree *tree, struct equivalence_class *class);

static inline uint32_t class_tree_count(const struct class_tree *tree)
{
    return tree->root ? tree->root->subtree.count : 0;
}

static inline uint32_t active_in_subtree(const struct equivalence_class *top, uint64_t requeue)
{
    return !top ? 0 : top->subtree.count - (top->subtree.counted_in == requeue ? top->subtree.inadmissible : 0);
}

static inline uint32_t class_tree_active(const struct class_tree *tree)
{
    return active_in_subtree(tree->root, *tree->requeue);
}

/* The class must be in the tree. */
bool class_tree_is_active(const struct class_tree *tree, const struct equivalence_class *class);
void class_tree_set_inadmissible(struct class_tree *tree, struct equivalence_class *class);

/* Makes the first `count` active classes inadmissible, or all if there are fewer. */
void class_tree_set_first_inadmissible(struct class_tree *tree, uint64_t count);

/* NULL if there is none. */
struct equivalence_class *class_tree_first_active(const struct class_tree *tree);

/* The first class, active or not, of any of these groups; NULL if there is none. `*ahead` receives the number of
 * classes before it. */
struct equivalence_class *class_tree_first_of(const struct class_tree *tree, uint64_t groups, uint32_t *ahead);

struct class_filter {
    uint64_t groups;     /* only classes of these groups pass, */
    uint64_t low_groups; /* and of these, only those whose priority is at most `low_priority` */
    int64_t low_priority;
    /* Has the last word on a class, and may narrow the filter for the classes behind it. */
    bool (*accepts)(struct class_filter *filter, struct equivalence_class *class);
    /* Optional: false if nothing that asks for at least `least`, by cell, and has at most that priority can pass. */
    bool (*admits)(const struct class_filter *filter, const int64_t *least, int32_t priority);
};

/* The number of active classes before the first one that passes; all of them if none does. It may stop counting once it
 * has `enough`. */
uint32_t class_tree_count_refused(const struct class_tree *tree, struct class_filter *filter, uint64_t enough);

#endif
