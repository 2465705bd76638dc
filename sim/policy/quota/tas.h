/* Kueue's topology-aware scheduling (pkg/scheduler/scheduler.go, pkg/scheduler/flavorassigner/tas_flavorassigner.go).
 *
 * An assignment then includes a placement, and an entry that is admitted, preempts or reserves books that placement for
 * the rest of the cycle. The choice of nodes is the selector's.
 *
 * Invariant: nothing starts or stops until the cycle ends. So the nodes as Kueue's snapshot has them are the engine's
 * nodes, plus the bookings, less the workloads that are marked as removed. */
#ifndef POLICY_QUOTA_TAS_H
#define POLICY_QUOTA_TAS_H

#include "policy/quota/state.h"

/* Begins a forecast for the job on the nodes as the cycle has them so far. Returns whether the job fits there. */
bool tas_forecast_begin(struct quota_run *run, sim_job job, uint32_t flavor);

/* Gives the entry the placement that it has in the current forecast, which must be its own. False if there is none. */
bool tas_place_in_forecast(struct quota_run *run, struct cycle_entry *entry);

/* The same with the entry's targets gone, whether or not they are marked as removed. */
bool tas_place_without_targets(struct quota_run *run, struct cycle_entry *entry);

/* Gives an entry with no targets the placement that it would have on empty nodes, unless it has that already. If there
 * is none, its mode becomes MODE_NO_FIT. Kueue does this for every such entry; here it waits until it matters. */
bool tas_place_on_empty_nodes(struct quota_run *run, struct cycle_entry *entry);

/* Whether each node of its placement has room, with its own targets and those of the cycle gone. */
bool tas_placement_stands(struct quota_run *run, const struct cycle_entry *entry);

void tas_book(struct quota_run *run, const struct cycle_entry *entry);

static inline const struct sim_span *tas_spans(const struct quota_run *run, const struct cycle_entry *entry)
{
    return run->spans.items + entry->first_span;
}

#endif
