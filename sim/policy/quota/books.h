/* Kueue's quota arithmetic: trees of teams and cohorts, and what each holds, keeps and may borrow.
 *
 * A flavor is an instance type that some quota names. A cell is one resource of one flavor. Amounts are arrays of
 * books.resource_count numbers, in which 0 means that the resource is not asked for. */
#ifndef POLICY_QUOTA_BOOKS_H
#define POLICY_QUOTA_BOOKS_H

#include "model/variant.h"

struct cell {
    int64_t used;    /* of a cohort: what its children use beyond what they keep */
    int64_t total;   /* its own quota and what its children lend */
    int64_t kept;    /* the part of the total that is never lent */
    int64_t ceiling; /* the total and the borrowing limit; of a root, the total */
    int64_t nominal;
};

/* A team or a cohort. */
struct member {
    struct member *parent, *root;
    struct cell *cells;
    uint32_t index;  /* teams first, as in the hierarchy */
    uint32_t height; /* 0 for a team */
    double weight;
    int64_t borrowed[SIM_RESOURCES]; /* over all flavors */
    double lendable[SIM_RESOURCES];  /* of a cohort: the most that it can reach, over all flavors */
};

struct books {
    struct member *members;
    uint32_t team_count, member_count;
    struct member **cohorts; /* each after all those below it */
    uint32_t cohort_count;

    uint32_t flavor_count, resource_count, cell_count;
    uint32_t *flavor_types;                   /* by flavor */
    uint32_t *type_flavors;                   /* by type; SIM_NONE where no quota names it */
    enum sim_resource counted[SIM_RESOURCES]; /* what each position of an amount stands for */

    struct member *pool_holder; /* the root that lends unallocated capacity, or NULL */
    int64_t *allocated, *pool;  /* by cell: the sum of all quotas, and what nodes hold beyond it */
};

/* Comes before books_open(). Memory is the run's. False when out of it. */
bool books_list_flavors(struct books *books, struct sim *sim, const struct variant *variant);

/* `counted` has a bit for each enum sim_resource to keep books of. Memory is the run's. False when out of it. */
bool books_open(struct books *books, struct sim *sim, const struct variant *variant, unsigned counted);

/* Takes over quotas, limits and weights, keeping what teams use. The pool is empty afterwards. */
void books_load(struct books *books, const struct hierarchy *hierarchy);

/* Makes the pool of a flavor what `capacity` holds beyond all quotas. Returns whether that changed it. */
bool books_set_capacity(struct books *books, uint32_t flavor, const struct sim_amounts *capacity);

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline uint32_t first_cell(const struct books *books, uint32_t flavor)
{
    return flavor * books->resource_count;
}

static inline int64_t cell_spare(const struct cell *cell)
{
    return larger(0, cell->kept - cell->used);
}

static inline bool is_team(const struct books *books, const struct member *member)
{
    return member->index < books->team_count;
}

/* Adds (sign 1) or takes away (-1) a team's use. */
static inline void books_add(const struct books *books, struct member *team, uint32_t flavor, const int64_t *amounts,
                             int sign)
{
    const uint32_t count = books->resource_count;
    for (uint32_t r = 0; r < count; r++) {
        int64_t change = sign * amounts[r];
        for (struct member *member = team; member && change; member = member->parent) {
            struct cell *cell = &member->cells[flavor * count + r];
            const int64_t before = cell->used, after = before + change;
            cell->used = after;
            member->borrowed[r] += larger(after, cell->total) - larger(before, cell->total);
            change = larger(after, cell->kept) - larger(before, cell->kept);
        }
    }
}

/* What it can take now; negative while more is booked than there is. */
static inline int64_t books_free(const struct member *member, uint32_t at)
{
    int64_t least = SIM_UNLIMITED, spare = 0;
    for (; member; member = member->parent) {
        const struct cell *cell = &member->cells[at];
        least = smaller(least, spare + cell->ceiling - cell->used);
        spare += cell_spare(cell);
    }
    return least;
}

/* What it could take if nothing were in use. */
static inline int64_t books_most(const struct member *member, uint32_t at)
{
    int64_t least = SIM_UNLIMITED, kept = 0;
    for (; member; member = member->parent) {
        least = smaller(least, kept + member->cells[at].ceiling);
        kept += member->cells[at].kept;
    }
    return least;
}

static inline bool books_fit(const struct books *books, const struct member *team, uint32_t flavor,
                             const int64_t *amounts)
{
    for (uint32_t r = 0; r < books->resource_count; r++)
        if (amounts[r] && amounts[r] > books_free(team, first_cell(books, flavor) + r))
            return false;
    return true;
}

/* Whether it uses more than its total in any cell. */
static inline bool books_borrows(const struct books *books, const struct member *member)
{
    for (uint32_t r = 0; r < books->resource_count; r++)
        if (member->borrowed[r])
            return true;
    return false;
}

/* The same for those cells of one flavor that have a bit in `resources`. */
static inline bool books_in_debt(const struct books *books, const struct member *member, uint32_t flavor,
                                 unsigned resources)
{
    const struct cell *cells = &member->cells[first_cell(books, flavor)];
    for (uint32_t r = 0; r < books->resource_count; r++)
        if ((resources >> r & 1) && cells[r].used > cells[r].total)
            return true;
    return false;
}

/* A bit for each resource that is asked for. */
static inline unsigned books_asked(const struct books *books, const int64_t *amounts)
{
    unsigned resources = 0;
    for (uint32_t r = 0; r < books->resource_count; r++)
        resources |= (unsigned)(amounts[r] > 0) << r;
    return resources;
}

/* The nearest member, from the team up, whose total covers the amount; else the root. Its height is Kueue's
 * borrowing level. */
const struct member *books_lender(const struct member *team, uint32_t at, int64_t amount);

/* The highest borrowing level among the amounts. */
uint32_t books_level(const struct books *books, const struct member *team, uint32_t flavor, const int64_t *amounts);

/* The nearest member whose own limit the amount would pass however much others lent, or NULL. */
const struct member *books_limiter(const struct member *team, uint32_t at, int64_t amount);

#endif
