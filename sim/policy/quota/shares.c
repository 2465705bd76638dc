#include "policy/quota/shares.h"

#include <math.h>
#include <string.h>

/* Doubles that are not negative order as their bits do, which leaves the sign bit to mark a weight of 0. */
#define WEIGHTLESS (UINT64_C(1) << 63)

bool shares_open(struct shares *shares, struct sim *sim, const struct books *books)
{
    *shares = (struct shares){
        .books = books,
        .standings = sim_allocate(sim, books->member_count, sizeof(struct standing)),
        .outdated = sim_allocate(sim, books->member_count, sizeof(struct member *)),
    };
    struct ranked *places = sim_allocate(sim, books->member_count, sizeof(struct ranked));
    if (sim_has_failed(sim))
        return false;
    for (uint32_t i = 0; i < books->member_count; i++)
        if (books->members[i].parent)
            shares->standings[books->members[i].parent->index].borrower_count++;
    for (uint32_t i = 0; i < books->member_count; i++) {
        const uint32_t children = shares->standings[i].borrower_count;
        shares->standings[i] = (struct standing){.borrowers = places, .rank = SIM_NONE};
        places += children;
    }
    return true;
}

fair_share share_with(const struct shares *shares, const struct member *member, const int64_t *borrowed)
{
    if (!member->parent)
        return 0;
    double ratio = 0;
    for (uint32_t r = 0; r < shares->books->resource_count; r++) {
        if (borrowed[r] > 0 && member->parent->lendable[r] > 0) {
            const double part = (double)borrowed[r] * 1000.0 / member->parent->lendable[r];
            ratio = part > ratio ? part : ratio;
        }
    }
    if (ratio == 0)
        return 0;
    ratio += shares->standings[member->index].remembered;
    const double value = member->weight > 0 ? ratio / member->weight : ratio;
    fair_share share;
    memcpy(&share, &value, sizeof share);
    return member->weight > 0 ? share : share | WEIGHTLESS;
}

fair_share share_after(const struct shares *shares, const struct member *team, uint32_t flavor, const int64_t *amounts,
                       int sign)
{
    const struct cell *cells = &team->cells[first_cell(shares->books, flavor)];
    int64_t borrowed[SIM_RESOURCES];
    for (uint32_t r = 0; r < shares->books->resource_count; r++)
        borrowed[r] = team->borrowed[r] + larger(cells[r].used + sign * amounts[r], cells[r].total) -
                      larger(cells[r].used, cells[r].total);
    return share_with(shares, team, borrowed);
}

static void place(struct shares *shares, struct standing *cohort, uint32_t rank, struct ranked entry)
{
    cohort->borrowers[rank] = entry;
    shares->standings[entry.member->index].rank = rank;
}

/* Shares change in small steps, so a member moves only a few places. */
static void rerank(struct shares *shares, struct member *member)
{
    struct standing *own = &shares->standings[member->index], *cohort = &shares->standings[member->parent->index];
    const bool borrows = books_borrows(shares->books, member);
    if (!borrows && own->rank == SIM_NONE)
        return;
    const struct ranked entry = {share_of(shares, member), member};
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

void shares_rank(struct shares *shares)
{
    if (shares->all_outdated) {
        shares->all_outdated = false;
        for (uint32_t i = 0; i < shares->books->member_count; i++)
            shares_touch(shares, &shares->books->members[i]);
    }
    while (shares->outdated_count) {
        struct member *member = shares->outdated[--shares->outdated_count];
        shares->standings[member->index].outdated = false;
        rerank(shares, member);
    }
}
