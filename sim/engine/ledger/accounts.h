/* What the ledger leaves in a run's records. All of it counts from the warm-up's end to the run's. */
#ifndef ENGINE_LEDGER_ACCOUNTS_H
#define ENGINE_LEDGER_ACCOUNTS_H

#include "model/variant.h"

/* Loans and losses are kept for SIM_GPU and SIM_CPU. "Hours" are hours of one GPU, CPU or GiB. */
enum { ACCOUNTED_RESOURCES = SIM_CPU + 1 };

/* From thousandths times milliseconds. */
static inline double whole_hours(double integral)
{
    return integral / (SIM_WHOLE * (double)SIM_HOUR);
}

/* In GPUs, CPUs or GiB. */
static inline double whole_units(double amount, int resource)
{
    return amount / (resource == SIM_MEMORY ? 1024 : SIM_WHOLE);
}

/* What attempts used, and what that cost; the costs are NAN if a price is unknown. */
struct spending {
    double hours[SIM_BASIC_RESOURCES];
    double lost_hours[ACCOUNTED_RESOURCES];
    double fallback_hours[ACCOUNTED_RESOURCES];
    double node_hours;
    double useful_cost, lost_cost;
    double fallback_cost; /* beyond that of the same work on the nodeset's first type */
};

struct spending_entry {
    uint32_t team, nodeset, type;
    struct spending spending;
};

/* Stretches in which a team had a waiting job that fitted its own idle quota, while some of that was on loan. */
struct reclaim_waits {
    sim_time total, longest;
    uint64_t count;
};

/* What attempts used within the period, and what that cost. */
struct period_use {
    double hours[ACCOUNTED_RESOURCES], work_hours[ACCOUNTED_RESOURCES];
    double cost;
};

struct lost_work {
    double hours[ACCOUNTED_RESOURCES];
};

struct team_account {
    struct spending spending;
    double work_hours[ACCOUNTED_RESOURCES]; /* the hours that were not lost, each times its speed */
    struct period_use period;
    double borrowed_hours[ACCOUNTED_RESOURCES], lent_hours[ACCOUNTED_RESOURCES];
    double due_hours; /* of accounts.resource; NAN if the run has one team, which is then not measured */
    double slowed_seconds;
    uint64_t interruptions;
    struct reclaim_waits reclaim; /* needs DETAIL_BORROWING */
};

/* The lender is a team, or team_count + a cohort, or SIM_NONE for capacity outside all quotas. */
struct loan {
    uint32_t lender, borrower, type;
    double hours[ACCOUNTED_RESOURCES];
};

struct eviction {
    uint32_t evictor, victim; /* teams; the evictor is SIM_NONE if no job asked for the eviction */
    uint64_t count;           /* without the jobs of the warm-up */
    double lost_hours[ACCOUNTED_RESOURCES];
};

/* A team's levels; those of a resource are at LEVEL_X + the resource. */
enum level {
    LEVEL_QUOTA = 0,
    LEVEL_USED = LEVEL_QUOTA + ACCOUNTED_RESOURCES,
    LEVEL_QUEUED = LEVEL_USED + ACCOUNTED_RESOURCES,
    LEVEL_QUEUED_JOBS = LEVEL_QUEUED + ACCOUNTED_RESOURCES,
    LEVEL_NODES,
    LEVEL_BORROWED,
    LEVEL_LENT = LEVEL_BORROWED + ACCOUNTED_RESOURCES,
    LEVELS = LEVEL_LENT + ACCOUNTED_RESOURCES
};

struct levels {
    double of[LEVELS];
};

enum { MOST_INTERVALS = 400 };

/* Interval i begins at start + i * step, and the last is cut at `end`. */
struct timeline {
    sim_time start, step, end;
    uint32_t interval_count;
    const struct levels *means; /* at i * team_count + team; in GPUs, CPUs, jobs and nodes */
};

struct accounts {
    uint32_t resource; /* SIM_GPU, or SIM_CPU if no job asks for a GPU */
    struct team_account *teams;
    const struct spending_entry *entries; /* by team, nodeset and the nodeset's order of types */
    size_t entry_count;
    const struct lost_work *lost_by_request; /* NULL if no work was lost */

    /* With DETAIL_BORROWING: */
    bool has_reclaim_waits;
    const struct loan *loans; /* by borrower, type and lender */
    size_t loan_count;
    const struct eviction *evictions; /* by evictor and victim */
    size_t eviction_count;

    struct timeline timeline; /* has no intervals without DETAIL_TIMELINE */
};

/* What teams use beyond their quotas is measured under every policy, also under one that does not apply them. */
static inline bool counts_borrowing(const struct variant *variant)
{
    const struct hierarchy *last =
        variant->change_count ? &variant->changes[variant->change_count - 1].hierarchy : &variant->hierarchy;
    for (uint32_t team = 0; team < last->team_count; team++)
        if (last->teams[team].holder.quota_count)
            return true;
    return variant->uses_quotas;
}

/* A holder's quota of one basic resource over all types. MIG partitions count as parts of a GPU. */
static inline int64_t total_quota(const struct variant *variant, const struct quota_holder *holder, int resource)
{
    int64_t total = 0;
    for (uint32_t i = 0; i < holder->quota_count; i++) {
        const struct quota *quota = &holder->quotas[i];
        total += resource == SIM_GPU ? gpu_equivalent(&variant->types[quota->type], &quota->nominal)
                                     : quota->nominal.of[resource];
    }
    return total;
}

static inline void spending_add(struct spending *sum, const struct spending *part)
{
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        sum->hours[r] += part->hours[r];
    for (int r = 0; r < ACCOUNTED_RESOURCES; r++) {
        sum->lost_hours[r] += part->lost_hours[r];
        sum->fallback_hours[r] += part->fallback_hours[r];
    }
    sum->node_hours += part->node_hours;
    sum->useful_cost += part->useful_cost;
    sum->lost_cost += part->lost_cost;
    sum->fallback_cost += part->fallback_cost;
}

#endif
