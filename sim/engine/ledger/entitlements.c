#include "engine/ledger/entitlements.h"

#include "base/heap.h"

#include <math.h>

/* Weights are whole numbers up to this, so that their sums are exact; a weight of 0 becomes 1. */
#define HEAVIEST 0x1p40

/* The level's integral restarts when the capped weight has grown this much, or it would swamp the steps added to it. */
enum { MOST_WEIGHT_GROWTH = 1 << 20 };

enum demand_state { SATISFIED, CAPPED, WITHIN_QUOTA };

struct team_entitlement {
    int64_t demand, quota, weight;
    int64_t excess;
    double total;
    sim_time since;
    double level_since; /* entitlements.level_integral at that time */
    uint32_t place;     /* in its heap */
    enum demand_state state;
};

struct level_entry {
    double key; /* excess ÷ weight; negated in the satisfied heap, so both have the team nearest the level on top */
    uint32_t team;
};

struct level_heap {
    struct level_entry *entries;
    uint32_t count;
};

struct entitlements {
    struct team_entitlement *shares;
    uint32_t team_count;
    struct level_heap heaps[CAPPED + 1];
    int64_t capacity, within_quotas, satisfied_excess, capped_weight;
    int64_t least_capped_weight; /* since the integral began; 0 if it has not */
    double level_integral;
    sim_time now;
};

struct entitlements *entitlements_create(struct arena *arena, uint32_t team_count, sim_time start)
{
    struct entitlements *entitlements = arena_array(arena, 1, sizeof *entitlements);
    struct team_entitlement *shares = arena_array(arena, team_count, sizeof *shares);
    struct level_entry *entries = arena_array(arena, 2 * (size_t)team_count, sizeof *entries);
    if (!entitlements || !shares || !entries)
        return NULL;
    *entitlements = (struct entitlements){.shares = shares,
                                          .team_count = team_count,
                                          .heaps = {{.entries = entries}, {.entries = entries + team_count}},
                                          .now = start};
    for (uint32_t team = 0; team < team_count; team++)
        shares[team] = (struct team_entitlement){.weight = 1, .since = start, .state = WITHIN_QUOTA};
    return entitlements;
}

static inline bool is_nearer(struct level_entry a, struct level_entry b)
{
    return a.key < b.key;
}

static inline void note_place(void *owner, struct level_entry entry, size_t place)
{
    struct entitlements *entitlements = owner;
    entitlements->shares[entry.team].place = (uint32_t)place;
}

DEFINE_HEAP(level_heap, struct level_entry, is_nearer, note_place)

double entitlements_total(const struct entitlements *entitlements, uint32_t team)
{
    const struct team_entitlement *share = &entitlements->shares[team];
    const double time = (double)(entitlements->now - share->since);
    if (share->state != CAPPED)
        return share->total + (double)share->demand * time;
    return share->total + (double)share->quota * time +
           (double)share->weight * (entitlements->level_integral - share->level_since);
}

static void settle(struct entitlements *entitlements, uint32_t team)
{
    struct team_entitlement *share = &entitlements->shares[team];
    share->total = entitlements_total(entitlements, team);
    share->since = entitlements->now;
    share->level_since = entitlements->level_integral;
}

/* Settles the team and gives it a new excess and state. */
static void set_state(struct entitlements *entitlements, uint32_t team, int64_t excess, enum demand_state state)
{
    struct team_entitlement *share = &entitlements->shares[team];
    settle(entitlements, team);
    const enum demand_state before = share->state;
    entitlements->satisfied_excess += (state == SATISFIED ? excess : 0) - (before == SATISFIED ? share->excess : 0);
    entitlements->capped_weight += share->weight * ((state == CAPPED) - (before == CAPPED));
    share->excess = excess;
    share->state = state;

    if (before != state && before != WITHIN_QUOTA) {
        struct level_heap *heap = &entitlements->heaps[before];
        if (share->place != --heap->count)
            level_heap_set(heap->entries, heap->count, share->place, heap->entries[heap->count], entitlements);
    }
    if (state != WITHIN_QUOTA) {
        struct level_heap *heap = &entitlements->heaps[state];
        const double ratio = (double)excess / (double)share->weight;
        const uint32_t place = before == state ? share->place : heap->count++;
        level_heap_set(heap->entries, heap->count, place, (struct level_entry){state == CAPPED ? ratio : -ratio, team},
                       entitlements);
    }
}

void entitlements_set_demand(struct entitlements *entitlements, uint32_t team, int64_t demand)
{
    struct team_entitlement *share = &entitlements->shares[team];
    if (demand == share->demand)
        return;
    const int64_t excess = demand > share->quota ? demand - share->quota : 0;
    entitlements->within_quotas += (demand - excess) - (share->demand - share->excess);
    set_state(entitlements, team, excess, !excess ? WITHIN_QUOTA : share->state == CAPPED ? CAPPED : SATISFIED);
    share->demand = demand;
}

void entitlements_set_capacity(struct entitlements *entitlements, int64_t capacity)
{
    entitlements->capacity = capacity;
}

void entitlements_set_terms(struct entitlements *entitlements, const int64_t *quotas, const double *weights)
{
    double heaviest = 0;
    for (uint32_t team = 0; team < entitlements->team_count; team++)
        heaviest = fmax(heaviest, weights[team]);
    for (uint32_t team = 0; team < entitlements->team_count; team++) {
        struct team_entitlement *share = &entitlements->shares[team];
        const int64_t demand = share->demand;
        entitlements_set_demand(entitlements, team, 0);
        share->quota = quotas[team];
        share->weight = heaviest > 0 ? llround(fmax(1, weights[team] / heaviest * HEAVIEST)) : 1;
        entitlements_set_demand(entitlements, team, demand);
    }
}

/* What is left for the capped teams; below 0 if the others want too much. */
static int64_t left_over(const struct entitlements *entitlements)
{
    const int64_t rest =
        entitlements->capacity > entitlements->within_quotas ? entitlements->capacity - entitlements->within_quotas : 0;
    return rest - entitlements->satisfied_excess;
}

static void move_top(struct entitlements *entitlements, enum demand_state from, enum demand_state to)
{
    const uint32_t team = entitlements->heaps[from].entries[0].team;
    set_state(entitlements, team, entitlements->shares[team].excess, to);
}

static void find_level(struct entitlements *entitlements)
{
    const struct level_heap *satisfied = &entitlements->heaps[SATISFIED], *capped = &entitlements->heaps[CAPPED];
    /* First no satisfied team may want more for its weight than a capped one; then the border moves to the level. */
    while (satisfied->count && capped->count && -satisfied->entries[0].key > capped->entries[0].key) {
        move_top(entitlements, SATISFIED, CAPPED);
        move_top(entitlements, CAPPED, SATISFIED);
    }
    while (satisfied->count &&
           -satisfied->entries[0].key * (double)entitlements->capped_weight > (double)left_over(entitlements))
        move_top(entitlements, SATISFIED, CAPPED);
    while (capped->count &&
           capped->entries[0].key * (double)entitlements->capped_weight <= (double)left_over(entitlements))
        move_top(entitlements, CAPPED, SATISFIED);
}

static void restart_integral(struct entitlements *entitlements)
{
    const struct level_heap *capped = &entitlements->heaps[CAPPED];
    for (uint32_t i = 0; i < capped->count; i++) {
        settle(entitlements, capped->entries[i].team);
        entitlements->shares[capped->entries[i].team].level_since = 0;
    }
    entitlements->level_integral = 0;
    entitlements->least_capped_weight = entitlements->capped_weight;
}

void entitlements_advance(struct entitlements *entitlements, sim_time now)
{
    if (entitlements->capped_weight || left_over(entitlements) < 0)
        find_level(entitlements);
    if (entitlements->capped_weight) {
        if (entitlements->capped_weight / MOST_WEIGHT_GROWTH >= entitlements->least_capped_weight)
            restart_integral(entitlements);
        else if (entitlements->capped_weight < entitlements->least_capped_weight)
            entitlements->least_capped_weight = entitlements->capped_weight;
        entitlements->level_integral +=
            (double)left_over(entitlements) * (double)(now - entitlements->now) / (double)entitlements->capped_weight;
    }
    entitlements->now = now;
}
