#include "policy/quota/usage_history.h"

#include <math.h>

bool history_open(struct usage_history *history, struct sim *sim, const struct quota_cache *cache)
{
    *history =
        (struct usage_history){.half_life = (sim_time)sim_setting_number(sim, "scheduler", NULL, "usage_half_life")};
    if (!history->half_life)
        return true;
    history->weights = sim_allocate(sim, cache->flavor_count, sizeof(double));
    history->uses = sim_allocate(sim, cache->node_count, sizeof(struct decayed_usage));
    int64_t *held = sim_allocate(sim, (size_t)cache->node_count * cache->cell_count, sizeof(int64_t));
    if (sim_has_failed(sim))
        return false;
    for (uint32_t i = 0; i < cache->node_count; i++)
        history->uses[i].held = held + (size_t)i * cache->cell_count;
    for (uint32_t flavor = 0; flavor < cache->flavor_count; flavor++) {
        const char *type = sim_type_name(sim, cache->flavor_types[flavor]);
        const double weight = sim_setting_number(sim, "instance", type, "usage_weight");
        history->weights[flavor] = isnan(weight) ? 1 : weight;
    }
    return true;
}

static double average_at(const struct usage_history *history, const struct quota_cache *cache,
                         const struct decayed_usage *use, uint32_t resource, sim_time now)
{
    double held = 0;
    for (uint32_t flavor = 0; flavor < cache->flavor_count; flavor++)
        held += history->weights[flavor] * (double)use->held[first_cell(cache, flavor) + resource];
    if (now == use->at)
        return use->average[resource];
    return held + (use->average[resource] - held) * exp2((double)(use->at - now) / (double)history->half_life);
}

void history_add(struct usage_history *history, const struct quota_cache *cache, sim_time now,
                 const struct quota_node *team, uint32_t flavor, const int64_t *amounts, int sign)
{
    for (const struct quota_node *node = team; node->parent; node = node->parent) {
        struct decayed_usage *use = &history->uses[node->index];
        for (uint32_t r = 0; r < cache->resource_count; r++) {
            use->average[r] = average_at(history, cache, use, r, now);
            use->held[first_cell(cache, flavor) + r] += sign * amounts[r];
        }
        use->at = now;
    }
}

/* The node's largest past part of any resource of its tree, in thousandths. */
static double remembered(const struct usage_history *history, const struct quota_cache *cache,
                         const struct quota_node *node, sim_time now)
{
    double most = 0;
    for (uint32_t r = 0; r < cache->resource_count; r++) {
        double whole = 0;
        for (uint32_t flavor = 0; flavor < cache->flavor_count; flavor++)
            whole += history->weights[flavor] * (double)node->root->cells[first_cell(cache, flavor) + r].subtree_quota;
        if (whole > 0)
            most = fmax(most, 1000.0 * average_at(history, cache, &history->uses[node->index], r, now) / whole);
    }
    return most;
}

void history_apply(struct usage_history *history, struct fair_sharing *shares, sim_time now)
{
    if (!history->half_life || history->applied_at == now)
        return;
    history->applied_at = now;
    for (uint32_t i = 0; i < shares->cache->node_count; i++)
        shares->rankings[i].remembered = remembered(history, shares->cache, &shares->cache->nodes[i], now);
    shares->all_outdated = true;
}
