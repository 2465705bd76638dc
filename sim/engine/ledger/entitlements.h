/* What each team is entitled to over time: its demand up to its quota, then its weighted max-min share of the rest.
 *
 * Teams that want more than their quota are either satisfied or capped at their weight times a common water level.
 * Each kind is a heap by excess ÷ weight, so a change moves only the teams that the level passes, and one integral of
 * the level serves all that are capped. */
#ifndef ENGINE_LEDGER_ENTITLEMENTS_H
#define ENGINE_LEDGER_ENTITLEMENTS_H

#include "base/arena.h"
#include "simcluster/types.h"

/* Lives in the arena. All teams begin with no demand, quota or weight. NULL when out of memory. */
struct entitlements *entitlements_create(struct arena *arena, uint32_t team_count, sim_time start);

/* These hold from the time of the last entitlements_advance. Only the ratios of weights count; teams of weight 0 share
 * what the others leave. */
void entitlements_set_demand(struct entitlements *entitlements, uint32_t team, int64_t demand);
void entitlements_set_capacity(struct entitlements *entitlements, int64_t capacity);
void entitlements_set_terms(struct entitlements *entitlements, const int64_t *quotas, const double *weights);

void entitlements_advance(struct entitlements *entitlements, sim_time now);

/* In amount times milliseconds, up to the last entitlements_advance. */
double entitlements_total(const struct entitlements *entitlements, uint32_t team);

#endif
