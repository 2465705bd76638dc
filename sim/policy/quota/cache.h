/* Kueue's quota arithmetic (pkg/cache/scheduler/resource_node.go): trees whose leaves are teams and whose inner nodes
 * are cohorts, and what each node uses, keeps for itself and may borrow.
 *
 * A flavor is an instance type that some quota names. A cell is one resource of one flavor, Kueue's FlavorResource.
 * Amounts are arrays of cache.resource_count numbers, in which 0 means that the resource is not asked for.
 *
 * Invariant: in each cell, a cohort's usage is the sum of what its children use beyond their local quota, and its
 * subtree quota is its nominal quota and what its children lend. */
#ifndef POLICY_QUOTA_CACHE_H
#define POLICY_QUOTA_CACHE_H

#include "simcluster/policy.h"

/* A resource is an enum sim_resource, or SIM_RESOURCES plus the number of a countable. */
enum { QUOTA_RESOURCES = SIM_RESOURCES + SIM_MOST_COUNTABLES };

/* A bit for each resource, or for each position of an amount. */
typedef uint64_t resource_set;
#define ALL_RESOURCES UINT64_MAX

struct quota_cell {
    int64_t usage;
    int64_t subtree_quota;
    int64_t local_quota; /* the part of that which is never lent */
    int64_t limit;       /* the subtree quota and the borrowing limit; of a root, the subtree quota */
    int64_t nominal;
};

/* A team or a cohort. */
struct quota_node {
    struct quota_node *parent, *root;
    struct quota_cell *cells;
    uint32_t index;  /* its number as a holder of quota */
    uint32_t height; /* 0 for a team */
    double weight;
    int64_t borrowed[QUOTA_RESOURCES]; /* over all flavors */
    double lendable[QUOTA_RESOURCES];  /* of a cohort: the most that it can reach, over all flavors */
};

struct quota_cache {
    struct quota_node *nodes;
    uint32_t team_count, node_count;
    struct quota_node **cohorts; /* each after all those below it */
    uint32_t cohort_count;

    uint32_t flavor_count, resource_count, cell_count;
    uint32_t *flavor_types;            /* by flavor */
    uint32_t *type_flavors;            /* by type; SIM_NONE where no quota names it */
    uint32_t counted[QUOTA_RESOURCES]; /* what each position of an amount stands for */

    struct quota_node *pool_holder; /* the root that lends unallocated capacity, or NULL */
    int64_t *allocated, *pool;      /* by cell: the sum of all quotas, and what nodes hold beyond it */
    bool *loaded;                   /* working space, by flavor */
};

/* Comes before cache_open(). Memory is the run's. False when out of it. */
bool cache_list_flavors(struct quota_cache *cache, struct sim *sim);

/* `counted` has the resources to count. Memory is the run's. False when out of it. */
bool cache_open(struct quota_cache *cache, struct sim *sim, resource_set counted);

/* Takes over the quotas, limits and weights after so many events, keeping what teams use. The pool is empty afterwards.
 */
void cache_load(struct quota_cache *cache, const struct sim *sim, uint32_t events);

/* Makes the pool of a flavor what `capacity` holds beyond all quotas. Returns whether that changed it. */
bool cache_set_capacity(struct quota_cache *cache, uint32_t flavor, const struct sim_amounts *capacity);

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline uint32_t first_cell(const struct quota_cache *cache, uint32_t flavor)
{
    return flavor * cache->resource_count;
}

static inline int64_t local_available(const struct quota_cell *cell)
{
    return larger(0, cell->local_quota - cell->usage);
}

static inline bool is_team(const struct quota_cache *cache, const struct quota_node *node)
{
    return node->index < cache->team_count;
}

/* Adds (sign 1) or takes away (-1) a team's usage. */
static inline void cache_add_usage(const struct quota_cache *cache, struct quota_node *team, uint32_t flavor,
                                   const int64_t *amounts, int sign)
{
    const uint32_t count = cache->resource_count;
    for (uint32_t r = 0; r < count; r++) {
        int64_t change = sign * amounts[r];
        for (struct quota_node *node = team; node && change; node = node->parent) {
            struct quota_cell *cell = &node->cells[flavor * count + r];
            const int64_t before = cell->usage, after = before + change;
            cell->usage = after;
            node->borrowed[r] += larger(after, cell->subtree_quota) - larger(before, cell->subtree_quota);
            change = larger(after, cell->local_quota) - larger(before, cell->local_quota);
        }
    }
}

/* What it can take now; negative while more is assumed than there is. */
static inline int64_t cache_available(const struct quota_node *node, uint32_t at)
{
    int64_t least = SIM_UNLIMITED, spare = 0;
    for (; node; node = node->parent) {
        const struct quota_cell *cell = &node->cells[at];
        least = smaller(least, spare + cell->limit - cell->usage);
        spare += local_available(cell);
    }
    return least;
}

/* What it could take if nothing were in use. */
static inline int64_t cache_potential(const struct quota_node *node, uint32_t at)
{
    int64_t least = SIM_UNLIMITED, kept = 0;
    for (; node; node = node->parent) {
        least = smaller(least, kept + node->cells[at].limit);
        kept += node->cells[at].local_quota;
    }
    return least;
}

static inline bool cache_fits(const struct quota_cache *cache, const struct quota_node *team, uint32_t flavor,
                              const int64_t *amounts)
{
    for (uint32_t r = 0; r < cache->resource_count; r++)
        if (amounts[r] && amounts[r] > cache_available(team, first_cell(cache, flavor) + r))
            return false;
    return true;
}

/* Whether it uses more than its subtree quota in any cell. */
static inline bool cache_is_borrowing(const struct quota_cache *cache, const struct quota_node *node)
{
    for (uint32_t r = 0; r < cache->resource_count; r++)
        if (node->borrowed[r])
            return true;
    return false;
}

/* The same for those cells of one flavor that have a bit in `resources`. */
static inline bool cache_borrows_in(const struct quota_cache *cache, const struct quota_node *node, uint32_t flavor,
                                    resource_set resources)
{
    const struct quota_cell *cells = &node->cells[first_cell(cache, flavor)];
    for (uint32_t r = 0; r < cache->resource_count; r++)
        if ((resources >> r & 1) && cells[r].usage > cells[r].subtree_quota)
            return true;
    return false;
}

/* A bit for each resource that is asked for. */
static inline resource_set cache_requested(const struct quota_cache *cache, const int64_t *amounts)
{
    resource_set resources = 0;
    for (uint32_t r = 0; r < cache->resource_count; r++)
        resources |= (resource_set)(amounts[r] > 0) << r;
    return resources;
}

/* The nearest node, from the team up, whose subtree quota covers the amount; else the root. Its height is Kueue's
 * borrowing level. */
const struct quota_node *cache_lender(const struct quota_node *team, uint32_t at, int64_t amount);

/* The highest borrowing level among the amounts. */
uint32_t cache_borrowing_level(const struct quota_cache *cache, const struct quota_node *team, uint32_t flavor,
                               const int64_t *amounts);

/* The nearest node whose own limit the amount would pass however much others lent, or NULL. */
const struct quota_node *cache_limiter(const struct quota_node *team, uint32_t at, int64_t amount);

#endif
