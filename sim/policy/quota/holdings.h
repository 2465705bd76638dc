/* Admitted jobs, kept in the order in which they would be evicted. */
#ifndef POLICY_QUOTA_HOLDINGS_H
#define POLICY_QUOTA_HOLDINGS_H

#include "base/vector.h"
#include "simcluster/types.h"

struct holding {
    struct holding *next, *previous;
    const int64_t *amounts;
    int64_t tier; /* its priority, STOPPING_TIER or SAFE_TIER */
    int64_t loss; /* what evicting it costs; the least goes first */
    sim_job job;
    sim_job evicted_for; /* SIM_NONE until it is evicted */
    int32_t priority;
    uint32_t team, flavor;
    unsigned resources; /* a bit for each that it holds */
    bool removed;       /* from the books, on paper */
    bool chosen;        /* as a victim, in this cycle */
    bool starved;       /* before it was admitted */
    bool shielded;      /* from eviction, to end a loop */
};

/* Jobs in their grace period are the first victims, since evicting them again costs nothing. */
#define STOPPING_TIER INT64_MIN

/* Jobs that are never evicted. */
#define SAFE_TIER INT64_MAX

/* The holdings of one tier, and their sum. */
struct band {
    int64_t tier;
    struct holding *first;
    struct holding *latest; /* the one added last, or NULL: a burst of admissions goes in right behind it */
    int64_t amounts[SIM_RESOURCES];
};

/* What one team holds in one flavor, by tier, then loss, then job. Starts zeroed. */
struct shelf {
    struct holding *first, *last;
    VECTOR(struct band) bands;      /* by tier; none is empty */
    int64_t exposed[SIM_RESOURCES]; /* the sum below SAFE_TIER */
    sim_time sorted_at; /* for losses that change with time: 1 more than when they were last brought up to date */
};

static inline bool holding_before(const struct holding *a, const struct holding *b)
{
    return a->tier != b->tier ? a->tier < b->tier : a->loss != b->loss ? a->loss < b->loss : a->job < b->job;
}

/* Returns false when out of memory. */
bool shelf_add(struct shelf *shelf, struct holding *holding, uint32_t resource_count);
void shelf_remove(struct shelf *shelf, struct holding *holding, uint32_t resource_count);

/* Restores the order after losses were changed. Returns false when out of memory. */
bool shelf_sort(struct shelf *shelf);

static inline bool shelf_has_exposed(const struct shelf *shelf)
{
    return shelf->first && shelf->first->tier != SAFE_TIER;
}

/* The sum of one resource over the tiers below `tier`. */
static inline int64_t shelf_below(const struct shelf *shelf, int64_t tier, uint32_t resource)
{
    int64_t sum = 0;
    for (size_t i = 0; i < shelf->bands.count && shelf->bands.items[i].tier < tier; i++)
        sum += shelf->bands.items[i].amounts[resource];
    return sum;
}

#endif
