#include "policy/quota/prospects.h"

/* At least what the request could get from its own team's jobs. */
static inline int64_t own_reserve(const struct search *search, uint32_t resource)
{
    return shelf_below(&search->team->shelves[search->flavor], safe_tier(search, search->team->rules->preempt_own),
                       resource);
}

bool prospects_barred(const struct search *search)
{
    const struct books *books = &search->run->books;
    const struct cell *cells = &search->team->member->cells[first_cell(books, search->flavor)];
    for (uint32_t r = 0; r < books->resource_count; r++) {
        const int64_t excess = cells[r].used + search->amounts[r] - cells[r].ceiling;
        if (search->amounts[r] && excess > 0 && excess > own_reserve(search, r))
            return true;
    }
    return false;
}

/* What is left of a request once its team has given up all that it may evict. */
struct remainder {
    int64_t growth[SIM_RESOURCES]; /* of the team's use */
    uint32_t resource;             /* the first that is still short, or SIM_NONE */
    int64_t shortfall;
};

/* In a flat cohort: whether the borrowers with at least that share hold enough that can be evicted. */
static inline bool borrowers_hold_enough(const struct search *search, const struct remainder *left, fair_share least)
{
    const struct quota_run *run = search->run;
    const struct member *team = search->team->member;
    const struct standing *cohort = &run->shares.standings[team->parent->index];
    int64_t shortfall = left->shortfall;
    for (const struct ranked *other = cohort->borrowers;
         other < cohort->borrowers + cohort->borrower_count && other->share >= least; other++) {
        const int64_t exposed = shelf_at(run, other->member->index, search->flavor)->exposed[left->resource];
        if (exposed && other->member != team && books_in_debt(&run->books, other->member, search->flavor, ~0U) &&
            (shortfall -= exposed) <= 0)
            return true;
    }
    return false;
}

static inline bool may_take_from_others(const struct search *search, const struct remainder *left)
{
    struct quota_run *run = search->run;
    const struct member *team = search->team->member;
    if (!team->parent || search->team->rules->reclaim == PREEMPT_NEVER)
        return false;
    if (has_nested_cohorts(search->team))
        return true;
    const struct cell *cells = &team->cells[first_cell(&run->books, search->flavor)];
    bool borrows = false, borrows_anyway = false;
    for (uint32_t r = 0; r < run->books.resource_count; r++) {
        borrows |= (search->lacking >> r & 1) && cells[r].used + search->amounts[r] > cells[r].total;
        borrows_anyway |= search->amounts[r] && cells[r].used + left->growth[r] > cells[r].total;
    }
    if (!run->options.fair_share && borrows_anyway && search->team->rules->borrow_within_cohort == PREEMPT_NEVER)
        return false;
    rank_shares(run);
    const bool by_share = run->options.fair_share && borrows;
    return borrowers_hold_enough(search, left,
                                 by_share ? share_after(&run->shares, team, search->flavor, left->growth, 1) : 0);
}

inline bool prospects_exist(const struct search *search)
{
    const struct books *books = &search->run->books;
    const struct member *team = search->team->member;
    struct remainder left;
    left.resource = SIM_NONE;
    for (uint32_t r = 0, at = first_cell(books, search->flavor); r < books->resource_count; r++, at++) {
        left.growth[r] = search->amounts[r] - own_reserve(search, r);
        if (!search->amounts[r])
            continue;
        if (team->cells[at].used + left.growth[r] > team->cells[at].ceiling)
            return false;
        const int64_t shortfall = left.growth[r] - books_free(team, at);
        if (shortfall > 0 && left.resource == SIM_NONE) {
            left.resource = r;
            left.shortfall = shortfall;
        }
    }
    return left.resource == SIM_NONE || may_take_from_others(search, &left);
}
