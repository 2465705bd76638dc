#include "policy/quota/holdings.h"

#include <string.h>

/* The first band of at least that tier. */
static size_t band_position(const struct shelf *shelf, int64_t tier)
{
    size_t at = 0;
    while (at < shelf->bands.count && shelf->bands.items[at].tier < tier)
        at++;
    return at;
}

/* With `next` NULL, at the end. */
static void link_before(struct shelf *shelf, struct holding *holding, struct holding *next)
{
    holding->next = next;
    holding->previous = next ? next->previous : shelf->last;
    *(holding->previous ? &holding->previous->next : &shelf->first) = holding;
    *(next ? &next->previous : &shelf->last) = holding;
}

static bool open_band(struct shelf *shelf, size_t at, int64_t tier)
{
    if (!VECTOR_RESERVE(shelf->bands, shelf->bands.count + 1))
        return false;
    struct band *band = &shelf->bands.items[at];
    const size_t above = shelf->bands.count++ - at;
    memmove(band + 1, band, above * sizeof *band);
    *band = (struct band){.tier = tier, .first = above ? band[1].first : NULL};
    return true;
}

static void count_in(struct shelf *shelf, struct band *band, const struct holding *holding, uint32_t resource_count,
                     int sign)
{
    for (uint32_t r = 0; r < resource_count; r++) {
        band->amounts[r] += sign * holding->amounts[r];
        shelf->exposed[r] += holding->tier == SAFE_TIER ? 0 : sign * holding->amounts[r];
    }
}

bool shelf_add(struct shelf *shelf, struct holding *holding, uint32_t resource_count)
{
    const size_t at = band_position(shelf, holding->tier);
    if ((at == shelf->bands.count || shelf->bands.items[at].tier != holding->tier) &&
        !open_band(shelf, at, holding->tier))
        return false;
    struct band *band = &shelf->bands.items[at];
    struct holding *next = band->latest && holding_before(band->latest, holding) ? band->latest : band->first;
    while (next && holding_before(next, holding))
        next = next->next;
    link_before(shelf, holding, next);
    if (next == band->first)
        band->first = holding;
    band->latest = holding;
    count_in(shelf, band, holding, resource_count, 1);
    return true;
}

void shelf_remove(struct shelf *shelf, struct holding *holding, uint32_t resource_count)
{
    const size_t at = band_position(shelf, holding->tier);
    struct band *band = &shelf->bands.items[at];
    *(holding->previous ? &holding->previous->next : &shelf->first) = holding->next;
    *(holding->next ? &holding->next->previous : &shelf->last) = holding->previous;
    count_in(shelf, band, holding, resource_count, -1);
    if (band->latest == holding)
        band->latest = NULL;
    if (band->first != holding)
        return;
    band->first = holding->next;
    if (!band->first || band->first->tier != band->tier)
        memmove(band, band + 1, (--shelf->bands.count - at) * sizeof *band);
}

static int compare_holdings(const void *left, const void *right)
{
    return holding_before(*(struct holding *const *)left, *(struct holding *const *)right) ? -1 : 1;
}

bool shelf_sort(struct shelf *shelf)
{
    VECTOR(struct holding *) all = {0};
    for (struct holding *holding = shelf->first; holding; holding = holding->next) {
        if (!VECTOR_PUSH(all, holding)) {
            VECTOR_FREE(all);
            return false;
        }
    }
    if (all.count > 1)
        qsort(all.items, all.count, sizeof(struct holding *), compare_holdings);
    shelf->first = shelf->last = NULL;
    for (size_t i = 0, band = 0; i < all.count; i++) {
        link_before(shelf, all.items[i], NULL);
        if (i == 0 || all.items[i]->tier != all.items[i - 1]->tier)
            shelf->bands.items[band++].first = all.items[i];
    }
    VECTOR_FREE(all);
    return true;
}
