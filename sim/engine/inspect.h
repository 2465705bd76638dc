/* What built-in policies may see beyond simcluster/policy.h: the model, which is not a public interface. */
#ifndef ENGINE_INSPECT_H
#define ENGINE_INSPECT_H

#include "engine/records.h"
#include "model/trace.h"
#include "model/variant.h"

const struct variant *inspect_variant(const struct sim *sim);
const struct trace *inspect_trace(const struct sim *sim);

/* Teams and cohorts as the latest [event] left them; the pointer changes with each event. */
const struct hierarchy *inspect_hierarchy(const struct sim *sim);

/* For a policy's own results: eviction loops and storms, and standings. */
struct records *inspect_records(struct sim *sim);

/* End the run with a mistake in the user's files, or for lack of memory. */
void run_refuse(struct sim *sim, const struct error *error);
void run_out_of_memory(struct sim *sim);

#endif
