#include "engine/ledger/dues.h"

#include <math.h>

/* Weights are whole numbers up to this, so that their sums are exact; a weight of 0 becomes 1. */
#define HEAVIEST 0x1p40

/* The level's integral restarts when the capped weight has grown this much, or it would swamp the steps added to it. */
enum { MOST_WEIGHT_GROWTH = 1 << 20 };

enum standing { SATISFIED, CAPPED, WITHIN_QUOTA };

struct share {
    int64_t demand, quota, weight;
    int64_t excess;
    double total;
    sim_time since;
    double level_since; /* dues.level_integral at that time */
    uint32_t place;     /* in its heap */
    enum standing standing;
};

struct heap_entry {
    double key; /* excess ÷ weight; negated in the satisfied heap, so both have the team nearest the level on top */
    uint32_t team;
};

struct heap {
    struct heap_entry *entries;
    uint32_t count;
};

struct dues {
    struct share *shares;
    uint32_t team_count;
    struct heap heaps[CAPPED + 1];
    int64_t capacity, within_quotas, satisfied_excess, capped_weight;
    int64_t least_capped_weight; /* since the integral began; 0 if it has not */
    double level_integral;
    sim_time now;
};

struct dues *dues_create(struct arena *arena, uint32_t team_count, sim_time start)
{
    struct dues *dues = arena_array(arena, 1, sizeof *dues);
    struct share *shares = arena_array(arena, team_count, sizeof *shares);
    struct heap_entry *entries = arena_array(arena, 2 * (size_t)team_count, sizeof *entries);
    if (!dues || !shares || !entries)
        return NULL;
    *dues = (struct dues){.shares = shares,
                          .team_count = team_count,
                          .heaps = {{.entries = entries}, {.entries = entries + team_count}},
                          .now = start};
    for (uint32_t team = 0; team < team_count; team++)
        shares[team] = (struct share){.weight = 1, .since = start, .standing = WITHIN_QUOTA};
    return dues;
}

static void heap_place(struct dues *dues, struct heap *heap, uint32_t place, struct heap_entry entry)
{
    struct heap_entry *entries = heap->entries;
    for (; place && entry.key < entries[(place - 1) / 2].key; place = (place - 1) / 2) {
        entries[place] = entries[(place - 1) / 2];
        dues->shares[entries[place].team].place = place;
    }
    for (uint32_t child; (child = 2 * place + 1) < heap->count; place = child) {
        child += child + 1 < heap->count && entries[child + 1].key < entries[child].key;
        if (entries[child].key >= entry.key)
            break;
        entries[place] = entries[child];
        dues->shares[entries[place].team].place = place;
    }
    entries[place] = entry;
    dues->shares[entry.team].place = place;
}

double dues_total(const struct dues *dues, uint32_t team)
{
    const struct share *share = &dues->shares[team];
    const double time = (double)(dues->now - share->since);
    if (share->standing != CAPPED)
        return share->total + (double)share->demand * time;
    return share->total + (double)share->quota * time +
           (double)share->weight * (dues->level_integral - share->level_since);
}

static void settle(struct dues *dues, uint32_t team)
{
    struct share *share = &dues->shares[team];
    share->total = dues_total(dues, team);
    share->since = dues->now;
    share->level_since = dues->level_integral;
}

/* Settles the team and gives it a new excess and standing. */
static void stand(struct dues *dues, uint32_t team, int64_t excess, enum standing standing)
{
    struct share *share = &dues->shares[team];
    settle(dues, team);
    const enum standing before = share->standing;
    dues->satisfied_excess += (standing == SATISFIED ? excess : 0) - (before == SATISFIED ? share->excess : 0);
    dues->capped_weight += share->weight * ((standing == CAPPED) - (before == CAPPED));
    share->excess = excess;
    share->standing = standing;

    if (before != standing && before != WITHIN_QUOTA) {
        struct heap *heap = &dues->heaps[before];
        if (share->place != --heap->count)
            heap_place(dues, heap, share->place, heap->entries[heap->count]);
    }
    if (standing != WITHIN_QUOTA) {
        struct heap *heap = &dues->heaps[standing];
        const double ratio = (double)excess / (double)share->weight;
        heap_place(dues, heap, before == standing ? share->place : heap->count++,
                   (struct heap_entry){standing == CAPPED ? ratio : -ratio, team});
    }
}

void dues_set_demand(struct dues *dues, uint32_t team, int64_t demand)
{
    struct share *share = &dues->shares[team];
    if (demand == share->demand)
        return;
    const int64_t excess = demand > share->quota ? demand - share->quota : 0;
    dues->within_quotas += (demand - excess) - (share->demand - share->excess);
    stand(dues, team, excess, !excess ? WITHIN_QUOTA : share->standing == CAPPED ? CAPPED : SATISFIED);
    share->demand = demand;
}

void dues_set_capacity(struct dues *dues, int64_t capacity)
{
    dues->capacity = capacity;
}

void dues_set_terms(struct dues *dues, const int64_t *quotas, const double *weights)
{
    double heaviest = 0;
    for (uint32_t team = 0; team < dues->team_count; team++)
        heaviest = fmax(heaviest, weights[team]);
    for (uint32_t team = 0; team < dues->team_count; team++) {
        struct share *share = &dues->shares[team];
        const int64_t demand = share->demand;
        dues_set_demand(dues, team, 0);
        share->quota = quotas[team];
        share->weight = heaviest > 0 ? llround(fmax(1, weights[team] / heaviest * HEAVIEST)) : 1;
        dues_set_demand(dues, team, demand);
    }
}

/* What is left for the capped teams; below 0 if the others want too much. */
static int64_t left_over(const struct dues *dues)
{
    const int64_t rest = dues->capacity > dues->within_quotas ? dues->capacity - dues->within_quotas : 0;
    return rest - dues->satisfied_excess;
}

static void move_top(struct dues *dues, enum standing from, enum standing to)
{
    const uint32_t team = dues->heaps[from].entries[0].team;
    stand(dues, team, dues->shares[team].excess, to);
}

static void find_level(struct dues *dues)
{
    const struct heap *satisfied = &dues->heaps[SATISFIED], *capped = &dues->heaps[CAPPED];
    /* First no satisfied team may want more for its weight than a capped one; then the border moves to the level. */
    while (satisfied->count && capped->count && -satisfied->entries[0].key > capped->entries[0].key) {
        move_top(dues, SATISFIED, CAPPED);
        move_top(dues, CAPPED, SATISFIED);
    }
    while (satisfied->count && -satisfied->entries[0].key * (double)dues->capped_weight > (double)left_over(dues))
        move_top(dues, SATISFIED, CAPPED);
    while (capped->count && capped->entries[0].key * (double)dues->capped_weight <= (double)left_over(dues))
        move_top(dues, CAPPED, SATISFIED);
}

static void restart_integral(struct dues *dues)
{
    const struct heap *capped = &dues->heaps[CAPPED];
    for (uint32_t i = 0; i < capped->count; i++) {
        settle(dues, capped->entries[i].team);
        dues->shares[capped->entries[i].team].level_since = 0;
    }
    dues->level_integral = 0;
    dues->least_capped_weight = dues->capped_weight;
}

void dues_advance(struct dues *dues, sim_time now)
{
    if (dues->capped_weight || left_over(dues) < 0)
        find_level(dues);
    if (dues->capped_weight) {
        if (dues->capped_weight / MOST_WEIGHT_GROWTH >= dues->least_capped_weight)
            restart_integral(dues);
        else if (dues->capped_weight < dues->least_capped_weight)
            dues->least_capped_weight = dues->capped_weight;
        dues->level_integral += (double)left_over(dues) * (double)(now - dues->now) / (double)dues->capped_weight;
    }
    dues->now = now;
}
