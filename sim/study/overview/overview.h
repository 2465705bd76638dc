/* What `simcluster check` says about a variant before anything is simulated. A lack of memory shows in out->failed. */
#ifndef STUDY_OVERVIEW_OVERVIEW_H
#define STUDY_OVERVIEW_OVERVIEW_H

#include "base/text.h"
#include "base/units.h"
#include "engine/records.h"
#include "model/trace.h"
#include "model/variant.h"

/* What the nodes hold if each is of the first type that can be had; the static ones, or all that there can be. */
struct sim_amounts overview_capacity(const struct variant *variant, bool with_dynamic);

/* How many of the nodesets' nodes the provider never supplies. */
uint32_t overview_unfilled_places(const struct variant *variant);

/* GPUs, CPUs or GiB, to three decimals, or "unlimited". */
struct short_text overview_amount(int64_t amount, enum sim_resource resource);

void overview_machines(struct text *out, const struct variant *variant);

/* Reservations and events, if there are any. */
void overview_calendar(struct text *out, const struct variant *variant, const struct trace *trace);

/* Appends nothing if no team or cohort has a quota. */
void overview_quotas(struct text *out, const struct variant *variant);

/* `screened` comes from run_screen. */
void overview_demand(struct text *out, const struct variant *variant, const struct trace *trace,
                     const struct records *screened);
void overview_rejections(struct text *out, const struct trace *trace, const struct records *screened);
size_t overview_rejected_count(const struct trace *trace, const struct records *screened);

#endif
