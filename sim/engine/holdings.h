/* What an attempt holds, in the forms that policies, the ledger and the records want. */
#ifndef ENGINE_HOLDINGS_H
#define ENGINE_HOLDINGS_H

#include "engine/state.h"

/* Sets the attempt's `uses` and `speed` from its allocations. */
void holdings_measure(struct sim *sim, struct attempt *attempt);

/* Sets its `spans`, in rising order, unless they are there. */
void holdings_list_spans(struct sim *sim, struct attempt *attempt);

/* Adds the attempt, which has just begun to run, to the records. */
void holdings_record(struct sim *sim, struct attempt *attempt);

/* How much of `elapsed` it would have saved on its nodesets' first types. */
sim_time holdings_slowdown(const struct sim *sim, const struct attempt *attempt, sim_time elapsed);

#endif
