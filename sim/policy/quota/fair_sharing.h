/* Dominant resource shares (DRS; pkg/cache/scheduler/fair_sharing.go). A node's share is what it borrows as a part of
 * what its parent can lend, for the resource where that is largest, divided by its weight.
 *
 * Invariant: after shares_rank(), each cohort lists exactly its children that borrow, the highest share first. */
#ifndef POLICY_QUOTA_FAIR_SHARING_H
#define POLICY_QUOTA_FAIR_SHARING_H

#include "base/vector.h"
#include "policy/quota/cache.h"

/* Compares as Kueue compares shares: unrounded, and with weight 0 above all others. 0 for one that does not borrow. */
typedef uint64_t fair_share;
#define SHARE_BEYOND_ALL UINT64_MAX

struct ranked_borrower {
    fair_share share;
    struct quota_node *node;
};

struct share_ranking {
    struct ranked_borrower *borrowers; /* of a cohort: its children that borrow, the highest share first */
    uint32_t borrower_count;
    uint32_t rank; /* among its parent's borrowers, or SIM_NONE */
    bool outdated;
    double remembered; /* past use, in thousandths of the tree; it adds to what the node borrows now */
};

struct fair_sharing {
    const struct quota_cache *cache;
    struct share_ranking *rankings; /* by node */
    struct quota_node **outdated;
    uint32_t outdated_count;
    bool all_outdated;
    uint64_t ranking_count; /* how often shares_rank() has run */
};

/* Memory is the run's. Returns false when out of it. */
bool shares_open(struct fair_sharing *shares, struct sim *sim, const struct quota_cache *cache);

/* With the children of all cohorts listed cohort by cohort, where this one's begin. */
static inline size_t shares_first_child(const struct fair_sharing *shares, const struct quota_node *cohort)
{
    return (size_t)(shares->rankings[cohort->index].borrowers - shares->rankings->borrowers);
}

/* The share that a node would have if it borrowed that much of each resource. */
fair_share share_with(const struct fair_sharing *shares, const struct quota_node *node, const int64_t *borrowed);

static inline fair_share share_of(const struct fair_sharing *shares, const struct quota_node *node)
{
    return share_with(shares, node, node->borrowed);
}

/* The same if a team's usage of one flavor changed by `amounts` times `sign`. */
fair_share share_after(const struct fair_sharing *shares, const struct quota_node *team, uint32_t flavor,
                       const int64_t *amounts, int sign);

/* Notes that a team's usage has changed. Ranks are brought up to date only when they are needed. */
static inline void shares_touch(struct fair_sharing *shares, struct quota_node *team)
{
    for (struct quota_node *node = team; node->parent && !shares->rankings[node->index].outdated; node = node->parent) {
        shares->rankings[node->index].outdated = true;
        shares->outdated[shares->outdated_count++] = node;
    }
}

void shares_rank(struct fair_sharing *shares);

#endif
