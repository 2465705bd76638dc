/* Fair shares, and each cohort's borrowers ranked by them. */
#ifndef POLICY_QUOTA_SHARES_H
#define POLICY_QUOTA_SHARES_H

#include "base/vector.h"
#include "policy/quota/books.h"

/* Compares as Kueue compares shares: unrounded, and with weight 0 above all others. 0 for one that does not borrow. */
typedef uint64_t fair_share;
#define SHARE_BEYOND_ALL UINT64_MAX

struct ranked {
    fair_share share;
    struct member *member;
};

struct standing {
    struct ranked *borrowers; /* of a cohort: its children that borrow, the highest share first */
    uint32_t borrower_count;
    uint32_t rank; /* among its parent's borrowers, or SIM_NONE */
    bool outdated;
    double remembered; /* past use, in thousandths of the tree; it adds to what the member borrows now */
};

struct shares {
    const struct books *books;
    struct standing *standings; /* by member */
    struct member **outdated;
    uint32_t outdated_count;
    bool all_outdated;
};

/* Memory is the run's. Returns false when out of it. */
bool shares_open(struct shares *shares, struct sim *sim, const struct books *books);

/* The share that a member would have if it borrowed that much of each resource. */
fair_share share_with(const struct shares *shares, const struct member *member, const int64_t *borrowed);

static inline fair_share share_of(const struct shares *shares, const struct member *member)
{
    return share_with(shares, member, member->borrowed);
}

/* The same if a team's use of one flavor changed by `amounts` times `sign`. */
fair_share share_after(const struct shares *shares, const struct member *team, uint32_t flavor, const int64_t *amounts,
                       int sign);

/* Notes that a team's use has changed. Ranks are brought up to date only when they are needed. */
static inline void shares_touch(struct shares *shares, struct member *team)
{
    for (struct member *member = team; member->parent && !shares->standings[member->index].outdated;
         member = member->parent) {
        shares->standings[member->index].outdated = true;
        shares->outdated[shares->outdated_count++] = member;
    }
}

void shares_rank(struct shares *shares);

#endif
