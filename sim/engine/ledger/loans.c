#include "engine/ledger/loans.h"

#include <string.h>

struct pool {
    int64_t borrowed;
    int64_t offered;     /* by teams and cohorts */
    int64_t unallocated; /* on offer outside all quotas */
    sim_time since, clock;
    double loaned_share; /* the integral of borrowed ÷ all offers */
    double inverse;      /* the integral of 1 ÷ all offers, while something is borrowed */
};

/* One holder's standing in one resource of one type. */
struct position {
    int64_t balance; /* above 0: borrowed; below: offered */
    int64_t quota, lending_limit;
    sim_time since;
    double loaned_share_since, inverse_since;
    double borrowed, lent;
    double part;            /* the integral of its part of all offers, while something is borrowed */
    struct credit *credits; /* by holder, once it has borrowed */
};

struct credit {
    double part_since, total;
};

struct member {
    struct position positions[ACCOUNTED_RESOURCES];
    int64_t used[SIM_BASIC_RESOURCES];
};

/* Holders are the teams, then the cohorts, then the unallocated capacity of each root. Roots are cohorts; one more
 * stands for all teams that are in none, which offer nothing. */
struct loans {
    const struct variant *variant;
    struct arena *arena;
    uint32_t team_count, first_unallocated, holder_count, root_count;
    uint32_t sharing_root;                     /* where capacity outside all quotas is offered, or SIM_NONE */
    uint32_t *roots;                           /* by holder */
    struct member *members;                    /* by type and holder */
    struct pool (*pools)[ACCOUNTED_RESOURCES]; /* by type and root */
    int64_t (*spare)[ACCOUNTED_RESOURCES];     /* by type: what ready nodes hold, less all quotas */
    bool keeps_pairs, failed;
};

/* One resource of one type. */
struct good {
    uint32_t type;
    int resource;
};

static struct member *member_of(const struct loans *loans, uint32_t holder, uint32_t type)
{
    return &loans->members[(size_t)type * loans->holder_count + holder];
}

static struct position *position_of(const struct loans *loans, uint32_t holder, struct good good)
{
    return &member_of(loans, holder, good.type)->positions[good.resource];
}

static struct pool *pool_of(const struct loans *loans, uint32_t holder, struct good good)
{
    return &loans->pools[(size_t)good.type * loans->root_count + loans->roots[holder]][good.resource];
}

static int64_t positive(int64_t amount)
{
    return amount > 0 ? amount : 0;
}

/* Loans outlast the offers when a quota is cut or nodes are lost. What they lack counts as unallocated too. */
static int64_t unallocated_offer(const struct pool *pool)
{
    return pool->unallocated + positive(pool->borrowed - pool->offered - pool->unallocated);
}

static void advance_pool(struct pool *pool, sim_time now)
{
    if (pool->borrowed && now > pool->since) {
        const double step = (double)(now - pool->since) / (double)(pool->offered + unallocated_offer(pool));
        pool->inverse += step;
        pool->loaned_share += step * (double)pool->borrowed;
        pool->clock += now - pool->since;
    }
    pool->since = now;
}

static double part_now(const struct position *position, const struct pool *pool)
{
    return position->part + (double)positive(-position->balance) * (pool->inverse - position->inverse_since);
}

/* The pool must have been advanced. */
static void settle(struct position *position, const struct pool *pool)
{
    if (position->balance > 0) {
        position->borrowed += (double)position->balance * (double)(pool->since - position->since);
    } else {
        position->lent += (double)-position->balance * (pool->loaned_share - position->loaned_share_since);
        position->part = part_now(position, pool);
    }
    position->since = pool->since;
    position->loaned_share_since = pool->loaned_share;
    position->inverse_since = pool->inverse;
}

static void credit_lenders(struct loans *loans, uint32_t borrower, struct good good)
{
    struct position *position = position_of(loans, borrower, good);
    if (!position->credits &&
        !(position->credits = arena_array(loans->arena, loans->holder_count, sizeof *position->credits))) {
        loans->failed = true;
        return;
    }
    const struct pool *pool = pool_of(loans, borrower, good);
    const double borrowed = (double)positive(position->balance);
    for (uint32_t lender = 0; lender < loans->holder_count; lender++) {
        if (loans->roots[lender] != loans->roots[borrower])
            continue;
        struct credit *credit = &position->credits[lender];
        const double part = part_now(position_of(loans, lender, good), pool);
        credit->total += borrowed * (part - credit->part_since);
        credit->part_since = part;
    }
}

/* Only the table of pairs reads the unallocated holder's position. */
static void update_unallocated(struct loans *loans, uint32_t root, struct good good)
{
    const struct pool *pool = pool_of(loans, loans->first_unallocated + root, good);
    struct position *position = position_of(loans, loans->first_unallocated + root, good);
    if (position->balance != -unallocated_offer(pool)) {
        settle(position, pool);
        position->balance = -unallocated_offer(pool);
    }
}

static void set_balance(struct loans *loans, sim_time now, uint32_t holder, struct good good, int64_t balance)
{
    struct position *position = position_of(loans, holder, good);
    if (balance == position->balance)
        return;
    struct pool *pool = pool_of(loans, holder, good);
    advance_pool(pool, now);
    if (loans->keeps_pairs && (balance > 0 || position->balance > 0))
        credit_lenders(loans, holder, good);
    settle(position, pool);
    pool->borrowed += positive(balance) - positive(position->balance);
    pool->offered += positive(-balance) - positive(-position->balance);
    position->balance = balance;
    if (loans->keeps_pairs)
        update_unallocated(loans, loans->roots[holder], good);
}

static void rebalance(struct loans *loans, sim_time now, uint32_t holder, struct good good)
{
    const struct position *position = position_of(loans, holder, good);
    const int64_t over = member_of(loans, holder, good.type)->used[good.resource] - position->quota;
    set_balance(loans, now, holder, good, over > -position->lending_limit ? over : -position->lending_limit);
}

static void set_unallocated(struct loans *loans, sim_time now, struct good good, int64_t amount)
{
    if (loans->sharing_root == SIM_NONE)
        return;
    struct pool *pool = pool_of(loans, loans->first_unallocated + loans->sharing_root, good);
    advance_pool(pool, now);
    pool->unallocated = positive(amount);
    update_unallocated(loans, loans->sharing_root, good);
}

void loans_use(struct loans *loans, sim_time now, uint32_t team, uint32_t type, const int64_t *amounts, int sign)
{
    struct member *member = member_of(loans, team, type);
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        member->used[r] += sign * amounts[r];
    for (int r = 0; r < ACCOUNTED_RESOURCES; r++)
        rebalance(loans, now, team, (struct good){type, r});
}

void loans_nodes(struct loans *loans, sim_time now, uint32_t type, int32_t count)
{
    for (int r = 0; r < ACCOUNTED_RESOURCES; r++) {
        loans->spare[type][r] += (int64_t)count * loans->variant->types[type].size[r];
        set_unallocated(loans, now, (struct good){type, r}, loans->spare[type][r]);
    }
}

/* Ends every loan and offer, and takes away all quotas. */
static void withdraw_all(struct loans *loans, sim_time now)
{
    for (struct good good = {0}; good.type < loans->variant->type_count; good.type++) {
        for (good.resource = 0; good.resource < ACCOUNTED_RESOURCES; good.resource++) {
            for (uint32_t holder = 0; holder < loans->first_unallocated; holder++) {
                struct position *position = position_of(loans, holder, good);
                set_balance(loans, now, holder, good, 0);
                loans->spare[good.type][good.resource] += position->quota;
                position->quota = position->lending_limit = 0;
            }
            set_unallocated(loans, now, good, 0);
        }
    }
}

static uint32_t root_above(const struct hierarchy *hierarchy, uint32_t cohort)
{
    while (cohort != SIM_NONE && hierarchy->cohorts[cohort].cohort != SIM_NONE)
        cohort = hierarchy->cohorts[cohort].cohort;
    return cohort == SIM_NONE ? hierarchy->cohort_count : cohort;
}

static void grant_quotas(struct loans *loans, uint32_t holder, const struct quota_holder *terms, bool may_lend)
{
    for (uint32_t i = 0; i < terms->quota_count; i++) {
        const struct quota *quota = &terms->quotas[i];
        const struct instance_type *type = &loans->variant->types[quota->type];
        struct position *positions = member_of(loans, holder, quota->type)->positions;
        struct sim_amounts lendable = {{0}};
        for (int r = 0; may_lend && r < SIM_RESOURCES; r++) {
            const bool limited = holder < loans->team_count && quota->lending_limit.of[r] < quota->nominal.of[r];
            lendable.of[r] = limited ? quota->lending_limit.of[r] : quota->nominal.of[r];
        }
        positions[SIM_GPU].quota = gpu_equivalent(type, &quota->nominal);
        positions[SIM_GPU].lending_limit = gpu_equivalent(type, &lendable);
        positions[SIM_CPU].quota = quota->nominal.of[SIM_CPU];
        positions[SIM_CPU].lending_limit = lendable.of[SIM_CPU];
        for (int r = 0; r < ACCOUNTED_RESOURCES; r++)
            loans->spare[quota->type][r] -= positions[r].quota;
    }
}

void loans_hierarchy(struct loans *loans, sim_time now, const struct hierarchy *hierarchy)
{
    withdraw_all(loans, now);
    loans->sharing_root = SIM_NONE;
    for (uint32_t team = 0; team < hierarchy->team_count; team++) {
        const struct quota_holder *terms = &hierarchy->teams[team].holder;
        loans->roots[team] = root_above(hierarchy, terms->cohort);
        grant_quotas(loans, team, terms, terms->cohort != SIM_NONE);
    }
    for (uint32_t cohort = 0; cohort < hierarchy->cohort_count; cohort++) {
        const uint32_t root = root_above(hierarchy, cohort);
        loans->roots[loans->team_count + cohort] = root;
        grant_quotas(loans, loans->team_count + cohort, &hierarchy->cohorts[cohort], true);
        if (loans->variant->idle_resource_sharing && !strcmp(hierarchy->cohorts[cohort].name, DEFAULT_COHORT))
            loans->sharing_root = root;
    }
    for (struct good good = {0}; good.type < loans->variant->type_count; good.type++) {
        for (good.resource = 0; good.resource < ACCOUNTED_RESOURCES; good.resource++) {
            for (uint32_t holder = 0; holder < loans->first_unallocated; holder++)
                rebalance(loans, now, holder, good);
            set_unallocated(loans, now, good, loans->spare[good.type][good.resource]);
        }
    }
}

struct loans *loans_create(struct arena *arena, const struct variant *variant, bool keeps_pairs)
{
    struct loans *loans = arena_array(arena, 1, sizeof *loans);
    if (!loans)
        return NULL;
    const struct hierarchy *hierarchy = &variant->hierarchy;
    const size_t types = variant->type_count;
    *loans = (struct loans){.variant = variant,
                            .arena = arena,
                            .team_count = hierarchy->team_count,
                            .first_unallocated = hierarchy->team_count + hierarchy->cohort_count,
                            .root_count = hierarchy->cohort_count + 1,
                            .sharing_root = SIM_NONE,
                            .keeps_pairs = keeps_pairs};
    loans->holder_count = loans->first_unallocated + loans->root_count;
    loans->roots = arena_array(arena, loans->holder_count, sizeof *loans->roots);
    loans->members = arena_array(arena, types * loans->holder_count, sizeof *loans->members);
    loans->pools = arena_array(arena, types * loans->root_count, sizeof *loans->pools);
    loans->spare = arena_array(arena, types, sizeof *loans->spare);
    if (!loans->roots || !loans->members || !loans->pools || !loans->spare)
        return NULL;
    for (uint32_t root = 0; root < loans->root_count; root++)
        loans->roots[loans->first_unallocated + root] = root;
    return loans;
}

/* Works on copies, so that looking changes no rounding. */
void loans_totals(const struct loans *loans, sim_time now, uint32_t team, double *borrowed, double *lent)
{
    for (struct good good = {0}; good.type < loans->variant->type_count; good.type++) {
        for (good.resource = 0; good.resource < ACCOUNTED_RESOURCES; good.resource++) {
            struct pool pool = *pool_of(loans, team, good);
            struct position position = *position_of(loans, team, good);
            advance_pool(&pool, now);
            settle(&position, &pool);
            borrowed[good.resource] += position.borrowed;
            lent[good.resource] += position.lent;
        }
    }
}

const int64_t *loans_used(const struct loans *loans, uint32_t team, uint32_t type)
{
    return member_of(loans, team, type)->used;
}

static struct good main_good(const struct loans *loans, uint32_t type)
{
    return (struct good){type, loans->variant->types[type].size[SIM_GPU] ? SIM_GPU : SIM_CPU};
}

bool loans_offers(const struct loans *loans, uint32_t team, uint32_t type)
{
    return position_of(loans, team, main_good(loans, type))->balance < 0;
}

sim_time loans_clock(const struct loans *loans, sim_time now, uint32_t team, uint32_t type)
{
    const struct pool *pool = pool_of(loans, team, main_good(loans, type));
    return pool->clock + (pool->borrowed ? now - pool->since : 0);
}

/* All roots' unallocated capacity is one lender, at first_unallocated. */
static struct loan loan_between(const struct loans *loans, uint32_t lender, uint32_t borrower, uint32_t type)
{
    const bool unallocated = lender == loans->first_unallocated;
    const uint32_t end = unallocated ? loans->holder_count : lender + 1;
    struct loan loan = {.lender = unallocated ? SIM_NONE : lender, .borrower = borrower, .type = type};
    for (int r = 0; r < ACCOUNTED_RESOURCES; r++) {
        const struct credit *credits = member_of(loans, borrower, type)->positions[r].credits;
        for (uint32_t holder = lender; credits && holder < end; holder++)
            loan.hours[r] += whole_hours(credits[holder].total);
    }
    return loan;
}

/* Counts the loans, and fills in `list` unless it is NULL. */
static size_t list_loans(const struct loans *loans, struct loan *list)
{
    size_t count = 0;
    for (uint32_t borrower = 0; borrower < loans->team_count; borrower++) {
        for (uint32_t type = 0; type < loans->variant->type_count; type++) {
            const struct position *positions = member_of(loans, borrower, type)->positions;
            if (!positions[SIM_GPU].credits && !positions[SIM_CPU].credits)
                continue;
            for (uint32_t lender = 0; lender <= loans->first_unallocated; lender++) {
                const struct loan loan = loan_between(loans, lender, borrower, type);
                if (loan.hours[SIM_GPU] <= 0 && loan.hours[SIM_CPU] <= 0)
                    continue;
                if (list)
                    list[count] = loan;
                count++;
            }
        }
    }
    return count;
}

bool loans_close(struct loans *loans, sim_time now, struct accounts *accounts, struct arena *arena)
{
    withdraw_all(loans, now);
    struct loan *list = arena_array(arena, list_loans(loans, NULL), sizeof *list);
    if (!list || loans->failed)
        return false;
    accounts->loans = list;
    accounts->loan_count = list_loans(loans, list);
    return true;
}
