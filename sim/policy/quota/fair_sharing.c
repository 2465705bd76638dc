#include "policy/quota/fair_sharing.h"

#include <math.h>
#include <string.h>

/* Doubles that are not negative order as their bits do, which leaves the sign bit to mark a weight of 0. */
#define WEIGHTLESS (UINT64_C(1) << 63)

bool shares_open(struct fair_sharing *shares, struct sim *sim, const struct quota_cache *cache)
{
    *shares = (struct fair_sharing){
        .cache = cache,
        .rankings = sim_allocate(sim, cache->node_count, sizeof(struct share_ranking)),
        .outdated = sim_allocate(sim, cache->node_count, sizeof(struct quota_node *)),
    };
    struct ranked_borrower *places = sim_allocate(sim, cache->node_count, sizeof(struct ranked_borrower));
    if (sim_has_failed(sim))
        return false;
    for (uint32_t i = 0; i < cache->node_count; i++)
        if (cache->nodes[i].parent)
            shares->rankings[cache->nodes[i].parent->index].borrower_count++;
    for (uint32_t i = 0; i < cache->node_count; i++) {
        const uint32_t children = shares->rankings[i].borrower_count;
        shares->rankings[i] = (struct share_ranking){.borrowers = places, .rank = SIM_NONE};
        places += children;
    }
    return true;
}

fair_share share_with(const struct fair_sharing *shares, const struct quota_node *node, const int64_t *borrowed)
{
    if (!node->parent)
        return 0;
    double ratio = 0;
    for (uint32_t r = 0; r < shares->cache->resource_count; r++) {
        if (borrowed[r] > 0 && node->parent->lendable[r] > 0) {
            const double part = (double)borrowed[r] * 1000.0 / node->parent->lendable[r];
            ratio = part > ratio ? part : ratio;
        }
    }
    if (ratio == 0)
        return 0;
    ratio += shares->rankings[node->index].remembered;
    const double value = node->weight > 0 ? ratio / node->weight : ratio;
    fair_share share;
    memcpy(&share, &value, sizeof share);
    return node->weight > 0 ? share : share | WEIGHTLESS;
}

fair_share share_after(const struct fair_sharing *shares, const struct quota_node *team, uint32_t flavor,
                       const int64_t *amounts, int sign)
{
    const struct quota_cell *cells = &team->cells[first_cell(shares->cache, flavor)];
    int64_t borrowed[QUOTA_RESOURCES];
    for (uint32_t r = 0; r < shares->cache->resource_count; r++)
        borrowed[r] = team->borrowed[r] + larger(cells[r].usage + sign * amounts[r], cells[r].subtree_quota) -
                      larger(cells[r].usage, cells[r].subtree_quota);
    return share_with(shares, team, borrowed);
}

static void place(struct fair_sharing *shares, struct share_ranking *cohort, uint32_t rank,
                  struct ranked_borrower entry)
{
    cohort->borrowers[rank] = entry;
    shares->rankings[entry.node->index].rank = rank;
}

/* Shares change in small steps, so a node moves only a few places. */
static void rerank(struct fair_sharing *shares, struct quota_node *node)
{
    struct share_ranking *own = &shares->rankings[node->index], *cohort = &shares->rankings[node->parent->index];
    const bool borrows = cache_is_borrowing(shares->cache, node);
    if (!borrows && own->rank == SIM_NONE)
        return;
    const struct ranked_borrower entry = {share_of(shares, node), node};
    uint32_t rank = own->rank == SIM_NONE ? cohort->borrower_count++ : own->rank;
    for (; rank > 0 && cohort->borrowers[rank - 1].share < entry.share; rank--)
        place(shares, cohort, rank, cohort->borrowers[rank - 1]);
    for (; rank + 1 < cohort->borrower_count && (!borrows || cohort->borrowers[rank + 1].share > entry.share); rank++)
        place(shares, cohort, rank, cohort->borrowers[rank + 1]);
    place(shares, cohort, rank, entry);
    if (!borrows) {
        cohort->borrower_count--;
        own->rank = SIM_NONE;
    }
}

void shares_rank(struct fair_sharing *shares)
{
    shares->ranking_count++;
    if (shares->all_outdated) {
        shares->all_outdated = false;
        for (uint32_t i = 0; i < shares->cache->node_count; i++)
            shares_touch(shares, &shares->cache->nodes[i]);
    }
    while (shares->outdated_count) {
        struct quota_node *node = shares->outdated[--shares->outdated_count];
        shares->rankings[node->index].outdated = false;
        rerank(shares, node);
    }
}
