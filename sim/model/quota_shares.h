/* Quotas that are written in percent of the fleet. */
#ifndef MODEL_QUOTA_SHARES_H
#define MODEL_QUOTA_SHARES_H

#include "model/variant.h"

bool hierarchy_has_shares(const struct hierarchy *hierarchy);

/* Points the hierarchy to copies in which those quotas, and the borrowing limits that follow them, fit the fleet at
 * that time. They are whole GPUs, partitions or CPUs, rounded by largest remainder, so shares of 100% in all give the
 * fleet exactly. False when out of memory. */
bool quota_shares_apportion(const struct variant *variant, struct hierarchy *hierarchy, sim_time at,
                            struct arena *arena);

#endif
