#include "policy/quota/history.h"

#include "engine/inspect.h"

#include <math.h>

bool history_open(struct history *history, struct sim *sim, const struct books *books)
{
    *history = (struct history){.half_life = (sim_time)sim_setting_number(sim, "scheduler", NULL, "usage_half_life")};
    if (!history->half_life)
        return true;
    history->weights = sim_allocate(sim, books->flavor_count, sizeof(double));
    history->uses = sim_allocate(sim, books->member_count, sizeof(struct past_use));
    int64_t *held = sim_allocate(sim, (size_t)books->member_count * books->cell_count, sizeof(int64_t));
    if (sim_has_failed(sim))
        return false;
    for (uint32_t i = 0; i < books->member_count; i++)
        history->uses[i].held = held + (size_t)i * books->cell_count;
    for (uint32_t flavor = 0; flavor < books->flavor_count; flavor++) {
        const char *type = inspect_variant(sim)->types[books->flavor_types[flavor]].name;
        const double weight = sim_setting_number(sim, "instance", type, "usage_weight");
        history->weights[flavor] = isnan(weight) ? 1 : weight;
    }
    return true;
}

static double average_at(const struct history *history, const struct books *books, const struct past_use *use,
                         uint32_t resource, sim_time now)
{
    double held = 0;
    for (uint32_t flavor = 0; flavor < books->flavor_count; flavor++)
        held += history->weights[flavor] * (double)use->held[first_cell(books, flavor) + resource];
    if (now == use->at)
        return use->average[resource];
    return held + (use->average[resource] - held) * exp2((double)(use->at - now) / (double)history->half_life);
}

void history_add(struct history *history, const struct books *books, sim_time now, const struct member *team,
                 uint32_t flavor, const int64_t *amounts, int sign)
{
    for (const struct member *member = team; member->parent; member = member->parent) {
        struct past_use *use = &history->uses[member->index];
        for (uint32_t r = 0; r < books->resource_count; r++) {
            use->average[r] = average_at(history, books, use, r, now);
            use->held[first_cell(books, flavor) + r] += sign * amounts[r];
        }
        use->at = now;
    }
}

/* The member's largest past part of any resource of its tree, in thousandths. */
static double remembered(const struct history *history, const struct books *books, const struct member *member,
                         sim_time now)
{
    double most = 0;
    for (uint32_t r = 0; r < books->resource_count; r++) {
        double whole = 0;
        for (uint32_t flavor = 0; flavor < books->flavor_count; flavor++)
            whole += history->weights[flavor] * (double)member->root->cells[first_cell(books, flavor) + r].total;
        if (whole > 0)
            most = fmax(most, 1000.0 * average_at(history, books, &history->uses[member->index], r, now) / whole);
    }
    return most;
}

void history_apply(struct history *history, struct shares *shares, sim_time now)
{
    if (!history->half_life || history->applied_at == now)
        return;
    history->applied_at = now;
    for (uint32_t i = 0; i < shares->books->member_count; i++)
        shares->standings[i].remembered = remembered(history, shares->books, &shares->books->members[i], now);
    shares->all_outdated = true;
}
