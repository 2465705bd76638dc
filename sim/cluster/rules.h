/* The rules by which nodes are chosen: one constant table for each placement, and for each of Slurm's choices. A rule
 * only prefers, so that whether a job fits does not depend on it. Slurm's topology plugins are the exception. */
#ifndef CLUSTER_RULES_H
#define CLUSTER_RULES_H

#include "base/ordered.h"
#include "cluster/layout.h"
#include "model/variant.h"
#include "simcluster/select.h"

enum node_order {
    ORDER_FULLEST_FIRST, /* by free GPUs, then CPUs, then memory */
    ORDER_EMPTIEST_FIRST,
    ORDER_BY_NUMBER,
};

static inline int64_t gpus_then_cpus(int32_t gpus, int32_t cpus)
{
    return (int64_t)gpus << 32 | cpus;
}

/* Where a node with that much free stands in the order. */
static inline struct ordered_key rank_in_order(enum node_order order, const int32_t free[], uint32_t node)
{
    const int64_t major = gpus_then_cpus(free[SIM_GPU], free[SIM_CPU]);
    if (order == ORDER_FULLEST_FIRST)
        return (struct ordered_key){major, (uint32_t)free[SIM_MEMORY], node};
    if (order == ORDER_EMPTIEST_FIRST)
        return (struct ordered_key){-major, ~(uint32_t)free[SIM_MEMORY], node};
    return (struct ordered_key){.id = node};
}

/* The members of `set` from `first` up to, and not including, `end`. */
struct node_subset {
    const sim_node_word *set;
    uint32_t first, end;
};

struct selection;

struct selection_rule {
    enum node_order order;
    bool weighs_fragmentation; /* which then counts before the order */
    bool by_domains;           /* Kueue's topology-aware choice, for every job */
    bool has_own_domains;      /* it gives way to a job's requirements, and ignores its preference */
    /* NULL, or whether take() may leave tasks over although there is room. The rule then needs the cluster's domains.
     */
    bool (*may_refuse)(const struct selection *selection);
    /* Adds up to `tasks` tasks on those nodes to the selection, and returns how many are left. */
    uint32_t (*take)(const struct selection *selection, struct node_subset nodes, uint32_t tasks);
};

const struct selection_rule *rule_of_placement(enum placement placement);

/* `placement` stands for SIM_SELECT_PLACEMENT. NULL if there is no such rule. */
const struct selection_rule *rule_of_view(const struct selection_rule *placement, enum sim_select_rule rule);

/* Whether a node must be ranked again after each task that it takes. If not, it is filled before the next. */
static inline bool rule_reranks(const struct selection_rule *rule, const struct job_layout *layout)
{
    return !layout->exclusive && (rule->weighs_fragmentation ||
                                  (rule->order == ORDER_EMPTIEST_FIRST && !layout->distinct && layout->tasks > 1));
}

#endif
