/* The nodes of one run and what is free on them, indexed for placement. Knows nothing of time or of jobs' lives. */
#ifndef CLUSTER_CLUSTER_H
#define CLUSTER_CLUSTER_H

#include "base/bitset.h"
#include "base/ordered.h"
#include "cluster/layout.h"
#include "cluster/resources.h"
#include "cluster/rules.h"
#include "model/variant.h"

/* The nodes of a group that take jobs and are in one state: SIM_NODE_READY or SIM_NODE_BOOTING. */
struct free_index {
    struct bitset idle; /* numbered from the nodeset's first node */
    uint32_t partial;   /* an ordered set of the nodes that are in use and have something useful left */
    uint32_t node_count;
    int64_t free[SIM_RESOURCES];
};
enum { UP_STATES = SIM_NODE_BOOTING + 1 };

/* The machines of one type in one nodeset. */
struct node_group {
    uint32_t nodeset, type, first_node, weight;
    int32_t size[SIM_RESOURCES]; /* what jobs can get of one; no whole GPUs where they are cut up */
    uint32_t machines;           /* now, in any state */
    uint32_t most;               /* ever */
    double price;
    bool fallback;
    struct sim_node_rules rules;
    const int32_t *countables; /* of one machine, by countable of nodes; NULL if the variant has none */
    int64_t *countables_held;  /* on all its machines */
    struct free_index by_state[UP_STATES];
};

/* A nodeset's places for machines. */
struct nodeset_state {
    uint32_t first_node, node_count;
    uint32_t first_group, group_count;
    struct bitset off; /* dynamic nodes that may be requested, numbered from first_node */
    uint32_t missing;  /* nodes with no machine that are not drained: off, in repair, or not to be had */
    uint32_t usable;   /* the most that are ever not drained */
    bool fallback_barred;
    bool out_of_service; /* before its start, or after its end */
};

/* How many machines of a type, or of a compute resource, the cluster holds and may hold. */
struct capacity_limit {
    uint32_t held, limit;
    uint32_t peak; /* the highest limit from now on */
};

struct cluster {
    const struct variant *variant;
    struct arena arena;
    bool out_of_memory;

    const struct selection_rule *rule; /* the scenario's placement, in whose order the indexes are kept */
    struct selector *selector;
    struct common_tasks *common_tasks; /* only for a rule that weighs fragmentation */
    struct domain_state *domains;      /* NULL if there is no topology, and nothing goes by domains */

    uint32_t *log; /* the nodes of the latest changes, in a ring; NULL unless it was asked for */
    uint64_t log_mask, changes;

    uint32_t node_count, group_count;
    uint32_t booting; /* nodes in that state */
    struct node_resources resources;
    uint32_t *group_of; /* by node; SIM_NONE with no machine */
    uint32_t *item_of;  /* by node: its entry in its index's `partial`, or ORDERED_EMPTY */
    sim_node_word *off; /* the nodes in state SIM_NODE_OFF */
    struct node_group *groups;
    struct nodeset_state *nodesets;
    struct capacity_limit *types, *computes;
    int64_t *countables_held; /* by countable, of those that belong to the cluster */
    struct ordered_pool index;
    bool lists_partial;                      /* the sets `partial` stay empty until they are first walked */
    int32_t least_need[SIM_BASIC_RESOURCES]; /* a node with less than this free is of use to no job */
    uint64_t gains;                          /* counts the changes that may have made room */

    uint32_t places;      /* above 0 while a count of places decides what fits */
    uint32_t free_places; /* kept at all times, but true only then */
    bool counts_only;     /* forecasts go by that count */
    bool by_ranges;       /* a node that one job fills leaves the idle set, but its own record is left untouched */
    bool anonymous;       /* placements go by the count too, so that no node is touched */
    bool elastic;         /* some nodes are dynamic */

    uint32_t *offer_scratch; /* by eligible group, for provider_offer */
};

/* Every node begins SIM_NODE_DOWN, with no machine. False when out of memory; free it in either case. */
bool cluster_create(struct cluster *cluster, const struct variant *variant);
void cluster_free(struct cluster *cluster);

/* Whether the group's machines are of an instance type or flavor. */
static inline bool group_is_of(const struct cluster *cluster, uint32_t group, uint32_t type)
{
    const struct flavor *flavor = cluster->variant->types[type].flavor;
    return flavor ? flavor->covers[group] : cluster->groups[group].type == type;
}

/* Has changes of nodes logged from now on. False when out of memory. */
bool cluster_keep_log(struct cluster *cluster);

/* Counts a machine of the group with that index against the provider's limits (sign 1), or no longer (-1). */
void cluster_count_machine(struct cluster *cluster, uint32_t index, int sign);

/* Puts an empty machine of the group in a node, or takes an empty one out. The node is SIM_NODE_DOWN after each. */
void cluster_attach(struct cluster *cluster, uint32_t node, uint32_t group);
void cluster_detach(struct cluster *cluster, uint32_t node);
void cluster_set_state(struct cluster *cluster, uint32_t node, enum sim_node_state state);

/* Takes an allocation, which must have room, off its nodes (sign 1), or gives it back (-1). */
void cluster_charge(struct cluster *cluster, const struct job_layout *layout, const struct allocation *allocation,
                    int sign);

/* Makes up for what `by_ranges` has left out of the nodes' records (sign 1), or leaves it out again (-1). */
void cluster_charge_full_nodes(struct cluster *cluster, const struct job_layout *layout,
                               const struct allocation *allocation, int sign);

/* Walks, in the rule's order, the partly used nodes of an index that the layout allows and that have room for a task of
 * the task group. Begin with `after` = ORDERED_EMPTY. Returns the entry, whose key's id is the node, or ORDERED_EMPTY
 * at the end. */
uint32_t cluster_next_partial(struct cluster *cluster, const struct job_layout *layout,
                              const struct eligible_group *eligible, uint32_t task_group,
                              const struct free_index *free_index, uint32_t after);

/* The lowest member from `from` on that the layout allows, or BITSET_END. The set is numbered from `first_node`. */
static inline uint32_t next_allowed(const struct job_layout *layout, const struct bitset *set, uint32_t first_node,
                                    uint32_t from)
{
    uint32_t at = bitset_next(set, from);
    while (at != BITSET_END && !layout_allows(layout, first_node + at))
        at =
            bitset_next(set, sim_set_next(layout->allowed, first_node + at, first_node + set->size, true) - first_node);
    return at;
}

uint32_t count_in_mask(const sim_node_word *mask, const struct bitset *set, uint32_t first_node);

/* How many of its members the layout allows. */
static inline uint32_t count_allowed(const struct job_layout *layout, const struct bitset *set, uint32_t first_node)
{
    return layout->allowed && set->count ? count_in_mask(layout->allowed, set, first_node) : set->count;
}

#endif
